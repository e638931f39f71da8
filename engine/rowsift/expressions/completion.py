"""Help while an expression is being typed: the names that could go at the cursor, and the function around it."""

import re
from collections.abc import Sequence

from msgspec import Struct

from rowsift.expressions.functions import FUNCTIONS, Function, find_function
from rowsift.expressions.names import KEYWORDS
from rowsift.expressions.tokens import Token, tokenize
from rowsift.names import loosely, sql_name

_PLAIN_NAME = re.compile(r"[^\W0-9]\w*")
_PATH_AT_END = re.compile(r"[^\W0-9][\w.]*\Z")


class Completion(Struct, frozen=True):
    text: str
    """What to put in the expression: a column's name, in quotes if it needs them, or a function up to its "("."""
    label: str
    """The column's name, or the function's signature."""
    help: str


class Completions(Struct, frozen=True):
    """What could replace the characters from `start` up to `end`, the likeliest first."""

    start: int
    end: int
    items: tuple[Completion, ...]


def complete(text: str, cursor: int, columns: Sequence[str]) -> Completions:
    """The columns and functions whose names start with, or else contain, the name that ends at the cursor.

    There are none inside 'text', or where no name has been started.
    """
    before = text[:cursor]
    tokens = tokenize(before)[:-1]
    if not tokens or tokens[-1].end != cursor:
        return Completions(cursor, cursor, ())
    last = tokens[-1]
    if last.kind == "unclosed" and last.text[0] in '"`':
        whole = next(token for token in tokenize(text) if token.start == last.start)
        end = whole.end if whole.kind == "name" else cursor
        return Completions(last.start, end, _ranked(last.text[1:], _columns(columns)))
    typed = _PATH_AT_END.search(before)
    if typed is None or not (last.kind == "word" or last.key == "."):
        return Completions(cursor, cursor, ())
    rest_of_word = re.split(r"\W", text[cursor:], maxsplit=1)[0]
    candidates = _columns(columns) + [(name, _function(function)) for name, function in FUNCTIONS.items()]
    return Completions(typed.start(), cursor + len(rest_of_word), _ranked(typed[0], candidates))


def signature_help(text: str, cursor: int) -> str | None:
    """A line on the innermost function whose parentheses the cursor is in."""
    openers: list[Token | None] = []
    previous = None
    for token in tokenize(text[:cursor]):
        if token.key == "(":
            openers.append(previous)
        elif token.key == ")" and openers:
            openers.pop()
        previous = token
    for opener in reversed(openers):
        function = find_function(opener.key) if opener else None
        if function:
            return f"{function.signature}: {function.help}"
    return None


def _columns(names: Sequence[str]) -> list[tuple[str, Completion]]:
    return [(name, Completion(_as_typed(name), name, "A column.")) for name in names]


def _as_typed(name: str) -> str:
    is_plain = all(_PLAIN_NAME.fullmatch(part) and part.lower() not in KEYWORDS for part in name.split("."))
    return name if is_plain else sql_name(name)


def _function(function: Function) -> Completion:
    opening = "(" if function.parameters else ""
    return Completion(function.name + opening, function.signature, function.help)


def _ranked(typed: str, candidates: Sequence[tuple[str, Completion]]) -> tuple[Completion, ...]:
    wanted = loosely(typed)
    starting = [
        completion for name, completion in candidates if loosely(name).startswith(wanted) or name.startswith(typed)
    ]
    # One letter is inside almost every name.
    containing = [completion for name, completion in candidates if len(wanted) > 1 and wanted in loosely(name)]
    return tuple(dict.fromkeys(starting + containing))
