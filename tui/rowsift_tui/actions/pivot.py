"""Grouping and pivoting, with no SQL."""

from collections.abc import Iterable, Sequence
from threading import Event
from typing import TypeVar

from msgspec import Struct
from textual.widget import Widget

from rowsift.errors import RowsiftError
from rowsift.session.filters import Filter, describe, stacked
from rowsift.session.page import Cell
from rowsift.session.pivot import (
    Figure,
    Grouping,
    Pivot,
    PivotColumn,
    PivotRows,
    PivotTable,
    first_pivot,
    possible_figures,
    possible_groupings,
)
from rowsift.session.view import where_clause
from rowsift.structs import replace
from rowsift.wording import counted
from rowsift_tui.actions.export_shown import Exportable, export_shown, query_command
from rowsift_tui.actions.looking import show_filtered
from rowsift_tui.actions.sql import ask_to_save_report
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import key
from rowsift_tui.dialogs.lists import Item, PickDialog, SearchTickDialog
from rowsift_tui.dialogs.pages import TableDialog
from rowsift_widgets.lines import Lines, set_titles
from rowsift_widgets.sheets import Heading, PinnedCell, SheetRow, bar_cell
from rowsift_widgets.text import BLANK, Line, aligned, fit

Part = TypeVar("Part", Grouping, Figure)

_ROOM_FOR_LABELS = 44


@command(
    "Group and pivot",
    keys="p",
    help="Counts, sums and averages for each group, with totals",
    also="pivot, group, pivot table, group by, totals, subtotal, sumif, summarise, summarize, crosstab, aggregate, "
    "by month, chart",
    group=Group.LOOKING,
)
async def open_pivot(controller: Controller) -> None:
    model = controller.panes.model
    pivot = controller.workbench.last_pivot
    if pivot is None or not pivot.fits(model.result):
        pivot = first_pivot(model.result, controller.panes.column.name)
    rows = await controller.work(lambda: PivotRows(model.result, model.filters))
    dialog = PivotDialog(controller, rows, pivot)
    if await dialog.ask() is None:
        return
    filters = controller.options.filters
    for row_filter in dialog.filters_at_cursor():
        filters = stacked(filters, row_filter)
    await show_filtered(controller, filters)


class _SheetColumn(Struct, frozen=True):
    position: int
    column: PivotColumn
    is_bar: bool


class _PivotSheet:
    """The figures, with the groups' labels always in sight. Each row's total comes first, with a bar beside it."""

    def __init__(self, table: PivotTable) -> None:
        self._table = table
        titles = [grouping.title for grouping in table.pivot.rows]
        widest = _ROOM_FOR_LABELS // len(titles)
        lengths = zip(map(len, titles), table.label_lengths, strict=True)
        self._label_widths = [min(max(both), widest) for both in lengths]
        self.pinned_titles = (self._in_columns(titles),)
        self.columns = []
        self.headings = []
        totals_first = sorted(enumerate(table.columns), key=lambda numbered: numbered[1].across is not None)
        for position, column in totals_first:
            self.columns.append(_SheetColumn(position, column, is_bar=False))
            self.headings.append(Heading(column.title, is_numeric=True))
            if column.across is None and column.values.dtype.is_numeric():
                self.columns.append(_SheetColumn(position, column, is_bar=True))
                self.headings.append(Heading(""))

    def __len__(self) -> int:
        return len(self._table)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[SheetRow]:
        stop = min(stop, len(self))
        by_column = [self._cells(self.columns[column], start, stop) for column in columns]
        rows = []
        for offset, labels in enumerate(self._table.labels(start, stop)):
            label = PinnedCell(self._in_columns(labels), tone="strong" if start + offset == len(self) - 1 else "")
            rows.append(SheetRow(start + offset, (label,), tuple(cells[offset] for cells in by_column)))
        return rows

    def _in_columns(self, labels: Sequence[str]) -> str:
        return "  ".join(map(fit, labels, self._label_widths))

    def _cells(self, shown: _SheetColumn, start: int, stop: int) -> list[Cell]:
        if shown.is_bar:
            return [bar_cell(fraction) for fraction in shown.column.fractions(start, stop)]
        return [Cell(text) for text in shown.column.texts(start, stop)]


