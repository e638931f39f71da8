"""A query's result on standard output."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from rowsift.batches import Cells
from rowsift.cli import console
from rowsift.pipeline.query import write_frame
from rowsift.sinks import Destination
from rowsift.wording import printable

_MOST_ROWS = 200


def print_frame(frame: pl.DataFrame, verbatim: bool) -> list[str]:
    """A table for a person, or CSV for a program. Returns notes for standard error."""
    if not sys.stdout.isatty():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "result.csv")
            notes = write_frame(frame, Destination(str(path), verbatim=verbatim))
            console.out(path.read_bytes().decode())
        return notes
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name, dtype in frame.schema.items():
        table.add_column(Text(printable(name)), justify="right" if dtype.is_numeric() else "left", overflow="fold")
    for row in zip(*(Cells(column).text for column in frame.head(_MOST_ROWS)), strict=True):
        table.add_row(*(Text(printable(text or "")) for text in row))
    Console().print(table)
    return (
        [f"The first {_MOST_ROWS} of {len(frame):,} rows. Add -o for all of them."] if len(frame) > _MOST_ROWS else []
    )
