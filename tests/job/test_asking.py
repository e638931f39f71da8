"""A query reads only some columns, yet sees the rows and values that an export has."""

import pytest

import rowsift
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
    source, rules, sql = write("in.jsonl", RECORDS), rules and profile(rules), "SELECT day FROM clean"
    assert rowsift.query(source, sql, rules).rows() == rowsift.clean(source, rules).query(sql).rows()
