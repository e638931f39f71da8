"""Bank exports that have many awkward traits at once, drawn at random, against dataframely."""

import json
import random
from dataclasses import asdict, dataclass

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
from benchmarks.workloads import WORK, Workload

_PROFILE = """version = 1
[columns]
reference = { required = true, unique = true }
booked = { type = "date", required = true }
payee = { required = true }
purpose = {}
kind = { allowed = ["card", "transfer", "debit", "cash"] }
amount = { type = "money", scale = 2, required = true }
"""
_FAULTY_SHARE = 0.02


@dataclass(frozen=True)
class Mix:
    delimiter: str
    line_end: str
    all_quoted: bool
    accents: bool
    decimal_mark: str
    date_format: str
    currency: str

    @classmethod
    def drawn(cls, chance):
        return cls(
            delimiter=chance.choice(",;;\t|"),
            line_end=chance.choice(["\n", "\r\n", "\r\n"]),
            all_quoted=chance.random() < 0.5,
            accents=chance.random() < 0.7,
            decimal_mark=chance.choice(".,,"),
            date_format=chance.choice(["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d"]),
            currency=chance.choice(["", "", " €", " EUR"]),
        )

    def __str__(self):
        traits = [{",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes"}[self.delimiter]]
        if self.line_end != "\n":
            traits.append("CRLF")
        if self.all_quoted:
            traits.append("quoted")
        if self.accents:
            traits.append("accents")
        traits.append("`1.234,50{}`" if self.decimal_mark == "," else "`1,234.50{}`")
        return ", ".join([*traits, f"`{self.date_format}`"]).format(self.currency)


def bank_export(mix, rows, seed):
    """Write an export with long random references and text that seldom repeats. Each faulty row breaks one rule."""
    chance = np.random.default_rng(seed)

    def pick(values):
        return pl.Series(values).gather(chance.integers(0, len(values), rows))

    def digits(limit):
        return pl.Series(chance.integers(0, limit, rows)).cast(pl.String)

    names = ["Müller", "José", "Bäckerei", "Zoë", "Smith"] if mix.accents else ["Miller", "Jose", "Bakery", "Smith"]
    days = pl.Series(np.sort(chance.integers(20_089, 20_454, rows))).cast(pl.Date)
    frame = pl.select(
        reference="TX" + pl.int_range(rows, eager=True).hash(seed).cast(pl.String).str.zfill(20),
        booked=days.dt.strftime(mix.date_format),
        payee=pick(names) + " " + pick(["GmbH", "& Co", "Ltd", "Market"]) + " " + digits(100_000),
        purpose=pick(["Invoice ", "Order, no. ", "Card payment "]) + digits(10**9),
        kind=pick(["card", "card", "transfer", "debit", "cash"]),
        amount=pick(["-", "-", ""]) + _amounts(mix, pl.Series(chance.lognormal(8, 2, rows)).cast(pl.Int64) % 10**8),
    )
    faults = [("booked", "pending"), ("kind", "other"), ("amount", "n/a"), ("payee", None)]
    fault_numbers = pl.Series(chance.integers(0, round(len(faults) / _FAULTY_SHARE), rows))
    for number, (name, text) in enumerate(faults):
        frame = frame.with_columns(pl.when(fault_numbers == number).then(pl.lit(text)).otherwise(name).alias(name))

    WORK.mkdir(exist_ok=True)
    source = WORK / "bank.csv"
    quoting = "always" if mix.all_quoted else "necessary"
    frame.write_csv(source, separator=mix.delimiter, line_terminator=mix.line_end, quote_style=quoting)
    profile = source.with_suffix(".toml")
    profile.write_text(_PROFILE)
    rejected = int((fault_numbers < len(faults)).sum())
    return Workload(source, profile, {"clean": rows - rejected, "rejected": rejected})


def _amounts(mix, cents):
    grouping = "." if mix.decimal_mark == "," else ","
    whole = (cents // 100).cast(pl.String).str.replace(r"(\d)(\d{3})$", f"${{1}}{grouping}${{2}}")
    return whole + mix.decimal_mark + (cents % 100).cast(pl.String).str.zfill(2) + mix.currency


def mixes(options):
    print_table_head("Bank exports with traits drawn at random", *COMPARISON_HEADINGS)
    chance = random.Random(options.seed)
    for share in (0.01, 0.1, 0.3, 0.3, 0.5):
        rows = round(options.rows * share)
        mix = Mix.drawn(chance)
        export = bank_export(mix, rows, options.seed)
        outputs = ["-o", OUT / "clean.jsonl", "--rejects", OUT / "rejects.jsonl"]
        commands = {
            "rowsift": [ROWSIFT, "run", export.source, "-p", export.profile, *outputs, "--json"],
            "dataframely": peer_script("table_peers.py", "bank", OUT, export.source, json.dumps(asdict(mix))),
        }
        runs = side_by_side(commands, options.repeats)
        check_counts(runs, export.counts)
        print_comparison(str(mix), f"{rows:,}", runs)
