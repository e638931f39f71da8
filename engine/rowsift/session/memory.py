"""Refusing a table that the workbench could not hold."""

import os
from contextlib import suppress
from pathlib import Path

from rowsift.errors import RowsiftError

# Tidied and typed copies of the columns, and the results kept for undo, come on top of the text.
_WORKING_FACTOR = 2.2
_NEVER_TOO_LARGE = 8 * 2**20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def refuse_if_too_large(loaded: int, fraction_read: float) -> None:
    """Judge by the bytes of text loaded so far, long before memory runs out."""
    if loaded < _NEVER_TOO_LARGE:
        return
    needed, room = loaded / (fraction_read or 1) * _WORKING_FACTOR, _room()
    if needed > room:
        raise RowsiftError(
            f"The workbench would need about {needed / 2**30:.1f} GB of memory for this, and has {room / 2**30:.1f} GB",
            "Make the profile on a part of the file, then use rowsift run, which streams files of any size.",
        )


def _room() -> float:
    with suppress(KeyError, ValueError):
        return float(os.environ["ROWSIFT_MEMORY_GB"]) * 2**30
    import psutil

    room = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            room = min(room, int(Path(limit).read_text()))
    return float(room)
