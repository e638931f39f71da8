"""What changed between two tables that one profile has cleaned: typed values, compared by key."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.expressions.names import find_column, suggestion
from rowsift.names import distinct_names
from rowsift.pipeline.findings import LINE, joined_reasons
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.profile.keys import DROPPABLE_LINES
from rowsift.series import any_of, mask_of, nulls, positional
from rowsift.threads import side_by_side
from rowsift.wording import listed, printable, quoted

# What says where a row is, and so differs between any two files.
_PLACES = frozenset({"_source", "_line", "_format"})
_ENTRY = pl.Schema(
    {
        "change": pl.String,
        "old_row": pl.UInt32,
        "new_row": pl.UInt32,
        "column": pl.String,
        "before": pl.String,
        "after": pl.String,
    }
)


class Extract(Struct, frozen=True, eq=False):
    """What a comparison needs of one block, so that the rest of it can be freed."""

    cells: Mapping[str, Cells]
    """The columns of the output, by name."""
    clean: pl.Series
    reasons: pl.DataFrame
    """Each rejected `row` that may be a record, with its `reasons`."""
    path: str
    lines: pl.Series

    @classmethod
    def of(cls, block: BlockResult) -> "Extract":
        rejecting = [finding for finding in block.findings if finding.cause.outcome == "reject"]
        no_records = [
            finding.mask
            for finding in rejecting
            if finding.cause.column == LINE and finding.cause.rule in DROPPABLE_LINES
        ]
        rows = (block.rejected & ~any_of(block.height, no_records)).arg_true()
        return cls(
            cells={column.plan.name: column.cells for column in block.columns if column.plan.kept},
            clean=block.clean,
            reasons=pl.DataFrame({"row": rows + block.start, "reasons": joined_reasons(rejecting, rows)}),
            path=block.block.source.path,
            lines=block.block.lines,
        )


class Side:
    """The old table or the new one. Its rows go by their ids."""

    def __init__(self, plan: Plan, extracts: Sequence[Extract]) -> None:
        self.plan = plan
        self._extracts = extracts
        self.name = printable(extracts[0].path)
        self.clean = pl.concat([extract.clean.alias("") for extract in extracts], rechunk=True)
        self.reasons = pl.concat([extract.reasons for extract in extracts])

    @classmethod
    def of(cls, plan: Plan, blocks: Iterable[BlockResult]) -> "Side":
        return cls(plan, [Extract.of(block) for block in blocks])

    @cached_property
    def columns(self) -> list[str]:
        """The columns of the output, without those that the sources lack."""
        return [
            column.name
            for column in self.plan.columns
            if column.kept and (column.is_computed or column.transform or any(column.headers))
        ]

    def require(self, key: Sequence[str]) -> None:
        for name in key:
            if name not in self.columns:
                raise RowsiftError(f"{self.name} has no column {quoted(name)}", "Name another with --key.")

    def titles_not_in(self, other: "Side") -> tuple[str, ...]:
        return tuple(self.plan.titles[name] for name in self.columns if name not in other.columns)

    def values(self, column: str) -> pl.Series:
        return pl.concat([extract.cells[column].values.alias("") for extract in self._extracts], rechunk=True)

    def text(self, column: str, rows: pl.Series | None = None) -> pl.Series:
        """A column as the output spells it, in some rows or all."""
        pieces = [extract.cells[column] for extract in self._extracts]
        if all(cells.spelled is None for cells in pieces):
            return Cells(self.values(column)).text_at(rows)
        text = pl.concat([cells.text.alias("") for cells in pieces])
        return text if rows is None else text[rows]

    def places(self, rows: pl.Series) -> pl.DataFrame:
        """The `source`, `line` and `reasons` of some rows. A null gives nulls."""
        paths = [pl.repeat(extract.path, len(extract.lines), eager=True) for extract in self._extracts]
        lines = [extract.lines.alias("") for extract in self._extracts]
        places = pl.DataFrame({"row": rows, "source": pl.concat(paths)[rows], "line": pl.concat(lines)[rows]})
        return places.join(self.reasons, on="row", how="left", maintain_order="left").drop("row")


@dataclass(frozen=True)
class ChangeCounts:
    """How many keys there are of each kind. A row whose key is empty or unknown counts as one rejected key."""

    added: int
    removed: int
    changed: int
    unchanged: int
    rejected: int

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {kind}" for kind, count in asdict(self).items())


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `rowsift diff` found: `changes`, `counts`, `only_in_old`, `only_in_new`, and `as_json()`."""

    key: tuple[str, ...]
    changes: pl.DataFrame
    """The key, then _change, _column, _before, _after, _source, _line and _reasons."""
    rows: pl.DataFrame
    """For each row of `changes`, the ids `old_row` and `new_row`, and the profile's name for the `column`."""
    counts: ChangeCounts
    without_key: int
    """How many of the rejected have a key that is empty or could not be read."""
    only_in_old: tuple[str, ...]
    only_in_new: tuple[str, ...]
    """The columns that could not be compared."""

    def as_json(self) -> dict[str, Any]:
        return {
            **asdict(self.counts),
            "without_key": self.without_key,
            "key": list(self.key),
            "only_in_old": list(self.only_in_old),
            "only_in_new": list(self.only_in_new),
        }


