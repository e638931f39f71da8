from collections import Counter
from itertools import combinations

import polars as pl
import pytest

import rowsift
from rowsift.values import number_conventions as settling
from rowsift.values.currencies import accepts, commonest
from tests.support import profile, read_jsonl
from tests.values.column import NO, Rejected, check

MIXED = Rejected("mixes currencies")


@pytest.mark.parametrize(
    "table",
    [
        {"CHF 12.-": "12", "12.–": "12", "Fr. 1'200.--": "1200", "SFr. 3.—": "3", "12.- CHF": "12", "CHF 4.50": "4.50"},
        {"12,- €": "12", "€ 1.234,-": "1234", "-12,–": "-12", "7,--€": "7", "(8,-)": "-8", "3,50-": "-3.50"},
        {"1 200,- Kč": "1200", "1.234": "1234"},
        {"kr 99,-": "99", **dict.fromkeys(["12,50,-", "1,234,-", "12,-5", "12,- pcs", "12,-%"], NO)},
    ],
)
def test_a_dash_for_the_fraction_is_no_minus(table):
    check('type = "money"', table)


def test_a_dash_for_the_fraction_is_only_for_money():
    check('type = "decimal"', {"12.-": NO, "$-": NO, "1.5": "1.5"})


@pytest.mark.parametrize(
    "table",
    [
        {"$-": "0", "$ -": "0", " $   -   ": "0", "$–": "0", "$5.50": "5.50", "€ -": Rejected("is not in $")},
        {"- €": "0", "-€": "0", "EUR -": "0", "-,- €": "0", "5,50 €": "5.50"},
        {"- zł": "0", "PLN -": "0"},
        {"$5": "5", **dict.fromkeys(["-", "--", "(-)", "$(-)", "-$-", "R-", "-PEN", "n/a -", "- pcs", "$---"], NO)},
    ],
)
def test_a_dash_beside_a_currency_is_zero(table):
    check('type = "money"', table)


@pytest.mark.parametrize(
    "table",
    [
        dict.fromkeys(["$5", "CAD 5", "USD 5"], MIXED),
        dict.fromkeys(["$5", "US$5", "A$5"], MIXED),
        dict.fromkeys(["$5", "USD 5"], MIXED),
        {"$5": "5", "$6": "6", **dict.fromkeys(["CAD 5", "USD 5"], Rejected("is not in $"))},
        {"CAD 5": "5", "CAD 6": "6", "$7": Rejected("is not in C$")},
        {"USD 5": "5", "US$6": "6", "$7 USD": "7", "$8": Rejected("is not in US$")},
        {"kr 5": "5", "6 Kr": "6", "SEK 7": Rejected("is not in kr")},
        dict.fromkeys(["SEK 5", "SEK 6", "kr 7"], MIXED),
        {"¥5": "5", "6円": "6"},
        dict.fromkeys(["¥5", "6円", "7元"], MIXED),
    ],
)
def test_a_sign_that_currencies_share_is_not_taken_for_one_of_them(table):
    check('type = "money"', table)


def test_the_profile_may_say_what_a_shared_sign_means():
    check('type = "money", currency = "CAD"', {"$5": "5", "C$6": "6", "USD 7": Rejected("is not in CAD")})
    check('type = "money", currency = "$"', {"$5": "5", "USD 7": Rejected("is not in $")})


def test_the_commonest_currency_never_accepts_two_dollars():
    dollars = {"$": "?", "USD": "US", "US$": "US", "CAD": "CA", "C$": "CA", "A$": "AU", "AUD": "AU", "ARS": "AR"}
    for marks in (some for size in (2, 3, 4) for some in combinations(dollars, size)):
        for usual in marks:
            currency = commonest(Counter(marks) + Counter({usual: 9}))
            assert len({dollars[mark] for mark in marks if accepts(currency, mark)}) <= 1, (marks, usual)


def test_a_suggested_currency_does_not_merge_dollars(tmp_path):
    (tmp_path / "in.csv").write_text("k,price\n" + "".join(f"r{n},CAD {n}.50\n" for n in range(30)) + "x,$5.50\n")
    rowsift.run(str(tmp_path / "in.csv"), None, str(tmp_path / "out.jsonl"))
    assert [row["price"] for row in read_jsonl(tmp_path / "out.jsonl")][29:] == [29.5]


@pytest.mark.parametrize(("odd_file", "scale"), [(None, 1), (0, 3), (20, 3), (39, 3)])
def test_many_sources_are_each_searched_a_few_times_for_the_scale(tmp_path, monkeypatch, odd_file, scale):
    paths = [tmp_path / f"{number:02}.csv" for number in range(40)]
    for number, path in enumerate(paths):
        path.write_text(f'k,v\na,"1,234"\nb,"{"2,5" if number == odd_file else "2.5"}"\n')
    calls, mark = [], settling.decimal_mark_in
    monkeypatch.setattr(settling, "decimal_mark_in", lambda *args: calls.append(1) or mark(*args))
    rowsift.run(list(map(str, paths)), profile('columns.v.type = "decimal"'), str(tmp_path / "out.parquet"))
    assert pl.read_parquet_schema(tmp_path / "out.parquet")["v"].scale == scale
    assert len(calls) < 20 * len(paths)
