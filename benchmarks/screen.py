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
from dataclasses import dataclass

from benchmarks import workloads
from benchmarks.measuring import ROWSIFT, orders_peer, peers_environment, print_row, print_table_head, side_by_side

_ESCAPE_CODE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]")
_PATIENCE_SECONDS = 60
_READ_BYTES = 1 << 16
_CURSOR = "▸"
_ENTER = "\r"
_ESCAPE = "\x1b"
_CLEAR_LINE = "\x15"
_TYPICAL_RULE_CHANGE = "Rule change, median of 8 kinds"


@dataclass(frozen=True)
class RuleChange:
    column: str
    rule: str
    typed_before: str
    timed_key: str


_RULE_CHANGES = (
    RuleChange("quantity", "min", "", "2"),
    RuleChange("unit_price", "max", "40", "0"),
    RuleChange("category", "allowed", "toys, book", "s"),
    RuleChange("category", "map", "boks = book", "s"),
    RuleChange("zip", "pattern", "[0-8]....", "?"),
    RuleChange("email", "max_length", "2", "0"),
    RuleChange("status", "nulls", "paye", "d"),
    RuleChange("zip", "replace", "0 = ", "x"),
)


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self.started = time.perf_counter()

    def milliseconds_until(self, pattern, since):
        """Wait until the pattern is painted."""
        painted = b""
        while not re.search(pattern.encode(), _ESCAPE_CODE.sub(b"", painted[-_READ_BYTES:])):
            if not self._has_output(_PATIENCE_SECONDS):
                raise RuntimeError(f"{pattern} was never painted")
            painted += os.read(self._descriptor, _READ_BYTES)
        return (time.perf_counter() - since) * 1000

    def settle(self, quiet_seconds):
        """Wait until nothing has been painted for a while."""
        while self._has_output(quiet_seconds):
            os.read(self._descriptor, _READ_BYTES)

    def press(self, keys, pattern=None, quiet_seconds=0.4):
        """Send keys, and return how many milliseconds it took until the pattern was painted."""
        pressed = time.perf_counter()
        os.write(self._descriptor, keys.encode())
        waited = self.milliseconds_until(pattern, pressed) if pattern else None
        self.settle(quiet_seconds)
        return waited

    def _has_output(self, seconds):
        readable, _, _ = select.select([self._descriptor], [], [], seconds)
        return bool(readable)


@contextmanager
def terminal(*command):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 35, 120, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"TERM": "xterm-256color", "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home}
        screen = Terminal(ours)
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
            try:
                yield screen
            finally:
                process.kill()
                os.close(ours)
                os.close(theirs)


def first_rows(options):
    headings = ("Rows", "With a profile", "With none", "dataframe-textual", "Ratios")
    print_table_head("Launch to first rows, in milliseconds", *headings)
    for rows in (options.rows // 10_000, options.rows // 10, options.rows):
        orders = workloads.orders("orders", rows, options.seed)
        commands = [
            (ROWSIFT, orders.source, "-p", orders.profile),
            (ROWSIFT, orders.source),
            # dataframe-textual cannot open this file unless -I turns its type inference off.
            (peers_environment() / "dv", orders.source, "-I"),
        ]
        times = {command: [] for command in commands}
        for _ in range(options.repeats * 2 - 1):
            for command in commands:
                with terminal(*command) as screen:
                    times[command].append(screen.milliseconds_until("@example|refunded", screen.started))
        medians = [statistics.median(times[command]) for command in commands]
        ratios = ", ".join(f"{medians[-1] / ours:.2f}x" for ours in medians[:-1])
        print_row(f"{rows:,}", *(f"{median:.0f}" for median in medians), ratios)


def _time_cell_edit(screen, value):
    screen.press(f"e{_CLEAR_LINE}{value}")
    return screen.press(_ENTER, r"[\d,]+ rejected")


def _time_rule_change(screen, change, quiet_seconds):
    for keys in (f"c{change.column}{_ENTER}", "r", f"{change.rule}{_ENTER}", _CLEAR_LINE + change.typed_before):
        screen.press(keys, quiet_seconds=quiet_seconds)
    waited = screen.press(change.timed_key, r"rows = [\d,]+ clean", quiet_seconds)
    screen.press(_ESCAPE, quiet_seconds=quiet_seconds)
    screen.press(_ESCAPE)
    return waited


def _time_keys(orders, quiet_seconds):
    with terminal(ROWSIFT, orders.source, "-p", orders.profile) as screen:
        launch = screen.milliseconds_until("rows = ", screen.started)
        screen.settle(quiet_seconds)
        screen.press("2")
        presses = {
            "Scroll": [screen.press("j", _CURSOR) for _ in range(5)],
            "Jump to the end and back": [screen.press(key, _CURSOR) for key in "GgGgG"],
            "Drop a row": [screen.press("d", rf"\+ {count} dropped") for count in range(1, 6)],
            "Undo": [screen.press("u", rf"\+ {count} dropped") for count in reversed(range(5))],
        }
        screen.press(f"gcquantity{_ENTER}")
        presses["Edit a cell"] = [_time_cell_edit(screen, 0) for _ in range(5)]
        presses[_TYPICAL_RULE_CHANGE] = [_time_rule_change(screen, change, quiet_seconds) for change in _RULE_CHANGES]
    medians = {name: statistics.median(times) for name, times in presses.items()}
    return {"Launch to exact counts": launch, **medians, "Rule change, slowest": max(presses[_TYPICAL_RULE_CHANGE])}


def keys(options):
    sizes = (options.rows // 10_000, options.rows // 10, options.rows)
    print_table_head("Key to painted result, in milliseconds", "Action", *(f"{rows:,} rows" for rows in sizes))
    columns = []
    for rows in sizes:
        orders = workloads.orders("orders", rows, options.seed)
        times = _time_keys(orders, quiet_seconds=0.4 + rows / 4e6)
        script = side_by_side({"polars": orders_peer("polars", orders.source)}, options.repeats)["polars"]
        column = {name: f"{waited:,.0f}" for name, waited in times.items()}
        column["Rerunning the Polars script"] = f"{script.seconds * 1000:,.0f}"
        column["Its ratio to a rule change"] = f"{script.seconds * 1000 / times[_TYPICAL_RULE_CHANGE]:.0f}x"
        columns.append(column)
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))
