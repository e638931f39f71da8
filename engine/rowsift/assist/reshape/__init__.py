"""Proposing the steps that would make a table tidy.

Each kind of step has a module that lists the ways in which it could apply to the top of the source, and weighs named
pieces of evidence for each. Those with enough points are tried, to see that they work and whether another step follows.
"""

from collections.abc import Iterator

from rowsift.assist.reshape.headings import propose_sections
from rowsift.assist.reshape.lists import propose_splits
from rowsift.assist.reshape.proposal import Reshape
from rowsift.assist.reshape.sample import TableTop, top_of
from rowsift.assist.reshape.sideways import propose_transpose
from rowsift.assist.reshape.wide import propose_unpivots
from rowsift.blocks import Block
from rowsift.errors import RowsiftError

__all__ = ["Reshape", "propose_reshapes"]

# Years, months and numbered columns score this much. A transposed table is unpivoted for nothing less.
_PLAINLY_WIDE = 8


def propose_reshapes(block: Block) -> list[Reshape]:
    """Return the ways to reshape a source that starts with this block, the likeliest first. A tidy table has none."""
    sample = top_of(block)
    if not sample.height:
        return []
    return sorted(_proposals(sample), key=lambda proposal: -proposal.score)


def _proposals(sample: TableTop) -> Iterator[Reshape]:
    alone = [*propose_unpivots(sample), *propose_splits(sample)]
    yield from (proposal for proposal in alone if _tried(proposal, sample) is not None)

    for first in [*propose_sections(sample), *propose_transpose(sample)]:
        reshaped = _tried(first, sample)
        if reshaped is None:
            continue
        yield first
        is_transposed = first.steps[0].do == "transpose"
        for second in propose_unpivots(reshaped):
            is_called_for = second.score >= _PLAINLY_WIDE or not is_transposed
            if is_called_for and _tried(second, reshaped) is not None:
                yield first.followed_by(second)


def _tried(proposal: Reshape, sample: TableTop) -> TableTop | None:
    """Return the sample after the proposal's steps, or None if one of them refuses it."""
    try:
        for step in proposal.steps:
            sample = sample.after(step)
    except RowsiftError:
        return None
    return sample
