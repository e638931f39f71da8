"""The orders job in each peer, as a competent user of that tool would write it.

    peers.py PEER SOURCE OUT_FOLDER [--european] [--text-keys] [--moment FORMAT] [--into DATABASE]

Each trims, lower-cases, types and checks the rows, adds `total`, writes the clean rows and the rejects with their
reasons, and prints both counts. It runs in an environment of its own, which has the packages in peers.txt.
"""

import argparse
import json

CATEGORIES = ["books", "toys", "electronics", "garden", "grocery"]
STATUSES = ["paid", "refunded", "pending"]
EMAIL = r"^[^@\s]+@[^@\s]+\.[^@\s]+$"
ZIP = r"^\d{5}$"


def duckdb(job):
    import duckdb

    columns = ["order_id", "event_time", "email", "category", "quantity", "unit_price", "status", "zip", "note"]
    as_text = ", ".join(f"{name}: 'varchar'" for name in columns)
    source = f"read_json('{job.source}', columns={{{as_text}}})"
    if job.source.endswith(".csv"):
        source = f"read_csv('{job.source}', all_varchar=true)"
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.execute(f"""
        create temp table t as select
          try_cast(trim(order_id) as bigint) order_id, try_cast(trim(event_time) as timestamp) event_time,
          lower(trim(email)) email, lower(trim(category)) category, try_cast(trim(quantity) as bigint) quantity,
          try_cast(trim(unit_price) as decimal(18,2)) unit_price, trim(status) status, trim(zip) zip, trim(note) note
        from {source};
        create temp table bad as select * from (select rowid id, concat_ws(';',
          case when order_id is null then 'order_id' end, case when event_time is null then 'event_time' end,
          case when not regexp_matches(email, '{EMAIL}') then 'email' end,
          case when category not in {tuple(CATEGORIES)} then 'category' end,
          case when quantity is null or quantity < 1 then 'quantity' end,
          case when unit_price is null or unit_price < 0 then 'unit_price' end,
          case when status not in {tuple(STATUSES)} then 'status' end,
          case when not regexp_matches(zip, '{ZIP}') then 'zip' end,
          case when rowid <> first then 'duplicate' end) reason
          from t left join (select order_id, min(rowid) as first from t group by 1 having count(*) > 1)
          using (order_id)) where reason <> ''""")
    queries = {
        "clean": "select *, quantity * unit_price total from t anti join bad on t.rowid = bad.id",
        "rejects": "select * from t join bad on t.rowid = bad.id",
    }
    copies = (f"copy ({query}) to '{job.out}/{name}.jsonl' (format json)" for name, query in queries.items())
    return [db.execute(copy).fetchone()[0] for copy in copies]


def _tidied(job):
    import polars as pl

    raw = pl.scan_csv(job.source, infer_schema=False, separator=";" if job.european else ",")
    price = pl.col("unit_price").str.replace(",", ".", literal=True) if job.european else pl.col("unit_price")
    return raw.with_columns(pl.all().str.strip_chars()).with_columns(
        pl.col("email", "category").str.to_lowercase(),
        pl.col("quantity", *([] if job.text_keys else ["order_id"])).cast(pl.Int64, strict=False),
        price.cast(pl.Decimal(18, 2), strict=False),
        pl.col("event_time").str.to_datetime(job.moment, strict=False),
    )


def _deliver(job, clean, rejects):
    import polars as pl

    clean = clean.with_columns(total=pl.col("quantity") * pl.col("unit_price"))
    rejects.write_ndjson(f"{job.out}/rejects.jsonl")
    if not job.into:
        clean.write_ndjson(f"{job.out}/clean.jsonl")
    elif job.into.startswith("postgresql:"):
        _copy_into_postgresql(job.into, clean)
    else:
        import adbc_driver_sqlite.dbapi

        with adbc_driver_sqlite.dbapi.connect(job.into) as db, db.cursor() as cursor:
            cursor.execute(_TABLE)
            # ADBC cannot write a Decimal.
            cursor.adbc_ingest("orders", clean.cast({pl.Decimal: pl.Float64}).to_arrow(), mode="append")
            db.commit()
    return [clean.height, rejects.height]


_TABLE = """create table orders (order_id bigint not null unique, event_time timestamp not null, email text,
    category text, quantity bigint not null check (quantity >= 1), unit_price numeric not null check (unit_price >= 0),
    status text, zip text, note text, total numeric)"""


def _copy_into_postgresql(url, clean):
    import psycopg

    with psycopg.connect(url) as db, db.cursor() as cursor:
        cursor.execute(_TABLE)
        with cursor.copy("copy orders from stdin (format csv)") as copy:
            for rows in clean.iter_slices(100_000):
                copy.write(rows.write_csv(include_header=False))


def polars(job):
    import polars as pl

    column = pl.col
    checks = {
        "order_id": column("order_id").is_not_null(),
        "duplicate": column("order_id").is_first_distinct(),
        "event_time": column("event_time").is_not_null(),
        "email": column("email").str.contains(EMAIL),
        "category": column("category").is_in(CATEGORIES),
        "quantity": column("quantity") >= 1,
        "unit_price": column("unit_price") >= 0,
        "status": column("status").is_in(STATUSES),
        "zip": column("zip").str.contains(ZIP),
    }
    flags = {f"_{name}": check.fill_null(False) for name, check in checks.items()}
    frame = _tidied(job).with_columns(**flags).collect()
    ok = pl.all_horizontal(*flags)
    failed = [pl.when(~column(flag)).then(pl.lit(flag[1:])) for flag in flags]
    rejects = frame.filter(~ok).with_columns(reason=pl.concat_str(failed, separator=";", ignore_nulls=True))
    return _deliver(job, frame.filter(ok).drop(*flags), rejects.drop(*flags))


def dataframely(job):
    import dataframely as dy

    frame = _tidied(job).collect()
    columns = {name: dy.String(nullable=True) for name in frame.columns} | {
        "order_id": (dy.String if job.text_keys else dy.Int64)(check=lambda column: column.is_first_distinct()),
        "event_time": dy.Datetime(),
        "email": dy.String(regex=EMAIL),
        "category": dy.String(check=lambda column: column.is_in(CATEGORIES)),
        "quantity": dy.Int64(min=1),
        "unit_price": dy.Decimal(18, 2, min=0),
        "status": dy.String(check=lambda column: column.is_in(STATUSES)),
        "zip": dy.String(regex=ZIP),
    }
    clean, failure = type("Orders", (dy.Schema,), columns).filter(frame)
    return _deliver(job, clean, failure.details())


def json_loop(job):
    """Not the orders job: events counted by type."""
    import gzip
    from collections import Counter

    with gzip.open(job.source) as lines:
        print("type,count")
        for kind, count in sorted(Counter(json.loads(line)["type"] for line in lines).items()):
            print(f"{kind},{count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for name in ("peer", "source", "out"):
        parser.add_argument(name)
    parser.add_argument("--european", action="store_true")
    parser.add_argument("--text-keys", action="store_true")
    parser.add_argument("--moment", default="%Y-%m-%dT%H:%M:%S")
    parser.add_argument("--into")
    job = parser.parse_args()
    peers = {peer.__name__: peer for peer in (duckdb, polars, dataframely, json_loop)}
    counts = peers[job.peer](job)
    if counts:
        print(json.dumps(dict(zip(("clean", "rejected"), counts, strict=True))))
