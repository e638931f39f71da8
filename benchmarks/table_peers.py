"""The bank, lookup, unpivot and diff jobs, as a competent user of each peer would write them.

    table_peers.py JOB OUT_FOLDER ARGUMENT...

Each writes its rows as JSON lines and prints its counts. It runs in the peers' environment.
"""

import json
import sys
from pathlib import Path


def _write_both(out, clean, rejects):
    clean.write_ndjson(f"{out}/clean.jsonl")
    rejects.write_ndjson(f"{out}/rejects.jsonl")
    return {"clean": clean.height, "rejected": rejects.height}


def _plain_amounts(mix):
    """The expression that leaves `-1234.50` of an amount, with no step that this export does not need."""
    import polars as pl

    amount = pl.col("amount")
    if mix["is_grouped"]:
        amount = amount.str.replace("." if mix["decimal_mark"] == "," else ",", "", literal=True)
    if mix["decimal_mark"] == ",":
        amount = amount.str.replace(",", ".", literal=True)
    match mix["amount_form"]:
        case "-#":
            return amount
        case "-$#":
            return amount.str.replace("$", "", literal=True)
        case "(#)":
            return amount.str.replace("(", "-", literal=True).str.strip_suffix(")")
        case "#-":
            return pl.when(amount.str.ends_with("-")).then("-" + amount.str.strip_suffix("-")).otherwise(amount)
        case with_currency:
            return amount.str.strip_suffix(with_currency.removeprefix("-#"))


def bank(out, source, mix_json):
    """dataframely is told the encoding, the dialect and how dates and amounts are written, which rowsift works out."""
    import dataframely as dy
    import polars as pl

    mix = json.loads(mix_json)
    if mix["encoding"] != "utf-8":
        source = Path(source).read_bytes().decode(mix["encoding"]).encode()
    booked_type = pl.Datetime if "%H" in mix["date_format"] else pl.Date
    text = pl.scan_csv(source, infer_schema=False, separator=mix["delimiter"], null_values=[""])
    typed = text.with_columns(pl.all().str.strip_chars()).with_columns(
        pl.col("booked").str.strptime(booked_type, mix["date_format"], strict=False),
        amount=_plain_amounts(mix).cast(pl.Decimal(18, 2), strict=False),
    )

    class Statement(dy.Schema):
        reference = dy.String(check=lambda column: column.is_first_distinct())
        booked = dy.Date() if booked_type == pl.Date else dy.Datetime()
        payee = dy.String()
        purpose = dy.String(nullable=True)
        kind = dy.String(check=lambda column: column.is_in(["card", "transfer", "debit", "cash"]))
        amount = dy.Decimal(18, 2)

    clean, failure = Statement.filter(typed.collect())
    return _write_both(out, clean, failure.details())


def lookup(out, source, customers):
    import polars as pl

    text = pl.scan_csv(source, infer_schema=False).with_columns(pl.all().str.strip_chars())
    sales = text.with_columns(
        pl.col("id", "customer").cast(pl.Int64, strict=False),
        pl.col("day").str.to_date("%Y-%m-%d", strict=False),
        pl.col("amount").cast(pl.Decimal(18, 2), strict=False),
    )
    joined = sales.join(pl.scan_csv(customers), left_on="customer", right_on="id", how="left", maintain_order="left")
    rows = joined.collect()
    is_clean = pl.all_horizontal(pl.all().is_not_null())
    return _write_both(out, rows.filter(is_clean), rows.filter(~is_clean))


def unpivot(out, source):
    """The rows come out month by month, which is quicker than rowsift's order, record by record."""
    import polars as pl

    wide = pl.scan_csv(source, infer_schema=False).with_columns(pl.all().str.strip_chars())
    long = wide.unpivot(index=["account", "department"], variable_name="month", value_name="amount")
    rows = long.with_columns(pl.col("amount").cast(pl.Decimal(18, 2), strict=False)).collect()
    is_clean = pl.col("amount").is_not_null()
    return _write_both(out, rows.filter(is_clean), rows.filter(~is_clean))


def diff(out, old, new):
    import duckdb

    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    for name, path in (("old", old), ("new", new)):
        database.execute(f"""
            CREATE TEMP VIEW "{name}" AS
            SELECT
                try_cast(trim(id) AS BIGINT) AS id,
                try_cast(trim(day) AS DATE) AS day,
                try_cast(trim(customer) AS BIGINT) AS customer,
                try_cast(trim(amount) AS DECIMAL(18, 2)) AS amount
            FROM read_csv('{path}', all_varchar = true)
        """)
    database.execute("""
        CREATE TEMP TABLE changes AS
        SELECT
            coalesce(a.id, b.id) AS id,
            CASE WHEN a.id IS NULL THEN 'added' WHEN b.id IS NULL THEN 'removed' ELSE 'changed' END AS change,
            a AS before,
            b AS after
        FROM "old" a FULL JOIN "new" b ON a.id = b.id
        WHERE a IS DISTINCT FROM b
    """)
    database.execute(f"COPY (SELECT * FROM changes ORDER BY id) TO '{out}/clean.jsonl' (FORMAT json)")
    return dict(database.execute("SELECT change, count(*) FROM changes GROUP BY change").fetchall())


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (bank, lookup, unpivot, diff)}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
