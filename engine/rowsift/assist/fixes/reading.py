"""Fixes for values that could not be read as their type. Each is tried on the failing values before it is offered."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

import polars as pl
from msgspec import Struct

from rowsift.assist.columns import with_added_settings, without_rule
from rowsift.assist.fixes.problem import Failures, Fix, shown
from rowsift.assist.fixes.replacing import mapping_fix
from rowsift.assist.suggest.offers import offers_for
from rowsift.assist.suggest.questions import (
    AMBIGUITIES,
    Answers,
    century_choices,
    currency_answers,
    currency_counts,
    currency_of,
    sign_ambiguity,
)
from rowsift.assist.suggest.trial import Trial, attempt
from rowsift.assist.suggest.words import WITH_UNIT
from rowsift.profile import Column
from rowsift.rules import PARSING_KEYS
from rowsift.rules.shapes import BARE_NUMBER
from rowsift.series import matches
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.cells import read_amount
from rowsift.values.currencies import accepts
from rowsift.values.digits import MAX_SCALE
from rowsift.values.hints import hints
from rowsift.values.vocabulary import MULTIPLIERS, number_named, unit_named

# Beyond this many distinct values, a fix is tried on the commonest and its count is scaled up.
_MOST_TRIED = 20_000
_MOST_SUFFIXES = 200
_MOST_UNITS = 4
_CURRENCY_CODE_LENGTH = 3
# The digits after the point, and the zeros that complete them to thousands.
_THOUSANDS = {
    r"^(-?)(?:0|([0-9]+))\s*[kK]$": "${1}${2}000",
    r"^(-?)(?:0|([0-9]+))\.([0-9])\s*[kK]$": "${1}${2}${3}00",
    r"^(-?)(?:0|([0-9]+))\.([0-9]{2})\s*[kK]$": "${1}${2}${3}0",
}


class _DateFormat(Struct, frozen=True):
    """A format that is never read unasked, because its values could as well be plain numbers."""

    spelling: str
    description: str
    plausible: str
    """A pattern for the values that are plausibly in it."""


_DATE_FORMATS = (
    _DateFormat("excel", "Excel day numbers (46023 is 2026-01-01)", r"[1-7][0-9]{4}(?:\.[0-9]+)?"),
    _DateFormat("epoch", "seconds since 1970", r"[0-9]{9,10}(?:\.[0-9]+)?"),
    _DateFormat("epoch_ms", "milliseconds since 1970", "[0-9]{12,13}"),
    _DateFormat("%d%m%Y", "dates like 31012026", "[0-9]{8}"),
    _DateFormat("%m%d%Y", "dates like 01312026", "[0-9]{8}"),
    _DateFormat("%y%m%d", "dates like 260131", "[0-9]{6}"),
    _DateFormat("%Y%m%d%H%M", "times like 202601310805", "[0-9]{12}"),
    _DateFormat("%Y-%j", "days of the year, like 2026-031", "[0-9]{4}-[0-9]{3}"),
    _DateFormat("%H%M", "times like 0805", "[0-9]{4}"),
)


def reading_fixes(failures: Failures) -> Iterator[Fix]:
    if failures.values.is_empty():
        return
    rule = failures.cause.rule
    type_name = failures.column.type
    if rule == "negative":
        evidence = failures.result.evidence.columns[failures.column.name]
        yield from _answer_fixes(failures, sign_ambiguity(evidence).answers)
    elif rule in AMBIGUITIES:
        yield from _answer_fixes(failures, AMBIGUITIES[rule].answers)
    elif rule == "full_years":
        yield from _two_digit_year_fixes(failures)
    elif rule == "region":
        yield from _region_fixes(failures)
    elif rule == "currency":
        yield from _currency_fixes(failures)
    elif rule == "scale":
        scale = min(_try_settings(failures, {"scale": None}).conventions[0].scale, MAX_SCALE)
        yield from _if_it_helps(failures, f"Allow {scale} decimal places", {"scale": scale})
    elif type_name in NUMBER_TYPES:
        yield from _number_fixes(failures)
    elif type_name in DATE_TYPES:
        yield from _date_fixes(failures)
    elif type_name == "email":
        yield from _if_it_helps(failures, 'Read " at " and "@@" as @', {"replace": {" at ": "@", "@@": "@"}})


def _try_settings(failures: Failures, settings: Mapping[str, object]) -> Trial:
    """Read the failing values with these settings added. They are tidy already, so no other tidying runs."""
    column = failures.column
    parsing = {key: column.get(key) for key in PARSING_KEYS if column.get(key) is not None}
    tried_column = with_added_settings(Column(column.name, FrozenMap(parsing)), settings)
    first_block, _ = failures.findings[0]
    file_evidence = failures.result.evidence.file(first_block.source)
    return attempt(tried_column, [failures.values["value"].head(_MOST_TRIED)], [file_evidence])


def _if_it_helps(
    failures: Failures, label: str, settings: Mapping[str, object], *, safe: bool = False, exclusive: bool = False
) -> Iterator[Fix]:
    """A fix that adds these settings, or none if they make no failing value readable."""
    counts = failures.values["count"].head(_MOST_TRIED)
    readable = int(counts.filter(~_try_settings(failures, settings).unread).sum())
    if readable:
        cells = readable * failures.cells // int(counts.sum())
        yield Fix(label, cells, safe=safe, exclusive=exclusive, apply=failures.adding(settings))


def _answer_fixes(failures: Failures, answers: Answers) -> Iterator[Fix]:
    for label, settings in answers.items():
        yield from _if_it_helps(failures, label, settings, exclusive=True)


def _two_digit_year_fixes(failures: Failures) -> Iterator[Fix]:
    for year in century_choices():
        label = f"Allow two-digit years, from {year} to {year + 99}"
        yield from _if_it_helps(failures, label, {"full_years": None, "first_year": year}, exclusive=True)


def _region_fixes(failures: Failures) -> Iterator[Fix]:
    """Name the country of the phone numbers that have no prefix."""
    offers = offers_for("phone", failures.text)
    yield from _answer_fixes(failures, {offer.label: offer.settings for offer in offers})


def retyping_fixes(failures: Failures) -> Iterator[Fix]:
    """Read a text column as phone numbers or countries, which gives each one spelling. It also rejects the rest."""
    if failures.cause.outcome != "warn" or failures.column.type != "text" or failures.is_used_in_expression:
        return
    for offer in offers_for(failures.column.name, failures.text):
        change = partial(_retyped, rule=failures.cause.rule, settings=offer.settings)
        yield Fix(offer.label, failures.cells, exclusive=True, apply=failures.changing_column(change))


def _retyped(column: Column, rule: str, settings: Mapping[str, object]) -> Column:
    # The type takes over from the warning, whose values are no longer spelled as the column's are.
    return with_added_settings(without_rule(column, rule), settings)


def _currency_fixes(failures: Failures) -> Iterator[Fix]:
    """Switch to another currency, unless that would reject more rows than it lets in."""
    evidence = failures.result.evidence.columns[failures.column.name]
    currency = failures.column.get("currency")
    marks = currency_counts(evidence)
    accepted_now = sum(count for mark, count in marks.items() if currency and accepts(currency, mark))
    for label, settings in currency_answers(evidence).items():
        if marks[settings["currency"]] >= accepted_now:
            yield from _if_it_helps(failures, label, settings, exclusive=True)


def _number_fixes(failures: Failures) -> Iterator[Fix]:
    if failures.column.type != "money":
        yield from _money_fixes(failures)
    if failures.column.type in ("integer", "float"):
        yield from _if_it_helps(failures, "Allow fractions: read as decimal", {"type": "decimal"})
    yield from _number_word_fixes(failures)
    # This is never safe, since 1.3k may have been rounded from 1,340.
    yield from _if_it_helps(failures, "Read k as thousands: 1.3k is 1300", {"replace_pattern": _THOUSANDS})
    yield from unit_fixes(failures)


def _number_word_fixes(failures: Failures) -> Iterator[Fix]:
    numbers = {value: number_named(value) for value in failures.commonest}
    pairs = {word: str(number) for word, number in numbers.items() if number is not None}
    if pairs:
        examples = shown(f"{word} → {number}" for word, number in pairs.items())
        yield mapping_fix(failures, f"Read number words: {examples}", pairs, safe=True)


def _money_fixes(failures: Failures) -> Iterator[Fix]:
    as_money = _try_settings(failures, {"type": "money"})
    marks = currency_counts(as_money.evidence)
    currency = currency_of(as_money.evidence)
    if currency is None:
        currency = next(iter(marks), None)
    is_only_money = ~as_money.unread & _try_settings(failures, {"type": "decimal"}).unread
    if currency is None and not is_only_money.any():
        return

    # With two currencies about, nothing says which one the unmarked amounts are in.
    has_one_currency = all(accepts(currency, mark) for mark in marks)
    # R5 may be a code, and so may any amount among whole numbers that are not named like a measure.
    may_be_codes = any(mark.isalpha() and len(mark) < _CURRENCY_CODE_LENGTH for mark in marks)
    if failures.column.type == "integer" and not (currency and "measure" in hints(failures.column.name)):
        may_be_codes = True
    label = f"Read as money in {currency}" if currency else "Read as money: (5.00) and 5.00- are negative"
    settings = {"type": "money", "currency": currency}
    yield from _if_it_helps(failures, label, settings, safe=has_one_currency and not may_be_codes)


def unit_fixes(failures: Failures) -> Iterator[Fix]:
    """Strip a unit from the numbers, in all its spellings."""
    units = _suffixes_by_unit(failures)
    for unit, suffixes in list(units.items())[:_MOST_UNITS]:
        if unit_named(unit) is None and _is_part_of_the_number(next(iter(suffixes))):
            continue
        pattern = rf"^({BARE_NUMBER})\s*(?:{'|'.join(map(pl.escape_regex, suffixes))})$"
        settings: dict[str, object] = {"replace_pattern": {pattern: "${1}"}}
        if failures.column.type == "text" and not failures.is_used_in_expression:
            settings["type"] = "decimal"
        safe = len(units) == 1 and _is_safe_to_strip(unit, suffixes, failures)
        for fix in _if_it_helps(failures, f"Strip the unit {shown(suffixes)}", settings, safe=safe):
            yield replace(fix, cells=min(fix.cells, suffixes.total()))


def _suffixes_by_unit(failures: Failures) -> dict[str, Counter[str]]:
    """What follows the failing numbers, and how often, by the unit that it spells. The commonest come first."""
    suffixes = failures.values.with_columns(suffix=pl.col("value").str.extract(WITH_UNIT, 2)).drop_nulls("suffix")
    counts = suffixes.group_by("suffix").agg(pl.col("count").sum()).sort("count", "suffix", descending=[True, False])
    units: dict[str, Counter[str]] = defaultdict(Counter)
    for suffix, count in counts.head(_MOST_SUFFIXES).iter_rows():
        unit = unit_named(suffix)
        units[suffix.lower() if unit is None else unit][suffix] = count
    return units


def _is_part_of_the_number(suffix: str) -> bool:
    """Whether stripping it would change the value, as with "million", a currency, or CR and DR."""
    return suffix.lower() in MULTIPLIERS or read_amount(f"1 {suffix}") is not None


def _is_safe_to_strip(unit: str, suffixes: Counter[str], failures: Failures) -> bool:
    if unit_named(unit) is None or unit == "%" or any(suffix.lower() in MULTIPLIERS for suffix in suffixes):
        return False
    # Bare numbers may be in another unit, unless the header names this one.
    is_on_every_value = failures.cells == failures.text.count()
    header_words = re.findall(r"[^\s()_]+", failures.column.name)
    return is_on_every_value or unit in map(unit_named, header_words)


def _date_fixes(failures: Failures) -> Iterator[Fix]:
    formats = failures.column.get("formats")
    if formats is not None and "auto" not in formats:
        yield from _if_it_helps(failures, "Also read the usual spellings of dates", {"formats": ("auto",)})
    # Naming any format switches the usual ones off, unless auto is named too.
    implied = () if formats else ("auto",)
    for date_format in _DATE_FORMATS:
        if matches(failures.values["value"], date_format.plausible).any():
            settings = {"formats": (*implied, date_format.spelling)}
            yield from _if_it_helps(failures, f"Also read {date_format.description}", settings)
    if failures.column.type == "date":
        yield from _if_it_helps(failures, "Keep the time of day: read as datetime", {"type": "datetime"})
