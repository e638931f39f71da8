"""What a query may say. This reads only tokens, so it is cheap and comes before the engine sees anything."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rowsift.expressions.casts import TYPE_NAMES
from rowsift.expressions.cursor import Cursor
from rowsift.expressions.functions import FUNCTIONS, find_function
from rowsift.expressions.names import suggestion
from rowsift.expressions.tokens import MAX_NESTING, Token
from rowsift.names import loosely
from rowsift.wording import listed, quoted

TABLES = ("clean", "rejected")
QUERY_FUNCTIONS = (
    *("count", "sum", "avg", "min", "max", "median", "mode", "stddev", "stddev_samp", "stddev_pop", "variance"),
    *("var_samp", "var_pop", "corr", "quantile_cont", "quantile_disc", "string_agg", "bool_and", "bool_or"),
    *("count_if", "any_value", "first", "last", "arg_min", "arg_max", "grouping", "row_number", "rank", "dense_rank"),
    *("percent_rank", "cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value"),
    *("date_diff", "dayname", "monthname", "last_day", "log10"),
)
"""What queries have besides the functions of row expressions."""

_SET_OPERATIONS = {"union", "intersect", "except"}
_AFTER_FROM = {"where", "group", "having", "window", "qualify", "order", "limit", "offset", *_SET_OPERATIONS}
_BEFORE_PARENTHESIS = {
    *("select", "distinct", "from", "join", "lateral", "on", "using", "by", "as", "materialized", "values", "exclude"),
    *("and", "or", "not", "in", "exists", "any", "all", "some", "between", "like", "ilike", "case", "when", "then"),
    *("else", "over", "filter", "rollup", "cube", "sets", "cast", "try_cast", "extract", "position", "for"),
    *_AFTER_FROM,
    *TYPE_NAMES,
}
_REFUSED = {"into", "table", "describe", "show", "summarize", "pivot", "unpivot", "tablesample"}
_DOUBLED = {("/", "/"): "For whole division, write floor(a / b).", ("*", "*"): "For a power, write power(a, b)."}
_QUERY_STARTS = ("select", "with", "values", "(")
_ONE_SELECT = "A query is one SELECT. If this is a column's name, put it in double quotes."


@dataclass
class _Level:
    """What is known inside one pair of parentheses."""

    is_call: bool = False
    has_select: bool = False
    in_from: bool = False
    expects_table: bool = False
    is_cte: bool = False


def check_query(sql: str) -> None:
    """Raises unless this is one SELECT over `clean` and `rejected` that calls only known functions."""
    checked_tokens(sql, TABLES)


def checked_tokens(sql: str, tables: Collection[str]) -> list[Token]:
    return _Guard(sql, tables).run()


def is_named(table: str, tokens: Sequence[Token]) -> bool:
    return any(token.is_name and token.text.lower() == table.lower() for token in tokens)


def columns_used(sql: str, table: str, names: Sequence[str]) -> set[str]:
    """At least the table's columns that the query can touch: none if it is not named, else one or more."""
    guard = _Guard(sql, (*TABLES, table))
    tokens = guard.run()
    if not is_named(table, tokens):
        return set()
    if guard.uses_every_column:
        return set(names)
    mentioned = set()
    for index, token in enumerate(tokens):
        name, end = token.text, index + 1
        while token.is_name:
            mentioned.add(loosely(name))
            if end + 1 >= len(tokens) or tokens[end].key != ".":
                break
            name, end = f"{name}.{tokens[end + 1].text}", end + 2
    # count(*) names no column, but needs one to count.
    return {name for name in names if loosely(name) in mentioned} or set(names[:1])


