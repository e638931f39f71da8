"""Rewrites a query so that its arithmetic is exact.

Left alone, DuckDB divides and averages decimals as floats, rounds in CAST, and rounds to the smaller scale where
CASE, coalesce or UNION joins two decimals. Each cure depends on its operands' types, which only the engine knows. So
the operands are marked, the plan tells the type of each mark, and this repeats until no type changes.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from rowsift.sql.exact import MAX_DIGITS, QUOTIENT_PLACES
from rowsift.sql.query.engine import Engine, Node, as_json, too_complex, walk
from rowsift.sql.query.plans import INTEGERS, MARK, Type, marked_types

_MAX_ROUNDS = 30
_UNKNOWN = Type("UNKNOWN", None)
_ISO_START = r"'^\s*[0-9]{4}-[0-9]{2}-[0-9]{2}'"


class Operand(NamedTuple):
    node: Node
    type: Type


def made_exact(query: Node, engine: Engine) -> Node:
    rewriter = _Rewriter(engine)
    for _ in range(_MAX_ROUNDS):
        marked = rewriter.rewritten(query, marking=True)
        types = rewriter.types | marked_types(engine.plan(marked))
        if types == rewriter.types:
            return rewriter.rewritten(query, marking=False)
        rewriter.types = types
    raise too_complex()


def _arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call["arguments"]]


def _with_arguments(call: Node, *arguments: Node) -> Node:
    return call | {"alias": "", "arguments": [{"name": "", "expression": argument} for argument in arguments]}


def _called(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def _shape(tree: object) -> object:
    """A tree without what differs between two spellings of one expression."""
    if isinstance(tree, dict):
        return {k: _shape(v) for k, v in tree.items() if not k.startswith("query_location") and k != "alias"}
    return [_shape(item) for item in tree] if isinstance(tree, list) else tree


class _Rewriter:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.types: dict[int, Type] = {}
        self.marks: dict[tuple[int, str], int] = {}
        self.marking = False
        self.select: Node = {}

    def rewritten(self, query: Node, *, marking: bool) -> Node:
        self.marking = marking
        result: Node = self._visit(query)
        return result

    def _visit(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self._visit(item) for item in tree]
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
        return {key: child if key in leaving else self._visit(child) for key, child in node.items()}

    def _fill(self, template: str, *parts: Node) -> Node:
        """The template's tree, with _0, _1 and so on replaced by the parts."""

        def filled(tree: Any) -> Any:
            if not isinstance(tree, dict):
                return [filled(item) for item in tree] if isinstance(tree, list) else tree
            if tree.get("class") == "COLUMN_REF":
                return parts[int(tree["column_names"][0][1:])] | {"alias": ""}
            return {key: filled(child) for key, child in tree.items()}

        result: Node = filled(self.engine.template(template)["select_list"][0])
        if template.count("_0") > 1:
            # Nested templates that repeat their part grow exponentially.
            as_json(result)
        return result

    def _operand(self, node: Node) -> Operand:
        if node["class"] == "STAR" or (node["class"] == "CONSTANT" and node["literal"]["kind"] == "STRING"):
            # A mark would stop the engine from reading '2026-01-31' as a date.
            return Operand(node, _UNKNOWN if node["class"] == "STAR" else Type("VARCHAR", None))
        # Equal expressions in one SELECT share a mark, or GROUP BY would not recognize them.
        mark = self.marks.setdefault((id(self.select), json.dumps(_shape(node))), len(self.marks))
        visited = self._visit(node)
        if self.marking:
            visited = self._fill(f"CASE WHEN '{MARK}{mark}' IS NULL THEN NULL ELSE _0 END", visited)
        return Operand(visited, self.types.get(mark, _UNKNOWN))

    def _widened(self, operand: Operand, scale: int) -> Node:
        return self._fill(f"CAST(_0 AS DECIMAL({MAX_DIGITS}, {min(scale, MAX_DIGITS)}))", operand.node)

    def _at_one_scale(self, operands: Sequence[Operand]) -> list[Node]:
        scale = max((operand.type.scale or 0 for operand in operands), default=0)
        return [o.node if not scale or o.type.scale is None else self._widened(o, scale) for o in operands]

    def _is_quotient(self, node: Node) -> bool:
        """A division that may be merged with what is around it."""
        return _called(node) == "/" and _shape(node) not in map(_shape, self.select.get("group_expressions", []))

    def _divided_last(self, node: Node) -> Node:
        """`a / b * c` as `a * c / b`, so that the quotient is cut off only once."""
        if _called(node) != "*":
            return node
        left, right = map(self._divided_last, _arguments(node))
        for quotient, factor in ((left, right), (right, left)):
            if self._is_quotient(quotient):
                top, bottom = _arguments(quotient)
                return self._fill("_0 * _1 / _2", top, factor, bottom)
        return node

    def _expression(self, node: Node) -> Node | None:
        node = self._divided_last(node)
        name = _called(node)
        if node["class"] == "CAST":
            return self._cast(node)
        if node["class"] == "CASE":
            results = [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
            *chosen, otherwise = self._at_one_scale([self._operand(result) for result in results])
            checks = zip(node["case_checks"], chosen, strict=True)
            branches = [{"when_expr": self._visit(check["when_expr"]), "then_expr": then} for check, then in checks]
            return node | {"case_checks": branches, "else_expr": otherwise}
        if node["type"] == "OPERATOR_COALESCE":
            return node | {"children": self._at_one_scale([self._operand(child) for child in node["children"]])}
        return self._call(name, node, _arguments(node)) if name else None

    def _call(self, name: str, node: Node, arguments: list[Node]) -> Node | None:
        def calling(*replaced: Node) -> Node:
            return _with_arguments(self._children(node, "arguments"), *replaced)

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
                return calling(self._fill("CAST(_0 AS DOUBLE)", self._visit(number)), share)
            case (("greatest" | "least"), _):
                return calling(*self._at_one_scale([self._operand(argument) for argument in arguments]))
            case (("if" | "iif"), [condition, first, second]):
                return self._expression(self._fill("CASE WHEN _0 THEN _1 ELSE _2 END", condition, first, second))
            case (("lag" | "lead"), [value, offset, default]):
                value, default = self._at_one_scale([self._operand(value), self._operand(default)])
                return calling(value, self._visit(offset), default)
            case "date_trunc", [unit, moment]:
                operand = self._operand(moment)
                result = calling(self._visit(unit), operand.node)
                return self._fill("CAST(_0 AS DATE)", result) if operand.type.name == "DATE" else result
            case (("lpad" | "rpad"), [text, width, *fill]) if len(fill) < 2:
                template = f"{name}(_0, CAST(greatest(length(_0), _1) AS INTEGER), {'_2' if fill else repr(' ')})"
                return self._fill(template, *self._visit([text, width, *fill]))
            case "regexp_extract", [text, pattern, *_]:
                parts = self._visit(arguments)
                return self._fill("CASE WHEN regexp_matches(_0, _1) THEN _2 END", *parts[:2], calling(*parts))
        return None

    def _factor(self, operand: Operand) -> Node:
        """As wide as its kind goes, since the engine multiplies small literals in 32 bits or 18 digits."""
        if operand.type.name == "DECIMAL":
            return self._widened(operand, operand.type.scale or 0)
        return self._fill("CAST(_0 AS BIGINT)", operand.node) if operand.type.name == "INTEGER" else operand.node

    def _quotient(self, division: Node, places: int) -> Node:
        top, bottom = map(self._operand, _arguments(division))
        if top.type.scale is not None and bottom.type.scale is not None:
            return self._exact_quotient(top, bottom, places)
        return self._fill("_0 / _1", top.node, bottom.node)

    def _exact_quotient(self, top: Operand, bottom: Operand, places: int = QUOTIENT_PLACES) -> Node:
        """Divides as integers, to one place more than is kept: that digit alone decides the rounding."""
        top_scale, bottom_scale = top.type.scale or 0, bottom.type.scale or 0
        digits = max(places + 1, top_scale - bottom_scale)

        def unscaled(part: str, scale: int) -> str:
            if not scale:
                return f"CAST({part} AS HUGEINT)"
            return f"TRY_CAST(CAST({part} AS DECIMAL({MAX_DIGITS}, {scale})) * {10**scale} AS HUGEINT)"

        shift = 10 ** (digits + bottom_scale - top_scale)
        cut = f"({unscaled('_0', top_scale)} * CAST({shift} AS HUGEINT)) // {unscaled('_1', bottom_scale)}"
        unit = "." + "1".zfill(digits)
        return self._fill(f"round(CAST({cut} AS DECIMAL({MAX_DIGITS}, 0)) * {unit}, {places})", top.node, bottom.node)

    def _round(self, number: Node, places: Node | None = None) -> Node:
        places = places or self._fill("0")
        written = places.get("literal", {}).get("text", "")
        operand = self._operand(number)
        if written in map(str, range(QUOTIENT_PLACES + 1)):
            if operand.type.name == "DOUBLE":
                # Rounds the digits that the user sees, as row expressions do.
                digits = f"round(TRY_CAST(CAST(_0 AS VARCHAR) AS DECIMAL({MAX_DIGITS}, 20)), {written})"
                return self._fill(f"coalesce(CAST(CAST({digits} AS VARCHAR) AS DOUBLE), _0)", operand.node)
            if self._is_quotient(number) and operand.type.name == "DECIMAL" and not self.marking:
                return self._quotient(number, int(written))
        return self._fill("round(_0, _1)", operand.node, self._visit(places))

    def _cast(self, node: Node) -> Node | None:
        """Deliberate casts become TRY_CAST with a check of our own, which tells them from the engine's in the plan."""
        target = node["type_expr"]
        name = target["type_name"].upper()
        sizes = [size["literal"]["text"] for size in target["children"] if "literal" in size]
        if name in ("FLOAT", "REAL"):
            return self._fill("CAST(_0 AS DOUBLE)", self._visit(node["child"]))
        # The casts inside INTERVAL 1 DAY are the parser's own, and have no place in the text.
        if not target["query_location_length"] or name not in (*INTEGERS, "INT", "DECIMAL", "NUMERIC", *_DATED):
            return None
        source = self._operand(node["child"])
        if name in _DATED:
            if source.type.name != "VARCHAR":
                return node | {"child": source.node}
            converted, fits = f"TRY_CAST(_0 AS {name})", f"regexp_matches(_0, {_ISO_START})"
        else:
            scale = QUOTIENT_PLACES if source.type.scale is None else source.type.scale
            decimal = f"DECIMAL({', '.join(sizes) or f'{MAX_DIGITS}, {scale}'})"
            name = decimal if name in ("DECIMAL", "NUMERIC") else "BIGINT"
            digits = "CAST(_0 AS VARCHAR)" if source.type.name == "DOUBLE" else "_0"
            converted = f"TRY_CAST({digits} AS {name})"
            as_floats = f"CAST(CAST({converted} AS VARCHAR) AS DOUBLE) = TRY_CAST(_0 AS DOUBLE)"
            fits = as_floats if source.type.scale is None else f"{converted} = _0"
        refusal = f"error('CAST cannot turn \"' || CAST(_0 AS VARCHAR) || '\" into {name} exactly')"
        otherwise = "" if node["try_cast"] else f"WHEN _0 IS NOT NULL THEN {refusal}"
        return self._fill(f"CASE WHEN {fits} AND {converted} IS NOT NULL THEN {converted} {otherwise} END", source.node)

    def _set_operation(self, node: Node) -> Node:
        """Gives each column one scale in all the SELECTs that a UNION, INTERSECT or EXCEPT joins."""
        selects: list[tuple[Node, list[Operand]]] = []

        def gathered(part: Node) -> Node:
            if part["type"] == "SET_OPERATION_NODE":
                sides = {key: gathered(part[key]) for key in ("left", "right") if part.get(key)}
                if part.get("children"):
                    sides |= {"children": [gathered(child) for child in part["children"]]}  # type: ignore[dict-item]
                return self._children(part, *sides) | sides
            items = part.get("select_list", [])
            if not items or any(inner.get("class") == "STAR" for inner in walk(items)):
                return dict(self._visit(part))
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


_DATED = ("DATE", "TIMESTAMP", "DATETIME")
