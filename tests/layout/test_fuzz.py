"""Seeded random files: every line is accounted for, and an ordinary table is never taken for anything else."""

import random

import pytest

from rowsift.layout.outline import outline
from tests.support import FUZZ

CELLS = [
    "",
    "",
    "",
    "1",
    "2",
    "3.50",
    "2026",
    "2026-03-01",
    "name",
    "Date",
    "North",
    "Total",
    "kg",
    "# x",
    "---",
    "n/a",
]
COLUMNS = {
    "Day": lambda rng: f"2026-03-{rng.randint(10, 28)}",
    "Units": lambda rng: str(rng.randint(0, 900)),
    "Paid": lambda rng: f"${rng.uniform(1, 99):.2f}",
    "Article": lambda rng: f"AB-{rng.randint(1000, 9999)}",
    "Branch": lambda rng: rng.choice(["north", "south", "other"]),
    "Buyer": lambda rng: rng.choice(["Ann", "Bo", "Cy"]) + rng.choice([" Lee", " Day", " Price"]),
}


@pytest.mark.parametrize("seed", range(50 * FUZZ))
def test_any_rows_are_accounted_for_in_blocks_of_any_size(read, read_source, block_bytes, seed):
    rng = random.Random(seed)
    width = rng.randint(2, 5)
    widths = [width] * 5 + [1, width + 1]
    patterns = [rng.choices(CELLS, k=rng.choice(widths)) for _ in range(rng.randint(2, 8))]
    lines = [",".join(rng.choice(patterns)) for _ in range(rng.choice([2, 5, 12, 150]))]
    lines.insert(rng.randrange(len(lines)), ",".join("abcde"[:width]))
    table = read("\n".join(lines) + "\n", delimiter=",")

    layout = table.info.layout
    header_lines = {row.line for row in layout.table.header} - set(table.broken)
    rules = layout.first_line - layout.table.first_line - len(layout.table.header) - len(layout.table.attributes)
    assert len(table.records) + len(table.broken) + table.skipped + len(header_lines) + rules == len(lines)
    records = {line.line for line in outline(layout).lines if line.role in ("record", "section heading")}
    assert set(table.lines) <= records
    block_bytes(90)
    assert read_source(table.source) == table


@pytest.mark.parametrize("seed", range(40 * FUZZ))
def test_one_damaged_record_in_an_ordinary_table_costs_no_other(read, seed):
    rng = random.Random(seed)
    names = rng.sample(list(COLUMNS), rng.randint(3, 6))
    records = [[COLUMNS[name](rng) for name in names] for _ in range(20)]
    damaged = rng.choice([0, 1, 10, 19])
    position = rng.randrange(len(names))
    records[damaged][position : position + 1] = rng.choice([[], ["", "x"], ["oops"], [""]])
    titles = rng.choice([[], ["Weekly orders"], ["Weekly orders" + "," * (len(names) - 1), ""]])
    table = read("\n".join([*titles, *map(",".join, [names, *records])]) + "\n")

    first = len(titles) + 2
    assert table.names == names
    assert set(table.broken) <= {first + damaged}
    assert sorted([*table.lines, *table.broken]) == list(range(first, first + 20))