def key_columns(plan: Plan, given: Sequence[str] = ()) -> tuple[str, ...]:
    """The columns that tell rows apart: those given, or else the profile's first key."""
    if not given:
        if not plan.keys:
            raise RowsiftError(
                "There is no key to match the rows by",
                "Name the column that tells them apart with --key, or make it unique in the profile.",
            )
        enforced = [key for key in plan.keys if key.on_fail != "warn"]
        given = (enforced[0] if enforced else plan.keys[0]).columns
    names = list(plan.positions)
    found = []
    for typed in given:
        name = find_column(typed, names)
        if name is None:
            raise RowsiftError(f"There is no column {quoted(typed)}", suggestion(typed, names, "Check --key."))
        if not plan.column(name).kept:
            raise RowsiftError(f"The key {quoted(name)} is left out of the output", "Name another with --key.")
        found.append(name)
    return tuple(dict.fromkeys(found))


def compare(old: Side, new: Side, key: Sequence[str] = ()) -> Comparison:
    """Compare two tables by a key, by default the profile's. Raises if it repeats among one table's clean rows."""
    key = key_columns(new.plan, key)
    old.require(key)
    new.require(key)
    old_key, new_key = map(positional, zip(*(_comparable(old, new, name) for name in key), strict=True))
    matches = _Matches(_KeyedRows(old, old_key, key), _KeyedRows(new, new_key, key))

    placed = _columns_of_places(new.plan)
    compared = [name for name in new.columns if name in old.columns and name not in key and name not in placed]
    cells = pl.concat([_ENTRY.to_frame(), *side_by_side(partial(_changed_cells, old, new, matches.pairs), compared)])
    entries = pl.concat([cells, matches.added, matches.removed, matches.rejected, matches.without_key], how="diagonal")
    # The new table's order, then what is only in the old one.
    entries = entries.sort("new_row", "old_row", nulls_last=True, maintain_order=True)

    changed = cells["new_row"].n_unique()
    rejected = len(matches.rejected) + len(matches.without_key)
    return Comparison(
        key=tuple(new.plan.titles[name] for name in key),
        changes=_listing(entries, old, new, old_key, new_key, key),
        rows=entries.select("old_row", "new_row", "column"),
        counts=ChangeCounts(len(matches.added), len(matches.removed), changed, len(matches.pairs) - changed, rejected),
        without_key=len(matches.without_key),
        only_in_old=old.titles_not_in(new),
        only_in_new=new.titles_not_in(old),
    )


# Matching rows


class _KeyedRows:
    """One side's rows, sorted into three frames that have the key under the names 0, 1, 2 and the id as `row`."""

    def __init__(self, side: Side, key_values: pl.DataFrame, key: Sequence[str]) -> None:
        self.key_names = key_values.columns
        self.height = key_values.height
        rows = key_values.with_row_index("row")
        lacks_key = any_of(self.height, (column.is_null() for column in key_values))
        is_rejected = mask_of(self.height, side.reasons["row"])
        self.clean = rows.filter(side.clean & ~lacks_key)
        self.rejected = rows.filter(is_rejected & ~lacks_key)
        self.without_key = rows.filter((side.clean | is_rejected) & lacks_key)
        if self.clean.drop("row").n_unique() < len(self.clean):
            raise self._repeat_error(side, key)

    def _repeat_error(self, side: Side, key: Sequence[str]) -> RowsiftError:
        repeating = self.clean.filter(self.clean.drop("row").is_duplicated())
        rows = repeating.join(repeating.head(1), on=self.key_names, how="semi", maintain_order="left")["row"]
        values = [f"{printable(name)} = {quoted(side.text(name, rows)[0])}" for name in key]
        lines = side.places(rows)["line"].to_list()
        return RowsiftError(
            f"The key repeats in {side.name}: {listed(values)} is on lines {listed(lines, 3)}",
            "Add --key for each column that tells those rows apart, or give the profile a key that keeps one of them.",
        )


