"""Finding the column that a name in SQL means."""

from collections.abc import Collection, Sequence

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.wording import listed, nearest, quoted


def find_column(name: str, names: Sequence[str]) -> str | None:
    """The exact match, or else the only one that differs just in case, spaces, _ and -."""
    if name in names:
        return name
    key = loosely(name)
    matches = [candidate for candidate in dict.fromkeys(names) if loosely(candidate) == key]
    if len(matches) > 1:
        choices = listed([quoted(match) for match in matches])
        raise RowsiftError(f"{quoted(name)} could be any of {choices}", "Spell it exactly, in double quotes.")
    return matches[0] if matches else None


def suggestion(name: str, choices: Collection[str], otherwise: str, at_least: float = 0) -> str:
    # A name of a letter or two is part of almost any other, which would make it the nearest.
    alike = [choice for choice in choices if 2 * len(choice) >= len(name)]
    found = nearest(name, alike, at_least) or nearest(name, choices, at_least)
    return otherwise if found is None else f"Did you mean {quoted(found)}?"
