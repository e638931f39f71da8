"""From a block of records to a block of rows: hand edits to its cells, then the steps, then hand edits to its rows.

A row's identity is its source, its record, and its part of that record. Without steps, each record is one row.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import groupby

import polars as pl
from msgspec import Struct, field

from rowsift.blocks import Block, Source, joined_masks
from rowsift.errors import RowsiftError
from rowsift.packing import PackedColumns, Stored, stored_like, unpacked
from rowsift.pipeline.findings import Waiver
from rowsift.pipeline.memo import Memo, SameFrame
from rowsift.pipeline.records import SourceBlock, cells_or_nulls
from rowsift.profile.parsing import error_context
from rowsift.series import Coded, among, end_to_end, mask_of, nulls, row_numbers, with_rows
from rowsift.sources.rejects import RejectsSource
from rowsift.steps import STEP_KINDS, Reshaped, Step, in_pieces
from rowsift.steps.declaration import CELL_CHANGES
from rowsift.steps.transpose import refuse_too_long
from rowsift.structs import replace

# For each step, what it carries over from the block before.
Carried = tuple[Hashable, ...]


class Lineage(Struct, frozen=True, eq=False, dict=True):
    """How a block of rows was made from a block of records, and the way back."""

    before: Block
    stages: tuple[Reshaped, ...] = ()

    @property
    def block(self) -> Block:
        return self.stages[-1].block if self.stages else self.before

    @property
    def carried(self) -> Carried:
        return tuple(stage.carried for stage in self.stages)

    def origins(self, rows: pl.Series) -> pl.DataFrame:
        """Return each row with the position of its record in the block before the steps, and its part of it."""
        positions = rows
        parts = nulls(len(rows))
        for stage in reversed(self.stages):
            if stage.name_parts:
                names = stage.name_parts(positions)
                parts = (names + "/" + parts).fill_null(names).fill_null(parts)
            positions = stage.from_rows[positions]
        return pl.DataFrame({"row": rows, "position": positions, "part": parts})

    def rows_made_from(self, positions: pl.Series) -> pl.Series:
        """Return the rows that the steps have made from the records at these positions."""
        for stage in self.stages:
            positions = among(stage.from_rows, positions).arg_true()
        return positions

    @cached_property
    def all_origins(self) -> pl.DataFrame:
        return self.origins(row_numbers(self.block.height))

    def trace_changes(self, changes: pl.DataFrame) -> pl.DataFrame:
        """Turn CELL_CHANGES to the rows into the changes to the records that would cause them."""
        for stage in reversed(self.stages):
            changes = stage.trace_changes(changes)
        return changes


def apply_steps(steps: Sequence[Step], block: Block, carried: Carried = ()) -> Lineage:
    """Reshape a block. `carried` comes from the lineage of its source's block before."""
    stages = []
    current = block
    # An empty JSON reply has no columns for a step to name.
    for position, step in enumerate(steps if block.names else ()):
        with error_context(f"steps {position + 1} ({step.do})"):
            stage = STEP_KINDS[step.do].reshape(current, step.settings, carried[position] if carried else None)
        stages.append(stage)
        current = stage.block
    return Lineage(block, tuple(stages))


def needs_whole_sources(steps: Sequence[Step]) -> bool:
    return any(STEP_KINDS[step.do].needs_whole_source for step in steps)


def as_whole_sources(blocks: Iterable[SourceBlock]) -> Iterator[SourceBlock]:
    """Join each source's blocks into one, for a step that must see all of it."""
    for _, group in groupby(blocks, key=lambda source_block: source_block.source):
        pieces = []
        for piece in group:
            pieces.append(piece)
            refuse_too_long(piece.block.source.path, sum(earlier.block.height for earlier in pieces))
        yield replace(pieces[0], block=joined_block(pieces))


def cut_for_steps(blocks: Iterable[SourceBlock], steps: Sequence[Step]) -> Iterator[SourceBlock]:
    """Cut up the blocks of which the steps would make too many rows at once."""
    for source_block in blocks:
        first_record = source_block.first_record
        for piece in in_pieces(source_block.block, steps):
            yield SourceBlock(source_block.source, first_record, piece)
            first_record += piece.height


def joined_block(pieces: list[SourceBlock]) -> Block:
    """Return consecutive blocks as one."""
    blocks = [piece.block for piece in pieces]
    names = tuple(dict.fromkeys(name for block in blocks for name in block.names))
    return replace(
        blocks[-1],
        names=names,
        cells=tuple(end_to_end(cells_or_nulls(block, name) for block in blocks) for name in names),
        lines=end_to_end(block.lines for block in blocks),
        broken=_joined_broken_records(pieces),
        skipped=tuple(line for block in blocks for line in block.skipped),
        skipped_lines=sum(block.skipped_lines for block in blocks),
        stated_empty=joined_masks([block.stated_empty for block in blocks], [block.height for block in blocks]),
    )


def _joined_broken_records(pieces: list[SourceBlock]) -> pl.DataFrame:
    broken = [pieces[0].block.broken]
    for piece in pieces[1:]:
        if len(piece.block.broken):
            offset = piece.first_record - pieces[0].first_record
            broken.append(piece.block.broken.with_columns(pl.col("row") + offset))
    return pl.concat(broken)


