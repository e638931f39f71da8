"""The sources' blocks, kept in memory, and where the edits fall in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile

import polars as pl

from rowsift.blocks import Block, Progress
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.rows import Part
from rowsift.profile.edits import Edited, Edits, RecordFinder, apply_edits
from rowsift.profile.edits.model import IDENTITY
from rowsift.profile.edits.records import FOUND, fingerprints, record_texts
from rowsift.session.memory import refuse_if_too_large
from rowsift.threads import ahead


def by_part(starts: Sequence[int], ids: pl.Series) -> list[tuple[int, pl.Series]]:
    """Ascending row ids as the position of each part that has some, and their rows within it."""
    if ids.is_empty():
        return []
    first, last = (bisect_right(starts, ids[end]) - 1 for end in (0, -1))
    if first == last:
        return [(first, ids - starts[first])]
    edges = [0, *ids.search_sorted(pl.Series(starts[first + 1 : last + 1], dtype=ids.dtype)), len(ids)]
    spans = zip(range(first, last + 1), edges, edges[1:], strict=False)
    return [(at, ids.slice(begin, end - begin) - starts[at]) for at, begin, end in spans if end > begin]


def _prepared(placed: tuple[int, Block]) -> tuple[int, Block]:
    """With its fingerprints made, so that the first edit does not wait for them."""
    if placed[1].names:
        fingerprints(placed[1])
    return placed


class Table:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.parts: list[Part] = []
        """Unedited."""
        self.is_complete = False
        self.progress = Progress("Reading", 0, 1000)
        blocks = map(_prepared, inputs.blocks())
        # Nothing competes with the first block, whose rows are wanted at once.
        self._coming = chain(islice(blocks, 1), ahead(blocks))
        self._bytes = 0
        self._found, self._sought = FOUND.to_frame(), pl.Series(dtype=pl.String)
        self._edited: dict[int, tuple[pl.DataFrame, Part]] = {}
        self._last_edited: tuple[Edits, list[Part]] | None = None

    def read_block(self) -> None:
        if (coming := next(self._coming, None)) is None:
            self.is_complete = True
            return
        source, block = coming
        fraction = self.inputs.fraction_read(source, block)
        self._bytes += sum(int(cells.estimated_size()) + 16 * len(cells) for cells in block.cells)
        refuse_if_too_large(self._bytes, fraction)
        self.inputs.notice(source, block.names)
        start = self.parts[-1].start + self.parts[-1].height if self.parts else 0
        self.parts = [*self.parts, Part(source, start, Edited(block, block), Memo())]
        self.progress = Progress("Reading", round(fraction * 1000), 1000)
        self._found, self._sought = self._found.clear(), self._sought.clear()

    def blocks_of(self, source: int) -> Iterator[Block]:
        first = bisect_left(self.parts, source, key=lambda part: part.source)
        parts = takewhile(lambda part: part.source == source, islice(self.parts, first, None))
        return (part.edited.original for part in parts)

    def identify(self, ids: pl.Series) -> pl.DataFrame:
        """The row, record and occurrence of each of these rows."""
        ids = ids.cast(pl.UInt32).unique().sort()
        parts = by_part([part.start for part in self.parts], ids)
        if parts:
            self._seek(pl.concat([record_texts(self.parts[at].edited.original, rows) for at, rows in parts]))
        return self._found.filter(pl.col("row").is_in(ids.implode()))

    def edited_parts(self, edits: Edits) -> list[Part]:
        """A block whose edits are as they were last time is the same object, so its results are remembered."""
        parts = list(self.parts)
        if not edits:
            return parts
        if self._last_edited and self._last_edited[0] is edits and len(self._last_edited[1]) == len(parts):
            return self._last_edited[1]
        self._seek(edits.frame["record"])
        placed = self._found.join(edits.frame, on=IDENTITY).drop(IDENTITY).sort("row", "action", "column", "value")
        offset = 0
        for at, rows in by_part([part.start for part in parts], placed["row"]):
            ours, offset = placed.slice(offset, len(rows)).with_columns(row=rows), offset + len(rows)
            before, edited = self._edited.get(at, (None, parts[at]))
            if before is None or not before.equals(ours):
                source = self.inputs.sources[edited.source]
                edited = replace(edited, edited=apply_edits(edited.edited.original, source, ours, edited.edited.block))
                self._edited[at] = ours, edited
                self.inputs.notice(edited.source, edited.edited.block.names)
            parts[at] = edited
        self._last_edited = edits, parts
        return parts

    def _seek(self, records: pl.Series) -> None:
        new = records.filter(~records.is_in(self._sought.implode())).unique().alias("")
        if len(new):
            blocks: list[tuple[int, Block]] = [(part.start, part.edited.original) for part in self.parts]
            self._found = pl.concat([self._found, RecordFinder(new).find(blocks)], rechunk=True)
            self._sought = pl.concat([self._sought, new], rechunk=True)
