"""Loading a table one short step at a time, so that other work gets its turn in between."""

import asyncio
from time import monotonic
from typing import TYPE_CHECKING

from rowsift.blocks import Progress
from rowsift.errors import CancelledError, RowsiftError
from rowsift_tui.commands import key_of

if TYPE_CHECKING:
    from rowsift_tui.desk import Desk

_RECOUNT_SECONDS = 1.0
_PROGRESS_SECONDS = 0.1


class Loader:
    def __init__(self, desk: "Desk") -> None:
        self._desk = desk
        self.failure: RowsiftError | None = None
        self.is_loading = self._has_offers = False
        self._waiter: asyncio.Future[None] | None = None

    @property
    def progress(self) -> Progress | None:
        return self._desk.bench.progress if self.is_loading else None

    def start(self) -> None:
        desk = self._desk
        desk.turns.unfollow(self)
        self.failure, self.is_loading = None, bool(desk.bench.sources)
        desk.panes.show_nothing("Opening…" if self.is_loading else f"{key_of('opening.open_next')} opens a file.")
        desk.redraw()
        desk.turns.follow(self, self._load)

    async def finished(self) -> None:
        """Wait for every row. Raises if there is then no table."""
        if self.is_loading:
            self._desk.say("Waiting for the rest of the rows. ctrl+c cancels.", "accent")
            self._waiter = asyncio.get_running_loop().create_future()
            try:
                with self._desk.turns.interruptible(self._stop_waiting, "ctrl+c"):
                    await self._waiter
            finally:
                self._waiter = None
                self._desk.say("")
        if self.failure:
            raise self.failure
        _ = self._desk.panes.scene

    def _stop_waiting(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_exception(CancelledError())

    async def _load(self) -> None:
        desk = self._desk
        try:
            if self.is_loading:
                await self._read_all()
        except RowsiftError as error:
            self.failure = error
            keys = [key_of(one) for one in ("reading.read_options", "saving.load_profile", "opening.open_next")]
            desk.panes.show_nothing(
                "{} {} sets read options, {} loads a profile, {} opens another file.".format(error, *keys)
            )
        self.is_loading = False
        desk.redraw()
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
        self._has_offers = True
        desk.turns.submit(self.make_offers)

    async def make_offers(self) -> None:
        """If the user is in a dialog when loading ends, they wait until it is closed."""
        from rowsift_tui.features.offers import make_offers

        if self._has_offers and not self.is_loading and not self._desk.dialogs:
            self._has_offers = False
            await make_offers(self._desk)

    async def _read_all(self) -> None:
        desk, bench, shown_at = self._desk, self._desk.bench, 0.0
        step, bench.first_step = bench.first_step, None
        while True:
            running = asyncio.wrap_future(step or bench.worker.submit(bench.load_step))
            step = None
            try:
                while not (await asyncio.wait([running], timeout=_PROGRESS_SECONDS))[0]:
                    desk.redraw_masthead()
            finally:
                running.cancel()
            if not running.result():
                break
            desk.redraw_masthead()
            if monotonic() - shown_at > _RECOUNT_SECONDS:
                await desk.look()
                shown_at = monotonic()
        await desk.look()
