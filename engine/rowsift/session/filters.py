"""Filters that narrow what is shown. They stack: a row is shown if it passes all of them."""

import re
from collections.abc import Sequence
from datetime import date

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.tokens import tokenize
from rowsift.names import sql_name, sql_text
from rowsift.pipeline.rows import BlockResult
from rowsift.profile import Check
from rowsift.series import among
from rowsift.session.result import ColumnInfo, Result
from rowsift.structs import replace
from rowsift.wording import listed, printable, quoted

PLAIN_NUMBER = r"-?[0-9]+(\.[0-9]+)?"
TEXT_TESTS = {
    "contains": "contains({}, {})",
    "does not contain": "NOT contains({}, {})",
    "starts with": "starts_with({}, {})",
    "ends with": "ends_with({}, {})",
}

_MOST_VALUES_NAMED = 4


class Condition(Struct, frozen=True):
    """Passes the rows for which a SQL condition is true."""

    sql: str
    words: str = ""
    """What it says, if it was chosen and not typed."""

    @property
    def description(self) -> str:
        return printable(self.words if self.words else self.sql.strip())

    def passing(self, result: Result, block: BlockResult) -> pl.Series:
        evaluated, _ = result.evaluate(result.parse(self.sql), block)
        if evaluated.values.dtype != pl.Boolean:
            raise RowsiftError("A filter must be true or false", "Compare it with something, as in quantity > 0.")
        return evaluated.values.fill_null(False)

    def as_sql(self, result: Result) -> str:
        """The same as a condition that is never unknown, which a check would pass and a filter would not."""
        return f"({without_comments(self.sql)}) IS TRUE"


class ValueFilter(Struct, frozen=True):
    """Passes the rows where a column is one of some values or, unless `keep`, none of them."""

    column: str
    values: tuple[str | None, ...]
    """Tidied text, as value counts give it. None is an empty cell."""
    keep: bool = True

    @property
    def description(self) -> str:
        verb = "is" if self.keep else "is not"
        names = ["empty" if value is None else quoted(value, 30) for value in self.values]
        if not names:
            return f"{printable(self.column)} {verb} among no values"
        if len(names) > 1:
            verb += " one of"
        return f"{printable(self.column)} {verb} {listed(names, _MOST_VALUES_NAMED)}"

    def passing(self, result: Result, block: BlockResult) -> pl.Series:
        has_value = self._has_value(result, block)
        return has_value if self.keep else ~has_value

    def as_sql(self, result: Result) -> str:
        """The same as a condition that is never unknown. It compares typed values, so 5 also stands for 5.0."""
        return self._sql_for(self._literals(result))

    def as_sql_on_text(self) -> str:
        """The same, where the column's name stands for its tidied text."""
        return self._sql_for([sql_text(value) for value in self.values if value is not None])

    def _sql_for(self, spelled_values: Sequence[str]) -> str:
        name = sql_name(self.column)
        literals = ", ".join(spelled_values)
        has_empty = None in self.values
        if not literals:
            is_among = f"{name} IS NULL" if has_empty else "FALSE"
            return is_among if self.keep else f"NOT {is_among}"
        test = f"{name} IN ({literals})" if self.keep else f"{name} NOT IN ({literals})"
        if has_empty == self.keep:
            return f"({test} OR {name} IS NULL)"
        return f"({test} AND {name} IS NOT NULL)"

    def _position(self, result: Result) -> int:
        if self.column not in result.plan.positions:
            raise RowsiftError(f"There is no column {quoted(self.column)}", "Remove the filter.")
        return result.plan.positions[self.column]

    def _has_value(self, result: Result, block: BlockResult) -> pl.Series:
        text = block.columns[self._position(result)].text
        found = among(text, pl.Series(self.values, dtype=pl.String).drop_nulls())
        if None in self.values:
            found = found | text.is_null()
        # A line that did not parse has no cells, not even empty ones.
        return found & ~block.block.is_broken

    def _literals(self, result: Result) -> list[str]:
        """The values as SQL spells them once they are cleaned. Those that cannot be read have no spelling."""
        position = self._position(result)
        cleaned: dict[str, None] = {}
        for block in result.blocks:
            text = block.columns[position].cells.text_at(self._has_value(result, block).arg_true())
            cleaned.update(dict.fromkeys(text.drop_nulls().unique(maintain_order=True)))
        dtype = result.blocks[0].columns[position].cells.values.dtype
        return [sql_literal(value, dtype) for value in cleaned]


