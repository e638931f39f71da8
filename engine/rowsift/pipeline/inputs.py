"""The sources of one job, opened."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import Any, Protocol, runtime_checkable

import polars as pl

from rowsift.blocks import Block, OnProgress, Source
from rowsift.errors import UsageError
from rowsift.pipeline.headers import Header
from rowsift.sources import open_sources
from rowsift.values import evidence_of_untyped
from rowsift.values.evidence import Evidence, FileEvidence, SavedConventions
from rowsift.values.rulings import rulings_in

# How far down the columns with no type are read for evidence.
UNTYPED_ROWS = 500


def head(block: Block, rows: int) -> Block:
    cells = tuple(column.head(rows) for column in block.cells)
    return replace(block, cells=cells, lines=block.lines.head(rows), broken=block.broken.filter(pl.col("row") < rows))


@runtime_checkable
class _Rejects(Protocol):
    """A source that holds an earlier run's rejects."""

    @property
    def stores_numbers(self) -> bool: ...

    def reasons(self) -> pl.DataFrame: ...


def _header(source: Source) -> Header:
    first = next(source.blocks())
    return Header(source.info.path, first.names, source.info.is_keyed and not isinstance(source, _Rejects))


class Inputs:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = tuple(sources)
        self.headers = tuple(map(_header, sources))
        self._untyped = [cache(partial(_top_evidence, source)) for source in sources]
        self._rulings = [
            rulings_in(one.reasons(), header.names, one.stores_numbers)
            if isinstance(one, _Rejects)
            else SavedConventions()
            for one, header in zip(sources, self.headers, strict=True)
        ]

    @property
    def files(self) -> list[str]:
        return [file for source in self.sources for file in source.files]

    def new_evidence(self, source: int) -> FileEvidence:
        return FileEvidence(self.sources[source].info.numbers, self._untyped[source], rulings=self._rulings[source])

    def notice(self, source: int, names: tuple[str, ...]) -> None:
        """Add columns that were not at the top of the source, such as a JSON key that comes late."""
        header = self.headers[source]
        if names != header.names and len(merged := tuple(dict.fromkeys(header.names + names))) > len(header.names):
            self.headers = (*self.headers[:source], replace(header, names=merged), *self.headers[source + 1 :])

    def blocks(
        self, wanted: Collection[str] | None = None, first: Iterator[Block] | None = None
    ) -> Iterator[tuple[int, Block]]:
        """Every block, with its source's position. `first` gives those of the first source, if it is being read."""
        for position, source in enumerate(self.sources):
            for block in first if first and not position else source.blocks(wanted):
                yield position, block

    def fraction_read(self, source: int, block: Block) -> float:
        return (source + block.fraction_read) / len(self.sources)


def open_inputs(sources: Sequence[str | Source], read: Mapping[str, Any], on_progress: OnProgress | None) -> Inputs:
    if not sources:
        raise UsageError("No source was given", "Name a file.")
    opened: list[Source] = []
    for are_names, run in groupby(sources, lambda one: isinstance(one, str)):
        group: list[Any] = list(run)
        opened += open_sources(group, read, on_progress) if are_names else group
    return Inputs(opened)


def top_of(blocks: Iterable[Block], rows: int) -> Iterator[Block]:
    """The blocks that hold the first rows."""
    for block in blocks:
        yield head(block, rows)
        if (rows := rows - block.height) <= 0:
            return


def _top_evidence(source: Source) -> Evidence:
    blocks = list(top_of(source.blocks(), UNTYPED_ROWS))
    columns = (
        [cells.alias("") for block in blocks if (cells := block.under(name)) is not None] for name in blocks[-1].names
    )
    return evidence_of_untyped(map(pl.concat, columns))
