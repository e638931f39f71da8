import pytest

import rowsift
from rowsift import RowsiftError
from tests.support import profile, read_csv, run, write


@pytest.mark.parametrize(
    ("rules", "columns"),
    [
        ("columns.c = {}", ["Order No", "B", "c"]),
        ('columns = { c = {}, b = {}, id = { from = ["order_no"] } }', ["c", "b", "id"]),
        ('extra_columns = "drop"\ncolumns = { c = {}, B = { derive = "1" } }', ["c", "B"]),
        ('names = "snake_case"\ncolumns.c.exclude = true', ["order_no", "b"]),
        ("columns.gone.may_be_absent = true", ["Order No", "B", "c", "gone"]),
        ('columns.d = { derive = "1", off = ["derive"] }', ["Order No", "B", "c"]),
    ],
)
def test_output_columns(rules, columns):
    assert list(run("Order No,B,c\n1,2,3\n", rules)[0][0]) == columns


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("columns.amount = {}", r'no column "amount" \(renamed to "Total Amount"\?\)'),
        ('extra_columns = "fail"\ncolumns.id = {}', 'new columns: "Total Amount"'),
        ("columns.NAME = {}", '"NAME" could be "name" or "Name"'),
        ("columns.id.min = 0", "columns.id: min does not apply to text. Set type"),
        ('columns.id = { type = "integer", max = "lots" }', 'columns.id.max: "lots" is not a value'),
        ('columns.id.derive = "1"', 'two columns would be called "id"'),
        ('columns = { a = { derive = "b" }, b = { derive = "a" } }', "derived from itself"),
        ('columns.x.derive = "idd"', "columns.x.*id"),
        ('columns.x.derive = "id * 2"', "columns.x.derive"),
        ('checks = [{ expr = "id" }]', "not true or false"),
        ('keys = [{ columns = ["idd"] }]', 'Did you mean "id"'),
    ],
)
def test_rules_that_do_not_fit_the_file(rules, words):
    with pytest.raises(RowsiftError, match=words):
        run("id,Total Amount,name,Name\n1,2,x,y\n", rules)


def test_an_empty_json_reply_lacks_no_column():
    assert run("[]", "columns.id.required = true", "in.json") == ([], {})
    with pytest.raises(RowsiftError, match="has no records"):
        run("[]", "", "in.json")


def test_sources_join_by_name_and_each_settles_its_own_conventions():
    write("us.csv", "Day,Price,Only\n03/04/2026,1.250,u\n01/28/2026,2.5,s\n")
    write("de.csv", "preis;day\n1.250;03/04/2026\n2,5;28/01/2026\nx;\n")
    rules = profile('columns.day.type = "date"\ncolumns.price = { type = "decimal", from = ["Preis"] }')
    rowsift.run(["us.csv", "de.csv"], rules, "out.csv")
    assert [tuple(row.values()) for row in read_csv("out.csv")] == [
        ("2026-03-04", "1.250", "u"),
        ("2026-01-28", "2.5", "s"),
        ("2026-04-03", "1250", ""),
        ("2026-01-28", "2.5", ""),
    ]
    [reject] = read_csv("out.rejects.csv")
    assert (reject["_source"], reject["_line"], reject["Price"]) == ("de.csv", "4", "x")
