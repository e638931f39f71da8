"""Parquet files, and frames from Python."""

import io
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowsift
from rowsift.errors import RowsiftError
from rowsift.sources.frames import frame_source, is_frame

COLUMNS = {
    "*": ([1, None], ["1", None]),
    "float": ([1e-7, 2.0], ["0.0000001", "2"]),
    "large": ([1e21, float("nan")], ["1000000000000000000000", "NaN"]),
    "decimal": ([Decimal("0.10"), None], ["0.10", None]),
    "text": ([" a", ""], [" a", None]),
    "flag": ([True, False], ["true", "false"]),
    "day": ([date(2026, 3, 4), None], ["2026-03-04", None]),
    "moment": (
        [datetime(2026, 3, 4, 8), datetime(2026, 3, 4, 8, 0, 0, 5000)],
        ["2026-03-04T08:00:00", "2026-03-04T08:00:00.005"],
    ),
    "zoned": ([datetime(2026, 3, 4, tzinfo=UTC), None], ["2026-03-04T00:00:00+00:00", None]),
    "time": ([time(8, 30), None], ["08:30:00", None]),
    "list": ([[Decimal("1.50")], []], ["[1.50]", "[]"]),
    "bytes": ([b"a", b"\xff"], ["a", "0xff"]),
}
AN_ID = uuid.UUID("7d3f1a52-9c04-4b6e-8a11-52e0c7b9d301")
AT_OFFSET = pa.timestamp("ms", "-03:30")


def columns_of(table):
    return {name: [row[position] for row in table.rows] for position, name in enumerate(table.names)}


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def test_frames_and_parquet_spell_values_alike(read, read_source):
    frame = pl.DataFrame({name: values for name, (values, _) in COLUMNS.items()} | {"who": [{"id": 1}, None]})
    file = io.BytesIO()
    frame.write_parquet(file)
    tables = [read_source(frame_source(data)) for data in (frame, frame.lazy(), frame.to_arrow())]
    for table in [*tables, read(file.getvalue(), "r[1].bin")]:
        assert columns_of(table) == {name: texts for name, (_, texts) in COLUMNS.items()} | {"who.id": ["1", None]}
        assert table.lines == [1, 2]


@pytest.mark.parametrize(
    ("value", "arrow_type", "text"),
    [
        (AN_ID.bytes, pa.uuid(), str(AN_ID)),
        ('{"a":1}', pa.json_(), '{"a":1}'),
        (0, AT_OFFSET, "1969-12-31T20:30:00-03:30"),
        (Decimal("1.5"), pa.decimal256(76, 38), "1.5"),
        (Decimal(10**50), pa.decimal256(60, 0), str(10**50)),
        ([1_000_000_001], pa.list_(pa.timestamp("ns")), '["1970-01-01T00:00:01.000000001"]'),
        ([1], pa.list_(pa.time64("ns")), '["00:00:00.000000001"]'),
        ([1.5, float("-inf"), float("nan"), None], pa.list_(pa.float64()), '[1.5,"-Infinity","NaN",null]'),
        ([{"at": 0}, None], pa.list_(pa.struct({"at": AT_OFFSET})), '[{"at":"1969-12-31T20:30:00-03:30"},null]'),
        ([("a", 1)], pa.map_(pa.string(), pa.timestamp("ns")), '{"a":"1970-01-01T00:00:00.000000001"}'),
        ([("a", Decimal("1.5"))], pa.map_(pa.string(), pa.decimal256(76, 38)), '{"a":"1.5"}'),
        ([[1], [], None], pa.list_(pa.list_(pa.int8())), "[[1],[],null]"),
    ],
)
def test_types_that_polars_would_garble(read, read_source, value, arrow_type, text):
    columns = {"v": pa.array([value, None, value], arrow_type)}
    assert read(parquet(columns)).rows == [[text], [None], [text]]
    assert read_source(frame_source(pa.table(columns)[1:])).rows == [[None], [text]]


