"""Timing whole processes, turn and turn about, and printing the figures as Markdown."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.workloads import WORK

# Importing Polars sets this. A program that inherited it would not run as it does from a shell.
os.environ.pop("_RJEM_MALLOC_CONF", None)

ROWSIFT = str(Path(sys.executable).with_name("rowsift"))
OUT = WORK / "out"
COMPARISON_HEADINGS = ("Work", "Rows", "rowsift", "Peer", "Peer's time", "Ratio", "Peak memory, ours / theirs")

# A child's peak memory starts at its parent's, so this small process stands between.
_MEASURE_CHILD = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""
# Peak memory is reported in bytes on macOS, and in kilobytes elsewhere.
_PEAK_UNITS_PER_GIGABYTE = 2**30 if sys.platform == "darwin" else 2**20


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    printed: str


@cache
def peers_environment():
    """Return the bin folder of an environment with the packages in peers.txt, making it on first use."""
    folder = WORK / "peers"
    requirements = Path(__file__).with_name("peers.txt")
    installed = folder / "requirements.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "-r", requirements], check=True)
        shutil.copy(requirements, installed)
    return folder / "bin"


def peer_script(script, *arguments):
    """Return the command that runs one of this folder's scripts in the peers' environment."""
    return [peers_environment() / "python", Path(__file__).with_name(script), *arguments]


def orders_peer(name, source, *options):
    return peer_script("peers.py", name, source, OUT, *options)


def empty_output():
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    # One run's writing must not be flushed in the next one's time.
    os.sync()


def run_once(command):
    measured = [sys.executable, "-S", "-c", _MEASURE_CHILD, *map(str, command)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        status = subprocess.run(measured, stdout=output, stderr=errors).returncode
        output.seek(0)
        errors.seek(0)
        *messages, figures = errors.read().splitlines()
        if status:
            raise RuntimeError(f"{command} failed:\n" + "\n".join(messages))
        seconds, peak = figures.split()
        return Run(float(seconds), float(peak) / _PEAK_UNITS_PER_GIGABYTE, output.read())


def side_by_side(commands, repeats, before=empty_output):
    """Run the commands in turn, and return each one's median time and greatest peak memory."""
    runs_by_name = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            before()
            runs_by_name[name].append(run_once(command))
    empty_output()
    return {name: typical(runs) for name, runs in runs_by_name.items()}


def typical(runs):
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, max(run.gigabytes for run in runs), runs[0].printed)


def check_counts(runs, truth):
    """Raise unless every run printed, as JSON, the true counts."""
    for tool, run in runs.items():
        counts = json.loads(run.printed)
        if {key: counts[key] for key in truth} != truth:
            raise RuntimeError(f"{tool} counted {counts}, and the truth is {truth}")


def milliseconds(work):
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def print_table_head(title, *headings):
    print(f"\n{title}\n")
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_comparison(work, size, runs):
    """Print a row for each peer, under COMPARISON_HEADINGS."""
    ours = runs["rowsift"]
    peers = {name: run for name, run in runs.items() if name != "rowsift"}
    for name, theirs in peers.items():
        ratio = theirs.seconds / ours.seconds
        memory = f"{ours.gigabytes:.2f} / {theirs.gigabytes:.2f} GB"
        print_row(work, size, f"{ours.seconds:.2f} s", name, f"{theirs.seconds:.2f} s", f"{ratio:.2f}x", memory)
    if not peers:
        print_row(work, size, f"{ours.seconds:.2f} s", "none", "", "", f"{ours.gigabytes:.2f} GB")
