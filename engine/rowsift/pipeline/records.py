"""Naming records by their content, and finding them again."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from weakref import WeakKeyDictionary

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block
from rowsift.pipeline.key_winners import may_repeat
from rowsift.profile.edits.model import MATCHED_BY, digests_of
from rowsift.series import among, nulls, positional, row_numbers
from rowsift.text_survey import JSON_ESCAPES, needs_json_escapes
from rowsift.threads import ahead

# A broken record is named by its raw text, under this key.
RAW_KEY = "_raw"
# `number` counts the records of all sources from 0.
FOUND = pl.Schema(
    {"number": pl.UInt32, "source": pl.Int32, "line": pl.Int64, "digest": pl.String, "occurrence": pl.Int64}
)
# With so few candidates, comparing whole records is quicker than comparing one more column.
_FEW_CANDIDATES = 200
_ROWS_THAT_SHOW_VARIETY = 200
_TELLING_COLUMNS = 3
_TEXTS_AT_ONCE = 70_000
# Up to this many records at once are always named by their whole text.
_MOST_NAMED_WHOLE = 5_000
# A column tells records apart by itself if this share of its cells differ.
_SHARE_DISTINCT_IN_A_KEY = 0.99

# Takes a header, and gives the cells that the records being sought have under it, or None if that is not known.
_CellsSought = Callable[[str], pl.Series | None]


class SourceBlock(Struct, frozen=True, eq=False, dict=True):
    """A block as it was read, and where it lies among the sources."""

    source: int
    first_record: int
    """The number of its first record."""
    block: Block
    parts: tuple["SourceBlock", ...] = ()
    """If small sources were joined to make it, each of those. `source` is then the first."""

    @cached_property
    def filled_cells(self) -> int:
        return sum(cells.count() for cells in self.block.stored.values())

    def span_in(self, numbers: pl.Series) -> slice:
        """Return where its own records are among some ascending record numbers."""
        limits = pl.Series([self.first_record, self.first_record + self.block.height], dtype=pl.UInt32)
        return slice(*numbers.search_sorted(limits))


class Fingerprints(Struct, frozen=True):
    """What it takes to tell quickly that most of a block's records are not the ones sought."""

    telling_names: list[str]
    """The columns with the most different values, the best first."""
    hashes: pl.Series
    """A short hash of each cell in the first of them."""


_FINGERPRINTS: WeakKeyDictionary[Block, Fingerprints] = WeakKeyDictionary()


def fingerprints(block: Block) -> Fingerprints:
    """Return the fingerprints of a block that has columns. They are kept for as long as the block is."""
    if block not in _FINGERPRINTS:
        top = row_numbers(min(block.height, _ROWS_THAT_SHOW_VARIETY))
        variety = {name: cells[top].n_unique() for name, cells in block.stored.items()}
        telling_names = sorted(variety, key=lambda name: variety[name], reverse=True)[:_TELLING_COLUMNS]
        _FINGERPRINTS[block] = Fingerprints(telling_names, _short_hashes(cells_or_nulls(block, telling_names[0])))
    return _FINGERPRINTS[block]


def _short_hashes(cells: pl.Series) -> pl.Series:
    return cells.alias("").hash().cast(pl.UInt32, wrap_numerical=True)


def _record_texts(block: Block, rows: pl.Series, names: Iterable[str]) -> pl.Series:
    """Return each record as a JSON object of its non-empty cells, sorted by name, or of its raw text if broken."""
    picked = [(RAW_KEY, block.raw_texts(rows))]
    picked += [(name, block.stored[name][rows]) for name in sorted(names)]
    picked = [(name, cells) for name, cells in picked if cells.count()]
    if not picked:
        return pl.repeat("{}", len(rows), eager=True)
    # Unless every record has the first cell, its opening brace must be put in afterwards.
    may_lack_first = picked[0][1].has_nulls()
    pieces = []
    # Joining costs by the piece, so all that stands between two cells is made one.
    between = ""
    for position, (name, cells) in enumerate(picked):
        opening = "," if position or may_lack_first else "{"
        key = f'{opening}{json.dumps(name, ensure_ascii=False)}:"'
        if cells.has_nulls():
            member = pl.concat_str(pl.lit(key), pl.nth(position), pl.lit('"'))
            pieces += [pl.lit(between), member.fill_null("")]
            between = ""
        else:
            pieces += [pl.lit(between + key), pl.nth(position)]
            between = '"'
    text = pl.concat_str(*pieces, pl.lit(between + "}"))
    if may_lack_first:
        text = pl.concat_str(pl.lit("{"), text.str.strip_prefix(","))
    return positional(_escaped(cells) for _, cells in picked).select(text).to_series()


