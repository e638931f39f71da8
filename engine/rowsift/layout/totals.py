"""Whether a row only adds up others, and so would double every sum if it were read as a record.

A sum can match by chance, and a firm can be called Total, so wording, gaps, place and arithmetic are weighed together.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import Enum
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from rowsift.layout.cells import CellShape, filled
from rowsift.layout.columns import Records
from rowsift.layout.model import Model, Role
from rowsift.layout.rows import Row
from rowsift.values.cells import CellKind, decimal_mark_of, kind_of, read_amount
from rowsift.values.vocabulary import BALANCE, BARE_TOTAL, PLAIN_TOTAL, STATISTIC, SUBTOTAL

# A row with this many points is a total.
ENOUGH = 5
# Of a longer group only the end is added up, so there a total is a figure that exceeds all of that.
GROUP_ROWS = 300
# So many rows are added up to check a first row that has no label.
SUMMED_ROWS = 10_000

_CHECKED_FIGURES = 6
# A shorter sum can match by chance.
_TELLING_DIGITS = 4
# Spreadsheets add in binary, so their sums can be off in the last digits.
_FLOAT_ERROR = Decimal("1e-12")


class Wording(Enum):
    """How a row's label says that it is a total."""

    NONE = "no label"
    LOOSE = "Total North, but also Total Energies"
    PLAIN = "Total, North total"
    SUBTOTAL = "Subtotal, Total for North"


def has_summary_label(row: Row) -> bool:
    """Whether the row is worded as a total, a balance or a statistic."""
    return bool(row.total_label) or any(map(BALANCE.match, row.texts)) or any(map(STATISTIC.fullmatch, row.texts[:1]))


def wording_of(label: str) -> Wording:
    if not label:
        return Wording.NONE
    if re.search(SUBTOTAL, label):
        return Wording.SUBTOTAL
    # `Total: Account` is worded as the title `Total: A Memoir` is.
    has_subject = bool(label.partition(":")[2].strip())
    return Wording.PLAIN if re.search(PLAIN_TOTAL, label) and not has_subject else Wording.LOOSE


def is_category(label: str, table: Records) -> bool:
    """Whether several full records have this label, as `Total` beside `Men` and `Women` in statistics."""
    in_full_rows = sum(row.total_label == label and not table.gaps_in(row) for row in table.rows)
    return in_full_rows > 1 and wording_of(label) is not Wording.SUBTOTAL


class Sums(Struct, frozen=True):
    """How a row's figures compare with the sums of their columns."""

    figures: int = 0
    equal: int = 0
    """How many are the sum, and not zero."""
    reached: int = 0
    """How many are at least the sum, give or take rounding."""
    terms: int = 0
    """The most amounts that went into one of those."""
    digits: int = 0
    """The significant digits of the equal ones together."""
    mean_digits: int = 0
    """The same for figures that are the mean of their column, rounded."""


def add_up(row: Row, group: Sequence[Row]) -> Sums:
    """The one arithmetic test: compares each figure of the row with the sum of its column in the group."""
    positions = [position for position, kind in enumerate(row.kinds) if kind is CellShape.NUMBER][:_CHECKED_FIGURES]
    figures = equal = reached = terms = digits = mean_digits = 0
    for position in positions:
        figure, *amounts = _amounts([row.at(position), *(other.at(position) for other in group)])
        if not figure:
            continue
        figures += 1
        total = sum(amounts, Decimal(0))
        if total and abs(figure) >= abs(total) * Decimal("0.99"):
            reached += 1
            terms = max(terms, sum(map(bool, amounts)))
        if abs(figure - total) <= abs(figure) * _FLOAT_ERROR:
            equal += 1
            digits += len(figure.normalize().as_tuple().digits)
        if _is_mean(figure, amounts):
            mean_digits += len(figure.normalize().as_tuple().digits)
    return Sums(figures, equal, reached, terms, digits, mean_digits)


