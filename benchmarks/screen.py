"""The workbench in a real pseudo-terminal: from a launch or a key to the bytes that paint its outcome."""

import fcntl
import math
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
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from benchmarks import workloads
from benchmarks.measuring import (
    OUT,
    ROWSIFT,
    Run,
    empty_output,
    orders_peer,
    peers_environment,
    print_row,
    print_table_head,
    run_once,
    side_by_side,
    typical,
)

_ESCAPE_CODE = re.compile(rb"\x1b\[[0-9;?]*[a-zA-Z]")
_PATIENCE_SECONDS = 60
_IDLE_SECONDS = 0.2
_IDLE_PERCENT = 10
_READ_BYTES = 1 << 16
_CURSOR = "▸"
ENTER = "\r"
ESCAPE = "\x1b"
CLEAR_LINE = "\x15"
_TYPICAL_RULE_CHANGE = "Rule change, median of 8 kinds"
_STEP_AND_LOOKUP = """
[[steps]]
do = "split_rows"
column = "note"
on = ","

[[keys]]
columns = ["order_id", "note"]

[lookups.zips]
file = "zips.csv"
on = { zip = "zip" }
bring = ["town", "region"]
"""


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
    RuleChange("zip", "pattern", "[0-8]...", "."),
    RuleChange("email", "max_length", "2", "0"),
    RuleChange("status", "nulls", "paye", "d"),
    RuleChange("zip", "replace", "0 = ", "1"),
)


class Terminal:
    def __init__(self, descriptor, home):
        self.home = Path(home)
        self._descriptor = descriptor
        self._painted = bytearray()
        self.started = time.perf_counter()
        self.process_id = None

    def milliseconds_until(self, pattern, since):
        """Wait until the pattern is painted."""
        painted = b""
        while not re.search(pattern.encode(), _ESCAPE_CODE.sub(b"", painted[-_READ_BYTES:])):
            if not self._has_output(_PATIENCE_SECONDS):
                raise RuntimeError(f"{pattern} was never painted")
            painted += self._read()
        return (time.perf_counter() - since) * 1000

    def settle(self, quiet_seconds):
        """Wait until nothing has been painted for a while."""
        while self._has_output(quiet_seconds):
            self._read()

    def press(self, keys, pattern=None, quiet_seconds=0.4):
        """Send keys, and return how many milliseconds it took until the pattern was painted."""
        pressed = time.perf_counter()
        os.write(self._descriptor, keys.encode())
        waited = self.milliseconds_until(pattern, pressed) if pattern else None
        self.settle(quiet_seconds)
        return waited

    def press_until_done(self, keys, pattern=""):
        """Send keys, wait until the program is idle, and return how many milliseconds passed until its last paint."""
        process = psutil.Process(self.process_id)
        self._painted.clear()
        started = time.perf_counter()
        last_paint = started
        os.write(self._descriptor, keys.encode())
        process.cpu_percent()
        while True:
            if self._has_output(_IDLE_SECONDS):
                self._read()
                last_paint = time.perf_counter()
            elif process.cpu_percent() < _IDLE_PERCENT:
                break
        if not re.search(pattern.encode(), _ESCAPE_CODE.sub(b"", self._painted)):
            raise RuntimeError(f"{pattern} was never painted")
        return (last_paint - started) * 1000

    def press_for_other_counts(self, keys, quiet_seconds=0.4):
        """Send keys, and return how many milliseconds it took until another number of clean rows was painted."""
        return self.press(keys, rf"rows = (?!{self.last_count('clean'):,} )[\d,]+ clean", quiet_seconds)

    def last_count(self, status):
        """Return how many rows the count line last gave as clean, rejected or dropped."""
        *_, count = re.findall(rf"[=+] ([\d,]+) {status}".encode(), _ESCAPE_CODE.sub(b"", self._painted))
        return int(count.replace(b",", b""))

    def peak_gigabytes(self):
        """Return the most memory that the program has had so far, which only Linux tells."""
        status = Path(f"/proc/{self.process_id}/status")
        if not status.exists():
            return math.nan
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 2**20

    def _read(self):
        painted = os.read(self._descriptor, _READ_BYTES)
        self._painted += painted
        return painted

    def _has_output(self, seconds):
        readable, _, _ = select.select([self._descriptor], [], [], seconds)
        return bool(readable)


@contextmanager
def terminal(*command):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 35, 120, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"TERM": "xterm-256color", "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home}
        screen = Terminal(ours, home)
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
            screen.process_id = process.pid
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


def _time_opening(*arguments):
    with terminal(ROWSIFT, *arguments) as screen:
        seconds = screen.milliseconds_until("rows = ", screen.started) / 1000
        return Run(seconds, screen.peak_gigabytes(), "")


