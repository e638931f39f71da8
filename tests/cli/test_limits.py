"""Input past each stated limit, at its real size, is refused within a cap on time and memory."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's resource limits")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
from rowsift_tui.main import main
main()
"""


def packed(start, piece, megabytes):
    """A gzip file of `start`, then `piece` over and over. Its members join up, so a huge one costs nothing to make."""
    megabyte = piece * (2**20 // len(piece))
    return gzip.compress(start) + gzip.compress(megabyte) * megabytes


PAST_A_LIMIT = {
    "a line": lambda: packed(b"a,b\n1,", b"x", 4000),
    "a JSON value": lambda: packed(b'[{"a":"', b"x", 4000),
    "columns": lambda: b",".join(b"c%d" % number for number in range(100_000)) + b"\n",
    "JSON keys": lambda: b"".join(b'{"k%d":1}\n' % number for number in range(100_000)),
    "depth": lambda: b'{"a":' * 1_000_000,
    "unpacking": lambda: packed(b"a,b\n", b"1," + b"1" * 4093 + b"\n", 20_000),
}


@pytest.mark.parametrize("what", PAST_A_LIMIT)
def test_refused(what):
    Path("in.data").write_bytes(PAST_A_LIMIT[what]())
    command = [sys.executable, "-c", CAPPED, "run", "in.data", "--as-text"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"POLARS_MAX_THREADS": "2"})
    assert "the limit of" in done.stderr
    assert done.returncode == 1
