"""Rules that reach beyond one cell, run through the whole pipeline."""

from decimal import Decimal

import pytest

import rowsift
from rowsift import RowsiftError
from tests.support import profile, read_csv, read_jsonl, run, write


def test_a_value_that_does_not_parse_skips_only_its_own_checks():
    rules = 'columns.a = { type = "integer", required = true, pattern = "[0-9]+" }\ncolumns.b.required = true'
    _, rejected = run("a,b\nx,\n1,k\n", rules)
    assert rejected == {2: 'a: "x" is not a whole number; b: is required but empty'}


def test_dropping_wins_over_rejecting():
    rules = 'columns.a = { allowed = ["x"], on_fail = "drop" }\ncolumns.b.required = true'
    assert run("a,b\ny,\nx,1\n", rules) == ([{"a": "x", "b": "1"}], {})


def test_fill_down():
    clean, _ = run("a,b\n,0\nx,1\n,2\ny,3\n ,4\n", "columns.a.fill_down = true")
    assert [row["a"] for row in clean] == [None, "x", "x", "y", "y"]


def test_fill_down_stops_at_a_broken_line_and_shows_in_the_rejects():
    rules = 'columns = { a = { fill_down = true }, n = { type = "integer" } }\nread.header_line = 1'
    clean, rejected = run("a,n\nx,1\n,?\ny,2,oops\n,3\nz,4\n,5\n", rules)
    assert [row["a"] for row in clean] == ["x", "z", "z"]
    assert "a line above it is broken" in rejected[5]
    assert [row["a"] for row in read_jsonl("bad.jsonl")] == ["x", None, None]


def test_split_keeps_the_rest_in_the_last_part():
    rules = 'columns.name = { split_into = ["first", "last"], exclude = true }\ncolumns.last.case = "upper"'
    clean, _ = run("name,k\nAnn  de la Mar,1\nCher,2\n", rules)
    assert clean == [{"first": "Ann", "last": "DE LA MAR", "k": "1"}, {"first": "Cher", "last": None, "k": "2"}]


def test_one_column_decides_another():
    rules = 'columns.city = { decided_by = "zip", expected = { "02134" = "Boston" } }'
    clean, rejected = run("zip,city\n02134,Boston\n02134,Bolton\n10001,New York\n", rules)
    assert (len(clean), list(rejected)) == (2, [3])
    assert 'probably "Boston"' in rejected[3]


def test_a_blank_is_given_the_expected_value_as_a_suggestion():
    rules = 'columns.city = { required = true, decided_by = "zip", expected = { "02134" = "Boston" } }'
    assert 'probably "Boston"' in run("zip,city\n02134,\n", rules)[1][2]


def test_a_contested_value_is_not_suggested():
    rules = 'columns.city = { required = true, decided_by = "zip", contested = true, expected = { "1" = "Boston" } }'
    assert run("zip,city\n1,Bolton\n1,\n1,Boston\n", rules)[1] == {
        2: 'city: "Bolton" is unlike the other rows with the same zip',
        3: "city: is required but empty",
    }


def test_lookup():
    write("countries.csv", "name,code\nNamibia,NA\nGermany, DE\n")
    clean, rejected = run("k,code\na,NA\nb,DE\nc,XX\n", 'columns.code.lookup = "countries.csv"')
    assert (len(clean), rejected) == (2, {4: 'code: "XX" is not in countries.csv'})


@pytest.mark.parametrize("name", ["../secret.csv", "/etc/passwd", ".hidden", "missing.csv"])
def test_a_lookup_opens_only_a_file_beside_the_profile(name):
    write(".hidden", "a\n1\n")
    with pytest.raises(RowsiftError, match="beside the profile"):
        run("a,b\n1,2\n", f'columns.a.lookup = "{name}"')


