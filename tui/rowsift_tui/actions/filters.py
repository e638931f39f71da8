"""Filters. They stack, and narrow what is shown but not what is exported, until they are made a rule."""

from collections.abc import Sequence

from rowsift.errors import RowsiftError
from rowsift.profile import Profile
from rowsift.session import View
from rowsift.session.filters import (
    TEXT_TESTS,
    Condition,
    Filter,
    ValueFilter,
    as_check,
    describe,
    holding_text,
    in_range,
    stacked,
)
from rowsift.session.stats import spellings_of_cell
from rowsift.structs import replace
from rowsift_tui.actions.looking import show_filtered
from rowsift_tui.actions.values import show_values
from rowsift_tui.commands import Command, Group, Where, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.forms import Field, FormDialog, Values, prompt
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.screens.captions import effect
from rowsift_widgets.text import Line

_HOW_TO_FILTER = "F ticks a column's values, and w shows only the value under the cursor."


@command(
    "Show only rows with this value",
    keys="w",
    help="The one under the cursor. Filters stack",
    also="filter by selected cell, keep only, equals, include, drill down",
    group=Group.LOOKING,
    where=Where.ROWS,
)
async def keep_value(controller: Controller) -> None:
    await _filter_by_cell(controller, keep=True)


@command(
    "Hide rows with this value",
    keys="W",
    help="The one under the cursor. Filters stack",
    also="filter out, does not equal, exclude value, hide blanks",
    group=Group.LOOKING,
    where=Where.ROWS,
)
async def hide_value(controller: Controller) -> None:
    await _filter_by_cell(controller, keep=False)


async def _filter_by_cell(controller: Controller, *, keep: bool) -> None:
    panes = controller.panes
    result = panes.result
    row = panes.row
    position = panes.column_position
    values = await controller.work(lambda: spellings_of_cell(result, row, position))
    new = ValueFilter(panes.column.name, values, keep)
    await show_filtered(controller, stacked(controller.options.filters, new), stay_in_pane=True)


@command(
    "Filter by a range or a part of the text",
    help="In this column: from one number or date to another, or text that contains something",
    also="number filter, date filter, text filter, between, greater than, less than, before, after, contains",
    group=Group.LOOKING,
)
async def filter_by_comparison(controller: Controller) -> None:
    result = controller.panes.result
    column = controller.panes.column
    filters = controller.options.filters

    async def narrowed(values: Values) -> tuple[Filter, ...]:
        if "text" in values:
            new = holding_text(column.name, values["test"], values["text"])
        else:
            new = in_range(column, values["low"].strip(), values["high"].strip())
        if new is None:
            return filters
        await controller.work(lambda: new.passing(result, result.blocks[0]))
        return stacked(filters, new)

    async def preview(values: Values) -> Sequence[Line]:
        await controller.update_view(filters=await narrowed(values), only_problem_rows=False)
        model = controller.panes.model
        return [[(f"{len(model.clean):,} clean and {len(model.rejected):,} {model.rejected_status} shown", "strong")]]

    async def submit(values: Values) -> bool:
        await show_filtered(controller, await narrowed(values))
        return True

    if column.is_numeric or column.type in ("date", "datetime"):
        example = "100" if column.is_numeric else "2026-01-31"
        help = f"Both ends are included, and either may be left empty. Write them as in {example}."
        fields = [Field("low", "From", help=help), Field("high", "To", help=help)]
    else:
        tests = {test: test for test in TEXT_TESTS}
        fields = [Field("text", "Text", help="In any case."), Field("test", "The cell", "contains", choices=tests)]
    earlier = controller.options
    if not await FormDialog(controller, f"Filter {column.title}", fields, submit, preview=preview, verb="filter").ask():
        await controller.update_view(filters=filters, only_problem_rows=earlier.only_problem_rows)


