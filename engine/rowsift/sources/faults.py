"""Why a record did not parse."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from rowsift.blocks import BROKEN_SCHEMA
from rowsift.errors import RowsiftError
from rowsift.wording import counted


class Fault(NamedTuple):
    """A broken record."""

    kind: str
    """A short name that does not change, such as "too short"."""
    reason: str
    raw: str
    cells: Sequence[str] = ()
    """The cells that it did split into, if any."""

    def as_error(self) -> RowsiftError:
        return RowsiftError(f"the record {self.reason}", "Correct it and try again.")


def broken_frame(rows: Sequence[int] | pl.Series, faults: Sequence[Fault]) -> pl.DataFrame:
    """The faults at these rows of a block, as `Block.broken` holds them."""
    if not faults:
        return BROKEN_SCHEMA.to_frame()
    kinds, reasons, raws, _ = zip(*faults, strict=True)
    return pl.DataFrame({"row": rows, "kind": kinds, "reason": reasons, "raw": raws}, BROKEN_SCHEMA)


def bad_encoding(encoding: str, raw: str) -> Fault:
    return Fault("bad encoding", f"has bytes that are not {encoding}; set encoding if the file has another", raw)


def bad_quote(raw: str) -> Fault:
    return Fault("bad quote", "has a quote that is not closed, or one in a quoted cell that is not doubled", raw)


def wrong_width(cells: Sequence[str], width: int, raw: str) -> Fault:
    kind = "too short" if len(cells) < width else "too long"
    # The garbage collector stops tracking a tuple of strings, which matters when there are very many.
    return Fault(kind, _wrong_width_reason(len(cells), width), raw, tuple(cells))


@lru_cache(maxsize=256)
def _wrong_width_reason(count: int, width: int) -> str:
    return f"has {counted(count, 'cell')} instead of {width}"


def stray_cell(cells: Sequence[str], position: int, raw: str) -> Fault:
    return Fault("too long", f"has a value in cell {position + 1}, outside the table's columns", raw, cells)


def across_cut(cut: int, raw: str, cells: Sequence[str]) -> Fault:
    return Fault("not aligned", f"has a value that runs across the column edge after character {cut}", raw, cells)
