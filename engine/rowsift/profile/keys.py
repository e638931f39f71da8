"""The keys of a profile that belong to no column."""

import re
from dataclasses import replace

from rowsift.settings import COUNT, FLAG, TEXT, VALUE, VALUES, Setting, one_of

VERSION = 1


def _count_or_percentage(value: object) -> str:
    text = str(VALUE.frozen(value)).replace(" ", "")
    if not re.fullmatch(r"[0-9]{1,18}|(100|[0-9]{1,2}(\.[0-9]+)?)%", text):
        raise ValueError
    return text


def _by_key(*settings: Setting) -> dict[str, Setting]:
    return {setting.key: setting for setting in settings}


_ON_FAIL = Setting("on_fail", one_of("reject", "warn", "drop", "off"), "What happens to a row that fails", "warn")

TOP_KEYS = _by_key(
    Setting("extra_columns", one_of("keep", "drop", "fail"), "What to do with columns that are not named", "drop"),
    Setting("names", one_of("keep", "snake_case"), "How the output spells column names", "snake_case"),
    Setting("trim", FLAG, "Whether columns are trimmed unless they say otherwise", "false"),
)
CHECK_KEYS = _by_key(
    Setting("expr", TEXT, "A SQL condition. As in SQL's CHECK, unknown passes", "shipped >= ordered"),
    Setting("message", TEXT, "The reason given for a row that fails", "shipped before it was ordered"),
    _ON_FAIL,
)
KEY_KEYS = _by_key(
    Setting("columns", VALUES, "Columns whose values, taken together, may not repeat", "store, day"),
    Setting("keep", one_of("first", "last", "none"), "Which of the repeating rows stays", "last"),
    _ON_FAIL,
)
LIMIT_KEYS = _by_key(
    Setting(
        "max_rejected",
        replace(VALUE, name="a count or a percentage", frozen=_count_or_percentage),
        "With more rejects than this, only the rejects are written",
        "5%",
    ),
    Setting("min_rows", COUNT, "With fewer clean rows than this, only the rejects are written", "1000"),
)
