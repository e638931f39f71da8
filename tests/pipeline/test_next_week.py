"""A profile is suggested for one generated week, and replayed on another that was re-saved or damaged.

No output may hold a wrong row, no record may be lost, and no harmless week may be stopped.
"""

import csv
import io
import random
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

import rowsift
from rowsift import LimitError, RowsiftError
from rowsift.profile.writing import profile_text
from tests.support import FUZZ, read_jsonl, write

NAMES = ("order_id", "ordered", "born", "city", "qty", "amount", "rate", "kg", "paid")
CITIES = ("Lyon", "Köln", "Leeds", "Porto")
# The first week shows its day order. The next ones lie early in a month, and do not.
FIRST_MONDAY = date(2026, 1, 19)
NEXT_MONDAYS = (date(2026, 2, 2), date(2026, 3, 2), date(2026, 5, 4))


def orders(monday, count, chance, markup=100):
    return [
        {
            "order_id": (monday - FIRST_MONDAY).days * 1000 + number + 1,
            "ordered": monday + timedelta(chance.randrange(7)),
            "born": date(1935, 1, 1) + timedelta(chance.randrange(22_000)),
            "city": chance.choice(CITIES),
            "qty": chance.randint(1, 9),
            "amount": Decimal(chance.randrange(2000, 30_000) * markup // 100) / 100 * chance.choice([1, 1, 1, -1]),
            "rate": Decimal(chance.randrange(20, 150)) / 10,
            "kg": Decimal(chance.randrange(1001, 9999)) / 1000,
            "paid": chance.random() < 0.7,
        }
        for number in range(count)
    ]


def with_comma(spelling):
    return lambda value: spelling.format(value).replace(".", ",")


USUAL_SPELLINGS = {
    "ordered": "{:%m/%d/%Y}".format,
    "born": "{:%m/%d/%Y}".format,
    "amount": "{:.2f}".format,
    "kg": lambda kg: f"{kg.normalize():f}",
    "paid": lambda paid: "yes" if paid else "no",
}


@dataclass(frozen=True)
class Week:
    """How a week's file is made."""

    rows: int = 150
    markup: int = 100
    names: tuple = NAMES
    spellings: dict = field(default_factory=dict)
    header_case: object = str
    delimiter: str = ","
    quoting: int = csv.QUOTE_MINIMAL
    line_end: str = "\n"
    encoding: str = "utf-8"
    above: str = ""
    edit_lines: object = list

    def spelling(self, **spellings):
        return replace(self, spellings=self.spellings | spellings)

    def save(self, name, rows):
        spellings = USUAL_SPELLINGS | self.spellings
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter, quoting=self.quoting, lineterminator="\n")
        writer.writerow(map(self.header_case, self.names))
        writer.writerows([spellings.get(name, str)(row[name]) for name in self.names] for row in rows)
        lines = [*self.above.splitlines(), *self.edit_lines(text.getvalue().splitlines()), ""]
        return write(name, self.line_end.join(lines), self.encoding)


def saved_in_europe(week):
    numbers = {"amount": with_comma("{:.2f}"), "rate": with_comma("{}"), "kg": with_comma("{:.3f}")}
    return replace(week, delimiter=";").spelling(ordered=str, born=str, **numbers)


