"""The column types, each declared once."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from rowsift.series import matches
from rowsift.values.currencies import IF_CREDIT_OR_DEBIT
from rowsift.values.dates import DateScan
from rowsift.values.evidence import Conventions, Evidence, FormatEvidence, Options, ParseContext, Scan
from rowsift.values.numbers import NumberScan
from rowsift.values.settling import settle_dates, settle_nothing, settle_numbers
from rowsift.values.words import scan_booleans, scan_emails, scan_json, scan_text


@dataclass(frozen=True)
class ValueType:
    name: str
    noun: str
    help: str
    scan: Callable[[pl.Series, Options], Scan]
    settle: Callable[[ParseContext, FormatEvidence], Conventions] = settle_nothing
    hint: tuple[str, str] | None = None
    """A pattern for text that is often meant as this type, and what to add to its reason."""


_IF_SERIAL = r"[1-7][0-9]{4}(?:\.[0-9]+)?", " (if it is a spreadsheet serial, set formats to auto and excel)"
_IF_AMOUNT = r".*[0-9] ?\p{Sc}.?|.?\p{Sc} ?-?[0-9].*", " (for amounts, use the type money)"

TYPES = {
    declared.name: declared
    for declared in (
        ValueType("text", "text", "Anything, as it is", scan_text),
        ValueType(
            "integer", "a whole number", "`42`, `1,234`, `7.0`, within 64 bits", NumberScan, settle_numbers, _IF_AMOUNT
        ),
        ValueType(
            "decimal",
            "a number",
            "`1234.50`, `1.234,50`, `1 234,5`, `1'234.5`, `12,34,567`, `−5`, `12.5%` (0.125), `1.2e3`; 38 digits",
            NumberScan,
            settle_numbers,
            _IF_AMOUNT,
        ),
        ValueType(
            "money",
            "an amount of money",
            "A number, with or without one currency's sign or code: `$5`, `5,00 €`, `USD 5`, `(5.00)`, `5.00-`",
            NumberScan,
            settle_numbers,
            IF_CREDIT_OR_DEBIT,
        ),
        ValueType(
            "float", "a number", "A number whose digits a 64-bit float can keep", NumberScan, settle_numbers, _IF_AMOUNT
        ),
        ValueType("boolean", "true or false", "`true`, `yes`, `y`, `1`, `on` and their opposites", scan_booleans),
        ValueType(
            "date",
            "a date",
            "`2026-01-31`, `31/01/2026`, `1.31.26`, `20260131`, `Jan 31st, 2026`, `31-Jan-26`, `31. Januar 2026`",
            DateScan,
            settle_dates,
            _IF_SERIAL,
        ),
        ValueType(
            "datetime",
            "a date and time",
            "A date, a time, and perhaps `Z`, `+01:00`, `EST` or `Europe/Paris`. A date alone is its midnight",
            DateScan,
            settle_dates,
            _IF_SERIAL,
        ),
        ValueType("time", "a time of day", "`8:05`, `20:05:30.25`, `8:05 p.m.`, `8pm`", DateScan),
        ValueType("email", "an email address", "`name@example.com`", scan_emails),
        ValueType("json", "JSON", "A JSON value such as an array, which JSON outputs keep nested", scan_json),
    )
}
# Sort codes and versions.
_MAY_BE_A_CODE = "[0-9]{1,2}[-.][0-9]{1,2}[-.][0-9]{2}"
NUMBER_TYPES = ("integer", "decimal", "money", "float")
DATE_TYPES = ("date", "datetime", "time")


@dataclass(frozen=True)
class _Unconfigured:
    type: str

    def get(self, key: str, default: Any = None) -> Any:
        return default


def evidence_of_untyped(columns: Iterable[pl.Series]) -> Evidence:
    """The facts from those columns that hold nothing but numbers, or nothing but dates."""
    evidence: Evidence = Counter()
    for column in columns:
        text = column.str.strip_chars().replace("", None).drop_nulls()
        numbers = NumberScan(text, _Unconfigured("money"))
        if numbers.plain.sum() + (0 if numbers.odd is None else len(numbers.odd)) == len(text):
            evidence += numbers.evidence
            continue
        dates = DateScan(text, _Unconfigured("datetime")).evidence
        if dates["naive",] + dates["zoned",] == len(text) and not matches(text, _MAY_BE_A_CODE).any():
            evidence += dates
    return evidence
