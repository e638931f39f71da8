"""Taking back what the whole file disproves."""

from collections import Counter, defaultdict

from rowsift.evaluation.tally import Tally
from rowsift.profile import Profile
from rowsift.rules import SUB_RULES
from rowsift.rules.shapes import BARE_NUMBER, UNROUNDED
from rowsift.suggest.proposal import Proposal, profile_of
from rowsift.suggest.types import disproof, may_reject
from rowsift.values.evidence import Survey, facts

# The share of all rows beyond which a warning describes the file rather than its mistakes.
_NOISY = {
    "required": 0.1,
    "unique": 0.1,
    "min": 0.05,
    "max": 0.05,
    "pattern": 0.15,
    "allowed": 0.3,
    "placeholders": 0.1,
}


def revise(drafted: Profile, survey: Survey, tally: Tally) -> Profile:
    """The draft, less what the whole file has shown to be wrong with it."""
    failures: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for problem in tally.problems():
        failures[problem.cause.column][problem.cause.rule] += problem.count
    proposals = [
        _revised(Proposal.within(drafted, one), failures[one.name], survey, tally.counts.read)
        for one in drafted.columns
    ]
    revised = profile_of(drafted, proposals)
    return drafted if revised == drafted else revised


def _revised(proposal: Proposal, failures: Counter[str], survey: Survey, rows: int) -> Proposal:
    column, evidence = proposal.column, survey.columns[proposal.column.name]
    if column.type != "text":
        faults = {rule: count for rule, count in failures.items() if rule == "type" or rule in SUB_RULES}
        marked = sum(count for kind in ("mark", "ambiguous") for *_, count in facts(evidence, kind))
        if column.type == "integer" and failures["type"] and marked:
            proposal = proposal.setting("Fractions come late in the file.", type="decimal")
            faults["type"] = max(failures["type"] - marked, 0)
        strict = not may_reject(column.name, map(survey.file, range(len(survey.files) or 1)))
        if disproved := disproof(proposal, faults, evidence, rows, strict=strict):
            return disproved
    for rule, share in _NOISY.items():
        # Units on every number, rounded codes, and blanks that another column fills, are rightly many.
        is_filled = rule == "required" and column.get("expected")
        is_many_by_design = is_filled or column.get(rule) in (BARE_NUMBER, UNROUNDED)
        if column.outcome(rule) == "warn" and failures[rule] > share * rows and not is_many_by_design:
            proposal = proposal.without(rule)
    return proposal
