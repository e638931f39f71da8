"""Clean messy data exports by a profile of rules.

>>> import rowsift
>>> cleaned = rowsift.clean("orders.csv", "orders.toml")
>>> cleaned.clean, cleaned.rejected, cleaned.summary.counts
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rowsift.api import Cleaned, clean, query, run, suggest_profile
    from rowsift.errors import RowsiftError
    from rowsift.pipeline.summary import LimitError, Summary
    from rowsift.profile import Profile, load_profile, parse_profile, save_profile

__all__ = [
    "Cleaned",
    "LimitError",
    "Profile",
    "RowsiftError",
    "Summary",
    "clean",
    "load_profile",
    "parse_profile",
    "query",
    "run",
    "save_profile",
    "suggest_profile",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a command imports only what it needs.
    if name not in __all__:
        raise AttributeError(f"module 'rowsift' has no attribute {name!r}")
    modules = (import_module(f"rowsift.{home}") for home in ("errors", "profile", "pipeline.summary", "api"))
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