class EditedBlock(Struct, frozen=True, eq=False, dict=True):
    """A block's rows as the rules get them, and what was decided about them by hand."""

    lineage: Lineage
    unedited: Lineage
    """The same steps on the records as they were read."""
    dropped: pl.Series | None = None
    """A mask of the rows that were dropped by hand."""
    merged: pl.DataFrame | None = None
    """Each `row` that was merged into another, in order, with the place of that other as `value`."""
    accepted: Mapping[Waiver, pl.DataFrame] = field(default_factory=dict)
    """For each column and rule, every `row` that was accepted despite it, with the text that was `seen`."""
    edits_applied: int = 0

    @property
    def block(self) -> Block:
        return self.lineage.block

    @cached_property
    def original(self) -> Block:
        """The same rows before their cells were edited."""
        return _before_edits(self.lineage, self.unedited)

    @property
    def records(self) -> int:
        """How many records the rows were made from. A heading that a step has taken is none."""
        before = self.lineage.before
        return before.height - (self.block.skipped_lines - before.skipped_lines)


class PlacedBlock(Struct, frozen=True, eq=False, dict=True):
    """A block of rows in its place in the table."""

    source_block: SourceBlock
    start: int
    """The id of its first row. Ids count the rows of all sources from 0."""
    edited: EditedBlock
    memo: Memo

    @property
    def source(self) -> int:
        return self.source_block.source

    @property
    def block(self) -> Block:
        return self.edited.block

    @property
    def height(self) -> int:
        return self.block.height

    @property
    def sources(self) -> range:
        """Its source, or all of those that were joined in it."""
        return range(self.source, self.source + len(self._parts))

    @property
    def part_numbers(self) -> pl.Series:
        """For each row, the position of its source among `sources`."""
        if not self.source_block.parts:
            return pl.zeros(self.height, pl.UInt32, eager=True)
        ends = pl.Series([part.block.height for part in self._parts], dtype=pl.UInt32).cum_sum()
        return ends.search_sorted(row_numbers(self.height), side="right")

    @cached_property
    def paths(self) -> Coded:
        """The path of each row's source."""
        return Coded(pl.Series([part.block.source.path for part in self._parts]), self.part_numbers)

    def paths_at(self, rows: pl.Series) -> pl.Series:
        return self.paths.distinct[self.paths.codes[rows]]

    @property
    def _parts(self) -> tuple[SourceBlock, ...]:
        return self.source_block.parts if self.source_block.parts else (self.source_block,)


class Placer:
    """Turns each block of records into rows. The blocks must come in order."""

    def __init__(self, sources: Sequence[Source], steps: Sequence[Step], edits: pl.DataFrame) -> None:
        """`edits` are the edits with the numbers of their records, in order."""
        self._edits = edits
        self._sources = sources
        self._steps = tuple(steps)
        self._next_id = 0
        self._carried: dict[int, Carried] = {}

    def place(self, source_block: SourceBlock, memo: Memo) -> PlacedBlock:
        edits = self._edits_of(source_block)
        source = self._sources[source_block.source]
        steps = () if is_rejects_file(source) else self._steps
        carried = self._carried.get(source_block.source, ())
        settings = (steps, carried, None if edits.is_empty() else SameFrame(edits))
        compute = partial(_edit_and_reshape, source_block, source, edits, steps, carried, memo)
        edited = memo.get("edited", (source_block,), settings, compute)
        placed = PlacedBlock(source_block, self._next_id, edited, memo)
        self._carried[source_block.source] = edited.lineage.carried
        self._next_id += placed.height
        return placed

    def _edits_of(self, source_block: SourceBlock) -> pl.DataFrame:
        if self._edits.is_empty():
            return self._edits
        return self._edits[source_block.span_in(self._edits["number"])]


def is_rejects_file(source: Source) -> bool:
    """Whether it holds an earlier run's rejects, which have been through the steps already."""
    return isinstance(source, RejectsSource)


def _edit_and_reshape(
    source_block: SourceBlock, source: Source, edits: pl.DataFrame, steps: Sequence[Step], carried: Carried, memo: Memo
) -> EditedBlock:
    unedited = memo.get(
        "reshaped", (source_block,), (steps, carried), partial(apply_steps, steps, source_block.block, carried)
    )
    if edits.is_empty():
        return EditedBlock(unedited, unedited)

    edits = edits.with_columns(row=pl.col("number") - source_block.first_record)
    cell_edits = edits.filter(pl.col("action").is_in(["set", "repair"]))

    def edit_cells() -> tuple[Lineage, int]:
        block, applied = _with_cells_edited(source_block.block, source, cell_edits, memo)
        if block is source_block.block:
            return unedited, applied
        earlier = memo.latest("edited")
        earlier_block = earlier.block if earlier else unedited.block
        return _sharing_columns(apply_steps(steps, block, carried), earlier_block), applied

    lineage, cell_edits_applied = memo.get("cells edited", (unedited,), SameFrame(cell_edits), edit_cells)
    decisions = _decisions_by_row(edits, lineage, steps)
    dropped = decisions.filter(pl.col("action") == "drop")["row"]
    merged = decisions.filter(pl.col("action") == "merge")
    accepted = decisions.filter(pl.col("action") == "accept").partition_by("column", "value", as_dict=True)
    return EditedBlock(
        lineage,
        unedited,
        dropped=mask_of(lineage.block.height, dropped) if len(dropped) else None,
        merged=merged if len(merged) else None,
        accepted={(column, rule): rows for (column, rule), rows in accepted.items()},
        edits_applied=cell_edits_applied + decisions["edit"].n_unique(),
    )


