"""The quick ways to read a large block give what the thorough ways give."""

import random

import polars as pl
import pytest

from rowsift.values import TYPES, numbers
from rowsift.values.dates import DateScan, scan_dates
from rowsift.values.evidence import Conventions, NoSettings
from rowsift.values.usual_spelling import usual_spelling
from tests.values.column import read

STRAYS = [
    *("5", "0", "1.234", "1,234", "1,23,4.50", "012.50", "12.5", "12,5", "$5.00", "5,00 €", "£1,200.50", "5.00 CR"),
    *("(5.00)", "5.00-", "−5.00", "-0.00", "-0,00 €", "($0.00)", "12%", "n/a", "", "#REF!", "1" * 20 + ".25"),
]


def spelled(cents, positive, negative, separator, mark):
    digits = f"{abs(cents) // 100:_}".replace("_", separator) + f"{mark}{abs(cents) % 100:02}"
    return (negative if cents < 0 else positive).replace("#", digits)


def amounts(*spelling):
    chance = random.Random(1)
    cents = [round(chance.lognormvariate(9, 4)) * chance.choice([1, -1]) for _ in range(150)]
    return [spelled(value, *spelling) for value in cents]


@pytest.mark.parametrize("rules", ['type = "money"', 'type = "money", scale = 2, currency = "USD"', 'type = "float"'])
@pytest.mark.parametrize(
    "spelling",
    [
        ("#", "-#", "", "."),
        ("#", "-#", ".", ","),
        ("# €", "-# €", "\u202f", ","),
        ("$#", "($#)", ",", "."),
        ("+# EUR", "#- EUR", ".", ","),
        ("# kr", "−# kr", "\u00a0", ","),
        ("#", "#−", ".", ","),
        ("CHF #", "CHF -#", "'", "."),
        ("Fr. #", "Fr. −#", "’", "."),
    ],
)
def test_numbers_in_the_usual_spelling_are_read_as_any_others_are(rules, spelling, monkeypatch):
    values = amounts(*spelling) + STRAYS
    thorough = read(rules, values, delimiter=";")
    monkeypatch.setattr(numbers, "_ROWS_WORTH_A_PATTERN", 1)
    assert read(rules, values, delimiter=";") == thorough


def test_the_usual_spelling_takes_only_numbers_with_one_reading():
    usual = usual_spelling(pl.Series(amounts("$#", "($#)", ",", ".")), NoSettings("money"))
    text = pl.Series(["$1,200.50", "($0.05)", "$1200.50", None, "$1,200", "($0.00)", "$01.50", "$1,20.50", "€1.50"])
    assert usual.plain_text(text).to_list() == ["1200.50", "-0.05", "1200.50", *[None] * 6]


def test_the_usual_spelling_gives_the_same_evidence():
    text = pl.Series(amounts("# €", "-# €", ".", ",") * 10)
    options = NoSettings("money")
    assert TYPES["money"].scan(text, options).evidence == numbers.NumberScan(text, options, all_odd=True).evidence


@pytest.mark.parametrize("kind", ["date", "datetime"])
def test_dates_that_repeat_are_counted_as_often_as_they_occur(kind):
    spellings = ["2026-01-05", "2026-01-05T08:00:00", "03.04.2026", "13/04/26", "4/13/2026 8:05 pm", "#REF!", "soon"]
    text = pl.Series(random.Random(1).choices([*spellings, "2026-01-05T08:00:00+02:00", None], k=300))
    once_each = scan_dates(text, NoSettings(kind))
    row_by_row = DateScan(text, NoSettings(kind))
    assert once_each.evidence == row_by_row.evidence

    parsed = once_each.finish(Conventions())
    expected = row_by_row.finish(Conventions())
    assert parsed.cells.text.to_list() == expected.cells.text.to_list()
    assert parsed.faults["day_first"].mask.to_list() == expected.faults["day_first"].mask.to_list()


def test_hours_and_minutes_are_cut_by_position_as_they_are_read_otherwise():
    strays = ["13.01.2026 8:05", "13.01.2026 08:05:30", "13.01.2026 24:00", "13.01.2026 08:60", "13.01.2026", "08:05"]
    values = ["14.01.2026 23:59", "2026-01-15T00:00", "13.01.2026 08:05 +01:00", "13.01.2026 08:05:00 01:00", *strays]
    leading = ["14.01.2026 23:59:01"] * 20
    assert read('type = "datetime"', values) == read('type = "datetime"', leading + values)[len(leading) :]