class _Matches:
    """The keys of both sides, each kind as a frame of `change`, `old_row` and `new_row`."""

    def __init__(self, old: _KeyedRows, new: _KeyedRows) -> None:
        on = new.key_names
        rejected = pl.concat(
            [new.rejected.rename({"row": "new_row"}), old.rejected.rename({"row": "old_row"})], how="diagonal"
        ).unique(on, keep="first", maintain_order=True)
        old_clean = old.clean.rename({"row": "old_row"})
        new_clean = new.clean.rename({"row": "new_row"})
        if not rejected.is_empty():
            old_clean = old_clean.join(rejected, on=on, how="anti")
            new_clean = new_clean.join(rejected, on=on, how="anti")
        joined = new_clean.join(old_clean, on=on, how="left", maintain_order="left").drop(on)

        self.pairs = joined.drop_nulls("old_row")
        is_paired = mask_of(old.height, self.pairs["old_row"])
        self.added = _marked(joined.filter(pl.col("old_row").is_null()), "added")
        self.removed = _marked(old_clean.filter(~is_paired[old_clean["old_row"]]).drop(on), "removed")
        self.rejected = _marked(rejected.drop(on), "rejected")
        keyless = [new.without_key.select(new_row="row"), old.without_key.select(old_row="row")]
        self.without_key = _marked(pl.concat(keyless, how="diagonal"), "rejected")


def _marked(rows: pl.DataFrame, change: str) -> pl.DataFrame:
    return rows.with_columns(change=pl.lit(change))


# Comparing cells


def _columns_of_places(plan: Plan) -> set[str]:
    """The columns that are computed from where a row is, at any remove."""
    placed = {name for name in _PLACES if name not in plan.positions}
    for level in plan.levels:
        for name in level:
            if any(placed.intersection(variant.inputs) for variant in plan.variants_of(name)):
                placed.add(name)
    return placed


def _comparable(old: Side, new: Side, column: str) -> tuple[pl.Series, pl.Series]:
    """A column of both sides in one dtype. Each side has the scale or the zone that its own values needed."""
    before = old.values(column)
    after = new.values(column)
    dtype = _common_dtype(before.dtype, after.dtype)
    if dtype is not None:
        cast_before = before.cast(dtype, strict=False)
        cast_after = after.cast(dtype, strict=False)
        if cast_before.null_count() == before.null_count() and cast_after.null_count() == after.null_count():
            return cast_before, cast_after
    return old.text(column), new.text(column)


def _common_dtype(first: pl.DataType, second: pl.DataType) -> pl.DataType | None:
    if first == second:
        return first
    dtypes = (first, second)
    if all(dtype.is_decimal() or dtype.is_integer() for dtype in dtypes):
        return pl.Decimal(38, max(dtype.scale for dtype in dtypes if isinstance(dtype, pl.Decimal)))
    if all(isinstance(dtype, pl.Datetime) and dtype.time_zone for dtype in dtypes):
        return pl.Datetime("us", "UTC")
    return None


def _changed_cells(old: Side, new: Side, pairs: pl.DataFrame, column: str) -> pl.DataFrame:
    before, after = _comparable(old, new, column)
    changed = pairs.filter(before[pairs["old_row"]].ne_missing(after[pairs["new_row"]]))
    if changed.is_empty():
        return _ENTRY.to_frame()
    return changed.with_columns(
        change=pl.lit("changed"),
        column=pl.lit(column),
        before=old.text(column, changed["old_row"]),
        after=new.text(column, changed["new_row"]),
    ).select(*_ENTRY)


def _listing(
    entries: pl.DataFrame, old: Side, new: Side, old_key: pl.DataFrame, new_key: pl.DataFrame, key: Sequence[str]
) -> pl.DataFrame:
    """The entries as users see them. The key and the place are the new table's, unless only the old has the row."""
    is_new = entries["new_row"].is_not_null()

    def merged(old_part: pl.DataFrame, new_part: pl.DataFrame) -> list[pl.Series]:
        return [ours.zip_with(is_new, theirs) for ours, theirs in zip(new_part, old_part, strict=True)]

    key_values = merged(old_key[entries["old_row"]], new_key[entries["new_row"]])
    source, line, reasons = merged(old.places(entries["old_row"]), new.places(entries["new_row"]))
    has_empty_key = (entries["change"] == "rejected") & reasons.is_null()
    reasons = reasons.fill_null(pl.Series(["the key is empty"]).zip_with(has_empty_key, nulls(1)))
    titles = entries["column"].replace(new.plan.titles)

    columns = [*key_values, entries["change"], titles, entries["before"], entries["after"], source, line, reasons]
    own_names = ["_change", "_column", "_before", "_after", "_source", "_line", "_reasons"]
    names = distinct_names([*(new.plan.titles[name] for name in key), *own_names])
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])
