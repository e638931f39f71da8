"""Refusing a table that the workbench could not hold."""

import os
from contextlib import suppress
from pathlib import Path

from rowsift.errors import RowsiftError

_GIGABYTE = 2**30
# Tidied and typed copies of the columns, and the results kept for undo, come on top of the text.
_WORKING_FACTOR = 2.2
_NEVER_TOO_LARGE = 8 * 2**20
_CONTAINER_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def refuse_if_too_large(bytes_loaded: int, fraction_read: float) -> None:
    """Judge by the text loaded so far, long before memory runs out."""
    if bytes_loaded < _NEVER_TOO_LARGE:
        return
    whole_text = bytes_loaded / fraction_read if fraction_read else bytes_loaded
    needed = whole_text * _WORKING_FACTOR / _GIGABYTE
    available = _bytes_available() / _GIGABYTE
    if needed > available:
        raise RowsiftError(
            f"The workbench would need about {needed:.1f} GB of memory for this, and has {available:.1f} GB",
            "Make the profile on a part of the file, then use rowsift run, which streams files of any size.",
        )


def _bytes_available() -> float:
    """Return how much memory this process may have in all, counting what it has now."""
    with suppress(KeyError, ValueError):
        return float(os.environ["ROWSIFT_MEMORY_GB"]) * _GIGABYTE
    import psutil

    available = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    for limit_file in _CONTAINER_LIMIT_FILES:
        with suppress(OSError, ValueError):
            available = min(available, int(Path(limit_file).read_text()))
    return float(available)
