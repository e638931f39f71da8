"""Lookups, unpivoting and comparing, against the same jobs as Polars and DuckDB scripts."""

import numpy as np
import polars as pl

from benchmarks.measuring import (
    COMPARISON_HEADINGS,
    OUT,
    ROWSIFT,
    check_counts,
    peer_script,
    print_comparison,
    print_table_head,
    side_by_side,
)
from benchmarks.workloads import WORK

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct")
_CUSTOMERS = 50_000
_SALES_RULES = """version = 1
[columns]
id = { type = "integer" }
day = { type = "date" }
customer = { type = "integer" }
amount = { type = "decimal", scale = 2 }
"""
_LOOKUP_RULES = """
[lookups.customers]
file = "customers.csv"
on = { customer = "id" }
bring = ["name", "region"]
"""
_UNPIVOT_RULES = """version = 1
steps = [{ do = "unpivot", keep = ["account", "department"], names_to = "month", values_to = "amount" }]
columns.amount = { type = "decimal", scale = 2 }
"""


def _amounts(chance, rows):
    cents = pl.Series(chance.integers(100, 500_000, rows))
    return (cents // 100).cast(pl.String) + "." + (cents % 100).cast(pl.String).str.zfill(2)


def _sales(chance, rows):
    """Return sales of which one in a hundred names no known customer."""
    return pl.DataFrame(
        {
            "id": pl.int_range(rows, eager=True),
            "day": pl.Series(chance.integers(20_089, 20_454, rows)).cast(pl.Date),
            "customer": chance.integers(0, _CUSTOMERS * 101 // 100, rows),
            "amount": _amounts(chance, rows),
        }
    )


def _write(name, content):
    path = WORK / name
    if isinstance(content, str):
        path.write_text(content)
    else:
        content.write_csv(path)
    return path


def _compare(work, rows, our_arguments, peer_name, peer_arguments, truth, options):
    commands = {
        "rowsift": [ROWSIFT, *our_arguments, "-o", OUT / "clean.jsonl", "--json"],
        peer_name: peer_script("table_peers.py", work, OUT, *peer_arguments),
    }
    runs = side_by_side(commands, options.repeats)
    check_counts(runs, truth)
    print_comparison(work, f"{rows:,}", runs)


def _lookup(chance, rows, options):
    ids = pl.int_range(_CUSTOMERS, eager=True).shuffle(options.seed)
    regions = pl.Series(["North", "South", "East", "West"]).gather(ids % 4)
    customers = _write(
        "customers.csv", pl.DataFrame({"id": ids, "name": "Customer " + ids.cast(str), "region": regions})
    )
    sales = _sales(chance, rows)
    unmatched = int((sales["customer"] >= _CUSTOMERS).sum())
    source = _write("sales.csv", sales)
    arguments = ["run", source, "-p", _write("lookup.toml", _SALES_RULES + _LOOKUP_RULES)]
    truth = {"clean": rows - unmatched, "rejected": unmatched}
    _compare("lookup", rows, arguments, "polars", [source, customers], truth, options)


def _unpivot(chance, rows, options):
    records = rows // len(_MONTHS)
    labels = {
        "account": "Account " + pl.int_range(records, eager=True).cast(pl.String),
        "department": pl.Series(["Sales", "IT", "Support"]).gather(chance.integers(0, 3, records)),
    }
    source = _write("budget.csv", pl.DataFrame(labels | {month: _amounts(chance, records) for month in _MONTHS}))
    arguments = ["run", source, "-p", _write("unpivot.toml", _UNPIVOT_RULES)]
    _compare("unpivot", rows, arguments, "polars", [source], {"clean": rows, "rejected": 0}, options)


def _diff(chance, rows, options):
    """One row in a hundred is added, one removed and one changed, and the new file is in another order."""
    hundredth = rows // 100
    sales = _sales(chance, rows + hundredth)
    is_changed = pl.col("id").is_between(hundredth, 2 * hundredth, closed="left")
    new_sales = sales.tail(rows).with_columns(amount=pl.when(is_changed).then(pl.lit("0.50")).otherwise("amount"))
    old = _write("old.csv", sales.head(rows))
    new = _write("new.csv", new_sales.sample(fraction=1, shuffle=True, seed=options.seed))
    arguments = ["diff", old, new, "-p", _write("sales.toml", _SALES_RULES), "--key", "id"]
    truth = dict.fromkeys(("added", "removed", "changed"), hundredth)
    _compare("diff", rows, arguments, "duckdb", [old, new], truth, options)


def tables(options):
    print_table_head("Lookups, unpivoting and comparing", *COMPARISON_HEADINGS)
    WORK.mkdir(exist_ok=True)
    chance = np.random.default_rng(options.seed)
    for rows in (options.rows // 10, options.rows // 2):
        _lookup(chance, rows, options)
        _unpivot(chance, rows, options)
    _diff(chance, options.rows // 10, options)
