"""Every other feature, at a usual size and ten times it."""

import rowsift
from benchmarks import workloads
from benchmarks.measuring import OUT, ROWSIFT, empty_output, milliseconds, print_row, print_table_head, run_once
from rowsift.assist import fixes
from rowsift.session import Document, Session, View, hand_edits, stats
from rowsift.session.filters import Condition


def _time_commands(orders):
    def run_to(output, *more):
        return ["run", orders.source, "-p", orders.profile, "-o", OUT / output, *more]

    sql = "SELECT category, sum(total) FROM clean GROUP BY category"
    commands = {
        "--version": ["--version"],
        "suggest": ["suggest", orders.source],
        "run with no profile": ["run", orders.source, "-o", OUT / "clean.jsonl"],
        "run --log": run_to("clean.jsonl", "--log", OUT / "log.csv"),
        "query": ["query", orders.source, "-p", orders.profile, "--sql", sql],
    }
    for extension in ("csv", "json", "parquet", "db", "xlsx"):
        commands[f"run to .{extension}"] = run_to(f"clean.{extension}")
    for extension in ("json", "parquet", "xlsx"):
        commands[f"run from .{extension}"] = ["run", OUT / f"clean.{extension}", "--as-text"]
    empty_output()
    times = {f"`rowsift {name}`": run_once([ROWSIFT, *words]).seconds * 1000 for name, words in commands.items()}
    empty_output()
    return times


def _time_workbench_calls(orders):
    session = Session([str(orders.source)], Document(rowsift.load_profile(orders.profile)), suggest=False)
    times = {"Load and evaluate": milliseconds(session.load)}
    result = session.evaluate()
    clean = View.of(result, "clean")
    email = result.plan.positions["email"]
    cause = next(problem.cause for problem in result.problems if problem.cause.column == "category")
    offered = fixes.fixes_for(session, result, cause)
    failing_rows = View.of_problem(result, cause).ids()
    calls = {
        "Offer fixes": lambda: fixes.fixes_for(session, result, cause),
        "Preview a fix": lambda: fixes.preview(session, result, cause, offered[:1]),
        "Cluster the emails": lambda: fixes.find_clusters(result, "email"),
        "Count the emails": lambda: stats.value_counts(clean, email),
        "Summarise the prices": lambda: stats.column_summary(clean, result.plan.positions["unit_price"]),
        "Sort by email": lambda: clean.sorted(email),
        "Filter": lambda: clean.filtered([Condition("quantity > 5 AND status = 'paid'")]),
        "Find, with no match": lambda: clean.find("no such text", (0, 0)),
        "Build the log": result.log,
        "Learn what the file is like": result.learned_profile,
        "Drop a problem's rows": lambda: session.change(hand_edits.drop(session, failing_rows), "Dropped"),
        "`rowsift.clean(...).clean`": lambda: rowsift.clean(orders.source, orders.profile).clean,
    }
    for name, call in calls.items():
        times[name] = milliseconds(call)
    return times


def features(options):
    sizes = (options.rows // 100, options.rows // 10)
    print_table_head("Other features, in milliseconds", "Feature", *(f"{rows:,} rows" for rows in sizes))
    inputs = [workloads.orders("orders", rows, options.seed + 1) for rows in sizes]
    for measure in (_time_commands, _time_workbench_calls):
        small, large = (measure(orders) for orders in inputs)
        for name in small:
            print_row(name, f"{small[name]:,.0f}", f"{large[name]:,.0f}")