def _escaped(cells: pl.Series) -> pl.Series:
    """Spell each cell as it stands between the quotes of a JSON string."""
    return cells.str.replace_many(JSON_ESCAPES) if needs_json_escapes(cells) else cells


def _names_when_abridged(block: Block) -> list[str]:
    """Return the columns that an abridged record keeps: enough to recognise it by if another cell changes."""
    if not block.names:
        return []
    prints = fingerprints(block)
    has_key = prints.hashes.n_unique() >= _SHARE_DISTINCT_IN_A_KEY * block.height
    return prints.telling_names[:1] if has_key else prints.telling_names


def cells_of_records(records: pl.Series, name: str) -> pl.Series:
    """Return what each record's text holds under a name."""
    return records.str.json_decode(pl.Struct({name: pl.String})).struct.unnest().to_series()


def search_for(records: pl.DataFrame, blocks: Iterable[SourceBlock]) -> pl.DataFrame:
    """Return every place where one of the records, given by IDENTITY, is FOUND, in order."""

    def cells_sought(name: str) -> pl.Series | None:
        cells = cells_of_records(records["record"], name)
        may_be_left_out = cells.is_null() & records["abridged"]
        return None if may_be_left_out.any() else cells

    candidates = _find_candidates(cells_sought, blocks)
    return candidates.filter(among(candidates["digest"], records["digest"]))


def _find_candidates(cells_sought: _CellsSought, blocks: Iterable[SourceBlock]) -> pl.DataFrame:
    """Return as FOUND the records that are sought, and perhaps others. Only of the former are all twins there."""

    @cache
    def hashes_sought(name: str) -> pl.Series | None:
        cells = cells_sought(name)
        return None if cells is None else _short_hashes(cells)

    def places_and_texts() -> Iterator[tuple[pl.DataFrame, pl.Series]]:
        """The texts are made a part at a time, so that their memory is used again."""
        for source_block in blocks:
            block = source_block.block
            all_rows = _candidate_rows(block, hashes_sought)
            for start in range(0, len(all_rows), _TEXTS_AT_ONCE):
                rows = all_rows.slice(start, _TEXTS_AT_ONCE)
                places = pl.DataFrame({"number": rows + source_block.first_record})
                places = places.with_columns(source=pl.lit(source_block.source, pl.Int32), line=block.lines[rows])
                yield places, _record_texts(block, rows, block.names)

    candidates = [FOUND.to_frame().drop("occurrence")]
    for places, texts in ahead(places_and_texts()):
        candidates.append(places.with_columns(digest=digests_of(texts)))
    found = pl.concat(candidates, rechunk=True)
    return found.with_columns(occurrence=_occurrences(found["digest"]))


def _occurrences(digests: pl.Series) -> pl.Series:
    """Count each digest from 1: a, b, a gives 1, 1, 2. Grouping is slow, so it is kept for those that repeat."""
    rows = may_repeat(digests).arg_true()
    counts = digests[rows].to_frame("digest").select(pl.int_range(pl.len()).over("digest") + 1).to_series()
    return pl.ones(len(digests), pl.Int64, eager=True).scatter(rows, counts)


def _candidate_rows(block: Block, hashes_sought: Callable[[str], pl.Series | None]) -> pl.Series:
    """Return the rows that may be among those sought. A broken record's cells are null, and match by that."""
    if not block.names:
        return block.broken["row"]
    prints = fingerprints(block)
    first_name, *other_names = prints.telling_names
    sought = hashes_sought(first_name)
    rows = row_numbers(block.height) if sought is None else among(prints.hashes, sought).arg_true()
    for name in other_names:
        are_few = len(rows) <= _FEW_CANDIDATES or (sought is not None and len(rows) <= len(sought))
        if are_few:
            break
        sought = hashes_sought(name)
        if sought is not None:
            cells = block.stored[name][rows]
            rows = rows.filter(among(_short_hashes(cells), sought))
    return rows