class _Guard(Cursor):
    def __init__(self, source: str, tables: Collection[str]) -> None:
        super().__init__(source)
        while len(self.tokens) > 1 and self.tokens[-2].key == ";":
            del self.tokens[-2]
        self.tables = list(dict.fromkeys(tables))
        self.known = {table.lower() for table in tables}
        self.levels = [_Level()]
        self.uses_every_column = False

    def run(self) -> list[Token]:
        if self.peek().key not in _QUERY_STARTS:
            raise self.unexpected("A query is one SELECT, which may start with WITH.")
        while self.peek().kind != "end":
            self._step()
        if len(self.levels) > 1:
            raise self.unexpected('Write ")" there.')
        return self.tokens[:-1]

    def _before(self, back: int = 1) -> str:
        return self.tokens[self.position - back].key if self.position >= back else ""

    def _step(self) -> None:
        token, level = self.peek(), self.levels[-1]
        if token.key == ";" or token.key in _REFUSED or (self._before(), token.key) == ("using", "sample"):
            raise self.unexpected(_ONE_SELECT)
        if (self._before(), token.key) in _DOUBLED:
            raise self.unexpected(_DOUBLED[self._before(), token.key])
        if token.key == "(":
            self._open(level)
        elif token.key == ")":
            self._close()
        elif level.expects_table and token.key not in (*_QUERY_STARTS, "lateral"):
            self._table(level)
        elif token.is_name and not self._declares_cte():
            if self.peek(1).key == "(":
                self._function(level)
            self._clause(level)
        elif token.key == ",":
            level.expects_table = level.in_from
        elif token.key == "*":
            is_count = self._before() == "(" and self._before(2) == "count"
            is_product = self._before() not in ("select", "distinct", "all", ",", ".", "(", ")")
            follows_star = self.peek(1).key in ("from", ",", "exclude", "replace", "rename", "like", "ilike", "not")
            self.uses_every_column |= not (is_count or is_product or (self._before() == ")" and not follows_star))
        self.take()

    def _open(self, outer: _Level) -> None:
        if len(self.levels) > MAX_NESTING:
            raise self.error(self.peek(), "The query is nested too deeply", "Name its parts with WITH.")
        is_call = self._before() in ("extract", "substring", "trim")
        is_cte = self._before() in ("as", "materialized") and not outer.has_select
        if is_cte and self.peek(1).key not in _QUERY_STARTS:
            self.take()
            raise self.unexpected(_ONE_SELECT)
        self.levels.append(_Level(is_call, False, outer.expects_table, outer.expects_table, is_cte))
        outer.expects_table = False

    def _close(self) -> None:
        if len(self.levels) == 1:
            raise self.unexpected("Remove it.")
        if self.levels.pop().is_cte and self.peek(1).key not in (",", "select", "("):
            self.take()
            raise self.unexpected(_ONE_SELECT)

    def _clause(self, level: _Level) -> None:
        key = self.peek().key if self._before() not in (".", "as") else ""
        if key in ("select", "with", "values") and (key == "select" or level.expects_table):
            level.has_select, level.in_from, level.expects_table = key == "select", False, False
        elif key == "from" and (level.has_select or not level.is_call):
            if self._before() == "distinct" and self._before(2) in ("is", "not"):
                return
            if not level.has_select:
                raise self.unexpected("Write SELECT before FROM.")
            level.in_from = level.expects_table = True
        elif key == "join":
            level.expects_table = level.in_from
        elif key in _AFTER_FROM:
            level.in_from = False
            level.has_select &= key not in _SET_OPERATIONS
        self.uses_every_column |= key == "natural"

    def _table(self, level: _Level) -> None:
        token = self.peek()
        if token.kind == "symbol":
            raise self.unexpected("Write a table there.")
        if not token.is_name or token.text.lower() not in self.known or self.peek(1).key in ("(", "."):
            raise self.error(token, f"There is no table {quoted(token.text)}", f"A query sees {listed(self.tables)}.")
        level.expects_table = False

    def _declares_cte(self) -> bool:
        if self._before() not in ("with", "recursive", ",") or self.levels[-1].has_select:
            return False
        ahead = 1
        if self.peek(ahead).key == "(":
            ahead += 1
            while self.peek(ahead).is_name or self.peek(ahead).key == ",":
                ahead += 1
            ahead += 1
        following = [self.peek(ahead + offset).key for offset in range(4)]
        if [key for key in following if key not in ("not", "materialized")][:2] != ["as", "("]:
            return False
        self.known.add(self.peek().text.lower())
        return True

    def _function(self, level: _Level) -> None:
        token = self.peek()
        if self._before() != "." and (
            token.key in _BEFORE_PARENTHESIS or token.key in QUERY_FUNCTIONS or find_function(token.key)
        ):
            return
        if level.in_from and self._before() in ("as", ")"):
            # An alias that renames columns by position.
            self.uses_every_column = True
            return
        choices = [*FUNCTIONS, *QUERY_FUNCTIONS]
        remedy = suggestion(token.text, choices, "A query reads no file and no clock.", at_least=80)
        raise self.error(token, f"The function {quoted(token.text)} is not available", remedy)
