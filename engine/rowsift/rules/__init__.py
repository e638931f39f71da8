"""Every key of a column. The profile's validation, the rule editor and the reference all read RULES."""

from collections.abc import Mapping
from dataclasses import replace

from rowsift.rules.checking import CHECKING
from rowsift.rules.declaration import Rule
from rowsift.rules.tidying import TIDYING
from rowsift.settings import COUNT, FLAG, PAIRS, TEXT, VALUES, FrozenMap, Kind, at_most, one_of
from rowsift.values import DATE_TYPES, NUMBER_TYPES, TYPES
from rowsift.values.formats import check_format
from rowsift.values.numbers import MAX_SCALE
from rowsift.values.spellings import FIRST_YEAR, zone_names
from rowsift.wording import nearest

OUTCOMES = one_of("reject", "warn", "null", "drop", "off")
# Ways of failing to parse that have a name of their own, and that follow on_fail.type unless given their own.
SUB_RULES = dict.fromkeys(("scale", "decimal_mark", "currency", "formats", "day_first", "timezone"), "type")


def _timezone(value: object) -> str:
    if TEXT.frozen(value) not in zone_names():
        raise ValueError(f"Did you mean {nearest(str(value), sorted(zone_names()))}?")
    return str(value)


def _formats(value: object) -> tuple[str, ...]:
    return tuple(map(check_format, VALUES.frozen(value)))


def _rule_names(value: object) -> tuple[str, ...]:
    return tuple(map(one_of(*RULES).frozen, VALUES.frozen(value)))


def _outcomes(value: object) -> FrozenMap[str]:
    failable = [key for key, rule in RULES.items() if rule.can_fail]
    if not isinstance(value, Mapping):
        return FrozenMap(dict.fromkeys(failable, OUTCOMES.frozen(value)))
    rule_name = one_of(*failable, *SUB_RULES).frozen
    return FrozenMap({rule_name(rule): OUTCOMES.frozen(outcome) for rule, outcome in value.items()})


_SHAPING = (
    Rule("from", VALUES, "Other spellings of the header. Case, spaces, _ and - never matter", "Order No", "shape"),
    Rule("exclude", FLAG, "Leave the column out of the output. Its rules still run", "true", "shape"),
    Rule("may_be_absent", FLAG, "A source may lack the column, which is then empty", "true", "shape"),
    Rule(
        "derive",
        TEXT,
        "Compute the column by a SQL expression, which also sees _source, _format and _line",
        "quantity * unit_price",
        "shape",
        problem="could not be computed",
    ),
    Rule(
        "transform",
        TEXT,
        "A SQL expression that replaces the cell before it is parsed. It sees the row's tidied text",
        "split_part(code, '-', 2)",
        "shape",
        problem="could not be transformed",
    ),
    Rule(
        "split_into", VALUES, "New columns for the parts of this one. The last takes the rest", "first, last", "shape"
    ),
    Rule("split_on", TEXT, "The text between the parts. By default, white space", ",", "shape"),
)

_PARSING = (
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
    Rule("currency", TEXT, "The one currency allowed. By default, the commonest", "EUR", "parse", types=("money",)),
    Rule(
        "formats",
        replace(VALUES, name="a list of formats", frozen=_formats),
        "Spellings to read besides ISO: strftime patterns, excel, excel1904, epoch, epoch_ms, auto (the usual ones)",
        "auto, excel",
        "parse",
        types=DATE_TYPES,
    ),
    Rule("day_first", FLAG, "Whether 03/04/2026 is in April", "true", "parse", types=("date", "datetime")),
    Rule(
        "day_first_by_default",
        FLAG,
        "The same, but only for a source whose own dates do not show their order",
        "true",
        "parse",
        types=("date", "datetime"),
    ),
    Rule(
        "first_year",
        at_most(COUNT, 9900),
        f"The earliest year that two digits can mean. By default, {FIRST_YEAR}",
        "1930",
        "parse",
        types=("date", "datetime"),
    ),
    Rule(
        "timezone",
        Kind("the name of a time zone", _timezone, str.strip),
        "The zone of times that have no UTC offset",
        "Europe/Paris",
        "parse",
        types=("datetime",),
    ),
)

# The pipeline evaluates these once every row has been read.
_WHOLE_TABLE = (
    Rule(
        "matches_total",
        FLAG,
        "The source's total row must be there, and equal the sum of its records",
        "true",
        "check",
        types=NUMBER_TYPES,
        problem="does not add up to its total",
    ),
    Rule(
        "running_total_of",
        TEXT,
        "Each value is the one before it plus that row's value in this other column, oldest or newest first",
        "amount",
        "check",
        types=NUMBER_TYPES,
        problem="not the running total of {}",
    ),
)

_HANDLING = (
    Rule(
        "on_fail",
        replace(PAIRS, name="a table of rule = reject, warn, null, drop or off", frozen=_outcomes),
        "What happens to a row that fails each rule: reject (the default), warn, null, drop or off",
        "allowed = warn",
        "handling",
    ),
    Rule("off", replace(VALUES, frozen=_rule_names), "Rules that are kept but switched off", "case", "handling"),
)

RULES: dict[str, Rule] = {
    rule.key: rule for rule in (*_SHAPING, *TIDYING, *_PARSING, *CHECKING, *_WHOLE_TABLE, *_HANDLING)
}
PARSING_KEYS = tuple(rule.key for rule in _PARSING)

__all__ = ["CHECKING", "OUTCOMES", "PARSING_KEYS", "RULES", "SUB_RULES", "TIDYING", "Rule"]
