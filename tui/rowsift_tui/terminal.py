"""The terminal itself: sharing standard input between piped data and the keyboard, and losing the window."""

import io
import os
import shutil
import signal
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from rowsift.cli.console import leave_now
from rowsift.errors import RowsiftError


class _Replayed(io.TextIOBase):
    """Standard input that starts again for each reader, since new read options open the source afresh."""

    def __init__(self, copy: IO[bytes]) -> None:
        self._copy = copy

    @property
    def buffer(self) -> IO[bytes]:
        self._copy.seek(0)
        return self._copy


def leave_on_hangup(keep_work: Callable[[], None]) -> None:
    """With its terminal gone, Textual waits for ever to draw, even to shut down. So the process ends without it."""

    def leave(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)
        try:
            keep_work()
        finally:
            leave_now(128 + number)

    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, leave)


def has_piped_input() -> bool:
    """Neither a terminal nor the null device counts."""
    return sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)


@contextmanager
def piped_input_set_aside(*, is_wanted: bool) -> Iterator[None]:
    """Connect the terminal in place of what is piped in, which would otherwise be obeyed as keys."""
    piped = sys.stdin
    if piped is None or piped.isatty():
        yield
        return
    with tempfile.TemporaryFile() as copy:
        try:
            if is_wanted:
                shutil.copyfileobj(piped.buffer, copy)
            keyboard = os.open("CONIN$" if os.name == "nt" else os.ctermid(), os.O_RDWR)
        except OSError as error:
            raise RowsiftError(
                f"Cannot use standard input here: {error.strerror}", "Open a file, with nothing piped in."
            ) from None
        os.dup2(keyboard, piped.fileno())
        os.close(keyboard)
        sys.stdin = _Replayed(copy)
        try:
            yield
        finally:
            sys.stdin = piped
