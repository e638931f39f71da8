"""Finding which columns decide which, and which cell is at fault where they disagree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rowsift.assist.warnings.agreement import Agreement, Codes, Mask, agreement, probe_rows, suspect_rows
from rowsift.assist.warnings.dependencies import Dependency, Dissent
from rowsift.assist.warnings.observed import Observed
from rowsift.series import positions_in

_MOST_PAIRS_PROBED = 1_200
_PROBE_ROWS = 3_000
_MOST_DECIDERS = 4
_MOST_WITNESSES = 24

# A column's deciders by position, the best first.
Held = list[tuple[int, Agreement]]


def _codes(column: Observed) -> Codes:
    words = column.counts["value"]
    codes: Codes = np.nan_to_num(positions_in(words, column.typed.text).to_numpy(), nan=-1).astype(np.int64)
    if column.placeholders:
        codes[np.isin(codes, words.is_in(column.placeholders).arg_true().to_numpy())] = -1
    return codes


def _dependency(column: Observed, decider: Observed, best: Agreement, excused: Mask, right: Mask) -> Dependency:
    """`excused` rows may dissent, and `right` ones have a value that some dependency confirms."""
    rows = np.flatnonzero(best.dissents)
    if column.type != "text" and len(rows):
        # 12.0 and 12 are one value.
        codes, firsts = np.unique(best.values, return_index=True)
        values, agreed = column.typed.values, firsts[np.searchsorted(codes, best.consensus[rows])]
        excused[rows] |= (values.gather(rows) == values.gather(agreed)).to_numpy()
    # The rule cannot let one row of a group off, so a group with as many excused rows as wrong ones is left out.
    balance = np.bincount(best.groups[rows], np.where(excused[rows], 1, -1))
    is_listed = (best.consensus >= 0) & ~np.isin(best.groups, best.groups[rows][balance[best.groups[rows]] >= 0])
    is_known_blank = column.typed.text.is_null().to_numpy() & (best.consensus >= 0)
    groups, words = decider.counts["value"], column.counts["value"]
    listed, wrong = np.flatnonzero(is_listed), rows[is_listed[rows] & ~excused[rows]]
    firsts = np.sort(listed[np.unique(best.groups[listed], return_index=True)[1]])
    dissent = groups.gather(best.groups[wrong]), words.gather(best.values[wrong]), words.gather(best.consensus[wrong])
    return Dependency(
        decider.name,
        dict(zip(groups.gather(best.groups[firsts]), words.gather(best.consensus[firsts]), strict=True)),
        list(map(Dissent, *dissent)),
        Counter(groups.gather(best.groups[is_known_blank]).to_list()),
        set(words.gather(np.flatnonzero(np.bincount(best.values[right]))).to_list()),
        not best.is_firm,
    )


def _nearest(positions: Sequence[int], target: int, count: int) -> list[int]:
    """In a wide table, columns that belong together stand together."""
    return sorted((at for at in positions if at != target), key=lambda at: abs(at - target))[:count]


def _holding(found: Held, column: Observed) -> Held:
    held = (one for one in found if one[1].holds(is_measure=column.is_measure))
    return sorted(held, key=lambda one: (-one[1].merit, one[0]))


def find_dependencies(table: Sequence[Observed]) -> dict[str, Dependency]:
    """By the name of the column that is decided."""
    columns = [column for column in table if column.repeats]
    codes = [_codes(column) for column in columns]
    probes = {at: probe_rows(codes[at], _PROBE_ROWS) for at, column in enumerate(columns) if column.can_decide}
    held: dict[int, Held] = {}
    for target, column in enumerate(columns):
        deciders = _nearest(list(probes), target, max(_MOST_PAIRS_PROBED // len(columns), 2))
        probed = [(at, agreement(codes[at][probes[at]], codes[target][probes[at]])) for at in deciders]
        likeliest = _holding(probed, column)[:_MOST_DECIDERS]
        if found := _holding([(at, agreement(codes[at], codes[target])) for at, _ in likeliest], column):
            held[target] = found
    if all(column.repeats for column in table if column.is_moment):
        held |= _contested(columns, codes, held)
    return _blamed(columns, codes, held)


def _contested(columns: Sequence[Observed], codes: Sequence[Codes], held: dict[int, Held]) -> dict[int, Held]:
    """Rows are reports of one event if their key fixes one moment and has a favourite for every other.

    Then a plurality is the best that is known. Rows of separate events would differ freely in some date or time.
    """
    moments = [at for at, column in enumerate(columns) if column.is_moment]
    for key in dict.fromkeys(held[at][0][0] for at in moments if at in held):
        found = {at: agreement(codes[key], codes[at], by_plurality=True) for at in moments if at not in held}
        if all(one.has_favourites() for one in found.values()):
            return {at: [(key, one)] for at, one in found.items()}
    return {}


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
        dependencies[column.name] = _dependency(column, columns[decider], best, excused, right)
    return dependencies
