"""Edits as frozen data. A record is named by its content, so an edit can never land on another one."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

# `record` is a JSON object of the record's cells, and `occurrence` counts identical records from 1.
IDENTITY = ("record", "occurrence")
_OTHER_RECORD = pl.Struct({"record": pl.String, "occurrence": pl.Int64})
_FIELDS: dict[str, pl.DataType | type[pl.DataType]] = {
    "record": pl.String,
    "occurrence": pl.Int64,
    "action": pl.String,
    "column": pl.String,
    "value": pl.String,
    # Where steps make several rows of a record, the one that is meant, such as "Mar".
    "part": pl.String,
    # The text that was accepted. The acceptance lapses if a rule changes it.
    "seen": pl.String,
    "other": _OTHER_RECORD,
}
SCHEMA = pl.Schema(_FIELDS)
ACTIONS = {
    "set": "the cell under the header `column` becomes `value`",
    "repair": "the broken record is read from the text `value`",
    "drop": "the row is dropped",
    "accept": "the row is clean although `column` fails the rule `value`",
    "merge": "the row is dropped as a duplicate of the record `other`, if that is there",
    "distinct": "the row is no duplicate of the record `other`, though they look alike",
}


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
        added = records.with_columns(action=pl.lit(action), column=pl.lit(column), value=pl.lit(value))
        return replace(self, frame=pl.concat([kept, with_every_field(added)]))

    def removing(self, records: pl.DataFrame, *actions: str) -> "Edits":
        return replace(self, frame=self._without(records, pl.col("action").is_in(actions)))

    def unaccepting(self, records: pl.DataFrame, columns: Iterable[str]) -> "Edits":
        """Return a copy without the records' acceptances of any rule on these columns."""
        # A check or a key is filed under all of its columns, joined by commas.
        listed_columns = ", " + pl.col("column") + ", "
        names_a_column = listed_columns.str.contains_any([f", {name}, " for name in columns])
        return replace(self, frame=self._without(records, (pl.col("action") == "accept") & names_a_column))

    def count_to_apply(self) -> int:
        """Count the edits that change a row. Saying that two rows are distinct changes none."""
        return int((self.frame["action"] != "distinct").sum())

    def waived(self) -> set[tuple[str, str]]:
        """Return the column and rule of every failure that was accepted."""
        acceptances = self.frame.filter(pl.col("action") == "accept")
        return set(acceptances.select("column", "value").unique().rows())

    def _without(self, records: pl.DataFrame, condition: pl.Expr) -> pl.DataFrame:
        """Return the frame without those edits of the given rows that meet the condition."""
        candidates = self.frame.with_row_index().filter(condition)
        if candidates.is_empty():
            return self.frame
        rows = with_every_field(records).select(*IDENTITY, given_part="part")
        matches = candidates.join(rows, on=IDENTITY)
        is_of_whole_record = pl.col("part").is_null() | pl.col("given_part").is_null()
        outdated = matches.filter(is_of_whole_record | (pl.col("part") == pl.col("given_part")))
        if outdated.is_empty():
            return self.frame
        return self.frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(outdated["index"].implode()))


def with_every_field(edits: pl.DataFrame) -> pl.DataFrame:
    """Return a frame of exactly the SCHEMA, in which the fields that `edits` lacks are null."""
    lacking = {name: pl.lit(None, dtype) for name, dtype in SCHEMA.items() if name not in edits.columns}
    return edits.with_columns(**lacking).select(*SCHEMA).cast(SCHEMA)
