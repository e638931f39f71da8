from types import SimpleNamespace

import pytest

from rowsift.expressions.names import rename_column
from rowsift.pipeline.plan import ColumnPlan
from rowsift.profile import Column
from rowsift.session import Document, editing
from tests.support import profile

RULES = """
order = ["{name}", "id"]
checks = [{{ expr = '{sql} > 0' }}]
table_checks = [{{ expr = 'sum({sql}) > 0' }}]
keys = [{{ columns = ["id", "{name}"], keep = "last", order_by = "{name}" }}]
lookups.rates = {{ file = "rates.csv", on = {{ "{name}" = "qty" }}, bring = ["rate"] }}
layouts.uk = {{ has = ["Units"], columns."{name}" = {{ from = [{old_header}"Units"] }} }}
baseline = {{ rows = 100, columns."{name}".size = 5 }}

[columns]
"{name}" = {{ transform = 'trim({sql})', from = [{old_header}"Count"] }}
total = {{ running_total_of = "{name}" }}
twice = {{ derive = '{sql} * 2', off = ["derive"] }}
"""


def renamed(rules, names, old, new):
    plan = SimpleNamespace(positions=names, column=lambda name: ColumnPlan(Column(name)))
    result = SimpleNamespace(document=Document(rules), plan=plan)
    return editing.rename(result, old, new)


def test_every_key_that_names_a_column_follows_it():
    before = profile(RULES.format(name="qty", sql="QTY", old_header=""))
    after = profile(RULES.format(name="How many", sql='"How many"', old_header='"qty", '))
    assert renamed(before, ["id", "qty", "total", "twice", "rate"], "qty", "How many") == after


def test_a_column_from_a_lookup_is_brought_under_its_new_name():
    before = profile('lookups.rates = { file = "rates.csv", on = ["id"], bring = ["rate"] }')
    after = renamed(before, ["id", "rate"], "rate", "price")
    assert after.lookups[0].bring == {"price": "rate"}
    assert not after.column("price").settings


@pytest.mark.parametrize(
    ("old", "sql", "expected"),
    [
        ("date", "date > DATE '2026-01-01' AND date(x) = x::date", "\"N\" > DATE '2026-01-01' AND date(x) = x::date"),
        ("day", "extract(day FROM day + INTERVAL 1 DAY)", 'extract(day FROM "N" + INTERVAL 1 DAY)'),
        ("end", "CASE WHEN end > 0 THEN end END", 'CASE WHEN "N" > 0 THEN "N" END'),
        ("actor.login", "actor.login || login || 'actor.login'", "\"N\" || login || 'actor.login'"),
        ("login", "actor.login || login", 'actor.login || "N"'),
        ("a", "a + A", '"N" + A'),
    ],
)
def test_only_the_column_itself_is_renamed_in_sql(old, sql, expected):
    assert rename_column(sql, ["date", "day", "end", "actor.login", "login", "a", "A", "x"], old, "N") == expected
