"""The top of the sources, as one table of trimmed text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block, SourceInfo
from rowsift.pipeline.headers import Header, match_headers
from rowsift.pipeline.inputs import UNTYPED_ROWS, Inputs, top_of
from rowsift.profile import Profile
from rowsift.rules.tidying import trimmed
from rowsift.series import nulls
from rowsift.structs import replace
from rowsift.values import evidence_of_untyped
from rowsift.values.evidence import Evidence, FileEvidence

SAMPLE_ROWS = 200_000
_MOST_CELLS = 2_500_000
_FEWEST_ROWS = 100
_CELLS_AT_ONCE = 50_000


def _rows_per_source(sources: int, width: int = 1) -> int:
    rows = min(SAMPLE_ROWS, _MOST_CELLS // max(width, 1))
    return max(rows // max(sources, 1), _FEWEST_ROWS)


def sample_of(inputs: Inputs, blocks_of: Callable[[int], Iterable[Block]] | None = None) -> list[tuple[int, Block]]:
    """The top blocks of each source, with its position. Their rows do not depend on the size of the blocks.

    `blocks_of` gives a source's blocks, for a caller that has them or wants to keep them.
    """
    # The width of JSON is only known once it has been read.
    is_keyed = any(source.info.is_keyed for source in inputs.sources)
    width = 1 if is_keyed else max(len(header.names) for header in inputs.headers)
    rows = _rows_per_source(len(inputs.sources), width)
    sample: list[tuple[int, Block]] = []
    for position, source in enumerate(inputs.sources):
        blocks = blocks_of(position) if blocks_of else source.blocks()
        sample += ((position, block) for block in top_of(blocks, rows))
    return sample


class SampledColumn(Struct, frozen=True, eq=False, dict=True):
    name: str
    pieces: tuple[pl.Series, ...]
    """Its text in each source, without the records that did not parse."""
    may_be_absent: bool
    may_hold_json: bool
    currency: str | None = None
    """The one in which a workbook formats its plain numbers."""

    @cached_property
    def text(self) -> pl.Series:
        """All its pieces, joined."""
        return pl.concat(self.pieces, rechunk=True) if len(self.pieces) > 1 else self.pieces[0].rechunk()

    def without_joined_text(self) -> "SampledColumn":
        """A copy that takes less memory until `text` is asked for."""
        return replace(self)

    def with_values(self, values: pl.Series) -> "SampledColumn":
        """A copy with these values at the end of the last source."""
        return replace(self, pieces=(*self.pieces[:-1], pl.concat([self.pieces[-1], values])))


class TableSample(Struct, frozen=True, eq=False):
    columns: tuple[SampledColumn, ...]
    files: tuple[FileEvidence, ...]
    is_whole: bool
    """No source has more rows."""


class _Top(Struct, frozen=True, eq=False, dict=True):
    """The top of one source."""

    info: SourceInfo
    columns: dict[str, pl.Series]
    is_broken: pl.Series

    @cached_property
    def currencies(self) -> dict[str | None, str]:
        return dict(self.info.currencies)

    def texts(self, headers: Sequence[str | None], rows: int) -> Iterator[pl.Series]:
        """The trimmed text under each header in the first rows, leaving out broken ones. None gives empty cells."""
        is_sound = ~self.is_broken.head(rows)
        height = int(is_sound.sum())

        def cells(header: str | None) -> pl.Series:
            if header is None:
                return nulls(height)
            top = self.columns[header].head(rows)
            return top if len(top) == height else top.filter(is_sound)

        # Short columns are trimmed end to end, since each call costs as much as thousands of cells.
        columns_at_once = max(_CELLS_AT_ONCE // max(height, 1), 1)
        for start in range(0, len(headers), columns_at_once):
            some = headers[start : start + columns_at_once]
            text = trimmed(pl.concat(map(cells, some), rechunk=len(some) > 1))
            yield from (text.slice(number * height, height) for number in range(len(some)))

    def untyped_evidence(self) -> Evidence:
        return evidence_of_untyped(cells.head(UNTYPED_ROWS) for cells in self.columns.values())


def _top_of_source(blocks: Sequence[Block], rows_wanted: int) -> _Top:
    def joined(name: str) -> pl.Series:
        pieces = []
        for block in blocks:
            cells = block.under(name)
            pieces.append(nulls(block.height) if cells is None else cells.alias(""))
        return pl.concat(pieces) if len(pieces) > 1 else pieces[0]

    names = dict.fromkeys(name for block in blocks for name in block.names)
    columns = {name: joined(name) for name in names}
    is_broken = pl.concat([block.is_broken for block in blocks])
    info = blocks[0].source
    if info.is_keyed and len(is_broken) >= rows_wanted:
        # The last block names keys that come after the sample ends, and which ones depends on its size.
        while columns and not columns[next(reversed(columns))].count():
            columns.popitem()
    return _Top(info, columns, is_broken)


def gathered(blocks: Sequence[tuple[int, Block]]) -> TableSample:
    """The blocks of `sample_of` as one table, whose columns are matched across sources as a run would match them."""
    by_source: dict[int, list[Block]] = {}
    for source, block in blocks:
        by_source.setdefault(source, []).append(block)
    tops = [_top_of_source(its_blocks, _rows_per_source(len(by_source))) for its_blocks in by_source.values()]
    placements = match_headers(Profile(), [Header(top.info.path, tuple(top.columns)) for top in tops]).as_read
    rows = _rows_per_source(len(tops), len(placements))
    texts = [top.texts([headers[source] for _, headers in placements], rows) for source, top in enumerate(tops)]
    may_hold_json = any(top.info.declaration.may_hold_json for top in tops)

    columns = []
    for name, headers in placements:
        pieces = tuple(map(next, texts))
        is_sparse = any(top.info.is_keyed and text.has_nulls() for top, text in zip(tops, pieces, strict=True))
        currency = tops[0].currencies.get(headers[0])
        columns.append(SampledColumn(name, pieces, None in headers or is_sparse, may_hold_json, currency))
    files = tuple(FileEvidence(top.info.numbers, cache(top.untyped_evidence)) for top in tops)
    return TableSample(tuple(columns), files, is_whole=all(len(top.is_broken) < rows for top in tops))
