"""The column types, each declared once. `evidence.py` explains how a column is parsed."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import polars as pl
from msgspec import Struct

from rowsift.series import matches
from rowsift.values.contacts import scan_countries, scan_phones
from rowsift.values.date_conventions import guess_dates, settle_dates
from rowsift.values.dates import scan_dates
from rowsift.values.evidence import (
    ColumnSettings,
    Conventions,
    Evidence,
    FormatEvidence,
    NoSettings,
    ParseContext,
    Scan,
)
from rowsift.values.learning import learned_dates, learned_numbers
from rowsift.values.number_conventions import settle_numbers
from rowsift.values.numbers import NumberScan
from rowsift.values.vocabulary import EXCEL_DAY_NUMBER
from rowsift.values.words import scan_booleans, scan_emails, scan_json, scan_text


class Advice(NamedTuple):
    """What to add to the reason of text that is not of a type but is often meant as it."""

    pattern: str
    words: str


def _settle_nothing(context: ParseContext, evidence: FormatEvidence) -> Conventions:
    return Conventions()


def _learn_nothing(name: str, options: ColumnSettings, evidence: FormatEvidence) -> dict[str, Any]:
    return {}


class ValueType(Struct, frozen=True):
    name: str
    noun: str
    """Follows "is not" in a reason."""
    help: str
    scan: Callable[[pl.Series, ColumnSettings], Scan]
    settle: Callable[[ParseContext, FormatEvidence], Conventions] = _settle_nothing
    learn: Callable[[str, ColumnSettings, FormatEvidence], dict[str, Any]] = _learn_nothing
    """Gives the keys that write down what the sources have shown about the column of this name."""
    hint: Advice | None = None
    guess: Callable[[ParseContext, FormatEvidence], Conventions] | None = None
    """Stands in for `settle` while more evidence is to come. A pass that guessed wrong is thrown away."""


_IF_AMOUNT = Advice(r".*[0-9] ?\p{Sc}.?|.?\p{Sc} ?-?[0-9].*", " (for amounts, use the type money)")
_IF_SIGNED_TWICE = Advice(r"(?i).*[-(].*(?:^|[^a-z])[CD]R\b.*", " (it has a sign as well as CR or DR)")
_IF_SERIAL = Advice(EXCEL_DAY_NUMBER, " (if it is a spreadsheet serial, set formats to auto and excel)")
_IF_EXTENSION = Advice(r"(?i).*[0-9]\W*(?:x|ext\w*|#)\W*[0-9]+", " (its extension would be lost: split it off first)")


def _number_type(name: str, noun: str, help: str, hint: Advice = _IF_AMOUNT) -> ValueType:
    return ValueType(name, noun, help, NumberScan, settle_numbers, learned_numbers, hint)


def _date_type(name: str, noun: str, help: str, hint: Advice | None = None) -> ValueType:
    return ValueType(name, noun, help, scan_dates, settle_dates, learned_dates, hint, guess_dates)


_DECLARED = (
    ValueType("text", "text", "Anything, as it is", scan_text),
    _number_type("integer", "a whole number", "`42`, `1,234`, `7.0`, within 64 bits"),
    _number_type(
        "decimal",
        "a number",
        "`1234.50`, `1.234,50`, `1 234,5`, `1'234.5`, `12,34,567`, `−5`, `12.5%` (0.125), `1.2e3`; 38 digits",
    ),
    _number_type(
        "money",
        "an amount of money",
        "A number, with or without one currency's sign or code: `$5`, `5,00 €`, `USD 5`, `(5.00)`, `5.00-`, `5.00 CR`",
        _IF_SIGNED_TWICE,
    ),
    _number_type("float", "a number", "A number whose digits a 64-bit float can keep"),
    ValueType("boolean", "true or false", "`true`, `yes`, `y`, `1`, `on` and their opposites", scan_booleans),
    _date_type(
        "date",
        "a date",
        "`2026-01-31`, `31/01/2026`, `1.31.26`, `20260131`, `Jan 31st, 2026`, `31-Jan-26`, `31. Januar 2026`",
        _IF_SERIAL,
    ),
    _date_type(
        "datetime",
        "a date and time",
        "A date, a time, and perhaps `Z`, `+01:00`, `EST` or `Europe/Paris`. A date alone is its midnight",
        _IF_SERIAL,
    ),
    _date_type("time", "a time of day", "`8:05`, `20:05:30.25`, `8:05 p.m.`, `8pm`"),
    ValueType("email", "an email address", "`name@example.com`", scan_emails),
    ValueType(
        "phone",
        "a valid phone number",
        "`+44 20 7946 0958`, or `(202) 555-0143` with a `region`. Written as `+442079460958`",
        scan_phones,
        hint=_IF_EXTENSION,
    ),
    ValueType(
        "country",
        "a country",
        "A name or ISO code: `Germany`, `Deutschland`, `DEU`, `de`. Written as `DE`",
        scan_countries,
    ),
    ValueType("json", "JSON", "A JSON value such as an array, which JSON outputs keep nested", scan_json),
)
TYPES = {declared.name: declared for declared in _DECLARED}
NUMBER_TYPES = ("integer", "decimal", "money", "float")
DATE_TYPES = ("date", "datetime", "time")

# Sort codes and versions.
_MAY_BE_A_CODE = "[0-9]{1,2}[-.][0-9]{1,2}[-.][0-9]{2}"


def evidence_of_untyped(columns: Iterable[pl.Series]) -> Evidence:
    """The evidence from those columns that hold nothing but numbers, or nothing but dates."""
    evidence = Evidence()
    for column in columns:
        text = column.str.strip_chars().replace("", None).drop_nulls()
        as_numbers = NumberScan(text, NoSettings("money")).evidence
        if as_numbers.numbers.count == len(text):
            evidence.add(as_numbers)
            continue
        as_dates = scan_dates(text, NoSettings("datetime")).evidence
        if as_dates.dates.count == len(text) and not matches(text, _MAY_BE_A_CODE).any():
            evidence.add(as_dates)
    return evidence
