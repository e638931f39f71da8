"""Fixes for values that could not be read as their type. Each is tried on the failing values before it is offered."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from rowsift.assist.fixes.model import Fix, Trouble, named, with_settings
from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.questions import AMBIGUITIES, Answers, currency_answers, currency_counts, currency_of
from rowsift.assist.suggest.trial import Trial, attempt
from rowsift.assist.suggest.words import WITH_UNIT, unit_named
from rowsift.profile import Column
from rowsift.rules import PARSING_KEYS
from rowsift.rules.shapes import BARE_NUMBER
from rowsift.series import matches
from rowsift.settings import FrozenMap
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.currencies import accepts, read_affix
from rowsift.values.numbers import MAX_SCALE

# Beyond this many distinct bad values, a fix is tried on the commonest and its count is scaled up.
_MOST_TRIED = 20_000
_MOST_UNITS = 4
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ONES = (*_SMALL.split(), "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBER_WORDS = {word: number for number, word in enumerate(_ONES)} | {
    f"{ten} {_ONES[one]}" if one else ten: 10 * tens + one for tens, ten in enumerate(_TENS, 2) for one in range(10)
}
# Stripping one of these would change the number.
_MULTIPLIERS = (
    "k",
    "m",
    "mm",
    "mn",
    "b",
    "bn",
    "mio",
    "mrd",
    "thousand",
    "million",
    "billion",
    "lakh",
    "crore",
    "dozen",
)
# Each format, its name, and what values plausibly in it look like.
_FORMATS = (
    ("excel", "Excel day numbers (46023 is 2026-01-01)", r"[1-7][0-9]{4}(?:\.[0-9]+)?"),
    ("epoch", "seconds since 1970", r"[0-9]{9,10}(?:\.[0-9]+)?"),
    ("epoch_ms", "milliseconds since 1970", "[0-9]{12,13}"),
    ("%d%m%Y", "dates like 31012026", "[0-9]{8}"),
    ("%m%d%Y", "dates like 01312026", "[0-9]{8}"),
    ("%y%m%d", "dates like 260131", "[0-9]{6}"),
    ("%Y%m%d%H%M", "times like 202601310805", "[0-9]{12}"),
    ("%Y-%j", "days of the year, like 2026-031", "[0-9]{4}-[0-9]{3}"),
    ("%H%M", "times like 0805", "[0-9]{4}"),
)


def number_named(word: str) -> int | None:
    return _NUMBER_WORDS.get(word.lower().replace("-", " "))


def _tried(trouble: Trouble, settings: Mapping[str, object]) -> Trial:
    """The failing values, which are tidy already, read with these settings added."""
    ours, result = trouble.column, trouble.result
    parsing = Column(ours.name, FrozenMap({key: ours.get(key) for key in PARSING_KEYS if ours.get(key) is not None}))
    source = next(trouble.findings)[0].part.source
    return attempt(
        with_settings(parsing, settings), [trouble.bad["value"].head(_MOST_TRIED)], [result.survey.file(source)]
    )


def _offer(
    trouble: Trouble, label: str, settings: Mapping[str, object], *, safe: bool = False, exclusive: bool = False
) -> Iterator[Fix]:
    counts = trouble.bad["count"].head(_MOST_TRIED)
    if rescued := int(counts.filter(~_tried(trouble, settings).unread).sum()):
        yield Fix(label, rescued * trouble.cells // int(counts.sum()), safe, exclusive, trouble.setting(settings))


def reading_fixes(trouble: Trouble) -> Iterator[Fix]:
    column, rule = trouble.column, trouble.cause.rule
    if trouble.bad.is_empty():
        return
    if rule in AMBIGUITIES:
        yield from _answers(trouble, AMBIGUITIES[rule][1])
    elif rule == "currency":
        yield from _currency_fixes(trouble)
    elif rule == "scale":
        scale = min(_tried(trouble, {"scale": None}).conventions[0].scale, MAX_SCALE)
        yield from _offer(trouble, f"Allow {scale} decimal places", {"scale": scale})
    elif column.type in NUMBER_TYPES:
        yield from _number_fixes(trouble)
    elif column.type in DATE_TYPES:
        yield from _date_fixes(trouble)
    elif column.type == "email":
        yield from _offer(trouble, 'Read " at " and "@@" as @', {"replace": {" at ": "@", "@@": "@"}})


def _answers(trouble: Trouble, answers: Answers) -> Iterator[Fix]:
    for label, settings in answers.items():
        yield from _offer(trouble, label, settings, exclusive=True)


def _currency_fixes(trouble: Trouble) -> Iterator[Fix]:
    """A rarer currency than the column's own is no fix: it would reject more rows than it lets in."""
    evidence, currency = trouble.result.survey.columns[trouble.column.name], trouble.column.get("currency")
    marks = currency_counts(evidence)
    kept = sum(count for mark, count in marks.items() if currency and accepts(currency, mark))
    answers = currency_answers(evidence).items()
    yield from _answers(trouble, {label: its for label, its in answers if marks[its["currency"]] >= kept})