def test_spark_timestamps_keep_their_year_and_their_nanoseconds(read):
    columns = {
        "far": pa.array([datetime(9999, 12, 31), datetime(1, 1, 1)]),
        "fine": pa.array([1_000_000_001, None], pa.timestamp("ns")),
    }
    assert columns_of(read(parquet(columns, use_deprecated_int96_timestamps=True))) == {
        "far": ["9999-12-31T00:00:00", "0001-01-01T00:00:00"],
        "fine": ["1970-01-01T00:00:01.000000001", None],
    }


def test_intervals(read, tmp_path):
    query = "SELECT INTERVAL '1 month 17 days 1.5 seconds' AS span, [INTERVAL '0 days'] AS spans"
    duckdb.sql(query).write_parquet(str(tmp_path / "made.parquet"))
    assert read((tmp_path / "made.parquet").read_bytes()).rows == [["P1M17DT1.5S", '["P0D"]']]


def test_only_wanted_columns_are_read(read):
    content = parquet({"a": [1], "b": [{"c": 2}], "d": [3]})
    assert columns_of(read(content, wanted={"d", "b.c"})) == {"b.c": ["2"], "d": ["3"]}


@pytest.mark.parametrize("name", ["^a$", "*", "^.*$"])
def test_a_column_named_like_a_pattern(tmp_path, name):
    frame = pl.DataFrame({"id": [1, 2], name: [3, 4], "in": [{name: "x"}, {name: "y"}]})
    frame.write_parquet(tmp_path / "in.parquet")
    expected = {"id": [1, 2], name: [3, 4], f"in.{name}": ["x", "y"]}
    for source in (frame, tmp_path / "in.parquet"):
        assert rowsift.clean(source).clean.to_dict(as_series=False) == expected


def test_a_pandas_frame_with_mixed_values_repeated_names_and_an_index(read_source):
    frame = pd.DataFrame([[1, 1.5, "x"], ["n/a", None, None]], columns=["a", "a", 7], index=pd.Index([4, 5], name="id"))
    assert is_frame(frame)
    assert not is_frame(["orders.csv"])
    assert columns_of(read_source(frame_source(frame))) == {
        "id": ["4", "5"],
        "a": ["1", "n/a"],
        "a_2": ["1.5", None],
        "7": ["x", None],
    }


def test_a_frame_gives_its_columns_back_as_they_were():
    source = frame_source(pl.DataFrame({"n": pl.Series([1], dtype=pl.UInt8), "who": [{"born": date(2000, 1, 2)}]}))
    assert source.stored_column("n").dtype == pl.UInt8
    assert source.stored_column("who.born").to_list() == [date(2000, 1, 2)]
    assert source.stored_column("other") is None


def test_an_empty_frame_keeps_its_names(read, read_source):
    assert read_source(frame_source(pl.DataFrame(schema={"a": pl.Int64}))).names == ["a"]
    assert read_source(frame_source(pl.DataFrame())).names == []
    assert read(parquet({"a": pa.array([], pa.int8())})).names == ["a"]


def test_a_frame_that_fails_is_an_error_of_ours(read_source):
    with pytest.raises(RowsiftError, match="cannot read frame"):
        read_source(frame_source(pl.LazyFrame({"a": ["x"]}).cast(pl.Int64)))


def test_moments_at_the_ends_of_time_and_in_odd_zones(read_source):
    frame = pl.DataFrame(
        {
            "day": pl.Series([0, 2**31 - 1], dtype=pl.Int32).cast(pl.Date),
            "at": pl.Series([0, -(2**63) + 1]).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Africa/Monrovia"),
        }
    )
    near, far = read_source(frame_source(frame)).rows
    assert near == ["1970-01-01", "1970-01-01T00:00:00+00:00"]
    assert all(cell.startswith("off the calendar") for cell in far)
