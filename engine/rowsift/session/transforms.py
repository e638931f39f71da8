"""Changing a column in place: the usual changes by name, and writing any change as the column's `transform`.

A person thinks of the values on the screen, but a transform sees each column's text, before any transform. So each
name in what they ask for is replaced by what gives that value: `qty * 2` becomes `CAST("qty" AS INTEGER) * 2`.

CAST reads only plain values, and not $1,200 or 03/04/2026. A change that needs such values is written as a `derive`,
which sees them parsed. The source's column then stays beside it, excluded and under another name.
"""

import re
from collections.abc import Callable, Sequence

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.names import find_column, references, rename_column
from rowsift.names import distinct_names, sql_name, sql_text
from rowsift.pipeline.columns import ColumnResult
from rowsift.profile import Column, Profile
from rowsift.session.editing import rules_of
from rowsift.session.filters import PLAIN_NUMBER, Filter, ValueFilter, as_sql, sql_number, without_comments
from rowsift.session.page import shown_text
from rowsift.session.result import Result
from rowsift.structs import replace
from rowsift.wording import quoted

_ROWS_SEARCHED_FOR_EXAMPLES = 1000
_SQL_TYPES: dict[object, str] = {
    pl.Int64: "INTEGER",
    pl.Float64: "FLOAT",
    pl.Boolean: "BOOLEAN",
    pl.Date: "DATE",
    pl.Time: "TIME",
}


class NotPlainError(RowsiftError):
    """A transform cannot get at a column's values."""


def _as_count(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,4}", text.strip()):
        raise RowsiftError(f"{quoted(text)} is not a count", "Type one such as 2.")
    return text.strip()


class Blank(Struct, frozen=True):
    """Something that a change needs to be told."""

    label: str
    as_sql: Callable[[str], str] = sql_text
    may_be_empty: bool = False

    @property
    def is_column(self) -> bool:
        return self.as_sql is sql_name


class Change(Struct, frozen=True):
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


def with_change(result: Result, column: str, formula: str, only: Sequence[Filter] = (), *, on_text: bool) -> Profile:
    """The profile with one more change to a column, in the rows that pass the filters.

    The formula's names stand for the values on the screen or, with `on_text`, for their tidied text.
    """
    is_text_column = _parts_of(result, column)[0].cells.values.dtype == pl.String
    has_same_type = is_text_column or not on_text
    planned = result.plan.column(column)
    can_be_derived = has_same_type and not result.plan.profile.layouts
    if planned.expression and can_be_derived and not on_text and not planned.transform:
        return _with_longer_derive(result, column, _in_rows(result, column, formula, only))
    try:
        text_formula = _with_names_replaced(result, formula, _text_of if on_text else _value_of)
        return _with_transform(result, column, text_formula, only)
    except NotPlainError:
        if not (can_be_derived and planned.is_read) or planned.column.get("split_into"):
            raise
    return _with_derive_in_its_place(result, column, _in_rows(result, column, formula, only))


def _in_rows(result: Result, column: str, formula: str, only: Sequence[Filter]) -> str:
    """A `derive` that gives the formula in the rows that pass the filters, and the column's own value in the rest."""
    formula = without_comments(formula)
    return f"CASE WHEN {as_sql(result, only)} THEN {formula} ELSE {sql_name(column)} END" if only else formula


def _with_longer_derive(result: Result, column: str, formula: str) -> Profile:
    profile = result.document.profile
    earlier = f"({without_comments(profile.column(column).get('derive'))})"
    longer = _with_names_replaced(result, formula, lambda _, name: earlier if name == column else sql_name(name))
    return profile.with_setting(column, "derive", longer)


def _with_derive_in_its_place(result: Result, column: str, formula: str) -> Profile:
    """Derive the column from the source's, which keeps its rules. Whatever names the column gets the new values."""
    profile = result.document.profile
    names = list(result.plan.positions)
    source_name = distinct_names([*names, f"{column} as read"])[-1]
    rules = rules_of(result, column)
    source = replace(rules, name=source_name).with_setting("from", rules.spellings).with_setting("exclude", True)
    derived = Column(column).with_setting("derive", rename_column(formula, names, column, source_name))
    derived = derived.with_setting("exclude", rules.get("exclude"))

    columns = list(profile.with_column(rules).columns)
    position = columns.index(rules)
    columns[position : position + 1] = [derived, source]
    # With columns that the profile does not name, a derived one would go last.
    has_unnamed_columns = any(not planned.is_named and planned.kept for planned in result.plan.columns)
    first_names = names[: names.index(column) + 1] if has_unnamed_columns or not rules.settings else []
    return replace(profile, columns=tuple(columns), order=tuple(dict.fromkeys([*first_names, *profile.order])))


def _with_transform(result: Result, column: str, text_formula: str, only: Sequence[Filter]) -> Profile:
    profile = result.document.profile
    if only:
        condition = " AND ".join(_condition(result, row_filter) for row_filter in only)
        otherwise = _text_of(result, column)
        text_formula = f"CASE WHEN {condition} THEN CAST({text_formula} AS TEXT) ELSE {otherwise} END"
    changed = rules_of(result, column).with_setting("transform", text_formula)
    return profile.with_column(changed.switched("transform", on=True))


def fill_from(result: Result, column: str, into: str) -> Profile:
    """The profile in which the empty cells of `into` take the text of `column`, which is then excluded."""
    formula = f"coalesce({sql_name(into)}, {sql_name(column)})"
    excluded = rules_of(result, column).with_setting("exclude", True)
    return with_change(result, into, formula, on_text=True).with_column(excluded)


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
        return _with_names_replaced(result, row_filter.as_sql_on_text(), _text_of)
    # This raises for a condition that is not true or false.
    row_filter.passing(result, result.blocks[0])
    return f"({_with_names_replaced(result, row_filter.sql, _value_of)})"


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
        raise NotPlainError(
            f"{quoted(column)} is written {example}, and this change can calculate only with plain values",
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


class ChangedCells(Struct, frozen=True):
    count: int
    examples: list[tuple[str | None, str | None]]
    """Different values, before and after."""


def changed_cells(before: Result, after: Result, column: str, limit: int) -> ChangedCells:
    """How a column's cells differ between two results of the same rows."""
    changes = []
    for old_block, new_block in zip(before.blocks, after.blocks, strict=True):
        old = shown_text(old_block, before.plan.positions[column], raw=False)
        new = shown_text(new_block, after.plan.positions[column], raw=False)
        # What is derived from a cell that cannot be read is empty, which is no change of a value.
        old_values = old_block.columns[before.plan.positions[column]].cells.values
        new_values = new_block.columns[after.plan.positions[column]].cells.values
        is_unchanged = old.eq_missing(new) | (old_values.is_null() & new.is_null())
        if old_values.dtype.is_decimal() and new_values.dtype.is_decimal():
            # Every cell gains the decimal places that a few of them need.
            is_unchanged |= (old_values == new_values).fill_null(False)
        changes.append(pl.DataFrame({"old": old, "new": new}).filter(~is_unchanged))
    changed = pl.concat(changes)
    examples = changed.head(_ROWS_SEARCHED_FOR_EXAMPLES).unique(maintain_order=True).head(limit)
    return ChangedCells(len(changed), examples.rows())
