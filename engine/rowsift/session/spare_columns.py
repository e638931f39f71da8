"""Keeping the values that a merge would discard, in further columns such as Phone 2."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import count

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.profile.edits.model import IDENTITY
from rowsift.session.history import Document
from rowsift.session.merging import Member, Merge, Merged, editable_columns
from rowsift.session.result import Result
from rowsift.session.session import Session
from rowsift.steps import STEP_KINDS
from rowsift.structs import replace
from rowsift.values.hints import hints

# Before these, one number may be written with a dialling code, with a zero or with neither.
_LAST_DIGITS = 8


class _SpareValue(Struct, frozen=True):
    survivor: int
    donor: int
    text: str


def can_add_columns(result: Result) -> bool:
    """Whether a column that a hand edit adds to a record would still be a column after the steps."""
    return all(STEP_KINDS[step.do].passes_columns_through for step in result.plan.profile.steps_in_force)


def _has_its_own_record(result: Result, member: Member) -> bool:
    """Whether no other row was made from its record. Such a row would get the added value too."""
    block, row = result.locate(member.id)
    lineage = block.placed.edited.lineage
    if not lineage.stages:
        return True
    record = lineage.origins(pl.Series([row], dtype=pl.UInt32))["position"]
    return len(lineage.rows_made_from(record)) == 1


def phone_columns(result: Result) -> set[int]:
    """Return the positions of the exported columns of phone numbers."""
    return {position for position in editable_columns(result) if _holds_phones(result, position)}


def _holds_phones(result: Result, position: int) -> bool:
    column = result.columns[position]
    return column.kept and (column.type == "phone" or "phone" in hints(column.name))


def losses(result: Result, merges: Collection[Merge], kept_whole: Collection[int]) -> Counter[str]:
    """Count, for the title of each column of the output, the merges in which a differing value is lost."""
    counts: Counter[str] = Counter()
    for position, column in enumerate(result.columns):
        if not column.kept or not column.is_read:
            continue
        losing = [merge for merge in merges if merge.discards(position)]
        if position in kept_whole:
            losing = [merge for merge in losing if not _has_its_own_record(result, merge.survivor)]
        counts[column.title] = len(losing)
    return +counts


def spared(result: Result, merge: Merge, column: int) -> list[Member]:
    """Return a row for each value of a column that needs a further column: not for a respelling of one that stays."""
    if not merge.discards(column) or not _has_its_own_record(result, merge.survivor):
        return []
    is_phone = _holds_phones(result, column)
    kept_in = phone_columns(result) if is_phone else {column}
    kept_in |= {result.plan.positions[name] for name in _existing_spares(result, column)}
    staying = [merge.donors.get(position, merge.survivor).values[position] for position in kept_in]
    seen = {_essence(value, is_phone) for value in staying if value is not None}
    members = []
    for member in merge.members:
        value = member.values[column]
        if value is not None and _essence(value, is_phone) not in seen:
            seen.add(_essence(value, is_phone))
            members.append(member)
    return members


def _essence(value: str, is_phone: bool) -> str:
    digits = re.sub(r"\D", "", value)
    return digits[-_LAST_DIGITS:] if is_phone and digits else " ".join(value.casefold().split())


def _spare_names(result: Result, column: int) -> Iterator[str]:
    """Yield Phone 2, Phone 3 and so on, for Phone or for Phone 2. Columns that no merge added are passed over."""
    stem = re.sub(r" \d$", "", result.columns[column].name)
    # A header is taken even if the profile reads it under another name.
    headers = [name for header in result.inputs.headers for name in header.names]
    namesakes = set(map(loosely, [*result.plan.positions, *headers]))
    for number in count(2):
        name = f"{stem} {number}"
        if loosely(name) not in namesakes or (name in result.plan.positions and _is_spare(result, name)):
            yield name


def _is_spare(result: Result, name: str) -> bool:
    """Whether a column has nothing but what hand edits have put there."""
    planned = result.plan.column(name)
    headers = {header for block in result.blocks for header in block.placed.source_block.block.names}
    return planned.is_read and headers.isdisjoint(planned.headers)


def _existing_spares(result: Result, column: int) -> Iterator[str]:
    for name in _spare_names(result, column):
        if name not in result.plan.positions:
            return
        yield name


def _free_spares(result: Result, merge: Merge, column: int) -> Iterator[str]:
    """Yield the further columns in which the merged row has nothing."""
    for name in _spare_names(result, column):
        position = result.plan.positions.get(name)
        if position is None or all(member.values[position] is None for member in merge.members):
            yield name


def _spare_values(result: Result, merged: Merged, columns: Collection[int]) -> dict[str, list[_SpareValue]]:
    values: defaultdict[str, list[_SpareValue]] = defaultdict(list)
    for merge in merged.made:
        used: set[str] = set()
        for column in sorted(columns):
            for member in spared(result, merge, column):
                name = next(name for name in _free_spares(result, merge, column) if name not in used)
                used.add(name)
                values[name].append(_SpareValue(merge.survivor.id, member.id, str(member.values[column])))
    return values


def with_values_kept(session: Session, merged: Merged, columns: Collection[int]) -> tuple[Document, list[str]]:
    """Return the merged document with these columns' other values in further columns, and the names of those."""
    profile = merged.document.profile
    edits = merged.document.edits
    values_by_name = _spare_values(session.evaluate(), merged, columns)
    for name, values in values_by_name.items():
        profile = profile.with_setting(name, "may_be_absent", True)
        edits = edits.adding(_records(session, values), "set", name, pl.Series([value.text for value in values]))
    document = replace(merged.document, profile=profile, edits=edits)
    may_change_rows = bool(values_by_name and profile.steps_in_force)
    if may_change_rows and session.evaluate(document, aside=True).counts.read != merged.result.counts.read:
        raise RowsiftError("A further column would make the steps give other rows", "Keep only one value of it.")
    return document, list(values_by_name)


def _records(session: Session, values: list[_SpareValue]) -> pl.DataFrame:
    """Identify each row that takes a value, and name its donor, so that restoring that takes the value back."""
    survivors = [value.survivor for value in values]
    donors = [value.donor for value in values]
    pairs = pl.DataFrame({"row": survivors, "other_row": donors}).cast(pl.UInt32)
    identified = session.identify([*survivors, *donors])
    others = identified.select(other_row="row", other=pl.struct(*IDENTITY))
    records = identified.select("row", *IDENTITY)
    return pairs.join(records, on="row", maintain_order="left").join(others, on="other_row", maintain_order="left")
