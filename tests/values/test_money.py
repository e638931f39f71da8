from collections import Counter
from itertools import combinations
from unittest.mock import patch

import polars as pl
import pytest
import xlsxwriter

import rowsift
from rowsift.values import number_conventions
from rowsift.values.currencies import accepts, commonest
from tests.support import profile, run, write
from tests.values.column import NO, Rejected, all_as, check

MIXED = Rejected("mixes currencies")


@pytest.mark.parametrize(
    "expected",
    [
        {"CHF 12.-": "12", "12.–": "12", "Fr. 1'200.--": "1200", "SFr. 3.—": "3", "12.- CHF": "12", "CHF 4.50": "4.50"},
        {"12,- €": "12", "€ 1.234,-": "1234", "-12,–": "-12", "7,--€": "7", "(8,-)": "-8", "3,50-": "-3.50"},
        {"1 200,- Kč": "1200", "1.234": "1234"},
        {"kr 99,-": "99", **all_as(NO, "12,50,-", "1,234,-", "12,-5", "12,- pcs", "12,-%")},
    ],
)
def test_a_dash_for_the_fraction_is_no_minus(expected):
    check('type = "money"', expected)


def test_a_dash_for_the_fraction_is_only_for_money():
    check('type = "decimal"', {"12.-": NO, "$-": NO, "1.5": "1.5"})


@pytest.mark.parametrize(
    "expected",
    [
        {"$-": "0", "$ -": "0", " $   -   ": "0", "$–": "0", "$5.50": "5.50", "€ -": Rejected("is not in $")},
        {"- €": "0", "-€": "0", "EUR -": "0", "-,- €": "0", "5,50 €": "5.50"},
        {"- zł": "0", "PLN -": "0"},
        {"$5": "5", **all_as(NO, "-", "--", "(-)", "$(-)", "-$-", "R-", "-PEN", "n/a -", "- pcs", "$---")},
    ],
)
def test_a_dash_beside_a_currency_is_zero(expected):
    check('type = "money"', expected)


@pytest.mark.parametrize(
    "expected",
    [
        all_as(MIXED, "$5", "CAD 5", "USD 5"),
        all_as(MIXED, "$5", "US$5", "A$5"),
        all_as(MIXED, "$5", "USD 5"),
        {"$5": "5", "$6": "6", **all_as(Rejected("is not in $"), "CAD 5", "USD 5")},
        {"CAD 5": "5", "CAD 6": "6", "$7": Rejected("is not in C$")},
        {"USD 5": "5", "US$6": "6", "$7 USD": "7", "$8": Rejected("is not in US$")},
        {"kr 5": "5", "6 Kr": "6", "SEK 7": Rejected("is not in kr")},
        all_as(MIXED, "SEK 5", "SEK 6", "kr 7"),
        {"¥5": "5", "6円": "6"},
        all_as(MIXED, "¥5", "6円", "7元"),
    ],
)
def test_a_sign_that_currencies_share_is_not_taken_for_one_of_them(expected):
    check('type = "money"', expected)


def test_the_profile_may_say_what_a_shared_sign_means():
    check('type = "money", currency = "CAD"', {"$5": "5", "C$6": "6", "USD 7": Rejected("is not in CAD")})
    check('type = "money", currency = "$"', {"$5": "5", "USD 7": Rejected("is not in $")})


def test_the_commonest_currency_never_accepts_two_dollars():
    countries = {"$": "?", "USD": "US", "US$": "US", "CAD": "CA", "C$": "CA", "A$": "AU", "AUD": "AU", "ARS": "AR"}
    for size in (2, 3, 4):
        for marks in combinations(countries, size):
            for usual in marks:
                currency = commonest(Counter(marks) + Counter({usual: 9}))
                accepted = {countries[mark] for mark in marks if accepts(currency, mark)}
                assert len(accepted) <= 1, (marks, usual)


def test_a_suggested_currency_does_not_merge_dollars():
    clean, rejected = run("k,price\nx,$5.50\n" + "".join(f"r{n},CAD {n}.50\n" for n in range(30)), None)
    assert (len(clean), list(rejected)) == (30, [2])


@pytest.mark.parametrize(("file_with_comma", "scale"), [(None, 1), (0, 3), (20, 3), (39, 3)])
def test_many_sources_are_each_searched_a_few_times_for_the_scale(file_with_comma, scale):
    sources = []
    for number in range(40):
        fraction = "2,5" if number == file_with_comma else "2.5"
        sources.append(write(f"{number:02}.csv", f'k,v\na,"1,234"\nb,"{fraction}"\n'))
    with patch.object(number_conventions, "decimal_mark_in", wraps=number_conventions.decimal_mark_in) as search:
        rowsift.run(sources, profile('columns.v.type = "decimal"'), "out.parquet")
    assert pl.read_parquet_schema("out.parquet")["v"].scale == scale
    assert search.call_count < 20 * len(sources)


@pytest.mark.parametrize(
    ("rules", "clean"),
    [('type = "money"', 1), ('type = "money", currency = "EUR"', 1), ('type = "money", currency = "$"', 0)],
)
def test_a_number_that_a_workbook_formats_in_a_currency_is_in_that_currency(rules, clean):
    with xlsxwriter.Workbook("in.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["k", "v"])
        sheet.write_row(1, 0, ["a", 5.5], workbook.add_format({"num_format": '#,##0.00 "€"'}))
    assert len(rowsift.clean("in.xlsx", profile(f"columns.v = {{ {rules} }}")).clean) == clean


def test_a_typed_currency_among_cells_formatted_in_another_is_rejected_with_no_profile():
    with xlsxwriter.Workbook("in.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["k", *"abcdef"])
        sheet.write_column(0, 1, ["v", 1.5, 2.5, "€6", 3.5, 4.5, 5.5], workbook.add_format({"num_format": '"$"0.00'}))
    assert rowsift.clean("in.xlsx").rejected["v"].to_list() == ["€6"]
