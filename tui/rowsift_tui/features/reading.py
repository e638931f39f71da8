"""Overriding how the source is read, with a live preview."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from textual.widget import Widget

from rowsift.profile import Profile
from rowsift.session import Document, Session, View
from rowsift.settings import FrozenMap
from rowsift.sources import READ_OPTIONS
from rowsift.wording import counted
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import FormDialog, Values
from rowsift_widgets.fields import Field
from rowsift_widgets.grid import Grid
from rowsift_widgets.sheets import RowSheet
from rowsift_widgets.text import Line

_TEXT_ONLY = ("delimiter", "quote", "escape", "pad_short_rows")
_UNUSED_BY = {
    "csv": ("sheet", "records"),
    "xlsx": (*_TEXT_ONLY, "encoding", "records"),
    "json": (*_TEXT_ONLY, "header_line", "header_rows", "keep_footer", "sheet"),
}


def _options(values: Values) -> FrozenMap[Any]:
    return FrozenMap({key: READ_OPTIONS[key].parse(text) for key, text in values.items() if text})


class ReadDialog(FormDialog[bool]):
    def __init__(self, desk: Desk) -> None:
        read, scene = desk.bench.profile.read, desk.panes.shown
        infos = [source.info for source in scene.result.inputs.sources] if scene else []
        fields = []
        for key, setting in READ_OPTIONS.items():
            if key in read or not infos or any(key not in _UNUSED_BY.get(info.format, ()) for info in infos):
                found = getattr(infos[0], key, None) if infos and key not in read else None
                placeholder = "detect" if found is None else f"detect ({setting.show(found)})"
                fields.append(Field.of(setting, read.get(key), optional=True, placeholder=placeholder))
                if key == "sheet" and infos and infos[0].sheets:
                    fields[-1].choices = ("", *infos[0].sheets)
        super().__init__(desk, "Read options", fields, self._apply, preview=self._first_rows, position="full")
        self.grid = Grid()
        self.grid.is_active = False

    def parts(self) -> Iterable[Widget]:
        return [self.form, self.grid]

    async def _top(self, values: Values) -> View:
        document, sources = Document(Profile(read=_options(values), trim=False)), self.desk.bench.sources

        def top() -> View:
            session = Session(sources, document, suggest=False)
            session.load_step(lambda _: self.desk.bench.check_open())
            return View.of(session.evaluate(), "kept")

        return await self.desk.work(top)

    async def _first_rows(self, values: Values) -> Sequence[Line]:
        view = await self._top(values)
        result = view.result
        self.grid.show(RowSheet(view, raw=True, plain=True), empty="Read this way, it has no rows.")
        broken = f"{result.counts.rejected:,} of the first {counted(len(view), 'row')} broken"
        facts = f"{result.inputs.sources[0].info.description} · {counted(len(result.columns), 'column')} · "
        return [[(facts, ""), (broken, "bad" if result.counts.rejected else "good")]]

    async def _apply(self, values: Values) -> bool:
        await self._top(values)
        read = _options(values)
        await self.desk.change("Changed the read options", lambda session: replace(session.document.profile, read=read))
        return True


async def read_options(desk: Desk) -> None:
    if not desk.bench.sources:
        await desk.loader.finished()
    await desk.ask(ReadDialog(desk))
