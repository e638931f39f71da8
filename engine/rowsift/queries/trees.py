"""Reading the nodes of the engine's syntax tree."""

from rowsift.queries.engine import Node

_SPELLED_OUT = {"TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ"}


def called(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def arguments_of(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call["arguments"]]


def with_arguments(call: Node, *arguments: Node) -> Node:
    return call | {"alias": "", "arguments": [{"name": "", "expression": argument} for argument in arguments]}


def cast_type(cast: Node) -> str:
    name = str(cast["type_expr"]["type_name"]).upper()
    return _SPELLED_OUT.get(name, name)


def written_text(node: Node) -> str | None:
    literal = node.get("literal") or {}
    return str(literal["text"]) if literal.get("kind") == "STRING" else None
