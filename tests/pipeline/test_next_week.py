"""A profile is suggested for one generated week, and replayed on another that was re-saved or damaged.

No output may hold a wrong row, no record may be lost, and no harmless week may be stopped.
"""

import csv
import io
import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

import rowsift
from rowsift import LimitError, RowsiftError
from rowsift.profile.writing import profile_text
from rowsift.sources import limits
from rowsift.structs import replace
from tests.support import FUZZ, read_jsonl, write, write_csv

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
    "cents lost": lambda week: week.spelling(amount=lambda amount: f"{amount:.0f}"),
    "garbled": lambda week: week.spelling(city=lambda city: city.encode().decode("cp1252")),
    "accents lost": lambda week: week.spelling(city=lambda city: city.encode("ascii", "replace").decode()),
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


def staff(seed):
    """Return sixty rows of a payroll, as text by column."""
    chance = random.Random(seed)
    rows = range(60)
    gross = [chance.randrange(100_000, 300_000) for _ in rows]
    sent = [FIRST_MONDAY + timedelta(chance.randrange(7)) for _ in rows]
    return {
        "badge": [f"{chance.randrange(1, 3000):05}" for _ in rows],
        "store": [str(chance.randrange(1000, 9999)) for _ in rows],
        "barcode": [str(chance.randrange(10**12, 10**13)) for _ in rows],
        "team": [chance.choice(["IT", "Ops", "HR"]) for _ in rows],
        "role": [chance.choice(["Shift leader", "Senior clerk"]) for _ in rows],
        "gross": [f"{cents / 100:.2f}" for cents in gross],
        "net": [f"{cents / 110:.2f}" for cents in gross],
        "age": [str(chance.randint(20, 60)) for _ in rows],
        "leave": [str(chance.randint(5, 15)) for _ in rows],
        "sent": [str(day) for day in sent],
        "due": [str(day + timedelta(14)) for day in sent],
        "bonus": ["50.25" if row % 3 == 0 else "" for row in rows],
        "temp": [f"{chance.uniform(0.5, 3):.1f}" for _ in rows],
    }


def save_columns(name, columns):
    return write_csv(name, [tuple(columns), *zip(*columns.values(), strict=True)])


@cache
def staff_profile():
    # A text column that was typed by hand has no code_digits, so the baseline alone guards it.
    suggested = rowsift.suggest_profile(save_columns("staff.csv", staff(0)))
    for name in ("badge", "barcode"):
        suggested = suggested.with_setting(name, "code_digits", None)
    return rowsift.parse_profile(profile_text(suggested))


def swapping(first, second):
    return lambda columns: columns | {first: columns[second], second: columns[first]}


def changing(name, change):
    return lambda columns: columns | {name: list(map(change, columns[name]))}


def half_again(columns):
    return {name: cells + cells[30:] for name, cells in columns.items()}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (swapping("team", "role"), "team seems to have changed places with role"),
        (swapping("gross", "net"), "gross seems to have changed places with net"),
        (swapping("age", "leave"), "age seems to have changed places with leave"),
        (swapping("sent", "due"), "due seems to have changed places with sent"),
        (changing("badge", lambda code: code.lstrip("0")), "badge has lost its leading zeros"),
        (changing("store", lambda code: code.replace("9", "0", 1)), "store has gained leading zeros"),
        (changing("barcode", lambda code: f"{int(code):.5E}"), "barcode looks rounded"),
        (changing("barcode", lambda code: code[:6] + "0" * 7), "barcode looks rounded"),
        (half_again, "exact copies of earlier rows in 33%"),
    ],
)
def test_a_change_that_every_rule_passes_is_held(change, words):
    with pytest.raises(LimitError, match=words):
        rowsift.run(save_columns("next.csv", change(staff(1))), staff_profile())


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(changing("bonus", lambda amount: ""), id="no bonuses"),
        pytest.param(changing("temp", lambda degrees: f"-{degrees}"), id="frost"),
        pytest.param(changing("temp", lambda degrees: f"2{degrees}"), id="summer"),
        pytest.param(changing("net", lambda amount: f"{amount}5"), id="one more place"),
        pytest.param(changing("badge", lambda code: f"1{code[1:]}"), id="codes past their zeros"),
        pytest.param(changing("age", lambda age: age.zfill(3)), id="a padded quantity"),
        pytest.param(changing("team", lambda team: f"{team} and friends"), id="teams renamed"),
        pytest.param(changing("sent", lambda day: f"2025-{day[-1].replace('0', '7'):0>2}-01"), id="firsts of months"),
        pytest.param(changing("sent", lambda day: f"2025-1{int(day[-1]) % 3}-{day[-2:]}"), id="a late quarter"),
    ],
)
def test_an_unusual_week_loads_whole(change):
    assert rowsift.run(save_columns("next.csv", change(staff(1))), staff_profile()).counts.clean == 60


def test_copies_that_a_key_drops_are_no_departure():
    keyed = staff_profile().with_setting("barcode", "unique", True)
    assert rowsift.run(save_columns("next.csv", half_again(staff(1))), keyed).counts.clean == 60


def test_snapshots_may_have_the_same_rows():
    sources = [save_columns(f"day{day}.csv", staff(1)) for day in range(3)]
    assert rowsift.run(sources, staff_profile()).counts.clean == 180


def test_the_baseline_does_not_depend_on_the_blocks(monkeypatch):
    source = save_columns("staff.csv", half_again(staff(0)))
    whole = rowsift.suggest_profile(source).baseline
    monkeypatch.setattr(limits, "BLOCK_BYTES", 900)
    assert rowsift.suggest_profile(source).baseline == whole


def test_thousandths_follow_a_file_that_has_changed_its_decimal_mark():
    lines = "kg;cost\n0,512;3,50\n" + "".join(f"{row},125;{row},75\n" for row in range(1, 9))
    learned = rowsift.suggest_profile(write("first.csv", lines))
    assert rowsift.clean(write("next.csv", lines.replace(",", ".")), learned).clean["kg"].sum() == Decimal("37.512")


def test_a_small_file_gives_few_figures():
    baseline = rowsift.suggest_profile(write("few.csv", "id,amount\n1,5.00\n2,6.00\n3,7.50\n")).baseline
    assert (baseline.rows, dict(baseline.columns)) == (3, {})
