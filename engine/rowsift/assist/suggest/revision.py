"""Drafting a profile, and taking back what the whole file disproves."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from rowsift.assist.suggest.nulls import null_marks, with_null_marks
from rowsift.assist.suggest.oddities import Oddities
from rowsift.assist.suggest.proposal import Proposal, profile_of
from rowsift.assist.suggest.sample import Sample, gathered
from rowsift.assist.suggest.types import disproof, may_reject, propose_types, retyped, with_text_rules
from rowsift.assist.warnings import with_warnings
from rowsift.blocks import Block
from rowsift.pipeline.tally import Tally
from rowsift.profile import Profile
from rowsift.rules import SUB_RULES
from rowsift.rules.shapes import BARE_NUMBER, UNROUNDED
from rowsift.values.evidence import FileEvidence, FormatEvidence

_MOST_REVISIONS = 4
# So few odd values join the sample that their kind tells, and not their number, which is judged on the whole file.
_MOST_ODD, _FEWEST_ODD = 0.01, 5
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


class Suggestion:
    """A draft, and its revisions. Evaluate `profile` on the whole file and call `revise`, until that gives False."""

    def __init__(self, base: Profile, blocks: Sequence[tuple[int, Block]], *, warnings: bool = True) -> None:
        sample = gathered(blocks)
        typed = propose_types(sample)
        self._types = {one.proposal.column.name: one.proposal.column for one in typed}
        # A replay forgets its blocks, so no more of the sample is kept than a revision can need,
        # and that without the joined copy of its text.
        self._sampled = {one.name: replace(one) for one in sample.columns if self._types[one.name].type != "text"}
        self._is_whole, self._shown = sample.is_whole, [file.typed for file in sample.files]
        self._proposals = with_warnings(typed) if warnings else [one.proposal for one in typed]
        self._revisions_left = _MOST_REVISIONS
        self._marks: set[str] = set()
        self.profile = self._profile(base)

    def new_oddities(self) -> Oddities:
        """To be shown every block of one evaluation."""
        return Oddities(wanted=self._revisions_left > 1 and not self._is_whole)

    def revise(self, survey: FormatEvidence, tally: Tally, oddities: Oddities) -> bool:
        """Whether the profile has changed."""
        if not self._revisions_left:
            return False
        failures: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for problem in tally.problems():
            failures[problem.cause.column][problem.cause.rule] += problem.count
        files = tuple(replace(survey.file(source), typed=typed) for source, typed in enumerate(self._shown))
        retypings = [self._with_oddities(one, oddities, files) for one in self._proposals]
        # The counts say nothing about a column that is now read in another way. The next evaluation's will.
        self._revisions_left = self._revisions_left - 1 if any(retypings) else 0
        before, rows = self._proposals, tally.counts.read
        self._proposals = [
            retyping or self._counted(one, failures[one.column.name], survey, rows)
            for one, retyping in zip(before, retypings, strict=True)
        ]
        if self._proposals == before:
            return False
        self.profile = self._profile(self.profile)
        return True

    def _profile(self, base: Profile) -> Profile:
        # A mark stays when its column turns to text, since the others were evaluated with it.
        self._marks |= null_marks(self._proposals)
        return profile_of(base, [with_null_marks(one, self._marks) for one in self._proposals])

    def _with_oddities(
        self, proposal: Proposal, oddities: Oddities, files: tuple[FileEvidence, ...]
    ) -> Proposal | None:
        """What would have been proposed if the odd values had come at the top, if that is something else."""
        name = proposal.column.name
        sampled = self._sampled.get(name)
        cells = sum(piece.count() for piece in sampled.pieces) if sampled else 0
        if not (odd := oddities.of(name, max(int(_MOST_ODD * cells), _FEWEST_ODD))):
            return None
        late = pl.Series("", odd, pl.String)
        if not sampled or proposal.column.type == "text":
            revised = with_text_rules(proposal, late)
            return None if revised == proposal else revised
        late = late.filter(~late.is_in(sampled.text.filter(sampled.text.is_in(odd)).to_list()))
        if late.is_empty():
            return None
        self._sampled[name] = sampled = sampled.with_values(late)
        revised = retyped(sampled, Sample((sampled,), files, is_whole=False))
        if revised.column == self._types[name]:
            return None
        self._types[name] = column = revised.column
        is_comparable = column.type != "text" and column.get("first_year") == proposal.column.get("first_year")
        return revised.with_warnings_of(proposal) if is_comparable else revised

    def _counted(self, proposal: Proposal, failures: Counter[str], survey: FormatEvidence, rows: int) -> Proposal:
        column = proposal.column
        if column.type != "text":
            faults = {rule: count for rule, count in failures.items() if rule == "type" or rule in SUB_RULES}
            strict = not may_reject(column.name, map(survey.file, range(len(survey.files) or 1)))
            if disproved := disproof(proposal, faults, survey.columns[column.name], rows, strict=strict):
                return with_text_rules(disproved, self._sampled[column.name].text)
        return _without_noise(proposal, failures, rows)


def _without_noise(proposal: Proposal, failures: Counter[str], rows: int) -> Proposal:
    column = proposal.column
    for rule, share in _NOISY.items():
        # Units on every number, rounded codes, and blanks that another column fills, are rightly many.
        is_filled = rule == "required" and column.get("expected")
        is_many_by_design = is_filled or column.get(rule) in (BARE_NUMBER, UNROUNDED)
        if column.outcome(rule) == "warn" and failures[rule] > share * rows and not is_many_by_design:
            proposal = proposal.without(rule)
    return proposal
