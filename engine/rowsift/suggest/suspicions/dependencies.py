"""Rows that disagree with a dependency which the other rows keep, as when a zip decides a city."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from rowsift.rules.likeness import edit_distance, is_slip
from rowsift.settings import FrozenMap
from rowsift.suggest.hints import hints
from rowsift.suggest.proposal import Proposal
from rowsift.suggest.suspicions.observed import Observed, such_as
from rowsift.wording import quoted

if TYPE_CHECKING:
    from rowsift.suggest.suspicions.agreement import Agreement, Codes, Mask

_MOST_PAIRS_PROBED = 1_200
_PROBE_ROWS = 3_000
_MOST_DECIDERS = 4
_MOST_DISTINCT = 0.8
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


def _repeats(column: Observed) -> bool:
    return column.type != "json" and 2 <= column.distinct <= _MOST_DISTINCT * column.filled


def _can_decide(column: Observed) -> bool:
    """A measurement goes with other values as a tendency, never as a rule."""
    is_label = bool(hints(column.name) & {"key", "code", "numbered"})
    return column.type in ("text", "email") or (column.type == "integer" and is_label)


def _codes(column: Observed) -> "Codes":
    words = column.counts["value"]
    codes = column.typed.text.cast(pl.Enum(words), strict=False).to_physical().cast(pl.Int64).fill_null(-1)
    if column.placeholders:
        codes = codes.scatter(column.typed.text.is_in(column.placeholders).arg_true(), -1)
    return codes.to_numpy()


def find_dependencies(observed: Sequence[Observed]) -> dict[str, Dependency]:
    """By the name of the column that is decided."""
    columns = [column for column in observed if _repeats(column)]
    deciders = [at for at, column in enumerate(columns) if _can_decide(column)]
    if len(columns) < 2 or not deciders:
        return {}
    from rowsift.suggest.suspicions.agreement import agreement, probe_rows

    codes = [_codes(column) for column in columns]
    probes = {at: probe_rows(codes[at], _PROBE_ROWS) for at in deciders}
    held: dict[int, list[tuple[int, Agreement]]] = {}
    for target, column in enumerate(columns):
        is_measure = column.type in ("decimal", "money", "float") or (
            column.type == "integer" and not _can_decide(column)
        )
        # In a wide table, columns that belong together stand together.
        nearest = sorted(deciders, key=lambda at: abs(at - target))[: max(_MOST_PAIRS_PROBED // len(columns), 2) + 1]
        probed = ((at, agreement(codes[at][probes[at]], codes[target][probes[at]])) for at in nearest if at != target)
        likely = sorted((one for one in probed if one[1].holds(is_measure=is_measure)), key=lambda one: -one[1].merit)
        whole = ((at, agreement(codes[at], codes[target])) for at, _ in likely[:_MOST_DECIDERS])
        held[target] = sorted(
            (one for one in whole if one[1].holds(is_measure=is_measure)), key=lambda one: -one[1].merit
        )
    return _blamed(columns, {target: found for target, found in held.items() if found})


def _blamed(columns: Sequence[Observed], held: dict[int, list[tuple[int, "Agreement"]]]) -> dict[str, Dependency]:
    """Where two columns decide each other, the later one is taken to be at fault, unless a third speaks for it."""
    found: dict[str, Dependency] = {}
    at_fault: dict[int, Mask] = {}
    for target in sorted(held, reverse=True):
        decider, best = held[target][0]
        excused = best.agrees.copy()
        for _, other in held[target][1:]:
            excused |= other.agrees
        vouched = set(columns[target].typed.text.filter(excused).unique())
        if decider in at_fault:
            excused |= at_fault[decider]
        at_fault[target] = best.dissents & ~excused
        found[columns[target].name] = _described(columns[target], columns[decider], best, excused, vouched)
    return found


def _described(
    column: Observed, decider: Observed, best: "Agreement", excused: "Mask", vouched: set[str]
) -> Dependency:
    text = column.typed.text
    rows = pl.DataFrame(
        {
            "group": decider.typed.text,
            "value": text,
            "typed": column.typed.values,
            "code": best.consensus,
            "dissents": best.dissents,
            "excused": excused,
        }
    ).filter(pl.col("code") >= 0)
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
    # The rule cannot let one row of a group off, so such a group is left out.
    disputed = rows.filter("dissents", "excused")["group"]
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
