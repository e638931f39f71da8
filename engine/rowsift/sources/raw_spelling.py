"""How the raw text of a broken record is spelled. A rejects file says so after the reason, for reading it again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rowsift.blocks import SourceInfo
from rowsift.sources.delimited.dialect import Dialect, is_spaces

_STATED = re.compile(
    r"(?s)(?: \(delimiter '(.+?)'\))?(?: \(quote '(.?)'\))?(?: \(escape '(.)'\))?(?: \(columns ([0-9 ]+)\))?$"
)
_TAB = "\\t"


class Spelling(NamedTuple):
    delimiter: str = ","
    quote: str = '"'
    escape: str = ""
    columns: tuple[int, ...] = ()
    """Each cell's column in the rejects file, from 1, or 0 in an empty margin. Left out if they are all, in order."""

    @classmethod
    def of(cls, info: SourceInfo, headers: Sequence[str | None]) -> "Spelling":
        """`headers` has this source's name for each column of the rejects file."""
        if not info.cell_names:
            return cls()
        numbers = {header: number for number, header in enumerate(headers, 1)}
        columns = () if info.cell_names == tuple(headers) else tuple(numbers.get(one, 0) for one in info.cell_names)
        return (
            cls(info.delimiter, info.quote or "", info.escape or "", columns)
            if info.delimiter
            else cls(columns=columns)
        )

    @classmethod
    def after(cls, reason: str) -> "Spelling":
        stated = _STATED.search(reason)
        assert stated
        delimiter, quote = (stated[1] or ",").replace(_TAB, "\t"), '"' if stated[2] is None else stated[2]
        return cls(delimiter, quote, stated[3] or "", tuple(map(int, (stated[4] or "").split())))

    @property
    def words(self) -> str:
        """Only what is unusual."""
        delimiter, columns = self.delimiter.replace("\t", _TAB), " ".join(map(str, self.columns))
        parts = f"delimiter '{delimiter}'", f"quote '{self.quote}'", f"escape '{self.escape}'", f"columns {columns}"
        return "".join(f" ({part})" for part, ours, usual in zip(parts, self, Spelling(), strict=True) if ours != usual)

    def cells(self, raw: str, names: Sequence[str]) -> dict[str, str | None] | None:
        """None unless there is a cell for each column."""
        named = dict(enumerate(names, 1))
        dialect = Dialect(self.delimiter, self.quote, self.escape, padded=is_spaces(self.delimiter))
        columns, cells = self.columns or tuple(named), dialect.split_line(raw) or []
        if len(cells) != len(columns):
            return None
        placed = list(zip(columns, cells, strict=True))
        if any(cell.strip() for number, cell in placed if number not in named):
            return None
        return {named[number]: cell or None for number, cell in placed if number in named}
