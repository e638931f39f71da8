"""Formulas that were never calculated.

A program that writes workbooks cannot calculate, so it stores no result or a placeholder of 0. Neither may pass for a
value. Such a cell is given as its formula, `=B2*C2`, unless that is just a number or a string.
"""

import polars as pl
from msgspec import Struct

from rowsift.sources.xlsx.tokens import TokenKind

_FORMULA = pl.col("formula").str.strip_prefix("=")
_RESULT = pl.col("value")
_STORES_NUMBER = pl.col("kind") >= TokenKind.NUMBER
_HAS_ZERO_RESULT = _STORES_NUMBER & _RESULT.str.contains(r"^0(?:\.0+)?$")
# An empty string is a proper result of a formula that gives text.
_HAS_NO_RESULT = (_RESULT == "") & (pl.col("kind") != TokenKind.TEXT)
_CONSTANT_NUMBER = _FORMULA.str.extract(r"^\s*\+?(-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)\s*$")
_CONSTANT_STRING = _FORMULA.str.extract(r'^"((?:[^"]|"")*)"$').str.replace_all('""', '"', literal=True)


class Placeholders(Struct, frozen=True):
    """Where on a sheet a formula's result of 0 is only a placeholder."""

    is_sheet_in_doubt: bool
    calculated_columns: list[int]
    """The columns in which some formula has another result, so that their zeros are real."""

    @classmethod
    def judged_from(cls, top_tokens: pl.DataFrame, asks_for_calculation: bool) -> "Placeholders":
        formulas = top_tokens.filter(pl.col("formula").is_not_null())
        # Something like `=1200.50` with a result of 0 gives the writer away, whatever the workbook says.
        false_zeros = formulas.filter(_HAS_ZERO_RESULT & (_CONSTANT_NUMBER.cast(pl.Float64) != 0))
        calculated = formulas.filter(~_HAS_ZERO_RESULT & (_RESULT != ""))
        return cls(asks_for_calculation or not false_zeros.is_empty(), calculated["column"].unique().to_list())


def with_uncalculated_formulas(tokens: pl.DataFrame, placeholders: Placeholders) -> pl.DataFrame:
    """The tokens, with the `kind` and `value` of each uncalculated formula replaced."""
    rows = tokens.select(
        pl.arg_where(pl.col("formula").is_not_null() & (_HAS_NO_RESULT | _HAS_ZERO_RESULT))
    ).to_series()
    if rows.is_empty():
        return tokens
    is_zero_in_doubt = placeholders.is_sheet_in_doubt & ~pl.col("column").is_in(placeholders.calculated_columns)
    is_number = _CONSTANT_NUMBER.is_not_null() & _STORES_NUMBER
    as_text = pl.when(_HAS_NO_RESULT | is_zero_in_doubt).then("=" + _FORMULA)
    replacement = pl.coalesce(_CONSTANT_NUMBER, _CONSTANT_STRING, as_text)
    settled = tokens[rows].select(
        kind=pl.when(is_number | replacement.is_null()).then("kind").otherwise(int(TokenKind.TEXT)).cast(pl.UInt32),
        value=pl.coalesce(replacement, _RESULT),
    )
    return tokens.with_columns(tokens[name].clone().scatter(rows, settled[name]) for name in settled.columns)
