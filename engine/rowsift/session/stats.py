"""Value counts and column summaries, over the rows of a view."""

import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names
from rowsift.pipeline.findings import Cause
from rowsift.series import any_of
from rowsift.session.listing import Listing
from rowsift.session.result import Result
from rowsift.session.view import View

Fact = tuple[str, str]
"""A name, and a figure as text."""
Bin = tuple[str, int]
"""A lower edge as text, and a count."""


class ValueCount(Struct, frozen=True):
    value: str | None
    """The tidied text, which is what `editing.remap` and a ValueFilter take."""
    count: int
    failing: bool = False
    suggestion: str | None = None


class ValueCounts(Struct, frozen=True):
    top: tuple[ValueCount, ...]
    distinct: int
    total: int


class ColumnSummary(Struct, frozen=True):
    facts: tuple[Fact, ...]
    histogram: tuple[Bin, ...]
    """For text, the bins are lengths."""

    @property
    def histogram_title(self) -> str:
        return "Lengths, from" if "shortest" in dict(self.facts) else "Values, from"

    def as_listing(self) -> Listing:
        """The facts and then the bins, with no thousands separators."""
        rows = [(name, figure.replace(",", "")) for name, figure in self.facts]
        rows += [(f"{self.histogram_title} {edge}", str(count)) for edge, count in self.histogram]
        return Listing(pl.DataFrame(rows, schema=["fact", "figure"], orient="row"))


# Values


def tidied_text(view: View, column: int) -> pl.Series:
    """A column's tidied text in the view's rows, in the source's order."""
    return pl.concat([block.columns[column].text.filter(mask).alias("value") for block, mask in view.by_block()])


def tidied_value(result: Result, row: int, column: int) -> str | None:
    block, row_in_block = result.locate(row)
    value: str | None = block.columns[column].text[row_in_block]
    return value


def spellings_of_cell(result: Result, row: int, column: int) -> tuple[str | None, ...]:
    """Every tidied text in a column that is cleaned to the same value as this row's, such as 5 and 5.0."""
    block, row_in_block = result.locate(row)
    if block.block.is_broken[row_in_block]:
        raise RowsiftError("A line that did not parse has no cells", "e repairs it.")
    value = block.columns[column].cells.values.slice(row_in_block, 1)
    if value.has_nulls():
        return (tidied_value(result, row, column),)
    parts = [block.columns[column] for block in result.blocks]
    spellings = pl.concat([part.text.filter(part.cells.values == value).alias("") for part in parts])
    return tuple(spellings.unique(maintain_order=True))


def spellings_of_text(result: Result, column: int, typed: str) -> tuple[str | None, ...]:
    """What was typed, and every tidied text in a column that is the same but for case, as it is or once cleaned."""
    if not typed:
        return (None,)
    spellings = [pl.Series([typed])]
    for block in result.blocks:
        part = block.columns[column]
        is_same = part.text.str.to_lowercase() == typed.lower()
        spellings.append(part.text.filter(is_same | (part.cells.text == typed)).alias(""))
    return tuple(pl.concat(spellings).drop_nulls().unique(maintain_order=True))


def value_count_listing(view: View, column: int) -> Listing:
    """Every value of a column in the view's rows with its count, the commonest first."""
    counts = tidied_text(view.with_cells(), column).value_counts(name="count")
    names = distinct_names([view.result.columns[column].title, "count"])
    return Listing(_commonest(counts, len(counts)).rename(dict(zip(counts.columns, names, strict=True))))


def value_counts(view: View, column: int, limit: int = 5000) -> ValueCounts:
    """The commonest values of a column in the view's rows, and whether each fails a rule there."""
    view = view.with_cells()
    counts = tidied_text(view, column).value_counts(name="count")
    top = _commonest(counts, limit)
    is_failing = top["value"].is_in(_failing_values(view, column).implode(), nulls_equal=True)
    values = map(ValueCount, top["value"], top["count"], is_failing)
    return ValueCounts(tuple(values), distinct=len(counts), total=len(view))


def bad_values(result: Result, cause: Cause, limit: int = 50) -> ValueCounts:
    """The commonest values that have a problem. There are none for a broken line or a check on several columns."""
    failures = []
    for block in result.blocks:
        for finding in block.findings:
            if finding.cause == cause and finding.text is not None:
                rows = finding.mask.arg_true()
                failures.append(pl.DataFrame({"row": rows + block.start, "value": finding.text[rows]}))
    if not failures:
        return ValueCounts((), distinct=0, total=0)
    counts = pl.concat(failures).group_by("value").agg(pl.len().alias("count"), pl.col("row").min())
    top = _commonest(counts, limit)
    suggestions = _suggestions(result, cause, top["row"])
    values = [ValueCount(value, count, True, suggestions.get(row)) for value, count, row in top.rows()]
    return ValueCounts(tuple(values), distinct=len(counts), total=int(counts["count"].sum()))


def cells_changed(result: Result, column: int) -> Counter[str]:
    """How many of a column's cells each tidying rule changes."""
    changed: Counter[str] = Counter()
    for block in result.blocks:
        before = block.columns[column].raw
        for rule, cells in block.columns[column].stages:
            after = cells.text
            changed[rule] += 0 if after is before else int(before.ne_missing(after).sum())
            before = after
    return changed


