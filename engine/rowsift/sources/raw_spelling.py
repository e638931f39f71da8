"""How the raw text of a broken record is spelled. A rejects file says so after the reason, for reading it again."""

import re
from collections.abc import Sequence

from msgspec import Struct

from rowsift.blocks import SourceInfo
from rowsift.sources.delimited.cuts import Cuts
from rowsift.sources.delimited.dialect import Dialect, is_spaces

_STATED = re.compile(
    r"(?s)(?: \(delimiter '(?P<delimiter>.+?)'\))?"
    r"(?: \(quote '(?P<quote>.?)'\))?"
    r"(?: \(escape '(?P<escape>.)'\))?"
    r"(?: \(cuts (?P<cuts>[0-9 ]+)\))?"
    r"(?: \(columns (?P<columns>[0-9 ]+)\))?$"
)
_SPELLED_TAB = "\\t"


class Spelling(Struct, frozen=True):
    delimiter: str = ","
    quote: str = '"'
    escape: str = ""
    cuts: tuple[int, ...] = ()
    """Set in place of the others for fixed-width text."""
    columns: tuple[int, ...] = ()
    """Each cell's column in the rejects file, from 1, or 0 in an empty margin. Left out if they are all, in order."""

    @classmethod
    def of(cls, info: SourceInfo, headers: Sequence[str | None]) -> "Spelling":
        """That of a source. `headers` has its name for each column of the rejects file."""
        if not info.cell_names:
            return cls()
        columns: tuple[int, ...] = ()
        if info.cell_names != tuple(headers):
            numbers = {header: number for number, header in enumerate(headers, 1)}
            columns = tuple(numbers.get(name, 0) for name in info.cell_names)
        if info.delimiter is None:
            return cls(cuts=info.cuts, columns=columns)
        return cls(info.delimiter, info.quote or "", info.escape or "", columns=columns)

    @classmethod
    def after(cls, reason: str) -> "Spelling":
        """The one that is stated at the end of a reason."""
        stated = _STATED.search(reason)
        assert stated, "every part of the pattern is optional"
        return cls(
            delimiter=(stated["delimiter"] or ",").replace(_SPELLED_TAB, "\t"),
            quote='"' if stated["quote"] is None else stated["quote"],
            escape=stated["escape"] or "",
            cuts=_numbers_in(stated["cuts"]),
            columns=_numbers_in(stated["columns"]),
        )

    @property
    def words(self) -> str:
        """What to put after a reason: only what is unusual."""
        parts = []
        if self.delimiter != ",":
            delimiter = self.delimiter.replace("\t", _SPELLED_TAB)
            parts.append(f"delimiter '{delimiter}'")
        if self.quote != '"':
            parts.append(f"quote '{self.quote}'")
        if self.escape:
            parts.append(f"escape '{self.escape}'")
        if self.cuts:
            parts.append("cuts " + " ".join(map(str, self.cuts)))
        if self.columns:
            parts.append("columns " + " ".join(map(str, self.columns)))
        return "".join(f" ({part})" for part in parts)

    def cells(self, raw: str, names: Sequence[str]) -> dict[str, str | None] | None:
        """The cells of raw text under the rejects' names, or None unless there is one for each column."""
        names_by_number = dict(enumerate(names, 1))
        columns = self.columns if self.columns else tuple(names_by_number)
        cells = self._split(raw)
        if cells is None or len(cells) != len(columns):
            return None
        record = {}
        for number, cell in zip(columns, cells, strict=True):
            if number in names_by_number:
                record[names_by_number[number]] = cell or None
            elif cell.strip():
                return None
        return record

    def _split(self, raw: str) -> list[str] | None:
        if self.cuts:
            cuts = Cuts(self.cuts, in_gaps=self.cuts)
            return cuts.split(raw) if cuts.crossed_by(raw) is None and "\t" not in raw else None
        padded = is_spaces(self.delimiter)
        has_formulas = self.quote == '"' and '="' in raw
        return Dialect(self.delimiter, self.quote, self.escape, padded, formulas=has_formulas).split_line(raw)


def _numbers_in(text: str | None) -> tuple[int, ...]:
    return tuple(map(int, text.split())) if text else ()
