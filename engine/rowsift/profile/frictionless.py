"""Frictionless Table Schema, in and out. Whatever does not carry over is named."""

import json
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from rowsift.errors import RowsiftError
from rowsift.profile.model import Column, Key, Profile
from rowsift.profile.parsing import located
from rowsift.rules import RULES
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.wording import listed

_TYPES = {"string": "text", "integer": "integer", "number": "decimal", "boolean": "boolean"}
_TYPES |= {"date": "date", "datetime": "datetime", "time": "time", "array": "json", "object": "json"}
_TYPES |= {"any": "text", "year": "integer"}
_THEIR_TYPES = {ours: theirs for theirs, ours in reversed(_TYPES.items())}
_THEIR_TYPES |= {"money": "number", "float": "number", "email": "string", "json": "any"}
_CONSTRAINTS = {"required": "required", "unique": "unique", "minimum": "min", "maximum": "max"}
_CONSTRAINTS |= {"minLength": "min_length", "maxLength": "max_length", "pattern": "pattern", "enum": "allowed"}
_DESCRIPTIVE = {"title", "description", "example", "rdfType", "$schema", "name"}


def from_table_schema(text: str, path: Path) -> Profile:
    with located(str(path)):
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
    missing = schema.pop("missingValues", [])
    columns = {field["name"]: _column(field, missing, lost) for field in schema.pop("fields")}
    primary = schema.pop("primaryKey", [])
    primary = [primary] if isinstance(primary, str) else primary
    keys = []
    for name in primary:
        columns[name] = columns[name].with_setting("required", True)
    for names in filter(None, [primary, *schema.pop("uniqueKeys", [])]):
        if len(names) == 1:
            columns[names[0]] = columns[names[0]].with_setting("unique", True)
        else:
            keys.append(Key(tuple(columns[name].name for name in names)))
    lost += [key for key, value in schema.items() if value and key not in _DESCRIPTIVE]
    warnings = (f"Not carried over from {path.name}, so not checked: {listed(lost, 50)}.",) if lost else ()
    return Profile(tuple(columns.values()), keys=tuple(keys), path=path, warnings=warnings)


def _column(field: dict[str, Any], missing: list[Any], lost: list[str]) -> Column:
    field = dict(field)
    name, kind, spelling = field["name"] + "", field.pop("type", "string"), field.pop("format", "default")
    settings: dict[str, Any] = {"type": _TYPES.get(kind, "text")}
    if kind not in _TYPES:
        lost.append(f"{name}.type ({kind})")
    if (kind, spelling) == ("string", "email"):
        settings["type"] = "email"
    elif kind in DATE_TYPES:
        pattern = {"default": "%H:%M:%S" if kind == "time" else "%Y-%m-%d", "any": "auto"}.get(spelling, spelling)
        settings["formats"] = ["auto" if (kind, spelling) == ("datetime", "default") else pattern.removeprefix("fmt:")]
    elif spelling != "default":
        lost.append(f"{name}.format ({spelling})")
    if kind in ("number", "integer"):
        group = field.pop("groupChar", None)
        settings["decimal_mark"] = field.pop("decimalChar", "," if group == "." else ".")
        if kind == "number" and not field.pop("bareNumber", True):
            settings["type"] = "money"
    if kind == "boolean":
        words = {word: truth for truth in ("true", "false") for word in field.pop(f"{truth}Values", [])}
        settings["map"] = words or None
    nulls = (one["value"] if isinstance(one, dict) else one for one in field.pop("missingValues", missing))
    settings["nulls"] = list(filter(None, nulls)) or None
    if categories := field.pop("categories", None):
        settings["allowed"] = [one["value"] if isinstance(one, dict) else one for one in categories]
    for constraint, value in field.pop("constraints", {}).items():
        key = _CONSTRAINTS.get(constraint)
        if key and (not RULES[key].types or settings["type"] in RULES[key].types):
            settings[key] = None if value is False else _in_iso(value, kind, settings.get("formats", ["auto"])[0])
        else:
            lost.append(f"{name}.constraints.{constraint}")
    lost += [f"{name}.{key}" for key in field if key not in _DESCRIPTIVE]
    column = Column(name)
    with located(f"field {name}"):
        for key, value in settings.items():
            column = column.with_setting(key, value)
    return column


def _in_iso(value: object, kind: str, spelling: str) -> object:
    """A schema spells dates in its constraints as the field does."""
    if isinstance(value, list):
        return [_in_iso(one, kind, spelling) for one in value]
    if isinstance(value, str) and spelling != "auto":
        with suppress(ValueError):
            moment = datetime.strptime(value, spelling)
            return {"date": moment.date(), "time": moment.time()}.get(kind, moment)
    return value


def to_table_schema(profile: Profile) -> tuple[str, tuple[str, ...]]:
    """The schema that a source must meet, as JSON, and a sentence on what it leaves out."""
    lost: list[str] = []
    columns = profile.source_columns
    schema: dict[str, Any] = {"fields": [_field(column, lost) for column in columns]}
    names = {column.name for column in columns}
    keys = [key for key in profile.keys if key == Key(key.columns) and names >= set(key.columns)]
    if keys:
        schema["uniqueKeys"] = [key.columns for key in keys]
    lost += [f"the computed column {column.name}" for column in profile.columns if column.name not in names]
    lost += [f"the key {listed(key.columns)}" for key in profile.keys if key not in keys]
    sections = ("checks", "read", "limits", "reports", "extra_columns", "names")
    lost += [section for section in sections if getattr(profile, section) != getattr(Profile(), section)]
    notes = (f"A Table Schema cannot say these, so they are left out: {listed(lost, 50)}.",) if lost else ()
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n", notes


def _field(column: Column, lost: list[str]) -> dict[str, Any]:
    left = {key: value for key in column.settings if (value := column.get(key)) is not None and value is not False}
    for handled in ("type", "off", "on_fail"):
        left.pop(handled, None)
    field: dict[str, Any] = {"name": column.name, "type": _THEIR_TYPES[column.type]}
    if column.type == "email":
        field["format"] = "email"
    if column.type == "money":
        field["bareNumber"] = False
    if column.type in DATE_TYPES:
        field["format"] = "any"
        if len(formats := left.get("formats", ())) == 1 and ("%" in formats[0] or formats[0] == "auto"):
            field["format"] = left.pop("formats")[0].replace("auto", "any")
    if "decimal_mark" in left and (mark := left.pop("decimal_mark")) != ".":
        field |= {"groupChar": "."} if column.type == "integer" else {"decimalChar": mark, "groupChar": "."}
    if "nulls" in left:
        field["missingValues"] = ["", *left.pop("nulls")]
    constraints = {
        theirs: _their_value(left.pop(ours), column)
        for theirs, ours in _CONSTRAINTS.items()
        if ours in left and column.outcome(ours) == "reject"
    }
    lost += [f"{column.name}.{key}" for key in left]
    return field | ({"constraints": constraints} if constraints else {})


def _their_value(value: object, column: Column) -> object:
    if isinstance(value, tuple):
        return [_their_value(one, column) for one in value]
    if isinstance(value, str) and column.type in NUMBER_TYPES:
        with suppress(ValueError):
            # A number that JSON readers would round stays text, which the schema allows.
            number = json.loads(value)
            return number if Decimal(str(number)) == Decimal(value) else value
    return value
