"""Ties the names in a parsed query to the tables and columns it may see."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from rowsift.errors import RowsiftError
from rowsift.expressions.names import find_column, suggestion
from rowsift.queries.engine import Engine, Node, walk
from rowsift.wording import listed, quoted

_SOURCES = {"BASE_TABLE", "JOIN", "SUBQUERY", "EXPRESSION_LIST", "EMPTY"}


def engine_names(names: Iterable[str]) -> dict[str, str]:
    """What the engine calls each column: it ignores case, and takes no name that is empty or holds a NUL."""
    chosen: dict[str, str] = {}
    taken = {""}
    for name in dict.fromkeys(names):
        spelled = name.replace("\0", " ")
        while spelled.lower() in taken:
            spelled += "\N{WORD JOINER}"
        taken.add(spelled.lower())
        chosen[name] = spelled
    return chosen


def check_sources(tree: object, tables: Collection[str], bare: Collection[str]) -> None:
    """The guard's rule again, on the engine's own reading, where it is known which CTEs are in scope.

    The `bare` tables have no columns, which the engine cannot hold.
    """
    if isinstance(tree, list):
        for item in tree:
            check_sources(item, tables, bare)
    if not isinstance(tree, dict):
        return
    for cte in tree.get("cte_map", {}).get("map", []):
        check_sources(cte["value"], tables, bare)
        tables = [*tables, cte["key"]]
    if "cte_name" in tree:
        tables = [*tables, tree["cte_name"]]
    # Only a source of rows can be sampled, and a SELECT.
    if "sample" in tree and "select_list" not in tree:
        path = ".".join(tree.get("qualified_name", {}).get("path", [tree["type"]]))
        is_known = tree["type"] != "BASE_TABLE" or path.lower() in [table.lower() for table in tables]
        if not is_known and path.lower() in bare:
            cause = f"The table {quoted(path)} has no columns: the sources have no records, or every column is excluded"
            raise RowsiftError(cause, "Check that they are complete.")
        if tree["type"] not in _SOURCES or not is_known:
            raise RowsiftError(f"There is no table {quoted(path)}", f"A query sees {listed(list(tables))}.")
    check_sources([child for key, child in tree.items() if key != "cte_map"], tables, bare)


def bind_columns(query: Node, columns: Mapping[str, str], engine: Engine, excluded: Sequence[str]) -> None:
    """Respells each column as the engine knows it, and names each result column before anything rewrites it."""
    nodes = list(walk(query))
    aliases = {node["alias"].lower() for node in nodes if "class" in node and node["alias"]}
    aliases |= {name.lower() for n in nodes for key in ("aliases", "column_name_alias") for name in n.get(key, [])}
    qualifiers = {
        node[key].lower() for node in nodes if "sample" in node for key in ("alias", "table_name") if key in node
    }
    items = [item for node in nodes for item in node.get("select_list", [])]
    # In `sum(unit_price) AS unit_price`, the inner name means a column, not the alias.
    defining = {id(node): item["alias"].lower() for item in items if item["alias"] for node in walk(item)}
    for item in items:
        if not item["alias"] and item["class"] not in ("COLUMN_REF", "STAR"):
            item["alias"] = engine.expression_text(item).replace("count_star()", "count(*)")

    def bound(name: str, own_alias: str = "") -> str:
        is_alias = name.lower() in aliases
        if is_alias and name not in columns and name.lower() != own_alias:
            return name
        found = find_column(name, list(columns))
        if found is None and not is_alias:
            if left_out := find_column(name, excluded):
                raise RowsiftError(f"The profile excludes the column {quoted(left_out)}", "Keep it there to query it.")
            remedy = suggestion(name, [*columns, *sorted(aliases)], "Check its spelling.", at_least=60)
            raise RowsiftError(f"Unknown column {quoted(name)}", remedy)
        return name if found is None else columns[found]

    for node in nodes:
        if node.get("class") == "COLUMN_REF":
            parts = node["column_names"]
            table = parts[:1] if len(parts) > 1 and parts[0].lower() in qualifiers else []
            node["column_names"] = [*table, bound(".".join(parts[len(table) :]), defining.get(id(node), ""))]
        for key in ("using_columns", "exclude_list"):
            if key in node:
                node[key] = [bound(name) for name in node[key]]
