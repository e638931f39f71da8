"""Matching rows with those of a lookup table. A row has one match or none, so rows never multiply."""

from collections.abc import Sequence
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.packing import Stored, unpacked
from rowsift.pipeline.columns import ColumnResult, Supplied, scan_column, tidy_column
from rowsift.pipeline.findings import Cause, Finding, describe_value
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.plan import ColumnPlan, LookupPlan
from rowsift.profile import Column
from rowsift.rules.similarity import closest
from rowsift.rules.tidying import folded
from rowsift.series import any_of, deduplicated, nulls, only_where, positional, row_numbers
from rowsift.settings import FrozenMap
from rowsift.values import TYPES
from rowsift.values.evidence import Conventions, FormatEvidence, ParseContext

if TYPE_CHECKING:
    from rowsift.pipeline.key_table import KeyTable

# A join hashes the table anew for each block. Past this size, a hash table that is built once is quicker.
_MOST_ROWS_JOINED = 100_000
# Their keys are tidied and parsed by these rules of our column. Its other rules are about our file alone.
_KEY_RULES = ("type", "timezone", "first_year", "region", "case", "collapse_spaces", "pad")
_TYPES_OF_EXPRESSIONS = {
    pl.Int64: "integer",
    pl.Decimal: "decimal",
    pl.Float64: "float",
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "datetime",
    pl.Time: "time",
}
_BUILDING_INDEX = Lock()


class Matches(Struct, frozen=True, eq=False):
    """How one block's rows match a lookup table."""

    their_rows: pl.Series
    """For each row, the row of the table that it takes its columns from, or null."""
    unknown: pl.Series | None
    """The rows whose brought columns are empty only because they are rejected."""
    findings: tuple[Finding, ...]


def match_rows(plan: LookupPlan, keys: Sequence[ColumnResult]) -> Matches:
    """Match a block's rows by their `keys`. A row with an empty key has no match, and does not fail."""
    index = _index_for(plan, keys)
    their_rows = _find_rows(index, keys)

    height = len(their_rows)
    findings = []
    if their_rows.has_nulls():
        has_key = ~any_of(height, (key.cells.values.is_null() for key in keys))
        findings.append(_no_match_finding(plan, keys, has_key & their_rows.is_null(), index))
    if index.is_contradicted is not None:
        is_contradicted = index.is_contradicted[their_rows].fill_null(False)
        findings.append(_contradiction_finding(plan, keys, is_contradicted))
        their_rows = only_where(their_rows, ~is_contradicted)

    findings = [finding for finding in findings if finding.count and plan.lookup.on_fail != "off"]
    unknown = [key.unreadable for key in keys if key.unreadable is not None]
    unknown += [finding.mask for finding in findings if finding.cause.outcome == "reject"]
    return Matches(their_rows, any_of(height, unknown) if unknown else None, tuple(findings))


def _find_rows(index: "_Index", keys: Sequence[ColumnResult]) -> pl.Series:
    coded = keys[0].cells.coded if len(keys) == 1 else None
    if coded:
        return index.find([coded.distinct])[coded.codes]
    return index.find([key.cells.values for key in keys])


def brought_cells(plan: LookupPlan, name: str, matches: Matches) -> Supplied:
    """Return the text that a lookup brings into one of our columns."""
    their_cells = plan.table.columns[plan.lookup.bring[name]]
    return Supplied(Cells(their_cells[matches.their_rows]), unknown=matches.unknown)


def _finding(plan: LookupPlan, keys: Sequence[ColumnResult], problem: str, words: str, mask: pl.Series) -> Finding:
    name = plan.lookup.name
    cause = Cause(", ".join(plan.our_columns), f"lookups.{name}", plan.lookup.on_fail, problem, plan.our_columns)
    text = keys[0].tidied.stored_text
    for key in keys[1:]:
        text = unpacked(text) + '", "' + key.text
    return Finding(cause, mask, describe_value(text, words), text if len(keys) == 1 else None)


def _no_match_finding(plan: LookupPlan, keys: Sequence[ColumnResult], mask: pl.Series, index: "_Index") -> Finding:
    name = plan.lookup.name
    if plan.lookup.match == "contains":
        return _finding(plan, keys, f"no word of {name}", f"contains no word of {name}", mask)
    finding = _finding(plan, keys, f"not in {name}", f"is not in {name}", mask)
    is_one_text = len(keys) == 1 and keys[0].cells.stored.dtype == pl.String
    if not is_one_text:
        return finding
    likely = partial(_nearest_keys, keys[0].tidied.stored_text, index)
    return Finding(finding.cause, mask, finding.describe, finding.text, likely)


def _nearest_keys(text: Stored, index: "_Index", rows: pl.Series) -> pl.Series:
    return closest(text[rows], index.spellings)


def _contradiction_finding(plan: LookupPlan, keys: Sequence[ColumnResult], mask: pl.Series) -> Finding:
    name = plan.lookup.name
    return _finding(plan, keys, f"rows of {name} disagree", f"has several rows in {name}, which disagree", mask)


def _index_for(plan: LookupPlan, keys: Sequence[ColumnResult]) -> "_Index":
    """Return the table's index for keys of our columns' types, building it on first use."""
    key_types = tuple((_rules_for_their_key(key), key.cells.values.dtype) for key in keys)
    slot = (plan.lookup.on, plan.lookup.bring, plan.lookup.match, key_types)
    with _BUILDING_INDEX:
        if slot not in plan.table.indexes:
            their_keys = [
                _their_values(plan, their_name, rules, dtype)
                for their_name, (rules, dtype) in zip(plan.lookup.on.values(), key_types, strict=True)
            ]
            plan.table.indexes[slot] = _Index(plan, their_keys)
        index: _Index = plan.table.indexes[slot]
    return index