def test_derived_columns_build_on_each_other_and_can_have_rules():
    rules = """
        columns.big = { derive = "total > 5" }
        columns.total = { derive = "n * price", type = "decimal", scale = 2, max = 100, required = true }
        columns.n.type = "integer"
        columns.price.type = "decimal"
    """
    clean, rejected = run("n;price\n2;1,5\n1;0,125\n101;1\nx;1\n3;1,234\n", rules)
    assert clean == [{"big": False, "total": Decimal("3.00"), "n": 2, "price": Decimal("1.5")}]
    assert "decimal places" in rejected[3]
    assert "above 100" in rejected[4]
    assert rejected[5] == 'n: "x" is not a whole number'
    assert '"3.702"' in rejected[6]


def test_provenance():
    clean, _ = run("a,b\n\n1,2\n", """columns.at.derive = "_source || ':' || _format || ':' || _line" """)
    assert clean[0]["at"] == "in.csv:csv:3"


def test_checks():
    rules = """
        columns = { a = { type = "integer" }, b = { type = "integer" } }
        checks = [{ expr = "a / b < 2", message = "too steep" }, { expr = "a <> 1", on_fail = "drop" }]
    """
    clean, rejected = run("a,b\n2,2\n4,1\n3,0\n1,1\n5,\n", rules)
    assert [row["a"] for row in clean] == [2, 5]
    assert rejected[3] == "a, b: too steep"
    assert "division by zero" in rejected[4]


def test_the_log_has_each_cell_and_its_rule():
    rules = (
        'columns.a = { case = "lower", allowed = ["books"] }\ncolumns.b = { type = "money", max = 5, on_fail = "warn" }'
    )
    run("a,b\n Books,$9\nboks,1\nshort\nbooks,2\n", rules, log="log.csv")
    assert [tuple(row.values())[1:] for row in read_csv("log.csv")] == [
        ("2", "a", " Books", "books", "trim, case", "changed", ""),
        ("2", "b", "$9", "9", "type", "changed", ""),
        ("2", "b", "$9", "9", "max", "warned", ""),
        ("3", "a", "boks", "boks", "allowed", "rejected", "books"),
        ("4", "", "short", "", "too short", "rejected", ""),
    ]


def test_a_default_leaves_a_derived_column_its_type():
    rules = 'columns.a.type = "integer"\ncolumns.c = { derive = "a * 1.5", default = 2, min = 2 }'
    clean, rejected = run("k,a\nx,1\ny,\nz,2\n", rules)
    assert ([row["c"] for row in clean], list(rejected)) == ([2, 3], [2])


def test_a_lookup_with_no_header_keeps_its_first_value():
    write("codes.txt", "US\nDE\nFR\n")
    write("p.toml", 'columns.country.lookup = "codes.txt"')
    cleaned = rowsift.clean(write("in.csv", "k,country\na,US\nb,FR\nc,ES\n"), "p.toml")
    assert cleaned.clean["country"].to_list() == ["US", "FR"]


def test_a_repeat_that_is_emptied_is_logged_once():
    run("a,b\n1,x\n1,y\n", 'columns.a = { type = "integer", unique = true, on_fail = "null" }', log="log.csv")
    assert [(row["line"], row["rule"]) for row in read_csv("log.csv")] == [("3", "unique")]


def test_json_records_may_each_spell_a_key_their_own_way():
    records = '{"id":1,"qty":5}\n{"id":2,"Qty":-7}\n{"Order No":3,"qty":1}\n{"_id":"x","qty":2}\n'
    rules = 'extra_columns = "drop"\ncolumns.id.from = ["Order No"]\ncolumns.qty = { type = "integer", min = 0 }'
    clean, rejected = run(records, rules, "in.jsonl")
    assert clean == [{"id": "1", "qty": 5}, {"id": "3", "qty": 1}, {"id": None, "qty": 2}]
    assert list(rejected) == [2]
    assert rowsift.query("in.jsonl", "SELECT id FROM clean", profile(rules))["id"].to_list() == ["1", "3", None]


def test_a_source_that_lacks_one_of_two_alike_columns_leaves_it_empty():
    sources = [write("a.csv", "id,_id,k\n1,7,a\n"), write("b.csv", "id,k\n3,c\n")]
    assert rowsift.clean(sources).clean.rows() == [(1, 7, "a"), (3, None, "c")]
