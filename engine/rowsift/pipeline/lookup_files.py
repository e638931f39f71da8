"""Reading the other files that a profile names: lists of allowed values, and the tables of lookups."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import Block, Source
from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.records import cells_or_nulls
from rowsift.profile import Column, Lookup, Profile
from rowsift.profile.keys import DROPPABLE_LINES
from rowsift.profile.store import lookup_path
from rowsift.rules.tidying import trimmed
from rowsift.rules.value_lists import ValueList
from rowsift.sources import open_sources
from rowsift.wording import listed, nearest, printable, quoted

_FILES_KEPT = 16


class LookupTable(Struct, frozen=True, eq=False):
    """The columns of another file that a lookup uses, as trimmed text under the lookup's own names for them."""

    inputs: Inputs
    columns: dict[str, pl.Series]
    indexes: dict[Any, Any] = field(default_factory=dict)
    """Kept here by whoever matches rows with it, so that each index is built once."""


def read_lookup_table(profile: Profile, lookup: Lookup, replacement: str | None) -> LookupTable:
    """Read a lookup's file, or the one that this run was given in its place."""
    name = replacement or str(lookup_path(profile, lookup.file).resolve())
    their_names = tuple(dict.fromkeys([*lookup.on.values(), *lookup.bring.values()]))
    return _read_table(name, _file_stamp(name), their_names)


def _file_stamp(name: str) -> tuple[int, int] | None:
    """Return what changes when a file does, so that it is then read again."""
    path = Path(name)
    if not path.is_file():
        return None
    return path.stat().st_mtime_ns, path.stat().st_size


@lru_cache(maxsize=_FILES_KEPT)
def _read_table(name: str, stamp: tuple[int, int] | None, their_names: tuple[str, ...]) -> LookupTable:
    sources = open_sources([name], {}, None, tuple((their_name,) for their_name in their_names))
    pieces: dict[str, list[pl.Series]] = {their_name: [] for their_name in their_names}
    for source in sources:
        blocks = _sound_blocks(source)
        headers = list(dict.fromkeys(header for block in blocks for header in block.names))
        for their_name in their_names:
            header = _find_header(their_name, headers, source)
            pieces[their_name] += [trimmed(cells_or_nulls(block, header)).alias("") for block in blocks]
    columns = {their_name: pl.concat(cells, rechunk=True) for their_name, cells in pieces.items()}
    return LookupTable(Inputs(sources), columns)


def _sound_blocks(source: Source) -> list[Block]:
    """Read a whole source. Raises at a broken line, which may hold the very row that is looked up."""
    blocks = list(source.blocks())
    for block in blocks:
        broken = block.broken.filter(~pl.col("kind").is_in(DROPPABLE_LINES))
        if len(broken):
            line = block.lines[broken["row"][0]]
            raise RowsiftError(f"{_file_name(source)} line {line}: {broken['reason'][0]}", "Correct the lookup file.")
    return blocks


def _file_name(source: Source) -> str:
    return printable(Path(source.info.path).name)


def _find_header(name: str, headers: list[str], source: Source) -> str:
    alike = [header for header in headers if loosely(header) == loosely(name)]
    if name in headers:
        return name
    if len(alike) == 1:
        return alike[0]
    its_headers = listed([quoted(header) for header in headers])
    raise RowsiftError(
        f"{_file_name(source)} has no column {quoted(name)}",
        f"Did you mean {quoted(nearest(name, headers) or '')}? It has {its_headers}.",
    )


def listed_values(profile: Profile, column: Column) -> ValueList:
    """Return the values in the file that a column's `lookup` rule names."""
    name = str(lookup_path(profile, column.get("lookup")).resolve())
    is_text = column.type in ("text", "email") and not column.get("derive")
    return _read_list(name, _file_stamp(name), column.get("lookup_column"), column.spellings, is_text)


@lru_cache(maxsize=_FILES_KEPT)
def _read_list(
    name: str, stamp: tuple[int, int] | None, chosen: str | None, namesakes: tuple[str, ...], is_text: bool
) -> ValueList:
    source = open_sources([name], {})[0]
    blocks = _sound_blocks(source)
    headers = blocks[-1].names
    wanted = set(map(loosely, [chosen] if chosen else namesakes))
    named = [header for header in headers if loosely(header) in wanted]
    if not named and (chosen or len(headers) != 1):
        raise RowsiftError(
            f"which column of {_file_name(source)} is meant?",
            f"Set lookup_column to one of {listed(list(map(quoted, headers)))}.",
        )
    header = named[0] if named else headers[0]
    values = [trimmed(cells_or_nulls(block, header)).alias("") for block in blocks]
    if not named and is_text and source.info.header_line:
        # In a bare list of words, the first looks like a header.
        values.insert(0, pl.Series([header]))
    return ValueList(pl.concat(values, rechunk=True).drop_nulls().unique(maintain_order=True))
