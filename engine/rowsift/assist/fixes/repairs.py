"""Guessing what a line with too many cells was meant to be."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import polars as pl

from rowsift.assist.fixes.model import Fix, Trouble, named
from rowsift.errors import RowsiftError
from rowsift.session import Document, Result

_MOST_LINES = 2_000
_MOST_PIECES = 4


@dataclass(frozen=True)
class Repair:
    row: int
    text: str
    value: str
    """The cell that lacked its quotes."""


def likely_repairs(result: Result, rows: Sequence[int]) -> Iterator[Repair]:
    """For each line that parses with just one choice of quotes around a value that its column has elsewhere."""

    @cache
    def holders(delimiter: str) -> dict[str, list[int]]:
        """Each value with the delimiter in it, and the columns that have it."""
        found: dict[str, list[int]] = {}
        for position in (at for at, bound in enumerate(result.plan.columns) if bound.is_read):
            text = pl.concat([part.columns[position].scanned.text for part in result.parts])
            for value in text.filter(text.str.contains(delimiter, literal=True)).unique():
                found.setdefault(value, []).append(position)
        return found

    for row in rows:
        sifted, at = result.locate(row)
        source = result.inputs.sources[sifted.part.source]
        raw = sifted.part.edited.block.raw_texts(pl.Series([at], dtype=pl.UInt32))[0]
        if not (raw and source.info.delimiter and source.info.quote):
            continue
        repairs = []
        for value, text in _quotings(raw, source.info.delimiter, source.info.quote):
            if positions := holders(source.info.delimiter).get(value.strip()):
                headers = {result.plan.columns[position].headers[sifted.part.source] for position in positions}
                with suppress(RowsiftError):
                    if any(cell == value and name in headers for name, cell in source.parse_record(text).items()):
                        repairs.append(Repair(row, text, value.strip()))
        if len(repairs) == 1:
            yield repairs[0]


def _quotings(raw: str, delimiter: str, quote: str) -> Iterator[tuple[str, str]]:
    """Each short run of cells as one value, and the line with that value in quotes."""
    pieces = raw.split(delimiter)
    for start in range(len(pieces)):
        for stop in range(start + 2, min(start + _MOST_PIECES, len(pieces)) + 1):
            if quote not in (value := delimiter.join(pieces[start:stop])):
                yield value, delimiter.join([*pieces[:start], quote + value + quote, *pieces[stop:]])


def quoting_fixes(trouble: Trouble) -> Iterator[Fix]:
    repairs = list(likely_repairs(trouble.result, trouble.rows.head(_MOST_LINES).to_list()))

    def apply(document: Document) -> Document:
        texts = pl.DataFrame([(one.row, one.text) for one in repairs], {"row": pl.UInt32, "text": str}, orient="row")
        records = trouble.session.identify(texts["row"]).join(texts, on="row")
        return replace(document, edits=document.edits.adding(records, "repair", value=records["text"]))

    if repairs:
        values = named(dict.fromkeys(f'"{one.value}"' for one in repairs), 2)
        yield Fix(f"Read {values} as one cell", len(repairs), False, True, apply)
