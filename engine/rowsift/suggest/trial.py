"""Reading some text by a column's rules, exactly as an evaluation would."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rowsift.batches import Cells
from rowsift.evaluation.columns import Supplied, scan_column
from rowsift.evaluation.memo import Memo
from rowsift.evaluation.plan import Bound
from rowsift.profile import Column
from rowsift.values import TYPES
from rowsift.values.evidence import Case, Conventions, Evidence, FileEvidence, Survey


@dataclass(frozen=True, eq=False)
class Trial:
    column: Column
    text: pl.Series
    """After tidying."""
    values: pl.Series
    faults: Counter[str]
    """How many values failed in each way that has a name of its own."""
    survey: Survey
    conventions: tuple[Conventions, ...]
    """For each source."""

    @property
    def evidence(self) -> Evidence:
        return self.survey.columns[self.column.name]

    @cached_property
    def unread(self) -> pl.Series:
        """True where there is text but no value."""
        return self.text.is_not_null() & self.values.is_null()

    @property
    def failures(self) -> int:
        return self.text.count() - self.values.count()

    @property
    def misfits(self) -> int:
        """The values that are not of the type under any convention."""
        return self.failures - sum(count for rule, count in self.faults.items() if rule != "type")


def attempt(column: Column, pieces: Sequence[pl.Series], files: Sequence[FileEvidence]) -> Trial:
    """`pieces` are the trimmed text from each source, and `files` what the sources' other columns have shown."""
    survey = Survey(lambda at: FileEvidence(files[at].numbers, files[at].untyped, Counter(files[at].typed)))
    bound = Bound(column, trimmed=False)
    scans = [scan_column(bound, Supplied(Cells(text)), None, Memo()) for text in pieces]
    for source, scanned in enumerate(scans):
        survey.add(source, column.name, scanned.scan.evidence, derived=False)
    conventions = tuple(
        TYPES[column.type].settle(Case(column.name, column, scanned.scan.evidence, source, False, True), survey)
        for source, scanned in enumerate(scans)
    )
    parsed = [scanned.scan.finish(settled) for scanned, settled in zip(scans, conventions, strict=True)]
    faults: Counter[str] = Counter()
    for one in parsed:
        faults.update({rule: int(fault.mask.sum()) for rule, fault in one.faults.items()})
    text = pl.concat([scanned.text.alias("") for scanned in scans])
    return Trial(column, text, pl.concat([one.cells.values.alias("") for one in parsed]), +faults, survey, conventions)
