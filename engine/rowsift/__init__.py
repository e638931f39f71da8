"""Clean messy data exports by a profile of rules.

>>> import rowsift
>>> cleaned = rowsift.clean("orders.csv", "orders.toml")
>>> cleaned.clean, cleaned.rejected, cleaned.summary.counts
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rowsift.api import Cleaned, clean, diff, query, run, suggest_profile
    from rowsift.compare import Comparison
    from rowsift.errors import RowsiftError
    from rowsift.pipeline.summary import LimitError, Summary
    from rowsift.profile import Profile, load_profile, parse_profile, save_profile

__all__ = [
    "Cleaned",
    "Comparison",
    "LimitError",
    "Profile",
    "RowsiftError",
    "Summary",
    "clean",
    "diff",
    "load_profile",
    "parse_profile",
    "query",
    "run",
    "save_profile",
    "suggest_profile",
]

# Where the public names are, the quickest to import first.
_MODULES = ("rowsift.errors", "rowsift.profile", "rowsift.pipeline.summary", "rowsift.api")


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that a command loads only what it needs."""
    if name in __all__:
        for module in map(import_module, _MODULES):
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'rowsift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