class PivotDialog(TableDialog):
    keys_heading = "In a pivot"

    def __init__(self, controller: Controller, rows: PivotRows, pivot: Pivot) -> None:
        super().__init__(controller, "Group and pivot", None, verb="see the rows")
        self._model = controller.panes.model
        self._rows = rows
        self._pivot = pivot
        self._table: PivotTable | None = None
        self._sheet: _PivotSheet | None = None
        self._choices = Lines(_choice_lines(pivot), wrap=False)

    def compose_body(self) -> Iterable[Widget]:
        yield self._choices
        yield self.grid

    async def start(self) -> None:
        filters = self._model.filters
        set_titles(self.frame, "Group and pivot", f"where {describe(filters)}" if filters else "")
        await self._show(self._pivot)

    async def _show(self, pivot: Pivot) -> None:
        """Work out a pivot and show it. If that fails, the one before stays."""
        stop = Event()
        self.show_status([("Adding up… esc stops it.", "accent")])
        try:
            with self.controller.queue.interruptible(stop.set, "escape", "ctrl+c"):
                table = await self.controller.work(lambda: self._rows.table(pivot, stop))
        finally:
            self.show_status()
        self._pivot = pivot
        self._table = table
        self._sheet = _PivotSheet(table)
        self.controller.workbench.last_pivot = pivot
        self._choices.show(_choice_lines(pivot))
        # Showing nothing first makes the grid forget its columns' widths.
        self.grid.show(None)
        self.grid.show(self._sheet)
        self.show_status(self._summary(table))

    def _summary(self, table: PivotTable) -> Line:
        line = [(f"{counted(len(table) - 1, 'group')} in {counted(self._rows.count, 'clean row')}. ", "")]
        if self._rows.rejected:
            line.append((f"Left out: {counted(self._rows.rejected, 'rejected row')}. ", "warn"))
        totals = table.columns[-len(table.pivot.figures) :]
        for figure, column in zip(table.pivot.figures, totals, strict=True):
            (total,) = column.texts(len(table) - 1, len(table))
            if figure.column and total:
                line += [(f"{figure.title}: ", "muted"), (f"{total}  ", "strong")]
        return line

    def filters_at_cursor(self) -> list[Filter]:
        assert self._table, "Enter gives no answer until there is a table"
        assert self._sheet
        return self._table.filters_for(self.grid.cursor_row, self._sheet.columns[self.grid.cursor_column].position)

    async def _tick(self, title: str, possible: Sequence[Part], present: Sequence[Part]) -> tuple[Part, ...]:
        items = [Item(part, [(part.title, "")], part.title) for part in possible]
        ticked = await SearchTickDialog(self.controller, title, items, ticked=present).ask()
        return tuple(ticked if ticked else present)

    @key("r", "Rows", "What to group by. Dates go by month, quarter, year or day", hint="rows")
    async def action_rows(self) -> None:
        rows = await self._tick("A row for each", possible_groupings(self._model.result), self._pivot.rows)
        across = None if self._pivot.across in rows else self._pivot.across
        await self._show(replace(self._pivot, rows=rows, across=across))

    @key("c", "Columns", "What to spread across the top", hint="columns")
    async def action_columns(self) -> None:
        pivot = self._pivot
        items = [Item(replace(pivot, across=None), [("nothing: only the totals", "muted")], "nothing")]
        for grouping in possible_groupings(self._model.result):
            if grouping not in pivot.rows:
                items.append(Item(replace(pivot, across=grouping), [(grouping.title, "")], grouping.title))
        chosen = await PickDialog(self.controller, "A column for each", items, search="Type to search").ask()
        if chosen:
            await self._show(chosen)

    @key("v", "Values", "Counts, sums, averages, the smallest, the largest, or how many differ", hint="values")
    async def action_values(self) -> None:
        figures = await self._tick("Values to show", possible_figures(self._model.result), self._pivot.figures)
        await self._show(replace(self._pivot, figures=figures))

    @key("s", "Sort", "Largest first, or by label")
    async def action_sort(self) -> None:
        await self._show(replace(self._pivot, largest_first=not self._pivot.largest_first))

    def _report_sql(self) -> str:
        result = self._model.result
        return self._pivot.report_sql(result, f"clean{where_clause(result, self._model.filters)}")

    @key("ctrl+s", "Keep as a report", "In the profile, for rowsift run --reports", hint="report")
    async def action_save_report(self) -> None:
        saved = await ask_to_save_report(self.controller, await self.controller.work(self._report_sql))
        if saved:
            self.show_status(saved)

    @key("x ctrl+x", "Export", "With or without the totals", hint="export")
    async def action_export(self) -> None:
        if self._table:
            written = await export_shown(self.controller, "pivot", *await self.controller.work(self._exportables))
            self.show_status(written if written else self._summary(self._table))

    def _exportables(self) -> list[Exportable]:
        assert self._table
        filters = self._model.filters
        what = f"the {self._pivot.description}" + (f", where {describe(filters)}" if filters else "")
        with_totals = Exportable(
            self._table.with_totals(),
            f"{what}, with totals",
            why_no_command="a query gives it only without totals",
            label="with totals",
        )
        plain = Exportable(self._rows.without_totals(self._pivot), what, label="without totals")
        try:
            plain = replace(plain, command=query_command(self.controller, self._report_sql()))
        except RowsiftError as error:
            plain = replace(plain, why_no_command=error.cause)
        return [with_totals, plain]


def _choice_lines(pivot: Pivot) -> list[Line]:
    choices = {
        ("r", "Rows"): ", ".join(grouping.title for grouping in pivot.rows),
        ("c", "Columns"): pivot.across.title if pivot.across else "none",
        ("v", "Values"): ", ".join(figure.title for figure in pivot.figures),
        ("s", "Sorted"): "largest first" if pivot.largest_first else "by label",
    }
    rows = [[(letter, "key"), (name, "muted"), (chosen, "strong")] for (letter, name), chosen in choices.items()]
    return [*aligned(rows), BLANK]
