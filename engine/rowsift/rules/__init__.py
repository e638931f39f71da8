"""Every key of a column. The profile's validation, the rule editor and the reference all read RULES."""

from collections.abc import Mapping

from rowsift.rules.checking import CHECKING
from rowsift.rules.declaration import Rule
from rowsift.rules.parsing import PARSING
from rowsift.rules.tidying import TIDYING
from rowsift.settings import FLAG, PAIRS, TEXT, VALUES, FrozenMap, one_of
from rowsift.structs import replace
from rowsift.values import NUMBER_TYPES

OUTCOMES = one_of("reject", "warn", "null", "drop", "off")

_WAYS_NOT_TO_PARSE = (
    "scale",
    "decimal_mark",
    "percent",
    "currency",
    "negative",
    "formats",
    "day_first",
    "first_year",
    "full_years",
    "clock",
    "timezone",
    "region",
)
SUB_RULES = dict.fromkeys(_WAYS_NOT_TO_PARSE, "type")
"""Failures that have a name of their own, each with the rule whose outcome it takes unless `on_fail` names it."""


def _rule_names(value: object) -> tuple[str, ...]:
    return tuple(map(one_of(*RULES).frozen, VALUES.frozen(value)))


def _outcomes(value: object) -> FrozenMap[str]:
    """The outcome by rule, from a table of them or from one outcome for every rule."""
    failable = [key for key, rule in RULES.items() if rule.can_fail]
    if not isinstance(value, Mapping):
        return FrozenMap(dict.fromkeys(failable, OUTCOMES.frozen(value)))
    rule_names = one_of(*failable, *SUB_RULES)
    return FrozenMap({rule_names.frozen(rule): OUTCOMES.frozen(outcome) for rule, outcome in value.items()})


_SHAPING = (
    Rule("from", VALUES, "Other spellings of the header. Case, spaces, _ and - never matter", "Order No", "shape"),
    Rule("exclude", FLAG, "Leave the column out of the output. Its rules still run", "true", "shape"),
    Rule("may_be_absent", FLAG, "A source may lack the column, which is then empty", "true", "shape"),
    Rule(
        "derive",
        TEXT,
        "Compute the column by a SQL expression, which also sees _source, _format, _line, _sheet and _layout",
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
    rule.key: rule for rule in (*_SHAPING, *TIDYING, *PARSING, *CHECKING, *_WHOLE_TABLE, *_HANDLING)
}
PARSING_KEYS = tuple(rule.key for rule in PARSING)

__all__ = ["CHECKING", "OUTCOMES", "PARSING_KEYS", "RULES", "SUB_RULES", "TIDYING", "Rule"]