def _number_fixes(trouble: Trouble) -> Iterator[Fix]:
    kind = trouble.column.type
    if kind != "money":
        yield from _as_money(trouble)
    if kind in ("integer", "float"):
        yield from _offer(trouble, "Allow fractions: read as decimal", {"type": "decimal"})
    words = {value: number_named(value) for value in trouble.commonest}
    if pairs := {value: str(number) for value, number in words.items() if number is not None}:
        label = f"Read number words: {named(f'{value} → {number}' for value, number in pairs.items())}"
        yield Fix(label, trouble.count(pairs), True, False, trouble.mapping(pairs))
    yield from _thousands_fixes(trouble)
    yield from unit_fixes(trouble)


def _thousands_fixes(trouble: Trouble) -> Iterator[Fix]:
    """Never safe, since 1.3k may have been rounded from 1,340."""
    fractions = {"()": "000", r"\.([0-9])": "00", r"\.([0-9]{2})": "0"}
    pairs = {rf"^(-?)(?:0|([0-9]+)){one}\s*[kK]$": "${1}${2}${3}" + zeros for one, zeros in fractions.items()}
    yield from _offer(trouble, "Read k as thousands: 1.3k is 1300", {"replace_pattern": pairs})


def _as_money(trouble: Trouble) -> Iterator[Fix]:
    trial = _tried(trouble, {"type": "money"})
    marks, currency = currency_counts(trial.evidence), currency_of(trial.evidence)
    currency = currency or next(iter(marks), None)
    only_as_money = ~trial.unread & _tried(trouble, {"type": "decimal"}).unread
    if not currency and not only_as_money.any():
        return
    # With two currencies about, nothing says which one the unmarked amounts are in. R5 may be a code.
    safe = all(accepts(currency, mark) and not (mark.isalpha() and len(mark) < 3) for mark in marks)
    label = f"Read as money in {currency}" if currency else "Read as money: (5.00) and 5.00- are negative"
    safe &= trouble.column.type != "integer" or ("measure" in hints(trouble.column.name) and bool(currency))
    yield from _offer(trouble, label, {"type": "money", "currency": currency}, safe=safe)


def unit_fixes(trouble: Trouble) -> Iterator[Fix]:
    suffixes = trouble.bad.with_columns(suffix=pl.col("value").str.extract(WITH_UNIT, 2)).drop_nulls("suffix")
    counts = suffixes.group_by("suffix").agg(pl.col("count").sum()).sort("count", "suffix", descending=[True, False])
    units: dict[str, dict[str, int]] = {}
    for suffix, count in counts.head(200).iter_rows():
        units.setdefault(unit_named(suffix) or suffix.lower(), {})[suffix] = count
    for unit, spellings in list(units.items())[:_MOST_UNITS]:
        is_known = unit_named(unit) is not None
        if not is_known and (unit in _MULTIPLIERS or read_affix(f"# {next(iter(spellings))}", True, None)):
            continue
        # Bare numbers may be in another unit, unless the header names this one.
        header_units = map(
            unit_named, trouble.column.name.replace("(", " ").replace(")", " ").replace("_", " ").split()
        )
        is_sole = len(units) == 1 and (trouble.cells == trouble.text.count() or unit in header_units)
        safe = is_known and is_sole and unit != "%" and not any(one.lower() in _MULTIPLIERS for one in spellings)
        pattern = rf"^({BARE_NUMBER})\s*(?:{'|'.join(map(pl.escape_regex, spellings))})$"
        settings: dict[str, object] = {"replace_pattern": {pattern: "${1}"}}
        if trouble.column.type == "text" and not trouble.is_computed_with:
            settings["type"] = "decimal"
        offers = _offer(trouble, f"Strip the unit {named(spellings)}", settings, safe=safe)
        yield from (replace(fix, cells=min(fix.cells, sum(spellings.values()))) for fix in offers)


def _date_fixes(trouble: Trouble) -> Iterator[Fix]:
    column = trouble.column
    if "auto" not in column.get("formats", ("auto",)):
        yield from _offer(trouble, "Also read the usual spellings of dates", {"formats": ("auto",)})
    kept = () if column.get("formats") else ("auto",)
    for spelling, name, shape in _FORMATS:
        if matches(trouble.bad["value"], shape).any():
            yield from _offer(trouble, f"Also read {name}", {"formats": (*kept, spelling)})
    if column.type == "date":
        yield from _offer(trouble, "Keep the time of day: read as datetime", {"type": "datetime"})
