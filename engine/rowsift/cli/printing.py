"""Printing a table of results on standard output."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from rowsift.batches import Cells
from rowsift.cli import console
from rowsift.sinks import Destination, write_frame
from rowsift.wording import printable

_MOST_ROWS_SHOWN = 200


def print_frame(frame: pl.DataFrame, *, verbatim: bool = False) -> list[str]:
    """Print a table for a person, or CSV for a program. Returns notes for standard error."""
    if sys.stdout.isatty():
        return _print_table(frame)
    return _print_csv(frame, verbatim)


def _print_csv(frame: pl.DataFrame, verbatim: bool) -> list[str]:
    # Going through a file gives the very bytes that -o would write.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "result.csv")
        notes = write_frame(frame, Destination(str(path), verbatim=verbatim))
        console.out(path.read_bytes().decode())
    return notes


def _print_table(frame: pl.DataFrame) -> list[str]:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name, dtype in frame.schema.items():
        table.add_column(Text(printable(name)), justify="right" if dtype.is_numeric() else "left", overflow="fold")
    columns = [Cells(column).text.fill_null("") for column in frame.head(_MOST_ROWS_SHOWN)]
    for row in zip(*columns, strict=True):
        table.add_row(*(Text(printable(text)) for text in row))
    Console().print(table)

    if len(frame) > _MOST_ROWS_SHOWN:
        return [f"The first {_MOST_ROWS_SHOWN} of {len(frame):,} rows. Add -o for all of them."]
    return []
