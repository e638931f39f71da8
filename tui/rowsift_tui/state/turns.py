"""Keys act one at a time and in order, each on the outcome of the last, however long that takes."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Action = Callable[[], Awaitable[object]]


class Turns:
    def __init__(self, on_error: Callable[[BaseException], None]) -> None:
        self._on_error = on_error
        self._queue: deque[Action] = deque()
        self._holders = 0
        self._interrupts: dict[str, Callable[[], None]] = {}
        self._followers: dict[Hashable, asyncio.Task[None]] = {}
        self._latest: dict[Hashable, Action] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._idle = asyncio.Event()
        self._idle.set()
        self._is_closed = False

    def submit(self, action: Action) -> None:
        """Run it after everything submitted before it has ended, or is waiting for an `Answer`."""
        self._queue.append(action)
        self._advance()

    @contextmanager
    def interruptible(self, stop: Callable[[], None], *keys: str) -> Iterator[None]:
        """Meanwhile, these keys skip the queue and call `stop`."""
        self._interrupts = dict.fromkeys(keys, stop)
        try:
            yield
        finally:
            self._interrupts = {}

    def interrupt(self, key: str) -> bool:
        """The keys in the queue were meant for an outcome that will now not come, so they go too."""
        if stop := self._interrupts.pop(key, None):
            self._queue.clear()
            stop()
        return stop is not None

    def follow(self, channel: Hashable, action: Action) -> None:
        """Run it without holding up keys. While one runs on a channel, only the latest of the others is kept."""
        self._latest[channel] = action
        if channel not in self._followers and not self._is_closed:
            task = self._followers[channel] = self._spawn(self._follow(channel))
            task.add_done_callback(lambda _: self._unfollowed(channel, task))
            self._advance()

    def unfollow(self, channel: Hashable) -> None:
        self._latest.pop(channel, None)
        if task := self._followers.pop(channel, None):
            task.cancel()

    def hold(self) -> None:
        self._holders += 1
        self._idle.clear()

    def release(self) -> None:
        self._holders -= 1
        self._advance()

    @property
    def is_idle(self) -> bool:
        return self._idle.is_set()

    async def idle(self) -> None:
        await self._idle.wait()

    def close(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()
        self._advance()

    def _advance(self) -> None:
        if self._queue and not self._holders and not self._is_closed:
            self.hold()
            self._spawn(self._take(self._queue.popleft()))
        if self._is_closed or not (self._holders or self._followers):
            self._idle.set()
        else:
            self._idle.clear()

    async def _take(self, action: Action) -> None:
        try:
            await self._guarded(action)
        finally:
            self.release()

    async def _follow(self, channel: Hashable) -> None:
        while action := self._latest.pop(channel, None):
            await self._guarded(action)
        del self._followers[channel]

    def _unfollowed(self, channel: Hashable, task: asyncio.Task[None]) -> None:
        if self._followers.get(channel) is task:
            del self._followers[channel]
        self._advance()

    async def _guarded(self, action: Action) -> None:
        try:
            await action()
        except asyncio.CancelledError:
            raise
        except BaseException as error:
            self._on_error(error)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


class Answer(Generic[T]):
    """While an action waits for one, keys flow. Once it is given, the action goes on before any later key."""

    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self._future: asyncio.Future[T] = asyncio.get_running_loop().create_future()

    def give(self, value: T) -> None:
        if not self._future.done():
            self._turns.hold()
            self._future.set_result(value)

    async def wait(self) -> T:
        self._turns.release()
        return await self._future
