"""Long work, with its progress in sight and Esc to cancel it."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from rowsift.blocks import OnProgress, Progress
from rowsift.errors import CancelledError
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Dialog, Position, on_top
from rowsift_widgets.bars import progress_line

T = TypeVar("T")

_UPDATE_SECONDS = 0.1
_QUICK_SECONDS = 0.3
"""Work that is done this soon shows no dialog."""


class _ProgressDialog(Dialog[None]):
    def __init__(self, controller: Controller, doing: str, note: str) -> None:
        super().__init__(controller, doing, Position.CENTRE)
        self.hint_words = {"accept": "", "cancel": "cancel"}
        self._note = note
        self._progress = Progress(doing, 0, None)
        self._is_cancelled = False

    def report(self, progress: Progress) -> None:
        """Called by the job, on its thread."""
        self.controller.workbench.stop_if_closed()
        if self._is_cancelled:
            raise CancelledError
        self._progress = progress

    def cancel(self) -> None:
        self._is_cancelled = True

    def show_progress(self) -> None:
        note = "Cancelling…" if self._is_cancelled else self._note
        self.show_status(progress_line(self._progress), [(note, "muted")])


async def with_progress(
    controller: Controller, doing: str, job: Callable[[OnProgress], T], note: str = "esc cancels."
) -> T:
    """Run a job on the session's thread, and return what it does. Other keys wait until it ends.

    The job calls its argument now and then. If the user has cancelled, that raises `CancelledError`, and so does this.
    """
    dialog = _ProgressDialog(controller, doing, note)
    running = asyncio.wrap_future(controller.workbench.worker.submit(lambda: job(dialog.report)))
    with controller.queue.interruptible(dialog.cancel, "escape", "ctrl+c"):
        await asyncio.wait([running], timeout=_QUICK_SECONDS)
        if not running.done():
            async with on_top(controller, dialog):
                while not running.done():
                    dialog.show_progress()
                    await asyncio.wait([running], timeout=_UPDATE_SECONDS)
    return running.result()
