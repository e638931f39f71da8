"""Cutting a block short before the steps that make many rows of each of its records."""

import math
from collections.abc import Iterator, Sequence

import polars as pl

from rowsift.blocks import Block
from rowsift.steps.declaration import Step
from rowsift.structs import replace

# About as many rows as a block of a plain table has.
MOST_ROWS_MADE = 300_000


def in_pieces(block: Block, steps: Sequence[Step]) -> Iterator[Block]:
    """Return the block in pieces that the steps will not turn into many more rows than a block should have."""
    growth = math.prod(_rows_per_record(block, step) for step in steps)
    size = max(1, int(MOST_ROWS_MADE / growth))
    if growth == 1 or block.height <= size or any(step.do == "transpose" for step in steps):
        yield block
        return
    for start in range(0, block.height, size):
        yield rows_of(block, start, start + size)


def _rows_per_record(block: Block, step: Step) -> float:
    """About how many rows a step makes of each record."""
    if step.do == "unpivot":
        return max(1, len(block.names))
    if step.do != "split_rows" or not block.height:
        return 1
    # A list that an earlier step makes, or that is named loosely, may be in any column.
    named = block.under(step.settings["column"])
    lists = block.cells if named is None else [named]
    separators = sum(cells.str.count_matches(step.settings["on"], literal=True).sum() for cells in lists)
    return 1 + float(separators) / block.height


def rows_of(block: Block, start: int, stop: int) -> Block:
    """Return some of a block's rows. A skipped line goes with the row below it, or else with the last."""
    reaches_end = stop >= block.height
    line_before = block.lines[start - 1] if start else 0
    skipped = [line for line in block.skipped if line.line > line_before]
    if not reaches_end:
        last_line = block.lines[stop - 1]
        skipped = [line for line in skipped if line.line <= last_line]
    broken = block.broken.filter(pl.col("row").is_between(start, stop, closed="left"))
    return replace(
        block,
        cells=tuple(cells[start:stop] for cells in block.cells),
        lines=block.lines[start:stop],
        broken=broken.with_columns(pl.col("row") - start),
        skipped_lines=0 if start else block.skipped_lines,
        skipped=tuple(skipped),
        is_last=block.is_last and reaches_end,
        stated_empty={key: mask[start:stop] for key, mask in block.stated_empty.items()},
    )