def _rules_for_their_key(ours: ColumnResult) -> FrozenMap[object]:
    column = ours.plan.column
    rules = {key: column.get(key) for key in _KEY_RULES if column.get(key) is not None}
    rules.setdefault("type", _TYPES_OF_EXPRESSIONS.get(ours.cells.values.dtype.base_type(), "text"))
    return FrozenMap(rules)


def _their_values(plan: LookupPlan, their_name: str, rules: FrozenMap[object], dtype: pl.DataType) -> pl.Series:
    """Parse one of their key columns as ours. A key that our type cannot hold exactly is null, and matches nothing."""
    column = Column(their_name, rules)
    column_plan = ColumnPlan(column, trimmed=False)
    memo = Memo(keeps=False)
    tidy = tidy_column(column_plan, Supplied(Cells(plan.table.columns[their_name])), None, memo)
    scan = scan_column(column_plan, tidy, memo).scan
    conventions = Conventions()
    if scan.evidence:
        evidence = FormatEvidence(plan.table.inputs.new_evidence)
        evidence.add(0, their_name, scan.evidence, derived=False)
        context = ParseContext(their_name, column, scan.evidence, source=0, compared=True, one_dtype=True)
        conventions = TYPES[column.type].settle(context, evidence)
    values = scan.finish(conventions).cells.values
    if values.dtype == dtype:
        return values
    if not dtype.is_decimal():
        # Times with a zone and times without are never the same.
        return nulls(len(values), dtype)
    rescaled = values.cast(dtype, strict=False)
    return only_where(rescaled, (rescaled.cast(values.dtype, strict=False) == values).fill_null(False))


class _Index:
    """The first row of each key in a lookup table."""

    def __init__(self, plan: LookupPlan, their_keys: list[pl.Series]) -> None:
        self._match = plan.lookup.match
        self._first_key = their_keys[0]
        rows = pl.DataFrame({"key": self._comparable(their_keys), "place": row_numbers(len(their_keys[0]))})
        rows = rows.drop_nulls("key")
        self._first_rows = rows.filter(pl.col("key").is_first_distinct())
        self.is_contradicted: pl.Series | None = None
        """For each of their rows, whether another with the same key would bring something else."""
        has_repeats = len(self._first_rows) < len(rows)
        if has_repeats and plan.lookup.bring and self._match != "contains":
            brought = positional(plan.table.columns[name] for name in plan.lookup.bring.values())
            variants = rows.with_columns(brought=brought.to_struct()[rows["place"]]).unique(["key", "brought"])
            contradicted_keys = variants.filter(pl.col("key").is_duplicated())["key"]
            places = self._first_rows.filter(pl.col("key").is_in(contradicted_keys.implode()))["place"]
            self.is_contradicted = row_numbers(len(self._first_key)).is_in(places.implode())

    @cached_property
    def spellings(self) -> pl.Series:
        """Their keys as text, among which a near miss is looked for."""
        return self._first_key[self._first_rows["place"]]

    def find(self, keys: list[pl.Series]) -> pl.Series:
        """Return the row of the table that each of our keys matches, or null."""
        sought = self._comparable(keys)
        if self._match == "contains":
            return self._first_word_found(sought)
        if len(self._first_rows) <= _MOST_ROWS_JOINED:
            return sought.to_frame("key").join(self._first_rows, on="key", how="left", maintain_order="left")["place"]
        rows_with_key = sought.is_not_null().arg_true()
        positions, places = self._hash_table.find(sought[rows_with_key])
        found = pl.DataFrame({"row": rows_with_key[positions], "place": places}).sort("row")
        return nulls(len(sought), pl.UInt32).scatter(found["row"], found["place"])

    @cached_property
    def _hash_table(self) -> "KeyTable":
        from rowsift.pipeline.key_table import KeyTable

        table = KeyTable()
        table.add(self._first_rows)
        return table

    def _comparable(self, keys: list[pl.Series]) -> pl.Series:
        if self._match == "contains":
            return keys[0].cast(pl.String).str.to_lowercase()
        if self._match == "loose":
            keys = [folded(key) if key.dtype == pl.String else key for key in keys]
        return comparable_key(keys)

    def _first_word_found(self, texts: pl.Series) -> pl.Series:
        words = self._first_rows["key"]
        if words.is_empty():
            return nulls(len(texts), pl.UInt32)
        distinct, codes = deduplicated(texts)
        found = distinct.str.extract_many(words.to_list(), overlapping=True)
        places = found.list.eval(pl.element().replace_strict(words, self._first_rows["place"], return_dtype=pl.UInt32))
        return places.list.min()[codes]


def comparable_key(columns: Sequence[pl.Series]) -> pl.Series:
    """Return one value for each row that is equal where all of the columns are, and null if any is."""
    first = columns[0].to_physical()
    if len(columns) == 1 and first.dtype != pl.Boolean:
        return first
    # With its length before each value, ("x", "yz") differs from ("xy", "z").
    text = pl.all().cast(pl.String)
    frame = positional(column.to_physical() for column in columns)
    return frame.select(pl.concat_str(text.str.len_bytes(), text, separator=" ")).to_series()
