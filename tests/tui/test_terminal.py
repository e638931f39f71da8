"""The real command on a pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys

import pytest

from rowsift.session.autosave import Autosave
from tests.support import write
from tests.tui.driving import ORDERS

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals of this kind")
_ON_ITS_OWN_TERMINAL = """
import fcntl, termios
fcntl.ioctl(1, termios.TIOCSCTTY, 0)
from rowsift_tui.main import main
main()
"""


def wait_for(terminal, text):
    painted = b""
    while text not in painted:
        assert select.select([terminal], [], [], 60)[0], painted
        painted += os.read(terminal, 1 << 16)


@pytest.mark.parametrize("sources", [["-"], [], ["orders.csv"]])
def test_piped_data_is_never_taken_for_keys_and_a_signal_keeps_the_work(sources):
    write("orders.csv", ORDERS)
    ours, theirs = os.openpty()

    program = [sys.executable, "-c", _ON_ITS_OWN_TERMINAL, *sources, "--as-text"]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, start_new_session=True) as run:
        try:
            run.stdin.write(ORDERS.encode())
            run.stdin.close()
            wait_for(ours, b"1 rejected")
            os.write(ours, b"2d")
            wait_for(ours, b"1 dropped")
            run.terminate()
            wait_for(ours, b"\x1b[?1049l")
            assert run.wait(60) == 143
        finally:
            run.kill()
            os.close(ours)
            os.close(theirs)
    assert len(Autosave(sources or ["-"]).left_behind()[0].load().edits) == 1


@pytest.mark.parametrize("is_signalled", [True, False], ids=["started by a shell", "started by make"])
def test_a_closed_terminal_ends_the_workbench_and_keeps_the_work(is_signalled):
    write("in.csv", "k,n\na,1\nb,2\n")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "rowsift_tui.main", "in.csv"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120", "LINES": "35"}
    # It is drawn on the terminal even when standard error goes elsewhere.
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=subprocess.DEVNULL, env=env) as process:
        try:
            os.close(theirs)
            wait_for(ours, b"2 clean")
            os.write(ours, b"2d")
            wait_for(ours, b"1 dropped")
            # Keys that are still being drawn when the terminal goes.
            os.write(ours, b"v" * 200)
            os.close(ours)
            if is_signalled:
                process.send_signal(signal.SIGHUP)
            assert process.wait(60) == 128 + signal.SIGHUP
        finally:
            process.kill()
    assert len(Autosave(["in.csv"]).left_behind()[0].load().edits) == 1
