"""Rewrites a query so that its arithmetic is exact, and its functions mean what they do in row expressions.

Left alone, DuckDB divides and averages decimals as floats, rounds in CAST, and rounds to the smaller scale where
CASE, coalesce or UNION joins two decimals. Each cure depends on its operands' types and can change the
types around it, so the rewriting repeats until they settle.
"""

from collections.abc import Sequence
from typing import Any

from rowsift.expressions.exact import MAX_DIGITS, QUOTIENT_PLACES
from rowsift.queries import templates, texts
from rowsift.queries.clocks import Clocks, placed
from rowsift.queries.engine import Engine, Node, too_complex
from rowsift.queries.marks import UNKNOWN, Marks, Operand, shape
from rowsift.queries.plans import ZONED, Type
from rowsift.queries.trees import arguments_of, called, cast_type, with_arguments, written_text

_MAX_ROUNDS = 30


def made_exact(query: Node, engine: Engine, clocks: Clocks) -> Node:
    marks = Marks(engine)
    for _ in range(_MAX_ROUNDS):
        rewritten: Node = _Rewriter(engine, marks, clocks).visit(query)
        if marks.settled:
            return rewritten
        marks.learn(rewritten)
    raise too_complex()


class _Rewriter:
    def __init__(self, engine: Engine, marks: Marks, clocks: Clocks) -> None:
        self.engine, self.fill = engine, engine.fill
        self.marks, self.clocks = marks, clocks
        self.select: Node = {}

    def visit(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self.visit(item) for item in tree]
        if not isinstance(tree, dict):
            return tree
        if "class" in tree:
            result = self._expression(tree)
            return self._children(tree) if result is None else result | {"alias": tree["alias"]}
        if tree.get("type") == "SET_OPERATION_NODE" and tree["setop_type"] != "UNION_BY_NAME":
            return self._set_operation(tree)
        outer, self.select = self.select, tree if "select_list" in tree else self.select
        result = self._children(tree)
        self.select = outer
        return result

    def _children(self, node: Node, *leaving: str) -> Node:
        return {key: child if key in leaving else self.visit(child) for key, child in node.items()}

    def _operand(self, node: Node) -> Operand:
        return self.marks.operand(node, self.visit(node), self.select)

    def _widened(self, operand: Operand, scale: int) -> Node:
        return self.fill(f"CAST(_0 AS DECIMAL({MAX_DIGITS}, {min(scale, MAX_DIGITS)}))", operand.node)

    def _at_one_scale(self, operands: Sequence[Operand]) -> list[Node]:
        scale = max((operand.type.scale or 0 for operand in operands), default=0)
        return [o.node if not scale or o.type.scale is None else self._widened(o, scale) for o in operands]

    def _is_quotient(self, node: Node) -> bool:
        """A division that may be merged with what is around it."""
        is_division = called(node) == "/" and len(arguments_of(node)) == 2
        return is_division and shape(node) not in map(shape, self.select.get("group_expressions", []))

    def _divided_last(self, node: Node) -> Node:
        """`a / b * c` as `a * c / b`, and `a / b / c` as `a / (b * c)`, so that a quotient is rounded only once."""
        if called(node) not in ("*", "/") or len(arguments_of(node)) != 2:
            return node
        left, right = map(self._divided_last, arguments_of(node))
        is_product = called(node) == "*"
        if self._is_quotient(left):
            merged = self.fill("_0 * _2 / _1" if is_product else "_0 / (_1 * _2)", *arguments_of(left), right)
        elif self._is_quotient(right) and is_product:
            merged = self.fill("_2 * _0 / _1", *arguments_of(right), left)
        else:
            return node
        return merged

    def _expression(self, node: Node) -> Node | None:
        node = self._divided_last(node)
        name = called(node)
        if parts := self.clocks.parts_to_check(node):
            operands = list(map(self._operand, parts))
            if any(one.type == UNKNOWN or one.type.name == ZONED for one in operands):
                return self.clocks.rewritten(self._children(node, "arguments", "child"), operands)
        if node["class"] == "CAST":
            return self._cast(node)
        if node["class"] == "CASE":
            results = [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
            *chosen, otherwise = self._at_one_scale([self._operand(result) for result in results])
            checks = zip(node["case_checks"], chosen, strict=True)
            branches = [{"when_expr": self.visit(check["when_expr"]), "then_expr": then} for check, then in checks]
            return node | {"case_checks": branches, "else_expr": otherwise}
        if node["type"] == "OPERATOR_COALESCE":
            return node | {"children": self._at_one_scale([self._operand(child) for child in node["children"]])}
        return self._call(name, node, arguments_of(node)) if name else None

    def _call(self, name: str, node: Node, arguments: list[Node]) -> Node | None:
        def calling(*replaced: Node) -> Node:
            return with_arguments(self._children(node, "arguments"), *replaced)

        match name, arguments:
            case "/", [_, _]:
                return self._quotient(node, QUOTIENT_PLACES)
            case "*", [_, _]:
                return calling(*(self._factor(self._operand(argument)) for argument in arguments))
            case "round", [number, *places] if len(places) < 2:
                return self._round(self._divided_last(number), *places)
            case "avg", [number]:
                operand = self._operand(number)
                if operand.type.scale is None:
                    return calling(operand.node)
                total, count = (
                    calling(operand.node) | {"function_name": part, "qualified_name": {"path": [part]}}
                    for part in ("sum", "count")
                )
                return self._exact_quotient(Operand(total, operand.type), Operand(count, Type("BIGINT", 0)))
            case "median", [number]:
                operand = self._operand(number)
                scale = operand.type.scale
                return calling(operand.node if scale is None else self._widened(operand, scale + 1))
            case "quantile_cont", [number, share]:
                return calling(self.fill("CAST(_0 AS DOUBLE)", self.visit(number)), share)
            case (("greatest" | "least"), _):
                return calling(*self._at_one_scale([self._operand(argument) for argument in arguments]))
            case (("if" | "iif"), [condition, first, second]):
                return self._expression(self.fill("CASE WHEN _0 THEN _1 ELSE _2 END", condition, first, second))
            case (("lag" | "lead"), [value, offset, default]):
                value, default = self._at_one_scale([self._operand(value), self._operand(default)])
                return calling(value, self.visit(offset), default)
            case "date_trunc", [unit, moment]:
                operand = self._operand(moment)
                result = calling(self.visit(unit), operand.node)
                return self.fill("CAST(_0 AS DATE)", result) if operand.type.name == "DATE" else result
            case (("lpad" | "rpad"), [text, width, *fill]) if len(fill) < 2:
                template = f"{name}(_0, CAST(greatest(length(_0), _1) AS INTEGER), {'_2' if fill else repr(' ')})"
                return self.fill(template, *self.visit([text, width, *fill]))
            case "regexp_extract", [_, _, *_]:
                found = texts.agreeing(calling(*self.visit(arguments)), self.engine)
                return self.fill("CASE WHEN regexp_matches(_0, _1) THEN _2 END", *arguments_of(found)[:2], found)
            case "timezone", [zone, moment]:
                operand = self._operand(moment)
                template = placed("_1") if operand.type.name in ("DATE", "TIMESTAMP") else "timezone(_1, _0)"
                return self.fill(template, operand.node, self.visit(zone))
            case "epoch", [moment]:
                return self._epoch(moment)
            case "date_part", [unit, moment] if (written_text(unit) or "").lower() == "epoch":
                return self._epoch(moment)
        return texts.agreeing(self._children(node), self.engine)

    def _epoch(self, moment: Node) -> Node:
        operand = self._operand(moment)
        return self.fill(templates.epoch(operand.type), operand.node)

    def _factor(self, operand: Operand) -> Node:
        """As wide as its kind goes, since the engine multiplies small literals in 32 bits or 18 digits."""
        if operand.type.name == "DECIMAL":
            return self._widened(operand, operand.type.scale or 0)
        return self.fill("CAST(_0 AS BIGINT)", operand.node) if operand.type.name == "INTEGER" else operand.node

    def _quotient(self, division: Node, places: int) -> Node:
        top, bottom = map(self._operand, arguments_of(division))
        if top.type.scale is not None and bottom.type.scale is not None:
            return self._exact_quotient(top, bottom, places)
        return self.fill("_0 / _1", top.node, bottom.node)

    def _exact_quotient(self, top: Operand, bottom: Operand, places: int = QUOTIENT_PLACES) -> Node:
        template = templates.quotient(top.type.scale or 0, bottom.type.scale or 0, places)
        return self.fill(template, top.node, bottom.node)

    def _round(self, number: Node, places: Node | None = None) -> Node:
        places = places or self.fill("0")
        written = places.get("literal", {}).get("text", "")
        operand = self._operand(number)
        if written in map(str, range(QUOTIENT_PLACES + 1)):
            if operand.type.name == "DOUBLE":
                return self.fill(templates.rounded_float(int(written)), operand.node)
            if self._is_quotient(number) and operand.type.name == "DECIMAL" and self.marks.settled:
                return self._quotient(number, int(written))
        return self.fill("round(_0, _1)", operand.node, self.visit(places))

    def _cast(self, node: Node) -> Node | None:
        target = node["type_expr"]
        name = cast_type(node)
        sizes = [size["literal"]["text"] for size in target["children"] if "literal" in size]
        if name in ("FLOAT", "REAL"):
            return self.fill(f"{'TRY_' if node['try_cast'] else ''}CAST(_0 AS DOUBLE)", self.visit(node["child"]))
        # The casts inside INTERVAL 1 DAY are the parser's own, and have no place in the text.
        if not target["query_location_length"] or name not in templates.CHECKED_CASTS:
            return None
        source = self._operand(node["child"])
        return self.fill(
            templates.checked_cast(source.type, name, sizes, null_on_failure=node["try_cast"]), source.node
        )

    def _set_operation(self, node: Node) -> Node:
        """Gives each column one scale in all the SELECTs that a UNION, INTERSECT or EXCEPT joins."""
        selects: list[tuple[Node, list[Operand]]] = []

        def gathered(part: Node) -> Node:
            if part["type"] == "SET_OPERATION_NODE":
                return self._children(part, "children") | {"children": [gathered(side) for side in part["children"]]}
            items = part.get("select_list", [])
            if not items or any(item["class"] == "STAR" for item in items):
                return dict(self.visit(part))
            outer, self.select = self.select, part
            selects.append((self._children(part, "select_list"), [self._operand(item) for item in items]))
            self.select = outer
            return selects[-1][0]

        result = gathered(node)
        for index in range(max((len(operands) for _, operands in selects), default=0)):
            having = [(select, operands[index]) for select, operands in selects if index < len(operands)]
            for (select, _), item in zip(having, self._at_one_scale([operand for _, operand in having]), strict=True):
                items = select["select_list"] = list(select["select_list"])
                items[index] = item | {"alias": items[index]["alias"] or items[index]["column_names"][-1]}
        return result
