"""Words that turn up in place of values, or stuck to them."""

import re

import polars as pl

from rowsift.rules.shapes import BARE_NUMBER
from rowsift.series import matches

# Words that mean "no value" in any column.
NULL_WORDS = r"(?i:#?n/a|[(<]null[)>]|<na>)|NULL|null|NaN|\\N"
# Words that mean it among numbers or dates. In text, NA may be Namibia and None an answer.
_BLANK_WORDS = (
    rf"{NULL_WORDS}|None|(?i:na|n\.a\.?|nan|nat|null|\(?(?:empty|blank)\)?|missing|unknown)|[-–—?.]{{1,3}}"
    r"|(?i:not (?:available|applicable)|no data)"
)
# What statistical offices print for a figure that they lack or hold back, and MySQL's date that is none.
OFFICIAL_MARKS = (
    r":(?: [a-z]{1,2})?|…|\*{1,5}|\[[cuwxz]\]|\((?:[DSX]|NA)\)"
    r"|(?i:n/d|n\.d\.|suppressed|unreliable|withheld|confidential|not disclosed)"
    r"|0000-00-00(?: 00:00:00(?:\.0+)?)?"
)
TYPED_NULL_WORDS = f"{_BLANK_WORDS}|{OFFICIAL_MARKS}"
# Words that also say a little more, so that only a person may take them for empty.
PLACEHOLDERS = rf"{_BLANK_WORDS}|(?i:none|tb[acd]|undefined|not known|xxx+)"

WITH_UNIT = rf"^({BARE_NUMBER})\s*((?:[^\W\d_]|[%°])[^0-9]*)$"

_GUARDS = ('^="([^"]*)"$', "^'([0-9]{4,})$")
_GUARD_PROBE = 200
# Python searches this many values in the time that Polars takes to start, which adds up in a wide table.
_FEW = 400

_UNITS = (
    "kg kilo kilogram, g gr gram, mg, lb pound, oz ounce, t ton tonne, l liter litre, ml, cl, gal gallon, "
    "km kilometer kilometre, m meter metre, cm, mm, mi mile, ft foot feet, in inch inches, yd yard, "
    "h hr hour, min minute, s sec second, ms, d day, wk week, mo month, y yr year, "
    "pc piece ea each unit item, kb, mb, gb, tb, w watt, kw, kwh, v volt, mph, kph, kcal, °c, °f, % percent pct"
)
_UNIT_NAMES = {spelling: group.split()[0] for group in _UNITS.split(", ") for spelling in group.split()}


def found_in(text: pl.Series, words: str) -> list[str]:
    """The values of `text` that are among these words, a pattern that Python and Polars read alike."""
    if (count := text.count()) <= _FEW:
        return sorted(filter(re.compile(words).fullmatch, set(text.drop_nulls().to_list()))) if count else []
    found = matches(text, words)
    return sorted(text.filter(found).unique()) if found.any() else []


def spread(text: pl.Series, most: int) -> list[str]:
    """Values at even steps."""
    step = len(text) // most + 1
    return text.to_list()[::step] if len(text) <= _FEW else text.gather_every(step).to_list()


def guards_in(text: pl.Series) -> dict[str, str]:
    """Replacements that unwrap ="00123" and '02134, for each of these forms that most of the top values have."""
    if not text.count():
        return {}
    top = text.head(_GUARD_PROBE).drop_nulls().to_list()
    return {guard: "${1}" for guard in _GUARDS if sum(map(bool, map(re.compile(guard).match, top))) * 2 > len(top)}


def unit_named(suffix: str) -> str | None:
    """The unit of measure that the text after a number starts with, in its usual spelling."""
    word = re.split(r"[\s.]", suffix.lower())[0]
    return _UNIT_NAMES.get(word) or _UNIT_NAMES.get(word.removesuffix("s"))
