"""SQL text as tokens, for row expressions and queries alike."""

import re
from typing import NamedTuple

from rowsift.errors import RowsiftError
from rowsift.wording import quoted

MAX_LENGTH = 20_000
MAX_NESTING = 40

_TOKEN = re.compile(
    r"""
      (?P<space>  \s+ | --[^\r\n]* | /\*(?:(?!/\*).)*?\*/ )
    | (?P<number> (?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)(?![\w.]) )
    | (?P<word>   [^\W0-9]\w* )
    | (?P<text>   '(?:[^'\0]|'')*+' )
    | (?P<name>   "(?:[^"\0]|"")++" | `(?:[^`\0]|``)++` )
    | (?P<symbol> <> | != | <= | >= | == | \|\| | :: | !~ | /(?!\*) | \.(?![0-9]) | [-+*%=<>(),;~] )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    """number, word, text (in single quotes), name (in double quotes or backticks), symbol or end."""
    text: str
    """Without its quotes."""
    start: int
    end: int

    @property
    def key(self) -> str:
        """What to compare with keywords and symbols. Quoted tokens are never either."""
        return self.text.lower() if self.kind in ("word", "symbol") else ""

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "name")


def tokenize(source: str) -> list[Token]:
    """The tokens without spaces and comments, closed by an end token."""
    if len(source) > MAX_LENGTH:
        raise RowsiftError(f"The SQL is longer than {MAX_LENGTH:,} characters", "Split it into smaller steps.")
    if broken := re.search("[\ud800-\udfff]", source):
        raise RowsiftError(f"Character {broken.start() + 1} of the SQL is not valid Unicode", "Type it again.")
    tokens, position = [], 0
    while position < len(source):
        match = _TOKEN.match(source, position)
        if match is None:
            raise _unreadable(source, position)
        kind, text = str(match.lastgroup), match.group()
        if kind in ("text", "name"):
            text = text[1:-1].replace(text[0] * 2, text[0])
        if kind != "space":
            tokens.append(Token(kind, text, position, match.end()))
        position = match.end()
    return [*tokens, Token("end", "", position, position)]


def error_at(source: str, position: int, cause: str, remedy: str) -> RowsiftError:
    if position >= len(source):
        return RowsiftError(f"{cause} at the end", remedy)
    line, column = source.count("\n", 0, position) + 1, position - source.rfind("\n", 0, position)
    place = f"line {line}, character {column}" if "\n" in source else f"character {column}"
    return RowsiftError(f"{cause} at {place}", remedy)


def _unreadable(source: str, position: int) -> RowsiftError:
    rest = source[position:]
    if rest[0] in "'\"`":
        return error_at(
            source, position, "Unclosed or empty quote", "Put text in 'single' and names in \"double\" quotes."
        )
    if rest.startswith("/*"):
        return error_at(source, position, "Unclosed comment", "End it with */ before starting another.")
    if number := re.match(r"\.?[0-9][\w.]*", rest):
        remedy = "Write it in plain digits, or put a column's name in double quotes."
        return error_at(source, position, f"Malformed number {quoted(number.group())}", remedy)
    return error_at(source, position, f"Unexpected {quoted(rest[0])}", "Remove it, or put the name in double quotes.")
