"""Edits as frozen data. A record is named by its content, so an edit can never land on another one."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from rowsift.series import DataType, among
from rowsift.structs import replace

ACTIONS = {
    "set": "the cell under the header `column` becomes `value`, which a merge took from the record `other`, if any",
    "repair": "the broken record is read from the text `value`",
    "drop": "the row is dropped",
    "accept": "the row is clean although `column` fails the rule `value`",
    "merge": "the row is dropped as a duplicate of the record `other`, if that is there",
    "distinct": "the row is no duplicate of the part `value` of the record `other`, though they look alike",
}
_IDENTITY_FIELDS: dict[str, DataType] = {
    # A JSON object of the record's cells.
    "record": pl.String,
    # Counts identical records from 1.
    "occurrence": pl.Int64,
    # Stands for the whole record: see `digests_of`.
    "digest": pl.String,
    # The edit is one of thousands made at once, so `record` has only the cells that best tell it from others.
    "abridged": pl.Boolean,
}
# All that an edit says of its record, and the part of that by which records are compared.
IDENTITY = tuple(_IDENTITY_FIELDS)
MATCHED_BY = ("digest", "occurrence")
_FIELDS: dict[str, DataType] = {
    **_IDENTITY_FIELDS,
    "action": pl.Enum(sorted(ACTIONS)),
    "column": pl.String,
    "value": pl.String,
    # Where steps make several rows of a record, the one that is meant, such as "Mar".
    "part": pl.String,
    # The text that was accepted. The acceptance lapses if a rule changes it.
    "seen": pl.String,
    "other": pl.Struct(_IDENTITY_FIELDS),
}
SCHEMA = pl.Schema(_FIELDS)
# These make 12 characters, the most that Polars keeps within a cell. Among a million edits and a hundred million
# records, the chance that two share a digest is 1 in 40 million.
_DIGEST_BYTES = 9
# Python gives the memory of more than this back to the system each time, and must then ask for it again.
_TEXTS_IN_PYTHON = 2_000


def digests_of(records: pl.Series) -> pl.Series:
    """Return the start of each text's SHA-256, in base 64. Edits files hold these, so they may never change."""
    texts = records.cast(pl.Binary)
    digests = [pl.Series("digest", dtype=pl.Binary)]
    for start in range(0, len(texts), _TEXTS_IN_PYTHON):
        some_texts = texts.slice(start, _TEXTS_IN_PYTHON).to_list()
        digests.append(pl.Series("digest", [hashlib.sha256(text).digest() for text in some_texts], pl.Binary))
    return pl.concat(digests, rechunk=True).bin.head(_DIGEST_BYTES).bin.encode("base64")


@dataclass(frozen=True, eq=False)
class Edits:
    """All of a user's hand edits, a row of `frame` for each."""

    frame: pl.DataFrame = field(default_factory=SCHEMA.to_frame)
    headers: tuple[str, ...] = ()
    """The sources' headers when the edits were made, if known. Any other column has been added since."""

    def __len__(self) -> int:
        return len(self.frame)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Edits) and self.frame.equals(other.frame))

    def __hash__(self) -> int:
        return len(self)

    def adding(
        self, records: pl.DataFrame, action: str, column: str | None = None, value: str | pl.Series | None = None
    ) -> "Edits":
        """Return a copy with this edit on each of `records`, in place of any that it outdates.

        `records` has the IDENTITY columns, and may have `part`, `seen` and `other`.
        """
        is_outdated = (pl.col("action") == action) & pl.col("column").eq_missing(column)
        if action == "accept":
            is_outdated &= pl.col("value") == value
        # A row can be distinct from any number of others.
        kept = self.frame if action == "distinct" else self._without(records, is_outdated)
        added = records.with_columns(
            action=pl.lit(action, SCHEMA["action"]), column=pl.lit(column), value=pl.lit(value)
        )
        return replace(self, frame=pl.concat([kept, with_every_field(added)]))

    def removing(self, records: pl.DataFrame, *actions: str) -> "Edits":
        return replace(self, frame=self._without(records, pl.col("action").is_in(actions)))

    def unaccepting(self, records: pl.DataFrame, columns: Iterable[str]) -> "Edits":
        """Return a copy without the records' acceptances of any rule on these columns."""
        # A check or a key is filed under all of its columns, joined by commas.
        listed_columns = ", " + pl.col("column") + ", "
        names_a_column = listed_columns.str.contains_any([f", {name}, " for name in columns])
        return replace(self, frame=self._without(records, (pl.col("action") == "accept") & names_a_column))

    def named_records(self) -> pl.DataFrame:
        """Return the IDENTITY of every record that an edit names, as its own or as the other of a pair."""
        others = self.frame["other"].drop_nulls().struct.unnest()
        return pl.concat([self.frame.select(IDENTITY), others])

    def count_to_apply(self) -> int:
        """Count the edits that change a row. Saying that two rows are distinct changes none."""
        return int((self.frame["action"] != "distinct").sum())

    def waived(self) -> set[tuple[str, str]]:
        """Return the column and rule of every failure that was accepted."""
        acceptances = self.frame.filter(pl.col("action") == "accept")
        return set(acceptances.select("column", "value").unique().rows())

    def _without(self, records: pl.DataFrame, condition: pl.Expr) -> pl.DataFrame:
        """Return the frame without those edits of the given rows that meet the condition."""
        if self.frame.is_empty():
            return self.frame
        is_of_given_record = among(self.frame["digest"], records["digest"])
        candidates = self.frame.with_row_index().filter(condition & is_of_given_record)
        if candidates.is_empty():
            return self.frame
        rows = with_every_field(records).select(*MATCHED_BY, given_part="part")
        matches = candidates.join(rows, on=MATCHED_BY)
        is_of_whole_record = pl.col("part").is_null() | pl.col("given_part").is_null()
        outdated = matches.filter(is_of_whole_record | (pl.col("part") == pl.col("given_part")))
        if outdated.is_empty():
            return self.frame
        return self.frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(outdated["index"].implode()))


def with_every_field(edits: pl.DataFrame) -> pl.DataFrame:
    """Return a frame of exactly the SCHEMA, in which the fields that `edits` lacks are null."""
    lacking = {name: pl.lit(None, dtype) for name, dtype in SCHEMA.items() if name not in edits.columns}
    return edits.with_columns(**lacking).select(*SCHEMA).cast(SCHEMA)
