"""The real command on a pseudo-terminal."""

import os
import select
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


@pytest.mark.parametrize("sources", [["-"], [], ["orders.csv"]])
def test_piped_data_is_never_taken_for_keys_and_a_signal_keeps_the_work(sources):
    write("orders.csv", ORDERS)
    ours, theirs = os.openpty()

    def wait_for(text):
        seen = b""
        while text not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 2**16)

    program = [sys.executable, "-c", _ON_ITS_OWN_TERMINAL, *sources, "--as-text"]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, start_new_session=True) as run:
        try:
            run.stdin.write(ORDERS.encode())
            run.stdin.close()
            wait_for(b"1 rejected")
            os.write(ours, b"2d")
            wait_for(b"1 dropped")
            run.terminate()
            wait_for(b"\x1b[?1049l")
            assert run.wait(60) == 143
        finally:
            run.kill()
            os.close(ours)
            os.close(theirs)
    assert len(Autosave(sources or ["-"]).left_behind().load().edits) == 1
