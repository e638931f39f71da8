"""Naming records by their content, and finding them again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

import polars as pl

from rowsift.blocks import Block
from rowsift.series import among, positional

# A broken record is named by its raw text, under this key.
RAW_KEY = "_raw"
# `number` counts the records of all sources from 0.
FOUND = pl.Schema(
    {"number": pl.UInt32, "source": pl.Int32, "line": pl.Int64, "record": pl.String, "occurrence": pl.Int64}
)
# With so few candidates, comparing whole records is quicker than comparing one more column.
_FEW_CANDIDATES = 200
_ROWS_THAT_SHOW_VARIETY = 200
_TELLING_COLUMNS = 3


@dataclass(frozen=True, eq=False)
class SourceBlock:
    """A block as it was read, and where it lies among the sources."""

    source: int
    first_record: int
    """The number of its first record."""
    block: Block


@dataclass(frozen=True)
class Fingerprints:
    """What it takes to tell quickly that most of a block's records are not the ones sought."""

    telling_names: list[str]
    """The columns with the most different values, the best first."""
    hashes: pl.Series
    """A short hash of each cell in the first of them."""


_FINGERPRINTS: WeakKeyDictionary[Block, Fingerprints] = WeakKeyDictionary()


def fingerprints(block: Block) -> Fingerprints:
    """Return the fingerprints of a block that has columns. They are kept for as long as the block is."""
    if block not in _FINGERPRINTS:
        columns = dict(zip(block.names, block.cells, strict=True))
        variety = {name: cells.head(_ROWS_THAT_SHOW_VARIETY).n_unique() for name, cells in columns.items()}
        telling_names = sorted(variety, key=lambda name: variety[name], reverse=True)[:_TELLING_COLUMNS]
        _FINGERPRINTS[block] = Fingerprints(telling_names, _short_hashes(columns[telling_names[0]]))
    return _FINGERPRINTS[block]


def _short_hashes(cells: pl.Series) -> pl.Series:
    return cells.alias("").hash().cast(pl.UInt32, wrap_numerical=True)


def record_texts(block: Block, rows: pl.Series) -> pl.Series:
    """Return each record as a JSON object of its non-empty cells, sorted by name, or of its raw text if broken."""
    columns = sorted(zip(block.names, block.cells, strict=True), key=lambda column: column[0])
    picked = [(RAW_KEY, block.raw_texts(rows)), *((name, cells[rows]) for name, cells in columns)]
    members = [_json_member(str(position), name) for position, (name, cells) in enumerate(picked) if cells.count()]
    if not members:
        return pl.repeat("{}", len(rows), eager=True)
    frame = positional(cells for _, cells in picked)
    return frame.select("{" + pl.concat_str(members, separator=",", ignore_nulls=True) + "}").to_series()


def _json_member(column: str, name: str) -> pl.Expr:
    """Spell a cell as `"name":"text"`, or null if it is empty."""
    json_object = pl.struct(column).struct.rename_fields([name]).struct.json_encode()
    without_braces = json_object.str.slice(1).str.head(-1)
    return pl.when(pl.col(column).is_not_null()).then(without_braces)


def cells_of_records(records: pl.Series, name: str) -> pl.Series:
    """Return what each record's text holds under a name."""
    return records.str.json_decode(pl.Struct({name: pl.String})).struct.unnest().to_series()


def find_records(records: pl.Series, blocks: Iterable[SourceBlock]) -> pl.DataFrame:
    """Return every place where one of the records is FOUND, in order."""
    if records.is_empty():
        return FOUND.to_frame()
    records = records.unique()

    @cache
    def hashes_sought(name: str) -> pl.Series:
        return _short_hashes(cells_of_records(records, name)).unique()

    candidates = [FOUND.to_frame().drop("occurrence")]
    for source_block in blocks:
        block = source_block.block
        rows = _candidate_rows(block, hashes_sought)
        if len(rows):
            places = pl.DataFrame({"number": rows + source_block.first_record})
            source = pl.lit(source_block.source, pl.Int32)
            candidates.append(
                places.with_columns(source=source, line=block.lines[rows], record=record_texts(block, rows))
            )
    found = pl.concat(candidates).filter(pl.col("record").is_in(records.implode()))
    return found.with_columns(occurrence=pl.col("number").cum_count().over("record")).cast(FOUND)


def _candidate_rows(block: Block, hashes_sought: Callable[[str], pl.Series]) -> pl.Series:
    """Return the rows that may be among those sought. A broken record's cells are null, and match by that."""
    if not block.names:
        return block.broken["row"]
    prints = fingerprints(block)
    first_name, *other_names = prints.telling_names
    rows = among(prints.hashes, hashes_sought(first_name)).arg_true()
    for name in other_names:
        if len(rows) > _FEW_CANDIDATES:
            cells = block.cells[block.names.index(name)][rows]
            rows = rows.filter(among(_short_hashes(cells), hashes_sought(name)))
    return rows


class RecordIndex:
    """Finds records in some sources, and remembers where."""

    def __init__(self, read_blocks: Callable[[], Iterable[SourceBlock]]) -> None:
        self.read_blocks = read_blocks
        self._found = FOUND.to_frame()
        self._sought = pl.Series(dtype=pl.String)

    def find(self, records: pl.Series) -> pl.DataFrame:
        """Return where these records are FOUND, along with any that were sought before."""
        new_records = records.filter(~records.is_in(self._sought.implode())).unique().alias("")
        if len(new_records):
            self._found = pl.concat([self._found, find_records(new_records, self.read_blocks())], rechunk=True)
            self._sought = pl.concat([self._sought, new_records], rechunk=True)
        return self._found
