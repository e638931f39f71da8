"""A rejects file that someone has corrected, read as the records it holds."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import polars as pl

from rowsift.blocks import GUARDED_FORMULA, REJECT_COLUMNS, Block, Source, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.rejections import NOT_A_RECORD
from rowsift.names import loosely
from rowsift.series import nulls
from rowsift.sources.delimited.dialect import Dialect
from rowsift.sources.faults import Fault, broken_frame
from rowsift.sources.json.envelopes import NO_RECORDS
from rowsift.sources.raw_spelling import Spelling
from rowsift.structs import replace
from rowsift.wording import counted

Record = dict[str, str | None]

# For a row whose reason, and the spelling with it, has been cleared or overwritten.
_COMMON_SPELLINGS = frozenset(map(Spelling, ",;\t|"))
# A rejects file keeps no kind of fault, so its format is that the reason for a broken line starts with one of these.
_BROKEN_LINE_REASONS = ("has ", "still ")
# What a source's own columns are called when the rejects need their names.
_DISPLACED_NAMES = {f"{name}_2": name for name in REJECT_COLUMNS}
_STARTS_LIKE_REJECTS = re.compile(rb'(?:\xef\xbb\xbf)?[\s[{]*"?_source"?(?:.|:.+?,\s*)"?_line\b')


def starts_like_rejects(head: bytes) -> bool:
    """Whether text starts as a rejects file does, in CSV or JSON."""
    return _STARTS_LIKE_REJECTS.match(head) is not None


class RejectsSource:
    """A source less its first four columns. A row that has only raw text gets its cells from that."""

    def __init__(self, source: Source) -> None:
        self.whole = source
        """The same file with its first four columns."""
        self.files = source.files
        self._names: tuple[str, ...] = ()
        self._spellings_seen: set[Spelling] = set()

    @property
    def info(self) -> SourceInfo:
        # The cells are spelled as in the file they first came from, whatever this one's format.
        return replace(self.whole.info, numbers="unknown", cell_names=(), learned=())

    @property
    def stores_numbers(self) -> bool:
        """Whether a correction may have been stored as a number, and so with a point."""
        return self.whole.info.numbers == "typed"

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        names: dict[str, None] = {}
        for block in self.whole.blocks():
            columns = unguarded_columns(block)
            raws = columns.get("_raw", nulls(block.height))
            reasons = columns.get("_reasons", nulls(block.height))
            columns = {
                _DISPLACED_NAMES.get(name, name): cells for name, cells in columns.items() if name not in REJECT_COLUMNS
            }
            self._names = tuple(columns)
            faults = self._fill_from_raw_text(columns, raws, reasons)
            names |= dict.fromkeys(columns)
            yield replace(
                block,
                source=self.info,
                names=tuple(names),
                cells=tuple(columns.get(name, nulls(block.height)) for name in names),
                broken=pl.concat([block.broken, broken_frame(list(faults), list(faults.values()))]).sort("row"),
            )

    def reasons(self) -> pl.DataFrame:
        """Each source, a reason for which some of its rows were rejected, and whether those were broken lines."""
        frames = []
        for block in self.whole.blocks():
            source, _, reason, raw = block.cells[: len(REJECT_COLUMNS)]
            frames.append(pl.DataFrame({"source": source, "reason": reason, "is_broken": raw.is_not_null()}).unique())
        return pl.concat(frames)

    def parse_record(self, raw: str) -> Record:
        if not self._names:
            next(self.blocks())
        record = _parsed(raw, self._names, self._spellings_seen)
        if record is None:
            record = _parsed(raw, self._names, [Spelling()])
        if record is None:
            record = self.whole.parse_record(raw)
        return {name: cell for name, cell in record.items() if name not in REJECT_COLUMNS}

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return Dialect().spell([cell or "" for cell in cells])

    def _fill_from_raw_text(
        self, columns: dict[str, pl.Series], raws: pl.Series, reasons: pl.Series
    ) -> dict[int, Fault]:
        """Puts the cells of repaired lines into `columns`, and returns the lines that are still broken, by row."""
        has_only_raw = raws.is_not_null()
        for cells in columns.values():
            has_only_raw &= cells.is_null()
        faults = {}
        repaired: dict[str, dict[int, str | None]] = defaultdict(dict)
        for row, raw in zip(has_only_raw.arg_true(), raws.filter(has_only_raw), strict=True):
            record = self._repaired(raw, reasons[row] or "")
            if isinstance(record, Fault):
                faults[row] = record
                continue
            for name, cell in record.items():
                repaired[name][row] = cell
        for name, by_row in repaired.items():
            texts = pl.Series(list(by_row.values()), dtype=pl.String)
            columns[name] = columns.get(name, nulls(len(raws))).clone().scatter(list(by_row), texts)
        return faults

    def _repaired(self, raw: str, reason: str) -> Record | Fault:
        spelling = Spelling.after(reason)
        self._spellings_seen.add(spelling)
        if reason.startswith((*NOT_A_RECORD, NO_RECORDS)):
            return Fault("still broken", reason, raw)
        is_spelling_known = bool(spelling.words) or reason.startswith(_BROKEN_LINE_REASONS)
        record = _parsed(raw, self._names, [spelling] if is_spelling_known else _COMMON_SPELLINGS)
        if record:
            return record
        count = len(spelling.columns or self._names)
        return Fault("still broken", f"still does not parse into {counted(count, 'cell')}{spelling.words}", raw)


def unguarded_columns(block: Block) -> dict[str, pl.Series]:
    """A block's columns by name, without the apostrophes that keep a spreadsheet from running text in a CSV file."""
    if "delimiter" not in block.source.declaration.options:
        return dict(zip(block.names, block.cells, strict=True))
    names = _unguarded(pl.Series(block.names, dtype=pl.String))
    return dict(zip(names, map(_unguarded, block.cells), strict=True))


def _unguarded(text: pl.Series) -> pl.Series:
    is_guarded = text.str.contains(f"^{GUARDED_FORMULA}")
    return text.str.slice(1).zip_with(is_guarded, text)


def _parsed(raw: str, names: tuple[str, ...], spellings: Iterable[Spelling]) -> Record | None:
    """The cells of raw text, or None unless the spellings that fit all give the same ones."""
    # What is left of an undecodable byte is not the value that was meant.
    if "\ufffd" in raw:
        return None
    if raw.lstrip().startswith("{"):
        with suppress(RowsiftError):
            return _parsed_json(raw, names)
        if raw.lstrip("{ \t").startswith('"'):
            return None
    readings = [spelling.cells(raw, names) for spelling in spellings]
    records = [record for record in readings if record]
    if records and all(record == records[0] for record in records):
        return records[0]
    return None


def _parsed_json(raw: str, names: tuple[str, ...]) -> Record:
    """A JSON record, whose keys go under the rejects' own names where they differ only in case or spacing."""
    from rowsift.sources.json.values import parse_record

    cells = parse_record(raw)
    unused_names = {loosely(name): name for name in names if name not in cells}
    record = {}
    for key, cell in cells.items():
        name = key if key in names else unused_names.pop(loosely(key), key)
        record[name] = cell
    return record
