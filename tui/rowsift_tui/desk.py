"""What every feature works with: the workbench, the panes, and ways to ask and to tell."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from textual.app import App

from rowsift.errors import CancelledError, RowsiftError
from rowsift.profile import Profile
from rowsift.session import Document, Result, Session, editing
from rowsift_tui import captions, inspecting
from rowsift_tui.board import PROBLEMS, Board
from rowsift_tui.commands import Command, hinted, key_of
from rowsift_tui.loading import Loader
from rowsift_tui.panes import Panes
from rowsift_tui.state.scene import Outlook, Scene, scene_of
from rowsift_tui.state.turns import Turns
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.bars import Hint
from rowsift_widgets.canvas import set_titles
from rowsift_widgets.text import Line, fit, width_of

if TYPE_CHECKING:
    from rowsift_tui.dialogs.base import Dialog

T = TypeVar("T")
_SLOW_SECONDS = 0.25
_WORKING = [[("Working…", "accent")]]
# What can wait is started a frame late, so that the counts are painted first.
_FRAME_SECONDS = 0.02


class Desk:
    def __init__(self, app: App[None], bench: Workbench, on_crash: Callable[[BaseException], None]) -> None:
        self.app, self.bench, self._on_crash = app, bench, on_crash
        self.board = Board()
        self.panes = Panes(self.board)
        self.turns = Turns(self._report)
        self.loader = Loader(self)
        self.outlook = Outlook()
        self.dialogs: list[Dialog[Any]] = []
        self._explained: Scene | None = None
        self._settled: Result | None = None
        """The last result shown that was no preview."""
        self._said: Sequence[Line] = ()

    @property
    def places(self) -> tuple[str, ...]:
        """Whose keys apply now."""
        if self.dialogs:
            return self.dialogs[-1].places
        return "problems" if self.panes.focus == PROBLEMS else "rows", "anywhere"

    async def run(self, command: Command) -> None:
        name, *arguments = command.id.split()
        if self.dialogs:
            await self.dialogs[-1].act(name, *arguments)
            return
        self.say("")
        if command.needs_table:
            await self.loader.finished()
        module, function = name.split(".")
        await getattr(import_module(f"rowsift_tui.features.{module}"), function)(self, *arguments)
        self.redraw()

    def say(self, text: str, tone: str = "", ending: str = "") -> None:
        """Only bad news and what was written to disk may take more than one line, since that moves the panes.

        Anything else is cut to fit, but keeps its `ending`.
        """
        room = max(self.app.size.width - 3 - len(ending), 1)
        is_cut = tone not in ("bad", "warn", "good") and width_of([(text, tone)]) > room
        self._said = [[((fit(text, room) if is_cut else text) + ending, tone)]]
        self.board.message.show(self._said)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, RowsiftError):
            self.say(f"✗ {captions.error_text(error, self.bench.profile)}", "bad")
        elif not isinstance(error, CancelledError):
            self._on_crash(error)

    async def ask(self, dialog: "Dialog[T]") -> T | None:
        """None if the user backs out."""
        self.dialogs.append(dialog)
        with self.app.batch_update():
            await (self.board.top if dialog.is_in_band else self.board).mount(dialog)
            self.redraw()
        answer = await dialog.converse()
        self.turns.unfollow(dialog)
        self.dialogs.remove(dialog)
        with self.app.batch_update():
            await dialog.remove()
            self.redraw()
        self.turns.submit(self.loader.make_offers)
        return answer

    @contextmanager
    def _showing_delay(self) -> Iterator[None]:
        timer = asyncio.get_running_loop().call_later(_SLOW_SECONDS, self.board.message.show, _WORKING)
        try:
            yield
        finally:
            timer.cancel()
            self.board.message.show(self._said)

    async def work(self, job: Callable[[], T]) -> T:
        """Do it on the session's thread."""
        with self._showing_delay():
            return await self.bench.worker.run(job)

    async def look(self, **changes: Any) -> None:
        """Show the current document again, with these changes to the outlook."""
        self.outlook = replace(self.outlook, **changes)
        session, outlook, shown = self.bench.session, self.outlook, self.panes.shown

        def current() -> Scene | None:
            if session.needs_opening:
                return None
            is_current = shown and shown.result.is_complete and shown.result.document is session.document
            is_current = is_current and shown and shown.result.inputs is session.table.inputs
            return scene_of(shown.result if shown and is_current else session.evaluate(), outlook, shown)

        if scene := await self.work(current):
            self._settled = scene.result
            self.show(scene)

    async def preview(self, profile: Profile) -> Scene:
        """Show what a profile would do, without making it a step. `look` puts the current one back."""
        session, outlook = self.bench.session, self.outlook
        scene = await self.work(lambda: scene_of(session.evaluate(replace(session.document, profile=profile)), outlook))
        self.show(scene)
        return scene

    async def change(self, label: str, make: Callable[[Session], Document | Profile]) -> bool:
        """One step of the history. `make` runs on the session's thread."""
        session = self.bench.session
        before, shown = session.history.current, self._settled
        is_changed = await self.work(lambda: session.change(make(session), label))
        await self.catch_up()
        effect = captions.effect(before.counts, session.history.current.counts)
        outcome, undo = f"{f': {effect}' if effect else ''}.", f" {key_of('history.undo')} undoes it."
        if not is_changed:
            self.say("Nothing changed.", "muted")
        elif shown and self.panes.shown and (broken := editing.reports_broken(shown, self.panes.result)):
            self.say(f"{label}{outcome} {captions.broken_reports(broken)}", "warn", undo)
        else:
            self.say(label, ending=outcome + undo)
        return is_changed

    async def catch_up(self) -> None:
        """After the current document has changed."""
        await self._show_or_reload()
        self.keep_work()

    async def _show_or_reload(self) -> None:
        if not (self.bench.session.needs_opening or self.loader.failure):
            # Undo can lead back to rules that make no sense. The loader then clears the panes and says why.
            with suppress(RowsiftError):
                await self.look()
                return
        self.loader.start()

    def keep_work(self) -> None:
        async def keep() -> None:
            await asyncio.sleep(2 * _FRAME_SECONDS)
            await self.bench.reader.run(self.bench.keep_work)

        self.turns.follow("autosave", keep)

    def show(self, scene: Scene) -> None:
        self.panes.show(scene)
        self.redraw()

    def redraw(self) -> None:
        """Everything but the rows."""
        board, panes, dialog = self.board, self.panes, self.dialogs[-1] if self.dialogs else None
        self.redraw_masthead()
        board.arrange_panes(panes.focus, panes.is_zoomed, self.dialogs)
        words = dialog.hints if dialog else {}
        board.key_bar.show([Hint(one.shown_keys[0], words.get(one.id, one.hint), one.rank) for one in self.hinted])
        self.turns.follow("inspector", self._inspect)

    @property
    def hinted(self) -> list[Command]:
        words = self.dialogs[-1].hints if self.dialogs else {}
        commands = [one for one in hinted(self.places) if words.get(one.id, one.hint)]
        return sorted(commands, key=lambda one: one.hint != "pane")

    def redraw_masthead(self) -> None:
        result = self.panes.shown.result if self.panes.shown else None
        progress = None if result and result.is_complete else self.loader.progress
        counts = result.counts if result and (result.is_complete or progress) else None
        source = captions.source_line(self.bench, result)
        self.board.masthead.show(source, captions.profile_line(self.bench, result), counts, progress)

    async def _inspect(self) -> None:
        await asyncio.sleep(_FRAME_SECONDS)
        board, panes, read = self.board, self.panes, self.bench.reader.run
        if (scene := panes.shown) is None:
            board.inspector.show(())
            board.evidence.show(())
            set_titles(board.evidence, "")
            return
        view, row, column = panes.view, panes.grid.cursor, panes.column_position
        is_on_problems, room = panes.focus == PROBLEMS, self.app.size.width - 2

        def details() -> Sequence[Line]:
            lines = inspecting.about_problem(scene) if is_on_problems else inspecting.about_row(view, row, column)
            return inspecting.in_two_rows(lines, room)

        board.inspector.show(() if self.dialogs else await read(details))
        if scene is not self._explained and board.evidence.display:
            width = self.app.size.width // 2 - 5
            title, subtitle, lines = await read(lambda: inspecting.evidence(scene, width))
            self._explained = scene
            board.evidence.show(lines)
            set_titles(board.evidence, title, subtitle)
