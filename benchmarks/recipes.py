"""Steps, checks, types and formats that the orders job does not use, by command and from Python."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import rowsift
from benchmarks.measuring import OUT, ROWSIFT, empty_output, milliseconds, print_row, print_table_head, run_once
from benchmarks.workloads import WORK

_COLUMNS = """version = 1
columns.id.type = "integer"
columns.day.type = "date"
columns.amount.type = "decimal"
"""
_ROWS_IN_A_SECTION = 500


def _payments(rows, seed):
    chance = np.random.default_rng(seed)

    def numbers(low, high):
        return pl.Series(chance.integers(low, high, rows))

    def pick(*values):
        return pl.Series(values).gather(numbers(0, len(values)))

    amounts = numbers(1, 50_000).cast(pl.Decimal(18, 2)) / 100
    return pl.select(
        name="Customer " + numbers(0, rows).cast(pl.String),
        id=pl.int_range(rows),
        day=numbers(20_089, 20_454).cast(pl.Date),
        phone=pick("020 7946 ", "0113 496 ", "+44 161 496 ") + numbers(1000, 10_000).cast(pl.String),
        country=pick("Germany", "FR", "United Kingdom", "usa", None),
        tags=pick("new", "new|gift", "gift|late|paid"),
        amount=amounts,
        balance=amounts.cum_sum(),
    )


def _as_csv(frame):
    return frame.write_csv()


def _with_total(frame):
    return frame.write_csv() + f"Total,,,,,,{frame['amount'].sum()},\n"


def _with_headings(frame):
    sections = (
        f"Branch {number},,,,,,,\n" + section.write_csv(include_header=False)
        for number, section in enumerate(frame.iter_slices(_ROWS_IN_A_SECTION))
    )
    return frame.clear().write_csv() + "".join(sections)


def _as_lines(frame, template, cell=lambda column: column):
    """A line for each row, with its cells in the template's gaps."""
    cells = (cell(pl.col(name).cast(pl.String).fill_null("")) for name in frame.columns)
    return frame.select(pl.format(template + "\n", *cells).str.join("")).item()


def _as_fixed_width(frame):
    header = "".join(name.ljust(20) for name in frame.columns)
    return f"{header}\n" + _as_lines(frame, "{}" * frame.width, lambda column: column.str.pad_end(20))


def _as_xml(frame):
    fields = "".join(f"<{name}>{{}}</{name}>" for name in frame.columns)
    return f"<payments>\n{_as_lines(frame, f'<payment>{fields}</payment>')}</payments>\n"


def _as_html(frame):
    header = "".join(f"<th>{name}</th>" for name in frame.columns)
    rows = _as_lines(frame, f"<tr>{'<td>{}</td>' * frame.width}</tr>")
    return f"<html><table>\n<tr>{header}</tr>\n{rows}</table></html>\n"


@dataclass(frozen=True)
class Recipe:
    title: str
    rules: str = ""
    spell: Callable[[pl.DataFrame], str] = _as_csv
    extension: str = "csv"


_RECIPES = (
    Recipe("Three typed columns"),
    Recipe("`transform`", "columns.name.transform = \"upper(replace(name, 'Customer', 'C'))\""),
    Recipe("`phone`", 'columns.phone = { type = "phone", region = "GB" }'),
    Recipe("`country`", 'columns.country.type = "country"'),
    Recipe("`split_rows`", 'steps = [{ do = "split_rows", column = "tags", on = "|" }]'),
    Recipe("`sections`", 'steps = [{ do = "sections", into = "branch" }]', _with_headings),
    Recipe("`layouts`", 'layouts.ours = { has = ["tags"], columns.tags.case = "upper" }'),
    Recipe("`matches_total`", "columns.amount.matches_total = true", _with_total),
    Recipe("`running_total_of`", 'columns.balance = { type = "decimal", running_total_of = "amount" }'),
    Recipe("`table_checks`", 'table_checks = [{ expr = "sum(amount) > 0" }]'),
    Recipe("Keys with `order_by` and `fill`", 'keys = [{ columns = ["name"], order_by = "day", fill = true }]'),
    Recipe("Fixed-width text in", spell=_as_fixed_width, extension="txt"),
    Recipe("XML in", spell=_as_xml, extension="xml"),
    Recipe("HTML in", spell=_as_html, extension="html"),
)


def _time(recipe: Recipe, payments: pl.DataFrame, profile: Path):
    """Return the milliseconds that `rowsift run` and `rowsift.clean` take."""
    source = WORK / f"payments.{recipe.extension}"
    source.write_text(recipe.spell(payments))
    empty_output()
    by_command = run_once([ROWSIFT, "run", source, "-p", profile, "-o", OUT / "clean.jsonl"]).seconds * 1000
    return by_command, milliseconds(lambda: rowsift.clean(source, profile).clean)


def recipes(options):
    sizes = (options.rows // 100, options.rows // 10)
    headings = (f"{rows:,} rows, {interface}" for rows in sizes for interface in ("command", "Python"))
    print_table_head("Profiles and formats, in milliseconds", "Feature", *headings)
    tables = [_payments(rows, options.seed) for rows in sizes]
    WORK.mkdir(exist_ok=True)
    profile = WORK / "payments.toml"
    for recipe in _RECIPES:
        profile.write_text(_COLUMNS + recipe.rules)
        times = (time for payments in tables for time in _time(recipe, payments, profile))
        print_row(recipe.title, *(f"{time:,.0f}" for time in times))
