"""The sources' blocks, kept in memory, and where the edits fall in them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block, Progress
from rowsift.packing import PackedColumns, packed
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.locating import LOCATED, LocatedEdits, locate_edits, renaming, with_records_renamed
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.placing import PlacedBlock, Placer, as_whole_sources, needs_whole_sources
from rowsift.pipeline.records import RecordIndex, SourceBlock, fingerprints
from rowsift.profile.edits import Edits
from rowsift.profile.edits.model import IDENTITY, MATCHED_BY
from rowsift.session.memory import MemoryEstimate
from rowsift.steps import Step
from rowsift.structs import replace
from rowsift.threads import ahead

_PROGRESS_STEPS = 1000


class HeldBlock(Struct, frozen=True, eq=False):
    """A block of records, and the memo of all that has been computed from it."""

    source_block: SourceBlock
    memo: Memo


class Table:
    """The records read so far."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.blocks: list[HeldBlock] = []
        self.is_complete = False
        self.progress = Progress("Reading", 0, _PROGRESS_STEPS)
        blocks = inputs.blocks()
        prepare = partial(_prepared, inputs, MemoryEstimate())
        # Nothing competes with the first block, whose rows are wanted at once.
        self._coming = chain(map(prepare, islice(blocks, 1)), ahead(map(prepare, ahead(blocks))))
        self._index = RecordIndex(self._source_blocks)
        self._located: tuple[Edits, LocatedEdits] | None = None
        self._whole_sources: list[HeldBlock] | None = None

    def read_block(self) -> None:
        source_block = next(self._coming, None)
        if source_block is None:
            self.is_complete = True
            return
        fraction_read = self.inputs.fraction_read(source_block)
        self.inputs.notice(source_block.source, source_block.block.names)
        self.blocks.append(HeldBlock(source_block, Memo()))
        self.progress = Progress("Reading", round(fraction_read * _PROGRESS_STEPS), _PROGRESS_STEPS)
        self._index = RecordIndex(self._source_blocks)
        self._located = None
        self._whole_sources = None

    def _source_blocks(self) -> Iterator[SourceBlock]:
        return (held.source_block for held in self.blocks)

    def blocks_by_source(self) -> list[list[Block]]:
        by_source: list[list[Block]] = [[] for _ in self.inputs.sources]
        for source_block in self._source_blocks():
            by_source[source_block.source].append(source_block.block)
        return by_source

    def identify(self, numbers: pl.Series, *, may_abridge: bool = False) -> pl.DataFrame:
        """Return the number, source, line and IDENTITY of each of these records."""
        return self._index.identify(numbers, may_abridge=may_abridge)

    def locate(self, edits: Edits) -> LocatedEdits:
        if self._located is None or self._located[0] is not edits:
            self._located = (edits, locate_edits(edits, self.inputs, self._index))
        return self._located[1]

    def place(self, located: LocatedEdits, steps: tuple[Step, ...], *, aside: bool) -> list[PlacedBlock]:
        """Return the rows. What is placed `aside` displaces nothing from the memos."""
        blocks = self.blocks
        if needs_whole_sources(steps):
            if self._whole_sources is None:
                self._whole_sources = [HeldBlock(whole, Memo()) for whole in as_whole_sources(self._source_blocks())]
            blocks = self._whole_sources
        placer = Placer(self.inputs.sources, steps, located.frame)
        return [
            placer.place(held.source_block, Memo(held.memo, keeps=False) if aside else held.memo) for held in blocks
        ]

    def place_latest(self) -> PlacedBlock:
        """Return the last block that was read as if it stood alone, with no edits and no steps."""
        held = self.blocks[-1]
        return Placer(self.inputs.sources, (), LOCATED.to_frame()).place(held.source_block, held.memo)

    def adopt_edits(self, edits: Edits, earlier: "Table") -> Edits:
        """Return the edits with each record that other read options have respelled followed by its line."""
        edits = self.locate(edits).edits
        named = edits.named_records().unique(MATCHED_BY)
        lost = self._index.places(named).filter(pl.col("number").is_null()).select(IDENTITY)
        places = earlier._index.places(lost)
        same_sources = self._sources_shared_with(earlier)
        places = places.filter(pl.col("source").is_in(same_sources))
        if places.is_empty():
            return edits
        numbers = self._records_on_lines(places.select("source", "line"))
        renamed = renaming(places, self.identify(numbers), on=["source", "line"])
        return with_records_renamed(edits, renamed, self._headers_renamed_since(earlier))

    def _sources_shared_with(self, earlier: "Table") -> list[int]:
        """Return the sources that are still the same sheet or array of the same file."""
        pairs = zip(earlier.inputs.sources, self.inputs.sources, strict=False)
        return [
            position
            for position, (old, new) in enumerate(pairs)
            if (old.info.path, old.info.sheet, old.info.records) == (new.info.path, new.info.sheet, new.info.records)
        ]

    def _records_on_lines(self, places: pl.DataFrame) -> pl.Series:
        """Return the numbers of the records at these places, but not where several share a line."""
        found = []
        for source_block in self._source_blocks():
            lines = source_block.block.lines
            wanted = places.filter(pl.col("source") == source_block.source)["line"]
            rows = (lines.is_in(wanted.implode()) & lines.is_unique()).arg_true()
            found.append((rows + source_block.first_record).alias(""))
        return pl.concat(found)

    def _headers_renamed_since(self, earlier: "Table") -> dict[str, str]:
        """Pair the headers by position, if there are as many as before."""
        renamed: dict[str, str] = {}
        for old, new in zip(earlier.inputs.headers, self.inputs.headers, strict=False):
            if len(old.names) == len(new.names):
                renamed.update(zip(old.names, new.names, strict=True))
        return renamed


def _prepared(inputs: Inputs, memory: MemoryEstimate, source_block: SourceBlock) -> SourceBlock:
    """Return a block as it is to be held. Raises RowsiftError if the table is not going to fit."""
    block = source_block.block
    if memory.calls_for_packing:
        block = replace(block, cells=PackedColumns(map(packed, block.cells)))
    memory.add(block, inputs.fraction_read(source_block))
    if block.names:
        # They are made now so that the first edit does not wait for them.
        fingerprints(block)
    return replace(source_block, block=block)
