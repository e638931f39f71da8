"""Reading some text by a column's rules, exactly as an evaluation would."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rowsift.profile import Column
from rowsift.rules import TIDYING
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, Evidence, FileEvidence, FormatEvidence, ParseContext


@dataclass(frozen=True, eq=False)
class Trial:
    column: Column
    text: pl.Series
    """After tidying."""
    values: pl.Series
    faults: Counter[str]
    """How many values failed in each way that has a name of its own."""
    survey: FormatEvidence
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


def tidied(column: Column, text: pl.Series) -> pl.Series:
    for rule in TIDYING:
        if rule.key in column.settings and rule.change and (value := column.get(rule.key)):
            text = rule.change(text, value, column)
    return text.alias("")


def _survey(files: Sequence[FileEvidence]) -> FormatEvidence:
    return FormatEvidence(lambda at: FileEvidence(files[at].numbers, files[at].untyped, Counter(files[at].typed)))


def plain_integers(column: Column, text: pl.Series, files: Sequence[FileEvidence]) -> Trial | None:
    """The commonest outcome needs no parser: every value is spelled as its integer would be."""
    text = tidied(column, text)
    values = text.cast(pl.Int64, strict=False)
    if values.null_count() > text.null_count() or not values.cast(pl.String).equals(text):
        return None
    return Trial(column, text, values, Counter(), _survey(files), (Conventions(),) * len(files))


def attempt(column: Column, pieces: Sequence[pl.Series], files: Sequence[FileEvidence]) -> Trial:
    """`pieces` are the trimmed text from each source, and `files` what the sources' other columns have shown."""
    survey = _survey(files)
    kind, texts = TYPES[column.type], [tidied(column, text) for text in pieces]
    scans = [kind.scan(text, column) for text in texts]
    for source, scan in enumerate(scans):
        survey.add(source, column.name, scan.evidence, derived=False)
    cases = (ParseContext(column.name, column, scan.evidence, source, False, True) for source, scan in enumerate(scans))
    conventions = tuple(kind.settle(case, survey) for case in cases)
    parsed = [scan.finish(settled) for scan, settled in zip(scans, conventions, strict=True)]
    faults: Counter[str] = Counter()
    for one in parsed:
        faults.update({rule: int(fault.mask.sum()) for rule, fault in one.faults.items()})
    values = pl.concat([one.cells.values.alias("") for one in parsed])
    return Trial(column, pl.concat(texts), values, +faults, survey, conventions)
