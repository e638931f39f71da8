"""Whether a table lies on its side, with a field in each row and a record in each column."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from statistics import fmean

import polars as pl
from msgspec import Struct

from rowsift.assist.reshape.proposal import Reshape, Scales
from rowsift.assist.reshape.sample import SAMPLE_ROWS, Form, SampleColumn, TableTop, form_of, is_made_up, share
from rowsift.steps import Step
from rowsift.values.header_words import LEDGER_HEADER, names_a_field, names_a_measure, period_of
from rowsift.values.vocabulary import BARE_TOTAL, TIME_COLUMN_NAME

# So many rows and columns show what the others are like.
_COMPARED = 30


class Turned(Struct, eq=False, dict=True):
    """A table after transposing. It is looked at from there, where no line has been taken for a title or a total."""

    header: SampleColumn | None
    """The line that was read as the header."""
    lines: list[SampleColumn]
    """The other lines, each as the column that it would become."""

    @property
    def corner(self) -> str:
        return self.header.name if self.header else ""

    @property
    def headers(self) -> list[str]:
        return self.header.filled[:_COMPARED] if self.header else []

    @cached_property
    def labels(self) -> list[str]:
        """The first column, which would become the header."""
        return [line.name for line in self.lines if not is_made_up(line.name)]

    @cached_property
    def rows(self) -> list[SampleColumn]:
        return [line for line in self.lines if line.values]

    @cached_property
    def columns(self) -> list[SampleColumn]:
        """The columns as they are now, but for the first."""
        all_cells = zip(*(row.cells[:_COMPARED] for row in self.rows), strict=True)
        return [SampleColumn("", pl.Series(cells)) for cells in all_cells if any(cells)]

    def gain(self, measure: Callable[[SampleColumn], float]) -> float:
        """By how much the rows do better than the columns, on average."""
        return fmean(map(measure, self.rows)) - fmean(map(measure, self.columns))

    @cached_property
    def gain_in_uniformity(self) -> float:
        return self.gain(lambda column: column.uniformity)

    @cached_property
    def share_of_variables(self) -> float:
        return _share_of_variables(self.labels)


_SCALES = Scales[Turned]()
evidence = _SCALES.evidence


def propose_transpose(sample: TableTop) -> list[Reshape]:
    if len(sample.columns) < 2 or sample.height >= SAMPLE_ROWS or not _may_be_names(sample.columns[0]):
        return []
    lines = sample.after(Step("transpose")).columns[:_COMPARED]
    has_header = lines and not all(is_made_up(column.name) for column in sample.columns)
    turned = Turned(lines[0], lines[1:]) if has_header else Turned(None, lines)
    best = _SCALES.best([turned]) if turned.rows and turned.columns else None
    return [] if best is None else [best.as_reshape("transpose", {})]


def _may_be_names(column: SampleColumn) -> bool:
    has_values = share(column.forms, lambda form: form.is_figure or form is Form.MOMENT) > 0.4
    has_repeats = bool(column.filled) and column.distinct_share < 0.75
    return not has_values and not has_repeats


def _share_of_variables(names: Sequence[str]) -> float:
    return share(names[:_COMPARED], lambda name: names_a_field(name) or names_a_measure(name))


@evidence(4, "each row holds one kind of value, as a column should")
def has_uniform_rows(it: Turned) -> bool:
    are_columns_mixed = share(it.columns, lambda column: column.uniformity < 1) > 0.75
    are_rows_uniform = share(it.rows, lambda row: row.uniformity == 1) > 0.75
    return (are_columns_mixed and are_rows_uniform and it.gain_in_uniformity > 0) or it.gain_in_uniformity > 0.15


@evidence(4, "the columns mix kinds of values")
def has_very_mixed_columns(it: Turned) -> bool:
    return it.gain_in_uniformity > 0.2


@evidence(3, "the first column names fields, as a header does")
def has_some_field_names(it: Turned) -> bool:
    return it.share_of_variables >= 0.4


@evidence(3, "nearly every row is a different measure")
def has_only_field_names(it: Turned) -> bool:
    # A budget's lines all say "costs", but are one measure.
    last_words = {label.split()[-1].lower() for label in it.labels}
    return it.share_of_variables >= 0.7 and len(last_words) > 0.6 * len(it.labels)


@evidence(7, "the first cell names the dates that run along the header")
def has_a_row_of_periods(it: Turned) -> bool:
    is_time = TIME_COLUMN_NAME.fullmatch(it.corner) is not None or it.corner.lower() in ("quarter", "week")
    is_of_periods = share(it.headers, lambda header: period_of(header) or header.isdecimal()) > 0.8
    return is_time and is_of_periods and share(it.labels, period_of) < 0.5


@evidence(1, "it has many columns and hardly any rows")
def is_flat(it: Turned) -> bool:
    return len(it.rows) < 3 < len(it.columns)


@evidence(1, "the header holds dates, numbers or codes")
def has_values_for_headers(it: Turned) -> bool:
    return not it.headers or share(it.headers, lambda header: form_of(header) is not Form.WORDS) > 0.8


@evidence(2, "the figures of a row are of one size, and those of a column are not")
def has_rows_of_one_size(it: Turned) -> bool:
    def closeness(column: SampleColumn) -> float:
        return min(column.sizes, default=0) - max(column.sizes, default=0)

    return it.share_of_variables > 0 and it.gain(closeness) > 0.9


@evidence(2, "some rows have decimals and others have none")
def has_decimals_by_row(it: Turned) -> bool:
    with_decimals = [share(row.fractions, bool) for row in it.rows if len(row.fractions) > 1]
    return bool(with_decimals) and min(with_decimals) == 0 and max(with_decimals) > 0.7


@evidence(2, "the rows' labels give different units")
def has_units_by_row(it: Turned) -> bool:
    return len({unit for label in it.labels for unit in re.findall(r"\(([^()]{1,8})\)$", label)}) > 1


@evidence(-8, "the columns are more uniform than the rows")
def has_uniform_columns(it: Turned) -> bool:
    return it.gain_in_uniformity < -0.05


@evidence(-6, "the header names fields already")
def has_a_proper_header(it: Turned) -> bool:
    # Product A and Product B are records, whatever Product is.
    first_words = {re.split(r"[\W\d_]", header)[0].lower() for header in it.headers}
    is_one_series = len(first_words) == 1 and len(it.headers) > 1
    return not is_one_series and _share_of_variables(it.headers) > 0.5


@evidence(-3, "the rows are members of a category, such as accounts")
def has_categories_in_rows(it: Turned) -> bool:
    has_a_total = any(re.search(BARE_TOTAL, header) for header in it.headers)
    return (has_a_total or LEDGER_HEADER.search(it.corner) is not None) and not has_uniform_rows(it)


@evidence(-3, "it would leave a single record")
def has_one_record(it: Turned) -> bool:
    return len(it.columns) == 1
