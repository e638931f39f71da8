"""Edits on disk: a line that gives the version, then one edit per line, all JSON.

Abridged edits can be very many, so they share the last line, which has a list for each of their fields.
"""

import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import same_file, write_atomically
from rowsift.profile.edits.model import SCHEMA, Edits, digests_of, with_every_field
from rowsift.profile.parsing import check_version, error_context
from rowsift.wording import printable

_FORMAT = "rowsift edits"
# Version 2 adds `part`, `other` and abridged edits. A release that knows only version 1 would apply such edits wrongly.
_NEWEST_VERSION = 2
_OPTIONAL_FIELDS = ("part", "seen", "other")
_WRITTEN_FIELDS = pl.Schema({**SCHEMA, "action": pl.String()})


def edits_text(edits: Edits, **header: object) -> str:
    """Return the text of an edits file. `header` has further fields for its first line."""
    is_abridged = edits.frame["abridged"]
    whole = edits.frame.filter(~is_abridged).drop("digest", "abridged")
    abridged = edits.frame.filter(is_abridged).drop("abridged")
    unused = [name for name in _OPTIONAL_FIELDS if not whole[name].count()]
    fits_version_1 = "part" in unused and "other" in unused and abridged.is_empty()
    version = 1 if fits_version_1 else _NEWEST_VERSION
    first_line: dict[str, object] = {"format": _FORMAT, "version": version, "edits": len(edits)}
    if edits.headers:
        first_line["headers"] = edits.headers
    last_line = ""
    if len(abridged):
        first_line["abridged"] = len(abridged)
        last_line = abridged.select(field.implode() for field in abridged if field.count()).write_ndjson()
    return f"{json.dumps(first_line | header)}\n{whole.drop(unused).write_ndjson()}{last_line}"


def parse_edits(text: str, path: Path) -> tuple[Edits, dict[str, object]]:
    """Return the edits, and the first line's fields."""
    first_line, _, other_lines = text.partition("\n")
    with error_context(str(path)):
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
    if header.get("abridged"):
        lines, _, last_line = lines.rstrip().rpartition("\n")
        frame = pl.concat([_read_whole_edits(lines), _read_abridged_edits(last_line)])
    else:
        frame = _read_whole_edits(lines)
    # Decoding raises if a record is not JSON.
    for records in (frame["record"], frame["other"].struct.field("record")):
        records.str.json_decode(pl.Struct({"_raw": pl.String}))

    action = pl.col("action")
    names_a_record = pl.col("record").str.starts_with("{") & (pl.col("occurrence") > 0)
    names_a_record &= pl.col("digest").is_not_null()
    has_its_column = pl.col("column").is_not_null() | ~action.is_in(["set", "accept"])
    has_its_other = pl.col("other").struct.field("digest").is_not_null() | ~action.is_in(["merge", "distinct"])
    whole_edits = frame.filter(names_a_record & action.is_not_null() & has_its_column & has_its_other)
    if not len(whole_edits) == len(frame) == header["edits"]:
        raise ValueError
    return Edits(frame, tuple(str(name) for name in header.get("headers", ())))


def _read_whole_edits(lines: str) -> pl.DataFrame:
    if not lines.strip():
        return SCHEMA.to_frame()
    frame = pl.read_ndjson(io.StringIO(lines), schema=_WRITTEN_FIELDS)
    return frame.with_columns(digests_of(frame["record"]), abridged=False).cast(SCHEMA)


def _read_abridged_edits(line: str) -> pl.DataFrame:
    lists = pl.read_ndjson(io.StringIO(line), schema={name: pl.List(dtype) for name, dtype in _WRITTEN_FIELDS.items()})
    fields = pl.DataFrame([field[0].alias(field.name) for field in lists if field.count()])
    return with_every_field(fields.with_columns(abridged=True))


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
