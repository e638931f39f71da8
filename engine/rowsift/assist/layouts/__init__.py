"""Making one table of sources whose columns differ.

`model` says which column of each source goes where, `proposing` makes a first guess at that by names and values, and
`writing` turns it into a profile.
"""

from rowsift.assist.layouts.model import Combination, Feed, SourceColumn, SourceGroup, Term
from rowsift.assist.layouts.proposing import propose_combination
from rowsift.assist.layouts.writing import combined_profile, with_room_for

__all__ = [
    "Combination",
    "Feed",
    "SourceColumn",
    "SourceGroup",
    "Term",
    "combined_profile",
    "propose_combination",
    "with_room_for",
]
