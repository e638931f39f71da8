"""The one place that writes to standard error and decides the exit status.

The status says what was written. A message that cannot be shown never changes it.
"""

import _thread
import atexit
import errno
import io
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from enum import IntEnum
from typing import IO, TYPE_CHECKING, NoReturn, cast

import click
from click.shell_completion import shell_complete
from polars.exceptions import PanicException

from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError, UsageError
from rowsift.files import explaining_write_errors
from rowsift.pipeline.summary import LimitError
from rowsift.wording import printable

if TYPE_CHECKING:
    import rich.progress

COMPLETION_VARIABLE = "_ROWSIFT_COMPLETE"
_SECONDS_BEFORE_BAR = 0.5
_SECONDS_BEFORE_INTERRUPTING_AGAIN = 0.01
# How Python, Polars and the system's loader say that there was no room. None of them has a class for it.
_NO_MEMORY_SIGNS = ("can't start new thread", "Cannot allocate memory", "failed to spawn", "failed to map segment")
_MEMORY_REMEDY = "Free some, or split the source."
_LAST_WORDS = f"rowsift: Ended by force, most likely for lack of memory; no output is half written. {_MEMORY_REMEDY}"


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    WRONG_USAGE = 2
    LIMIT_PASSED = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


# Messages


class _StandardError(io.TextIOBase):
    """Standard error, which drops what it cannot take, as when it is full or its terminal has gone."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
        return len(text)

    def isatty(self) -> bool:
        return sys.stderr.isatty()


_STANDARD_ERROR = cast(IO[str], _StandardError())


def out(text: str) -> None:
    """Write a command's result to standard output."""
    with explaining_write_errors("standard output"):
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def tell(*lines: str) -> None:
    """Write messages to standard error."""
    for line in lines:
        _STANDARD_ERROR.write(printable(line) + "\n")


@contextmanager
def reporting(*, has_written: bool) -> Iterator[None]:
    """For a command's last step. Once outputs are written, failing to report on them does not fail the command."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if not has_written:
            raise
        tell(f"rowsift: The outputs were written, but not the summary. {error}")


class _ProgressBar:
    """A bar that appears on a terminal once the work has gone on for a while."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def show(self, progress: Progress) -> None:
        is_slow = time.monotonic() - self._started >= _SECONDS_BEFORE_BAR
        if not (is_slow and _STANDARD_ERROR.isatty()):
            return
        import rich.console
        import rich.markup
        import rich.progress

        if self._bar is None:
            terminal = rich.console.Console(file=_STANDARD_ERROR)
            self._bar = rich.progress.Progress(
                console=terminal, transient=True, redirect_stdout=False, redirect_stderr=False, refresh_per_second=4
            )
            self._bar.start()
            self._bar.add_task("", total=None)
        doing = rich.markup.escape(printable(progress.doing))
        self._bar.update(self._bar.task_ids[0], description=doing, completed=progress.done, total=progress.total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


@contextmanager
def progress() -> Iterator[OnProgress]:
    """For a command's slow work. Gives the callback by which it shows its progress."""
    with _explaining_sudden_death(), closing(_ProgressBar()) as bar:
        yield bar.show


@contextmanager
def _explaining_sudden_death() -> Iterator[None]:
    """Have a message shown if the process dies meanwhile.

    Out of memory, Polars aborts and the system kills, and neither can be caught. So a shell waits for one line from
    this process, and speaks if the pipe closes without it.
    """
    script = 'read -r line || echo "$0" >&2'
    try:
        watcher = subprocess.Popen(["/bin/sh", "-c", script, _LAST_WORDS], stdin=subprocess.PIPE)
    except OSError:
        watcher = None
    try:
        yield
    finally:
        if watcher is not None:
            watcher.communicate(b"\n")


# Ending


def leave_ctrl_c_to_python() -> None:
    """Take away Polars' own handler, which aborts the work of every thread. Its Parquet writer then prints a panic."""
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))


def exit_status(program: click.Command) -> int:
    """Run the command line, and turn every way in which it can end into a status and a message."""
    _stand_in_for_closed_streams()
    try:
        return _run(program)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show(_STANDARD_ERROR)
        return error.exit_code
    except RowsiftError as error:
        tell(f"rowsift: {error}")
        return _status_for(error)
    except KeyboardInterrupt:
        tell("rowsift: Stopped. No output was left half written.")
        return Status.INTERRUPTED
    except BrokenPipeError:
        return Status.CLOSED_PIPE
    except (Exception, PanicException) as error:
        if os.environ.get("ROWSIFT_DEBUG"):
            raise
        tell(f"rowsift: {_unexpected(error)}")
        return Status.FAILED


def leave_now(status: int) -> NoReturn:
    """End without waiting for other threads, which may be stuck, or for Python to free every object."""
    try:
        atexit._run_exitfuncs()  # Private copies of piped and unpacked sources are deleted at exit.
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def _run(program: click.Command) -> int:
    instruction = os.environ.get(COMPLETION_VARIABLE)
    if instruction:
        return shell_complete(program, {}, "rowsift", COMPLETION_VARIABLE, instruction)
    with _interruptible(), program.make_context("rowsift", sys.argv[1:]) as context:
        program.invoke(context)
    return Status.DONE


def _status_for(error: RowsiftError) -> Status:
    if isinstance(error, LimitError):
        return Status.LIMIT_PASSED
    if isinstance(error, UsageError):
        return Status.WRONG_USAGE
    return Status.FAILED


def _unexpected(error: BaseException) -> str:
    if any(map(_is_lack_of_memory, _with_causes(error))):
        return f"Out of memory; nothing was written. {_MEMORY_REMEDY}"
    return f"Stopped by a fault of its own: {error!r:.300}. To report it, run again with ROWSIFT_DEBUG=1."


def _is_lack_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        return True
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in _NO_MEMORY_SIGNS)


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, then the one that was being handled when it arose, and so on."""
    while error is not None:
        yield error
        error = error.__context__


def _stand_in_for_closed_streams() -> None:
    """Fill the place of a closed standard stream, which an output file would otherwise take, and get its messages."""
    if sys.stdin is None:
        os.open(os.devnull, os.O_RDONLY)
    if sys.stdout is None:
        # It is open for reading only, so a result that is printed fails instead of vanishing.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="replace")


@contextmanager
def _interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt for Ctrl-C, even where a library swallows it or turns it into an error of its own."""
    was_swallowed = threading.Event()

    def on_unraisable(event: "sys.UnraisableHookArgs") -> None:
        if event.exc_type is KeyboardInterrupt:
            was_swallowed.set()
            threading.Timer(_SECONDS_BEFORE_INTERRUPTING_AGAIN, _thread.interrupt_main).start()
        else:
            sys.__unraisablehook__(event)

    sys.unraisablehook = on_unraisable
    # Being told to stop should clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except (Exception, PanicException) as error:
        was_disguised = any(isinstance(cause, KeyboardInterrupt) for cause in _with_causes(error))
        if was_disguised or was_swallowed.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        # The work is over, so its status stands.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
