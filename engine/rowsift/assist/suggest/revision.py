"""Drafting a profile, and taking back what the whole file disproves."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from rowsift.assist.suggest.oddities import Oddities
from rowsift.assist.suggest.proposal import Proposal, profile_of, with_on_fail_last
from rowsift.assist.suggest.questions import illustrated
from rowsift.assist.suggest.sample import TableSample, gathered
from rowsift.assist.suggest.types import disproof, may_reject, propose_types, retyped, with_text_rules
from rowsift.assist.warnings import with_warnings
from rowsift.blocks import Block
from rowsift.pipeline.tally import Tally
from rowsift.profile import Profile
from rowsift.rules import SUB_RULES
from rowsift.rules.shapes import BARE_NUMBER, UNGARBLED, UNROUNDED
from rowsift.structs import replace
from rowsift.values import NUMBER_TYPES
from rowsift.values.evidence import FileEvidence, FormatEvidence
from rowsift.values.hints import LABELS, hints

_MOST_REVISIONS = 4
# So few odd values join the sample that their kind tells, and not their number, which is judged on the whole file.
_SHARE_OF_ODD_VALUES = 0.01
_FEWEST_ODD_VALUES = 5
# The share of all rows beyond which a warning describes the file rather than its mistakes.
_NOISY_SHARES = {
    "required": 0.1,
    "unique": 0.1,
    "min": 0.05,
    "max": 0.05,
    "pattern": 0.15,
    "allowed": 0.3,
    "placeholders": 0.1,
}


class Suggestion:
    """A draft, and its revisions. Evaluate `profile` on the whole file and call `revise`, until that gives False."""

    def __init__(self, base: Profile, blocks: Sequence[tuple[int, Block]], *, warnings: bool = True) -> None:
        """Draft from the top blocks of each source, given with its position."""
        sample = gathered(blocks)
        typed = propose_types(sample)
        self._types = {column.proposal.column.name: column.proposal.column for column in typed}
        # A replay forgets its blocks, so no more of the sample is kept than a revision can need.
        self._sampled = {
            column.name: column.without_joined_text()
            for column in sample.columns
            if self._types[column.name].type != "text"
        }
        self._is_whole = sample.is_whole
        self._shown_by_sample = [file.typed for file in sample.files]
        self._proposals = with_warnings(typed) if warnings else [column.proposal for column in typed]
        self._revisions_left = _MOST_REVISIONS
        self._null_marks: set[str] = set()
        self.profile = self._profile(base)

    def new_oddities(self) -> Oddities:
        """A collector to be shown every block of one evaluation."""
        return Oddities(wanted=self._revisions_left > 1 and not self._is_whole)

    def revise(self, evidence: FormatEvidence, tally: Tally, oddities: Oddities) -> bool:
        """Revise `profile` by what its evaluation found, and say whether it has changed."""
        if not self._revisions_left:
            return False
        failures: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for problem in tally.problems():
            failures[problem.cause.column][problem.cause.rule] += problem.count
        files = tuple(replace(evidence.file(source), typed=shown) for source, shown in enumerate(self._shown_by_sample))

        revised = []
        is_any_retyped = False
        for proposal in self._proposals:
            with_oddities = self._with_oddities(proposal, oddities, files)
            if with_oddities:
                # The counts say nothing about a column that is now read in another way. The next evaluation's will.
                is_any_retyped = True
                revised.append(with_oddities)
            else:
                its_failures = failures[proposal.column.name]
                revised.append(self._by_counts(proposal, its_failures, tally.counts.read, evidence, files))

        self._revisions_left = self._revisions_left - 1 if is_any_retyped else 0
        if revised == self._proposals:
            return False
        self._proposals = revised
        self.profile = self._profile(self.profile)
        return True

    def _profile(self, base: Profile) -> Profile:
        # A mark stays when its column turns to text, since the others were evaluated with it.
        for proposal in self._proposals:
            if proposal.column.type in NUMBER_TYPES:
                self._null_marks.update(proposal.column.get("nulls", ()))
        return profile_of(base, [_with_null_marks(proposal, self._null_marks) for proposal in self._proposals])

    def _with_oddities(
        self, proposal: Proposal, oddities: Oddities, files: tuple[FileEvidence, ...]
    ) -> Proposal | None:
        """What would have been proposed if the odd values had come at the top, if that is something else."""
        name = proposal.column.name
        sampled = self._sampled.get(name)
        cells = sum(piece.count() for piece in sampled.pieces) if sampled else 0
        odd = oddities.of(name, max(int(_SHARE_OF_ODD_VALUES * cells), _FEWEST_ODD_VALUES))
        if not odd:
            return None
        if sampled is None or proposal.column.type == "text":
            revised = with_text_rules(proposal, pl.Series("", odd, pl.String))
            return None if revised == proposal else revised

        already_sampled = set(sampled.text.filter(sampled.text.is_in(odd)))
        late = [value for value in odd if value not in already_sampled]
        if not late:
            return None
        self._sampled[name] = sampled.with_values(pl.Series("", late, pl.String))
        return self._retyped(proposal, files)

    def _retyped(self, proposal: Proposal, files: tuple[FileEvidence, ...]) -> Proposal | None:
        name = proposal.column.name
        sampled = self._sampled[name]
        revised = retyped(sampled, TableSample((sampled,), files, is_whole=False))
        column = revised.column
        if column == self._types[name]:
            return None
        self._types[name] = column
        has_same_values = column.type != "text" and column.get("first_year") == proposal.column.get("first_year")
        return revised.with_warnings_of(proposal) if has_same_values else revised

    def _by_counts(
        self,
        proposal: Proposal,
        failures: Counter[str],
        rows: int,
        evidence: FormatEvidence,
        files: tuple[FileEvidence, ...],
    ) -> Proposal:
        """The proposal without the type or the rules that too many of all the rows fail."""
        name = proposal.column.name
        if proposal.column.type == "text":
            return _without_noise(proposal, failures, rows)
        own = evidence.columns[name]
        faults = {rule: count for rule, count in failures.items() if rule in SUB_RULES}
        faults["type"] = failures["type"] - own.errors
        disproved = disproof(proposal, faults, own, rows, strict=not may_reject(name, files))
        if disproved is None:
            return _without_noise(proposal, failures, rows)
        text = self._sampled[name].text
        if disproved.question:
            disproved = replace(disproved, question=illustrated(disproved.question, text, files))
        return with_text_rules(disproved, text)


def _with_null_marks(proposal: Proposal, marks: set[str]) -> Proposal:
    """Give a column of numbers the marks of all the others, since next week's gap may be in this one.

    A mark in place of an identifier is still a fault.
    """
    column = proposal.column
    if not marks or column.type not in NUMBER_TYPES or hints(column.name) & LABELS:
        return proposal
    return replace(proposal, column=with_on_fail_last(column.with_setting("nulls", sorted(marks))))


def _without_noise(proposal: Proposal, failures: Counter[str], rows: int) -> Proposal:
    column = proposal.column
    # The rule is a guard for later files. It rests on a guess, so it may reject nothing in this one.
    if failures["code_digits"]:
        proposal = proposal.without("code_digits")
    for rule, noisy_share in _NOISY_SHARES.items():
        if failures[rule] <= noisy_share * rows or column.outcome(rule) != "warn":
            continue
        # Units on every number, garbled text, rounded codes, and blanks that another column fills, are rightly many.
        is_filled = rule == "required" and column.get("expected") is not None
        if not is_filled and column.get(rule) not in (BARE_NUMBER, UNGARBLED, UNROUNDED):
            proposal = proposal.without(rule)
    return proposal
