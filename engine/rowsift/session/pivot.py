"""Grouping the clean rows, and adding them up.

Every figure comes from a query, so that a pivot which is kept as a report gives the figures that were on the screen.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from threading import Event

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names, sql_name, sql_text
from rowsift.session.filters import Condition, Filter, sql_literal
from rowsift.session.listing import Listing, is_identifier
from rowsift.session.result import Result
from rowsift.session.view import View
from rowsift.structs import replace
from rowsift.wording import quoted

EMPTY = "(empty)"
TOTAL = "Total"

_MOST_COLUMNS = 200
_EXTRA_PLACES_IN_AVERAGE = 2
# Queries and row expressions read these alike.
_PERIODS = {
    "month": "strftime({0}, '%Y-%m')",
    "quarter": "year({0}) || '-Q' || quarter({0})",
    "year": "year({0})",
    "day": "strftime({0}, '%Y-%m-%d')",
}
_AGGREGATES = {"sum": "sum({})", "smallest": "min({})", "largest": "max({})", "distinct": "count(DISTINCT {})"}


class Grouping(Struct, frozen=True):
    """What puts rows in the same group: a column's value, or the period that its date falls in."""

    column: str
    period: str = ""

    @property
    def title(self) -> str:
        return f"{self.column} by {self.period}" if self.period else self.column

    def sql(self, name: str) -> str:
        """The group's value, where the column is called `name`."""
        return _PERIODS.get(self.period, "{0}").format(sql_name(name))

    def filter_for(self, value: pl.Series) -> Filter:
        """The filter that passes the rows of the group which has this one value."""
        text = Cells(value).text[0]
        if text is None:
            return Condition(f"{sql_name(self.column)} IS NULL", f"{self.column} is empty")
        words = f"{self.column} is in {text}" if self.period else f"{self.column} is {quoted(text, 30)}"
        return Condition(f"{self.sql(self.column)} = {sql_literal(text, value.dtype)}", words)


class Figure(Struct, frozen=True):
    """What is worked out for each group."""

    kind: str = "count"
    """count, sum, average, smallest, largest or distinct."""
    column: str = ""

    @property
    def title(self) -> str:
        if self.kind == "count":
            return "count of rows"
        joining_word = " of" if self.kind in ("sum", "average") else ""
        return f"{self.kind}{joining_word} {self.column}"

    def sql(self, result: Result) -> str:
        if self.kind == "count":
            return "count(*)"
        name = sql_name(result.plan.titles[self.column])
        if self.kind == "average":
            return _average_sql(name, result.blocks[0].columns[result.plan.positions[self.column]].cells.values.dtype)
        return _AGGREGATES[self.kind].format(name)


def _average_sql(name: str, dtype: pl.DataType) -> str:
    """DuckDB's own average is a float. This divides whole numbers, to one more place than it then rounds to."""
    if dtype == pl.Float64:
        return f"avg({name})"
    places = (dtype.scale if isinstance(dtype, pl.Decimal) else 0) + _EXTRA_PLACES_IN_AVERAGE
    factor = 10 ** (places + 1)
    quotient = f"CAST(sum({name}) * {factor} AS HUGEINT) // nullif(count({name}), 0)"
    return f"round(CAST({quotient} AS DECIMAL(38, 0)) * {Decimal(1) / factor:f}, {places})"


def _dtypes(result: Result) -> dict[str, pl.DataType]:
    """The type of each column that the clean rows have."""
    return {column.plan.name: column.cells.values.dtype for column in result.blocks[0].columns if column.plan.kept}


def possible_groupings(result: Result) -> list[Grouping]:
    groupings = []
    for name, dtype in _dtypes(result).items():
        if dtype in (pl.Date, pl.Datetime):
            groupings += [Grouping(name, period) for period in _PERIODS]
        else:
            groupings.append(Grouping(name))
    return groupings


def possible_figures(result: Result) -> list[Figure]:
    """Every figure that makes sense, with the likeliest first."""
    dtypes = _dtypes(result)
    numbers = [name for name, dtype in dtypes.items() if dtype.is_numeric()]
    numbers.sort(key=is_identifier)
    ordered = [name for name, dtype in dtypes.items() if dtype.is_numeric() or dtype.is_temporal()]
    columns_by_kind = {
        "sum": numbers,
        "average": numbers,
        "smallest": ordered,
        "largest": ordered,
        "distinct": [*dtypes],
    }
    return [Figure(), *(Figure(kind, name) for kind, names in columns_by_kind.items() for name in names)]


