"""Reading some text by a column's rules, exactly as an evaluation would."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import polars as pl
from msgspec import Struct

from rowsift.profile import Column
from rowsift.rules import TIDYING
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, Evidence, FileEvidence, FormatEvidence, ParseContext


class Trial(Struct, frozen=True, eq=False, dict=True):
    """What came of reading a sample as one type."""

    column: Column
    text: pl.Series
    """After tidying."""
    values: pl.Series
    faults: Counter[str]
    """How many values failed in each way that has a name of its own."""
    by_source: FormatEvidence
    conventions: tuple[Conventions, ...]
    """For each source."""

    @property
    def evidence(self) -> Evidence:
        """The column's own, over all sources."""
        return self.by_source.columns[self.column.name]

    @cached_property
    def unread(self) -> pl.Series:
        """True where there is text but no value."""
        return self.text.is_not_null() & self.values.is_null()

    @cached_property
    def failures(self) -> int:
        return self.text.count() - self.values.count()

    @property
    def misfits(self) -> int:
        """How many values speak against the type. One that is only ambiguous does not, and nor does `#DIV/0!`."""
        if not self.failures:
            return 0
        ambiguous = sum(count for rule, count in self.faults.items() if rule != "type")
        return self.failures - ambiguous - self.evidence.errors


def tidied(column: Column, text: pl.Series) -> pl.Series:
    """The text after the column's tidying rules."""
    for rule in TIDYING:
        value = column.get(rule.key)
        if value and rule.change:
            text = rule.change(text, value, column)
    return text.alias("") if text.name else text


def _fresh_evidence(files: Sequence[FileEvidence]) -> FormatEvidence:
    """Evidence to add to, which starts from what the files have shown and leaves them as they are."""

    def copied(source: int) -> FileEvidence:
        file = files[source]
        return FileEvidence(file.numbers, file.untyped, file.typed.copy())

    return FormatEvidence(copied)


def plain_integers(column: Column, text: pl.Series, files: Sequence[FileEvidence]) -> Trial:
    """The trial of text that is known to spell each value as its integer would be, which needs no parser."""
    text = tidied(column, text)
    return Trial(column, text, text.cast(pl.Int64), Counter(), _fresh_evidence(files), (Conventions(),) * len(files))


def attempt(column: Column, pieces: Sequence[pl.Series], files: Sequence[FileEvidence]) -> Trial:
    """Read `pieces`, the trimmed text from each source. `files` hold what the sources' other columns have shown."""
    kind = TYPES[column.type]
    evidence = _fresh_evidence(files)
    texts = [tidied(column, text) for text in pieces]
    scans = [kind.scan(text, column) for text in texts]
    for source, scan in enumerate(scans):
        evidence.add(source, column.name, scan.evidence, derived=False)

    conventions = []
    values = []
    faults: Counter[str] = Counter()
    for source, scan in enumerate(scans):
        context = ParseContext(column.name, column, scan.evidence, source, compared=False, one_dtype=True)
        conventions.append(kind.settle(context, evidence))
        parsed = scan.finish(conventions[-1])
        values.append(parsed.cells.values.alias(""))
        faults += Counter({rule: int(fault.mask.sum()) for rule, fault in parsed.faults.items()})
    return Trial(column, pl.concat(texts), pl.concat(values), faults, evidence, tuple(conventions))
