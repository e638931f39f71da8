"""Edits as frozen data. A record is named by its content, so an edit can never land on another one."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

# `record` is a JSON object of the record's cells, and `occurrence` counts identical records from 1.
IDENTITY = ("record", "occurrence")
SCHEMA = pl.Schema(
    {"record": pl.String, "occurrence": pl.Int64, "action": pl.String, "column": pl.String, "value": pl.String}
)
ACTIONS = {
    "set": "the cell under the header `column` becomes `value`",
    "repair": "the broken record is read from the text `value`",
    "drop": "the row is dropped",
    "accept": "the row is clean although `column` fails the rule `value`",
}


@dataclass(frozen=True, eq=False)
class Edits:
    frame: pl.DataFrame = field(default_factory=SCHEMA.to_frame)

    def __len__(self) -> int:
        return len(self.frame)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Edits) and self.frame.equals(other.frame))

    def __hash__(self) -> int:
        return len(self)

    def adding(
        self, records: pl.DataFrame, action: str, column: str | None = None, value: str | pl.Series | None = None
    ) -> "Edits":
        """With this edit on each of `records`, in place of any that it outdates."""
        same = (pl.col("action") == action) & pl.col("column").eq_missing(column)
        if action == "accept":
            same &= pl.col("value") == value
        added = records.select(*IDENTITY, action=pl.lit(action), column=pl.lit(column), value=pl.lit(value))
        return Edits(pl.concat([self._without(records, same), added.cast(SCHEMA)]))

    def removing(self, records: pl.DataFrame, *actions: str) -> "Edits":
        return Edits(self._without(records, pl.col("action").is_in(actions)))

    def unaccepting(self, records: pl.DataFrame, columns: Iterable[str]) -> "Edits":
        """Without their acceptances of any rule on these columns. A check or a key is filed under all of its own."""
        is_named = (", " + pl.col("column") + ", ").str.contains_any([f", {name}, " for name in columns])
        return Edits(self._without(records, (pl.col("action") == "accept") & is_named))

    def _without(self, records: pl.DataFrame, which: pl.Expr) -> pl.DataFrame:
        doomed = self.frame.with_row_index().filter(which)
        if not doomed.is_empty():
            doomed = doomed.join(records, on=IDENTITY, how="semi")
        if doomed.is_empty():
            return self.frame
        return self.frame.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(doomed["index"].implode()))

    def waived(self) -> set[tuple[str, str]]:
        """The column and rule of every failure that was accepted."""
        return set(self.frame.filter(pl.col("action") == "accept").select("column", "value").unique().rows())
