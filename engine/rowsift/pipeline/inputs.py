"""The sources of one job, opened."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any

import polars as pl

from rowsift.blocks import Block, OnProgress, Source
from rowsift.errors import UsageError
from rowsift.pipeline.headers import Header, widened
from rowsift.pipeline.placing import Carried, apply_steps, as_whole_sources, is_rejects_file, needs_whole_sources
from rowsift.pipeline.records import SourceBlock
from rowsift.profile import Profile
from rowsift.sources import open_sources
from rowsift.sources.together import first_names
from rowsift.steps import STEP_KINDS, Step
from rowsift.structs import replace
from rowsift.values import evidence_of_untyped
from rowsift.values.evidence import Evidence, FileEvidence, SavedConventions
from rowsift.values.rejects_conventions import conventions_in_rejects

# How far down the columns with no type are read for evidence.
UNTYPED_ROWS = 500


class Inputs:
    """Some open sources, and what is known of their headers so far."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = tuple(sources)
        self.headers = tuple(_first_header(source) for source in sources)
        self._untyped_evidence = [cache(partial(_evidence_at_top, source)) for source in sources]
        self._saved_conventions = [
            _saved_conventions(source, header) for source, header in zip(sources, self.headers, strict=True)
        ]
        self._reshaped_headers: dict[tuple[Step, ...], tuple[Header, ...]] = {}

    @property
    def files(self) -> list[str]:
        return [file for source in self.sources for file in source.files]

    def new_evidence(self, source: int) -> FileEvidence:
        """Return what is known of how a source spells its values, before any of its columns is parsed."""
        info = self.sources[source].info
        return FileEvidence(
            info.numbers,
            self._untyped_evidence[source],
            from_rejects=self._saved_conventions[source],
            currencies=dict(info.currencies),
        )

    def notice(self, source: int, names: tuple[str, ...]) -> None:
        """Add columns that were not at the top of the source, such as a JSON key that comes late."""
        self.headers = widened(self.headers, source, names)

    def headers_after(self, steps: tuple[Step, ...]) -> tuple[Header, ...]:
        """Return the headers that the rules get, as far as they are known before the rows are read."""
        if not steps:
            return self.headers
        if steps not in self._reshaped_headers:
            self._reshaped_headers[steps] = tuple(
                replace(header, names=next(reshaped_blocks(source, steps, source.blocks())).names)
                for source, header in zip(self.sources, self.headers, strict=True)
            )
        return self._reshaped_headers[steps]

    def blocks(
        self, wanted: Collection[str] | None = None, begun: Iterator[Block] | None = None
    ) -> Iterator[SourceBlock]:
        """Read every block. `begun` gives those of the first source, if that is being read already."""
        first_record = 0
        for position, source in enumerate(self.sources):
            blocks = begun if begun and position == 0 else source.blocks(wanted)
            for block in blocks:
                yield SourceBlock(position, first_record, block)
                first_record += block.height

    def fraction_read(self, source_block: SourceBlock) -> float:
        if source_block.parts:
            return self.fraction_read(source_block.parts[-1])
        return (source_block.source + source_block.block.fraction_read) / len(self.sources)


def open_inputs(
    sources: Sequence[str | Source],
    profile: Profile,
    on_progress: OnProgress | None = None,
    typed_keys: Collection[str] = (),
) -> Inputs:
    """Open those sources that are given by name, finding the table by the profile's columns.

    `typed_keys` are the read options that the user gave for this run, as against those that the profile remembers.
    """
    if not sources:
        raise UsageError("No source was given", "Name a file.")
    expected = expected_columns(profile)
    opened: list[Source] = []
    for are_names, group in groupby(sources, key=lambda source: isinstance(source, str)):
        members: list[Any] = list(group)
        if are_names:
            opened += open_sources(members, profile.read, on_progress, expected, frozenset(typed_keys))
        else:
            opened += members
    return Inputs(opened)


def expected_columns(profile: Profile) -> tuple[tuple[str, ...], ...]:
    """Return, for each column that every source must have, the headers that it may have."""
    if profile.steps_in_force:
        return tuple((name,) for name in _columns_named_by(profile.steps_in_force[0]))

    variants = [profile.in_layout(layout) for layout in profile.layouts] or [profile]
    required = [_required_columns(variant) for variant in variants]
    shared_names = [name for name in required[0] if all(name in columns for columns in required)]
    return tuple(
        tuple(dict.fromkeys(spelling for columns in required for spelling in columns[name])) for name in shared_names
    )


def _columns_named_by(step: Step) -> Iterator[str]:
    for key in STEP_KINDS[step.do].column_keys:
        names = step.settings.get(key, ())
        yield from [names] if isinstance(names, str) else names


def _required_columns(profile: Profile) -> dict[str, tuple[str, ...]]:
    return {column.name: column.spellings for column in profile.source_columns if not column.get("may_be_absent")}


def reshaped_blocks(source: Source, steps: Sequence[Step], blocks: Iterable[Block]) -> Iterator[Block]:
    """Return a source's blocks after the steps, with no hand edits."""
    if is_rejects_file(source):
        steps = ()
    if needs_whole_sources(steps):
        blocks = (whole.block for whole in as_whole_sources(_numbered(blocks)))
    carried: Carried = ()
    for block in blocks:
        lineage = apply_steps(steps, block, carried)
        carried = lineage.carried
        yield lineage.block


def _numbered(blocks: Iterable[Block]) -> Iterator[SourceBlock]:
    first_record = 0
    for block in blocks:
        yield SourceBlock(0, first_record, block)
        first_record += block.height


def top_of(blocks: Iterable[Block], rows: int) -> Iterator[Block]:
    """Return the blocks that hold the first rows, the last of them cut short."""
    for block in blocks:
        yield replace(
            block,
            cells=tuple(cells.head(rows) for cells in block.cells),
            lines=block.lines.head(rows),
            broken=block.broken.filter(pl.col("row") < rows),
            is_last=block.is_last and block.height <= rows,
        )
        rows -= block.height
        if rows <= 0:
            return


def _first_header(source: Source) -> Header:
    names = first_names(source)
    return Header(source.info.path, names, source.info.is_keyed and not is_rejects_file(source))


def _saved_conventions(source: Any, header: Header) -> SavedConventions:
    """Return how the table that a rejects file came from was read, as its reasons tell."""
    if not is_rejects_file(source):
        return SavedConventions()
    return conventions_in_rejects(source.reasons(), header.names, source.stores_numbers)


def _evidence_at_top(source: Source) -> Evidence:
    blocks = list(top_of(source.blocks(), UNTYPED_ROWS))
    columns = []
    for name in blocks[-1].names:
        pieces = [block.under(name) for block in blocks]
        columns.append(pl.concat([piece.alias("") for piece in pieces if piece is not None]))
    return evidence_of_untyped(columns)
