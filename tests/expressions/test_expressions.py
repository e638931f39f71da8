from datetime import date

import polars as pl
import pytest

from rowsift.batches import Cells
from rowsift.errors import RowsiftError
from rowsift.expressions import parse_expression
from tests.expressions.samples import ROWS


def evaluate(text, rows=ROWS):
    return parse_expression(text, rows.columns, date(2026, 2, 10)).evaluate(rows.to_dict(), rows.height)


# Each row's text, ∅ for null, or ! and a part of its error.
OUTCOMES = {
    "price * price": "81.0000|0.0025|∅",
    "price / n": "3|!division by zero|∅",
    "n / 3": "1|0|!round(",
    "n / 3 * 3": "3|0|7",
    "round(n / 3 * 100, 1)": "100.0|0.0|233.3",
    "round(-price, 1)": "-9.0|-0.1|∅",
    "round(n * 5, -1)": "20|0|40",
    "round(f, 2)": "2.68|1e+300|∅",
    "floor(-n / 2)": "-2|0|-4",
    "n / 3 > 2.3333333333333333333333333333333333333": "false|false|true",
    "-n % 2": "-1|0|-1",
    "big + 1": "!too large|-9223372036854775807|∅",
    "abs(big)": "9223372036854775807|!too large|∅",
    "f * f": "7.155624999999999|!too large|∅",
    "sqrt(n - 3)": "0.0|!undefined|2.0",
    "power(price, 2)": "81.0000|0.0025|∅",
    "n = 0 OR price / n > 1": "true|true|∅",
    "n <> 0 AND price / n > 1": "true|false|∅",
    "price / n IS NULL": "false|!division|true",
    "CASE WHEN n = 0 THEN 0 ELSE price / n END": "3|0|∅",
    "CASE n WHEN 3 THEN 'a' WHEN 0 THEN 'b' END": "a|b|∅",
    "coalesce(price, 7 / n)": "9|0.05|1",
    "coalesce(3 / n, 1) > 0": "true|!division|true",
    "price / nullif(n, 0)": "3|∅|∅",
    "greatest(price, n, 0.051)": "9.000|0.051|7.000",
    "price IN (9, NULL)": "true|∅|∅",
    "n NOT IN (0, 1)": "true|false|true",
    "n NOT BETWEEN 1 AND 5": "false|true|true",
    "NOT ok": "false|true|∅",
    "ok IS NOT TRUE": "false|true|true",
    "price IS DISTINCT FROM 9": "false|true|true",
    "s::integer": "!not a number|!lose digits|∅",
    "TRY_CAST(s AS DECIMAL(5, 1))": "∅|1.5|∅",
    "CAST(f AS DECIMAL(9, 2))": "!lose digits|!too large|∅",
    "CAST(price * 100 AS DECIMAL(2))": "!too large|5|∅",
    "'nan'::float": "!not a float|!not a float|!not a float",
    "s || n": "é-b-c3|1.500|∅",
    "concat(s, n / 2)": "é-b-c1.5|1.500|3.5",
    "s LIKE '_-%'": "true|false|∅",
    "s ILIKE 'É%' AND s NOT LIKE '%!%' ESCAPE '!'": "true|false|∅",
    r"s ~ '\d'": "false|true|∅",
    "substring(s FROM 2 FOR n)": "-b-||∅",
    "right(s, n) || left(s, -3)": "b-cé-|1|∅",
    "split_part(s, '-', -1)": "c|1.50|∅",
    "replace(s, '-', '$0')": "é$0b$0c|1.50|∅",
    r"regexp_replace(s, '(\w)-', '\1$', 'g')": "é$b$c|1.50|∅",
    r"regexp_extract(s, '\.(\d+)', 1)": "∅|50|∅",
    "lpad(s, 5, '0') || lpad(s, 2)": "é-b-cé-b-c|01.501.50|∅",
    "position('b' IN s)": "3|0|∅",
    "trim(s, 'é0c')": "-b-|1.5|∅",
    "d > '2026-01-31'": "false|true|∅",
    "d - DATE '2026-01-01'": "30|2912442|∅",
    "d + INTERVAL 1 MONTH": "2026-02-28|!9999|∅",
    "z + INTERVAL '1 day'": "!clocks change|2027-01-01T23:59:59.500+01:00|∅",
    "z = '2026-03-28 01:30Z'": "true|false|∅",
    "timezone('UTC', z)::date": "2026-03-28|2026-12-31|∅",
    "date_trunc('month', t)": "2026-03-01T00:00:00|2026-12-01T00:00:00|∅",
    "extract(dow FROM d)": "6|5|∅",
    "strftime(d, '%Y-%m')": "2026-01|9999-12|∅",
    "clock < '09:00'": "true|false|∅",
    "make_date(2026, n, 1)": "2026-03-01|!no such date|2026-07-01",
    "1 -- one": "1|1|1",
    "date_diff('day', d, current_date)": "10|-2912402|∅",
    "date_diff('day', z, current_date())": "-46|-324|∅",
    "date_diff('hour', z, z + INTERVAL '2 days')": "47|48|∅",
    "date_sub('year', '2000-02-11', current_date)": "25|25|25",
    "last_day(z)": "2026-03-31|2026-12-31|∅",
    "isoyear(DATE '2027-01-01')": "2026|2026|2026",
    "monthname(d) || ' ' || dayname(d)": "January Saturday|December Friday|∅",
    "strptime(n || '/02/2026', '%d/%m/%Y')": "2026-02-03|!not a date in the format|2026-02-07",
    "strptime('1.2.26 8:05', '%d.%m.%y %H:%M')::text": "2026-02-01T08:05:00|2026-02-01T08:05:00|2026-02-01T08:05:00",
    "strptime('1/2/26', '%d/%m/%Y')": "!not a date|!not a date|!not a date",
    "initcap(s || ' ANN''S')": "É-B-C Ann's|1.50 Ann's|∅",
    "strip_accents(s || 'が')": "e-b-cが|1.50が|∅",
    "translate(s, 'bc-', 'cb')": "écb|1.50|∅",
    "trunc(-n / 3, 1)": "-1.0|0.0|-2.3",
    "trunc(f, 2)": "2.67|1e+300|∅",
    "log10(n * 1000 / 3) = 3": "true|!undefined|false",
    "left(md5(s), 8) || left(sha256(s), 8)": "ba0c85fe6596f33b|a6acbd7f1a60b208|∅",
    "phone_in('020 7946 0958', 'UK')": "+442079460958|+442079460958|+442079460958",
    "phone_in('020 7946 0958', s)": "020 7946 0958|020 7946 0958|020 7946 0958",
    "levenshtein(s, 'e-bc')": "2|4|∅",
}


