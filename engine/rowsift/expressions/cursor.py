"""Reading through tokens one at a time."""

from rowsift.errors import RowsiftError
from rowsift.expressions.tokens import Token, error_at, tokenize
from rowsift.wording import quoted


class Cursor:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = tokenize(source)
        self.position = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.peek()
        self.position += token.kind != "end"
        return token

    def accept(self, *keys: str) -> bool:
        """Takes these keywords or symbols if all of them come next."""
        found = all(self.peek(ahead).key == key for ahead, key in enumerate(keys))
        self.position += len(keys) if found else 0
        return found

    def expect(self, key: str) -> None:
        if not self.accept(key):
            raise self.unexpected(f"Write {quoted(key.upper())} there.")

    def since(self, first: Token) -> str:
        return self.source[first.start : self.tokens[self.position - 1].end]

    def error(self, token: Token, cause: str, remedy: str) -> RowsiftError:
        return error_at(self.source, token.start, cause, remedy)

    def unexpected(self, remedy: str) -> RowsiftError:
        token = self.peek()
        cause = "Something is missing" if token.kind == "end" else f"Unexpected {quoted(token.text)}"
        return self.error(token, cause, remedy)
