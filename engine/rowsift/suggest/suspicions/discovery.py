"""Finding which columns decide which, and which cell is at fault where they disagree."""

from collections.abc import Sequence

import polars as pl

from rowsift.suggest.suspicions.agreement import Agreement, Codes, agreement, probe_rows, suspect_rows
from rowsift.suggest.suspicions.dependencies import Dependency, dependency_of
from rowsift.suggest.suspicions.observed import Observed

_MOST_PAIRS_PROBED = 1_200
_PROBE_ROWS = 3_000
_MOST_DECIDERS = 4
_MOST_WITNESSES = 24

# A column's deciders by position, the best first.
Held = list[tuple[int, Agreement]]


def _codes(column: Observed) -> Codes:
    words = column.counts["value"]
    codes = column.typed.text.cast(pl.Enum(words), strict=False).to_physical().cast(pl.Int64).fill_null(-1)
    if column.placeholders:
        codes = codes.scatter(column.typed.text.is_in(column.placeholders).arg_true(), -1)
    return codes.to_numpy()


def _nearest(positions: Sequence[int], target: int, count: int) -> list[int]:
    """In a wide table, columns that belong together stand together."""
    return sorted((at for at in positions if at != target), key=lambda at: abs(at - target))[:count]


def _holding(found: Held, column: Observed) -> Held:
    held = (one for one in found if one[1].holds(is_measure=column.is_measure))
    return sorted(held, key=lambda one: (-one[1].merit, one[0]))


def find_dependencies(columns: Sequence[Observed]) -> dict[str, Dependency]:
    """By the name of the column that is decided."""
    codes = [_codes(column) for column in columns]
    probes = {at: probe_rows(codes[at], _PROBE_ROWS) for at, column in enumerate(columns) if column.can_decide}
    held: dict[int, Held] = {}
    for target, column in enumerate(columns):
        deciders = _nearest(list(probes), target, max(_MOST_PAIRS_PROBED // len(columns), 2))
        probed = [(at, agreement(codes[at][probes[at]], codes[target][probes[at]])) for at in deciders]
        likeliest = _holding(probed, column)[:_MOST_DECIDERS]
        if found := _holding([(at, agreement(codes[at], codes[target])) for at, _ in likeliest], column):
            held[target] = found
    return _blamed(columns, codes, held)


def _blamed(columns: Sequence[Observed], codes: Sequence[Codes], held: dict[int, Held]) -> dict[str, Dependency]:
    """Where two columns decide each other, the later one is taken to be at fault, unless a third speaks for it."""
    at_fault = {
        decider: suspect_rows([one for found in held.values() for at, one in found if at == decider])
        for decider in {found[0][0] for found in held.values()}
    }
    witnesses, dependencies = sorted({*held, *at_fault}), {}
    for target in sorted(held, reverse=True):
        column, (decider, best) = columns[target], held[target][0]
        right = best.agrees.copy()
        for _, other in held[target][1:]:
            right |= other.agrees
        for witness in _nearest(witnesses, target, _MOST_WITNESSES) if best.dissents.any() else ():
            right |= best.set_apart_by(codes[witness])
        excused = right | at_fault[decider]
        if column.is_key_like and column.type == "integer":
            # An id that no other group has is one more thing of the same name.
            excused |= ~best.crosses
        if target in at_fault:
            at_fault[target] |= best.dissents & ~excused
        verdicts = pl.DataFrame({"code": best.consensus, "dissents": best.dissents, "excused": excused})
        vouched = set(column.typed.text.filter(right).unique())
        dependencies[column.name] = dependency_of(column, columns[decider], verdicts, vouched)
    return dependencies
