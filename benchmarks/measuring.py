"""Timing whole processes, turn and turn about."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.workloads import WORK

ROWSIFT = str(Path(sys.executable).with_name("rowsift"))
OUT = WORK / "out"
PEERS_SCRIPT = str(Path(__file__).with_name("peers.py"))


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    printed: str


@cache
def peers_environment() -> Path:
    """The bin folder of an environment with the packages in peers.txt, made on first use."""
    folder, requirements = WORK / "peers", Path(__file__).with_name("peers.txt")
    stamp = folder / "requirements.txt"
    if not stamp.exists() or stamp.read_text() != requirements.read_text():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "-r", requirements], check=True)
        shutil.copy(requirements, stamp)
    return folder / "bin"


def peer(name: str, source: Path, *options: str) -> list[str]:
    return [str(peers_environment() / "python"), PEERS_SCRIPT, name, str(source), str(OUT), *options]


def empty_output() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    # One run's writing must not be flushed in the next one's time.
    os.sync()


def run_once(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as said:
        # A child's peak memory starts at its parent's, so a small process stands between.
        wrapped = [sys.executable, "-S", "-c", _PEAK_OF_CHILD, *map(str, command)]
        status = subprocess.run(wrapped, stdout=printed, stderr=said).returncode
        printed.seek(0)
        said.seek(0)
        *messages, figures = said.read().splitlines()
        if status:
            raise RuntimeError(f"{command} failed:\n" + "\n".join(messages))
        seconds, peak = map(float, figures.split())
        return Run(seconds, peak / (2**30 if sys.platform == "darwin" else 2**20), printed.read())


_PEAK_OF_CHILD = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))
"""


def side_by_side(
    commands: dict[str, list[str]], repeats: int, before: Callable[[], None] = empty_output
) -> dict[str, Run]:
    """Each command's median time and greatest peak memory."""
    runs: dict[str, list[Run]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            before()
            runs[name].append(run_once(command))
    empty_output()
    return {
        name: Run(statistics.median(run.seconds for run in its), max(run.gigabytes for run in its), its[0].printed)
        for name, its in runs.items()
    }


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def table(title: str, *headings: str) -> None:
    print(f"\n{title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
