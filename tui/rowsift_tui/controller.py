"""What every action works with: the open table, the panes, and ways to change them and to tell the user."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from textual.app import App

from rowsift.errors import CancelledError, RowsiftError
from rowsift.profile import Profile
from rowsift.session import Document, Result, Session, editing
from rowsift.structs import replace
from rowsift_tui.screens import captions, inspector
from rowsift_tui.screens.main_screen import MainScreen, Pane
from rowsift_tui.screens.panes import Panes
from rowsift_tui.state.action_queue import ActionQueue
from rowsift_tui.state.loader import load_all_rows
from rowsift_tui.state.view_model import ViewModel, ViewOptions, build_view_model
from rowsift_tui.state.workbench import Workbench
from rowsift_tui.words import error_text
from rowsift_widgets.bars import Hint
from rowsift_widgets.lines import set_titles
from rowsift_widgets.text import Line, fit, width_of

T = TypeVar("T")

_SLOW_SECONDS = 0.25
_FRAME_SECONDS = 0.02
"""What can wait is started this much later, so that the counts are painted first."""
_RECOVERY_HINTS = "O sets read options, P loads a profile, o opens another file."


class Controller:
    def __init__(
        self,
        app: App[None],
        workbench: Workbench,
        *,
        footers: Mapping[Pane, Sequence[Hint]],
        on_loaded: Callable[["Controller"], Awaitable[None]],
        on_crash: Callable[[BaseException], None],
    ) -> None:
        """`on_loaded` takes a turn in the queue each time that loading has ended and no dialog is open."""
        self.app = app
        self.workbench = workbench
        self.screen = MainScreen()
        self.panes = Panes(self.screen)
        self.queue = ActionQueue(self._report)
        self.options = ViewOptions()
        self.is_loading = False
        self.load_error: RowsiftError | None = None
        self._footers = footers
        self._on_loaded = on_loaded
        self._on_crash = on_crash
        self._is_on_loaded_due = False
        self._loading_over = asyncio.Event()
        self._message: Sequence[Line] = ()
        self._applied_result: Result | None = None
        """The last result shown that was no preview."""
        self._model_last_inspected: ViewModel | None = None

    @property
    def session(self) -> Session:
        """Call its methods only inside `work`."""
        return self.workbench.session

    @property
    def profile(self) -> Profile:
        return self.workbench.profile

    @property
    def has_dialog(self) -> bool:
        return len(self.app.screen_stack) > 1

    # Telling the user

    def say(self, text: str, tone: str = "", ending: str = "") -> None:
        """Put a message under the panes.

        Only bad news and what was written to disk (the tones bad, warn and good) may take more than one line, since
        that moves the panes. Anything else is cut to fit, but keeps its `ending`.
        """
        room = max(self.app.size.width - 3 - len(ending), 1)
        may_wrap = tone in ("bad", "warn", "good")
        if not may_wrap and width_of([(text, tone)]) > room:
            text = fit(text, room)
        self._message = [[(text + ending, tone)]]
        self.screen.message.show(self._message)

    def _report(self, error: BaseException) -> None:
        if isinstance(error, RowsiftError):
            self.say(f"✗ {error_text(error, self.profile)}", "bad")
        elif not isinstance(error, CancelledError):
            self._on_crash(error)

    # Working on the table

    async def work(self, job: Callable[[], T]) -> T:
        """Run a job on the session's thread. If it is slow, the message line says so meanwhile."""
        show_working = partial(self.screen.message.show, [[("Working…", "accent")]])
        timer = asyncio.get_running_loop().call_later(_SLOW_SECONDS, show_working)
        try:
            return await self.workbench.worker.run(job)
        finally:
            timer.cancel()
            self.screen.message.show(self._message)

    async def update_view(self, **changes: Any) -> None:
        """Show the current document, with these changes to the `ViewOptions`. This also ends a preview."""
        self.options = replace(self.options, **changes)
        model = await self.work(partial(_current_view_model, self.session, self.options, self.panes.shown))
        if model:
            self._applied_result = model.result
            self._show(model)

    async def preview(self, changed: Document | Profile) -> Result:
        """Show what a change would do, without making it."""
        session = self.session
        options = self.options
        document = replace(session.document, profile=changed) if isinstance(changed, Profile) else changed
        model = await self.work(lambda: build_view_model(session.evaluate(document), options))
        self._show(model)
        return model.result

    async def change(self, label: str, make: Callable[[Session], Document | Profile]) -> bool:
        """Make a change as one step of undo, say what it did, and return whether it did anything.

        `make` runs on the session's thread. `label` is in the past tense, as in "Renamed qty to units".
        """
        session = self.session
        step_before = session.history.current
        result_before = self._applied_result
        is_changed = await self.work(lambda: session.change(make(session), label))
        await self.show_document()
        if not is_changed:
            self.say("Nothing changed.", "muted")
            return False

        count_changes = captions.count_changes(step_before.counts, session.history.current.counts)
        outcome = f": {count_changes}." if count_changes else "."
        undo_hint = " u undoes it."
        broken_reports = None
        if result_before and self.panes.shown:
            broken_reports = editing.reports_broken(result_before, self.panes.result)
        if broken_reports:
            self.say(f"{label}{outcome} {captions.broken_reports(broken_reports)}", "warn", undo_hint)
        else:
            self.say(label, ending=outcome + undo_hint)
        return True

    async def show_document(self) -> None:
        """Show and autosave the current document, after it has become another."""
        if not await self._try_to_update_view():
            self.start_loading()
        self.autosave()

    async def _try_to_update_view(self) -> bool:
        if self.session.needs_opening or self.load_error:
            return False
        # Undo can lead back to rules that make no sense. Loading again then clears the panes, and says why.
        with suppress(RowsiftError):
            await self.update_view()
            return True
        return False

    def autosave(self) -> None:
        self.queue.in_background("autosave", self._autosave)

    async def _autosave(self) -> None:
        await asyncio.sleep(2 * _FRAME_SECONDS)
        await self.workbench.reader.run(self.workbench.update_autosave)

    # Loading

    def switch_to(self, workbench: Workbench) -> None:
        """Close the open sources, and load these."""
        for channel in ("loading", "inspector", "autosave"):
            self.queue.cancel_background(channel)
        self.workbench.close(wait_seconds=0)
        self.workbench = workbench
        self.options = ViewOptions()
        self.panes.focus = Pane.PROBLEMS
        self._applied_result = None
        self.start_loading()
        self.autosave()

    def start_loading(self) -> None:
        self.queue.cancel_background("loading")
        self.load_error = None
        self.is_loading = bool(self.workbench.sources)
        self.panes.show_nothing("Opening…" if self.is_loading else "o opens a file.")
        self.redraw()
        self.queue.in_background("loading", self._load)

    async def _load(self) -> None:
        try:
            if self.is_loading:
                await load_all_rows(self.workbench, self._redraw_masthead, self.update_view)
        except RowsiftError as error:
            self.load_error = error
            self.panes.show_nothing(f"{error} {_RECOVERY_HINTS}")
        self.is_loading = False
        self.redraw()
        self._loading_over.set()
        self._is_on_loaded_due = True
        self.queue.submit(self.follow_up_loading)

    async def follow_up_loading(self) -> None:
        """Call `on_loaded` if that is due. It waits for any dialog, which asks again when it closes."""
        if self._is_on_loaded_due and not self.is_loading and not self.has_dialog:
            self._is_on_loaded_due = False
            await self._on_loaded(self)

    async def wait_for_table(self) -> None:
        """Wait until every row is loaded. Raises if there is then no table, or if the user stops waiting."""
        if self.is_loading:
            self.say("Waiting for the rest of the rows. ctrl+c cancels.", "accent")
            self._loading_over.clear()
            with self.queue.interruptible(self._loading_over.set, "ctrl+c"):
                await self._loading_over.wait()
            self.say("")
        if self.is_loading:
            raise CancelledError
        if self.load_error:
            raise self.load_error
        if self.panes.shown is None:
            raise RowsiftError("No table is open", "o opens a file.")

    # Drawing

    def _show(self, model: ViewModel) -> None:
        self.panes.show(model)
        self.redraw()

    def redraw(self) -> None:
        """Bring everything but the rows up to date."""
        self._redraw_masthead()
        self.panes.arrange(has_dialog=self.has_dialog)
        if self.has_dialog:
            # Now and not later, since each change under a dialog paints the whole screen again.
            self.screen.inspector.show([])
        self.screen.key_bar.show(self._footers[self.panes.focus])
        self.queue.in_background("inspector", self._inspect)

    def _redraw_masthead(self) -> None:
        result = self.panes.shown.result if self.panes.shown else None
        is_complete = result is not None and result.is_complete
        progress = self.workbench.progress if self.is_loading and not is_complete else None
        counts = result.counts if result and (is_complete or progress) else None
        source = captions.source_line(self.workbench, result)
        self.screen.masthead.show(source, captions.profile_line(self.workbench, result), counts, progress)

    async def _inspect(self) -> None:
        await asyncio.sleep(_FRAME_SECONDS)
        model = self.panes.shown
        if model is None:
            self.screen.inspector.show(())
            self._show_evidence(inspector.ProblemExamples())
            return
        read = self.workbench.reader.run
        width = self.app.size.width
        if self.has_dialog:
            lines: Sequence[Line] = []
        elif self.panes.focus is Pane.PROBLEMS:
            lines = await read(partial(inspector.about_problem, model))
        else:
            grid = self.panes.grid
            lines = await read(partial(inspector.about_row, self.panes.view, grid.cursor_row, grid.cursor_column))
        self.screen.inspector.show(inspector.in_two_rows(lines, width - 2))

        if model is not self._model_last_inspected and self.screen.evidence.display:
            self._show_evidence(await read(partial(inspector.evidence_for, model, width // 2 - 5)))
            self._model_last_inspected = model

    def _show_evidence(self, evidence: inspector.ProblemExamples) -> None:
        self.screen.evidence.show(evidence.lines)
        set_titles(self.screen.evidence, evidence.title, evidence.subtitle)


def _current_view_model(session: Session, options: ViewOptions, shown: ViewModel | None) -> ViewModel | None:
    """The view of the session's document, or None if its sources must first be opened again."""
    if session.needs_opening:
        return None
    if shown and _is_up_to_date(shown.result, session):
        return build_view_model(shown.result, options, shown)
    return build_view_model(session.evaluate(), options, shown)


def _is_up_to_date(result: Result, session: Session) -> bool:
    return result.is_complete and result.document is session.document and result.inputs is session.table.inputs
