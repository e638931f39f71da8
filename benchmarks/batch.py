"""Whole jobs from the command line, against the same job in each peer."""

import json
from pathlib import Path

from benchmarks import workloads
from benchmarks.measuring import OUT, ROWSIFT, Run, empty_output, peer, row, side_by_side, table
from tests.postgres import running_server, server_programs

_HEADINGS = ("Work", "Rows", "rowsift", "Peer", "Peer's time", "Ratio", "Peak memory, ours / theirs")
_EVENTS_PROFILE = Path(__file__).parent.parent / "sample_data/events/events.toml"


def _report(work: str, size: str, runs: dict[str, Run]) -> None:
    ours = runs.pop("rowsift")
    for name, theirs in runs.items():
        ratio, memory = theirs.seconds / ours.seconds, f"{ours.gigabytes:.2f} / {theirs.gigabytes:.2f} GB"
        row(work, size, f"{ours.seconds:.2f} s", name, f"{theirs.seconds:.2f} s", f"{ratio:.2f}x", memory)
    if not runs:
        row(work, size, f"{ours.seconds:.2f} s", "none", "", "", f"{ours.gigabytes:.2f} GB")


def _orders(name, rows, peers, options, *, work=None, into=None, before=empty_output):
    shape = workloads.SHAPES[name]
    source, profile, truth = workloads.orders(name, rows, options.seed)
    flags = ["--moment", shape.moment, *["--european"] * shape.european, *["--text-keys"] * shape.text_keys]
    ours = [ROWSIFT, "run", source, "-p", profile, "-o", into or OUT / "clean.jsonl", "--table", "orders", "--json"]
    commands = {"rowsift": [*ours, "--rejects", OUT / "rejects.jsonl"]}
    commands |= {one: peer(one, source, *flags, *(["--into", into] if into else [])) for one in peers}
    runs = side_by_side(commands, options.repeats, before)
    for tool, run in runs.items():
        counts = json.loads(run.printed)
        if {key: counts[key] for key in truth} != truth:
            raise RuntimeError(f"{tool} counted {counts} on {source}, which has {truth}")
    _report(work or shape.title, f"{rows:,}", runs)


def orders(options):
    table("CSV in; JSONL and rejects out", *_HEADINGS)
    for rows in (options.rows // 10_000, options.rows // 10, options.rows):
        _orders("orders", rows, ["dataframely", "duckdb", "polars"], options)


def shapes(options):
    table("Other shapes of the orders job", *_HEADINGS)
    for name, shape in list(workloads.SHAPES.items())[1:]:
        if not options.only or name in options.only:
            # dataframely cannot read a file with broken lines.
            peers = [] if shape.broken else ["duckdb" if name == "jsonl" else "dataframely"]
            _orders(name, options.rows // (40 if shape.more_columns else 2), peers, options)


def memory(options):
    table("Peak memory of rowsift run, in GB", "Rows", "With the unique key", "Without it")
    for rows in (options.rows // 10, options.rows, options.rows * 5):
        source, profile, _ = workloads.orders("orders", rows, options.seed)
        keyless = profile.with_suffix(".keyless.toml")
        keyless.write_text(profile.read_text().replace("unique = true\n", ""))
        commands = {
            str(one): [ROWSIFT, "run", source, "-p", one, "-o", OUT / "clean.jsonl"] for one in (profile, keyless)
        }
        row(f"{rows:,}", *(f"{run.gigabytes:.2f}" for run in side_by_side(commands, 1).values()))


def databases(options):
    table("Into a table with NOT NULL, UNIQUE and CHECK constraints", *_HEADINGS)
    rows = options.rows // 5
    _orders("orders", rows, ["dataframely"], options, work="SQLite (peer: ADBC)", into=str(OUT / "orders.db"))
    if not server_programs():
        print("PostgreSQL is not installed.")
        return
    import psycopg

    with running_server() as url, psycopg.connect(url, autocommit=True) as db:

        def empty_database():
            db.execute("DROP TABLE IF EXISTS orders")
            db.execute("CHECKPOINT")
            empty_output()

        _orders(
            "orders", rows, ["dataframely"], options, work="PostgreSQL (peer: COPY)", into=url, before=empty_database
        )


def events(options):
    table("Nested gzipped events, counted by type", *_HEADINGS)
    megabytes = options.rows // 20_000
    source = workloads.events(megabytes)
    query = [ROWSIFT, "query", source, "--sql", "SELECT type, count(*) AS count FROM clean GROUP BY type ORDER BY type"]
    for work, rules in (
        ("as text", ["--as-text"]),
        ("the sample's profile", ["-p", _EVENTS_PROFILE]),
        ("no profile", []),
    ):
        runs = side_by_side({"rowsift": query + rules, "json.loads": peer("json_loop", source)}, options.repeats)
        if len({tuple(run.printed.split()) for run in runs.values()}) > 1:
            raise RuntimeError(f"The counts differ: {runs}")
        _report(work, f"{megabytes} MB", runs)