Filter = Condition | ValueFilter


def sql_literal(cleaned: str, dtype: pl.DataType) -> str:
    """A cleaned value as SQL spells it beside a column of its type."""
    return cleaned if dtype.is_numeric() or dtype == pl.Boolean else sql_text(cleaned)


def sql_number(typed: str) -> str:
    if not re.fullmatch(PLAIN_NUMBER, typed.strip()):
        raise RowsiftError(f"{quoted(typed)} is not a plain number", "Type one such as 1200 or 1.19.")
    return typed.strip()


def _sql_day(typed: str) -> str:
    try:
        return sql_text(date.fromisoformat(typed).isoformat())
    except ValueError:
        raise RowsiftError(f"{quoted(typed)} is not a date", "Type one such as 2026-01-31.") from None


def without_comments(sql: str) -> str:
    """The SQL without the comments at its ends, so that more can follow it."""
    *tokens, _ = tokenize(sql)
    return sql[tokens[0].start : tokens[-1].end] if tokens else ""


def holding_text(column: str, test: str, text: str) -> Condition | None:
    """The filter for one of TEXT_TESTS, in any case. With no text, there is none."""
    if not text:
        return None
    cell = f"lower(coalesce(CAST({sql_name(column)} AS TEXT), ''))"
    sql = TEXT_TESTS[test].format(cell, f"lower({sql_text(text)})")
    return Condition(sql, f"{column} {test} {quoted(text, 30)}")


def in_range(column: ColumnInfo, low: str, high: str) -> Condition | None:
    """The filter for numbers or days from `low` to `high`, both included. An end that is empty is open."""
    # A day as the upper end takes in all of its hours.
    value = f"CAST({sql_name(column.name)} AS DATE)" if column.type == "datetime" else sql_name(column.name)
    as_literal = sql_number if column.is_numeric else _sql_day
    tests = []
    words = []
    for end, operator, word in ((low, ">=", "from"), (high, "<=", "up to")):
        if end:
            tests.append(f"{value} {operator} {as_literal(end)}")
            words.append(f"{word} {end}")
    return Condition(" AND ".join(tests), f"{column.name} is {' '.join(words)}") if tests else None


def stacked(filters: Sequence[Filter], new: Filter) -> tuple[Filter, ...]:
    """The filters with one more. Two that choose values of the same column become one."""
    if new in filters:
        return tuple(filters)
    for position, old in enumerate(filters):
        if isinstance(old, ValueFilter) and isinstance(new, ValueFilter) and old.column == new.column:
            return (*filters[:position], _merged(old, new), *filters[position + 1 :])
    return (*filters, new)


def _merged(old: ValueFilter, new: ValueFilter) -> ValueFilter:
    """The filter that passes the rows which pass both."""
    if not old.keep and not new.keep:
        return replace(old, values=tuple(dict.fromkeys(old.values + new.values)))
    keeping = old if old.keep else new
    other = new if old.keep else old
    return replace(keeping, values=tuple(value for value in keeping.values if (value in other.values) == other.keep))


def usable(result: Result, filters: Sequence[Filter]) -> tuple[Filter, ...]:
    """The filters that still make sense. A change of rules can take away a column, or change its type."""
    return tuple(row_filter for row_filter in filters if _is_usable(result, row_filter))


def _is_usable(result: Result, row_filter: Filter) -> bool:
    try:
        row_filter.passing(result, result.blocks[0])
    except RowsiftError:
        return False
    return True


def describe(filters: Sequence[Filter]) -> str:
    """The filters in words, such as: status is "paid", and qty > 0."""
    return ", and ".join(row_filter.description for row_filter in filters)


def as_sql(result: Result, filters: Sequence[Filter]) -> str:
    """A condition that is true for the rows that pass the filters, and false for the others."""
    return " AND ".join(row_filter.as_sql(result) for row_filter in filters)


def as_check(result: Result, filters: Sequence[Filter], on_fail: str = "drop", *, keep: bool = True) -> Check:
    """The row check that passes the same rows as the filters or, unless `keep`, the others."""
    condition = as_sql(result, filters)
    if keep:
        return Check(condition, f"not among the rows where {describe(filters)}", on_fail)
    return Check(f"NOT ({condition})", describe(filters), on_fail)
