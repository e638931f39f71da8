"""Which columns a query can touch, so that the others need not be read. In doubt, that is all of them."""

from collections.abc import Sequence
from functools import lru_cache

from rowsift.names import loosely
from rowsift.queries.tokens import Token, dotted_name, dotted_words, key_at, tokens_of

# Each of these reaches columns without naming them. `#2` is the second column.
_WILDCARDS = {"columns", "natural", "pivot", "unpivot", "pivot_wider", "pivot_longer", "query", "query_table", "#"}
_BEFORE_A_STAR = {"select", "distinct", "all", ",", ".", "(", ":"}
_AFTER_A_STAR = {"from", ",", "exclude", "except", "replace", "rename", "like", "ilike", "similar", "glob", "not", ""}
_SET_OPERATIONS = {"union", "intersect", "except"}
_CALLS_WITH_FROM = {"extract", "substring", "trim", "overlay"}
_AFTER_A_TABLE = {
    *("where", "group", "having", "window", "qualify", "order", "limit", "offset", "on", "using"),
    *("join", "inner", "left", "right", "full", "cross", "semi", "anti", "asof"),
    *_SET_OPERATIONS,
}


def columns_used(sql: str, table: str, names: Sequence[str]) -> set[str]:
    """At least the table's columns that the query can touch: none if it does not name the table, else one or more."""
    mentioned = _names_mentioned(sql, table.lower())
    if mentioned is None:
        return set(names)
    if not mentioned:
        return set()
    used = {name for name in names if loosely(name) in mentioned}
    # count(*) names no column, but needs one to count.
    return used if used else set(names[:1])


@lru_cache(maxsize=256)
def _names_mentioned(sql: str, table: str) -> frozenset[str] | None:
    """Every name in the query, in loose form. Empty if it does not name the table; None if it may use any column."""
    tokens = tokens_of(sql)
    if not any(token.is_word and token.name.lower() == table for token in tokens):
        return frozenset()
    if _has_wildcard(tokens) or _has_from_without_select(tokens) or _uses_whole_rows(tokens, table):
        return None
    names = set()
    for index in range(len(tokens)):
        words = dotted_words(tokens, index)
        names |= {loosely(dotted_name(words[: length + 1])) for length in range(len(words))}
    return frozenset(names)


def _has_wildcard(tokens: Sequence[Token]) -> bool:
    for index, token in enumerate(tokens):
        if token.key in _WILDCARDS:
            return True
        if token.key == "*":
            before = key_at(tokens, index - 1)
            is_count = before == "(" and key_at(tokens, index - 2) == "count"
            if not is_count and (before in _BEFORE_A_STAR or key_at(tokens, index + 1) in _AFTER_A_STAR):
                return True
    return False


def _has_from_without_select(tokens: Sequence[Token]) -> bool:
    """Whether any FROM comes first, as in `FROM clean`, which means `SELECT * FROM clean`."""
    expects_from = [False]  # One for each open parenthesis.
    for index, token in enumerate(tokens):
        if token.key == "(":
            expects_from.append(key_at(tokens, index - 1) in _CALLS_WITH_FROM)
        elif token.key == ")" and len(expects_from) > 1:
            expects_from.pop()
        elif token.key == "select":
            expects_from[-1] = True
        elif token.key in _SET_OPERATIONS:
            expects_from[-1] = False
        elif token.key == "from" and not expects_from[-1]:
            return True
    return False


def _uses_whole_rows(tokens: Sequence[Token], table: str) -> bool:
    """Whether the table is used other than as `FROM clean c` and `c.column`: as in `to_json(c)`, or `clean c(a, b)`."""
    row_names = {table}
    declarations = set()
    for index, token in enumerate(tokens):
        if token.name.lower() != table or key_at(tokens, index - 1) not in ("from", "join"):
            continue
        declarations.add(index)
        alias = index + 2 if key_at(tokens, index + 1) == "as" else index + 1
        if alias < len(tokens) and tokens[alias].is_word and tokens[alias].key not in _AFTER_A_TABLE:
            row_names.add(tokens[alias].name.lower())
            if key_at(tokens, alias + 1) != "(":
                declarations.add(alias)
    return any(
        token.name.lower() in row_names and index not in declarations and key_at(tokens, index + 1) != "."
        for index, token in enumerate(tokens)
    )
