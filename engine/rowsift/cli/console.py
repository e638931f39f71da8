"""The one place that writes to standard error and decides the exit status."""

import _thread
import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, NoReturn

import click
from click.shell_completion import shell_complete
from polars.exceptions import PanicException

from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError, UsageError
from rowsift.files import explaining_write_errors
from rowsift.pipeline.summary import LimitError
from rowsift.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

COMPLETION_VARIABLE = "_ROWSIFT_COMPLETE"
_QUIET_SECONDS = 0.5
_AGAIN_SECONDS = 0.01
_INTERRUPTED = 130
_CLOSED_PIPE = 141


def out(text: str) -> None:
    with explaining_write_errors("standard output"):
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def tell(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


@contextmanager
def progress() -> Iterator[OnProgress]:
    """Shows a bar on a terminal, once the work has gone on for a while."""
    started = time.monotonic()
    bars: list[Bar] = []

    def show(state: Progress) -> None:
        if not sys.stderr.isatty() or time.monotonic() - started < _QUIET_SECONDS:
            return
        if not bars:
            from rich.console import Console
            from rich.progress import Progress as Bar

            bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4)
            bars.append(stack.enter_context(bar))
            bar.add_task("", total=None)
        from rich.markup import escape

        bars[0].update(
            bars[0].task_ids[0], description=escape(printable(state.doing)), completed=state.done, total=state.total
        )

    with ExitStack() as stack:
        yield show


def leave_now(status: int) -> NoReturn:
    """End without waiting for other threads, which may be stuck, or for Python to free every object."""
    try:
        atexit._run_exitfuncs()  # Private copies of piped and unpacked sources are deleted at exit.
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


@contextmanager
def _stopping_surely() -> Iterator[None]:
    """Ctrl-C can land where a library swallows it, or turns it into an error of its own."""
    swallowed = threading.Event()

    def on_unraisable(event: "sys.UnraisableHookArgs") -> None:
        if event.exc_type is KeyboardInterrupt:
            swallowed.set()
            threading.Timer(_AGAIN_SECONDS, _thread.interrupt_main).start()
        else:
            sys.__unraisablehook__(event)

    sys.unraisablehook = on_unraisable
    # Being told to stop should clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except (Exception, PanicException) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__context__
        if cause or swallowed.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def exit_status(command: click.Command) -> int:
    """Run a command, turning every way it can end into a status and at most one line."""
    try:
        if instruction := os.environ.get(COMPLETION_VARIABLE):
            return shell_complete(command, {}, "rowsift", COMPLETION_VARIABLE, instruction)
        with _stopping_surely(), command.make_context("rowsift", sys.argv[1:]) as context:
            command.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except RowsiftError as error:
        tell(f"rowsift: {error}")
        return 3 if isinstance(error, LimitError) else 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        tell("rowsift: Stopped. No output was left half written.")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python would otherwise complain when it flushes the pipe at exit.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _CLOSED_PIPE
    except MemoryError:
        tell("rowsift: Out of memory; nothing was written. Free some, or split the source.")
        return 1
    except (Exception, PanicException) as error:
        if os.environ.get("ROWSIFT_DEBUG"):
            raise
        tell(f"rowsift: Stopped by a fault of its own: {error!r:.300}. To report it, run again with ROWSIFT_DEBUG=1.")
        return 1
    return 0
