"""Keys act one at a time and in order, each on the outcome of the last, however long that takes."""

import asyncio
import contextvars
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Action = Callable[[], Awaitable[object]]


class ActionQueue:
    """Runs actions in turn, and background work beside them."""

    def __init__(self, on_error: Callable[[BaseException], None]) -> None:
        self._on_error = on_error
        self._context: contextvars.Context | None = None
        self._waiting: deque[Action] = deque()
        self._holds = 0
        """While this is above zero, no further action starts."""
        self._interrupts: dict[str, Callable[[], None]] = {}
        self._background: dict[Hashable, asyncio.Task[None]] = {}
        self._next_in_background: dict[Hashable, Action] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._idle = asyncio.Event()
        self._idle.set()
        self.is_closed = False

    def open(self) -> None:
        """Run all work in the caller's context from now on, whichever widget later submits it."""
        self._context = contextvars.copy_context()

    def close(self) -> None:
        self.is_closed = True
        for task in self._tasks:
            task.cancel()
        self._advance()

    def submit(self, action: Action) -> None:
        """Run an action once each one before it has ended, or is waiting for an `Answer`."""
        self._waiting.append(action)
        self._advance()

    @contextmanager
    def interruptible(self, stop: Callable[[], None], *keys: str) -> Iterator[None]:
        """Within this block, these keys skip the queue and call `stop`."""
        self._interrupts = dict.fromkeys(keys, stop)
        try:
            yield
        finally:
            self._interrupts = {}

    def interrupt(self, key: str) -> bool:
        """Stop the running action if it can be stopped by this key, and return whether it was."""
        stop = self._interrupts.pop(key, None)
        if stop is None:
            return False
        # The keys in the queue were meant for an outcome that will now not come.
        self._waiting.clear()
        stop()
        return True

    def in_background(self, channel: Hashable, action: Action) -> None:
        """Run an action without holding up keys. While one runs on a channel, only the latest of the others is kept."""
        self._next_in_background[channel] = action
        if channel in self._background or self.is_closed:
            return
        self._background[channel] = self._start(self._run_channel(channel))
        self._advance()

    def cancel_background(self, channel: Hashable) -> None:
        self._next_in_background.pop(channel, None)
        if channel in self._background:
            self._background.pop(channel).cancel()
            self._note_idleness()

    def hold(self) -> None:
        self._holds += 1
        self._idle.clear()

    def release(self) -> None:
        self._holds -= 1
        self._advance()

    async def wait_until_idle(self) -> None:
        """Wait until every action has ended or is waiting for an answer, and all background work is done."""
        while not self._idle.is_set():
            await self._idle.wait()

    def _advance(self) -> None:
        if self._waiting and not self._holds and not self.is_closed:
            self.hold()
            self._start(self._run_in_turn(self._waiting.popleft()))
        self._note_idleness()

    def _note_idleness(self) -> None:
        is_busy = self._holds or self._waiting or self._background
        if is_busy and not self.is_closed:
            self._idle.clear()
        else:
            self._idle.set()

    async def _run_in_turn(self, action: Action) -> None:
        try:
            await self._run(action)
        finally:
            self.release()

    async def _run_channel(self, channel: Hashable) -> None:
        while channel in self._next_in_background:
            await self._run(self._next_in_background.pop(channel))
        del self._background[channel]
        self._advance()

    async def _run(self, action: Action) -> None:
        try:
            await action()
        except asyncio.CancelledError:
            raise
        except BaseException as error:  # A panic in Polars is no Exception.
            self._on_error(error)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        context = self._context.copy() if self._context is not None else None
        task = asyncio.create_task(work, context=context)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


class Answer(Generic[T]):
    """What an action waits for from a dialog.

    While it waits, later keys run, and so reach the dialog. Once the answer is given, the action goes on before any
    key that comes after.
    """

    def __init__(self, queue: ActionQueue) -> None:
        self._queue = queue
        self._future: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def give(self, value: T) -> None:
        if not self._future.done():
            self._queue.hold()
            self._future.set_result(value)

    async def wait(self) -> T:
        self._queue.release()
        return await self._future
