"""A rejects file that someone has corrected, read as the records it holds."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from rowsift.blocks import FORMULA, REJECT_COLUMNS, Block, Source, SourceInfo, are_reject_columns
from rowsift.errors import RowsiftError
from rowsift.layout.footers import NOT_A_RECORD
from rowsift.names import loosely
from rowsift.sources.delimited.dialect import Dialect
from rowsift.sources.faults import Fault, broken_frame
from rowsift.sources.raw_spelling import Spelling
from rowsift.wording import counted

# For a row whose reason, and the spelling with it, has been cleared or overwritten.
_COMMON_SPELLINGS = frozenset(map(Spelling, ",;\t|"))
# What a source's own columns are called when the rejects need their names.
_DISPLACED = {f"{name}_2": name for name in REJECT_COLUMNS}
_STARTS_LIKE_REJECTS = re.compile(rb'(?:\xef\xbb\xbf)?[\s[{]*"?_source"?(?:.|:.+?,\s*)"?_line\b')


def starts_like_rejects(head: bytes) -> bool:
    """Whether text is a rejects file, which is not spelled as its source was."""
    return _STARTS_LIKE_REJECTS.match(head) is not None


def without_reject_columns(source: Source, names: Sequence[str]) -> Source:
    """`names` are the first columns of `source`."""
    return RejectsSource(source) if are_reject_columns(names) else source


class RejectsSource:
    def __init__(self, source: Source) -> None:
        self._source, self.files = source, source.files
        self._names: tuple[str, ...] = ()
        self._spellings: set[Spelling] = set()

    @property
    def info(self) -> SourceInfo:
        # The cells are spelled as in the file they first came from, whatever this one's format.
        return replace(self._source.info, numbers="unknown", cell_names=())

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        names: dict[str, None] = {}
        for block in self._source.blocks():
            columns = dict(zip(block.names, block.cells, strict=True))
            if self.info.format == "csv":
                unguarded = _unguarded(pl.Series(block.names, dtype=pl.String))
                columns = dict(zip(unguarded, map(_unguarded, block.cells), strict=True))
            nulls = pl.repeat(None, block.height, dtype=pl.String, eager=True)
            raws, reasons = columns.get("_raw", nulls), columns.get("_reasons", nulls)
            columns = {_DISPLACED.get(name, name): one for name, one in columns.items() if name not in REJECT_COLUMNS}
            self._names = tuple(columns)
            only_raw = raws.is_not_null()
            for cells in columns.values():
                only_raw &= cells.is_null()
            faults, repaired = dict[int, Fault](), dict[str, dict[int, str | None]]()
            for row, raw in zip(only_raw.arg_true(), raws.filter(only_raw), strict=True):
                if isinstance(record := self._repaired(raw, reasons[row] or ""), Fault):
                    faults[row] = record
                    continue
                for name, cell in record.items():
                    repaired.setdefault(name, {})[row] = cell
            for name, found in repaired.items():
                texts = pl.Series(list(found.values()), dtype=pl.String)
                columns[name] = columns.get(name, nulls).clone().scatter(list(found), texts)
            names |= dict.fromkeys(columns)
            yield replace(
                block,
                source=self.info,
                names=tuple(names),
                cells=tuple(columns.get(name, nulls) for name in names),
                broken=pl.concat([block.broken, broken_frame(list(faults), list(faults.values()))]).sort("row"),
            )

    def _repaired(self, raw: str, reason: str) -> dict[str, str | None] | Fault:
        spelling = Spelling.after(reason)
        self._spellings.add(spelling)
        if not reason.startswith(NOT_A_RECORD):
            is_stated = spelling.words or reason.startswith(("has ", "still "))
            if record := _parsed(raw, self._names, [spelling] if is_stated else _COMMON_SPELLINGS):
                return record
            count = len(spelling.columns or self._names)
            reason = f"still does not parse into {counted(count, 'cell')}{spelling.words}"
        return Fault("still broken", reason, raw)

    def reasons(self) -> pl.DataFrame:
        """Each source, a reason for which some of its rows were rejected, and whether those were broken lines."""
        frames = []
        for block in self._source.blocks():
            source, _, reason, raw = block.cells[: len(REJECT_COLUMNS)]
            frames.append(pl.DataFrame({"source": source, "reason": reason, "is_broken": raw.is_not_null()}).unique())
        return pl.concat(frames)

    @property
    def stores_numbers(self) -> bool:
        """Whether a correction may have been stored as a number, and so with a point."""
        return self._source.info.numbers == "typed"

    def parse_record(self, raw: str) -> dict[str, str | None]:
        if not self._names:
            next(self.blocks())
        if (record := _parsed(raw, self._names, self._spellings) or _parsed(raw, self._names, [Spelling()])) is None:
            record = self._source.parse_record(raw)
        return {name: cell for name, cell in record.items() if name not in REJECT_COLUMNS}

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return Dialect().spell([cell or "" for cell in cells])


def _unguarded(text: pl.Series) -> pl.Series:
    return text.str.replace(f"^'({FORMULA})", "${1}")


def _parsed(raw: str, names: tuple[str, ...], spellings: Iterable[Spelling]) -> dict[str, str | None] | None:
    """None unless the spellings that fit all give the same cells."""
    # What is left of an undecodable byte is not the value that was meant.
    if "\ufffd" in raw:
        return None
    if raw.lstrip().startswith("{"):
        from rowsift.sources.json.values import parse_record

        with suppress(RowsiftError):
            cells = parse_record(raw)
            alike = {loosely(name): name for name in names if name not in cells}
            return {key if key in names else alike.pop(loosely(key), key): cell for key, cell in cells.items()}
        if raw.lstrip("{ \t").startswith('"'):
            return None
    records = [record for spelling in spellings if (record := spelling.cells(raw, names))]
    return records[0] if records and all(record == records[0] for record in records) else None
