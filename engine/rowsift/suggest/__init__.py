"""Proposing a profile from the data: a draft from the top of each source, revised once the whole has been read."""

from collections.abc import Sequence

from rowsift.blocks import Block
from rowsift.profile import Profile
from rowsift.suggest.proposal import profile_of
from rowsift.suggest.revision import revise
from rowsift.suggest.sample import gathered, sample_of
from rowsift.suggest.suspicions import with_warnings
from rowsift.suggest.types import propose_types


def draft(base: Profile, sample: Sequence[tuple[int, Block]], *, warnings: bool = True) -> Profile:
    """`base`, which has no columns, with the types that the sample suggests and, if asked, the warnings."""
    typed = propose_types(gathered(sample))
    return profile_of(base, with_warnings(typed) if warnings else [one.proposal for one in typed])


__all__ = ["draft", "revise", "sample_of"]