def _rows_that_add_up_to(row: Row, group: Sequence[Row]) -> Sequence[Row]:
    """The last rows of the group whose sum is the row's last figure, as where a section has no heading."""
    position = max((position for position, kind in enumerate(row.kinds) if kind is CellShape.NUMBER), default=0)
    figure, *amounts = _amounts([row.at(position), *(other.at(position) for other in reversed(group))])
    sums = list(accumulate(amounts))
    return group[-sums.index(figure) - 1 :] if figure in sums else []


def _is_mean(figure: Decimal, amounts: Sequence[Decimal]) -> bool:
    """Whether the figure is the rounded mean of amounts that lie too far from it for that to be chance."""
    terms = list(filter(None, amounts))
    last_place = Decimal(1).scaleb(int(figure.as_tuple().exponent))
    if len(terms) < 3 or any(abs(term - figure) < 50 * last_place for term in terms):
        return False
    return 2 * abs(sum(terms) / Decimal(len(terms)) - figure) <= last_place


def _amounts(cells: Sequence[str]) -> list[Decimal]:
    """The cells as numbers, with 0 for any that is none. A mark that no cell shows to be decimal parts thousands."""
    undecided = "," if any("." in cell for cell in cells) else "."
    mark = decimal_mark_of(cells[:20]) or undecided
    amounts = (read_amount(cell, mark) for cell in cells)
    return [amount.value if amount else Decimal(0) for amount in amounts]


class TotalFeatures(Struct, dict=True):
    """A row that may be a total, and its place in the table."""

    row: Row
    table: Records
    previous: Row | None
    following: Sequence[Row]
    """The next few rows."""
    fetch_records: Callable[[], list[Row]]
    """The records above it, or for a first row all those below. They are fetched only when needed."""
    group_start: int
    """The line of the last total above it, or 0."""
    follows_a_total: bool
    has_a_precedent: bool
    """Whether an earlier row was a total, or a nearby one with another label added up too."""

    @cached_property
    def label(self) -> str:
        return self.row.total_label

    @cached_property
    def wording(self) -> Wording:
        return wording_of(self.label)

    @property
    def is_plainly_labelled(self) -> bool:
        return self.wording in (Wording.PLAIN, Wording.SUBTOTAL)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.table.gaps_in(self.row))

    @cached_property
    def is_last(self) -> bool:
        """Whether no record follows: only other totals, and then a blank row, a note or the end."""
        for row in self.following:
            if not has_summary_label(row) and not self.table.is_foreign(row):
                is_words = CellShape.NUMBER not in row.kinds and row.size < self.table.size
                return row.after_blank or is_words or (row.is_labels and not row.numbers) or row.width != self.row.width
        return True

    @cached_property
    def own_kinds(self) -> set[CellShape]:
        """The kinds of its words and dates that are neither its label nor repeated from the record beside it."""
        neighbour = self.previous or next(iter(self.following), self.row)
        return {
            kind
            for position, kind in enumerate(self.row.kinds)
            if kind in (CellShape.TEXT, CellShape.DATE)
            and self.table.kind_at(position) is not CellShape.MISSING
            and not (kind is CellShape.TEXT and self.has_misplaced_label)
            and self.row.at(position) != neighbour.at(position)
            and not self.label.endswith(self.row.at(position))
            and not BALANCE.match(self.row.at(position))
            and kind_of(self.row.at(position)) is not CellKind.TIME
        }

    @cached_property
    def has_misplaced_label(self) -> bool:
        """Whether its only word stands where the records have a number or a date."""
        has_one_word = self.row.kinds.count(CellShape.TEXT) == 1 and CellShape.DATE not in self.row.kinds
        return has_one_word and self.row.width == self.table.width and self.table.is_foreign(self.row)

    @cached_property
    def records(self) -> list[Row]:
        return self.fetch_records()

    @cached_property
    def group(self) -> list[Row]:
        """The records since the last total."""
        return [row for row in self.records if row.line > self.group_start]

    @cached_property
    def sums(self) -> Sums:
        """How it compares with its group or, if that fits better, with the end of that or with all the records."""
        own = add_up(self.row, self.group)
        if own.equal:
            return own
        if self.label and self.previous is not None:
            part = add_up(self.row, _rows_that_add_up_to(self.row, self.group))
            if part.digits > _TELLING_DIGITS and part.terms > 1:
                return part
        if len(self.group) == len(self.records):
            return own
        grand = add_up(self.row, self.records)
        return grand if grand.equal or not self.group else own

    @cached_property
    def adds_up(self) -> bool:
        sums = self.sums
        if self.previous is None:
            is_labelled = bool(self.label) or self.has_misplaced_label
            return sums.equal > 0 and sums.terms > 1 and (is_labelled or self._is_telling_sum_on_top)
        is_cut_off = len(self.group) >= GROUP_ROWS
        if is_cut_off and sums.reached and sums.terms > GROUP_ROWS // 10:
            return True
        if self.is_plainly_labelled or self.names_its_group:
            return sums.equal > 0
        # Beside its sums a total may have averages, but one small figure among many can match by chance.
        return sums.terms > 1 and (2 * sums.equal >= sums.figures > 0 or sums.digits >= _TELLING_DIGITS)

    @property
    def is_telling_sum(self) -> bool:
        """Whether it adds up too many records, in too many digits, for chance."""
        return self.adds_up and self.sums.terms > 2 and self.sums.digits >= _TELLING_DIGITS

    @property
    def _is_telling_sum_on_top(self) -> bool:
        """In a ranking the row with no name often leads, so it must be the only one, and match in several digits."""
        gaps = self.table.gaps_in(self.row)
        is_alone = all(row.at(position) for row in self.records for position in gaps)
        return bool(gaps) and is_alone and self.sums.digits >= _TELLING_DIGITS

    @property
    def names_its_group(self) -> bool:
        """Whether the label is like `Total North`, under a record of `North`."""
        keys = filled(self.previous.cells) if self.previous else []
        return any(self.label.endswith(f" {key}") or self.label.startswith(f"{key} ") for key in keys)


