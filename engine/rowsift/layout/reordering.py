"""A header that comes again with its names in other places, as when unlike exports are joined end to end."""

from collections.abc import Sequence

import polars as pl

from rowsift.layout.cells import filled, look
from rowsift.names import loosely


class Reorderings:
    def __init__(self, header: Sequence[str], value_positions: Sequence[int] = ()) -> None:
        self._keys = [loosely(cell.strip()) for cell in header]
        self._names = set(self._keys) - {""}
        # Among words alone, single letters are as likely to be answers or grades.
        shortest = 1 if value_positions else 2
        self._words = {name for name in self._names if len(name) >= shortest and look(name) == "text"}
        named = [at for at, key in enumerate(self._keys) if key]
        self._probe = next((at for at in value_positions if at in named), named[0] if named else 0)
        self._is_over_values = self._probe in value_positions
        cases = {spell(name) for name in filled(header) for spell in (str, str.lower, str.upper, str.title)}
        self._spellings = sorted({*header, *cases, *(f"\ufeff{name}" for name in cases)} - {""})

    def is_one(self, cells: Sequence[str]) -> bool:
        """Whether a row has all the names, or mostly names where values belong, and one in another column."""
        keys = [loosely(cell.strip()) for cell in cells]
        words = self._words.intersection(keys)
        is_mostly_names = self._is_over_values and len(words) > 1 and 2 * len(words) > len(filled(keys))
        is_header = set(keys) - {""} == self._names or is_mostly_names
        has_moved = any(key in self._names and self._keys[at : at + 1] != [key] for at, key in enumerate(keys))
        return bool(words) and is_header and has_moved

    def among(self, rows: pl.DataFrame) -> list[int]:
        """The lines of those in a frame of cells and `line`. One column rules out nearly every row."""
        if not self._words:
            return []
        probe = rows[:, self._probe]
        # Digits sort before words, and comparing is far cheaper than looking up.
        index = (probe >= self._spellings[0]).arg_true() if self._is_over_values else None
        is_name = (probe if index is None else probe[index]).is_in(self._spellings)
        if not is_name.any():
            return []
        found = (rows if index is None else rows[index]).filter(is_name).select(pl.col(pl.String).fill_null(""), "line")
        kinds = found.group_by(pl.exclude("line")).agg("line")
        return sorted(line for *cells, lines in kinds.iter_rows() if self.is_one(cells) for line in lines)
