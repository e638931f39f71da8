"""Bank exports that have many awkward traits at once, drawn at random, against dataframely."""

import json
import random
import re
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
_YEAR_START = 1_735_689_600


@dataclass(frozen=True)
class Mix:
    delimiter: str
    line_end: str
    all_quoted: bool
    accents: bool
    decimal_mark: str
    date_format: str
    amount_form: str = "-#"
    """How a negative amount is written, with # for its digits."""
    is_grouped: bool = True
    is_sorted: bool = True
    encoding: str = "utf-8"

    @property
    def has_times(self):
        return "%H" in self.date_format

    @classmethod
    def drawn(cls, chance):
        return cls(
            delimiter=chance.choice(",;;\t|"),
            line_end=chance.choice(["\n", "\r\n", "\r\n"]),
            all_quoted=chance.random() < 0.5,
            accents=chance.random() < 0.7,
            decimal_mark=chance.choice(".,,"),
            date_format=chance.choice(["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%Y %H:%M"]),
            amount_form=chance.choice(["-#", "-#", "-# €", "-# EUR", "-$#", "(#)", "#-"]),
            is_grouped=chance.random() < 0.7,
            is_sorted=chance.random() < 0.6,
            encoding=chance.choice(["utf-8", "utf-8", "utf-8", "cp1252"]),
        )

    def __str__(self):
        traits = [{",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes"}[self.delimiter]]
        if self.line_end != "\n":
            traits.append("CRLF")
        if self.all_quoted:
            traits.append("quoted")
        if self.accents:
            traits.append("accents")
        if self.encoding != "utf-8":
            traits.append(self.encoding)
        amount = self.amount_form.replace("#", _digits_of_amounts(self, pl.Series([123_450])).item())
        order = "" if self.is_sorted else " unsorted"
        return ", ".join([*traits, f"`{amount}`", f"`{self.date_format}`{order}"])


def bank_export(mix, rows, seed):
    """Write an export with long random references and text that seldom repeats. Each faulty row breaks one rule."""
    chance = np.random.default_rng(seed)

    def pick(values):
        return pl.Series(values).gather(chance.integers(0, len(values), rows))

    def digits(limit):
        return pl.Series(chance.integers(0, limit, rows)).cast(pl.String)

    names = ["Müller", "José", "Bäckerei", "Zoë", "Smith"] if mix.accents else ["Miller", "Jose", "Bakery", "Smith"]
    seconds = chance.integers(_YEAR_START, _YEAR_START + 365 * 86_400, rows)
    moments = pl.from_epoch(pl.Series(np.sort(seconds) if mix.is_sorted else seconds))
    amounts = _digits_of_amounts(mix, pl.Series(chance.lognormal(8, 2, rows)).cast(pl.Int64) % 10**8)
    forms = pick([mix.amount_form, mix.amount_form, re.sub("[-()]", "", mix.amount_form)]).str.split_exact("#", 1)
    frame = pl.select(
        reference="TX" + pl.int_range(rows, eager=True).hash(seed).cast(pl.String).str.zfill(20),
        booked=moments.dt.strftime(mix.date_format),
        payee=pick(names) + " " + pick(["GmbH", "& Co", "Ltd", "Market"]) + " " + digits(100_000),
        purpose=pick(["Invoice ", "Order, no. ", "Card payment "]) + digits(10**9),
        kind=pick(["card", "card", "transfer", "debit", "cash"]),
        amount=forms.struct[0] + amounts + forms.struct[1],
    )
    faults = [("booked", "pending"), ("kind", "other"), ("amount", "n/a"), ("payee", None)]
    fault_numbers = pl.Series(chance.integers(0, round(len(faults) / _FAULTY_SHARE), rows))
    for number, (name, text) in enumerate(faults):
        frame = frame.with_columns(pl.when(fault_numbers == number).then(pl.lit(text)).otherwise(name).alias(name))

    WORK.mkdir(exist_ok=True)
    source = WORK / "bank.csv"
    quoting = "always" if mix.all_quoted else "necessary"
    frame.write_csv(source, separator=mix.delimiter, line_terminator=mix.line_end, quote_style=quoting)
    source.write_bytes(source.read_bytes().decode().encode(mix.encoding))
    profile = source.with_suffix(".toml")
    profile.write_text(_PROFILE.replace('"date"', '"datetime"') if mix.has_times else _PROFILE)
    rejected = int((fault_numbers < len(faults)).sum())
    return Workload(source, profile, {"clean": rows - rejected, "rejected": rejected})


def _digits_of_amounts(mix, cents):
    grouping = "." if mix.decimal_mark == "," else ","
    whole = (cents // 100).cast(pl.String)
    if mix.is_grouped:
        whole = whole.str.replace(r"(\d)(\d{3})$", f"${{1}}{grouping}${{2}}")
    return whole + mix.decimal_mark + (cents % 100).cast(pl.String).str.zfill(2)


def mixes(options):
    print_table_head("Bank exports with traits drawn at random", *COMPARISON_HEADINGS)
    chance = random.Random(options.seed)
    for share in (0.01, 0.1, 0.1, 0.3, 0.3, 0.3, 0.3, 0.3, 0.3, 0.5):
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
