"""What a bound plan tells: the types of marked expressions, and the casts that the engine added by itself."""

import re
from typing import NamedTuple

from rowsift.errors import RowsiftError
from rowsift.queries.engine import Node, walk
from rowsift.wording import quoted

MARK = "rowsift mark "
INTEGERS = tuple(sign + size for sign in ("", "U") for size in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"))
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"(?!24)[0-9:]+(\.[0-9]{0,6}0*)?"
ZONED = "TIMESTAMP WITH TIME ZONE"
_WRITTEN_DATES = {
    "TIME": (_CLOCK, "a time with up to six decimal places", "08:00:00"),
    "DATE": (_DAY, "a date", "2026-01-31"),
    "TIMESTAMP": (f"{_DAY}([T ]{_CLOCK})?", "a datetime without a time zone", "2026-01-31 08:00:00"),
    ZONED: (f"{_DAY}[T ]{_CLOCK}(Z|[+-].+)", "a zoned datetime", "2026-01-31 08:00:00+01:00"),
}


class Type(NamedTuple):
    name: str
    scale: int | None
    """None unless it is an exact number."""


def _type(described: Node) -> Type:
    name = described["id"]
    if name == "DECIMAL":
        return Type(name, described["type_info"]["scale"])
    return Type(name, 0 if name in INTEGERS else None)


def _written_text(expression: Node) -> str | None:
    text = expression["value"].get("value") if expression["type"] == "VALUE_CONSTANT" else None
    return text if isinstance(text, str) else None


def marked_types(plan: Node) -> dict[int, Type]:
    types = {}
    for node in walk(plan):
        if node.get("expression_class") == "BOUND_CASE":
            for tested in node["case_checks"][0]["when_expr"].get("children", []):
                if mark := re.fullmatch(f"{MARK}([0-9]+)", _written_text(tested) or ""):
                    types[int(mark[1])] = _type(node["return_type"])
    return types


def refuse_lossy_casts(plan: Node) -> None:
    for node in walk(plan):
        if node.get("type") != "OPERATOR_CAST" or node["function_data"]["try_cast"]:
            continue
        source, target = _type(node["arguments"][0]), _type(node["return_type"])
        text = _written_text(node["children"][0])
        if target.scale is not None and source.name == "VARCHAR":
            shown = "Text" if text is None else f"The text {quoted(text)}"
            raise RowsiftError(f"{shown} is used as a number", "Write numbers without quotes, or use CAST(… AS …).")
        if target.scale is not None and (source.scale or 0) > target.scale:
            cause = f"The query would round a number from {source.scale} decimal places to {target.scale}"
            raise RowsiftError(cause, f"Use round(), or CAST what it meets AS DECIMAL(38, {source.scale}).")
        if source.name in ("DATE", "TIMESTAMP") and target.name == ZONED:
            cause = "The query mixes dates or times with and without a time zone"
            raise RowsiftError(cause, "Say which zone is meant with timezone('Europe/Paris', …).")
        if (source.name, target.name) == ("TIME_NS", "TIME"):
            raise RowsiftError(
                "The query would round times that are finer than a microsecond", "Cut them with replace."
            )
        if source.name == "VARCHAR" and text is None and target.name in _WRITTEN_DATES:
            raise RowsiftError("Text is used as a date or a time", "Give the column a type, or use CAST(… AS …).")
        if text is not None and target.name in _WRITTEN_DATES:
            shape, kind, example = _WRITTEN_DATES[target.name]
            if not re.fullmatch(shape, text):
                raise RowsiftError(f"{quoted(text)} is not {kind}", f"Write it like '{example}'.")
