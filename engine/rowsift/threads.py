"""Keeping every core busy. Polars and NumPy let other threads run while they work."""

import math
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_BATCHES = 256
_GRACE_SECONDS = 10
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "rowsift")


def side_by_side(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Do `work` on each item in parallel, and return the results in order. `work` may not itself call this."""
    if len(items) <= 1:
        return [work(item) for item in items]
    # Handing an item to a thread costs as much as a short piece of work, so many items go in batches.
    size = math.ceil(len(items) / _MOST_BATCHES)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    return list(chain.from_iterable(_pool().map(lambda batch: [work(item) for item in batch], batches)))


@contextmanager
def alongside(work: Callable[[], object]) -> Iterator[None]:
    """Do `work` in a thread while the body runs. If the body fails, the work is given time to end."""
    future = _pool().submit(work)
    try:
        yield
    except BaseException:
        wait([future], _GRACE_SECONDS)
        raise
    future.result()


def ahead(items: Iterator[T], count: int = 1) -> Iterator[T]:
    """Yield the same items, making the next `count` in a thread while the caller works. No item may be None."""
    pool = ThreadPoolExecutor(1, "rowsift-ahead")
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(count))
        while True:
            item = coming.popleft().result()
            if item is None:
                return
            coming.append(pool.submit(next, items, None))
            yield item
    finally:
        # Ctrl-C during an import can leave its lock held, and the thread waiting on it for ever.
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Make Ctrl-C wait until the body is done, unless it is pressed again."""
    was_pressed = False

    def postpone(*_: object) -> None:
        nonlocal was_pressed
        if was_pressed:
            raise KeyboardInterrupt
        was_pressed = True

    signals = _interrupting_signals()
    try:
        for number in signals:
            signal.signal(number, postpone)
        yield
    finally:
        for number in signals:
            signal.signal(number, signal.default_int_handler)
    if was_pressed:
        raise KeyboardInterrupt


def _interrupting_signals() -> list[signal.Signals]:
    """The signals that would raise KeyboardInterrupt in this thread."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in _STOP_SIGNALS if signal.getsignal(number) is signal.default_int_handler]
