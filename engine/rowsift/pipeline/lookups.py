"""The values of a lookup file."""

from functools import lru_cache
from pathlib import Path

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.profile import Column, Profile
from rowsift.profile.store import lookup_path
from rowsift.rules.tidying import trimmed
from rowsift.sources import open_sources
from rowsift.wording import listed, printable, quoted


def lookup_values(profile: Profile, column: Column) -> tuple[str, ...]:
    path = lookup_path(profile, column.get("lookup"))
    is_text = column.type in ("text", "email") and not column.get("derive")
    return _read(path.resolve(), path.stat().st_mtime_ns, column.get("lookup_column"), column.spellings, is_text)


@lru_cache(maxsize=16)
def _read(path: Path, modified: int, chosen: str | None, namesakes: tuple[str, ...], is_text: bool) -> tuple[str, ...]:
    wanted = set(map(loosely, [chosen] if chosen else namesakes))
    values: list[pl.Series] = []
    for block in open_sources([str(path)], {})[0].blocks():
        if len(block.broken):
            row, _, reason, _ = block.broken.row(0)
            raise RowsiftError(f"{printable(path.name)} line {block.lines[row]}: {reason}", "Correct the lookup file.")
        found = [cells for name, cells in zip(block.names, block.cells, strict=True) if loosely(name) in wanted]
        if not found and (chosen or len(block.names) != 1):
            names = listed(list(map(quoted, block.names)))
            raise RowsiftError(
                f"which column of {printable(path.name)} is meant?", f"Set lookup_column to one of {names}."
            )
        if not found and not values and is_text and block.source.header_line:
            # In a bare list of words, the first looks like a header.
            values.append(pl.Series(block.names))
        values.append(trimmed((found or block.cells)[0]).alias(""))
    return tuple(pl.concat(values).drop_nulls().unique(maintain_order=True))