def _sharing_columns(lineage: Lineage, earlier: Block) -> Lineage:
    """Steps make every column anew. Put back those that equal an earlier block's, whose results are remembered."""
    if not lineage.stages or not lineage.block.lines.equals(earlier.lines):
        return lineage
    block = lineage.block
    columns = []
    for name, cells in zip(block.names, block.cells, strict=True):
        earlier_cells = cells_or_nulls(earlier, name)
        columns.append(earlier_cells if cells.equals(earlier_cells) else cells)
    broken = earlier.broken if block.broken.equals(earlier.broken) else block.broken
    shared = replace(block, cells=tuple(columns), lines=earlier.lines, broken=broken)
    return replace(lineage, stages=(*lineage.stages[:-1], replace(lineage.stages[-1], block=shared)))


def _with_cells_edited(block: Block, source: Source, edits: pl.DataFrame, memo: Memo) -> tuple[Block, int]:
    """Return the block with its lines repaired and its cells set, and how many edits that took."""
    repaired_rows = []
    repaired_cells = []
    for row, raw in edits.filter(pl.col("action") == "repair").select("row", "value").iter_rows():
        try:
            record = source.parse_record(raw or "")
        except RowsiftError:
            # The line stays broken, and so is rejected.
            continue
        repaired_rows.append(row)
        repaired_cells += [(row, name, value) for name, value in record.items()]
    set_cells = edits.filter(pl.col("action") == "set").select(*CELL_CHANGES)
    changes = pl.concat([pl.DataFrame(repaired_cells, CELL_CHANGES, orient="row"), set_cells])
    if changes.is_empty():
        return block, 0

    columns = dict(block.stored)
    for (name,), group in changes.partition_by("column", as_dict=True).items():
        # A column whose edits are as they were stays the same object, so its results are remembered.
        change = partial(_with_changes, block.stored.get(name, nulls(block.height)), group)
        columns[name] = memo.get(("edited", name), (block,), SameFrame(group), change)
    broken = block.broken.filter(~pl.col("row").is_in(repaired_rows)) if repaired_rows else block.broken
    edited = replace(block, names=tuple(columns), cells=PackedColumns(columns.values()), broken=broken)
    return _with_emptied_cells_stated(edited, changes), len(set_cells) + len(repaired_rows)


def _with_emptied_cells_stated(block: Block, changes: pl.DataFrame) -> Block:
    """A cell that was emptied by hand is meant to be empty, as a JSON null is."""
    stated_empty = dict(block.stated_empty)
    emptied = changes.filter(changes["value"].fill_null("") == "")
    for (name,), group in emptied.partition_by("column", as_dict=True).items():
        mask = mask_of(block.height, group["row"].unique().sort())
        stated_empty[name] = stated_empty[name] | mask if name in stated_empty else mask
    return replace(block, stated_empty=stated_empty)


def _with_changes(cells: Stored, changes: pl.DataFrame) -> Stored:
    latest = changes.unique("row", keep="last").sort("row")
    changed = with_rows(unpacked(cells), latest["row"], latest["value"].replace("", None))
    return stored_like(changed, cells)


def _decisions_by_row(edits: pl.DataFrame, lineage: Lineage, steps: Sequence[Step]) -> pl.DataFrame:
    """Return the drops, merges and acceptances, each with the rows that it holds for after the steps."""
    decisions = edits.filter(pl.col("action").is_in(["drop", "merge", "accept"])).with_row_index("edit")
    if not lineage.stages or decisions.is_empty():
        return decisions.filter(pl.col("part").is_null())
    origins = lineage.origins(lineage.rows_made_from(decisions["row"])).rename({"part": "row_part"})
    decisions = decisions.rename({"row": "position"}).join(origins, on="position")
    is_meant = pl.col("part").eq_missing(pl.col("row_part"))
    if not needs_whole_sources(steps):
        # A decision about a whole record holds for all of its rows.
        is_meant |= pl.col("part").is_null()
    return decisions.filter(is_meant).sort("row")


def _before_edits(edited: Lineage, unedited: Lineage) -> Block:
    """Return the edited rows as they were read. An edit can add rows, which were empty."""
    if edited is unedited or not edited.stages:
        return unedited.block
    counterparts = edited.all_origins.drop("row").join(
        unedited.all_origins, on=["position", "part"], how="left", nulls_equal=True, maintain_order="left"
    )
    cells = tuple(cells[counterparts["row"]] for cells in unedited.block.cells)
    return replace(edited.block, names=unedited.block.names, cells=cells)
