"""Finding which columns decide which, and which cell is at fault where they disagree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from rowsift.assist.warnings.agreement import (
    Agreement,
    Codes,
    Mask,
    measure_agreement,
    probe_rows,
    rows_with_wrong_decider,
)
from rowsift.assist.warnings.dependencies import Dependency, Dissent
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.series import positions_in

_MOST_PAIRS_PROBED = 1_200
_PROBE_ROWS = 3_000
_MOST_DECIDERS = 4
_MOST_THIRD_COLUMNS = 24


class _CodedColumn(Struct, frozen=True, eq=False):
    position: int
    observed: ObservedColumn
    codes: Codes

    def texts(self, codes: Codes) -> list[str]:
        return self.observed.counts["value"].gather(codes).to_list()


class _Link(Struct, frozen=True, eq=False):
    """A column that decides another, and how well the other follows it."""

    decider: _CodedColumn
    agreement: Agreement


# For each column that is decided, its deciders, the best first.
_Links = dict[_CodedColumn, list[_Link]]


def find_dependencies(table: Sequence[ObservedColumn]) -> dict[str, Dependency]:
    """The dependency of each column that another one decides, by the name of the decided column."""
    grouped = [column for column in table if column.has_groups]
    columns = [_CodedColumn(position, column, _codes_of(column)) for position, column in enumerate(grouped)]
    links = _firm_links(columns)
    if all(column.has_groups for column in table if column.is_date_or_time):
        links |= _contested_links(columns, links)
    return _assign_blame(links)


def _codes_of(column: ObservedColumn) -> Codes:
    """Each row's rank among the column's values, or -1 for a blank or a placeholder."""
    values = column.counts["value"]
    codes: Codes = np.nan_to_num(positions_in(values, column.typed.text).to_numpy(), nan=-1).astype(np.int64)
    if column.placeholders:
        placeholder_codes = values.is_in(column.placeholders).arg_true().to_numpy()
        codes[np.isin(codes, placeholder_codes)] = -1
    return codes


def _nearest(columns: Sequence[_CodedColumn], target: _CodedColumn, count: int) -> list[_CodedColumn]:
    """The other columns that stand closest to `target`. In a wide table, those that belong together stand together."""
    others = [column for column in columns if column is not target]
    others.sort(key=lambda column: (abs(column.position - target.position), column.position))
    return others[:count]


def _firm_links(columns: Sequence[_CodedColumn]) -> _Links:
    """Try many pairs of columns on a few rows, and then the likeliest on the whole sample."""
    probes = {column: probe_rows(column.codes, _PROBE_ROWS) for column in columns if column.observed.can_decide}
    deciders_per_column = max(_MOST_PAIRS_PROBED // len(columns), 2)
    links: _Links = {}
    for target in columns:
        probed = []
        for decider in _nearest(list(probes), target, deciders_per_column):
            rows = probes[decider]
            probed.append(_Link(decider, measure_agreement(decider.codes[rows], target.codes[rows])))
        likeliest = [link.decider for link in _holding(probed, target)[:_MOST_DECIDERS]]
        measured = [_Link(decider, measure_agreement(decider.codes, target.codes)) for decider in likeliest]
        holding = _holding(measured, target)
        if holding:
            links[target] = holding
    return links


def _holding(links: list[_Link], target: _CodedColumn) -> list[_Link]:
    """The links that are dependencies, the best first."""
    holding = [link for link in links if link.agreement.is_dependency(of_measure=target.observed.is_measure)]
    return sorted(holding, key=lambda link: (-link.agreement.merit, link.decider.position))


def _contested_links(columns: Sequence[_CodedColumn], firm: _Links) -> _Links:
    """Links by plurality, for rows that are rival reports of one event.

    They are that if their key fixes one date or time, and has a favourite for every other. Rows of separate events
    would differ freely in some date or time.
    """
    times = [column for column in columns if column.observed.is_date_or_time]
    unsettled = [column for column in times if column not in firm]
    keys = dict.fromkeys(firm[column][0].decider for column in times if column in firm)
    for key in keys:
        agreements = {column: measure_agreement(key.codes, column.codes, by_plurality=True) for column in unsettled}
        if all(agreement.has_favourites() for agreement in agreements.values()):
            return {column: [_Link(key, agreement)] for column, agreement in agreements.items()}
    return {}


def _assign_blame(links: _Links) -> dict[str, Dependency]:
    """Decide which dissenting cells are at fault. Of two columns that decide each other, the later one is."""
    all_links = [link for its_links in links.values() for link in its_links]
    wrong_rows = {}
    for decider in {its_links[0].decider for its_links in links.values()}:
        wrong_rows[decider] = rows_with_wrong_decider([link.agreement for link in all_links if link.decider is decider])
    involved = list({*links, *wrong_rows})

    dependencies = {}
    for target in sorted(links, key=lambda column: column.position, reverse=True):
        best = links[target][0]
        confirmed = _confirmed_rows(links[target], _nearest(involved, target, _MOST_THIRD_COLUMNS))
        excused = confirmed | wrong_rows[best.decider]
        if target.observed.is_key_like and target.observed.type == "integer":
            # An id that no other group has is one more thing of the same name.
            excused |= ~best.agreement.crosses
        if target in wrong_rows:
            wrong_rows[target] |= best.agreement.dissents & ~excused
        excused |= _only_spelled_differently(target, best.agreement)
        dependencies[target.observed.name] = _dependency(target, best, excused, confirmed)
    return dependencies


def _confirmed_rows(links: list[_Link], third_columns: Sequence[_CodedColumn]) -> Mask:
    """The rows whose value agrees with one of its deciders, or is explained by a third column."""
    best = links[0].agreement
    confirmed: Mask = np.any([link.agreement.agrees for link in links], axis=0)
    if best.dissents.any():
        for column in third_columns:
            confirmed |= best.explained_by(column.codes)
    return confirmed


def _only_spelled_differently(target: _CodedColumn, agreement: Agreement) -> Mask:
    """The rows that dissent as text but not as values, as 12.0 does from 12."""
    is_same = np.zeros(len(target.codes), bool)
    rows = np.flatnonzero(agreement.dissents)
    if target.observed.type != "text" and len(rows):
        codes, first_rows = np.unique(agreement.values, return_index=True)
        rows_with_consensus = first_rows[np.searchsorted(codes, agreement.consensus[rows])]
        values = target.observed.typed.values
        is_same[rows] = (values.gather(rows) == values.gather(rows_with_consensus)).to_numpy()
    return is_same


def _listed_rows(agreement: Agreement, excused: Mask) -> Mask:
    """The rows of the groups that the rule should list.

    The rule cannot excuse one row of a group, so a group with as many excused rows as wrong ones is left out.
    """
    dissenting_groups = agreement.groups[agreement.dissents]
    balance = np.bincount(dissenting_groups, weights=np.where(excused[agreement.dissents], 1, -1))
    left_out = dissenting_groups[balance[dissenting_groups] >= 0]
    is_listed: Mask = (agreement.consensus >= 0) & ~np.isin(agreement.groups, left_out)
    return is_listed


def _dependency(target: _CodedColumn, link: _Link, excused: Mask, confirmed: Mask) -> Dependency:
    """Turn what was found about a column from codes back into text."""
    agreement = link.agreement
    is_listed = _listed_rows(agreement, excused)

    listed_rows = np.flatnonzero(is_listed)
    _, firsts = np.unique(agreement.groups[listed_rows], return_index=True)
    first_rows = np.sort(listed_rows[firsts])
    groups = link.decider.texts(agreement.groups[first_rows])
    expected = dict(zip(groups, target.texts(agreement.consensus[first_rows]), strict=True))

    is_wrong = agreement.dissents & is_listed & ~excused
    wrong_groups = link.decider.texts(agreement.groups[is_wrong])
    wrong_values = target.texts(agreement.values[is_wrong])
    dissents = [Dissent(group, value, expected[group]) for group, value in zip(wrong_groups, wrong_values, strict=True)]

    is_known_blank = target.observed.typed.text.is_null().to_numpy() & (agreement.consensus >= 0)
    return Dependency(
        column=target.observed,
        decider=link.decider.observed,
        expected=expected,
        dissents=dissents,
        blanks=Counter(link.decider.texts(agreement.groups[is_known_blank])),
        confirmed_values=set(target.texts(np.flatnonzero(np.bincount(agreement.values[confirmed])))),
        is_contested=not agreement.is_firm,
    )