@command(
    "Filter by a formula",
    keys="&",
    help="A SQL condition. The export is not affected",
    also="where, advanced filter, custom filter, condition",
    group=Group.LOOKING,
)
async def filter_by_condition(controller: Controller) -> None:
    result = controller.panes.result
    filters = controller.options.filters
    typed_before = [existing for existing in filters if isinstance(existing, Condition) and not existing.words]
    others = tuple(existing for existing in filters if existing not in typed_before)

    async def submit(text: str) -> bool:
        if not text.strip():
            await controller.update_view(filters=others)
            return True
        condition = Condition(text.strip())
        # Trying it first keeps the dialog open on a mistake.
        await controller.work(lambda: View.of(result, "kept").filtered([condition]))
        await controller.update_view(filters=(*others, condition))
        controller.say("The filter changes the view, not the export. esc clears it, X exports it.", "muted")
        return True

    field = Field(
        "condition",
        "Where",
        typed_before[0].sql if typed_before else "",
        help="A SQL condition. Put names that have spaces in double quotes, and text in single ones.",
        placeholder=f'such as "{controller.panes.column.name}" IS NOT NULL',
        is_selected=False,
        formula_columns=list(result.plan.positions),
    )
    await prompt(controller, "Filter", field, submit, verb="filter")


@command(
    "Filters",
    keys="V",
    help="Add one, remove one, or make them a rule",
    also="filter, clear filter, remove filter, list filters",
    group=Group.LOOKING,
)
async def list_filters(controller: Controller) -> None:
    chosen = await FiltersDialog(controller).ask()
    if chosen:
        await chosen(controller)


class FiltersDialog(PickDialog[Command]):
    """The filters in force, and under them what can be done next. It answers with that."""

    keys_heading = "Among the filters"

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Filters", position=Position.BAND)

    async def start(self) -> None:
        filters = self.controller.options.filters
        column = self.controller.panes.column.title
        items = [Item(list_filters, [("● ", "accent"), (existing.description, "strong")]) for existing in filters]
        offers = {
            show_values: f"Tick values of {column}",
            filter_by_comparison: f"Filter {column} by a range or a part of the text",
            filter_by_condition: "Filter by a formula",
        }
        if filters:
            offers[make_rule] = "Make the filters a rule, so that the export follows them"
        items += [Item(offer, [("+ ", "muted"), (words, "")]) for offer, words in offers.items()]
        self.show_items(items, min(self.menu.cursor, len(filters)))

    async def action_accept(self) -> None:
        if self.menu.cursor < len(self.controller.options.filters):
            await self.action_remove()
        else:
            await super().action_accept()

    @key("delete backspace d", "Remove this filter", "The others stay. Enter does the same", hint="remove")
    async def action_remove(self) -> None:
        filters = list(self.controller.options.filters)
        if self.menu.cursor < len(filters):
            del filters[self.menu.cursor]
            await self.controller.update_view(filters=tuple(filters))
            await self.start()


@command(
    "Make the filters a rule",
    help="Keep only the rows shown, or drop them, here and in later files",
    also="keep rows, keep matching rows, remove matching rows, delete filtered rows, apply filter",
    group=Group.RULES,
)
async def make_rule(controller: Controller) -> None:
    before = controller.panes.result
    filters = controller.panes.model.filters
    if not filters:
        raise RowsiftError("There is no filter", _HOW_TO_FILTER)

    def with_rule(values: Values) -> Profile:
        profile = before.document.profile
        check = as_check(before, filters, values["on_fail"], keep=values["rows"] == "hidden")
        return replace(profile, checks=(*profile.checks, check))

    async def preview(values: Values) -> Sequence[Line]:
        after = await controller.preview(await controller.work(lambda: with_rule(values)))
        return [[(effect(before, after), "strong")]]

    async def submit(values: Values) -> bool:
        await controller.change(f"Made a rule of {describe(filters)}", lambda _: with_rule(values))
        return True

    rows = {"hidden": "the rows that the filters hide", "shown": "the rows that they show"}
    fields = [
        Field("rows", "Take out", "hidden", choices=rows),
        Field("on_fail", "And", "drop", choices={"drop": "drop them", "reject": "reject them"}, toml_key="on_fail"),
    ]
    if await FormDialog(controller, f"A rule from: {describe(filters)}", fields, submit, preview=preview).ask():
        await controller.update_view(filters=())
    else:
        await controller.update_view()
