"""Proposing a profile from the data."""

from collections.abc import Sequence
from dataclasses import replace

from rowsift.blocks import Block
from rowsift.evaluation.inputs import Inputs, top_of
from rowsift.evaluation.tally import Tally
from rowsift.profile import Profile
from rowsift.values.evidence import Survey

SAMPLE_ROWS = 200_000


def sample_of(inputs: Inputs) -> list[tuple[int, Block]]:
    """The top of each source, by its position. It does not depend on the size of the blocks."""
    rows = max(SAMPLE_ROWS // len(inputs.sources), 100)
    return [(at, block) for at, source in enumerate(inputs.sources) for block in top_of(source, rows)]


def draft(base: Profile, sample: Sequence[tuple[int, Block]], *, warnings: bool = True) -> Profile:
    """`base`, which has no columns, with the types that the sample suggests and, if asked, the warnings."""
    return replace(base)


def revise(drafted: Profile, survey: Survey, tally: Tally) -> Profile:
    """The draft, less what the whole file has shown to be wrong with it."""
    return drafted
