"""A column's values and its summary, over the rows that pass the filters and are not dropped."""

from collections.abc import Sequence
from itertools import zip_longest

from rowsift.session.filters import ValueFilter, describe, stacked
from rowsift.session.stats import (
    ColumnSummary,
    ValueCount,
    ValueCounts,
    column_summary,
    value_count_listing,
    value_counts,
)
from rowsift.wording import counted
from rowsift_tui.actions.cells import replace_value
from rowsift_tui.actions.export_shown import Exportable, export_shown
from rowsift_tui.actions.looking import show_filtered
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import key
from rowsift_tui.dialogs.lists import Item, SearchTickDialog
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.screens.captions import shown_value
from rowsift_tui.state.view_model import ViewModel
from rowsift_widgets.lines import set_titles
from rowsift_widgets.text import BLANK, Line, aligned, bar

_COUNTS_REJECTS = "it counts rejected rows too. A pivot (p) counts the clean ones, and has a command"


@command(
    "Value counts",
    keys="F",
    help="This column's values: tick some to show or hide their rows, or replace one",
    also="text facet, frequency, distinct values, unique values, countif, filter by value, autofilter",
    hint="values",
    group=Group.LOOKING,
)
async def show_values(controller: Controller) -> None:
    name = controller.panes.column.name
    dialog = ValuesDialog(controller)
    chosen = await dialog.ask()
    if chosen:
        new = ValueFilter(name, tuple(value.value for value in chosen), keep=not dialog.hides)
        await show_filtered(controller, stacked(controller.options.filters, new))


@command(
    "Column summary",
    keys="I",
    help="Facts and a histogram",
    also="total, sum, average, mean, median, statistics, column profile, numeric facet, distribution",
    group=Group.LOOKING,
)
async def show_summary(controller: Controller) -> None:
    model = controller.panes.model
    column = controller.panes.column
    position = controller.panes.column_position
    summary = await controller.work(lambda: column_summary(model.kept_rows, position))
    lines = _fact_lines([("type", column.type), *summary.facts])
    if summary.histogram:
        lines += [BLANK, *_histogram_lines(summary)]
    note = model.result.document.profile.note_on(column.name)
    if note:
        lines += [BLANK, *([(text, "muted")] for text in note.splitlines())]
    subject = f"{column.title}{_under_filters(model)}"
    exportable = Exportable(summary.as_listing(), f"the summary of {subject}", why_no_command=_COUNTS_REJECTS)
    await SummaryDialog(controller, f"Summary of {subject}", lines, exportable).ask()


class SummaryDialog(PageDialog):
    keys_heading = "In a column's summary"

    def __init__(self, controller: Controller, title: str, lines: Sequence[Line], exportable: Exportable) -> None:
        super().__init__(controller, title, lines)
        self._exportable = exportable

    @key("x ctrl+x", "Export", "These figures", hint="export")
    async def action_export(self) -> None:
        self.show_status(await export_shown(self.controller, "summary", self._exportable))


class ValuesDialog(SearchTickDialog[ValueCount]):
    keys_heading = "Among a column's values"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Values", verb="show")
        self.hint_words["tick_all"] = ""
        self.hides = False
        """Whether the chosen values' rows are to be hidden, and not shown alone."""

    async def start(self) -> None:
        panes = self.controller.panes
        model = panes.model
        position = panes.column_position
        counts = await self.controller.work(lambda: value_counts(model.kept_rows, position))
        self.show_items(await self.controller.work(lambda: _value_items(counts)))
        subtitle = f"{counts.distinct:,} distinct in {counted(counts.total, 'row')}"
        if counts.distinct > len(counts.top):
            subtitle += f", the commonest {len(counts.top):,} shown"
        set_titles(self.frame, f"Values of {panes.column.title}{_under_filters(model)}", subtitle)

    @key("ctrl+d", "Hide these values", "The ticked ones, or else the one under the cursor", hint="hide")
    async def action_hide(self) -> None:
        self.hides = bool(self.chosen)
        await self.action_accept()

    @key("ctrl+x", "Export", "Every value, with its count", hint="export")
    async def action_export(self) -> None:
        panes = self.controller.panes
        model = panes.model
        position = panes.column_position
        listing = await self.controller.work(lambda: value_count_listing(model.kept_rows, position))
        what = f"the {counted(len(listing), 'value')} of {panes.column.title}{_under_filters(model)}, with their counts"
        exportable = Exportable(listing, what, why_no_command=_COUNTS_REJECTS)
        self.show_status(await export_shown(self.controller, "counts", exportable))

    @key("ctrl+e f2", "Replace this value", "Kept as a rule", hint="replace")
    async def action_replace(self) -> None:
        if self.current and await replace_value(self.controller, self.current.value):
            self.ticked.clear()
            await self.start()


def _under_filters(model: ViewModel) -> str:
    return f" where {describe(model.filters)}" if model.filters else ""


def _value_items(counts: ValueCounts) -> list[Item[ValueCount]]:
    rows = []
    for value in counts.top:
        mark = "!" if value.failing else " "
        rows.append(
            [
                (mark + shown_value(value.value), "bad" if value.failing else ""),
                (f"{value.count:,}", ""),
                (f"{value.count / counts.total:.1%}", "muted"),
                (bar(value.count / counts.top[0].count, 20), "bad" if value.failing else "accent"),
            ]
        )
    lines = aligned(rows, right=[1, 2])
    return [Item(value, line, shown_value(value.value)) for value, line in zip(counts.top, lines, strict=True)]


def _fact_lines(facts: list[tuple[str, str]]) -> list[Line]:
    """Names and figures, in two columns."""
    half = (len(facts) + 1) // 2
    rows = []
    for left, right in zip_longest(facts[:half], facts[half:], fillvalue=("", "")):
        rows.append([(left[0], "muted"), (left[1], "strong"), (f"    {right[0]}", "muted"), (right[1], "strong")])
    return aligned(rows, widest=48)


def _histogram_lines(summary: ColumnSummary) -> list[Line]:
    most = max(count for _, count in summary.histogram)
    rows = [
        [(edge, "muted"), (f"{count:,}", ""), (bar(count / most, 32), "accent")] for edge, count in summary.histogram
    ]
    return [[(summary.histogram_title, "strong accent")], *aligned(rows, right=[0, 1], widest=48)]
