"""Quality and CPU time of `rowsift duplicates` beside Splink, on generated tables.

    python -m benchmarks.duplicates [--rows N] [--splink PYTHON]

PYTHON is the interpreter of an environment that has splink and pandas. Both are timed as whole processes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from benchmarks.duplicate_tables import KINDS, make_table, pairwise_quality

ROWSIFT = Path(sys.executable).with_name("rowsift")
SPLINK_SCRIPT = Path(__file__).with_name("duplicates_peer.py")
FIRST_LINE_OF_DATA = 2


@dataclass(frozen=True)
class Outcome:
    cpu_seconds: float
    members: list[tuple[int, int]]
    """The row and group of each grouped row."""


def rowsift_command(source: Path) -> list[str | Path]:
    return [ROWSIFT, "duplicates", source, "--as-text", "-o"]


def run(command: list[str | Path], output: Path) -> Outcome:
    before = os.times()
    subprocess.run([*command, output], check=True, capture_output=True)
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    groups = pl.read_csv(output, columns=["_line", "_group"], schema_overrides={"_line": pl.Int64})
    return Outcome(cpu_seconds, groups.select(pl.col("_line") - FIRST_LINE_OF_DATA, "_group").rows())


def compare(kind: str, rows: int, splink_python: str | None, folder: Path) -> None:
    source = folder / "table.csv"
    output = folder / "groups.csv"
    commands = {"rowsift": rowsift_command(source)}
    if splink_python:
        commands["Splink"] = [splink_python, SPLINK_SCRIPT, kind, source]

    table = make_table(kind, rows)
    table.cells.write_csv(source)
    for tool, command in commands.items():
        outcome = run(command, output)
        quality = pairwise_quality(table.labels, outcome.members)
        figures = f"{quality.precision:.3f} | {quality.recall:.3f} | {quality.f1:.3f} | {outcome.cpu_seconds:.1f}"
        print(f"| {kind} | {tool} | {figures} |", flush=True)


def share_wrongly_grouped(kind: str, rows: int, folder: Path) -> float:
    """What rowsift groups in a table with no duplicates. Splink's training needs some, so it is left out."""
    source = folder / "table.csv"
    make_table(kind, rows, duplicated=0).cells.write_csv(source)
    return len(run(rowsift_command(source), folder / "groups.csv").members) / rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--splink", metavar="PYTHON")
    options = parser.parse_args()
    print("| Table | Tool | Precision | Recall | F1 | CPU seconds |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for kind in KINDS:
            compare(kind, options.rows, options.splink, Path(folder))
        print("\nRows grouped where there are no duplicates:\n")
        for kind in KINDS:
            print(f"- {kind}: {share_wrongly_grouped(kind, options.rows, Path(folder)):.1%}", flush=True)


if __name__ == "__main__":
    main()
