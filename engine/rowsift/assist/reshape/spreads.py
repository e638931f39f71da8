"""The sets of columns over which one variable may be spread, such as Jan, Feb and Mar."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from itertools import groupby, product

from msgspec import Struct, field

from rowsift.assist.reshape.sample import Form, SampleColumn, TableTop, figure_in, is_made_up, share
from rowsift.steps.header_parts import header_parts, is_period_or_number
from rowsift.values.cells import kind_of
from rowsift.values.header_words import (
    BAND,
    ODD_BAND,
    SUMMARY_HEADER,
    names_a_field,
    names_a_measure,
    names_a_numbered_field,
    period_of,
)
from rowsift.values.hints import LABELS, hints
from rowsift.values.vocabulary import TOTAL

# The ways in which a header may have two parts.
_CUTS = (
    *({"names_split": separator} for separator in (" - ", " ", "_", ".", "-")),
    {"names_pattern": r"^(\D+?)[ _.#]*(\d+)$"},
    {"names_pattern": r"^(\d+)(\D+)$"},
    {"names_pattern": r"^(.+?) ?\((.+)\)$"},
)
# Q7, Q7_a and "7. How old are you?"
_QUESTION = re.compile(r"(?i)(?:q|question|item)[ _]?\d+(?!\d).*|\d+[a-z]?[.)] .+")
_SUMMED_ROWS = 8


class Member(Struct, frozen=True):
    """A column to unpivot. In "Sales 2025", the label is 2025 and the stem is Sales."""

    column: SampleColumn
    label: str
    stem: str = ""


class Spread(Struct, eq=False, dict=True):
    sample: TableTop
    members: list[Member]
    cut: Mapping[str, str] = field(default_factory=dict)
    """The setting that cuts the headers into stem and label, if they have stems."""
    is_label_first: bool = False

    @cached_property
    def columns(self) -> list[SampleColumn]:
        return [member.column for member in self.members]

    @cached_property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(member.label for member in self.members))

    @cached_property
    def by_stem(self) -> dict[str, list[SampleColumn]]:
        """The columns that would become each new column of values. Empty ones show nothing, and are left out."""
        columns: dict[str, list[SampleColumn]] = {member.stem: [] for member in self.members}
        for member in self.members:
            if member.column.values:
                columns[member.stem].append(member.column)
        return columns

    @cached_property
    def values(self) -> list[str]:
        return [value for column in self.columns for value in column.values]

    @cached_property
    def has_figures(self) -> bool:
        filled = [column for column in self.columns if column.values]
        return share(filled, lambda column: column.form.is_figure) > 0.5

    @cached_property
    def period(self) -> str | None:
        """The kind of period that the labels are, if they are."""
        periods = [period_of(label) for label in self.labels]
        return Counter(periods).most_common(1)[0][0] if all(periods) else None

    @cached_property
    def is_numbered(self) -> bool:
        return self.period is None and (bool(self.numbers) or share(self.labels, _is_number_or_band) > 0.7)

    @cached_property
    def numbers(self) -> list[int]:
        """The number in each label, if they differ in nothing else: 1 and 2 for visit1 and visit2."""
        found = [re.findall("[0-9]{1,9}", label) for label in self.labels]
        wordings = {re.sub("[0-9]+", "", label) for label in self.labels}
        is_one_series = len(wordings) == 1 and all(len(numbers) == 1 for numbers in found)
        return [int(numbers[0]) for numbers in found] if is_one_series else []

    @cached_property
    def is_questions(self) -> bool:
        is_quarters = self.period is not None and self.has_figures
        return not is_quarters and all(map(_QUESTION.fullmatch, self.labels))

    @property
    def is_categories(self) -> bool:
        return self.period is None and not self.is_numbered and not self.is_questions

    @cached_property
    def _others(self) -> list[SampleColumn]:
        members = set(self.columns)
        return [column for column in self.sample.columns if column not in members]

    @cached_property
    def totals(self) -> list[SampleColumn]:
        """The other columns that only add up these."""
        return [column for column in self._others if self.has_figures and self._is_total(column)]

    @cached_property
    def kept(self) -> list[SampleColumn]:
        return [column for column in self._others if column not in self.totals]

    def _is_total(self, column: SampleColumn) -> bool:
        if not column.form.is_figure:
            return False
        is_called_total = re.search(TOTAL, column.name.replace("_", " ")) is not None
        if is_called_total and self.sample.gap is not None:
            return True
        is_bare_total = is_called_total and len(re.findall(r"[^\W\d_]+", column.name)) == 1
        if is_bare_total and not self.is_categories:
            return True
        may_be_total = is_called_total or period_of(column.name) or SUMMARY_HEADER.search(column.name)
        return bool(may_be_total) and any(adds_up(column, terms) for terms in self._possible_terms(column))

    def _possible_terms(self, total: SampleColumn) -> Iterator[list[SampleColumn]]:
        """A total adds up all the columns of one stem, or the few before it, as Q2 does Apr, May and Jun."""
        yield from self.by_stem.values()
        to_its_left = set(self.sample.columns[: self.sample.columns.index(total)])
        earlier = [column for column in self.columns if column in to_its_left]
        for count in (3, 4, 6, 12):
            yield earlier[-count:]


def adds_up(total: SampleColumn, terms: list[SampleColumn]) -> bool:
    """Whether the column is, in most of its first rows, the sum of the others to within rounding."""
    rows = [row for row, cell in enumerate(total.cells) if cell][:_SUMMED_ROWS]

    def is_sum(row: int) -> bool:
        expected = figure_in(total.cells[row])
        return abs(sum(figure_in(term.cells[row]) for term in terms) - expected) <= abs(expected) / 200

    return len(terms) > 1 and share(rows, is_sum) > 0.6


def _is_number_or_band(label: str) -> bool:
    return kind_of(label).is_numeric or BAND.fullmatch(label) is not None


def find_spreads(sample: TableTop) -> list[Spread]:
    """Return every set of columns that is worth weighing, the largest first."""
    usable = [spread for spread in _all_spreads(sample) if len(spread.labels) > 1 and spread.values]
    return sorted(filter(_spans_gap, usable), key=lambda spread: -len(spread.members))


def _all_spreads(sample: TableTop) -> Iterator[Spread]:
    named = [column for column in sample.columns if not is_made_up(column.name)]
    in_words = [column for column in named if not period_of(column.name) and not _is_number_or_band(column.name)]
    yield from _with_stems(sample, in_words)

    row_labels = set(sample.columns[0].filled)
    matrix = [column for column in sample.columns[1:] if column.name in row_labels]
    runs = [*_runs_of_figures(in_words), *_runs(in_words, _kind_of_ratings), *_runs_of_answers(in_words)]
    for columns in [*_families(named), matrix, *runs]:
        yield Spread(sample, [Member(column, column.name) for column in columns])


def _spans_gap(spread: Spread) -> bool:
    """The columns that were not sampled will be unpivoted too, so those on both sides of them must be."""
    gap = spread.sample.gap
    return gap is None or set(spread.sample.columns[gap - 1 : gap + 1]) <= set(spread.columns)


def _families(columns: list[SampleColumn]) -> list[list[SampleColumn]]:
    """The columns whose whole headers are of one sort: months, years, numbers, questions."""
    families = defaultdict(list)
    for column in columns:
        period = period_of(column.name)
        if period is not None:
            # "Jan 12" may be a month or a day, so that its neighbour "Jan 5" can get another name.
            families["date" if period in ("month", "period") else period].append(column)
        elif _is_number_or_band(column.name):
            families["number"].append(column)
        if _QUESTION.fullmatch(column.name):
            families["question"].append(column)
    return [*families.values(), _with_odd_bands(families["number"], columns)]


def _with_odd_bands(bands: list[SampleColumn], columns: list[SampleColumn]) -> list[SampleColumn]:
    """The bands with their neighbours that are named in words, as Current is before 1-30, and Unknown after 65+."""
    if not bands or not all(BAND.fullmatch(column.name) for column in bands):
        return []
    start = max(0, columns.index(bands[0]) - 1)
    neighbourhood = columns[start : columns.index(bands[-1]) + 2]
    return [column for column in neighbourhood if column in bands or ODD_BAND.fullmatch(column.name)]


def _runs(columns: list[SampleColumn], kind: Callable[[SampleColumn], Hashable]) -> Iterator[list[SampleColumn]]:
    """The runs of neighbours that hold one kind of thing. An empty column goes with the one before it."""
    kinds: dict[SampleColumn, Hashable] = {}
    latest = None
    for column in columns:
        if column.values or names_a_field(column.name):
            latest = kind(column)
        kinds[column] = latest
    for run_kind, run in groupby(columns, kinds.get):
        if run_kind is not None:
            yield list(run)


def _is_label_or_total(column: SampleColumn) -> bool:
    return bool(hints(column.name) & LABELS) or re.search(TOTAL, column.name) is not None


def _kind_of_figures(column: SampleColumn) -> Form | None:
    """The form of a column of figures that are no codes, years or totals."""
    is_label = names_a_numbered_field(column.name) or _is_label_or_total(column)
    return column.form if column.form.is_figure and not is_label else None


def _runs_of_figures(columns: list[SampleColumn]) -> Iterator[list[SampleColumn]]:
    """Each run of figures, also without its first or last columns, which may be measures such as Age and Average."""
    for run in _runs(columns, _kind_of_figures):
        others = [position for position, column in enumerate(run) if not names_a_measure(column.name)]
        if others:
            for start, stop in sorted(product({0, others[0]}, {len(run), others[-1] + 1})):
                yield run[start:stop]


def _kind_of_ratings(column: SampleColumn) -> Form | None:
    """The form of a column of small whole numbers. In a survey, even Price and Speed may be things to rate."""
    is_small = all(len(value) == 1 or value == "10" for value in column.values)
    is_field = names_a_field(column.name) and len(column.name.split()) < 3
    is_ratings = column.form is Form.NUMBER and is_small and not is_field and not _is_label_or_total(column)
    return column.form if is_ratings else None


def _runs_of_answers(columns: list[SampleColumn]) -> list[list[SampleColumn]]:
    """The runs of neighbours that have words in common, such as Agree and Disagree."""
    runs: list[list[SampleColumn]] = []
    answers: set[str] = set()
    for position, column in enumerate(columns):
        words = set() if column.form.is_figure or column.form is Form.MOMENT else set(column.values)
        next_words = {value for later in columns[position + 1 : position + 2] for value in later.values}
        is_between_answers = bool(answers & next_words) and not column.form.is_figure and len(words) < 6
        if words & answers or is_between_answers:
            runs[-1].append(column)
            answers |= words
        else:
            runs.append([column])
            answers = words
    return runs


def _with_stems(sample: TableTop, columns: list[SampleColumn]) -> Iterator[Spread]:
    """The sets of headers that have two parts, one of which they share with others."""
    for cut in _CUTS:
        all_parts = zip(columns, header_parts([column.name for column in columns], cut, 2), strict=True)
        pairs = {column: parts for column, parts in all_parts if len(parts) == 2 and all(parts)}
        for is_label_first in (False, True):
            members = [_member(column, pair, is_label_first) for column, pair in pairs.items()]
            for grid in _grids([member for member in members if _is_usable(member)]):
                yield Spread(sample, grid, cut, is_label_first)


def _member(column: SampleColumn, parts: list[str], is_label_first: bool) -> Member:
    label, stem = parts if is_label_first else reversed(parts)
    return Member(column, label, stem)


def _is_usable(member: Member) -> bool:
    is_total = re.search(TOTAL, member.label) is not None
    is_question = _QUESTION.fullmatch(member.stem) is not None
    return not is_total and not is_question and not is_period_or_number(member.stem)


def _grids(members: list[Member]) -> Iterator[list[Member]]:
    """The sets of stems that come with much the same labels."""
    by_sort = defaultdict(list)
    for member in members:
        by_sort[period_of(member.label) is not None, _is_number_or_band(member.label)].append(member)
    for alike in by_sort.values():
        labels: dict[str, set[str]] = defaultdict(set)
        for member in alike:
            labels[member.stem].add(member.label)
        fullest = max(labels.values(), key=len)
        stems = {stem for stem, its in labels.items() if len(its & fullest) > max(1, len(fullest) / 2)}
        yield [member for member in alike if member.stem in stems]
