"""The keys that say how a column's text is read as its type. The parsers in `rowsift.values` look them up."""

from rowsift.rules.declaration import Rule
from rowsift.settings import COUNT, FLAG, TEXT, VALUES, SettingKind, at_most, one_of
from rowsift.structs import replace
from rowsift.values import DATE_TYPES, NUMBER_TYPES, TYPES
from rowsift.values.contacts import check_region
from rowsift.values.date_spellings import FIRST_YEAR, zone_names
from rowsift.values.digits import MAX_SCALE
from rowsift.values.formats import check_format
from rowsift.wording import nearest

_TYPES_WITH_DAYS = ("date", "datetime")


def _timezone(value: object) -> str:
    name: str = TEXT.frozen(value)
    if name not in zone_names():
        raise ValueError(f"Did you mean {nearest(name, sorted(zone_names()))}?")
    return name


def _formats(value: object) -> tuple[str, ...]:
    return tuple(map(check_format, VALUES.frozen(value)))


PARSING = (
    Rule("type", one_of(*TYPES), "What the values are", "integer", "parse", problem="not of the type"),
    Rule(
        "scale",
        at_most(COUNT, MAX_SCALE),
        "The number of decimal places. A value with more is rejected, never rounded",
        "2",
        "parse",
        types=("decimal", "money"),
    ),
    Rule("decimal_mark", one_of(".", ","), "What starts the fraction", ",", "parse", types=NUMBER_TYPES),
    Rule(
        "percent",
        one_of("always", "never", "optional"),
        "Whether a number other than zero has a % sign. With optional, 5% and 0.05 are the same",
        "always",
        "parse",
        types=NUMBER_TYPES,
    ),
    Rule("currency", TEXT, "The one currency allowed. By default, the commonest", "EUR", "parse", types=("money",)),
    Rule(
        "negative",
        one_of("CR", "DR", "not CR", "not DR"),
        "Which amounts are negative, where some are marked CR or DR",
        "DR",
        "parse",
        types=("money",),
    ),
    Rule(
        "formats",
        replace(VALUES, name="a list of formats", frozen=_formats),
        "Spellings to read besides ISO: strftime patterns, excel, excel1904, epoch, epoch_ms, auto (the usual ones)",
        "auto, excel",
        "parse",
        types=DATE_TYPES,
    ),
    Rule("day_first", FLAG, "Whether the day comes before the month", "true", "parse", types=_TYPES_WITH_DAYS),
    Rule(
        "first_year",
        at_most(COUNT, 9900),
        f"The earliest year that two digits can mean. By default {FIRST_YEAR}, and an unlikely year is rejected",
        "1930",
        "parse",
        types=_TYPES_WITH_DAYS,
    ),
    Rule(
        "timezone",
        SettingKind("the name of a time zone", _timezone, str.strip),
        "The zone of times that have no UTC offset",
        "Europe/Paris",
        "parse",
        types=("datetime",),
    ),
    Rule(
        "region",
        SettingKind("a country's code", check_region, str.strip),
        "The country of phone numbers that have no prefix",
        "US",
        "parse",
        types=("phone",),
    ),
    # The rest are mostly written by rowsift, when a profile is suggested or saved.
    Rule(
        "min_scale",
        at_most(COUNT, MAX_SCALE),
        "The decimal places of the output's type, unless a value needs more",
        "2",
        "parse",
        types=NUMBER_TYPES,
    ),
    Rule(
        "decimal_mark_by_default",
        one_of(".", ","),
        "The decimal mark in a source whose own numbers do not show one",
        ",",
        "parse",
        types=NUMBER_TYPES,
    ),
    Rule(
        "day_first_by_default",
        FLAG,
        "Whether the day comes first in a source whose own dates do not show their order",
        "true",
        "parse",
        types=_TYPES_WITH_DAYS,
    ),
    Rule(
        "learned_under",
        TEXT,
        "The header that those two defaults hold for, if it is not the column's name",
        "Posting Date",
        "parse",
        types=(*NUMBER_TYPES, *_TYPES_WITH_DAYS),
    ),
    Rule("full_years", FLAG, "Reject a date whose year has two digits", "true", "parse", types=_TYPES_WITH_DAYS),
    Rule(
        "clock",
        one_of("12h", "24h", "as written"),
        "How times are written. Unless it is as written, times that have lost their am and pm are rejected",
        "12h",
        "parse",
        types=DATE_TYPES,
    ),
    Rule(
        "has_offset",
        FLAG,
        "Whether the datetimes have a UTC offset or zone. Without a timezone, the other kind is rejected",
        "true",
        "parse",
        types=DATE_TYPES,
    ),
)
