"""A query's words and symbols, as DuckDB's own tokenizer divides them."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct


class Token(Struct, frozen=True):
    text: str
    start: int
    """Where it starts in the query, in bytes, as DuckDB counts."""
    is_word: bool
    """It is a name or a keyword. Many keywords, such as `year`, can be names too."""

    @property
    def end(self) -> int:
        return self.start + len(self.text.encode())

    @property
    def key(self) -> str:
        """The text to compare with a keyword or a symbol. A name in quotes equals neither."""
        return self.text.lower()

    @property
    def name(self) -> str:
        """The name without its quotes."""
        if self.text.startswith('"'):
            return self.text[1:-1].replace('""', '"')
        return self.text


def tokens_of(sql: str) -> list[Token]:
    """The query's tokens, without its comments."""
    import duckdb

    data = sql.encode()
    kinds = dict(duckdb.tokenize(sql))
    tokens = []
    for start, end in pairwise([*kinds, len(data)]):
        kind = kinds[start].name
        if kind != "comment":
            tokens.append(Token(data[start:end].decode().rstrip(), start, kind in ("identifier", "keyword")))
    return tokens


def key_at(tokens: Sequence[Token], index: int) -> str:
    """The key of that token, or "" before the first and after the last."""
    return tokens[index].key if 0 <= index < len(tokens) else ""


def dotted_words(tokens: Sequence[Token], index: int) -> list[Token]:
    """The word at the index and those joined to it by dots, such as `c`, `actor` and `login` in `c.actor.login`."""
    words = []
    while index < len(tokens) and tokens[index].is_word:
        words.append(tokens[index])
        if key_at(tokens, index + 1) != ".":
            break
        index += 2
    return words


def dotted_name(words: Sequence[Token]) -> str:
    return ".".join(word.name for word in words)
