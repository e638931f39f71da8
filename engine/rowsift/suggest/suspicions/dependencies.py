"""Rows that disagree with a dependency which the other rows keep, as when a zip decides a city."""

from dataclasses import dataclass

import polars as pl

from rowsift.rules.likeness import edit_distance, is_slip
from rowsift.settings import FrozenMap
from rowsift.suggest.proposal import Proposal
from rowsift.suggest.suspicions.observed import Observed, such_as
from rowsift.wording import quoted

# A short table is listed whole. A long one lists only the entries that some row here needs.
_SHORT_TABLE, _LONGEST_TABLE = 40, 3_000


@dataclass(frozen=True, eq=False)
class Dependency:
    """What the other columns say about one column."""

    decider: str
    table: pl.DataFrame
    """Each `group` of the decider with its `expected` value, and whether it `has_blank` cells."""
    dissent: pl.DataFrame
    """The `group`, `value` and `expected` value of each row that disagrees."""
    known_blanks: int
    vouched: set[str]
    """Values that some group agrees on, which are therefore no misspellings."""
    slips: dict[str, str]

    @property
    def wrong_values(self) -> set[str]:
        return set(self.dissent["value"]) - self.vouched

    def added_to(self, proposal: Proposal, flagged: set[str]) -> Proposal:
        """`flagged` values have a warning already."""
        is_flagged = pl.col("value").is_in(list(flagged))
        news, old = self.dissent.filter(~is_flagged), self.dissent.filter(is_flagged)
        fills = bool(proposal.column.get("required") and self.known_blanks)
        if news.is_empty() and not fills:
            return proposal
        is_needed = pl.col("group").is_in(news["group"].implode()) | (pl.col("has_blank") & fills)
        is_spare = ~pl.col("group").is_in(old["group"].implode()) & (len(self.table) <= _SHORT_TABLE)
        table = self.table.filter(is_needed | is_spare).head(_LONGEST_TABLE)
        note = f"what the other rows with the same {quoted(self.decider)} have."
        if len(news):
            note = such_as(len(news), f"unlike the others with the same {quoted(self.decider)}", *news.row(0)[1:])
        pairs: FrozenMap[str] = FrozenMap(dict(table.select("group", "expected").iter_rows()))
        return proposal.setting(decided_by=self.decider).warning("expected", pairs, note)


def dependency_of(column: Observed, decider: Observed, verdicts: pl.DataFrame, vouched: set[str]) -> Dependency:
    """`verdicts` has each row's consensus `code`, whether it `dissents`, and whether it is `excused` for that."""
    rows = verdicts.with_columns(group=decider.typed.text, value=column.typed.text, typed=column.typed.values)
    rows = rows.filter(pl.col("code") >= 0)
    rows = rows.with_columns(expected=column.counts["value"].gather(rows["code"]))
    if column.type != "text":
        # 12.0 and 12 are one value.
        same = pl.col("typed") == pl.col("typed").filter(pl.col("value") == pl.col("expected")).first().over("group")
        rows = rows.with_columns(excused=pl.col("excused") | same.fill_null(False))
    dissent = rows.filter("dissents", ~pl.col("excused"))
    slips = {
        value: meant
        for value, meant in dissent.select("value", "expected").unique(maintain_order=True).head(_LONGEST_TABLE).rows()
        if value not in vouched and is_slip(value.lower(), meant.lower(), edit_distance(value.lower(), meant.lower()))
    }
    # The rule cannot let one row of a group off, so a group with as many excused rows as wrong ones is left out.
    excused = rows.filter("dissents").group_by("group").agg(pl.col("excused").mean())
    disputed = excused.filter(pl.col("excused") >= 0.5)["group"]
    is_listed = ~pl.col("group").is_in(disputed.implode())
    table = rows.filter(is_listed).group_by("group", maintain_order=True)
    return Dependency(
        decider.name,
        table.agg(pl.col("expected").first(), has_blank=pl.col("value").has_nulls()),
        dissent.filter(is_listed).select("group", "value", "expected"),
        rows["value"].null_count(),
        vouched,
        slips if column.type == "text" else {},
    )
