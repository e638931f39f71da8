from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsift.values.cells import read_amount
from tests.support import FUZZ, run
from tests.values.column import NO, Rejected, all_as, check, read

AMBIGUOUS = Rejected("ambiguous: set decimal_mark")


def test_integers():
    check(
        'type = "integer"',
        all_as("7", "7", "+7", "007", "7.0", "7.")
        | all_as("-7", "-7", "−7")
        | all_as("1234", "1,234", "1 234", "1'234")
        | {"１２": "12", "": None, "12,34,567": "1234567", "-0": "0"}
        | {"9223372036854775807": "9223372036854775807", "-9,223,372,036,854,775,808": "-9223372036854775808"}
        | all_as(NO, "2.5", "two", "9223372036854775808", "1.23457E+15", "1_000", "5%", "$5", "12 34")
        | all_as(NO, "١٢", "0x1f", "--5", "5-", "(5)", "1.234", "1,23,4"),
    )


def test_decimals_keep_their_own_digits():
    plain = {"1.5": "1.5", "20.00": "20.00", "3": "3", "1.234": "1.234", "12345678901234567.89": "12345678901234567.89"}
    untidy = {".5": "0.5", "-.5": "-0.5", "-0.00": "0.00", "007.10": "7.10", "−2.5": "-2.5"}
    grouped = {
        "1,234.50": "1234.50",
        "1\u202f234.5": "1234.5",
        "1’234.5": "1234.5",
        "12,34,567.8": "1234567.8",
        "1,234": "1234",
    }
    scaled = {"12.5%": "0.125", "5 %": "0.05", "-150%": "-1.50", "1.2e3": "1200", "1.25E-3": "0.00125"}
    wrong = all_as(NO, "NaN", "inf", "1.3k", "1.2.3", "$1.20", "1,23,4", "1e400", "1" * 40, ".", "-", "e5")
    check('type = "decimal", percent = "optional"', plain | untidy | grouped | scaled | wrong)


def test_a_reason_points_to_the_type_that_would_do():
    check('type = "decimal"', {"$1.20": Rejected("use the type money"), "1.20 €": Rejected("use the type money")})


def test_scale_rejects_rather_than_rounds():
    expected = {
        "1.5": "1.50",
        "1.500": "1.50",
        "2": "2.00",
        "1.999": Rejected("more than 2 decimal places"),
        "0.5%": NO,
    }
    check('type = "decimal", scale = 2', expected)


def test_floats_take_only_what_they_can_keep():
    expected = {
        "0.1": "0.1",
        "0.30000000000000004": "0.30000000000000004",
        "0.10000000000000001": "0.1",
        "2.5e3": "2500.0",
    }
    check('type = "float"', expected | all_as(NO, "9007199254740993", "1e999", "1e-999", "NaN", "-inf"))


@pytest.mark.parametrize(
    ("expected", "delimiter"),
    [
        ({"1.234": "1234", "3,20": "3.20", "1.234,5": "1234.5", "1,234": "1.234"}, ","),
        ({"1.234": "1.234", "1,234": "1234"}, ","),
        ({"1.234": AMBIGUOUS, "5": "5", "1 234": "1234"}, ";"),
        ({"1.234": "1234", "1.234.567": "1234567"}, ";"),
        ({"1,234": "1.234", "0,125": "0.125"}, ";"),
        ({"1.5": "1.5", "2.5": "2.5", "3,5": NO, "1,234": AMBIGUOUS}, ";"),
        ({"1.5": AMBIGUOUS, "3,5": AMBIGUOUS, "4": "4"}, ";"),
    ],
)
def test_the_column_settles_its_decimal_mark(expected, delimiter):
    check('type = "decimal"', expected, delimiter)


def test_a_chosen_mark_is_final():
    check('type = "decimal", decimal_mark = ","', {"1.234": "1234", "1.5": NO, "2.5": NO, "1,234": "1.234"})


