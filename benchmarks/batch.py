"""The orders job and the events job from the command line, against the same jobs in each peer."""

from pathlib import Path

from benchmarks import workloads
from benchmarks.measuring import (
    COMPARISON_HEADINGS,
    OUT,
    ROWSIFT,
    check_counts,
    empty_output,
    orders_peer,
    print_comparison,
    print_row,
    print_table_head,
    side_by_side,
)
from tests.postgres import running_server, server_programs

_EVENTS_PROFILE = Path(__file__).parent.parent / "sample_data/events/events.toml"
_EVENTS_QUERY = "SELECT type, count(*) AS count FROM clean GROUP BY type ORDER BY type"


def _compare_on_orders(shape_name, rows, peers, options, *, work=None, database=None, before=empty_output):
    shape = workloads.SHAPES[shape_name]
    orders = workloads.orders(shape_name, rows, options.seed)
    peer_flags = ["--moment", shape.moment]
    if shape.european:
        peer_flags.append("--european")
    if shape.text_keys:
        peer_flags.append("--text-keys")
    if database:
        peer_flags += ["--into", database]

    outputs = ["-o", database or OUT / "clean.jsonl", "--table", "orders", "--rejects", OUT / "rejects.jsonl"]
    commands = {"rowsift": [ROWSIFT, "run", orders.source, "-p", orders.profile, *outputs, "--json"]}
    for name in peers:
        commands[name] = orders_peer(name, orders.source, *peer_flags)
    runs = side_by_side(commands, options.repeats, before)
    check_counts(runs, orders.counts)
    print_comparison(work or shape.title, f"{rows:,}", runs)


def orders(options):
    print_table_head("CSV in; JSONL and rejects out", *COMPARISON_HEADINGS)
    for rows in (options.rows // 10_000, options.rows // 10, options.rows // 2):
        _compare_on_orders("orders", rows, ["dataframely", "duckdb", "polars"], options)


def shapes(options):
    print_table_head("Other shapes of the orders job", *COMPARISON_HEADINGS)
    for name, shape in workloads.SHAPES.items():
        if name == "orders" or (options.only and name not in options.only):
            continue
        peers = ["duckdb"] if shape.extension == "jsonl" else ["dataframely"]
        if shape.broken:
            # dataframely cannot read a file with broken lines.
            peers = []
        rows = options.rows // 40 if shape.more_columns else options.rows // 2
        _compare_on_orders(name, rows, peers, options)


def memory(options):
    print_table_head("Peak memory of rowsift run, in GB", "Rows", "With the unique key", "Without it")
    for rows in (options.rows // 10, options.rows):
        orders = workloads.orders("orders", rows, options.seed)
        keyless = orders.profile.with_suffix(".keyless.toml")
        keyless.write_text(orders.profile.read_text().replace("unique = true\n", ""))
        commands = {
            profile: [ROWSIFT, "run", orders.source, "-p", profile, "-o", OUT / "clean.jsonl"]
            for profile in (orders.profile, keyless)
        }
        print_row(f"{rows:,}", *(f"{run.gigabytes:.2f}" for run in side_by_side(commands, 1).values()))


def databases(options):
    print_table_head("Into a table with NOT NULL, UNIQUE and CHECK constraints", *COMPARISON_HEADINGS)
    rows = options.rows // 5
    _compare_on_orders("orders", rows, ["dataframely"], options, work="SQLite (peer: ADBC)", database=OUT / "orders.db")
    if not server_programs():
        print("PostgreSQL is not installed.")
        return
    import psycopg

    with running_server() as url, psycopg.connect(url, autocommit=True) as connection:

        def empty_database():
            connection.execute("DROP TABLE IF EXISTS orders")
            connection.execute("CHECKPOINT")
            empty_output()

        work = "PostgreSQL (peer: COPY)"
        _compare_on_orders("orders", rows, ["dataframely"], options, work=work, database=url, before=empty_database)


def events(options):
    print_table_head("Nested gzipped events, counted by type", *COMPARISON_HEADINGS)
    megabytes = options.rows // 20_000
    source = workloads.events(megabytes)
    query = [ROWSIFT, "query", source, "--sql", _EVENTS_QUERY]
    rules_by_work = {"as text": ["--as-text"], "the sample's profile": ["-p", _EVENTS_PROFILE], "no profile": []}
    for work, rules in rules_by_work.items():
        commands = {"rowsift": query + rules, "json.loads": orders_peer("json_loop", source)}
        runs = side_by_side(commands, options.repeats)
        if runs["rowsift"].printed.split() != runs["json.loads"].printed.split():
            raise RuntimeError(f"The counts differ: {runs}")
        print_comparison(work, f"{megabytes} MB", runs)
