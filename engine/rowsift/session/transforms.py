"""Changing a column in place: the usual changes by name, and writing any change as the column's `transform`.

A person thinks of the values on the screen, but a transform sees each column's text, before any transform. So each
name in what they ask for is replaced by what gives that value: `qty * 2` becomes `CAST("qty" AS INTEGER) * 2`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.names import find_column, references
from rowsift.names import sql_name, sql_text
from rowsift.pipeline.columns import ColumnResult
from rowsift.profile import Profile
from rowsift.session.editing import rules_of
from rowsift.session.filters import PLAIN_NUMBER, Filter, ValueFilter, sql_number, without_comments
from rowsift.session.page import shown_text
from rowsift.session.result import Result
from rowsift.wording import quoted

_ROWS_SEARCHED_FOR_EXAMPLES = 1000
_SQL_TYPES: dict[object, str] = {
    pl.Int64: "INTEGER",
    pl.Float64: "FLOAT",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Time: "TIME",
}


def _as_count(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,4}", text.strip()):
        raise RowsiftError(f"{quoted(text)} is not a count", "Type one such as 2.")
    return text.strip()


@dataclass(frozen=True)
class Blank:
    """Something that a change needs to be told."""

    label: str
    as_sql: Callable[[str], str] = sql_text
    may_be_empty: bool = False

    @property
    def is_column(self) -> bool:
        return self.as_sql is sql_name


@dataclass(frozen=True)
class Change:
    title: str
    example: str
    formula: str
    """With {cell} for the cell, and {0} and so on for what fills the blanks."""
    blanks: tuple[Blank, ...] = ()
    is_arithmetic: bool = False

    def sql(self, column: str, answers: Sequence[str]) -> str:
        filled = [blank.as_sql(answer) for blank, answer in zip(self.blanks, answers, strict=True)]
        return self.formula.format(*filled, cell=sql_name(column))


_TEXT = (Blank("Text"),)
_NUMBER = (Blank("Number", sql_number),)
_COUNT = (Blank("How many", _as_count),)
_COLUMN = (Blank("Column", sql_name),)
_OLD_AND_NEW = (Blank("Find"), Blank("Replace with", may_be_empty=True))

CHANGES = (
    Change("Multiply by a number", "4.00 → 4.76", "{cell} * {0}", _NUMBER, is_arithmetic=True),
    Change("Divide by a number", "1250 → 12.5", "{cell} / {0}", _NUMBER, is_arithmetic=True),
    Change("Add or subtract a number", "10 → 12", "{cell} + {0}", _NUMBER, is_arithmetic=True),
    Change("Round", "4.756 → 4.76", "round({cell}, {0})", (Blank("Decimal places", _as_count),), is_arithmetic=True),
    Change("Change the sign", "12 → -12", "-{cell}", is_arithmetic=True),
    Change("Remove the sign", "-12 → 12", "abs({cell})", is_arithmetic=True),
    Change("Find and replace", "12 Birch Ln → 12 Birch Lane", "replace({cell}, {0}, {1})", _OLD_AND_NEW),
    Change("Set to one value", "anything → closed", "{0}", (Blank("Value", may_be_empty=True),)),
    Change("UPPER CASE", "Oslo → OSLO", "upper({cell})"),
    Change("lower case", "Oslo → oslo", "lower({cell})"),
    Change("Proper Case", "new york → New York", "initcap({cell})"),
    Change("Remove accents", "Zoë → Zoe", "strip_accents({cell})"),
    Change("Add text at the start", "1042 → INV-1042", "{0} || {cell}", _TEXT),
    Change("Add text at the end", "report → report.pdf", "{cell} || {0}", _TEXT),
    Change("Keep only the digits", "INV-1042 → 1042", "regexp_replace({cell}, '[^0-9]', '', 'g')"),
    Change("Keep what is before some text", "Oslo, Norway → Oslo", "split_part({cell}, {0}, 1)", _TEXT),
    Change("Keep what is after some text", "ann@example.com → example.com", "split_part({cell}, {0}, -1)", _TEXT),
    Change("Keep the first characters", "SW1A 1AA → SW1A", "left({cell}, {0})", _COUNT),
    Change("Keep the last characters", "INV-1042 → 1042", "right({cell}, {0})", _COUNT),
    Change("Fill empty cells from another column", "(empty) → its value", "coalesce({cell}, {0})", _COLUMN),
    Change("Copy from another column", "anything → its value", "{0}", _COLUMN),
)


def with_transform(result: Result, column: str, text_formula: str, only: Sequence[Filter] = ()) -> Profile:
    """The profile with one more change to a column, in the rows that pass the filters.

    `text_formula` comes from `on_text` or `on_values`. It follows any change that the column already has.
    """
    profile = result.document.profile
    if only:
        condition = " AND ".join(_condition(result, row_filter) for row_filter in only)
        otherwise = _text_of(result, column)
        text_formula = f"CASE WHEN {condition} THEN CAST({text_formula} AS TEXT) ELSE {otherwise} END"
    changed = rules_of(result, column).with_setting("transform", text_formula)
    return profile.with_column(changed.switched("transform", on=True))


def fill_from(result: Result, column: str, into: str) -> Profile:
    """The profile in which the empty cells of `into` take the text of `column`, which is then excluded."""
    formula = on_text(result, f"coalesce({sql_name(into)}, {sql_name(column)})")
    excluded = rules_of(result, column).with_setting("exclude", True)
    return with_transform(result, into, formula).with_column(excluded)


def on_text(result: Result, formula: str) -> str:
    """A formula in which each name stands for a column's text, as a transform must say it."""
    return _with_names_replaced(result, formula, _text_of)


