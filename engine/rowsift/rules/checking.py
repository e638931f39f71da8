"""Rules that a parsed value can fail."""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.rules.declaration import Rule, Subject
from rowsift.rules.shapes import mismatch, redecoded
from rowsift.rules.similarity import closest
from rowsift.rules.value_lists import ValueList
from rowsift.series import matches, nulls, only_where
from rowsift.settings import COUNT, FLAG, PAIRS, PATTERN, TEXT, VALUE, VALUES, at_most
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.literals import literal
from rowsift.values.vocabulary import ROUNDED_CODE

_ORDERED_TYPES = (*NUMBER_TYPES, *DATE_TYPES)


def _worded_required(is_on: bool, outcome: str) -> tuple[str, str]:
    return "empty", "" if outcome == "warn" else "is required but empty"


def _bound(subject: Subject, text: str, *, round_up: bool) -> pl.Series:
    dtype = subject.cells.values.dtype
    if not (dtype.is_numeric() or dtype.is_temporal()):
        raise RowsiftError("a bound needs numbers or dates", "Give the column a type, or use min_length or max_length.")
    return literal(text, dtype, round_up=round_up)


def is_damaged_code(text: pl.Series, digits: int) -> pl.Series:
    """True for what a code of at least this many digits becomes when a program takes it for a number."""
    damaged = rf"{ROUNDED_CODE}|[0-9]+\.0"
    if digits > 1:
        damaged += f"|[0-9]{{1,{digits - 1}}}"
    return matches(text, damaged)


@lru_cache(maxsize=64)
def _value_list(allowed: tuple[str, ...]) -> ValueList:
    return ValueList(pl.Series(allowed, dtype=pl.String))


def _is_not_listed(subject: Subject, listed: ValueList) -> pl.Series:
    values = subject.cells.values
    return ~listed.has(values) & values.is_not_null()


def _closest_listed(subject: Subject, listed: ValueList) -> pl.Series:
    if subject.cells.values.dtype != pl.String:
        return nulls(len(subject.text))
    return closest(subject.text, listed.texts)


def _looked_up(text: pl.Series, pairs: Mapping[str, str]) -> pl.Series:
    return text.replace_strict(dict(pairs), default=None, return_dtype=pl.String)


def _expected(subject: Subject, pairs: Mapping[str, str]) -> pl.Series:
    """The value that each row should have, by its cell in the deciding column."""
    if subject.decider is None:
        raise RowsiftError("expected needs decided_by", "Name the column whose values the pairs start from.")
    return _looked_up(subject.decider.text, pairs)


def _expected_if_sure(subject: Subject, setting: object) -> pl.Series:
    pairs = subject.options.get("expected")
    if not pairs or subject.options.get("contested"):
        return nulls(len(subject.tidied.values))
    return _expected(subject, pairs)


def _reshaped(subject: Subject, pattern: str) -> pl.Series:
    """The first of these that fits the pattern: the value decoded properly, in another case, padded, or cut short."""
    text = subject.text
    digits = only_where(text, matches(text, "[0-9]{3,}"))
    with_a_digit = only_where(text, matches(text, "[^0-9]*[0-9].*"))
    guesses = (
        redecoded(text),
        text.str.to_uppercase(),
        text.str.to_lowercase(),
        "0" + digits,
        "00" + digits,
        with_a_digit.str.extract(rf"\A({pattern})[^0-9]+\z"),
    )
    likely = nulls(len(text))
    for guess in guesses:
        likely = likely.zip_with(likely.is_not_null(), only_where(guess, matches(guess, pattern)))
    return likely


CHECKING = (
    Rule(
        "required",
        FLAG,
        "The cell may not be empty",
        "true",
        "check",
        fails=lambda subject, is_on: subject.empty,
        problem="empty",
        worded=_worded_required,
        likely=_expected_if_sure,
    ),
    Rule(
        "min",
        VALUE,
        "The smallest value allowed",
        "0",
        "check",
        types=_ORDERED_TYPES,
        fails=lambda subject, low: subject.cells.values < _bound(subject, low, round_up=True),
        problem="below {}",
    ),
    Rule(
        "max",
        VALUE,
        "The largest value allowed",
        "100",
        "check",
        types=_ORDERED_TYPES,
        fails=lambda subject, high: subject.cells.values > _bound(subject, high, round_up=False),
        problem="above {}",
    ),
    Rule(
        "min_length",
        COUNT,
        "The fewest characters allowed",
        "2",
        "check",
        fails=lambda subject, length: subject.text.str.len_chars() < length,
        problem="shorter than {} characters",
    ),
    Rule(
        "max_length",
        COUNT,
        "The most characters allowed",
        "80",
        "check",
        fails=lambda subject, length: subject.text.str.len_chars() > length,
        problem="longer than {} characters",
    ),
    Rule(
        "code_digits",
        at_most(COUNT, 100),
        "The fewest digits in a code. One that has lost its zeros or become 5.01235E+12 fails, and other text passes",
        "5",
        "check",
        fails=lambda subject, digits: is_damaged_code(subject.text, digits),
        problem="a code that was damaged by being read as a number",
    ),
    Rule(
        "pattern",
        PATTERN,
        "A regular expression that the whole value must match",
        r"\d{5}",
        "check",
        fails=lambda subject, pattern: ~subject.text.str.contains(rf"\A(?:{pattern})\z"),
        problem="not in the expected format",
        worded=lambda pattern, outcome: mismatch(pattern),
        likely=_reshaped,
    ),
    Rule(
        "allowed",
        VALUES,
        "The only values allowed",
        "books, toys",
        "check",
        fails=lambda subject, allowed: _is_not_listed(subject, _value_list(allowed)),
        problem="not an allowed value",
        reason="is not one of {}",
        likely=lambda subject, allowed: _closest_listed(subject, _value_list(allowed)),
    ),
    Rule(
        "lookup",
        TEXT,
        "A file beside the profile that lists the only values allowed",
        "countries.csv",
        "check",
        uses=("lookup_column",),
        fails=_is_not_listed,
        problem="not in {}",
        likely=_closest_listed,
    ),
    Rule("lookup_column", TEXT, "The lookup file's column, if it is not the namesake or the only one", "code", "check"),
    Rule(
        "misspelt",
        PAIRS,
        "Values that fail, each with the one that was probably meant",
        "Bostn = Boston",
        "check",
        fails=lambda subject, pairs: subject.text.is_in(list(pairs)),
        problem="a likely misspelling",
        likely=lambda subject, pairs: _looked_up(subject.text, pairs),
    ),
    Rule(
        "placeholders",
        VALUES,
        "Words that fail because they only stand in for a value",
        "TBD, unknown",
        "check",
        fails=lambda subject, words: subject.text.is_in(list(words)),
        problem="a placeholder",
    ),
    Rule("decided_by", TEXT, "The column whose value decides this one, as listed in expected", "zip", "check"),
    Rule(
        "expected",
        PAIRS,
        "For values of the decided_by column, the value that this column must have",
        "02134 = Boston",
        "check",
        uses=("decided_by", "contested"),
        fails=lambda subject, pairs: subject.text != _expected(subject, pairs),
        problem="unlike the other rows with the same {decided_by}",
        likely=_expected_if_sure,
    ),
    Rule("contested", FLAG, "The expected values are only the commonest, so none is offered as a fix", "true", "check"),
    Rule(
        "unique",
        FLAG,
        "No value may repeat. The first row that is otherwise clean is kept",
        "true",
        "check",
        problem="repeats another row",
    ),
)
