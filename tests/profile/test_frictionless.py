import json

import pytest

import rowsift
from rowsift.profile.frictionless import to_table_schema
from tests.support import profile, read_csv, write, write_csv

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


def load(schema):
    return rowsift.load_profile(write("schema.json", json.dumps(schema)))


def one_field(field):
    return load({"fields": [{"name": "v", **field}]})


def test_a_schema_is_a_profile_and_names_what_it_loses():
    write("in.csv", "id;day;price;paid;where\n1;03/04/2026;1,5;OK;?\n1;?;?;?;?\n;?;?;?;?\n2;01/01/2026;10;?;1,1\n")
    cleaned = rowsift.clean("in.csv", load(SCHEMA))
    assert [str(value) for value in cleaned.clean.row(0)] == ["1", "2026-04-03", "1.5", "True", "None"]
    failed_rules = sorted(problem.cause.rule for problem in cleaned.summary.problems)
    assert failed_rules == ["allowed", "max", "min", "required", "unique"]
    assert "price.constraints.exclusiveMinimum, where.type (geopoint), foreignKeys" in cleaned.summary.notes[0]


@pytest.mark.parametrize(
    ("field", "outcomes"),
    [
        ({"type": "date", "format": "%d/%m/%y"}, {"01/02/68": "2068-02-01", "01/02/69": "1969-02-01"}),
        ({"type": "datetime"}, {"2026-01-31T08:00:00Z": "2026-01-31T08:00:00Z", "31/01/2026 08:00": None}),
        (
            {"type": "number", "bareNumber": False},
            {"95%": "95", "EUR 1.5": "1.5", "-$5": "-5", "$-6": "-6", "(7 kg)": None, "(8)": "-8", "Rs. 9": "9"},
        ),
        ({"type": "integer", "bareNumber": False}, {"95%": "95", "#12": "12", "1.5 kg": None, "many": None}),
        ({"type": "number", "groupChar": "_", "decimalChar": "·"}, {"1_000·5": "1000.5"}),
        ({"type": "number", "decimalChar": ",", "constraints": {"minimum": "1,5"}}, {"1,6": "1.6", "1,4": None}),
        ({"type": "boolean", "trueValues": ["2"], "falseValues": ["1"]}, {"2": "true", "1": "false"}),
        ({"type": "array"}, {"[1]": "[1]", '{"a":1}': None, "1": None}),
        ({"type": "integer", "categories": [{"value": 1, "label": "one"}]}, {"1": "1", "2": None}),
    ],
)
def test_values_are_read_as_the_standard_says(field, outcomes):
    source = write_csv("in.csv", [("given", "v"), *((f"={cell}", cell) for cell in outcomes)])
    rowsift.run(source, one_field(field), "out.csv", verbatim=True, read={"header_line": 1})
    clean = {row["given"][1:]: row["v"] for row in read_csv("out.csv")}
    assert clean == {cell: value for cell, value in outcomes.items() if value is not None}


@pytest.mark.parametrize(
    ("field", "named"),
    [
        ({"type": "array", "constraints": {"minLength": 2}}, "v.constraints.minLength"),
        ({"type": "object", "constraints": {"jsonSchema": {"type": "object"}}}, "v.constraints.jsonSchema"),
        ({"type": "yearmonth", "constraints": {"minimum": "2026-01"}}, "v.type (yearmonth), v.constraints.minimum"),
        ({"type": "string", "format": "uuid"}, "v.format (uuid)"),
        ({"type": "string", "constraints": {"pattern": "[a-z-[aeiou]]"}}, "v.constraints.pattern"),
        ({"type": "string", "constraints": {"pattern": r"\i\c*"}}, "v.constraints.pattern"),
        ({"type": "datetime", "format": "%c"}, "v.format (%c)"),
        ({"missingValues": []}, "v.missingValues"),
        ({"notInvented": 0}, "v.notInvented"),
    ],
)
def test_what_is_not_checked_is_named(field, named):
    [warning] = one_field(field).warnings
    assert named in warning


@pytest.mark.parametrize(
    ("match", "headers_that_load"),
    [("equal", ["a,b"]), ("subset", ["a,b", "a,b,c"]), ("superset", ["a,b", "a"])],
)
def test_fields_match(match, headers_that_load):
    rules = load({"fields": [{"name": "a"}, {"name": "b"}], "fieldsMatch": match})
    for header in ("a,b", "a", "a,b,c"):
        source = write("in.csv", f"{header}\n{header.upper()}x\n")
        if header in headers_that_load:
            assert rowsift.run(source, rules).counts.clean == 1
        else:
            with pytest.raises(rowsift.RowsiftError):
                rowsift.run(source, rules)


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
        day = { type = "date", formats = ["%d/%m/%y"], first_year = 1969, min = "2026-01-31" }
        twice = { derive = "n * 2" }
    """)
    text, [lost] = to_table_schema(ours)
    assert json.loads(text)["fields"] == [
        {"name": "n", "type": "number", "groupChar": ",", "missingValues": ["", "-"], "constraints": {"minimum": 0.5}},
        {"name": "mail", "type": "string", "format": "email", "constraints": {"required": True}},
        {"name": "day", "type": "date", "format": "%d/%m/%y", "constraints": {"minimum": "31/01/26"}},
    ]
    assert lost.endswith(": n.scale, mail.pattern, the computed column twice, checks.")

    back = load(json.loads(text))
    assert back.column("n") == ours.column("n").with_setting("scale", None)
    assert back.column("day") == ours.column("day")
    assert back.keys == ours.keys


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ('columns.v = { type = "date", day_first = false }', "v.day_first"),
        ('columns.v = { type = "date", formats = ["%d/%m/%y"] }', "v.first_year"),
        ('columns.v = { type = "date", formats = ["%-d/%-m/%Y"] }', "v.formats"),
        ('columns.v = { type = "integer", on_fail = "null" }', "v.on_fail.type"),
        ('columns.v.type = "json"', "v.type (json)"),
        ('columns.v.transform = "upper(v)"', "v.transform"),
        ("trim = false", "trim"),
        ('order = ["v"]', "order"),
        ('table_checks = [{ expr = "count(*) > 1" }]', "table_checks"),
    ],
)
def test_what_a_schema_cannot_say_is_named(rules, named):
    _, [lost] = to_table_schema(profile(rules))
    assert lost.endswith(f": {named}.")


def test_a_boolean_keeps_its_words():
    text, lost = to_table_schema(profile('columns.v = { type = "boolean", map = { OK = "true" } }'))
    [field] = json.loads(text)["fields"]
    assert {"OK", "yes", "TRUE"} <= set(field["trueValues"])
    assert "No" in field["falseValues"]
    assert not lost
