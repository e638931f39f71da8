"""Edits on disk: a line that gives the version, then one edit per line, all JSON."""

import io
import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import same_file, write_atomically
from rowsift.profile.edits.model import ACTIONS, SCHEMA, Edits
from rowsift.profile.parsing import check_version, located
from rowsift.wording import printable

VERSION = 1


def edits_text(edits: Edits, **header: object) -> str:
    first_line = json.dumps({"format": "rowsift edits", "version": VERSION, "edits": len(edits), **header})
    return f"{first_line}\n{edits.frame.write_ndjson()}"


def parse_edits(text: str, path: Path) -> tuple[Edits, dict[str, object]]:
    """The edits, and the first line's fields."""
    first_line, _, rest = text.partition("\n")
    with located(str(path)):
        try:
            header = json.loads(first_line)
            if header["format"] != "rowsift edits":
                raise ValueError
            check_version(header["version"], VERSION)
            frame = pl.read_ndjson(io.StringIO(rest), schema=SCHEMA) if rest.strip() else SCHEMA.to_frame()
            frame["record"].str.json_decode(pl.Struct({"_raw": pl.String}))
            action = pl.col("action")
            named = pl.col("column").is_not_null() | action.is_in(["drop", "repair"])
            whole = pl.col("record").str.starts_with("{") & (pl.col("occurrence") > 0) & action.is_in(list(ACTIONS))
            if len(frame.filter(whole & named)) != len(frame) or len(frame) != header["edits"]:
                raise ValueError
        except (ValueError, KeyError, TypeError, RecursionError, pl.exceptions.PolarsError):
            raise RowsiftError(
                "it is damaged, or holds no rowsift edits", "Save the edits again from the workbench."
            ) from None
    return Edits(frame), header


def load_edits(path: str | Path) -> Edits:
    if "://" in str(path):
        raise RowsiftError("Edits are in a file, not at a URL", "Download the file first.")
    return parse_edits(read_text(Path(path)), Path(path))[0]


def save_edits(edits: Edits, path: str | Path, sources: Iterable[str] = ()) -> None:
    """`sources` are files that it may not replace."""
    if any(same_file(path, source) for source in sources):
        raise RowsiftError(f"{printable(str(path))} is a source", "Choose another name for the edits.")
    write_atomically(Path(path), edits_text(edits).encode())
