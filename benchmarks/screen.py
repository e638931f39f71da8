"""The workbench in a real pseudo-terminal: from a launch or a key to the bytes that paint its outcome."""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from contextlib import contextmanager

from benchmarks import workloads
from benchmarks.measuring import ROWSIFT, peer, peers_environment, row, side_by_side, table

_ESCAPE_CODE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]")
_PATIENCE = 60
_CURSOR = "▸"
# A column, the rule to pick from its list, and the keys that lead to the one that is timed.
_RULE_CHANGES = (
    ("quantity", "min", "", "2"),
    ("unit_price", "max", "40", "0"),
    ("category", "allowed", "toys, book", "s"),
    ("category", "map", "boks = book", "s"),
    ("zip", "pattern", "[0-8]....", "?"),
    ("email", "max_length", "2", "0"),
    ("status", "nulls", "paye", "d"),
    ("zip", "replace", "0 = ", "x"),
)


class Terminal:
    def __init__(self, descriptor):
        self._descriptor, self.started = descriptor, time.perf_counter()

    def until(self, pattern, since):
        """Milliseconds from `since` until the pattern is painted."""
        painted = b""
        while not re.search(pattern.encode(), _ESCAPE_CODE.sub(b"", painted[-60_000:])):
            if not select.select([self._descriptor], [], [], _PATIENCE)[0]:
                raise RuntimeError(f"{pattern} was never painted")
            painted += os.read(self._descriptor, 1 << 16)
        return (time.perf_counter() - since) * 1000

    def settle(self, quiet=0.4):
        while select.select([self._descriptor], [], [], quiet)[0]:
            os.read(self._descriptor, 1 << 16)

    def press(self, keys, pattern=None, quiet=0.4):
        pressed = time.perf_counter()
        os.write(self._descriptor, keys.encode())
        waited = pattern and self.until(pattern, pressed)
        self.settle(quiet)
        return waited


@contextmanager
def terminal(*command):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 35, 120, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"TERM": "xterm-256color", "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home}
        screen = Terminal(ours)
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
            try:
                yield screen
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)


def first_rows(options):
    table("Launch to first rows, in milliseconds", "Rows", "With a profile", "With none", "dataframe-textual", "Ratios")
    for rows in (options.rows // 10_000, options.rows // 10, options.rows):
        source, profile, _ = workloads.orders("orders", rows, options.seed)
        # dataframe-textual cannot open this file unless -I turns its type inference off.
        commands = [(ROWSIFT, source, "-p", profile), (ROWSIFT, source), (peers_environment() / "dv", source, "-I")]
        times = [[] for _ in commands]
        for _ in range(options.repeats * 2 - 1):
            for its_times, command in zip(times, commands, strict=True):
                with terminal(*command) as screen:
                    its_times.append(screen.until("@example|refunded", screen.started))
        *ours, theirs = medians = list(map(statistics.median, times))
        row(f"{rows:,}", *(f"{one:.0f}" for one in medians), ", ".join(f"{theirs / one:.2f}x" for one in ours))


def _key_times(source, profile, quiet):
    with terminal(ROWSIFT, source, "-p", profile) as screen:
        times = {"Launch to exact counts": screen.until("rows = ", screen.started)}
        screen.settle(quiet)
        screen.press("2")
        each = {
            "Scroll": [screen.press("j", _CURSOR) for _ in range(5)],
            "Jump to the end and back": [screen.press(key, _CURSOR) for key in "GgGgG"],
            "Drop a row": [screen.press("d", rf"\+ {count} dropped") for count in range(1, 6)],
            "Undo": [screen.press("u", rf"\+ {count} dropped") for count in reversed(range(5))],
        }
        screen.press("gcquantity\r")
        each["Edit a cell"] = [screen.press("e\x150") or screen.press("\r", r"[\d,]+ rejected") for _ in range(5)]
        changes = []
        for column, rule, lead, key in _RULE_CHANGES:
            for keys in (f"c{column}\r", "r", f"{rule}\r", "\x15" + lead):
                screen.press(keys, quiet=quiet)
            changes.append(screen.press(key, r"rows = [\d,]+ clean", quiet))
            screen.press("\x1b", quiet=quiet)
            screen.press("\x1b")
        each["Rule change, median of 8 kinds"] = changes
    return times | {name: statistics.median(its) for name, its in each.items()} | {"Rule change, slowest": max(changes)}


def keys(options):
    sizes = (options.rows // 10_000, options.rows // 10, options.rows)
    table("Key to painted result, in milliseconds", "Action", *(f"{rows:,} rows" for rows in sizes))
    inputs = [workloads.orders("orders", rows, options.seed)[:2] for rows in sizes]
    times = [_key_times(*one, quiet=0.4 + rows / 4e6) for one, rows in zip(inputs, sizes, strict=True)]
    for name in times[0]:
        row(name, *(f"{one[name]:,.0f}" for one in times))
    script = [
        side_by_side({"polars": peer("polars", source)}, options.repeats)["polars"].seconds * 1000
        for source, _ in inputs
    ]
    row("Rerunning the Polars script", *(f"{one:,.0f}" for one in script))
    row(
        "Its ratio to a rule change",
        *(f"{rerun / one['Rule change, median of 8 kinds']:.0f}x" for rerun, one in zip(script, times, strict=True)),
    )
