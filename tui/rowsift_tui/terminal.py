"""The terminal itself: sharing standard input between piped data and the keyboard, and losing the window."""

import io
import os
import shutil
import signal
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from rowsift.cli.console import leave_now
from rowsift.errors import RowsiftError

_WATCH_SECONDS = 0.5


class _RewindingInput(io.TextIOBase):
    """Standard input that starts again for each reader, since new read options open the source afresh."""

    def __init__(self, copy: IO[bytes]) -> None:
        self._copy = copy

    @property
    def buffer(self) -> IO[bytes]:
        self._copy.seek(0)
        return self._copy


def leave_with_terminal(save_work: Callable[[], None]) -> None:
    """End the process, once `save_work` has been called, when its terminal goes.

    With no terminal, Textual waits for ever to draw, even to shut down. The signal for a hang-up is not enough: it
    goes to the program that the terminal started, and one such as make does not pass it on.
    """
    if sys.platform == "win32":
        return
    has_hung_up = threading.Event()
    signal.signal(signal.SIGHUP, lambda number, frame: has_hung_up.set())
    terminal = os.dup(sys.stdout.fileno())

    def watch() -> None:
        while os.isatty(terminal) and not has_hung_up.is_set():
            has_hung_up.wait(_WATCH_SECONDS)
        try:
            save_work()
        finally:
            leave_now(128 + signal.SIGHUP)

    threading.Thread(target=watch, daemon=True).start()


def has_piped_input() -> bool:
    """Whether standard input is a pipe or a file. Neither a terminal nor the null device counts."""
    return sys.stdin is not None and not stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)


@contextmanager
def piped_input_set_aside(*, is_source: bool) -> Iterator[None]:
    """Connect the terminal in place of what is piped in, which would otherwise be obeyed as keys.

    With `is_source`, a copy of what was piped in stays readable as `sys.stdin`.
    """
    piped = sys.stdin
    if piped is None or piped.isatty():
        yield
        return
    with tempfile.TemporaryFile() as copy:
        try:
            if is_source:
                shutil.copyfileobj(piped.buffer, copy)
            keyboard = os.open("CONIN$" if os.name == "nt" else os.ctermid(), os.O_RDWR)
        except OSError as error:
            raise RowsiftError(
                f"Cannot use standard input here: {error.strerror}", "Open a file, with nothing piped in."
            ) from None
        os.dup2(keyboard, piped.fileno())
        os.close(keyboard)
        sys.stdin = _RewindingInput(copy)
        try:
            yield
        finally:
            sys.stdin = piped
