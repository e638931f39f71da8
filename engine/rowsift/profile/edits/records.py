"""Naming records by their content, and finding them again."""

from collections.abc import Iterable
from functools import lru_cache
from weakref import WeakKeyDictionary

import polars as pl

from rowsift.blocks import Block
from rowsift.series import among, positional

_RAW = "_raw"
FOUND = pl.Schema({"row": pl.UInt32, "record": pl.String, "occurrence": pl.Int64})
# Few enough candidates that comparing whole records is quicker than comparing one more column.
_FEW = 200
_FINGERPRINTS: WeakKeyDictionary[Block, tuple[list[str], pl.Series]] = WeakKeyDictionary()


def record_texts(block: Block, rows: pl.Series) -> pl.Series:
    """Each record as a JSON object of its non-empty cells, sorted by name, or of its raw text if it is broken."""
    named = sorted(zip(block.names, block.cells, strict=True), key=lambda pair: pair[0])
    named = [(_RAW, block.raw_texts(rows)), *((name, cells[rows]) for name, cells in named)]
    frame = positional(cells for _, cells in named)
    members = [_member(str(position), name) for position, (name, cells) in enumerate(named) if cells.count()]
    if not members:
        return pl.repeat("{}", len(rows), eager=True)
    return frame.select("{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}").to_series()


def _member(column: str, name: str) -> pl.Expr:
    encoded = pl.struct(column).struct.rename_fields([name]).struct.json_encode()
    return pl.when(pl.col(column).is_not_null()).then(encoded.str.slice(1).str.head(-1))


def fingerprints(block: Block) -> tuple[list[str], pl.Series]:
    """The columns that best tell the block's records apart, and a short hash of each cell in the first of them."""
    if block not in _FINGERPRINTS:
        variety = {name: cells.head(200).n_unique() for name, cells in zip(block.names, block.cells, strict=True)}
        telling = sorted(variety, key=variety.__getitem__, reverse=True)[:3]
        _FINGERPRINTS[block] = telling, _prints(block.cells[block.names.index(telling[0])])
    return _FINGERPRINTS[block]


def _prints(cells: pl.Series) -> pl.Series:
    return cells.alias("").hash().cast(pl.UInt32, wrap_numerical=True)


class RecordFinder:
    """Finds the given records in blocks, which must come in order so that occurrences are counted."""

    def __init__(self, records: pl.Series) -> None:
        self._records = records.unique()
        self._prints_under = lru_cache(maxsize=None)(self._decode)
        self._seen = pl.DataFrame(schema={"record": pl.String, "before": pl.Int64})

    def find(self, blocks: Iterable[tuple[int, Block]]) -> pl.DataFrame:
        """The row, record and occurrence of each match. Each block comes with the number of its first row."""
        found = [
            pl.DataFrame({"row": rows + start, "record": record_texts(block, rows)})
            for start, block in blocks
            if len(self._records) and len(rows := self._candidates(block))
        ]
        if not found:
            return FOUND.to_frame()
        matches = pl.concat(found).filter(pl.col("record").is_in(self._records.implode()))
        matches = matches.join(self._seen, on="record", how="left", maintain_order="left")
        occurrence = pl.col("before").fill_null(0) + pl.col("row").cum_count().over("record")
        matches = matches.select("row", "record", occurrence=occurrence).cast(FOUND)
        latest = pl.concat([self._seen, matches.select("record", before="occurrence")])
        self._seen = latest.group_by("record").agg(pl.col("before").max())
        return matches

    def _decode(self, name: str) -> pl.Series:
        return _prints(self._records.str.json_decode(pl.Struct({name: pl.String})).struct.unnest().to_series()).unique()

    def _candidates(self, block: Block) -> pl.Series:
        """A broken record has only null cells, so it is a candidate whenever one is sought."""
        if not block.names:
            return block.broken["row"]
        (first, *others), prints = fingerprints(block)
        if not (is_alike := among(prints, self._prints_under(first))).any():
            return block.broken["row"].clear()
        rows = is_alike.arg_true()
        for name in others:
            if len(rows) > _FEW:
                cells = block.cells[block.names.index(name)][rows]
                rows = rows.filter(among(_prints(cells), self._prints_under(name)))
        return rows
