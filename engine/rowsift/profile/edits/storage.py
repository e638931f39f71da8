"""Edits on disk: a line that gives the version, then one edit per line, all JSON."""

import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import same_file, write_atomically
from rowsift.profile.edits.model import ACTIONS, SCHEMA, Edits
from rowsift.profile.parsing import check_version, located
from rowsift.wording import printable

_FORMAT = "rowsift edits"
# Version 2 adds `part` and `other`. A release that knows only version 1 would apply such edits wrongly.
_NEWEST_VERSION = 2
_OPTIONAL_FIELDS = ("part", "seen", "other")


def edits_text(edits: Edits, **header: object) -> str:
    """Return the text of an edits file. `header` has further fields for its first line."""
    unused = [name for name in _OPTIONAL_FIELDS if not edits.frame[name].count()]
    version = 1 if "part" in unused and "other" in unused else _NEWEST_VERSION
    first_line: dict[str, object] = {"format": _FORMAT, "version": version, "edits": len(edits)}
    if edits.headers:
        first_line["headers"] = edits.headers
    return f"{json.dumps(first_line | header)}\n{edits.frame.drop(unused).write_ndjson()}"


def parse_edits(text: str, path: Path) -> tuple[Edits, dict[str, object]]:
    """Return the edits, and the first line's fields."""
    first_line, _, other_lines = text.partition("\n")
    with located(str(path)):
        try:
            header = json.loads(first_line)
            return _checked_edits(header, other_lines), header
        except (ValueError, KeyError, TypeError, RecursionError, pl.exceptions.PolarsError):
            raise RowsiftError(
                "it is damaged, or holds no rowsift edits", "Save the edits again from the workbench."
            ) from None


def _checked_edits(header: Any, lines: str) -> Edits:
    """Raises ValueError, or whatever reading it raises, unless every line is a whole edit."""
    if header["format"] != _FORMAT:
        raise ValueError
    check_version(header["version"], _NEWEST_VERSION)
    frame = pl.read_ndjson(io.StringIO(lines), schema=SCHEMA) if lines.strip() else SCHEMA.to_frame()
    # Decoding raises if a record is not JSON.
    for records in (frame["record"], frame["other"].struct.field("record")):
        records.str.json_decode(pl.Struct({"_raw": pl.String}))

    action = pl.col("action")
    names_a_record = pl.col("record").str.starts_with("{") & (pl.col("occurrence") > 0)
    has_its_column = pl.col("column").is_not_null() | ~action.is_in(["set", "accept"])
    has_its_other = pl.col("other").struct.field("record").is_not_null() | ~action.is_in(["merge", "distinct"])
    whole_edits = frame.filter(names_a_record & action.is_in(list(ACTIONS)) & has_its_column & has_its_other)
    if not len(whole_edits) == len(frame) == header["edits"]:
        raise ValueError
    return Edits(frame, tuple(str(name) for name in header.get("headers", ())))


def load_edits(path: str | Path) -> Edits:
    if "://" in str(path):
        raise RowsiftError("Edits are in a file, not at a URL", "Download the file first.")
    edits, _ = parse_edits(read_text(Path(path)), Path(path))
    return edits


def save_edits(edits: Edits, path: str | Path, sources: Iterable[str] = ()) -> None:
    """Write an edits file. `sources` are files that it may not replace."""
    if any(same_file(path, source) for source in sources):
        raise RowsiftError(f"{printable(str(path))} is a source", "Choose another name for the edits.")
    write_atomically(Path(path), edits_text(edits).encode())
