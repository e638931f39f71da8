"""Small tables, and ways to send them."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from rowsift.batches import Batch, Cells, Field, OutputSchema
from rowsift.sinks import Destination, open_sink

FILE_EXTENSIONS = ["jsonl", "json", "csv", "tsv", "parquet", "xlsx", "db"]
TEXT = pl.String()
INTEGER = pl.Int64()
DECIMAL = pl.Decimal(38, 2)


@dataclass
class Table:
    output_schema: OutputSchema
    columns: tuple[Cells, ...]

    def batches(self, size=1000):
        """The rows in batches. The first is line 2 of in.csv."""
        height = len(self.columns[0].values)
        for start in range(0, height, size):
            rows = pl.int_range(start, min(start + size, height), eager=True)
            yield Batch(tuple(cells.take(rows) for cells in self.columns), "in.csv", rows + 2)


def column(name, values, dtype=None, **facts):
    """A field and its cells. Decimals and zoned times are given as their spelling."""
    if isinstance(dtype, pl.Decimal):
        text = pl.Series(values, dtype=pl.String)
        scale = max([dtype.scale, *(len(value.partition(".")[2]) for value in values if value)])
        cells = Cells(text.cast(pl.Decimal(38, scale)), text)
    elif isinstance(dtype, pl.Datetime) and dtype.time_zone:
        text = pl.Series(values, dtype=pl.String)
        cells = Cells(text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%:z", time_unit="us"), text)
    else:
        cells = Cells(pl.Series(values, dtype=dtype))
    return Field(name, cells.values.dtype if dtype is None else dtype, **facts), cells


def table(*columns, keys=()):
    fields, cells = zip(*columns, strict=True)
    return Table(OutputSchema(fields, keys), cells)


def people(*pairs):
    """A table of ids and names, with the id as its key."""
    ids = column("id", [number for number, _ in pairs], INTEGER)
    names = column("name", [name for _, name in pairs], TEXT)
    return table(ids, names, keys=(("id",),))


def export(target, rows, size=1000, **options):
    """Write the table in batches of that size, and return the notes."""
    with open_sink(Destination(str(target), **options), rows.output_schema) as sink:
        for batch in rows.batches(size):
            sink.write(batch)
        sink.finish()
        sink.commit()
    return sink.notes


@dataclass
class Database:
    target: str
    execute: Callable

    def rows(self, sql="SELECT * FROM t ORDER BY 1"):
        return self.execute(sql).fetchall()

    def load(self, rows, if_exists="fail", size=1000, table="t"):
        return export(self.target, rows, size, table=table, if_exists=if_exists)

    def open(self, rows, if_exists="fail"):
        return open_sink(Destination(self.target, "t", if_exists), rows.output_schema)
