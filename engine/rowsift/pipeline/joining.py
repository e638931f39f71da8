"""Joining small sources into one block, because a block costs as much to evaluate as thousands of rows.

Each source must still come out as it would alone. Rules that follow a source from row to row prevent joining. The
evaluator settles each source's conventions by its own values, and if they differ, the next pass reads them apart.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby, islice

from rowsift.blocks import SourceInfo
from rowsift.pipeline.control_totals import TOTAL
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.placing import is_rejects_file, joined_block
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.records import SourceBlock
from rowsift.structs import replace

_MOST_ROWS_OF_A_SMALL_SOURCE = 2_000
# One source that is spelled unlike the others slows down all that were joined with it.
_MOST_SOURCES_JOINED = 50
_RULES_THAT_FOLLOW_A_SOURCE = ("fill_down", "matches_total", "running_total_of")


def allows_joining(plan: Plan) -> bool:
    """Whether every rule gives the same result however the rows are divided among the sources."""
    columns = chain.from_iterable(plan.columns_by_layout.values())
    follows_a_source = any(column.column.get(key) for column in columns for key in _RULES_THAT_FOLLOW_A_SOURCE)
    return not follows_a_source


def join_small_sources(blocks: Iterable[SourceBlock], inputs: Inputs, apart: Collection[int]) -> Iterator[SourceBlock]:
    """Return the same records, with each run of small sources of one kind as one block. Those `apart` stay so."""
    waiting: list[SourceBlock] = []
    for source, group in groupby(blocks, key=lambda source_block: source_block.source):
        its_blocks = iter(group)
        first = next(its_blocks)
        may_join = source not in apart and _is_small(first) and _is_ordinary(first, inputs)
        # Only a source that comes in one block is joined.
        second = list(islice(its_blocks, 1)) if may_join else []
        may_join = may_join and not second
        if waiting and not (may_join and _are_alike(waiting[0], first, inputs)):
            yield _joined(waiting)
            waiting = []
        if may_join:
            waiting.append(first)
        else:
            yield from chain([first], second, its_blocks)
        if len(waiting) == _MOST_SOURCES_JOINED:
            yield _joined(waiting)
            waiting = []
    if waiting:
        yield _joined(waiting)


def _is_small(source_block: SourceBlock) -> bool:
    return 0 < source_block.block.height <= _MOST_ROWS_OF_A_SMALL_SOURCE


def _is_ordinary(source_block: SourceBlock, inputs: Inputs) -> bool:
    """Whether it has neither a total to add up to, nor the conventions that a rejects file brings with it."""
    broken = source_block.block.broken
    has_total = len(broken) > 0 and TOTAL in broken["kind"]
    return not has_total and not is_rejects_file(inputs.sources[source_block.source])


def _are_alike(first: SourceBlock, other: SourceBlock, inputs: Inputs) -> bool:
    has_same_header = inputs.headers[first.source].names == inputs.headers[other.source].names
    has_same_columns = has_same_header and first.block.names == other.block.names
    return has_same_columns and _how_it_is_read(first.block.source) == _how_it_is_read(other.block.source)


def _how_it_is_read(info: SourceInfo) -> SourceInfo:
    return replace(info, path="", encoding=None, notes=(), learned=(), tables=())


def _joined(parts: list[SourceBlock]) -> SourceBlock:
    if len(parts) == 1:
        return parts[0]
    return replace(parts[0], block=joined_block(parts), parts=tuple(parts))
