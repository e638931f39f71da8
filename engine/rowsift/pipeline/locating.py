"""Finding the record that each hand edit belongs to, also when the sources have gained a column since."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl
from msgspec import Struct

from rowsift.names import loosely
from rowsift.pipeline.findings import TableProblem
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.records import (
    RAW_KEY,
    RecordIndex,
    SourceBlock,
    cells_of_records,
    fingerprints,
    search_for,
)
from rowsift.profile.edits import Edits
from rowsift.profile.edits.model import IDENTITY, MATCHED_BY, SCHEMA
from rowsift.structs import replace
from rowsift.wording import counted, printable

# An edit with the number of its record. For a merge, `value` says where the other record is.
LOCATED = pl.Schema(
    {"number": pl.UInt32()} | {name: SCHEMA[name] for name in ("action", "column", "value", "part", "seen")}
)
# Edits that have lost their record are compared with the rows one by one, so only this many are.
_MOST_COMPARED = 2_000
_NOT_A_LETTER_OR_DIGIT = r"[^\p{L}\p{N}]"


class LocatedEdits(Struct, frozen=True, eq=False):
    edits: Edits
    """The same edits, with their records named as they now stand."""
    frame: pl.DataFrame
    """Those that have a record, as LOCATED, in the order of their records."""
    problems: tuple[TableProblem, ...] = ()


def locate_edits(edits: Edits, inputs: Inputs, index: RecordIndex) -> LocatedEdits:
    """Find each edit's record. This reads the sources once, and again if some record is not there as it was."""
    if not edits:
        return LocatedEdits(edits, LOCATED.to_frame())
    placed = index.places(edits.frame)
    others = index.places(edits.frame["other"].drop_nulls().struct.unnest())
    is_lost = pl.col("number").is_null()
    lost_records = pl.concat([frame.filter(is_lost).select(IDENTITY) for frame in (placed, others)])
    renamed = _renamed_records(edits, lost_records, inputs, index)
    if not renamed.is_empty():
        edits = with_records_renamed(edits, renamed, _respelled_headers(edits, inputs))
        placed = index.places(edits.frame)

    # An edit that pairs two records lapses with either, and both are then rows like any other.
    lost = placed.filter(is_lost & pl.col("other").is_null())
    placed = _with_merge_targets(placed.filter(~is_lost & (pl.col("action") != "distinct")), index, inputs)
    frame = placed.select(*LOCATED)
    # Sorting would give memory to the columns that are empty, as most are after a large drop.
    if not frame["number"].is_sorted():
        frame = frame.sort("number", maintain_order=True)
    return LocatedEdits(edits, frame, _changed_record_problems(lost, frame["number"], inputs, index))


def _with_merge_targets(placed: pl.DataFrame, index: RecordIndex, inputs: Inputs) -> pl.DataFrame:
    """Say where each merged row went. A merge whose other record is not there does not apply."""
    is_merge = pl.col("action") == "merge"
    merges = placed.filter(is_merge)
    if merges.is_empty():
        return placed
    place = "line " + pl.col("line").cast(pl.String)
    if len(inputs.sources) > 1:
        paths = {position: source.info.path for position, source in enumerate(inputs.sources)}
        place += " of " + pl.col("source").replace_strict(paths)
    targets = index.places(merges["other"].struct.unnest())
    merges = merges.with_columns(targets.select(value=place)).drop_nulls("value")
    return pl.concat([placed.filter(~is_merge), merges])


# Following a record into a source that has more columns


def _renamed_records(edits: Edits, lost: pl.DataFrame, inputs: Inputs, index: RecordIndex) -> pl.DataFrame:
    """Return the `old` and the `new` name of each record that is lost only because the headers have changed."""
    if lost.is_empty():
        return lost
    old_headers = _old_headers(edits)
    if all(name in old_headers for header in inputs.headers for name in header.names):
        return lost.clear()

    as_they_were = search_for(lost, _with_old_headers(index.read_blocks(), old_headers))
    if not edits.headers:
        # A column that was there but empty looks new too, so of several matches none is certain.
        as_they_were = as_they_were.filter(pl.col("digest").is_unique())
    # All of a record's twins are followed together, since a new column may now tell them apart.
    matches = as_they_were.join(edits.named_records(), on=MATCHED_BY, how="semi")
    return renaming(matches, index.identify(matches["number"]), on=["number"])


