import json

import pytest

import rowsift
from rowsift.profile.frictionless import to_table_schema
from tests.support import profile, write

SCHEMA = {
    "fields": [
        {"name": "id", "type": "integer", "title": "Id"},
        {"name": "day", "type": "date", "format": "%d/%m/%Y", "constraints": {"minimum": "02/01/2026"}},
        {"name": "price", "type": "number", "decimalChar": ",", "constraints": {"maximum": 9.5, "exclusiveMinimum": 0}},
        {"name": "paid", "type": "boolean", "trueValues": ["OK"]},
        {"name": "where", "type": "geopoint", "constraints": {"enum": ["0,0"]}},
    ],
    "missingValues": ["", "?"],
    "primaryKey": "id",
    "foreignKeys": [{"fields": "id"}],
}


def test_a_schema_is_a_profile_and_names_what_it_loses():
    write("in.csv", "id;day;price;paid;where\n1;03/04/2026;1,5;OK;?\n1;?;?;?;?\n;?;?;?;?\n2;01/01/2026;10;?;1,1\n")
    cleaned = rowsift.clean("in.csv", write("schema.json", json.dumps(SCHEMA)))
    assert [str(value) for value in cleaned.clean.row(0)] == ["1", "2026-04-03", "1.5", "True", "None"]
    assert sorted(one.cause.rule for one in cleaned.summary.problems) == ["allowed", "max", "min", "required", "unique"]
    assert "price.constraints.exclusiveMinimum, where.type (geopoint), foreignKeys" in cleaned.summary.notes[0]


@pytest.mark.parametrize(
    "text", ["{}", '{"fields": [1]}', '{"fields": [{"name": 1}]}', '{"fields": [], "primaryKey": "x"}', "{"]
)
def test_other_json_is_refused(text):
    with pytest.raises(rowsift.RowsiftError, match=r"schema\.json"):
        rowsift.load_profile(write("schema.json", text))


def test_a_profile_becomes_a_schema_and_comes_back():
    ours = profile("""
        checks = [{ expr = "n > 0" }]
        keys = [{ columns = ["n", "mail"] }]
        [columns]
        n = { type = "decimal", min = 0.5, scale = 2, nulls = ["-"], decimal_mark = "." }
        mail = { type = "email", required = true, pattern = "a.*", on_fail = { pattern = "warn" } }
        twice = { derive = "n * 2" }
    """)
    text, [lost] = to_table_schema(ours)
    assert json.loads(text)["fields"] == [
        {"name": "n", "type": "number", "missingValues": ["", "-"], "constraints": {"minimum": 0.5}},
        {"name": "mail", "type": "string", "format": "email", "constraints": {"required": True}},
    ]
    assert "n.scale, mail.pattern, the computed column twice, checks" in lost
    back = rowsift.load_profile(write("schema.json", text))
    assert (back.columns[0], back.keys) == (ours.columns[0].with_setting("scale", None), ours.keys)
