"""python -m benchmarks [SUITE...] prints Markdown tables. Run it on a quiet machine."""

import argparse
import compileall
import os
import platform
from pathlib import Path

import psutil

from benchmarks import batch, features, mixes, recipes, screen, screen_features, tables

SUITES = {
    "orders": batch.orders,
    "shapes": batch.shapes,
    "mixes": mixes.mixes,
    "memory": batch.memory,
    "databases": batch.databases,
    "events": batch.events,
    "tables": tables.tables,
    "first_rows": screen.first_rows,
    "opening": screen.opening,
    "keys": screen.keys,
    "screen_features": screen_features.screen_features,
    "features": features.features,
    "recipes": recipes.recipes,
}


def main():
    parser = argparse.ArgumentParser("make bench ARGS=", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; by default all")
    parser.add_argument("--rows", type=int, default=10_000_000, help="the size of the large input; the others follow")
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is reported")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="*", help="the shapes to run")
    options = parser.parse_args()

    # An installed package has its bytecode, as the peers do.
    for package in ("engine", "widgets", "tui"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    gigabytes = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {gigabytes:.0f} GB, {platform.system()}, Python {platform.python_version()}")
    for name in options.suites or SUITES:
        SUITES[name](options)


main()