def renaming(old: pl.DataFrame, new: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Pair what records were matched by, as `old`, with the IDENTITY that they have now, as `new`."""
    old = old.select(*on, old=pl.struct(MATCHED_BY))
    return old.join(new.select(*on, new=pl.struct(IDENTITY)), on=on).drop(on)


def _old_headers(edits: Edits) -> set[str]:
    """Return the headers when the edits were made or, where that is not known, all that the edits mention."""
    if edits.headers:
        return set(edits.headers)
    headers = set(edits.frame.filter(pl.col("action") == "set")["column"])
    for record in edits.frame["record"].head(_MOST_COMPARED):
        headers.update(json.loads(record))
    return headers - {RAW_KEY}


def _old_spellings(names: Sequence[str], old_headers: set[str]) -> dict[str, str]:
    """Return what each of the names was called, leaving out those that are new."""
    vanished = {loosely(header): header for header in old_headers.difference(names)}
    spellings = {}
    for name in names:
        if name in old_headers:
            spellings[name] = name
        elif loosely(name) in vanished:
            spellings[name] = vanished.pop(loosely(name))
    return spellings


def _respelled_headers(edits: Edits, inputs: Inputs) -> dict[str, str]:
    """Return the present spelling of each old header."""
    names = list(dict.fromkeys(name for header in inputs.headers for name in header.names))
    return {old: new for new, old in _old_spellings(names, _old_headers(edits)).items()}


def _with_old_headers(blocks: Iterable[SourceBlock], old_headers: set[str]) -> Iterator[SourceBlock]:
    for source_block in blocks:
        block = source_block.block
        spellings = _old_spellings(block.names, old_headers)
        cells = tuple(cells for name, cells in zip(block.names, block.cells, strict=True) if name in spellings)
        yield replace(source_block, block=replace(block, names=tuple(spellings.values()), cells=cells))


def with_records_renamed(edits: Edits, renamed: pl.DataFrame, headers: Mapping[str, str]) -> Edits:
    """Return the edits with new names for some records, and for the headers under which they set cells.

    `renamed` comes from `renaming`.
    """
    frame = edits.frame.with_columns(own=pl.struct(IDENTITY))
    for field in ("other", "own"):
        old = pl.struct(pl.col(field).struct.field(name) for name in MATCHED_BY)
        frame = frame.drop("new", strict=False).with_columns(old=old)
        frame = frame.join(renamed, on="old", how="left", maintain_order="left")
        frame = frame.with_columns(pl.coalesce("new", field).alias(field))
    sets_a_renamed_record = (pl.col("action") == "set") & pl.col("new").is_not_null()
    column = pl.when(sets_a_renamed_record).then(pl.col("column").replace(dict(headers))).otherwise("column")
    frame = frame.with_columns(pl.col("own").struct.unnest(), column=column)
    return replace(edits, frame=frame.select(*SCHEMA))


# Telling a record that has changed from one that is gone


def _changed_record_problems(
    lost: pl.DataFrame, edited_numbers: pl.Series, inputs: Inputs, index: RecordIndex
) -> tuple[TableProblem, ...]:
    """An edit whose record is gone does no harm. One whose record has changed would let it through unedited."""
    if lost.is_empty():
        return ()
    records = lost["record"].unique(maintain_order=True).head(_MOST_COMPARED)
    edited = set(edited_numbers)
    places = []
    for source_block in index.read_blocks():
        for row in _rows_resembling(records, source_block):
            if source_block.first_record + row not in edited:
                places.append((source_block.block.source.path, source_block.block.lines[row]))
    if not places:
        return ()
    path, line = places[0]
    message = f"A hand edit did not apply, because its record has changed: see {printable(path)} line {line:,}"
    if len(places) > 1:
        message += f" and {counted(len(places) - 1, 'other line')}"
    problem = "a hand edit did not apply, because its record has changed"
    return (TableProblem(None, "edits", "stop", problem, message, is_drift=True, source=path, line=line),)


def _rows_resembling(records: pl.Series, source_block: SourceBlock) -> list[int]:
    """Return the rows that differ from a record in one cell, or share its most telling cell and half of all."""
    block = source_block.block
    if not block.names:
        return []
    telling_names = fingerprints(block).telling_names
    resembling: set[int] = set()
    for name in telling_names:
        pairs = _pairs_sharing_a_cell(records, block.cells[block.names.index(name)], name)
        if pairs.is_empty():
            continue
        counts = pl.DataFrame({"known": pl.zeros(len(pairs), pl.Int32, eager=True)}).with_columns(same=0)
        for header, cells in zip(block.names, block.cells, strict=True):
            before = _letters_and_digits(cells_of_records(pairs["record"], header))
            is_same = (before == _letters_and_digits(cells[pairs["row"]])).fill_null(False)
            counts = counts.select(known=pl.col("known") + before.is_not_null(), same=pl.col("same") + is_same)
        resembles = counts["same"] >= counts["known"] - 1
        if name == telling_names[0]:
            resembles |= counts["same"] * 2 >= counts["known"]
        resembling.update(pairs["row"].filter(resembles))
    return sorted(resembling)


def _pairs_sharing_a_cell(records: pl.Series, cells: pl.Series, name: str) -> pl.DataFrame:
    """Return each record with each row that has its cell under `name`. A cell that many rows have tells nothing."""
    most_rows_with_one_cell = 3
    sought = pl.DataFrame({"record": records, "cell": _letters_and_digits(cells_of_records(records, name))})
    rows = pl.DataFrame({"cell": _letters_and_digits(cells)}).with_row_index("row")
    rows = rows.join(sought, on="cell", how="semi").filter(pl.len().over("cell") <= most_rows_with_one_cell)
    return sought.join(rows, on="cell")


def _letters_and_digits(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().str.replace_all(_NOT_A_LETTER_OR_DIGIT, "")