TOTALS = Model[TotalFeatures]()
evidence = TOTALS.evidence


@evidence(Role.TOTAL, weight=3, because="it is labelled as a total")
def is_labelled(it: TotalFeatures) -> bool:
    return it.is_plainly_labelled or it.names_its_group


@evidence(Role.TOTAL, weight=3, because="it has the word for a total, and leaves cells empty that the records fill")
def is_labelled_and_has_gaps(it: TotalFeatures) -> bool:
    return bool(it.label) and it.has_gaps


@evidence(Role.TOTAL, weight=3, because="its figures are the sums of their columns")
def adds_up(it: TotalFeatures) -> bool:
    return it.adds_up


@evidence(Role.TOTAL, weight=2, because="the sums match in too many digits for chance")
def adds_up_in_many_digits(it: TotalFeatures) -> bool:
    if it.label:
        return it.adds_up and it.sums.equal > 0 and any(len(number) > _TELLING_DIGITS for number in it.row.numbers)
    return it.adds_up and it.sums.digits > _TELLING_DIGITS


@evidence(Role.TOTAL, weight=5, because="its label repeats a heading above, as `Total assets` does `Assets`")
def closes_a_section(it: TotalFeatures) -> bool:
    if not it.label or it.previous is None:
        return False
    headings = (row.texts[0].casefold() for row in it.records if row.size == 1)
    return any(it.label.casefold().endswith(f" {heading}") for heading in headings)


@evidence(Role.TOTAL, weight=3, because="other rows of the table add up in the same way")
def is_one_of_several(it: TotalFeatures) -> bool:
    return it.has_a_precedent and it.adds_up


@evidence(Role.TOTAL, weight=2, because="it comes after the last record, or before the first")
def is_at_an_end(it: TotalFeatures) -> bool:
    if it.previous is None:
        return it.adds_up
    return it.is_last and (len(it.table.typical) > 1 or it.has_gaps or it.adds_up)


