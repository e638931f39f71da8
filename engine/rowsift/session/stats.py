"""Value counts and column summaries, over every row of a view."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

import polars as pl

from rowsift.batches import Cells
from rowsift.pipeline.findings import Cause
from rowsift.session.result import Result
from rowsift.session.table import by_part
from rowsift.session.view import View


@dataclass(frozen=True)
class ValueCount:
    value: str | None
    """The tidied text, which is what `editing.remap` takes."""
    count: int
    failing: bool = False
    suggestion: str | None = None


@dataclass(frozen=True)
class ValueCounts:
    top: tuple[ValueCount, ...]
    distinct: int
    total: int


@dataclass(frozen=True)
class ColumnSummary:
    facts: tuple[tuple[str, str], ...]
    histogram: tuple[tuple[str, int], ...]
    """Each bin's lower edge and count. For text, the bins are lengths."""


def tidied_text(view: View, column: int) -> pl.Series:
    parts = zip(view.result.parts, view.masks, strict=True)
    return pl.concat([sifted.columns[column].scanned.text.filter(mask).alias("value") for sifted, mask in parts])


def _counted(text: pl.Series) -> pl.DataFrame:
    return text.alias("value").value_counts(name="count")


def _top(counts: pl.DataFrame, limit: int) -> pl.DataFrame:
    by, reverse = ["count", "value"], [False, True]
    return counts.top_k(limit, by=by, reverse=reverse).sort(by, descending=[True, False], nulls_last=True)


def value_counts(view: View, column: int, limit: int = 5000) -> ValueCounts:
    view = view.with_cells()
    counts = _counted(tidied_text(view, column))
    top = _top(counts, limit)
    failed = [
        one.text.filter(one.mask).unique().alias("")
        for sifted in view.result.parts
        for one in sifted.columns[column].findings
        if one.text is not None
    ]
    failing = top["value"].is_in(pl.concat([pl.Series(dtype=pl.String), *failed]).implode(), nulls_equal=True)
    values = map(ValueCount, top["value"], top["count"], failing)
    return ValueCounts(tuple(values), len(counts), len(view))


def bad_values(result: Result, cause: Cause, limit: int = 50) -> ValueCounts:
    """The commonest values that have a problem. There are none for a broken line or a check on several columns."""
    found = [
        rows.to_frame("row").with_columns(pl.col("row") + sifted.part.start, value=one.text[rows])
        for sifted in result.parts
        for one in sifted.findings
        if one.cause == cause and one.text is not None and len(rows := one.mask.arg_true())
    ]
    if not found:
        return ValueCounts((), 0, 0)
    counts = pl.concat(found).group_by("value").agg(pl.len().alias("count"), pl.col("row").min())
    top = _top(counts, limit)
    values = [
        ValueCount(value, count, True, likely)
        for (value, count, _), likely in zip(top.rows(), _likely(result, cause, top["row"]), strict=True)
    ]
    return ValueCounts(tuple(values), len(counts), int(counts["count"].sum()))


def _likely(result: Result, cause: Cause, ids: pl.Series) -> list[str | None]:
    found: dict[int, str | None] = {}
    for at, rows in by_part(result.starts, ids.sort()):
        for finding in result.parts[at].findings:
            if finding.cause == cause and finding.likely:
                found.update(zip(rows + result.starts[at], finding.likely(rows), strict=True))
    return [found.get(row) for row in ids]


def tidied_value(result: Result, row: int, column: int) -> str | None:
    sifted, at = result.locate(row)
    value: str | None = sifted.columns[column].scanned.text[at]
    return value


def cells_changed(result: Result, column: int) -> Counter[str]:
    """How many of a column's cells each tidying rule changes."""
    changed: Counter[str] = Counter()
    for judged in (sifted.columns[column] for sifted in result.parts):
        for (_, before), (rule, after) in pairwise([("", judged.raw), *judged.scanned.texts]):
            changed[rule] += 0 if before is after else int(before.ne_missing(after).sum())
    return changed


def column_summary(view: View, column: int, bins: int = 12) -> ColumnSummary:
    view = view.with_cells()
    parts = zip(view.result.parts, view.masks, strict=True)
    values = pl.concat([sifted.columns[column].cells.values.filter(mask).alias("") for sifted, mask in parts])
    empty = sum(
        int((sifted.columns[column].scanned.tidied.values.is_null() & mask).sum())
        for sifted, mask in zip(view.result.parts, view.masks, strict=True)
    )
    present = values.drop_nulls().rechunk()
    counts = {"rows": len(values), "values": len(present), "empty": empty, "unreadable": values.null_count() - empty}
    facts = [(name, f"{count:,}") for name, count in (counts | {"distinct": present.n_unique()}).items()]
    if present.is_empty():
        return ColumnSummary(tuple(facts), ())
    if present.dtype == pl.Boolean:
        return ColumnSummary(tuple(facts), (("false", int((~present).sum())), ("true", int(present.sum()))))
    is_text = present.dtype == pl.String
    measured = present.str.len_chars().cast(pl.Int64) if is_text else present
    ordered = measured.sort()
    low, middle, high = Cells(ordered[[0, (len(ordered) - 1) // 2, len(ordered) - 1]]).text
    names = ("shortest", "median length", "longest") if is_text else ("smallest", "median", "largest")
    facts += zip(names, (low, middle, high), strict=True)
    if present.dtype.is_numeric():
        facts += _totals(present)
    return ColumnSummary(tuple(facts), _histogram(ordered, bins))


def _totals(numbers: pl.Series) -> list[tuple[str, str]]:
    if numbers.dtype == pl.Float64:
        total = Decimal(repr(numbers.sum()))
    else:
        # Summed in two halves, so that the total cannot overflow.
        units, half = numbers.to_physical().cast(pl.Int128), pl.Series([2**64], dtype=pl.Int128)
        exact = int((units // half).sum()) * 2**64 + int((units % half).sum())
        total = Decimal(f"{exact}e-{getattr(numbers.dtype, 'scale', 0)}")
    return [("sum", f"{total:,f}"), ("mean", f"about {total / len(numbers):,.6g}")]


def _histogram(ordered: pl.Series, bins: int) -> tuple[tuple[str, int], ...]:
    units = ordered.to_physical()
    low, high = units[0], units[-1]
    if ordered.dtype == pl.Float64:
        edges = sorted({low * (1 - at / bins) + high * (at / bins) for at in range(bins)})
    else:
        edges = list(range(low, high + 1, (high - low) // bins + 1))
    lower = pl.Series(edges, dtype=units.dtype)
    starts = [*units.search_sorted(lower, side="left"), len(units)]
    if isinstance(ordered.dtype, pl.Decimal):
        labels = [f"{Decimal(f'{edge}e-{ordered.dtype.scale}'):f}" for edge in edges]
    elif ordered.dtype == pl.Float64:
        labels = [f"{edge:.6g}" for edge in edges]
    else:
        labels = [re.sub(r"\.\d+", "", text) for text in Cells(lower.cast(ordered.dtype)).text]
    return tuple(zip(labels, (end - start for start, end in pairwise(starts)), strict=True))
