"""Loading a table one short step at a time, so that other work gets its turn in between."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from time import monotonic

from rowsift_tui.state.workbench import Workbench

_RECOUNT_SECONDS = 1.0
# Loading waits while the rows so far are counted, which takes longer the more there are.
_SHARE_SPENT_COUNTING = 0.04
_PROGRESS_SECONDS = 0.1


async def load_all_rows(
    workbench: Workbench, show_progress: Callable[[], None], show_rows: Callable[[], Awaitable[None]]
) -> None:
    """Load the sources, showing the first rows at once, and the rows so far now and then."""
    next_count_at = monotonic()
    while await _wait_for(_next_step(workbench), show_progress):
        show_progress()
        started = monotonic()
        if started >= next_count_at:
            await show_rows()
            counting_seconds = monotonic() - started
            next_count_at = started + max(_RECOUNT_SECONDS, counting_seconds / _SHARE_SPENT_COUNTING)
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
