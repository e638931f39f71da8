"""Comparing and respelling column names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count


@lru_cache(maxsize=2**16)
def loosely(name: str) -> str:
    """What is left of a name when case, spaces, _ and - do not matter."""
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", unicodedata.normalize("NFC", name)).casefold() or name


def is_nested(name: str) -> bool:
    """Whether a typed source's column is a path into an object, such as actor.login."""
    return "." in name.strip(".")


class WithTopLevel(frozenset[str]):
    """These columns, and every other that is not nested and has none of them inside it."""

    def __contains__(self, name: object) -> bool:
        is_top_level = not is_nested(str(name)) and not any(one.startswith(f"{name}.") for one in self)
        return is_top_level or super().__contains__(name)


def snake_case(name: str) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", unicodedata.normalize("NFC", name))
    return "_".join(re.findall(r"[^\W_]+", words)).lower() or name


def sql_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with _2, _3 and so on after those that repeat."""
    taken: dict[str, None] = {}
    for name in names:
        suffixed = (f"{name}_{number}" for number in count(2))
        taken[next(one for one in chain([name], suffixed) if one not in taken)] = None
    return list(taken)
