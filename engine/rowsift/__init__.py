"""Clean messy data exports by a profile of rules.

>>> import rowsift
>>> cleaned = rowsift.clean("orders.csv", "orders.toml")
>>> cleaned.clean, cleaned.rejected, cleaned.summary.counts
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rowsift.api import (
        Cleaned,
        LimitError,
        Profile,
        RowsiftError,
        Summary,
        clean,
        load_profile,
        parse_profile,
        query,
        run,
        save_profile,
        suggest_profile,
    )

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
    return getattr(import_module("rowsift.api"), name)