def on_values(result: Result, formula: str) -> str:
    """The same, where each name stands for a typed value. Raises if a transform could not get at that."""
    return _with_names_replaced(result, formula, _value_of)


def is_about_values(result: Result, formula: str) -> bool:
    """Whether a typed formula makes sense for the columns' values. replace(qty, 'x', '') does only for text."""
    expression = result.parse(formula)
    try:
        result.evaluate(expression, result.blocks[0])
    except RowsiftError:
        return False
    return True


def _with_names_replaced(result: Result, formula: str, replacement: Callable[[Result, str], str]) -> str:
    formula = without_comments(formula)
    names = list(result.plan.positions)
    for reference in reversed(references(formula)):
        name = find_column(reference.name, names)
        if name is not None:
            formula = formula[: reference.start] + replacement(result, name) + formula[reference.end :]
    return formula


def _condition(result: Result, row_filter: Filter) -> str:
    if isinstance(row_filter, ValueFilter):
        return on_text(result, row_filter.as_sql_on_text())
    # This raises for a condition that is not true or false.
    row_filter.passing(result, result.blocks[0])
    return f"({on_values(result, row_filter.sql)})"


def _text_of(result: Result, column: str) -> str:
    """What gives a column's present text."""
    variants = {variant.column.get("transform") for variant in result.plan.variants_of(column)}
    if len(variants) > 1:
        raise RowsiftError(f"The layouts change {quoted(column)} in different ways", "Change it in each layout.")
    transform = variants.pop()
    if transform is None:
        return sql_name(column)
    # As in the column itself, text of no length is an empty cell.
    return f"nullif(CAST({without_comments(transform)} AS TEXT), '')"


def _value_of(result: Result, column: str) -> str:
    """What gives a column's present values. In a later file, a cell that CAST cannot read rejects its row."""
    parts = _parts_of(result, column)
    dtype = parts[0].cells.values.dtype
    if dtype == pl.String:
        return _text_of(result, column)
    cast_type = _sql_type(dtype)
    has_decimal_comma = result.plan.column(column).column.get("decimal_mark") == ","
    odd_texts = _texts_not_read_plainly(result, column)
    if len(odd_texts) or has_decimal_comma:
        example = f"as in {quoted(odd_texts[0], 30)}" if len(odd_texts) else "with a decimal comma"
        raise RowsiftError(
            f"{quoted(column)} is written {example}, and a change in place can calculate only with plain values",
            "Press esc and then = to add a column from a formula, which can.",
        )
    return f"CAST({_text_of(result, column)} AS {cast_type})"


def _parts_of(result: Result, column: str) -> list[ColumnResult]:
    return [block.columns[result.plan.positions[column]] for block in result.blocks]


def _sql_type(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Decimal):
        return f"DECIMAL(38, {dtype.scale})"
    if isinstance(dtype, pl.Datetime):
        return "TIMESTAMP"
    return _SQL_TYPES[dtype.base_type()]


def _texts_not_read_plainly(result: Result, column: str) -> pl.Series:
    """The cells whose value is not what CAST makes of their text, such as $1,200 or 03/04/2026."""
    texts = []
    for part in _parts_of(result, column):
        values = part.cells.values
        cast = result.parse(f"TRY_CAST({sql_name(column)} AS {_sql_type(values.dtype)})")
        plain = cast.evaluate({column: part.text}, len(values)).values
        is_odd = values.is_not_null()
        if plain.dtype == values.dtype:
            is_odd = is_odd & values.ne_missing(plain)
        texts.append(part.text.filter(is_odd).alias(""))
    return pl.concat(texts)


def check_read_back(after: Result, column: str) -> None:
    """Raise if a calculated number would be misread, as 1.785 is where the other columns have a decimal comma."""
    if not _parts_of(after, column)[0].cells.values.dtype.is_numeric():
        return
    odd_texts = _texts_not_read_plainly(after, column)
    misread = odd_texts.filter(odd_texts.str.contains(f"^{PLAIN_NUMBER}$"))
    if len(misread):
        raise RowsiftError(
            f"The result {misread[0]} would be read as another number", "Press esc and then = to add a column instead."
        )


@dataclass(frozen=True)
class ChangedCells:
    count: int
    examples: list[tuple[str | None, str | None]]
    """Different values, before and after."""


def changed_cells(before: Result, after: Result, column: str, limit: int) -> ChangedCells:
    """How a column's cells differ between two results of the same rows."""
    changes = []
    for old_block, new_block in zip(before.blocks, after.blocks, strict=True):
        old = shown_text(old_block, before.plan.positions[column], raw=False)
        new = shown_text(new_block, after.plan.positions[column], raw=False)
        changes.append(pl.DataFrame({"old": old, "new": new}).filter(old.ne_missing(new)))
    changed = pl.concat(changes)
    examples = changed.head(_ROWS_SEARCHED_FOR_EXAMPLES).unique(maintain_order=True).head(limit)
    return ChangedCells(len(changed), examples.rows())
