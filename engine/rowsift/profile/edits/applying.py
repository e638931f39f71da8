"""Applying edits to a block."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import polars as pl

from rowsift.blocks import Block, Source
from rowsift.errors import RowsiftError
from rowsift.series import mask_of, nulls, with_rows


@dataclass(frozen=True, eq=False)
class Edited:
    original: Block
    block: Block
    dropped: pl.Series | None = None
    waived: Mapping[tuple[str, str], pl.Series] = field(default_factory=dict)
    """By column and rule, the rows that were accepted although they fail it."""
    applied: int = 0


def apply_edits(block: Block, source: Source, edits: pl.DataFrame, before: Block | None = None) -> Edited:
    """`edits` has a row, action, column and value. A column that comes out as in `before` is shared with it."""
    if edits.is_empty():
        return Edited(block, block)
    of_kind = {action: group for (action,), group in edits.sort("row").partition_by("action", as_dict=True).items()}
    none = edits.clear()
    sets = [of_kind.get("set", none).select("row", "column", "value")]
    mended = []
    for row, raw in of_kind.get("repair", none).select("row", "value").rows():
        with suppress(RowsiftError):
            cells = [(row, name, value) for name, value in source.parse_record(raw or "").items()]
            sets.insert(0, pl.DataFrame(cells, sets[-1].schema, orient="row"))
            mended.append(row)
    edited = _with_cells(block, pl.concat(sets), before)
    if mended:
        edited = replace(edited, broken=block.broken.filter(~pl.col("row").is_in(mended)))
    dropped = mask_of(block.height, of_kind["drop"]["row"]) if "drop" in of_kind else None
    accepted = of_kind.get("accept", none).partition_by("column", "value", as_dict=True)
    waived = {(column, rule): mask_of(block.height, group["row"]) for (column, rule), group in accepted.items()}
    return Edited(block, edited, dropped, waived, len(edits) - len(of_kind.get("repair", none)) + len(mended))


def _with_cells(block: Block, sets: pl.DataFrame, before: Block | None) -> Block:
    if sets.is_empty():
        return block
    columns = dict(zip(block.names, block.cells, strict=True))
    earlier = dict(zip(before.names, before.cells, strict=True)) if before else {}
    for (name,), group in sets.partition_by("column", as_dict=True).items():
        latest = group.unique("row", keep="last").sort("row")
        cells = with_rows(columns.get(name, nulls(block.height)), latest["row"], latest["value"].replace("", None))
        columns[name] = earlier[name] if name in earlier and earlier[name].equals(cells) else cells
    return replace(block, names=tuple(columns), cells=tuple(columns.values()))