class RecordIndex:
    """Names and finds records in some sources, and remembers where they are."""

    def __init__(self, read_blocks: Callable[[], Iterable[SourceBlock]]) -> None:
        self.read_blocks = read_blocks
        self._found = FOUND.to_frame()
        self._sought_in_vain = pl.Series("digest", dtype=pl.String)
        self._longest_answer = FOUND.to_frame()
        self._named_last: pl.DataFrame | None = None

    def places(self, records: pl.DataFrame) -> pl.DataFrame:
        """Return the frame with the number, source and line of the record that each row names, or with nulls."""
        # An edit or an undo changes only the end of the list, however long that is.
        known = self._longest_answer.head(len(records))
        if not known.select(MATCHED_BY).equals(records.select(MATCHED_BY).head(len(known))):
            known = known.clear()
        answer = pl.concat([known, self._look_up(records.slice(len(known)))])
        self._keep_if_long(answer)
        return records.hstack(answer.drop(MATCHED_BY))

    def _keep_if_long(self, answer: pl.DataFrame) -> None:
        if 2 * len(answer) > len(self._longest_answer):
            self._longest_answer = answer

    def _look_up(self, records: pl.DataFrame) -> pl.DataFrame:
        answer = self._recall(records)
        unplaced = records.filter(answer["number"].is_null())
        unsought = unplaced.filter(~among(unplaced["digest"], self._sought_in_vain))
        if unsought.is_empty():
            return answer
        self._remember(search_for(unsought, self.read_blocks()))
        answer = self._recall(records)
        self._sought_in_vain = pl.concat([self._sought_in_vain, answer["digest"].filter(answer["number"].is_null())])
        return answer

    def _recall(self, records: pl.DataFrame) -> pl.DataFrame:
        found = self._found
        if len(records) < _FEW_CANDIDATES:
            found = found.filter(among(found["digest"], records["digest"]))
        return records.select(MATCHED_BY).join(found, on=MATCHED_BY, how="left", maintain_order="left").select(*FOUND)

    def identify(self, numbers: pl.Series, *, may_abridge: bool = False) -> pl.DataFrame:
        """Return the number, source, line and IDENTITY of the records with these numbers, in order."""
        numbers = numbers.cast(pl.UInt32).sort().unique(maintain_order=True)
        if len(numbers) > _MOST_NAMED_WHOLE:
            return self._identify(numbers, is_abridged=may_abridge)
        # One edit asks for the same records more than once.
        if self._named_last is None or not self._named_last["number"].equals(numbers):
            self._named_last = self._identify(numbers, is_abridged=False)
        return self._named_last

    def _identify(self, numbers: pl.Series, *, is_abridged: bool) -> pl.DataFrame:
        chosen = list(_split_by_block(numbers, self.read_blocks()))
        texts = [pl.Series(dtype=pl.String)]
        for block, rows in chosen:
            names = _names_when_abridged(block) if is_abridged else block.names
            texts.append(_record_texts(block, rows, names).alias(""))

        def cells_sought(name: str) -> pl.Series:
            return pl.concat([cells_or_nulls(block, name)[rows].alias("") for block, rows in chosen])

        candidates = _find_candidates(cells_sought, self.read_blocks()) if chosen else FOUND.to_frame()
        found = candidates[candidates["number"].search_sorted(numbers)]
        self._remember(found)
        self._keep_if_long(found)
        return found.with_columns(record=pl.concat(texts), abridged=is_abridged)

    def _remember(self, found: pl.DataFrame) -> None:
        known = self._found["number"].filter(among(self._found["number"], found["number"]))
        self._found = pl.concat([self._found, found.filter(~among(found["number"], known))])


def _split_by_block(numbers: pl.Series, blocks: Iterable[SourceBlock]) -> Iterator[tuple[Block, pl.Series]]:
    """Return each block that holds some of these ascending record numbers, with their rows in it."""
    for source_block in blocks:
        span = source_block.span_in(numbers)
        if span.stop > span.start:
            yield source_block.block, numbers[span] - source_block.first_record


def cells_or_nulls(block: Block, header: str | None) -> pl.Series:
    cells = block.under(header)
    return nulls(block.height) if cells is None else cells
