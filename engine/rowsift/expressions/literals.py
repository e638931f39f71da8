"""Values that are written out in an expression."""

import re
from decimal import Decimal

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.exact import MAX_DIGITS, whole
from rowsift.expressions.value import SqlType, Value
from rowsift.structs import replace
from rowsift.wording import quoted

NULL = Value(SqlType.NULL, pl.Series([None], dtype=pl.String))


def text_literal(text: str) -> Value:
    return Value(SqlType.TEXT, pl.Series([text], dtype=pl.String), literal=text)


def boolean_literal(text: str) -> Value:
    return Value(SqlType.BOOLEAN, pl.Series([text == "true"]), literal=text)


def number_literal(text: str) -> Value:
    """An integer if the number is whole and fits in 64 bits, and otherwise a decimal."""
    too_long = RowsiftError(f"The number {quoted(text)} has more than {MAX_DIGITS} digits", "Write a shorter one.")
    # Spelling out 1e999999 would take a long time.
    if len(text) > 100 or re.search(r"[eE][+-]?[0-9]{3}", text):
        raise too_long
    whole_part, _, places = format(Decimal(text), "f").partition(".")
    digits = int(whole_part + places)
    if len(places) > MAX_DIGITS or abs(digits) >= 10**MAX_DIGITS:
        raise too_long
    if not places and -(2**63) <= digits < 2**63:
        return Value(SqlType.INTEGER, pl.Series([digits], dtype=pl.Int64), literal=str(digits))
    return Value(SqlType.DECIMAL, whole(digits), len(places), literal=text)


def interval_literal(text: str) -> Value:
    """An interval such as "3 days". Its series holds the count, and its literal the unit."""
    match = re.fullmatch(r"\s*([+-]?[0-9]{1,12})\s*(year|month|week|day|hour|minute|second)s?\s*", text.lower())
    if match is None:
        remedy = "Write a whole number and one unit from seconds to years, as in INTERVAL '30 days'."
        raise RowsiftError(f"{quoted(text)} is not an interval", remedy)
    return replace(number_literal(match[1]), kind=SqlType.INTERVAL, literal=match[2])
