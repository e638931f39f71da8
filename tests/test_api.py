"""What the Python functions take, and what they give back."""

import io
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import rowsift
from tests.support import profile, write

TEXT = "id,name\n1,Zoë\n2,Bob\n"
COLUMNS = {"id": [1, 2], "name": ["Zoë", "Bob"]}


@pytest.mark.parametrize(
    "make_source",
    [
        lambda: io.BytesIO(TEXT.encode()),
        lambda: io.StringIO(TEXT),
        lambda: pd.DataFrame(COLUMNS),
        lambda: pa.table(COLUMNS),
        lambda: pl.LazyFrame(COLUMNS),
        lambda: Path().glob("*.csv"),
        lambda: [io.StringIO("id,name\n1,Zoë\n"), pl.DataFrame(COLUMNS).tail(1)],
    ],
    ids=["binary", "text", "pandas", "arrow", "lazy", "paths", "mixed"],
)
def test_every_kind_of_source_gives_the_same_rows(make_source):
    write("in.csv", TEXT)
    assert rowsift.clean(make_source()).clean.to_dict(as_series=False) == COLUMNS
    assert rowsift.query(make_source(), "SELECT sum(id) FROM clean").item() == 3


def test_an_open_file_is_read_as_its_profile_says_and_never_replaced():
    rules = profile('read.delimiter = "|"')
    with Path(write("in.csv", "a,b|c\n1,2|3\n")).open("rb") as file:
        cleaned = rowsift.clean(file, rules)
    assert cleaned.clean.columns == ["a,b", "c"]
    with pytest.raises(rowsift.RowsiftError, match="which this job reads"):
        cleaned.export("in.csv")


@pytest.mark.parametrize("data", [{"in.csv": [1]}, b"in.csv", [{"in.csv": 1}], 7])
def test_other_data_is_never_taken_for_paths(data):
    write("in.csv", TEXT)
    with pytest.raises(rowsift.RowsiftError, match="A source cannot be"):
        rowsift.clean(data)


def test_pandas_is_not_imported_for_other_sources():
    script = """
import sys, polars, rowsift
rowsift.clean(polars.DataFrame({"a": [1]})).clean
sys.exit("pandas" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def typed_frame():
    moments = pl.Series([datetime(2026, 1, 1, 23, 30), datetime(2026, 7, 1), None], dtype=pl.Datetime("ns"))
    return pl.DataFrame(
        {
            "id": pl.Series([1, 2, 3], dtype=pl.Int16),
            "float": [0.1 + 0.2, 2.0, None],
            "zoned": moments.dt.replace_time_zone("America/New_York"),
            "day": [date(2026, 1, 1), None, date(2026, 1, 3)],
            "kind": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
            "tags": [[1], [], [2, 3]],
            "span": [timedelta(1), timedelta(2), None],
            "^note.*$": ["x", "", "z"],
        }
    )


@pytest.mark.parametrize("options", [{}, {"as_text": True}], ids=["suggested", "as text"])
def test_a_typed_frame_comes_back_as_it_was(options):
    assert_frame_equal(rowsift.clean(typed_frame(), **options).clean, typed_frame())


def test_untouched_columns_keep_only_the_clean_rows_of_each_frame():
    frame = typed_frame()
    cleaned = rowsift.clean([frame, frame.reverse()], profile("columns.day.required = true"))
    assert_frame_equal(cleaned.clean, frame[[0, 2, 2, 0]])


def test_a_column_that_a_rule_touches_is_cleaned():
    frame = pl.DataFrame({"spaced": [" a", "b"], "typed": [1, 2], "mapped": [1, 2], "emptied": [1, 22]})
    rules = profile("""
        [columns]
        typed.type = "text"
        mapped.map = { 1 = "one" }
        emptied = { max_length = 1, on_fail = "null" }
    """)
    assert rowsift.clean(frame, rules).clean.rows() == [("a", "1", "one", "1"), ("b", "2", "2", None)]


def test_a_query_keeps_the_limits():
    source = write("in.csv", "id,qty\n1,5\n2,6\n3,x\n")
    rules = profile('columns.qty.type = "integer"\nlimits.max_rejected = 0')
    sql = "SELECT sum(qty) FROM clean"
    with pytest.raises(rowsift.LimitError, match="the limit is 0"):
        rowsift.query(source, sql, rules)
    assert rowsift.query(source, sql, rules, max_rejected=1).item() == 11


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="max_rejects"):
        rowsift.run(write("in.csv", TEXT), max_rejects=0)


def test_a_frame_in_and_frames_out():
    frame = pl.DataFrame({"id": [1, 1, 2], "price": [" 1.50", "2", "x"]})
    rules = profile("""
        columns.id = { type = "integer", unique = true }
        columns.price.type = "decimal"
    """)
    cleaned = rowsift.clean(frame, rules)
    assert cleaned.clean.rows() == [(1, Decimal("1.50"))]
    assert cleaned.rejected["price"].to_list() == ["2", "x"]
    assert cleaned.query("SELECT count(*) FROM rejected").item() == cleaned.summary.counts.rejected == 2


@pytest.mark.parametrize("today", ["2026-01-31", date(2026, 1, 31), datetime(2026, 1, 31, 23, 59)])
def test_today_holds_for_rules_and_queries(today):
    source = write("in.csv", TEXT)
    rules = profile('columns.day.derive = "current_date"')
    sql = "SELECT DISTINCT day, current_date FROM clean"
    expected = [(date(2026, 1, 31), date(2026, 1, 31))]
    assert rowsift.query(source, sql, rules, today=today).rows() == expected
    assert rowsift.clean(source, rules, today=today).query(sql).rows() == expected


def test_a_transformed_or_looked_up_column_is_never_put_back():
    write("names.csv", TEXT)
    rules = profile("""
        lookups.names = { file = "missing.csv", on = ["id"], bring = ["name"] }
        columns.n.transform = "n || '0'"
    """)
    frame = pl.DataFrame({"id": [2, 3, 1], "n": [4, 5, 6]})
    cleaned = rowsift.clean(frame, rules, with_files={"names": Path("names.csv")})
    assert cleaned.clean.rows() == [(2, "40", "Bob"), (1, "60", "Zoë")]


def test_clean_stops_for_a_file_that_is_far_from_the_baseline():
    source = write("in.csv", TEXT)
    rules = profile("baseline.rows = 100000")
    with pytest.raises(rowsift.LimitError, match="100,000"):
        rowsift.clean(source, rules)
    assert rowsift.clean(source, rules, allow_drift=True).export("out.csv").counts.clean == 2


def test_steps_are_suggested_only_when_asked_for():
    source = write("in.csv", "Account,Jan,Feb,Mar,Apr\nRent,1,2,3,4\nPower,5,6,7,8\nWater,2,4,1,3\n")
    assert not rowsift.suggest_profile(source).steps
    assert rowsift.clean(source, rowsift.suggest_profile(source, reshape=True)).clean.height == 12
