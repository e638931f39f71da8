"""Every other feature, on a small and a large input."""

import rowsift
from benchmarks import workloads
from benchmarks.measuring import OUT, ROWSIFT, empty_output, milliseconds, row, run_once, table
from rowsift.assist import fixes as triage
from rowsift.session import Document, Session, View, hand_edits, stats


def _commands(source, profile):
    def run(output, *more):
        return ["run", source, "-p", profile, "-o", OUT / output, *more]

    sql = "SELECT category, sum(total) FROM clean GROUP BY category"
    commands = {
        "--version": ["--version"],
        "suggest": ["suggest", source],
        "run with no profile": ["run", source, "-o", OUT / "clean.jsonl"],
        "run --log": run("clean.jsonl", "--log", OUT / "log.csv"),
        "query": ["query", source, "-p", profile, "--sql", sql],
        **{f"run to .{kind}": run(f"clean.{kind}") for kind in ("csv", "json", "parquet", "db", "xlsx")},
        **{f"run from .{kind}": ["run", OUT / f"clean.{kind}", "--as-text"] for kind in ("json", "parquet", "xlsx")},
    }
    empty_output()
    times = {f"`rowsift {name}`": run_once([ROWSIFT, *words]).seconds * 1000 for name, words in commands.items()}
    empty_output()
    return times


def _workbench(source, profile):
    session = Session([str(source)], Document(rowsift.load_profile(profile)), suggest=False)
    times = {"Load and evaluate": milliseconds(session.load)}
    result = session.evaluate()
    clean, at = View.of(result, "clean"), result.plan.positions
    cause = next(one.cause for one in result.problems if one.cause.column == "category")
    fixes = triage.fixes_for(session, result, cause)
    steps = {
        "Offer fixes": lambda: triage.fixes_for(session, result, cause),
        "Preview a fix": lambda: triage.preview(session, result, cause, fixes[:1]),
        "Cluster the emails": lambda: triage.clusters(clean, at["email"]),
        "Count the emails": lambda: stats.value_counts(clean, at["email"]),
        "Summarise the prices": lambda: stats.column_summary(clean, at["unit_price"]),
        "Sort by email": lambda: clean.sorted(at["email"]),
        "Filter": lambda: clean.filtered("quantity > 5 AND status = 'paid'"),
        "Find, with no match": lambda: clean.find("no such text", (0, 0)),
        "Build the log": result.log,
        "Drop a problem's rows": lambda: session.change(
            hand_edits.drop(session, View.of_problem(result, cause).ids()), ""
        ),
    }
    times |= {name: milliseconds(step) for name, step in steps.items()}
    return times | {"`rowsift.clean(...).clean`": milliseconds(lambda: rowsift.clean(source, profile).clean)}


def features(options):
    sizes = (options.rows // 5000, options.rows // 10)
    table("Other features, in milliseconds", "Feature", *(f"{rows:,} rows" for rows in sizes))
    inputs = [workloads.orders("orders", rows, options.seed + 1)[:2] for rows in sizes]
    for measure in (_commands, _workbench):
        small, large = (measure(*one) for one in inputs)
        for name in small:
            row(name, f"{small[name]:,.0f}", f"{large[name]:,.0f}")
