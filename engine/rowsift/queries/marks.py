"""Learning the types of a query's inner expressions, which only the engine knows.

An expression is wrapped in a CASE that changes nothing and holds a number. The plan then shows that CASE's type.
"""

import json
from typing import NamedTuple

from rowsift.queries.engine import Engine, Node, walk
from rowsift.queries.plans import MARK, Type, marked_types

UNKNOWN = Type("UNKNOWN", None)


class Operand(NamedTuple):
    node: Node
    type: Type


def shape(tree: object) -> object:
    """A tree without what differs between two spellings of one expression."""
    if isinstance(tree, dict):
        return {k: shape(v) for k, v in tree.items() if not k.startswith("query_location") and k != "alias"}
    return [shape(item) for item in tree] if isinstance(tree, list) else tree


class Marks:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.settled = False
        """Every type is known, so operands are no longer marked."""
        self._numbers: dict[tuple[int, str], int] = {}
        self._types: dict[int, Type] = {}
        self._constant_types: dict[str, Type] = {}
        self._folded: set[int] = set()

    def operand(self, written: Node, rewritten: Node, select: Node) -> Operand:
        if written["class"] == "STAR":
            return Operand(rewritten, UNKNOWN)
        if not any(node.get("class") in ("COLUMN_REF", "WINDOW", "SUBQUERY") for node in walk(written)):
            return Operand(rewritten, self._constant_type(rewritten))
        # Equal expressions in one SELECT share a mark, or GROUP BY would not recognize them.
        number = self._numbers.setdefault((id(select), json.dumps(shape(written))), len(self._numbers))
        node = rewritten if self.settled else self._marked(rewritten, number, unfoldable=number in self._folded)
        return Operand(node, self._types.get(number, UNKNOWN))

    def learn(self, query: Node) -> None:
        found = marked_types(self.engine.plan(query)) if self._numbers else {}
        types, folded = self._types | found, self._folded | (set(self._numbers.values()) - set(found))
        self.settled = (types, folded) == (self._types, self._folded)
        self._types, self._folded = types, folded

    def _constant_type(self, node: Node) -> Type:
        key = json.dumps(shape(node))
        if key not in self._constant_types:
            alone = self.engine.selecting(self._marked(node, 0, unfoldable=True))
            self._constant_types[key] = marked_types(self.engine.plan(alone)).get(0, UNKNOWN)
        return self._constant_types[key]

    def _marked(self, node: Node, number: int, *, unfoldable: bool) -> Node:
        """The engine folds a constant, mark and all. random() stops that, but then no alias can refer to it."""
        never = "WHEN random() > 1 THEN NULL" if unfoldable else ""
        return self.engine.fill(f"CASE WHEN '{MARK}{number}' IS NULL THEN NULL {never} ELSE _0 END", node)