def opening(options):
    headings = ("Rows", "Profile", "Workbench", "`rowsift run`", "Peak memory, workbench / run")
    print_table_head("Launch to exact counts, beside a run to JSONL with rejects", *headings)
    for rows in (options.rows // 10, options.rows):
        orders = workloads.orders("orders", rows, options.seed)
        for name, profile in (("given", ("-p", orders.profile)), ("suggested", ())):
            outputs = ("-o", OUT / "clean.jsonl", "--rejects", OUT / "rejects.csv")
            openings = []
            runs = []
            for _ in range(options.repeats):
                empty_output()
                openings.append(_time_opening(orders.source, *profile))
                runs.append(run_once([ROWSIFT, "run", orders.source, *profile, *outputs]))
            ours = typical(openings)
            run = typical(runs)
            memory = f"{ours.gigabytes:.2f} / {run.gigabytes:.2f} GB"
            print_row(f"{rows:,}", name, f"{ours.seconds:.2f} s", f"{run.seconds:.2f} s", memory)
    empty_output()


def with_step_and_lookup(orders):
    """Return the orders under a profile that also makes a row of each part of a note, and looks up each zip code."""
    zips = [f"{code:05},Town {code // 7},Region {code // 10_000}\n" for code in range(1000, 100_000)]
    (workloads.WORK / "zips.csv").write_text("".join(["zip,town,region\n", *zips]))
    profile = workloads.WORK / "step-and-lookup.toml"
    # An order can now have two rows, so its id is unique only together with the note.
    profile.write_text(orders.profile.read_text().replace("unique = true\n", "") + _STEP_AND_LOOKUP)
    return replace(orders, profile=profile)


def _time_cell_edit(screen, value):
    """Return how long the dialog took to open, and how long the edit took."""
    opening = screen.press("e", "cancel")
    screen.press(f"{CLEAR_LINE}{value}")
    return opening, screen.press(ENTER, "undoes it")


def _time_rule_change(screen, change, quiet_seconds):
    for keys in (f"c{change.column}{ENTER}", "r", f"{change.rule}{ENTER}", CLEAR_LINE + change.typed_before):
        screen.press(keys, quiet_seconds=quiet_seconds)
    waited = screen.press_for_other_counts(change.timed_key, quiet_seconds)
    screen.press(ESCAPE, quiet_seconds=quiet_seconds)
    screen.press(ESCAPE)
    return waited


def _time_keys(orders, quiet_seconds):
    with terminal(ROWSIFT, orders.source, "-p", orders.profile) as screen:
        screen.milliseconds_until("rows = ", screen.started)
        screen.settle(quiet_seconds)
        screen.press("2")
        presses = {
            "Scroll": [screen.press("j", _CURSOR) for _ in range(5)],
            "Jump to the end and back": [screen.press(key, _CURSOR) for key in "GgGgG"],
            "Drop a row": [screen.press("d", rf"\+ {count} dropped") for count in range(1, 6)],
            "Undo": [screen.press("u", rf"\+ {count} dropped") for count in reversed(range(5))],
        }
        screen.press(f"gcquantity{ENTER}")
        edits = [_time_cell_edit(screen, 0) for _ in range(5)]
        presses["Open a dialog"], presses["Edit a cell"] = zip(*edits, strict=True)
    return {name: statistics.median(times) for name, times in presses.items()}


def _time_rule_changes(orders, quiet_seconds):
    with terminal(ROWSIFT, orders.source, "-p", orders.profile) as screen:
        screen.milliseconds_until("rows = ", screen.started)
        screen.settle(quiet_seconds)
        screen.press("2")
        return [_time_rule_change(screen, change, quiet_seconds) for change in _RULE_CHANGES]


def _written_autosave(screen):
    """Wait for the autosave, which is written in the background."""
    for _ in range(_PATIENCE_SECONDS):
        for path in screen.home.rglob("*.jsonl"):
            return path
        time.sleep(1)
    raise RuntimeError("the autosave was never written")


def _time_large_drop(orders, quiet_seconds):
    """Select about three rows in five, and drop them."""
    with terminal(ROWSIFT, orders.source, "-p", orders.profile) as screen:
        screen.milliseconds_until("rows = ", screen.started)
        for keys in ("2", f"&order_id % 8 < 5{ENTER}", "S"):
            screen.press(keys, quiet_seconds=quiet_seconds)
        waited = screen.press("d", r"\+ [1-9][\d,]* dropped", 2 * quiet_seconds)
        autosave = _written_autosave(screen)
        bytes_a_row = autosave.stat().st_size / screen.last_count("dropped")
    return {"Drop 60% of the rows, selected": waited, "Its autosave, in bytes a row": bytes_a_row}


def keys(options):
    sizes = (options.rows // 100, options.rows // 10)
    print_table_head("Key to painted result, in milliseconds", "Action", *(f"{rows:,} rows" for rows in sizes))
    columns = []
    for rows in sizes:
        orders = workloads.orders("orders", rows, options.seed)
        quiet_seconds = 0.4 + rows / 4e6
        times = _time_keys(orders, quiet_seconds)
        for name, variant in (("Rule change", orders), ("With a step and a lookup", with_step_and_lookup(orders))):
            changes = _time_rule_changes(variant, quiet_seconds)
            times[f"{name}, median of {len(changes)} kinds"] = statistics.median(changes)
            times[f"{name}, slowest"] = max(changes)
        times |= _time_large_drop(orders, quiet_seconds)
        script = side_by_side({"polars": orders_peer("polars", orders.source)}, options.repeats)["polars"]
        column = {name: f"{waited:,.0f}" for name, waited in times.items()}
        column["Rerunning the Polars script"] = f"{script.seconds * 1000:,.0f}"
        column["Its ratio to a rule change"] = f"{script.seconds * 1000 / times[_TYPICAL_RULE_CHANGE]:.0f}x"
        columns.append(column)
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))
