"""How much memory a table will take: whether its text should be packed, and whether it can be held at all."""

import os
from contextlib import suppress
from pathlib import Path

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.packing import Packed, Stored

_GIGABYTE = 2**30
# Besides its text, each cell of a Polars series takes this many bytes.
_BYTES_PER_CELL = 16
# Tidied and typed copies of the columns, and the results kept for undo, come on top of the text.
_WORKING_FACTOR = 2.2
_WORKING_FACTOR_WHEN_PACKED = 2.6
# Until this much is needed, too little has been seen to refuse a table by.
_BYTES_THAT_TELL = 16 * 2**20
# Packed text makes each change a little slower, so a table that needs less than this is left as it is.
_MOST_BYTES_UNPACKED = _GIGABYTE
_CONTAINER_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class MemoryEstimate:
    """Judges the whole table by the blocks loaded so far, long before memory runs out."""

    def __init__(self) -> None:
        self.calls_for_packing = False
        """Whether the blocks that are still to come should be packed."""
        self._bytes_so_far = 0.0

    def add(self, block: Block, fraction_read: float) -> None:
        """Count one more block. Raises RowsiftError if the table is not going to fit."""
        self._bytes_so_far += sum(map(_bytes_needed, block.stored.values()))
        needed = self._bytes_so_far / fraction_read if fraction_read else self._bytes_so_far
        if needed > _MOST_BYTES_UNPACKED and not self.calls_for_packing:
            self.calls_for_packing = True
        elif self._bytes_so_far > _BYTES_THAT_TELL:
            _refuse_if_too_large(needed)


def _bytes_needed(cells: Stored) -> float:
    if isinstance(cells, Packed):
        return cells.estimated_size() * _WORKING_FACTOR_WHEN_PACKED
    return (cells.estimated_size() + _BYTES_PER_CELL * len(cells)) * _WORKING_FACTOR


def _refuse_if_too_large(bytes_needed: float) -> None:
    needed = bytes_needed / _GIGABYTE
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
