"""An analyst's words for the keys and values of a profile. On screen, the key stands beside them, dimmed."""

import re

from rowsift.errors import RowsiftError
from rowsift.layout.model import Role
from rowsift.layout.rejections import KINDS
from rowsift.pipeline.findings import LINE, Cause
from rowsift.profile import Profile
from rowsift.rules import RULES

# A key that is not here is shown as it is spelt: "decimal_mark" as "Decimal mark".
_SETTING_TITLES = {
    "from": "Other headers",
    "exclude": "Leave out of the export",
    "derive": "Formula",
    "split_into": "Split into columns",
    "split_on": "Split at",
    "trim": "Trim spaces",
    "case": "Change case",
    "replace": "Replace text",
    "replace_pattern": "Replace by pattern",
    "pad": "Add leading zeros",
    "nulls": "Treat as empty",
    "default": "Fill empty cells",
    "map": "Replace values",
    "loose": "Ignore case and spacing",
    "scale": "Decimal places",
    "formats": "Date formats",
    "day_first": "Day before month",
    "day_first_by_default": "Assume day first",
    "first_year": "Two-digit years from",
    "timezone": "Time zone",
    "required": "May not be empty",
    "min": "Minimum",
    "max": "Maximum",
    "min_length": "Shortest length",
    "max_length": "Longest length",
    "pattern": "Must match a pattern",
    "allowed": "Allowed values",
    "lookup": "Allowed values in a file",
    "lookup_column": "Column of that file",
    "misspelt": "Known misspellings",
    "placeholders": "Stand-in words",
    "decided_by": "Depends on column",
    "expected": "Expected pairs",
    "contested": "Pairs are uncertain",
    "unique": "No duplicates",
    "transform": "Change by formula",
    "matches_total": "Adds up to the total row",
    "running_total_of": "Running balance of",
    "repair_text": "Repair garbled text",
    "percent": "Percent signs",
    "negative": "Negative amounts",
    "region": "Country of phone numbers",
    "min_scale": "Fewest decimal places",
    "decimal_mark_by_default": "Assumed mark",
    "learned_under": "Assumed for the header",
    "full_years": "Four-digit years only",
    "clock": "12 or 24 hours",
    "has_offset": "Has a UTC offset",
    "code_digits": "Digits in a code",
    "drop_lines": "Drop totals and notes",
    "on_fail": "If a row fails",
    "expr": "Condition",
    "message": "Reason to give",
    "keep": "Row to keep",
    "order_by": "Oldest or newest by",
    "fill": "Fill gaps from the others",
    "max_rejected": "Most rejects allowed",
    "min_rows": "Fewest clean rows allowed",
    "extra_columns": "Unexpected columns",
    "names": "Spelling of column names",
    "order": "Column order",
    "delimiter": "Separator",
    "quote": "Quote mark",
    "escape": "Escape mark",
    "keep_footer": "Keep totals and notes",
    "records": "Path to the records",
    "cuts": "Columns start at",
}
_STEP_SETTING_TITLES = {
    "keep": "Columns that stay",
    "columns": "Columns that become rows",
    "drop": "Leave out",
    "names_to": "Headers go into",
    "names_split": "Split headers at",
    "names_pattern": "Split headers by pattern",
    "values_to": "Cells go into",
    "keep_empty": "Rows for empty cells",
    "on": "Split at",
    "into": "Headings go into",
    "pattern": "Headings match",
    "ignore": "Headings may also fill",
    "first_above": "First is above the header",
}
_LINE_TITLES = {
    KINDS[Role.TOTAL]: "looks like a row of totals",
    KINDS[Role.NOTE]: "looks like a note below the table",
    KINDS[Role.OTHER_TABLE]: "seems to be in a second table",
    KINDS[Role.DOUBTFUL]: "may be a record or a heading",
}
_CHOICE_TITLES = {"true": "yes", "false": "no", "null": "empty the cell"}

_COLUMN_LOCATION = re.compile(rf"columns\.(?P<column>.+?)(?:\.(?P<rule>{'|'.join(RULES)}))?: ")


def setting_title(key: str) -> str:
    return _SETTING_TITLES.get(key, key.replace("_", " ").capitalize())


def step_setting_title(key: str) -> str:
    return _STEP_SETTING_TITLES.get(key, key.capitalize())


def choice_title(value: str) -> str:
    return _CHOICE_TITLES.get(value, value)


def problem_title(cause: Cause) -> str:
    return _LINE_TITLES.get(cause.rule, cause.problem) if cause.column == LINE else cause.problem


def error_text(error: RowsiftError, profile: Profile) -> str:
    """An error's message, with the name of a rule in place of where that rule would be in the profile's file."""
    file_name = str(profile.path) if profile.path else "The profile"
    text = str(error).removeprefix(f"{file_name}: ")
    location = _COLUMN_LOCATION.match(text)
    if location is None:
        text = re.sub(r"^lookups\.", "Looking up in ", text)
        text = re.sub(r"^keys: ", "Removing duplicates: ", text)
        return re.sub(r"^reports\.", "The report ", text)
    problem = text[location.end() :]
    if location["rule"]:
        return f"{setting_title(location['rule'])} of {location['column']}: {problem}"
    return f"{location['column']}: {problem}"
