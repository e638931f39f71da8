"""Names that DuckDB does not find: `unit_price` for "Unit Price", `actor.login` without quotes, and mistakes."""

from collections.abc import Iterable, Mapping, Sequence

from rowsift.errors import RowsiftError
from rowsift.names import loosely, sql_name
from rowsift.queries.tokens import Token, dotted_name, dotted_words, key_at, tokens_of
from rowsift.wording import nearest, quoted

_LIKE_ENOUGH = 60


def respelled(sql: str, position: int, columns: Mapping[str, str]) -> str | None:
    """The query with the name at that byte spelled as DuckDB knows it, or None if that would change nothing.

    `columns` gives DuckDB's name for each column. Only a name that DuckDB has refused is ever respelled.
    """
    words = _name_at(sql, position)
    # The first word may be a table's name.
    for parts in (words, words[1:]):
        name = dotted_name(parts)
        column = _find_column(name, columns) if parts else None
        if column is None:
            continue
        if len(parts) == 1 and name == columns[column]:
            return None
        data = sql.encode()
        return data[: parts[0].start].decode() + sql_name(columns[column]) + data[parts[-1].end :].decode()
    return None


def unknown_column(sql: str, position: int, columns: Iterable[str], excluded: Sequence[str]) -> RowsiftError | None:
    """The error for the name at that byte, or None if no name is there or it is a column's."""
    words = _name_at(sql, position)
    known = list(columns)
    if not words or _find_column(words[-1].name, known):
        return None
    name = dotted_name(words)
    left_out = _find_column(name, excluded)
    if left_out is not None:
        return RowsiftError(f"The profile excludes the column {quoted(left_out)}", "Keep it there to query it.")
    # A very short name is like any other that has its letters.
    near = nearest(name, (column for column in known if 2 * len(column) >= len(name)), _LIKE_ENOUGH)
    remedy = "Check its spelling. Text goes in single quotes." if near is None else f"Did you mean {quoted(near)}?"
    return RowsiftError(f"Unknown column {quoted(name)}", remedy)


def _name_at(sql: str, position: int) -> list[Token]:
    """The words of the name that starts at that byte. A function's name does not count."""
    tokens = tokens_of(sql)
    for index, token in enumerate(tokens):
        if token.start == position:
            words = dotted_words(tokens, index)
            is_call = key_at(tokens, index + 2 * len(words) - 1) == "("
            return [] if is_call else words
    return []


def _find_column(name: str, columns: Iterable[str]) -> str | None:
    """The column of exactly that name, or else the only one that has it loosely."""
    alike = [column for column in columns if loosely(column) == loosely(name)]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 else None
