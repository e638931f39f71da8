"""The top of the sources, as one table of trimmed text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.pipeline.headers import Header, match_headers
from rowsift.pipeline.inputs import UNTYPED_ROWS, Inputs, top_of
from rowsift.profile import Profile
from rowsift.rules.tidying import trimmed
from rowsift.series import nulls
from rowsift.values import evidence_of_untyped
from rowsift.values.evidence import Evidence, FileEvidence

SAMPLE_ROWS = 200_000
_MOST_CELLS = 2_500_000
_FEWEST_ROWS = 100
_CELLS_AT_ONCE = 50_000


def _quota(sources: int, width: int = 1) -> int:
    return max(min(SAMPLE_ROWS, _MOST_CELLS // max(width, 1)) // sources, _FEWEST_ROWS)


def sample_of(inputs: Inputs, blocks_of: Callable[[int], Iterable[Block]] | None = None) -> list[tuple[int, Block]]:
    """The top of each source, by its position. It does not depend on the size of the blocks.

    `blocks_of` gives a source's blocks, for a caller that has them or wants to keep them.
    """
    is_keyed = any(source.info.is_keyed for source in inputs.sources)
    rows = _quota(len(inputs.sources), 1 if is_keyed else max(len(header.names) for header in inputs.headers))
    blocks_of = blocks_of or (lambda at: inputs.sources[at].blocks())
    return [(at, block) for at in range(len(inputs.sources)) for block in top_of(blocks_of(at), rows)]


@dataclass(frozen=True, eq=False)
class Sampled:
    """One column of the sample."""

    name: str
    pieces: tuple[pl.Series, ...]
    """Its text in each source, without the records that did not parse."""
    may_be_absent: bool
    may_hold_json: bool

    @cached_property
    def text(self) -> pl.Series:
        return pl.concat(self.pieces, rechunk=True) if len(self.pieces) > 1 else self.pieces[0].rechunk()

    def with_values(self, values: pl.Series) -> "Sampled":
        return replace(self, pieces=(*self.pieces[:-1], pl.concat([self.pieces[-1], values])))


@dataclass(frozen=True, eq=False)
class Sample:
    columns: tuple[Sampled, ...]
    files: tuple[FileEvidence, ...]
    is_whole: bool
    """No source has more rows."""


@dataclass(frozen=True, eq=False)
class _Top:
    info: SourceInfo
    columns: dict[str, pl.Series]
    is_broken: pl.Series

    def texts(self, headers: Sequence[str | None], rows: int) -> Iterator[pl.Series]:
        parsed = ~self.is_broken.head(rows)
        height, is_sound = int(parsed.sum()), parsed.all()

        def cells(header: str | None) -> pl.Series:
            if header is None:
                return nulls(height)
            top = self.columns[header].head(rows)
            return top if is_sound else top.filter(parsed)

        # Short columns are trimmed end to end, since each call costs as much as thousands of cells.
        step = max(_CELLS_AT_ONCE // max(height, 1), 1)
        for start in range(0, len(headers), step):
            some = headers[start : start + step]
            text = trimmed(pl.concat(map(cells, some), rechunk=len(some) > 1))
            yield from (text.slice(at * height, height) for at in range(len(some)))

    def untyped_evidence(self) -> Evidence:
        return evidence_of_untyped(cells.head(UNTYPED_ROWS) for cells in self.columns.values())


def _top(blocks: Sequence[Block], quota: int) -> _Top:
    def whole(name: str) -> pl.Series:
        pieces = (nulls(block.height) if (cells := block.under(name)) is None else cells for block in blocks)
        return pl.concat([piece.alias("") for piece in pieces])

    columns = {name: whole(name) for name in dict.fromkeys(name for block in blocks for name in block.names)}
    top = _Top(blocks[0].source, columns, pl.concat([block.is_broken for block in blocks]))
    if top.info.is_keyed and len(top.is_broken) >= quota:
        # The last block names keys that come after the sample ends, and which ones depends on its size.
        while columns and not columns[next(reversed(columns))].count():
            columns.popitem()
    return top


def gathered(blocks: Sequence[tuple[int, Block]]) -> Sample:
    by_source: dict[int, list[Block]] = {}
    for source, block in blocks:
        by_source.setdefault(source, []).append(block)
    tops = [_top(its_blocks, _quota(len(by_source))) for its_blocks in by_source.values()]
    placements = match_headers(Profile(), [Header(top.info.path, tuple(top.columns)) for top in tops]).as_read
    rows = _quota(len(tops) or 1, len(placements))

    texts = [top.texts([headers[at] for _, headers in placements], rows) for at, top in enumerate(tops)]

    def column(name: str, headers: tuple[str | None, ...]) -> Sampled:
        pieces = tuple(map(next, texts))
        is_sparse = any(top.info.is_keyed and text.has_nulls() for top, text in zip(tops, pieces, strict=True))
        may_hold_json = any(top.info.format not in ("csv", "xlsx") for top in tops)
        return Sampled(name, pieces, None in headers or is_sparse, may_hold_json)

    return Sample(
        tuple(column(*placement) for placement in placements),
        tuple(FileEvidence(top.info.numbers, cache(partial(_Top.untyped_evidence, top))) for top in tops),
        all(len(top.is_broken) < rows for top in tops),
    )