@evidence(Role.TOTAL, weight=3, because="it stands next to another total")
def is_next_to_a_total(it: TotalFeatures) -> bool:
    if not it.label:
        return it.follows_a_total and it.sums.reached > 0 and CellShape.TEXT not in it.own_kinds
    precedes_a_total = any(row.total_label for row in it.following[:1])
    return it.has_gaps and (it.follows_a_total or precedes_a_total)


@evidence(Role.TOTAL, weight=3, because="it has a label where a number or date belongs, and is no whole record")
def has_a_misplaced_label(it: TotalFeatures) -> bool:
    if not it.has_misplaced_label or not it.row.numbers:
        return False
    return it.has_gaps or it.row.after_blank or it.follows_a_total or it.adds_up


@evidence(Role.TOTAL, weight=6, because="it closes the table with the sums or means of all the records")
def sums_up_the_table(it: TotalFeatures) -> bool:
    if it.previous is None or not it.is_last or CellShape.DATE in it.own_kinds:
        return False
    return it.is_telling_sum or it.sums.mean_digits > _TELLING_DIGITS


@evidence(Role.TOTAL, weight=-2, because="its figures are too small for a total")
def falls_short(it: TotalFeatures) -> bool:
    is_set_apart = it.is_plainly_labelled or it.row.after_blank
    return not is_set_apart and not it.adds_up and it.sums.reached < it.sums.figures and bool(it.label)


@evidence(Role.TOTAL, weight=-3, because="it has words of its own, or all the cells of a record and no label")
def has_its_own_words(it: TotalFeatures) -> bool:
    return CellShape.TEXT in it.own_kinds or not (has_summary_label(it.row) or it.has_gaps or it.has_misplaced_label)


@evidence(Role.TOTAL, weight=-7, because="it has a date of its own, as a record does")
def has_its_own_date(it: TotalFeatures) -> bool:
    return CellShape.DATE in it.own_kinds and not it.row.after_blank and not it.follows_a_total


@evidence(Role.TOTAL, weight=-9, because="its label is one of the categories in its column")
def is_a_category(it: TotalFeatures) -> bool:
    if not it.label:
        return False
    is_bare_among_records = re.search(BARE_TOTAL, it.label) is not None and it.previous is not None and not it.is_last
    return is_category(it.label, it.table) or (is_bare_among_records and not it.has_gaps and not it.is_telling_sum)


@evidence(Role.TOTAL, weight=5, because="it is an opening or closing balance, and no transaction")
def is_a_balance(it: TotalFeatures) -> bool:
    if not it.table.sure.positions_of(CellShape.DATE) or it.row.size >= it.table.size:
        return False
    is_set_apart = it.row.after_blank or it.follows_a_total
    closes_the_table = is_set_apart and (it.is_last or it.previous is None)
    return any(map(BALANCE.match, it.row.texts)) and (closes_the_table or CellShape.DATE not in it.row.kinds)


@evidence(Role.TOTAL, weight=8, because="it is a statistic of the records above, such as their mean")
def is_a_statistic(it: TotalFeatures) -> bool:
    if not STATISTIC.fullmatch(it.row.texts[0]) or not it.row.numbers or it.row.kinds.count(CellShape.TEXT) > 1:
        return False
    precedes_another = any(STATISTIC.fullmatch(row.texts[0]) for row in it.following[:1])
    is_after_records = it.row.after_blank or it.follows_a_total or precedes_another
    return it.has_misplaced_label or (is_after_records and all(map(_is_no_record, it.following)))


def _is_no_record(row: Row) -> bool:
    return has_summary_label(row) or row.is_labels or row.after_blank


@evidence(Role.TOTAL, weight=8, because="it is a lone figure, with none of the cells that every record has")
def is_a_lone_figure(it: TotalFeatures) -> bool:
    usual = it.table.usual_positions
    if len(it.row.numbers) != 1 or not len(it.table.gaps_in(it.row)) == len(usual) > 3:
        return False
    is_in_unused_column = it.table.sure.kind_at(it.row.kinds.index(CellShape.NUMBER)) is CellShape.MISSING
    return is_in_unused_column or all(row.size < len(usual) for row in it.following)
