"""Finding rows that are probably the same person, company or thing, with no labels and nothing to configure.

A search goes through these modules in turn: `columns`, `coding`, `candidates`, `comparing`, `weighing`, `relatives` and
`linking`. `finder` runs them. They bring in NumPy, so import this package only where it is used.
"""

from rowsift.assist.duplicates.finder import DEFAULT_CUT, LOWEST_CUT, Duplicates, Group, find_duplicates

__all__ = [
    "DEFAULT_CUT",
    "LOWEST_CUT",
    "Duplicates",
    "Group",
    "find_duplicates",
]
