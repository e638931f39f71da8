"""Comparing and respelling column names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_IGNORED = re.compile(r"[\s_\-\u200b\ufeff]+")
# Before the capital in orderId, and before the last capital in HTTPStatus.
_CAMEL_CASE_GAP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=2**16)
def loosely(name: str) -> str:
    """What is left of a name when case, spaces, _ and - do not matter: "orderid" for "Order ID"."""
    rest = _IGNORED.sub("", unicodedata.normalize("NFC", name))
    return rest.casefold() if rest else name


def is_nested(name: str) -> bool:
    """Whether a typed source's column is a path into an object, such as actor.login."""
    return "." in name.strip(".")


class WithTopLevel(frozenset[str]):
    """A set of column names that also holds every top-level name, unless a member is nested under that name."""

    def __contains__(self, name: object) -> bool:
        if super().__contains__(name):
            return True
        is_parent_of_member = any(member.startswith(f"{name}.") for member in self)
        return not is_nested(str(name)) and not is_parent_of_member


def snake_case(name: str) -> str:
    """The name as order_id, for "Order ID" or "orderId". A name with no letter or digit stays as it is."""
    spaced = _CAMEL_CASE_GAP.sub(" ", unicodedata.normalize("NFC", name))
    words = _WORD.findall(spaced)
    return "_".join(words).lower() if words else name


def sql_name(name: str) -> str:
    """The name in SQL's double quotes."""
    return '"' + name.replace('"', '""') + '"'


def sql_text(text: str) -> str:
    """The text in SQL's single quotes."""
    return "'" + text.replace("'", "''") + "'"


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with _2, _3 and so on after those that repeat."""
    taken: dict[str, None] = {}
    for name in names:
        candidate = name
        number = 1
        while candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        taken[candidate] = None
    return list(taken)
