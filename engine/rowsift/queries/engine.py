"""A DuckDB connection that can reach nothing but the frames it is given."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import duckdb

from rowsift.errors import RowsiftError
from rowsift.expressions.functions.dates import SKIPPED_OR_REPEATED
from rowsift.expressions.tokens import Token, error_at
from rowsift.names import sql_name
from rowsift.wording import printable

Node = dict[str, Any]
"""A part of a syntax tree or of a plan, as DuckDB spells it in JSON."""

_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "python_enable_replacements": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    # With more, the order of rows and of float sums changes from run to run.
    "threads": 1,
}
_MAX_TREE = 4_000_000
_MACROS = (
    "iif(condition, chosen, otherwise) AS CASE WHEN condition THEN chosen ELSE otherwise END",
    "regexp_like(text, pattern) AS regexp_matches(text, pattern),"
    " (text, pattern, flags) AS regexp_matches(text, pattern, flags)",
)


def walk(tree: object) -> Iterator[Node]:
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending.extend(item.values())
        elif isinstance(item, list):
            pending.extend(item)


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _as_json(tree: Node) -> str:
    text = json.dumps(tree)
    if len(text) > _MAX_TREE:
        raise too_complex()
    return text


def too_complex() -> RowsiftError:
    return RowsiftError("The query is too complex", "Name its parts with WITH, or use derived columns.")


def failure(message: str) -> RowsiftError:
    """The engine's message, without its class, its candidates and its picture of the rewritten query."""
    cause = message.strip().partition("\n")[0].split(" Error: ", 1)[-1]
    remedy = "Check the query and the types of its columns."
    if cause.startswith("Division by zero"):
        cause, remedy = "division by zero", "Write nullif(divisor, 0) to get null there."
    elif cause.startswith("Overflow"):
        remedy = "Round the steps in between, or CAST to DECIMAL(38, 0) or FLOAT."
    elif cause.endswith(SKIPPED_OR_REPEATED):
        remedy = "Leave it out with WHERE, or set timezone on the column to reject its row."
    elif cause.startswith("CAST "):
        remedy = "Use round() first, or TRY_CAST to get null there."
    return RowsiftError(f"The query failed: {printable(cause.partition('. You might')[0][:300]).rstrip('!')}", remedy)


class Engine:
    def __init__(self, zone: str) -> None:
        self.zone = zone
        self.connection = duckdb.connect(config=_SETTINGS)
        self.connection.execute("SET TimeZone = ?", [zone])
        self.connection.execute("SET enable_progress_bar = false; SET ieee_floating_point_ops = false")
        self.connection.execute("SET lock_configuration = true")
        for macro in _MACROS:
            self.connection.execute(f"CREATE MACRO {macro}")
        self._templates: dict[str, Node] = {}

    def parse(self, source: str, tokens: Sequence[Token]) -> Node:
        """The engine gets the tokens that the guard saw, spelled afresh, so the two cannot read them differently."""
        spelled = [_spelled(token) for token in tokens]
        parsed = self._ask("json_serialize_sql", " ".join(spelled))
        if parsed["error"]:
            starts = list(accumulate((len(text) + 1 for text in spelled), initial=0))
            index = bisect_right(starts, int(parsed.get("position", starts[-1]))) - 1
            at_end = index >= len(tokens) or "end of input" in parsed["error_message"]
            cause = printable(parsed["error_message"].partition("\n")[0][:200]).removesuffix(" at end of input")
            cause = "The query has a " + cause.replace("at or near", "near") if cause.startswith("syntax") else cause
            remedy = "Check the SQL there, and put names that are keywords in double quotes."
            raise error_at(source, len(source) if at_end else tokens[index].start, cause, remedy)
        query: Node = parsed["statements"][0]["node"]
        return query

    def selecting(self, expression: Node) -> Node:
        return self._select("1") | {"select_list": [expression]}

    def fill(self, template: str, *parts: Node) -> Node:
        """The tree of an expression, with _0, _1 and so on replaced by the parts."""

        def filled(tree: Any) -> Any:
            if not isinstance(tree, dict):
                return [filled(item) for item in tree] if isinstance(tree, list) else tree
            if tree.get("class") == "COLUMN_REF":
                return parts[int(tree["column_names"][0][1:])] | {"alias": ""}
            return {key: filled(child) for key, child in tree.items()}

        result: Node = filled(self._select(template)["select_list"][0])
        if template.count("_0") > 1:
            # Nested templates that repeat a part grow exponentially, which this stops.
            _as_json(result)
        return result

    def text(self, query: Node) -> str:
        statements = {"error": False, "statements": [{"node": query, "named_param_map": []}]}
        return self._scalar("json_deserialize_sql(?)", _as_json(statements))

    def expression_text(self, expression: Node) -> str:
        return self.text(self.selecting(expression)).removeprefix("SELECT ")

    def plan(self, query: Node) -> Node:
        """The bound plan, in which every expression has its type and every implicit cast shows."""
        plan: Node = json.loads(self._scalar("json_serialize_plan(?, optimize := false)", self.text(query)))
        if plan.get("error"):
            raise failure(plan["error_message"])
        return plan

    def _select(self, expression: str) -> Node:
        if expression not in self._templates:
            parsed = self._ask("json_serialize_sql", f"SELECT {expression}")
            if parsed["error"]:
                raise failure(parsed["error_message"])
            self._templates[expression] = parsed["statements"][0]["node"]
        return self._templates[expression]

    def _ask(self, function: str, sql: str) -> Node:
        answer: Node = json.loads(self._scalar(f"{function}(?)", sql))
        return answer

    def _scalar(self, call: str, argument: str) -> str:
        return str(self.connection.execute(f"SELECT {call}", [argument]).fetchall()[0][0])


def _spelled(token: Token) -> str:
    if token.kind == "text":
        return text_literal(token.text)
    return sql_name(token.text) if token.kind == "name" else token.text
