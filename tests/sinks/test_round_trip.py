"""Every destination gives every value back, to a reader that shares no code with it."""

import csv
import json
import random
import re
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

import rowsift
from rowsift.batches import Batch
from rowsift.sinks import Destination, open_sink
from rowsift.structs import replace
from tests.sinks.support import DECIMAL, FILE_EXTENSIONS, INTEGER, TEXT, column, export, table
from tests.support import write

PIECES = [*"ab \"'\\,;\t\r\n\x01\x1b\x7f{}<&>%=é😀\u2028\ufeff\uffff", "\\.", "\\N", "null", "007", "_x0041", "_", "{}"]
SEEDS = range(4)


def random_table(seed, height=40, nul="\0"):
    chance = random.Random(seed)

    def some(make):
        null_share = chance.choice([0, 0.3])
        return [None if chance.random() < null_share else make() for _ in range(height)]

    def whole(most_digits):
        return chance.choice([-1, 1]) * chance.randrange(1, 10 ** chance.randint(1, most_digits))

    def moment():
        exact = datetime(1, 1, 2) + timedelta(microseconds=chance.randrange(9990 * 365 * 86_400_000_000))
        return exact.replace(microsecond=chance.choice([0, exact.microsecond // 1000 * 1000, exact.microsecond]))

    def zoned():
        return moment().replace(tzinfo=timezone(timedelta(minutes=chance.randrange(-720, 720, 30)))).isoformat()

    return table(
        column("*", some(lambda: "".join(chance.choices([*PIECES, nul], k=chance.randint(1, 5)))), TEXT),
        column("^a.*$", some(lambda: chance.choice(["plain", "words"])), TEXT),
        column('say "{hi}", {}\'', some(lambda: whole(18)), INTEGER),
        column("select", some(lambda: f"{Decimal(whole(24)).scaleb(-chance.randint(0, 6)):f}"), pl.Decimal(38, 6)),
        column("100%s", some(lambda: f"{Decimal(whole(6)).scaleb(-2):f}"), DECIMAL, fixed_scale=True),
        column("0", some(lambda: chance.uniform(-1, 1) * 10 ** chance.randint(-30, 30)), pl.Float64()),
        column("é\n", some(lambda: chance.random() < 0.5), pl.Boolean()),
        column("date", some(lambda: moment().date()), pl.Date()),
        column("naive", some(moment), pl.Datetime("us")),
        column("zoned", some(zoned), pl.Datetime("us", "UTC")),
        column("time", some(lambda: moment().time()), pl.Time()),
        column("json", some(lambda: json.dumps([chance.choice(PIECES), 15])), TEXT, is_json=True),
    )


def read_json(path):
    text = path.read_bytes().decode()
    if path.suffix == ".json":
        rows = json.loads(text, parse_float=str)
    else:
        rows = [json.loads(line, parse_float=str) for line in text.split("\n")[:-1]]
    return list(rows[0]), [list(row.values()) for row in rows]


def read_delimited(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        names, *rows = csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t", strict=True)
    return names, [[cell if cell else None for cell in row] for row in rows]


def read_parquet(path):
    frame = pl.read_parquet(path)
    return frame.columns, frame.rows()


def read_xlsx(path):
    def decoded(value):  # openpyxl leaves this step of the standard out.
        is_text = isinstance(value, str)
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), value) if is_text else value

    names, *rows = ([decoded(value) for value in row] for row in openpyxl.load_workbook(path).active.values)
    return names, rows


def read_cursor(cursor):
    return [entry[0] for entry in cursor.description], cursor.fetchall()


def read_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        return read_cursor(connection.execute("SELECT * FROM rows"))


READER = {
    "jsonl": read_json,
    "json": read_json,
    "csv": read_delimited,
    "tsv": read_delimited,
    "parquet": read_parquet,
    "xlsx": read_xlsx,
    "db": read_sqlite,
}


def understood(field, value):
    """A value that any reader gave, in one Python type for each of our types."""
    if value is None:
        return None
    if field.is_json:
        return json.loads(value) if isinstance(value, str) else value
    if field.dtype == pl.Boolean:
        return {"true": True, "false": False}.get(value, value)
    if field.dtype.is_numeric():
        return Decimal(str(value))
    if field.dtype == pl.Date and isinstance(value, datetime):
        return value.date()
    parsed_as = {pl.Date: date, pl.Datetime: datetime, pl.Time: time}.get(type(field.dtype))
    return parsed_as.fromisoformat(value) if parsed_as and isinstance(value, str) else value


def assert_same(rows, names, read):
    assert names == [field.name for field in rows.output_schema.fields]
    for field, cells, values in zip(rows.output_schema.fields, rows.columns, zip(*read, strict=True), strict=True):
        assert [understood(field, value) for value in values] == [understood(field, value) for value in cells.values]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("extension", FILE_EXTENSIONS)
def test_a_file_gives_every_value_back(tmp_path, extension, seed):
    rows = random_table(seed)
    path = tmp_path / f"out.{extension}"
    export(path, rows, size=17, verbatim=True)
    assert_same(rows, *READER[extension](path))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_database_gives_every_value_back(database, seed):
    rows = random_table(seed, nul="")
    for mode in ("fail", "replace"):
        database.load(rows, mode, size=17)
        assert_same(rows, *read_cursor(database.execute("SELECT * FROM t")))
    database.execute("DELETE FROM t")
    database.load(rows, "append")
    assert_same(rows, *read_cursor(database.execute("SELECT * FROM t")))


@pytest.mark.parametrize("extension", FILE_EXTENSIONS)
def test_bytes_depend_on_neither_batches_nor_the_clock(tmp_path, monkeypatch, extension):
    monkeypatch.setattr("rowsift.sinks.parquet._CELLS_PER_GROUP", 100)
    rows = random_table(9, height=30)
    written = set()
    for size in (1, 13, 1000):
        monkeypatch.setattr("time.time", lambda size=size: 1e9 + size * 86_400)
        export(tmp_path / f"{size}.{extension}", rows, size)
        written.add((tmp_path / f"{size}.{extension}").read_bytes())
    assert len(written) == 1


@pytest.mark.parametrize("extension", FILE_EXTENSIONS)
def test_only_kept_rows_are_written(tmp_path, extension):
    rows = random_table(5)
    path = tmp_path / f"out.{extension}"
    keep = pl.Series([row % 3 == 1 for row in range(40)])
    with open_sink(Destination(str(path), verbatim=True), rows.output_schema) as sink:
        sink.write(Batch(rows.columns, keep=keep & False))
        sink.write(Batch(rows.columns, keep=keep))
        sink.commit()
    kept = replace(rows, columns=tuple(cells.take(keep.arg_true()) for cells in rows.columns))
    assert_same(kept, *READER[extension](path))


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "xlsx", "db"])
def test_no_rows_leave_the_header(tmp_path, extension):
    rows = random_table(0, height=0)
    path = tmp_path / f"out.{extension}"
    export(path, rows)
    assert READER[extension](path) == ([field.name for field in rows.output_schema.fields], [])


@pytest.mark.parametrize("extension", ["jsonl", "json", "csv", "tsv", "parquet", "xlsx"])
def test_files_hold_names_that_databases_cannot(tmp_path, extension):
    rows = table(*(column(name, [1]) for name in ("\ufeffa", "a", "A", "x" * 300, "\0")))
    path = tmp_path / f"o.{extension}"
    export(path, rows)
    assert_same(rows, *READER[extension](path))


def test_parquet_keeps_one_schema_when_a_decimal_gains_a_place():
    profile = write("rules.toml", "version = 1\n[columns.price]\ntype = 'decimal'\nmin_scale = 2")
    for price in ("1.50", "0.125"):
        rowsift.run(write("prices.csv", f"id,price\n1,{price}\n"), profile, "out.parquet")
        prices = pl.read_parquet("out.parquet")["price"]
        assert prices.dtype == pl.Decimal(38, 4)
        assert prices[0] == Decimal(price)
