"""A rejects file that someone has corrected, read as the records it holds."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from rowsift.blocks import REJECT_COLUMNS, Block, Source, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.reading.delimited.dialect import Dialect
from rowsift.reading.faults import Fault, broken_frame
from rowsift.reading.footers import NOT_A_RECORD

_DIALECTS = [Dialect(delimiter) for delimiter in ",;\t|"]


def without_reject_columns(source: Source, names: Sequence[str]) -> Source:
    """`names` are the first columns of `source`."""
    return RejectsSource(source) if tuple(names[: len(REJECT_COLUMNS)]) == REJECT_COLUMNS else source


class RejectsSource:
    def __init__(self, source: Source) -> None:
        self._source, self.files = source, source.files
        self._names: tuple[str, ...] | None = None

    @property
    def info(self) -> SourceInfo:
        # The cells are spelled as in the file they first came from, whatever this one's format.
        return replace(self._source.info, numbers="unknown")

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        names: dict[str, None] = {}
        for block in self._source.blocks():
            columns = dict(zip(block.names, block.cells, strict=True))
            if self.info.format == "csv":
                columns = {
                    _unguarded(name): cells.str.replace(r"^'(\s*[-=+@])", "$1") for name, cells in columns.items()
                }
            nulls = pl.repeat(None, block.height, dtype=pl.String, eager=True)
            raws, reasons = columns.get("_raw", nulls), columns.get("_reasons", nulls)
            columns = {name: cells for name, cells in columns.items() if name not in REJECT_COLUMNS}
            own_names = tuple(columns)
            only_raw = raws.is_not_null()
            for cells in columns.values():
                only_raw &= cells.is_null()
            faults, repaired = dict[int, Fault](), dict[str, dict[int, str | None]]()
            for row, raw in zip(only_raw.arg_true(), raws.filter(only_raw), strict=True):
                is_no_record = (reasons[row] or "").startswith(NOT_A_RECORD)
                if (record := None if is_no_record else _parsed(raw, own_names)) is None:
                    reason = reasons[row] if is_no_record else f"still does not parse into {len(own_names)} cells"
                    faults[row] = Fault("still broken", reason, raw)
                for name, cell in (record or {}).items():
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

    def reasons(self) -> pl.Series:
        """Why its rows were rejected."""
        pieces = (cells for block in self._source.blocks() if (cells := block.under("_reasons")) is not None)
        return pl.concat([pl.Series(dtype=pl.String), *(cells.alias("").unique() for cells in pieces)])

    def parse_record(self, raw: str) -> dict[str, str | None]:
        self._names = self._names or next(self.blocks()).names
        if (record := _parsed(raw, self._names)) is None:
            record = self._source.parse_record(raw)
        return {name: cell for name, cell in record.items() if name not in REJECT_COLUMNS}

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return _DIALECTS[0].spell([cell or "" for cell in cells])


def _unguarded(name: str) -> str:
    return name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name


def _parsed(raw: str, names: tuple[str, ...]) -> dict[str, str | None] | None:
    # What is left of an undecodable byte is not the value that was meant.
    if "\ufffd" in raw:
        return None
    if raw.lstrip().startswith("{"):
        from rowsift.reading.nested.values import parse_record

        with suppress(RowsiftError):
            return parse_record(raw)
        if raw.lstrip("{ \t").startswith('"'):
            return None
    splits = [dialect.split_line(raw) or [] for dialect in _DIALECTS]
    # Commas are common inside cells, so they count only where no other delimiter is in sight.
    others = [cells for cells in splits[1:] if len(cells) == len(names) > 1 or len(cells) >= len(splits[0]) > 1]
    cells = max(others, key=lambda cells: len(cells) == len(names), default=splits[0])
    return {name: cell or None for name, cell in zip(names, cells, strict=True)} if len(cells) == len(names) else None
