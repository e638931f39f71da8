"""The columns that SQL names: finding them, and renaming them."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.tokens import Token, tokenize
from rowsift.names import loosely, sql_name
from rowsift.wording import listed, nearest, quoted

# A column with one of these names needs quotes.
KEYWORDS = frozenset(
    {"and", "or", "not", "is", "in", "between", "like", "ilike", "regexp", "escape", "distinct", "from", "for", "as"}
    | {"case", "when", "then", "else", "end", "null", "true", "false"}
)
_BEFORE_A_VALUE = KEYWORDS - {"end", "null", "true", "false"}


class Reference(Struct, frozen=True):
    """A place where SQL names a column."""

    name: str
    start: int
    end: int


def find_column(name: str, names: Sequence[str]) -> str | None:
    """The exact match, or else the only one that differs just in case, spaces, _ and -."""
    matches = _columns_called(name, names)
    if len(matches) > 1:
        choices = listed([quoted(match) for match in matches])
        raise RowsiftError(f"{quoted(name)} could be any of {choices}", "Spell it exactly, in double quotes.")
    return matches[0] if matches else None


def means_column(name: str, names: Sequence[str], column: str) -> bool:
    """Whether a name, as someone spelled it, means that one of the columns."""
    return _columns_called(name, names) == [column]


def _columns_called(name: str, names: Sequence[str]) -> list[str]:
    if name in names:
        return [name]
    return [candidate for candidate in dict.fromkeys(names) if loosely(candidate) == loosely(name)]


def suggestion(name: str, choices: Collection[str], otherwise: str, at_least: float = 0) -> str:
    """A sentence that offers the nearest choice, if it has that similarity out of 100."""
    # A choice of a letter or two is part of almost any name, which would make it the nearest.
    long_enough = [choice for choice in choices if 2 * len(choice) >= len(name)]
    for candidates in (long_enough, choices):
        found = nearest(name, candidates, at_least)
        if found is not None:
            return f"Did you mean {quoted(found)}?"
    return otherwise


def references(sql: str) -> list[Reference]:
    """Where SQL may name a column. It need not be valid, so this also serves for rules that are switched off."""
    tokens = tokenize(sql)
    found: list[Reference] = []
    for index, token in enumerate(tokens):
        follows_dot = index >= 2 and tokens[index - 1].key == "."
        continues_path = follows_dot and bool(found) and found[-1].end == tokens[index - 2].end
        if token.is_name and continues_path:
            path = found.pop()
            found.append(Reference(f"{path.name}.{token.text}", path.start, token.end))
        elif token.is_name and not _is_syntax(tokens, index):
            found.append(Reference(token.text, token.start, token.end))
    return found


def _is_syntax(tokens: Sequence[Token], index: int) -> bool:
    """Whether a word is a keyword, a function, a type or a unit, as `date` is in date '2026-01-31' and x::date."""
    token = tokens[index]
    if token.kind != "word":
        return False
    before = [earlier.key for earlier in tokens[max(index - 2, 0) : index]]
    after = tokens[index + 1]
    if token.key == "end":
        return _follows_value(tokens, index)
    starts_call_or_literal = after.key == "(" or after.kind in ("text", "number")
    is_type = before[-1:] in (["as"], ["::"])
    is_unit = before in (["extract", "("], ["interval", ""])
    return token.key in KEYWORDS or starts_call_or_literal or is_type or is_unit


def _follows_value(tokens: Sequence[Token], index: int) -> bool:
    """Whether the token comes where an operator would, and so cannot be a column."""
    if index == 0:
        return False
    before = tokens[index - 1]
    if before.kind == "symbol":
        return before.key == ")"
    return before.key not in _BEFORE_A_VALUE


def rename_column(sql: str, names: Sequence[str], old: str, new: str) -> str:
    """The SQL with `new` wherever it means the column `old`, which is among `names`."""
    for reference in reversed(references(sql)):
        if means_column(reference.name, names, old):
            sql = sql[: reference.start] + sql_name(new) + sql[reference.end :]
    return sql