HARMLESS = {
    "busy": lambda week: replace(week, rows=600),
    "quiet": lambda week: replace(week, rows=30),
    "dearer": lambda week: replace(week, markup=250),
    "title": lambda week: replace(week, above="Weekly orders\nPrinted on Monday\n\n"),
    "columns reversed": lambda week: replace(week, names=NAMES[::-1]),
    "header in capitals": lambda week: replace(week, header_case=str.upper),
    "tabs": lambda week: replace(week, delimiter="\t"),
    "all quoted": lambda week: replace(week, quoting=csv.QUOTE_ALL),
    "windows": lambda week: replace(week, line_end="\r\n", encoding="utf-8-sig"),
    "unicode text": lambda week: replace(week, encoding="utf-16"),
    "ISO dates": lambda week: week.spelling(ordered=str, born=str),
    "month names": lambda week: week.spelling(ordered="{:%d %b %Y}".format),
    "true and false": lambda week: week.spelling(paid=lambda paid: str(paid).upper()),
    "padded": lambda week: week.spelling(city=" {} ".format),
    "blank lines": lambda week: replace(week, edit_lines=lambda lines: [*lines[:9], "", *lines[9:], ""]),
    "header again": lambda week: replace(week, edit_lines=lambda lines: [*lines[:20], lines[0], *lines[20:]]),
    "saved in Europe": saved_in_europe,
}
HARMFUL = {
    "day and month swapped": lambda week: week.spelling(ordered="{:%d/%m/%Y}".format),
    "two-digit births": lambda week: week.spelling(born="{:%m/%d/%y}".format),
    "cents": lambda week: week.spelling(amount=lambda amount: f"{amount * 100:.0f}"),
    "cents in some rows": lambda week: week.spelling(
        amount=lambda amount: f"{amount * 100:.0f}" if int(amount) % 3 == 0 else f"{amount:.2f}"
    ),
    "grams": lambda week: week.spelling(kg=lambda kg: f"{kg * 1000:.0f}"),
    "signs lost": lambda week: replace(week, rows=150).spelling(amount=lambda amount: f"{abs(amount):.2f}"),
    "signs turned": lambda week: week.spelling(amount=lambda amount: f"{-amount:.2f}"),
    "percent signs": lambda week: week.spelling(rate=lambda rate: f"{rate}%" if rate < 9 else str(rate)),
    "rates as fractions": lambda week: week.spelling(rate=lambda rate: str(rate / 100)),
    "one decimal comma": lambda week: week.spelling(kg=with_comma("{:.3f}")),
    "emptied": lambda week: week.spelling(amount=lambda amount: ""),
    "zeroed": lambda week: week.spelling(qty=lambda qty: "0"),
    "dates reset": lambda week: week.spelling(ordered=lambda day: "01/01/1970"),
    "cut short": lambda week: replace(week, edit_lines=lambda lines: lines[:6]),
    "header only": lambda week: replace(week, edit_lines=lambda lines: lines[:1]),
    "header lost": lambda week: replace(week, edit_lines=lambda lines: lines[1:]),
    "a cell no longer written": lambda week: replace(
        week, edit_lines=lambda lines: [lines[0], *(line.partition(week.delimiter)[2] for line in lines[1:])]
    ),
}


@cache
def saved_profile():
    first_week = Week().save("first.csv", orders(FIRST_MONDAY, 150, random.Random(0)))
    return rowsift.parse_profile(profile_text(rowsift.suggest_profile(first_week)))


def as_exported(row):
    return {name: str(value) if isinstance(value, date) else value for name, value in row.items()}


def next_week(seed, change):
    """Return a file with this change on top of two harmless ones, and the rows that it stands for."""
    chance = random.Random(seed)
    week = Week()
    # Saving in Europe respells columns too, so it could undo the change that is being tried.
    for name in chance.sample(sorted(HARMLESS.keys() - {"saved in Europe"}), 2):
        week = HARMLESS[name](week)
    week = change(week)
    rows = orders(chance.choice(NEXT_MONDAYS), week.rows, chance, week.markup)
    return week.save("next.csv", rows), [as_exported(row) for row in rows]


@pytest.mark.parametrize("round_number", range(FUZZ))
@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_week_loads_whole(change, round_number):
    source, rows = next_week(f"{change} {round_number}", HARMLESS[change])
    rowsift.run(source, saved_profile(), "out.jsonl")
    assert read_jsonl("out.jsonl") == rows


@pytest.mark.parametrize("round_number", range(FUZZ))
@pytest.mark.parametrize("change", HARMFUL)
def test_a_damaged_week_is_read_right_or_held(change, round_number):
    source, rows = next_week(f"{change} {round_number}", HARMFUL[change])
    try:
        summary = rowsift.run(source, saved_profile(), "out.jsonl")
    except RowsiftError:
        assert not Path("out.jsonl").exists()
        return
    assert [row for row in read_jsonl("out.jsonl") if row not in rows] == []
    assert summary.counts.read >= len(rows)


def test_a_departure_says_what_changed_and_can_be_allowed():
    source, rows = next_week("cents", HARMFUL["cents"])
    with pytest.raises(LimitError, match=r"amount is about \d+ times larger: usually [\d,]+, and was 1\d0"):
        rowsift.run(source, saved_profile(), "out.jsonl")
    summary = rowsift.run(source, saved_profile(), "out.jsonl", allow_drift=True)
    assert summary.counts.clean == len(rows)


def test_a_query_is_held_by_a_departure_too():
    source, _ = next_week("cents", HARMFUL["cents"])
    with pytest.raises(LimitError):
        rowsift.query(source, "SELECT sum(amount) FROM clean", saved_profile())


def test_corrected_rejects_are_not_compared_with_the_baseline():
    rows = orders(NEXT_MONDAYS[0], 150, random.Random(1))
    rowsift.run(Week().save("next.csv", [{**rows[0], "qty": "two"}, *rows[1:]]), saved_profile(), "out.jsonl")
    write("corrected.csv", Path("out.rejects.csv").read_text("utf-8").replace(",two,", ",2,"))
    assert rowsift.run("corrected.csv", saved_profile()).counts.clean == 1


def test_a_small_file_gives_few_figures():
    baseline = rowsift.suggest_profile(write("few.csv", "id,amount\n1,5.00\n2,6.00\n3,7.50\n")).baseline
    assert (baseline.rows, dict(baseline.columns)) == (3, {})
