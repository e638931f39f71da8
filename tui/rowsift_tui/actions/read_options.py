"""Overriding how the source is read: in a form with a live preview, or by pointing at its sheets, lines and cuts."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from textual.widget import Widget

from rowsift.assist.table_offers import ALL_SHEETS, SheetsOffer
from rowsift.blocks import SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.layout import Doubt
from rowsift.names import distinct_names
from rowsift.profile import Profile
from rowsift.session import Document, Result, Session, View
from rowsift.settings import FrozenMap, Setting
from rowsift.sources import READ_OPTIONS
from rowsift.structs import replace
from rowsift.wording import counted, listed
from rowsift_tui.actions.fixes import resolve
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.forms import Field, FormDialog, Values
from rowsift_tui.dialogs.lists import Choice, Item, PickDialog, choose
from rowsift_tui.dialogs.reading import (
    CutsDialog,
    LinesDialog,
    ReadChanges,
    TablesDialog,
    cells_line,
    explained_lines,
    found_tables,
)
from rowsift_widgets.grid import Grid
from rowsift_widgets.sheets import ViewSheet
from rowsift_widgets.text import Line, aligned, clipped

_Pointing = Callable[[Controller, Result], Awaitable[ReadChanges | None]]
"""Shows the source as it was read for a result, and lets the user point at what should change."""

_SHEET_FORMULA = "_sheet"
_LINES_AROUND_A_DOUBT = 4
_LINES_FOR_CUTS = 60
_WHOLE_LINES = {"format": "csv", "delimiter": "", "quote": "", "header_line": 0}


@command(
    "Read options",
    keys="O",
    help="Override the encoding, separator, header line or sheet",
    also="import settings, delimiter, parsing options, file origin",
    group=Group.FILES,
    needs_table=False,
)
async def edit_read_options(controller: Controller) -> None:
    if not controller.workbench.sources:
        await controller.wait_for_table()
    await ReadOptionsDialog(controller).ask()


@command(
    "Choose sheets or a table",
    help="One, several or all, with a preview of each",
    also="all sheets, worksheets, tabs, navigator, combine sheets, other table",
    group=Group.FILES,
)
async def choose_tables(controller: Controller) -> None:
    await _point_and_read(controller, _point_at_tables, "Chose what to read")


@command(
    "Show the lines, and pick the header",
    help="What each line was taken for, and why",
    also="header row, use first row as headers, promote headers, skip rows, skipped lines, raw lines",
    group=Group.FILES,
)
async def pick_header(controller: Controller) -> None:
    await _point_and_read(controller, _point_at_header, "Chose the header")


@command(
    "Adjust the cuts of fixed-width text",
    help="Where each column starts",
    also="fixed width, column breaks, break lines, column widths, split by position",
    group=Group.FILES,
)
async def adjust_cuts(controller: Controller) -> None:
    await _point_and_read(controller, _point_at_cuts, "Changed where the columns start")


async def _point_and_read(controller: Controller, point: _Pointing, label: str) -> bool:
    changes = await point(controller, controller.panes.result)
    return changes is not None and await _read_with(controller, _changed(controller.profile.read, changes), label)


def _changed(read: Mapping[str, Any], changes: Mapping[str, object]) -> FrozenMap[Any]:
    options = {**read, **changes}
    return FrozenMap({name: READ_OPTIONS[name].check(value) for name, value in options.items() if value is not None})


async def _first_rows(controller: Controller, read: FrozenMap[Any]) -> Result:
    workbench = controller.workbench

    def read_first_rows() -> Result:
        document = Document(Profile(read=read, trim=False))
        session = Session(workbench.sources, document, suggest=False, typed_keys=tuple(read))
        session.load_step(lambda _: workbench.stop_if_closed())
        return session.evaluate()

    return await controller.work(read_first_rows)


async def _read_with(controller: Controller, read: FrozenMap[Any], label: str) -> bool:
    """Take up other read options. Those with which the source does not open raise, and change nothing."""
    trial = await _first_rows(controller, read)
    profile = replace(controller.profile, read=read)
    sheets = {source.info.sheet for source in trial.inputs.sources}
    names_sheets = any(column.get("derive") == _SHEET_FORMULA for column in profile.columns)
    has_chosen_sheets = read.get("sheet") != controller.profile.read.get("sheet")
    if has_chosen_sheets and len(sheets) > 1 and not names_sheets:
        taken = [*(name for header in trial.inputs.headers for name in header.names), *trial.plan.positions]
        profile = profile.with_setting(distinct_names([*dict.fromkeys(taken), "Sheet"])[-1], "derive", _SHEET_FORMULA)
    return await controller.change(label, lambda _: profile)


# Pointing


async def _point_at_tables(controller: Controller, result: Result) -> ReadChanges | None:
    info = result.inputs.sources[0].info
    tables = await controller.work(lambda: found_tables(info))
    if not tables:
        raise RowsiftError(f"Only one table was found in {info.path}", "Pick the header of another among its lines.")
    return await TablesDialog(controller, tables).ask()


async def _point_at_header(controller: Controller, result: Result) -> ReadChanges | None:
    info = result.inputs.sources[0].info
    layout = info.layout
    if layout is None:
        raise RowsiftError(f"{info.path} has no header line", "Its format names the columns.")
    skipped = [line for block in result.blocks if block.source == 0 for line in block.block.skipped]
    lines = await controller.work(lambda: explained_lines(layout, skipped))
    title = f"The lines of {info.path}" + (f", sheet {info.sheet}" if info.sheet else "")
    if len(result.inputs.sources) > 1:
        title += " (a header chosen here holds for every source)"
    return await LinesDialog(controller, title, lines).ask()


async def _point_at_cuts(controller: Controller, result: Result) -> ReadChanges | None:
    info = result.inputs.sources[0].info
    if info.layout is None or info.format not in ("csv", "fixed"):
        raise RowsiftError(f"{info.path} is not plain text", "Only plain text can be cut at fixed positions.")
    whole = await _first_rows(controller, _changed(_WHOLE_LINES, {"encoding": info.encoding}))
    layout = whole.inputs.sources[0].info.layout
    rows = [row for row in layout.first_rows if row.line >= info.header_line and row.size] if layout else []
    lines = ["".join(row.cells) for row in rows[:_LINES_FOR_CUTS]]
    cuts = info.cuts
    if not cuts:
        # Text that is read as parted by spaces may line up too.
        with suppress(RowsiftError):
            as_fixed = await _first_rows(controller, _changed({"format": "fixed"}, {"encoding": info.encoding}))
            cuts = as_fixed.inputs.sources[0].info.cuts
    return await CutsDialog(controller, lines if lines else [""], cuts).ask()


# Entries of the problem list


@resolve.register
async def _offer_sheets(offer: SheetsOffer, controller: Controller) -> bool:
    choices = [
        Choice("all", f"Read these {len(offer.names)} sheets", "As one table, with the sheet's name as a column"),
        Choice("choose", "Choose the sheets", "With a preview of each"),
        Choice("leave", "Leave it as it is"),
    ]
    chosen = await choose(
        controller, "Read the other sheets?", f"{listed(offer.names)} have the same columns.", choices
    )
    if chosen == "choose":
        return await _point_and_read(controller, _point_at_tables, "Chose what to read")
    if chosen == "all":
        read = _changed(controller.profile.read, {"sheet": ALL_SHEETS if offer.are_all else offer.names})
        return await _read_with(controller, read, f"Read {counted(len(offer.names), 'sheet')}")
    return chosen is not None


@resolve.register
async def _settle_doubt(doubt: Doubt, controller: Controller) -> bool:
    layout = controller.panes.result.inputs.sources[0].info.layout
    rows = [row for row in layout.first_rows if row.size] if layout else []
    position = next((position for position, row in enumerate(rows) if row.line == doubt.line), 0)
    around = rows[max(position - 1, 0) :][:_LINES_AROUND_A_DOUBT]
    spans = []
    for row in around:
        is_in_doubt = row.line == doubt.line
        number = f"? {row.line}" if is_in_doubt else str(row.line)
        spans.append([(number, "muted"), (cells_line(row.cells), "warn" if is_in_doubt else "muted")])
    room = min(controller.app.size.width - 12, 84)
    intro = [[(doubt.question, "")], *(clipped(line, room) for line in aligned(spans, right=[0]))]
    items = [Item(answer, [(answer.label, "strong")]) for answer in doubt.answers]
    answer = await PickDialog(controller, f"Line {doubt.line}", items, intro=intro).ask()
    if answer is None:
        return False
    read = _changed(controller.profile.read, dict(answer.options))
    return await _read_with(controller, read, f"Line {doubt.line}: {answer.label}")


# The form


def _fields(read: Mapping[str, Any], infos: Sequence[SourceInfo]) -> list[Field]:
    """A field for each option that is set, or that applies to the kinds of file that are open."""
    fields = []
    for name, setting in READ_OPTIONS.items():
        applies = name == "format" or not infos or any(name in info.declaration.options for info in infos)
        if applies or name in read:
            fields.append(_field(setting, read.get(name), infos[0] if infos else None))
    return fields


def _field(setting: Setting, value: object, info: SourceInfo | None) -> Field:
    detected = getattr(info, setting.key, None) if value is None else None
    unset_label = "detect" if detected is None else f"detect ({setting.show(detected)})"
    field = Field.for_setting(setting, value, unset_label=unset_label)
    if setting.key == "sheet" and info and info.sheets:
        choices = {"": unset_label} | {sheet: sheet for sheet in info.sheets} | {ALL_SHEETS: "all sheets"}
        return replace(field, choices=choices, help="The sheets to read. ctrl+t shows each, and ticks several")
    return field


def _parsed(values: Values) -> FrozenMap[Any]:
    return FrozenMap({name: READ_OPTIONS[name].parse(text) for name, text in values.items() if text})


class ReadOptionsDialog(FormDialog[bool]):
    keys_heading = "In the read options"

    def __init__(self, controller: Controller) -> None:
        model = controller.panes.shown
        infos = [source.info for source in model.result.inputs.sources] if model else []
        fields = _fields(controller.profile.read, infos)
        super().__init__(controller, "Read options", fields, self._apply, preview=self._try, position=Position.FULL)
        self.hint_words["next_field"] = ""
        if infos and not infos[0].declaration.is_text:
            self.hint_words["cuts"] = ""
        self.grid = Grid()
        self.grid.set_active(False)

    def compose_body(self) -> Iterable[Widget]:
        yield from super().compose_body()
        yield self.grid

    async def _try(self, values: Values) -> Sequence[Line]:
        result = await _first_rows(self.controller, _parsed(values))
        view = await self.controller.work(lambda: View.of(result, "kept"))
        sheet = ViewSheet(view, as_read=True, with_types=False)
        self.grid.show(sheet, empty_message="Read this way, it has no rows.")
        info = result.inputs.sources[0].info
        broken = result.counts.rejected
        facts = f"{info.description} · {counted(len(result.columns), 'column')} · "
        verdict = f"{broken:,} of the first {counted(len(view), 'row')} broken"
        tables = max(len(info.tables), len(info.layout.tables) if info.layout else 0)
        others = f" · ctrl+t lists its {tables} {'sheets' if info.sheets[1:] else 'tables'}" if tables > 1 else ""
        return [[(facts, ""), (verdict, "bad" if broken else "good"), (others, "accent")]]

    async def _apply(self, values: Values) -> bool:
        await _read_with(self.controller, _parsed(values), "Changed the read options")
        return True

    async def _point_and_apply(self, point: _Pointing) -> None:
        self.controller.queue.cancel_background(self)
        read = _parsed(self.values)
        changes = await point(self.controller, await _first_rows(self.controller, read))
        if changes is None:
            self.update_preview()
            return
        await _read_with(self.controller, _changed(read, changes), "Changed the read options")
        self.answer.give(True)

    @key("ctrl+t", "Sheets and tables", "Choose among those that were found, with previews", hint="sheets, tables")
    async def action_tables(self) -> None:
        await self._point_and_apply(_point_at_tables)

    @key("ctrl+l", "Lines", "See what each was taken for, and pick the header", hint="pick header")
    async def action_lines(self) -> None:
        await self._point_and_apply(_point_at_header)

    @key("ctrl+r", "Cuts", "Adjust where the columns of fixed-width text start", hint="cuts")
    async def action_cuts(self) -> None:
        await self._point_and_apply(_point_at_cuts)
