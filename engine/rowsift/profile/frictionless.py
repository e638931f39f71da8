"""Frictionless Table Schema, in and out.

Both directions take the keys that they can translate out of a copy, and name all that are left. So a key that is new
on either side is never lost in silence.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.profile.model import Column, Key, Profile
from rowsift.profile.parsing import error_context
from rowsift.rules import RULES
from rowsift.structs import replace
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.vocabulary import FALSE_WORDS, TRUE_WORDS
from rowsift.wording import listed

_OUR_TYPES = {
    "any": "text",
    "string": "text",
    "integer": "integer",
    "year": "integer",
    "number": "decimal",
    "boolean": "boolean",
    "date": "date",
    "datetime": "datetime",
    "time": "time",
    "array": "json",
    "object": "json",
}
_THEIR_TYPES = {
    "text": "string",
    "email": "string",
    "integer": "integer",
    "decimal": "number",
    "money": "number",
    "float": "number",
    "boolean": "boolean",
    "date": "date",
    "datetime": "datetime",
    "time": "time",
}
_OUR_CONSTRAINTS = {
    "required": "required",
    "unique": "unique",
    "minimum": "min",
    "maximum": "max",
    "minLength": "min_length",
    "maxLength": "max_length",
    "pattern": "pattern",
    "enum": "allowed",
}
# Keys that say nothing about which data is valid.
_DESCRIPTIVE = {"$schema", "name", "title", "description", "example", "examples", "rdfType", "homepage", "version"}
_DESCRIPTIVE |= {"created", "keywords", "contributors", "licenses", "sources"}
_DEFAULT_FORMATS = {"date": "%Y-%m-%d", "datetime": "%Y-%m-%dT%H:%M:%S", "time": "%H:%M:%S"}
_JSON_PATTERNS = {"array": r"(?s)\[.*", "object": r"(?s)\{.*"}
# A schema's formats are strptime's, to which 69 is 1969 and 68 is 2068.
_STRPTIME_FIRST_YEAR = 1969
_STRPTIME_FORMAT = re.compile(r"(?:[^%]|%[aAbBdfHIjmMpSyYz%])+")
_USUAL_GROUP_MARKS = (",", ".", " ", "'")
# What bareNumber = false allows around a number, as in "EUR 95" and "95%". Signs and parentheses stay.
_STRIP_AROUND_NUMBER = {
    r"^([-+−(]?)[^0-9+\-−(.,]+(?:\.\s+)?([-+−(]?[0-9])": "${1}${2}",
    r"([0-9])[^0-9)\-−]+$": "${1}",
}
_MOST_NAMED = 1000


# From a schema


def from_table_schema(text: str, path: Path) -> Profile:
    """The profile that checks what a schema does. Its `warnings` name what it cannot check."""
    with error_context(str(path)):
        try:
            return _profile(json.loads(text, parse_float=Decimal), path)
        except json.JSONDecodeError as error:
            raise RowsiftError(f"not valid JSON: {error}", "Correct that line.") from None
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise RowsiftError(
                "it is not a Table Schema", 'It needs "fields", a list of objects that each have a "name".'
            ) from None


def _profile(schema: dict[str, Any], path: Path) -> Profile:
    lost: list[str] = []
    missing_values = schema.pop("missingValues", [""])
    columns: dict[str, Column] = {}
    for field in schema.pop("fields"):
        column = _FieldReader(field, lost).read(missing_values)
        if column.name in columns:
            lost.append(f"the second field called {column.name}")
        columns.setdefault(column.name, column)
    profile = _with_keys(columns, schema)
    profile = _with_fields_match(profile, schema, lost)
    lost += _left_over(schema)

    warnings: tuple[str, ...] = ()
    if lost:
        warnings = (f"Not carried over from {path.name}, so not checked: {listed(lost, _MOST_NAMED)}.",)
    return replace(profile, path=path, warnings=warnings)


def _with_keys(columns: dict[str, Column], schema: dict[str, Any]) -> Profile:
    primary_key = schema.pop("primaryKey", [])
    if isinstance(primary_key, str):
        primary_key = [primary_key]
    for name in primary_key:
        columns[name] = columns[name].with_setting("required", True)
    keys = []
    for names in (primary_key, *schema.pop("uniqueKeys", [])):
        if len(names) == 1:
            columns[names[0]] = columns[names[0]].with_setting("unique", True)
        elif names:
            keys.append(Key(tuple(columns[name].name for name in names)))
    return Profile(tuple(columns.values()), keys=tuple(keys))


def _with_fields_match(profile: Profile, schema: dict[str, Any], lost: list[str]) -> Profile:
    """fieldsMatch says whether a source may have fewer columns than the schema, or more."""
    match = schema.pop("fieldsMatch", "subset")
    if match in ("superset", "partial"):
        for column in profile.columns:
            profile = profile.with_setting(column.name, "may_be_absent", True)
    if match in ("exact", "equal", "superset"):
        profile = replace(profile, extra_columns="fail")
    if match not in ("equal", "subset", "superset"):
        lost.append("fieldsMatch (the order of the columns)" if match == "exact" else f"fieldsMatch ({match})")
    return profile


def _left_over(keys: dict[str, Any]) -> list[str]:
    return [key for key, value in keys.items() if key not in _DESCRIPTIVE and value not in (None, [], {})]


def _values(entries: list[Any]) -> list[Any]:
    """A list of values, each of which may be an object that also has a label."""
    return [entry["value"] if isinstance(entry, dict) else entry for entry in entries]


class _FieldReader:
    """Turns one field into a column, adding to `lost` what it cannot."""

    def __init__(self, field: dict[str, Any], lost: list[str]) -> None:
        self._left = dict(field)
        self._lost = lost
        self._type = self._left.pop("type", "any")
        self._format = self._left.pop("format", "default")
        self._marks: dict[str, str] = {}
        """How the field's numbers differ from a profile's, as replacements."""
        if not isinstance(field["name"], str):
            raise TypeError
        self._column = Column(field["name"])

    def read(self, missing_values: list[Any]) -> Column:
        self._read_type()
        self._read_missing_values(_values(self._left.pop("missingValues", missing_values)))
        if "categories" in self._left:
            self._set("allowed", _values(self._left.pop("categories")), "categories")
        for constraint, value in self._left.pop("constraints", {}).items():
            self._read_constraint(constraint, value)
        for key in _left_over(self._left):
            self._lose(key)
        return self._column

    def _lose(self, what: str) -> None:
        self._lost.append(f"{self._column.name}.{what}")

    def _set(self, key: str, value: object, their_key: str = "type") -> bool:
        """Give the column a rule, unless it cannot take that value. Returns whether it could."""
        try:
            self._column = self._column.with_setting(key, value)
        except RowsiftError:
            self._lose(their_key)
            return False
        return True

    def _read_type(self) -> None:
        if self._type in DATE_TYPES:
            self._read_date_format()
            return
        is_email = self._type == "string" and self._format == "email"
        self._set("type", "email" if is_email else _OUR_TYPES.get(self._type, "text"))
        if self._type not in _OUR_TYPES:
            self._lose(f"type ({self._type})")
        if self._format != "default" and not is_email:
            self._lose(f"format ({self._format})")
        if self._type in ("number", "integer"):
            self._read_number_format()
        elif self._type == "boolean":
            self._read_truth_words()
        elif self._type in _JSON_PATTERNS:
            self._set("pattern", _JSON_PATTERNS[self._type])

    def _read_truth_words(self) -> None:
        words = {word: truth for truth in ("true", "false") for word in self._left.pop(f"{truth}Values", [])}
        if words:
            self._set("map", words, "trueValues")

    def _read_date_format(self) -> None:
        named_formats = {"default": _DEFAULT_FORMATS[self._type], "any": "auto"}
        pattern = named_formats.get(self._format, self._format).removeprefix("fmt:")
        self._set("type", self._type)
        if not self._set("formats", [pattern], f"format ({self._format})"):
            self._set("type", "text")
        elif "%y" in pattern and self._type != "time":
            self._set("first_year", _STRPTIME_FIRST_YEAR)

    def _read_number_format(self) -> None:
        group_mark = self._left.pop("groupChar", None)
        decimal_mark = self._left.pop("decimalChar", "," if group_mark == "." else ".")
        if group_mark:
            self._marks[group_mark] = ""
        self._marks[decimal_mark] = "."
        is_usual = decimal_mark in (".", ",") and (not group_mark or group_mark in _USUAL_GROUP_MARKS)
        self._set("decimal_mark", decimal_mark if is_usual else ".")
        if not is_usual:
            self._set("replace", self._marks, "decimalChar")
        if not self._left.pop("bareNumber", True):
            self._set("replace_pattern", _STRIP_AROUND_NUMBER)
            if self._type == "number":
                self._set("type", "money")

    def _read_missing_values(self, values: list[Any]) -> None:
        words = [value for value in values if value != ""]
        if words:
            self._set("nulls", words, "missingValues")
        if "" not in values:
            self._lose("missingValues (an empty cell is always missing)")

    def _read_constraint(self, constraint: str, value: object) -> None:
        their_key = f"constraints.{constraint}"
        key = _OUR_CONSTRAINTS.get(constraint)
        if key is None or not self._can_check(key, value):
            self._lose(their_key)
        elif value is not False:
            is_about_values = key in ("min", "max", "allowed")
            self._set(key, self._our_value(value) if is_about_values else value, their_key)

    def _can_check(self, key: str, value: object) -> bool:
        """Whether our rule would mean the same as their constraint."""
        if key in ("required", "unique"):
            return True
        if RULES[key].types:
            return self._column.type in RULES[key].types
        # The length of a collection is its number of items, and equal ones can be spelled differently.
        is_collection = self._type in ("array", "object", "list", "geojson")
        # To XML Schema, whose patterns these are, [a-z-[aeiou]] is a subtraction.
        has_subtraction = key == "pattern" and re.search(r"\[[^\]]+-\[", str(value)) is not None
        return not is_collection and not has_subtraction

    def _our_value(self, value: object) -> object:
        """A constraint's value as a profile spells it. A schema may spell it as the field's cells are."""
        if isinstance(value, list):
            return [self._our_value(item) for item in value]
        if not isinstance(value, str):
            return value
        if self._column.type in DATE_TYPES:
            with suppress(ValueError):
                moment = datetime.strptime(value, self._column.get("formats")[0])
                return {"date": moment.date(), "time": moment.time()}.get(self._type, moment)
        for mark, ours in self._marks.items():
            value = value.replace(mark, ours)
        return self._column.get("map", {}).get(value, value)


# To a schema


def to_table_schema(profile: Profile) -> tuple[str, tuple[str, ...]]:
    """The schema that a source must meet, as JSON, and a sentence on what it leaves out, if it leaves out anything."""
    profile = profile.shareable()
    lost: list[str] = []
    schema: dict[str, Any] = {"fields": [_FieldWriter(column, lost).write() for column in profile.source_columns]}
    names = {column.name for column in profile.source_columns}
    lost += [f"the computed column {column.name}" for column in profile.columns if column.name not in names]

    for key in profile.keys:
        is_plain = key == Key(key.columns)
        if is_plain and names.issuperset(key.columns):
            schema.setdefault("uniqueKeys", []).append(key.columns)
        else:
            lost.append(f"the key {listed(key.columns)}")
    carried = {"columns", "keys"}
    if profile.extra_columns == "fail":
        schema["fieldsMatch"] = "equal"
        carried.add("extra_columns")
    lost += [section for section in _sections_set(profile) if section not in carried]

    text = json.dumps(schema, indent=2, ensure_ascii=False) + "\n"
    if not lost:
        return text, ()
    return text, (f"A Table Schema cannot say these, so they are left out: {listed(lost, _MOST_NAMED)}.",)


def _sections_set(profile: Profile) -> Iterator[str]:
    blank = Profile()
    for section in fields(profile):
        if section.compare and getattr(profile, section.name) != getattr(blank, section.name):
            yield section.name


def _is_in_force(column: Column, key: str) -> bool:
    value = column.get(key)
    if value is False:
        # Only in parsing does false say something, as day_first = false does.
        return RULES[key].stage == "parse"
    return value is not None and key not in ("type", "off", "on_fail")


class _FieldWriter:
    """Turns one column into a field, adding to `lost` what it cannot."""

    def __init__(self, column: Column, lost: list[str]) -> None:
        self._column = column
        self._lost = lost
        self._left = {key: column.get(key) for key in column.settings if _is_in_force(column, key)}
        self._field: dict[str, Any] = {"name": column.name}

    def write(self) -> dict[str, Any]:
        self._write_type()
        if "nulls" in self._left:
            self._field["missingValues"] = ["", *self._left.pop("nulls")]
        for constraint, key in _OUR_CONSTRAINTS.items():
            if key in self._left and self._column.outcome(key) == "reject":
                value = self._left.pop(key)
                if key in ("min", "max", "allowed"):
                    value = self._their_value(value)
                self._field.setdefault("constraints", {})[constraint] = value
        self._lost += [f"{self._column.name}.{key}" for key in self._left]
        return self._field

    def _write_type(self) -> None:
        ours = self._column.type
        self._field["type"] = _THEIR_TYPES.get(ours, "any")
        if ours not in _THEIR_TYPES:
            self._lost.append(f"{self._column.name}.type ({ours})")
        if ours != "text" and self._column.outcome("type") != "reject":
            self._lost.append(f"{self._column.name}.on_fail.type")
        if ours == "email":
            self._field["format"] = "email"
        elif ours == "boolean":
            self._write_truth_words()
        elif ours in DATE_TYPES:
            self._write_date_format()
        elif ours in NUMBER_TYPES:
            self._write_number_format()

    def _write_truth_words(self) -> None:
        mapped = self._left.get("map", {})
        for truth, words in (("true", TRUE_WORDS), ("false", FALSE_WORDS)):
            spellings = {spelling for word in words for spelling in (word, word.title(), word.upper())} - set(mapped)
            spellings.update(old for old, new in mapped.items() if new.lower() in words)
            self._field[f"{truth}Values"] = sorted(spellings)
        if all(new.lower() in (*TRUE_WORDS, *FALSE_WORDS) for new in mapped.values()):
            self._left.pop("map", None)

    def _write_date_format(self) -> None:
        self._field["format"] = "any"
        pattern, *others = self._left.get("formats") or ["auto"]
        is_strptime = "%" in pattern and _STRPTIME_FORMAT.fullmatch(pattern)
        if others or not (is_strptime or pattern == "auto"):
            return
        self._left.pop("formats", None)
        if is_strptime:
            self._field["format"] = "default" if pattern == _DEFAULT_FORMATS[self._column.type] else pattern
        if "%y" in pattern and self._left.pop("first_year", None) != _STRPTIME_FIRST_YEAR:
            self._lost.append(f"{self._column.name}.first_year")

    def _write_number_format(self) -> None:
        decimal_mark = self._left.pop("decimal_mark", ".")
        self._field["groupChar"] = "," if decimal_mark == "." else "."
        if decimal_mark != "." and self._column.type != "integer":
            self._field["decimalChar"] = decimal_mark
        is_stripped = self._left.get("replace_pattern") == _STRIP_AROUND_NUMBER
        if is_stripped:
            del self._left["replace_pattern"]
        if is_stripped or self._column.type == "money":
            self._field["bareNumber"] = False

    def _their_value(self, value: object) -> object:
        """A rule's value as the schema spells it: a JSON number, or as the field's cells are."""
        if isinstance(value, tuple):
            return [self._their_value(item) for item in value]
        text = str(value)
        pattern = self._field.get("format", "")
        with suppress(ValueError):
            if self._column.type in NUMBER_TYPES:
                number = json.loads(text)
                is_exact = Decimal(str(number)) == Decimal(text)
                return number if is_exact else text.replace(".", self._field.get("decimalChar", "."))
            if "%" in pattern:
                day = f"{date.min}T" if self._column.type == "time" else ""
                return datetime.fromisoformat(day + text).strftime(pattern)
        return value
