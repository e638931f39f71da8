"""Loading a table one short step at a time, so that other work gets its turn in between."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from time import monotonic

from rowsift_tui.state.workbench import Workbench

_RECOUNT_SECONDS = 1.0
_PROGRESS_SECONDS = 0.1


async def load_all_rows(
    workbench: Workbench, show_progress: Callable[[], None], show_rows: Callable[[], Awaitable[None]]
) -> None:
    """Load the sources, showing the first rows at once, and the rows so far about every second."""
    shown_at = None
    while await _wait_for(_next_step(workbench), show_progress):
        show_progress()
        if shown_at is None or monotonic() - shown_at > _RECOUNT_SECONDS:
            await show_rows()
            shown_at = monotonic()
    await show_rows()


def _next_step(workbench: Workbench) -> Future[bool]:
    step = workbench.first_load_step
    workbench.first_load_step = None
    return workbench.worker.submit(workbench.load_step) if step is None else step


async def _wait_for(step: Future[bool], show_progress: Callable[[], None]) -> bool:
    running = asyncio.wrap_future(step)
    try:
        while True:
            await asyncio.wait([running], timeout=_PROGRESS_SECONDS)
            if running.done():
                return running.result()
            show_progress()
    finally:
        running.cancel()