@pytest.mark.parametrize("text", OUTCOMES)
def test_outcomes(text):
    result = evaluate(text)
    errors = [None] * 3 if result.errors is None else result.errors
    texts = Cells(result.values, result.spelled).text
    for expected, shown, error in zip(OUTCOMES[text].split("|"), texts, errors, strict=True):
        if expected.startswith("!"):
            assert shown is None
            assert expected[1:] in error
        else:
            assert (shown, error) == (None if expected == "∅" else expected, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s * 2", "CAST"),
        ("s > 1", "Give the column a type"),
        ("z > t", "timezone("),
        ("z > '2026-01-01'", "+01:00"),
        ("d > '31/01/2026'", "2026-01-31"),
        ("t - t", "epoch"),
        ("n AND ok", "true or false"),
        ("n > 10k", '"10k"'),
        ("1 < n < 5", "BETWEEN"),
        ("prise", 'Did you mean "price"'),
        ("n IN (SELECT n FROM read_csv('in.csv'))", "read_csv"),
        ("n IN (SELECT 1)", "SELECT"),
        ("sum(n)", '"sum"'),
        ("now()", '"now"'),
        ("round(price, n)", "Write it out"),
        ("lower()", "lower(text)"),
        ("s ~ '('", "not a regular expression"),
        ("strftime(d, '%H')", "%H"),
        ("strptime(s, '%d/%m')", "with a year"),
        ("strptime(s, '%Y %Q')", "not a format"),
        ("", "missing"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("1+" * 20_000 + "1", "longer"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_found_without_rows(text, message):
    with pytest.raises(RowsiftError) as caught:
        evaluate(text, ROWS.clear())
    assert message in str(caught.value)


def test_names_are_any_text():
    names = ["Order ID", "actor.login", "*", "^a.*$", "_line", "line", "a", "A"]
    expression = parse_expression('order_id + actor.login + "*" + `^a.*$` + _line + A + a', names)
    assert expression.columns == ("Order ID", "actor.login", "*", "^a.*$", "_line", "A", "a")
    columns = {name: pl.Series(name, [10**index, 0]) for index, name in enumerate(names)}
    assert expression.evaluate(columns, 2).values.to_list() == [11011111, 0]
    with pytest.raises(RowsiftError, match="could be any of"):
        parse_expression("LINE", names)


def test_expressions_are_equal_when_they_mean_the_same():
    assert len({parse_expression(text, ["n"]) for text in ("n + 1", "N+1", "n + 2")}) == 2


def test_nesting_never_blows_up():
    chained = "n"
    for _ in range(18):
        chained = f"nullif(greatest({chained}, 1), 99)"
    assert evaluate(chained).values.to_list() == [3, 1, 7]
    growing = "replace(" * 12 + "s" + ", '-', '----------')" * 12
    assert evaluate(growing).errors.to_list() == ["the text is too long", None, None]


def test_current_date_belongs_to_its_day_unless_a_column_has_that_name():
    days = [date(2026, 1, 1), date(2026, 1, 2)]
    assert len({parse_expression("current_date", [], day) for day in days}) == 2
    assert parse_expression("current_date", ["Current Date"]).columns == ("Current Date",)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("s & ' ' & s", "||"),
        ("n ^ 2", "power(x, 2)"),
        ("=n + 1", "does not start with ="),
        ("[price] * 2", "double quotes"),
        ("round(price; 2)", "commas between arguments"),
        ("TODAY() - d", "current_date"),
        ("IFERROR(price / n, 0)", "nullif"),
        ("VLOOKUP(s, Sheet2!A:B, 2, FALSE)", "Add a lookup"),
        ("MID(s, 2, 3)", "substr("),
        ("PROPER(s)", "initcap("),
        ("TEXT(d, 'yyyy')", "strftime("),
        ("DATE(2026, 1, n)", "make_date("),
        ("AND(ok, n > 1)", "between the conditions"),
        ("DATEDIF(d, d, 'Y')", "date_sub("),
        ("B2 * 2", "Name the column"),
        ("price * 5%", "0.05"),
        ('IF(s = "", 0, 1)', "IS NULL"),
        ('s = "paid"', "'single quotes'"),
        ("s = ‘paid’", "straight quotes"),
    ],
)
def test_a_spreadsheets_habits_get_advice(formula, advice):
    with pytest.raises(RowsiftError) as caught:
        evaluate(formula)
    assert advice in caught.value.remedy


def test_formulas_that_mean_the_same_in_a_spreadsheet_just_work():
    assert evaluate("IF(LEN(TRIM(s)) > 4, UPPER(LEFT(s, 1)), 'short')").values.to_list() == ["É", "short", "short"]
