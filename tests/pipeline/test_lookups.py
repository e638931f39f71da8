"""Lookups bring columns from another table. Rows never multiply or vanish."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

import rowsift
from rowsift import RowsiftError
from rowsift.pipeline import lookups
from tests.support import profile, read_jsonl, run, write

CUSTOMERS = "id,name,share\n1,Ann,0.10\n2,Bo,0.20\n2,Bob,0.25\n3,Cy,0.50\n3,Cy,0.50\n"
ORDERS = "order,customer,amount\na,1,200\nb,2,200\nc,9,200\nd,3,200\ne,,200\n"


def rules(more="", lookup=""):
    return f"""
        lookups.customers = {{ file = "customers.csv", on = {{ customer = "id" }}, bring = ["name", "share"] {lookup} }}
        {more}
    """


@pytest.fixture(autouse=True)
def customers():
    write("customers.csv", CUSTOMERS)


@pytest.mark.parametrize("most_rows_joined", [100, 0], ids=["joined", "hashed"])
def test_a_row_with_no_match_or_with_matches_that_disagree_is_rejected(most_rows_joined, monkeypatch):
    monkeypatch.setattr(lookups, "_MOST_ROWS_JOINED", most_rows_joined)
    clean, rejected = run(ORDERS, rules())
    assert [(row["order"], row["name"]) for row in clean] == [("a", "Ann"), ("d", "Cy"), ("e", None)]
    assert rejected == {
        3: 'customer: "2" has several rows in customers, which disagree',
        4: 'customer: "9" is not in customers',
    }


@pytest.mark.parametrize(("outcome", "orders"), [("warn", "abcde"), ("off", "abcde"), ("drop", "ade")])
def test_other_outcomes(outcome, orders):
    clean, rejected = run(ORDERS, rules(lookup=f', on_fail = "{outcome}"'))
    assert "".join(row["order"] for row in clean) == orders
    assert rejected == {}
    assert [row["name"] for row in clean if row["name"]] == ["Ann", "Cy"]


def test_brought_columns_take_rules_and_are_seen_by_expressions():
    more = """
        columns.amount.type = "integer"
        columns.share = { type = "decimal", required = true }
        columns.fee.derive = "amount * share"
    """
    clean, rejected = run(ORDERS, rules(more))
    assert clean[0] == {
        "order": "a",
        "customer": "1",
        "amount": 200,
        "name": "Ann",
        "share": Decimal("0.10"),
        "fee": 20,
    }
    assert "required" not in rejected[4]
    assert rejected[6] == "share: is required but empty"


@pytest.mark.parametrize(
    ("kind", "ours", "theirs"),
    [("integer", "7.0", "7"), ("decimal", "1.5", "1.50"), ("date", "31/01/2026", "2026-01-31"), ("money", "$5", "5")],
)
def test_keys_are_compared_as_our_typed_values(kind, ours, theirs):
    write("customers.csv", f"id,name,share\n{theirs},Ann,1\nnone,Bo,2\n")
    clean, _ = run(f"order,customer\na,{ours}\n", rules(f'columns.customer.type = "{kind}"'))
    assert clean[0]["name"] == "Ann"


def test_a_key_with_more_decimals_than_ours_is_not_rounded_into_a_match():
    write("customers.csv", "id,name,share\n1.54,Ann,1\n")
    clean, _ = run("order,customer\na,1.5\n", rules('columns.customer.type = "decimal"'))
    assert clean == []


def test_a_brought_number_is_read_as_its_own_file_spells_it():
    write("customers.csv", "id,name,share\n1,Ann,1.254\n")
    more = 'columns.share.type = "decimal"\ncolumns.amount.type = "decimal"'
    clean, _ = run("customer;amount\n1;2,5\n1;3,75\n", rules(more))
    assert clean[0]["share"] == Decimal("1.254")


def test_several_key_columns_and_other_names():
    write("rates.csv", "Land,Day,Rate\nFR,2026-01-01,20\nFR,2026-01-02,21\nDE,2026-01-01,19\n")
    text = """
        columns.day.type = "date"
        lookups.rates = { file = "rates.csv", on = { country = "land", day = "day" }, bring = { vat = "rate" } }
    """
    cleaned = rowsift.clean(write("in.csv", "country,day\nFR,2 Jan 2026\nDE,2 Jan 2026\n"), profile(text))
    assert cleaned.clean.rows() == [("FR", date(2026, 1, 2), "21")]
    assert cleaned.rejected["_reasons"].to_list() == ['country, day: "DE", "2 Jan 2026" is not in rates']


def test_a_loose_match_ignores_case_and_spacing_and_an_exact_one_suggests():
    write("customers.csv", "id,name,share\nAcme Trading,Ann,1\n")
    orders = "order,customer\na,ACME  trading\n"
    assert run(orders, rules(lookup=', match = "loose"'))[0][0]["name"] == "Ann"
    Path("out.jsonl").unlink()
    assert '(probably "Acme Trading")' in run(orders, rules())[1][2]


def test_the_first_listed_word_that_is_found_wins():
    write("words.csv", "word,category\nrail card,Fees\nrail,Travel\nc++ (books),Books\n")
    text = """
        [lookups.words]
        file = "words.csv"
        on = { payee = "word" }
        match = "contains"
        bring = ["category"]
        on_fail = "warn"
    """
    clean, _ = run("payee,n\nNORTH RAIL 42,1\nBy rail: Rail Card,2\nBakery,3\nC++ (Books) Ltd,4\n,5\n", text)
    assert [row["category"] for row in clean] == ["Travel", "Fees", None, "Books", None]


def test_one_lookup_can_go_by_what_another_brings():
    write("teams.csv", "name,team\nAnn,Red\nCy,Blue\n")
    clean, _ = run(ORDERS, rules('lookups.teams = { file = "teams.csv", on = ["name"], bring = ["team"] }'))
    assert [row["team"] for row in clean] == ["Red", "Blue", None]


def test_a_run_can_be_given_another_file():
    newer = write("newer.csv", "id,name,share\n1,A,1\n2,B,1\n3,C,1\n9,D,1\n")
    source = write("in.csv", ORDERS)
    rowsift.run(source, profile(rules()), "out.jsonl", with_files={"customers": newer})
    assert [row["name"] for row in read_jsonl("out.jsonl")] == ["A", "B", "D", "C", None]
    with pytest.raises(RowsiftError, match='Did you mean "customers"'):
        rowsift.run(source, profile(rules()), "out.jsonl", with_files={"custmers": newer})
    with pytest.raises(RowsiftError, match="would replace"):
        rowsift.run(source, profile(rules()), newer, with_files={"customers": newer})


def test_a_query_can_join_another_file_but_not_one_with_rejects():
    source = write("in.csv", ORDERS)
    sql = "SELECT sum(amount) FROM clean JOIN regions ON customer = id WHERE region = 'N'"
    regions = {"regions": write("regions.csv", "id,region\n1,N\n2,S\n3,N\n")}
    assert rowsift.query(source, sql, with_files=regions).item() == 400
    write("regions.csv", "id,region\n1,N\n2,S\n3,N,extra\n4,S\n")
    with pytest.raises(RowsiftError, match="cannot be read, such as line 4"):
        rowsift.query(source, sql, with_files=regions)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rules().replace("customers.csv", "gone.csv"), 'lookups.customers: there is no lookup file "gone.csv"'),
        (rules().replace('"share"', '"shares"'), 'customers.csv has no column "shares". Did you mean "share"'),
        (rules().replace("customer =", "client ="), 'there is no column "client"'),
        (rules().replace('["name", "share"]', '{ amount = "share" }'), 'two columns would be called "amount"'),
    ],
)
def test_a_lookup_that_does_not_fit_stops_the_run(text, words):
    with pytest.raises(RowsiftError, match=words):
        run(ORDERS, text)
    assert not Path("out.jsonl").exists()


def test_a_lookup_that_is_switched_off_brings_nothing_and_needs_no_file():
    Path("customers.csv").unlink()
    more = 'columns.share = { type = "decimal", required = true }\ncolumns.cut.derive = "coalesce(share, 0) * 2"'
    clean, rejected = run(ORDERS, rules(more, ", off = true"))
    assert clean[0] == {"order": "a", "customer": "1", "amount": "200", "cut": 0}
    assert rejected == {}
