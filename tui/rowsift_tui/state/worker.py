"""A thread that does one job at a time, in order."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")


class Worker:
    """Like an executor with one thread, except that an endless job cannot keep the program from ending."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    async def run(self, job: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.submit(job))

    def close(self, wait_seconds: float = 0) -> None:
        """End the thread once it has done the jobs that it already has."""
        self._jobs.put(None)
        self._thread.join(wait_seconds)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)


async def on_own_thread(job: Callable[[], T]) -> T:
    """Run a job that may take any time, and that nothing else should wait for. It may only read immutable values."""
    worker = Worker()
    try:
        return await worker.run(job)
    finally:
        worker.close()