@pytest.mark.parametrize("other", ['columns.b.type = "decimal"', ""])
def test_other_columns_settle_it_failing_that(other):
    clean, _ = run('k,a,b\nx,1.234,"3,50"\n', 'columns.a.type = "decimal"\n' + other)
    assert clean[0]["a"] == 1234


def test_a_stored_number_never_takes_a_decimal_comma():
    rules = 'columns.v = { type = "decimal", decimal_mark = "," }'
    clean, rejected = run('{"v": 1.5}\n{"v": 1.234}\n{"v": "2,5"}\n', rules, "in.jsonl")
    assert [row["v"] for row in clean] == [Decimal("1.5"), Decimal("2.5")]
    assert "ambiguous" in rejected[2]


def test_money():
    check(
        'type = "money", currency = "USD"',
        {"$1,338.93": "1338.93", "$.50": "0.50", "$1,234": "1234"}
        | {"($2,121.90)": "-2121.90", "$(3.00)": "-3.00", "7.50-": "-7.50", "-$4": "-4", "$-4": "-4"}
        | all_as("5", "USD 5", "5 usd", "US$5", "$5 USD")
        | all_as(Rejected("is not in USD"), "301,29 €", "5 CAD", "£5", "A$5", "$5 CAD")
        | all_as(NO, "(-5)", "(5", "-5-", "$1.3k", "5 CR", "5 pcs", "5%", "$5 €", "$", "$1-$5"),
    )


@pytest.mark.parametrize(
    "expected",
    [
        {"5 €": "5", "EUR 6": "6", "$7": Rejected("is not in"), "8": "8"},
        {"5 €": Rejected("mixes currencies"), "$7": Rejected("mixes currencies"), "8": "8"},
        {"Rs.500": "500", "₹1,00,000.50": "100000.50", "Rs. 20": "20"},
        {"CHF 1'234.50": "1234.50", "Fr.5": "5"},
    ],
)
def test_two_currencies_are_never_merged(expected):
    check('type = "money"', expected)


@settings(max_examples=25 * FUZZ)
@given(
    st.lists(st.decimals(-(10**12), 10**12, places=2), min_size=1, max_size=20),
    st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    st.sampled_from(["{}", "${}", "{} €", "CHF {}"]),
)
def test_every_spelling_gives_the_number_back(numbers, marks, template):
    spelled = [template.format(f"{number:,f}".translate(str.maketrans(",.", marks))) for number in numbers]
    assert list(map(Decimal, read('type = "money"', spelled, ";"))) == numbers


@settings(max_examples=25 * FUZZ)
@given(
    st.lists(st.text("0012359.,-+ eE%$€()'", min_size=1, max_size=9), min_size=1, max_size=40),
    st.sampled_from(["integer", "decimal", "money", "float"]),
)
def test_no_digit_is_ever_lost_or_invented(values, kind):
    def significant_digits(text):
        before_exponent = text.lower().partition("e")[0]
        return "".join(filter(str.isdigit, before_exponent)).strip("0")

    for value, result in zip(values, read(f'type = "{kind}"', values), strict=True):
        if isinstance(result, str):
            assert significant_digits(result) == significant_digits(value)
            assert read_amount(value) is not None


@pytest.mark.parametrize(
    "expected",
    [
        {"$5": "5", "$6": "6", "C$7": Rejected("is not in $"), "$8": "8", "CAD 9": Rejected("is not in $")},
        {"C$5": "5", "C$6": "6", "$7": Rejected("is not in C$")},
        {"USD.50": NO, "USD .50": "0.50", "USD1.50": "1.50"},
        all_as(Rejected("CR or DR"), "100.00 CR", "12.50 DR", "$12.50CR", "-12.50 Dr"),
        {"Fr. -.50": NO, "CHF –.50": NO, "12 Fr.-": NO, "Fr. -0.50": "-0.50", "Fr. 12.50-": "-12.50"},
        {"-,50 €": NO, "-0,50 €": "-0.50"},
    ],
)
def test_money_that_could_be_misread(expected):
    check('type = "money"', expected)
