"""Keeping every core busy. Polars and NumPy let other threads run while they work."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_AHEAD = 2
_GRACE_SECONDS = 10
_STOPS = signal.SIGINT, signal.SIGTERM


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "rowsift")


def side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The results in order. `work` may not itself call this."""
    return list(_pool().map(work, items) if len(items) > 1 else map(work, items))


@contextmanager
def alongside(work: Callable[[], object]) -> Iterator[None]:
    """Do `work` in a thread meanwhile. If the body fails, it is given time to end."""
    done = _pool().submit(work)
    try:
        yield
    except BaseException:
        wait([done], _GRACE_SECONDS)
        raise
    done.result()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until the body is done, unless it is pressed again."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = [one for one in _STOPS if is_main and signal.getsignal(one) is signal.default_int_handler]
    held: list[int] = []

    def hold(number: int, _: object) -> None:
        if held:
            raise KeyboardInterrupt
        held.append(number)

    try:
        for one in stops:
            signal.signal(one, hold)
        yield
    finally:
        for one in stops:
            signal.signal(one, signal.default_int_handler)
    if held:
        raise KeyboardInterrupt


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, the next ones made in a thread while the caller works on this one."""
    pool = ThreadPoolExecutor(1, "rowsift-ahead")
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(_ITEMS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item
    finally:
        # Ctrl-C during an import can leave its lock held, and the thread waiting on it for ever.
        pool.shutdown(wait=False, cancel_futures=True)