class Pivot(Struct, frozen=True):
    """What to group by, down and across, and what to show for each group."""

    rows: tuple[Grouping, ...]
    across: Grouping | None = None
    figures: tuple[Figure, ...] = (Figure(),)
    largest_first: bool = False
    """Whether the rows go by their first figure, and not by their labels."""

    @property
    def description(self) -> str:
        """Such as "sum of price for each item, across region"."""
        figures = ", ".join(figure.title for figure in self.figures)
        rows = " and ".join(grouping.title for grouping in self.rows)
        across = f", across {self.across.title}" if self.across else ""
        return f"{figures} for each {rows}{across}"

    def fits(self, result: Result) -> bool:
        """Whether its columns are still there, with types that allow it."""
        groupings = {*self.rows, self.across} - {None}
        return groupings <= set(possible_groupings(result)) and set(self.figures) <= set(possible_figures(result))

    def report_sql(self, result: Result, source: str) -> str:
        """The query for the whole pivot, without totals. `source` is what follows FROM."""
        if self.across is None:
            return self.grouped_sql(result, self.rows, source)
        names = [sql_name(name) for name in self._names([*self.rows, self.across])]
        rows = ", ".join(names[: len(self.rows)])
        across, *figures = names[len(self.rows) :]
        cells = [f"first({name}) AS {name}" for name in figures] if len(figures) > 1 else [f"first({figures[0]})"]
        grouped = self.grouped_sql(result, [*self.rows, self.across], source)
        # PIVOT would leave out the rows where this is null.
        heading = f"coalesce(CAST({across} AS TEXT), {sql_text(EMPTY)})"
        return f"PIVOT ({grouped}) ON {heading} USING {', '.join(cells)} GROUP BY {rows} ORDER BY {rows}"

    def _names(self, groupings: Sequence[Grouping]) -> list[str]:
        return distinct_names([*(grouping.title for grouping in groupings), *(figure.title for figure in self.figures)])

    def grouped_sql(self, result: Result, groupings: Sequence[Grouping], source: str) -> str:
        """The query that gives a row for each group: its values, and then the figures."""
        expressions = [grouping.sql(result.plan.titles[grouping.column]) for grouping in groupings]
        expressions += [figure.sql(result) for figure in self.figures]
        named = zip(expressions, map(sql_name, self._names(groupings)), strict=True)
        columns = ", ".join(sql if sql == name else f"{sql} AS {name}" for sql, name in named)
        if not groupings:
            return f"SELECT {columns} FROM {source}"
        positions = ", ".join(str(position + 1) for position in range(len(groupings)))
        order = f"{len(groupings) + 1} DESC, {positions}" if self.largest_first else positions
        return f"SELECT {columns} FROM {source} GROUP BY {positions} ORDER BY {order}"


def first_pivot(result: Result, column: str) -> Pivot:
    """A pivot to start from: a column's sum if it holds amounts, and otherwise a count of each of its values."""
    groupings = possible_groupings(result)
    if not groupings:
        raise RowsiftError("Every column is excluded", "K chooses the columns to keep.")
    dtypes = _dtypes(result)
    categories = [grouping for grouping in groupings if not dtypes[grouping.column].is_numeric()]
    holds_amounts = column in dtypes and dtypes[column].is_numeric() and not is_identifier(column)
    if holds_amounts and categories:
        return Pivot(
            (min(categories, key=lambda grouping: is_identifier(grouping.column)),), figures=(Figure("sum", column),)
        )
    return Pivot((next((grouping for grouping in groupings if grouping.column == column), groupings[0]),))


class PivotColumn(Struct, frozen=True, eq=False, dict=True):
    """One figure for every row of the table and, last, for all of them together."""

    title: str
    values: pl.Series
    across: pl.Series | None = None
    """The one value that its rows have. None for a column of totals."""

    def texts(self, start: int, stop: int) -> list[str | None]:
        values = self.values[start:stop]
        if not values.dtype.is_numeric():
            return Cells(values).text.to_list()
        spelling = ",f" if values.dtype.is_decimal() else ","
        return [None if value is None else format(value, spelling) for value in values]

    def fractions(self, start: int, stop: int) -> list[float]:
        """Each figure as a share of the largest. The total gets none."""
        return [*self._groups.fractions(0, start, stop), 0][: stop - start]

    @cached_property
    def _groups(self) -> Listing:
        return Listing(self.values.head(-1).to_frame())


