import json
import random
from pathlib import Path

import pytest

import rowsift
from rowsift.compare import Side, compare
from rowsift.sources import limits
from tests.support import SAMPLES, command, open_session, profile, read_csv, write, write_csv

RULES = """
columns.id = { type = "integer", unique = true }
columns.amount.type = "decimal"
"""
PRICES = SAMPLES / "prices"


def diff(old, new, rules=RULES, **options):
    return rowsift.diff(write("old.csv", old), write("new.csv", new), rules and profile(rules), **options)


def listed(comparison):
    return comparison.changes.drop("_source", "_line", "_reasons").rows()


def test_the_sample_by_command():
    arguments = (PRICES / "january.csv", PRICES / "february.csv", "-p", PRICES / "prices.toml")
    counts = json.loads(command("diff", *arguments, "-o", "changes.csv", "--json").stdout)
    assert counts.items() >= {"added": 1, "removed": 1, "changed": 1, "unchanged": 3, "rejected": 1}.items()
    assert [list(row.values())[:5] for row in read_csv("changes.csv")] == [
        ["A-100", "changed", "Price", "24.50", "26.00"],
        ["A-100", "changed", "Valid from", "2026-01-15", "2026-02-01"],
        ["A-103", "rejected", "", "", ""],
        ["A-106", "added", "", "", ""],
        ["A-105", "removed", "", "", ""],
    ]


def test_the_command_never_replaces_a_side():
    old = write("old.csv", "id,n\n1,2\n")
    command("diff", old, write("new.csv", "id,n\n1,3\n"), "--key", "id", "-o", old, status=1)
    assert Path(old).read_text() == "id,n\n1,2\n"


@pytest.mark.parametrize(
    ("kind", "before", "same", "other"),
    [
        ("decimal", "1.5", "1.500", "1.501"),
        ("datetime", "2026-01-31T08:00:00Z", "2026-01-31T09:00:00+01:00", "2026-01-31T08:00:00+01:00"),
        ("boolean", "true", "yes", "false"),
        ("text", "a", " a ", ""),
    ],
)
def test_values_are_compared_and_shown_in_their_own_spelling(kind, before, same, other):
    rules = f'columns.v.type = "{kind}"'
    comparison = diff(f"id,v\na,{before}\nb,{before}\n", f"id,v\na,{same}\nb,{other}\n", rules, key="id")
    assert listed(comparison) == [("b", "changed", "v", before, other if other else None)]


def test_a_rejected_row_is_never_added_or_removed():
    old = "id,amount\n1,x\n2,5\n3,5\n4,5\n5,5\n"
    comparison = diff(old, "id,amount\n1,5\n2,x\n3,5\n3,6\nfour,5\n,5\n5,5\n6,5,5\n")
    assert comparison.changes.select("id", "_change", "_source", "_line").rows() == [
        (2, "rejected", "new.csv", 3),
        (3, "rejected", "new.csv", 5),
        (None, "rejected", "new.csv", 6),
        (None, "rejected", "new.csv", 7),
        (None, "rejected", "new.csv", 9),
        (1, "rejected", "old.csv", 2),
        (4, "removed", "old.csv", 5),
    ]
    assert comparison.changes["_reasons"].null_count() == 1
    assert comparison.without_key == 3
    assert str(comparison.counts) == "0 added, 1 removed, 0 changed, 1 unchanged, 6 rejected"


def test_totals_places_excluded_columns_and_limits_make_no_difference():
    rules = f"""{RULES}
        columns.secret.exclude = true
        columns.place.derive = "_line"
        columns.later.derive = "place + 1"
        limits.min_rows = 100
    """
    old = "id,amount,secret\n1,5,a\n2,6,a\n3,7,a\nTotal,18,\n"
    comparison = diff(old, "id,amount,secret\n3,7,b\n1,5,b\n2,6,b\n", rules)
    assert listed(comparison) == []
    assert comparison.counts.unchanged == 3


def test_with_no_profile_columns_on_one_side_are_named():
    comparison = diff("id,price,gone\n1,1.50,a\n2,2,b\n", "id,price,fresh\n1,1.5,a\n2,3,b\n", rules=None, key="ID")
    assert listed(comparison) == [(2, "changed", "price", "2", "3")]
    assert comparison.only_in_old == ("gone",)
    assert comparison.only_in_new == ("fresh",)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ((), "no key.*--key"),
        ("shop", 'repeats in new.csv: shop = "a" is on lines 2, 4'),
        ("shpo", 'Did you mean "shop"'),
        ("secret", "left out of the output"),
    ],
)
def test_a_key_that_will_not_do_says_why(key, message):
    with pytest.raises(rowsift.RowsiftError, match=message):
        diff("shop,secret\na,x\n", "shop,secret\na,x\nb,y\na,z\n", "columns.secret.exclude = true", key=key)


def test_streamed_and_held_tables_agree_with_plain_dicts_across_block_edges(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 200)
    monkeypatch.setattr(limits, "FIRST_BLOCK_BYTES", 200)
    rng = random.Random(1)
    keys = [(shop, str(day)) for shop in "abcdefgh" for day in range(10)]
    old, new = ({key: rng.randrange(2) for key in rng.sample(keys, 60)} for _ in range(2))
    for name, table in (("old.csv", old), ("new.csv", new)):
        write_csv(name, [("shop", "day", "n"), *((*key, value) for key, value in table.items())])
    expected = dict.fromkeys(new.keys() - old, "added") | dict.fromkeys(old.keys() - new, "removed")
    expected |= {key: "changed" for key in old.keys() & new if old[key] != new[key]}

    rules = 'columns.n.type = "integer"\nkeys = [{ columns = ["shop", "day"] }]'
    streamed = rowsift.diff("old.csv", "new.csv", profile(rules))
    assert {(shop, day): change for shop, day, change, *_ in streamed.changes.rows()} == expected
    results = [open_session(name, rules=rules).evaluate() for name in ("old.csv", "new.csv")]
    held = compare(*(Side.of(result.plan, result.blocks) for result in results))
    assert held.changes.equals(streamed.changes)
