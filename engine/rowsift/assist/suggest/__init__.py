"""Proposing a profile from the data: a draft from the top of each source, revised once the whole has been read."""

from rowsift.assist.suggest.contract import with_conventions
from rowsift.assist.suggest.revision import Suggestion
from rowsift.assist.suggest.sample import sample_of

__all__ = ["Suggestion", "sample_of", "with_conventions"]