class PivotTable(Struct, frozen=True, eq=False, dict=True):
    """A pivot's figures. Its last row is the total."""

    pivot: Pivot
    groups: pl.DataFrame
    """The values that name each row but the last."""
    columns: tuple[PivotColumn, ...]

    def __len__(self) -> int:
        return len(self.groups) + 1

    @cached_property
    def _labels(self) -> pl.DataFrame:
        labels = pl.DataFrame([Cells(values).text.fill_null(EMPTY) for values in self.groups])
        total = pl.DataFrame({labels.columns[0]: [TOTAL]})
        return pl.concat([labels, total], how="diagonal")

    @cached_property
    def label_lengths(self) -> list[int]:
        """The length of the longest label, for each grouping of the rows."""
        return list(self._labels.select(pl.all().str.len_chars().max().fill_null(0)).row(0))

    def labels(self, start: int, stop: int) -> list[list[str]]:
        return [list(row) for row in self._labels[start:stop].fill_null("").rows()]

    def filters_for(self, row: int, column: int) -> list[Filter]:
        """The filters that pass the rows behind one figure."""
        filters = []
        if row < len(self.groups):
            for grouping, values in zip(self.pivot.rows, self.groups, strict=True):
                filters.append(grouping.filter_for(values.slice(row, 1)))
        across = self.columns[column].across
        if self.pivot.across and across is not None:
            filters.append(self.pivot.across.filter_for(across))
        return filters

    def with_totals(self) -> Listing:
        """The table as it is shown."""
        names = distinct_names([*self._labels.columns, *(column.title for column in self.columns)])
        columns = [*self._labels, *(column.values for column in self.columns)]
        return Listing(pl.DataFrame(dict(zip(names, columns, strict=True))))


class PivotRows:
    """The clean rows that pass some filters, ready to be pivoted in one way after another."""

    _TABLE = "shown"

    def __init__(self, result: Result, filters: Sequence[Filter]) -> None:
        self._result = result
        view = View.of(result, "clean").filtered(filters)
        self.count = len(view)
        self.rejected = len(View.of(result, "rejected").filtered(filters))
        """How many more rows would be here, if they were clean."""
        self._is_shown = pl.concat([mask.filter(block.clean) for block, mask in view.by_block()])

    def without_totals(self, pivot: Pivot) -> Listing:
        """What the pivot gives as a report."""
        return Listing(self._asker(pivot, None)(pivot.report_sql(self._result, self._TABLE)))

    def table(self, pivot: Pivot, stop: Event | None = None) -> PivotTable:
        ask = self._asker(pivot, stop)

        def grouped(*groupings: Grouping, in_order: Pivot = pivot) -> pl.DataFrame:
            return ask(in_order.grouped_sql(self._result, groupings, self._TABLE))

        by_row = grouped(*pivot.rows)
        groups = by_row[:, : len(pivot.rows)]
        totals = _figures(pivot, by_row, grouped())
        if pivot.across is None:
            columns = [PivotColumn(figure.title, values) for figure, values in zip(pivot.figures, totals, strict=True)]
            return PivotTable(pivot, groups, tuple(columns))

        by_column = grouped(pivot.across, in_order=replace(pivot, largest_first=False))
        if len(by_column) > _MOST_COLUMNS:
            raise RowsiftError(
                f"{pivot.across.title} has {len(by_column):,} values, and a pivot has at most {_MOST_COLUMNS} columns",
                "Put it in the rows, or filter first.",
            )
        cells = grouped(*pivot.rows, pivot.across)
        columns = []
        for total in by_column.iter_slices(1):
            columns += _columns_under(pivot, total, groups, cells)
        columns += _titled(pivot, TOTAL, totals, None)
        return PivotTable(pivot, groups, tuple(columns))

    def _asker(self, pivot: Pivot, stop: Event | None) -> Callable[[str], pl.DataFrame]:
        """A function that answers queries on these rows, which hold only the columns that the pivot needs."""
        tables = self._result.tables([pivot.report_sql(self._result, "clean")])
        shown = {self._TABLE: tables.clean.filter(self._is_shown)}
        return lambda sql: tables.query(sql, stop, shown)


def _figures(pivot: Pivot, by_row: pl.DataFrame, total: pl.DataFrame) -> list[pl.Series]:
    """Each figure's values, followed by its total. In both frames, the figures are the last columns."""
    positions = range(-len(pivot.figures), 0)
    return [pl.concat([by_row.to_series(position), total.to_series(position)]) for position in positions]


def _columns_under(pivot: Pivot, total: pl.DataFrame, groups: pl.DataFrame, cells: pl.DataFrame) -> list[PivotColumn]:
    """The columns for one value across. `total` has that value and its totals, and `cells` every pair of groups."""
    value = total.to_series(0)
    its_cells = cells.filter(cells.to_series(groups.width).eq_missing(value))
    by_row = groups.join(its_cells, on=groups.columns, how="left", nulls_equal=True, maintain_order="left")
    heading = Cells(value).text.fill_null(EMPTY)[0]
    return _titled(pivot, heading, _figures(pivot, by_row, total), value)


def _titled(pivot: Pivot, heading: str, figures: list[pl.Series], across: pl.Series | None) -> list[PivotColumn]:
    titles = [f"{heading}: {figure.title}" for figure in pivot.figures] if len(figures) > 1 else [heading]
    return [PivotColumn(title, values, across) for title, values in zip(titles, figures, strict=True)]
