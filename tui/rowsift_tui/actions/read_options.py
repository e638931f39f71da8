"""Overriding how the source is read, with a live preview."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from textual.widget import Widget

from rowsift.blocks import SourceInfo
from rowsift.profile import Profile
from rowsift.session import Document, Session, View
from rowsift.settings import FrozenMap, Setting
from rowsift.sources import READ_OPTIONS
from rowsift.wording import counted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position
from rowsift_tui.dialogs.forms import Field, FormDialog, Values
from rowsift_widgets.grid import Grid
from rowsift_widgets.sheets import ViewSheet
from rowsift_widgets.text import Line


@command(
    "Read options",
    keys="O",
    help="Override the encoding, separator, header line or sheet",
    also="import settings, delimiter, use first row as headers, skip rows, parsing options, file origin",
    group=Group.FILES,
    needs_table=False,
)
async def edit_read_options(controller: Controller) -> None:
    if not controller.workbench.sources:
        await controller.wait_for_table()
    await ReadOptionsDialog(controller).ask()


def _fields(controller: Controller) -> list[Field]:
    """A field for each option that is set, or that applies to the kinds of file that are open."""
    read = controller.profile.read
    model = controller.panes.shown
    infos = [source.info for source in model.result.inputs.sources] if model else []
    fields = []
    for key, setting in READ_OPTIONS.items():
        applies = key == "format" or not infos or any(key in info.declaration.options for info in infos)
        if applies or key in read:
            fields.append(_field(setting, read.get(key), infos[0] if infos else None))
    return fields


def _field(setting: Setting, value: object, info: SourceInfo | None) -> Field:
    detected = getattr(info, setting.key, None) if value is None else None
    unset_label = "detect" if detected is None else f"detect ({setting.show(detected)})"
    field = Field.for_setting(setting, value, unset_label=unset_label)
    if setting.key == "sheet" and info and info.sheets:
        return replace(field, choices={"": unset_label} | {sheet: sheet for sheet in info.sheets})
    return field


def _parsed(values: Values) -> FrozenMap[Any]:
    return FrozenMap({key: READ_OPTIONS[key].parse(text) for key, text in values.items() if text})


class ReadOptionsDialog(FormDialog[bool]):
    def __init__(self, controller: Controller) -> None:
        fields = _fields(controller)
        super().__init__(controller, "Read options", fields, self._apply, preview=self._try, position=Position.FULL)
        self.grid = Grid()
        self.grid.set_active(False)

    def compose_body(self) -> Iterable[Widget]:
        yield from super().compose_body()
        yield self.grid

    async def _first_rows(self, values: Values) -> View:
        workbench = self.controller.workbench
        document = Document(Profile(read=_parsed(values), trim=False))

        def read_first_rows() -> View:
            session = Session(workbench.sources, document, suggest=False, typed_keys=tuple(document.profile.read))
            session.load_step(lambda _: workbench.stop_if_closed())
            return View.of(session.evaluate(), "kept")

        return await self.controller.work(read_first_rows)

    async def _try(self, values: Values) -> Sequence[Line]:
        view = await self._first_rows(values)
        sheet = ViewSheet(view, as_read=True, with_types=False)
        self.grid.show(sheet, empty_message="Read this way, it has no rows.")
        result = view.result
        broken = result.counts.rejected
        facts = f"{result.inputs.sources[0].info.description} · {counted(len(result.columns), 'column')} · "
        verdict = f"{broken:,} of the first {counted(len(view), 'row')} broken"
        return [[(facts, ""), (verdict, "bad" if broken else "good")]]

    async def _apply(self, values: Values) -> bool:
        # Options with which the source does not open keep the dialog open.
        await self._first_rows(values)
        read = _parsed(values)
        await self.controller.change(
            "Changed the read options", lambda session: replace(session.document.profile, read=read)
        )
        return True