def _commonest(counts: pl.DataFrame, limit: int) -> pl.DataFrame:
    """The rows with the highest counts. Equal counts go by value."""
    top = counts.top_k(limit, by=["count", "value"], reverse=[False, True])
    return top.sort(["count", "value"], descending=[True, False], nulls_last=True)


def _failing_values(view: View, column: int) -> pl.Series:
    values = [pl.Series(dtype=pl.String)]
    for block, mask in view.by_block():
        for finding in block.columns[column].findings:
            if finding.text is not None:
                values.append(finding.text[(finding.mask & mask).arg_true()].unique().alias(""))
    return pl.concat(values)


def _suggestions(result: Result, cause: Cause, ids: pl.Series) -> dict[int, str | None]:
    """The value that was probably meant, by row id."""
    suggestions: dict[int, str | None] = {}
    for block, rows in result.split_by_block(ids.sort()):
        for finding in block.findings:
            if finding.cause == cause:
                suggestions.update(zip(rows + block.start, finding.suggestions(rows), strict=True))
    return suggestions


# Summaries


def column_summary(view: View, column: int, bins: int = 12) -> ColumnSummary:
    """Counts, extremes, totals and a histogram of a column in the view's rows."""
    view = view.with_cells()
    values = pl.concat([block.columns[column].cells.values.filter(mask).alias("") for block, mask in view.by_block()])
    present = values.drop_nulls().rechunk()
    facts = _counts(view, column, present)
    if present.is_empty():
        return ColumnSummary(facts, ())
    if present.dtype == pl.Boolean:
        true_count = int(present.sum())
        return ColumnSummary(facts, (("false", len(present) - true_count), ("true", true_count)))

    if present.dtype == pl.String:
        ordered = present.str.len_chars().cast(pl.Int64).sort()
        facts += _extremes(ordered, ("shortest", "median length", "longest"))
    else:
        ordered = present.sort()
        facts += _extremes(ordered, ("smallest", "median", "largest"))
    if present.dtype.is_numeric():
        total = _exact_sum(present)
        facts += (("sum", f"{total:,f}"), ("mean", f"about {total / len(present):,.6g}"))
    return ColumnSummary(facts, _histogram(ordered, bins))


def _counts(view: View, column: int, present: pl.Series) -> tuple[Fact, ...]:
    name = view.result.plan.columns[column].name
    empty = 0
    failing = 0
    for block, mask in view.by_block():
        empty += int((block.columns[column].tidied.values.is_null() & mask).sum())
        rejecting = [
            finding.mask
            for finding in block.findings
            if finding.cause.outcome == "reject" and name in finding.cause.cells
        ]
        failing += int((any_of(block.height, rejecting) & mask).sum())
    counts = {
        "rows": len(view),
        "values": len(present),
        "empty": empty,
        "unreadable": len(view) - len(present) - empty,
        "failing": failing,
        "distinct": present.n_unique(),
    }
    return tuple((label, f"{count:,}") for label, count in counts.items())


def _extremes(ordered: pl.Series, names: tuple[str, str, str]) -> tuple[Fact, ...]:
    """The first, middle and last of the values. Of two in the middle, it takes the lower."""
    last = len(ordered) - 1
    return tuple(zip(names, Cells(ordered[[0, last // 2, last]]).text, strict=True))


def _exact_sum(numbers: pl.Series) -> Decimal:
    if numbers.dtype == pl.Float64:
        return Decimal(repr(numbers.sum()))
    # The high and low 64 bits are summed apart, so that neither total can overflow.
    digits = numbers.to_physical().cast(pl.Int128)
    split = pl.Series([2**64], dtype=pl.Int128)
    total = int((digits // split).sum()) * 2**64 + int((digits % split).sum())
    scale = numbers.dtype.scale if isinstance(numbers.dtype, pl.Decimal) else 0
    return Decimal(f"{total}e-{scale}")


def _histogram(ordered: pl.Series, bins: int) -> tuple[Bin, ...]:
    """Bins of equal width. Dates and decimals are binned by the whole numbers that Polars holds them as."""
    numbers = ordered.to_physical()
    low = numbers[0]
    high = numbers[-1]
    if ordered.dtype == pl.Float64:
        # high - low could overflow.
        edges = sorted({low * (1 - step / bins) + high * (step / bins) for step in range(bins)})
    else:
        edges = list(range(low, high + 1, (high - low) // bins + 1))
    lower_edges = pl.Series(edges, dtype=numbers.dtype)
    starts = [*numbers.search_sorted(lower_edges, side="left"), len(numbers)]
    counts = [end - start for start, end in pairwise(starts)]
    return tuple(zip(_edge_labels(lower_edges, ordered.dtype), counts, strict=True))


def _edge_labels(edges: pl.Series, dtype: pl.DataType) -> list[str]:
    if isinstance(dtype, pl.Decimal):
        return [format(Decimal(f"{edge}e-{dtype.scale}"), "f") for edge in edges]
    if dtype == pl.Float64:
        return [f"{edge:.6g}" for edge in edges]
    # Fractions of a second would only be noise.
    return [re.sub(r"\.\d+", "", text) for text in Cells(edges.cast(dtype)).text]
