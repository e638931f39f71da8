"""A query reads only some columns, yet sees the rows and values that an export has."""

import pytest

import rowsift
from rowsift.sources import limits
from tests.support import profile, write

RECORDS = """{"k":"x","day":"03/04/2026","n":{"day":"13/01/2026"}}
{"k":"y","day":"2026-05-06","n":{"day":"14/01/2026"}}
"""


@pytest.mark.parametrize(
    "rules",
    [
        None,
        "columns.k.max_length = 0",
        'columns.k.pattern = "text"',
        'columns.day.type = "date"\ncolumns."n.day" = { type = "date", on_fail = "warn" }',
    ],
)
def test_the_columns_that_a_query_skips_change_nothing(rules):
    source = write("in.jsonl", RECORDS)
    rules = None if rules is None else profile(rules)
    sql = "SELECT day FROM clean"
    assert rowsift.query(source, sql, rules).rows() == rowsift.clean(source, rules).query(sql).rows()


@pytest.mark.parametrize("late", ['"qty":{}', '"n":{}'], ids=["a new key", "a key that held objects"])
def test_a_key_that_comes_late_rejects_the_same_rows(late, monkeypatch):
    monkeypatch.setattr(limits, "FIRST_BLOCK_BYTES", 100)
    monkeypatch.setattr(limits, "BULK_BYTES", 1000)
    early = '{"k":"x","n":{"a":1}}\n' * 9
    lines = ['{"k":"y",' + late.format(value) + "}\n" for value in (*range(200), '"many"')]
    source = write("in.jsonl", early + "".join(lines))
    sql = "SELECT k, count(*) FROM clean GROUP BY k ORDER BY k"
    assert rowsift.query(source, sql).rows() == rowsift.clean(source).query(sql).rows() == [("x", 9), ("y", 200)]


def test_times_finer_than_a_microsecond_keep_their_digits():
    source = write("in.csv", "k,t\na,23:59:59.9999999\nb,8:00\n")
    rules = 'columns.t.type = "time"\n'
    answer = rowsift.query(source, "SELECT t FROM clean ORDER BY t", profile(rules))
    assert answer["t"].to_physical().to_list() == [8 * 3600 * 10**9, 86_399_999_999_900]
    for cutting in ("epoch(t)", "strftime(t, '%f')"):
        [reason] = rowsift.clean(source, profile(f'{rules}columns.x.derive = "{cutting}"')).rejected["_reasons"]
        assert "finer than a microsecond" in reason


@pytest.mark.parametrize(
    ("text", "rules", "sql", "message"),
    [
        ("[]", "", "SELECT * FROM clean", "no records"),
        ("[]", "", "SELECT count(*) FROM CLEAN", "no records"),
        ('[{"a":1,"b c":2}]', 'columns."b c".exclude = true', "SELECT b_c FROM clean", 'excludes the column "b c"'),
        ('[{"a":1,"b":2}]', 'extra_columns = "drop"\ncolumns.a = {}', "SELECT a, b FROM clean", "excludes the column"),
    ],
)
def test_a_query_says_why_a_column_is_not_there(text, rules, sql, message):
    with pytest.raises(rowsift.RowsiftError, match=message):
        rowsift.query(write("in.json", text), sql, profile(rules))
