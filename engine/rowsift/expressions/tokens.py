"""SQL text as tokens."""

import re

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.wording import quoted

_TOKEN = re.compile(
    r"""
      (?P<space>      \s+ | --[^\r\n]* | /\*(?:(?!/\*).)*?\*/ )
    | (?P<number>     (?>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)(?![\w.]) )
    | (?P<word>       [^\W0-9]\w* )
    | (?P<text>       '(?:[^'\0]|'')*+' )
    | (?P<name>       "(?:[^"\0]|"")++" | `(?:[^`\0]|``)++` )
    | (?P<symbol>     <> | != | <= | >= | == | \|\| | :: | !~ | /(?!\*) | \.(?![0-9]) | [-+*%=<>(),~] )
    | (?P<unclosed>   (?:['"`]|/\*).* )
    | (?P<bad_number> \.?[0-9][\w.]* )
    | (?P<other>      . )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(Struct, frozen=True):
    kind: str
    """number, word, text (in single quotes), name (in double quotes or backticks), symbol or end.

    What a row expression cannot hold is unclosed (a quote or a comment, up to the end), bad_number or other.
    """
    text: str
    """Without its quotes, if they are closed."""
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
    """The tokens without spaces and comments, closed by an end token. Any text has some, however wrong it is."""
    tokens = []
    for match in _TOKEN.finditer(source):
        kind = str(match.lastgroup)
        text = match.group()
        if kind in ("text", "name"):
            quote = text[0]
            text = text[1:-1].replace(quote * 2, quote)
        if kind != "space":
            tokens.append(Token(kind, text, match.start(), match.end()))
    return [*tokens, Token("end", "", len(source), len(source))]


def error_at(source: str, position: int, cause: str, remedy: str) -> RowsiftError:
    """An error that says where in the SQL it is."""
    if position >= len(source):
        return RowsiftError(f"{cause} at the end", remedy)
    character = position - source.rfind("\n", 0, position)
    place = f"character {character}"
    if "\n" in source:
        line = source.count("\n", 0, position) + 1
        place = f"line {line}, {place}"
    return RowsiftError(f"{cause} at {place}", remedy)


class TokenReader:
    """Reads through the tokens of some SQL, one at a time."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens = tokenize(source)
        self._position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._position + ahead, len(self._tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        if token.kind != "end":
            self._position += 1
        return token

    def accept(self, *keys: str) -> bool:
        """Take these keywords or symbols if all of them come next, and return whether they did."""
        if any(self.peek(ahead).key != key for ahead, key in enumerate(keys)):
            return False
        self._position += len(keys)
        return True

    def expect(self, key: str) -> None:
        if not self.accept(key):
            raise self.unexpected(f"Write {quoted(key.upper())} there.")

    def text_since(self, first: Token) -> str:
        """The SQL from that token to the last one taken."""
        return self._source[first.start : self._tokens[self._position - 1].end]

    def error(self, token: Token, cause: str, remedy: str) -> RowsiftError:
        return error_at(self._source, token.start, cause, remedy)

    def unexpected(self, remedy: str) -> RowsiftError:
        """An error about the next token."""
        token = self.peek()
        cause = "Something is missing" if token.kind == "end" else f"Unexpected {quoted(token.text)}"
        return self.error(token, cause, remedy)
