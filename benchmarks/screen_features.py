"""The workbench's features, from the key that starts each to the last of what it paints."""

import random
import string
from dataclasses import dataclass

from benchmarks import workloads
from benchmarks.measuring import OUT, ROWSIFT, empty_output, print_row, print_table_head
from benchmarks.screen import CLEAR_LINE, ENTER, ESCAPE, terminal, with_step_and_lookup


@dataclass(frozen=True)
class Feature:
    name: str
    keys_before: tuple[str, ...]
    timed_keys: str
    shown: str
    """A pattern for something that it paints."""
    keys_after: tuple[str, ...] = (ESCAPE,)


def _go_to(column):
    return f"c{column}{ENTER}"


def _menu(words):
    return (f":{words}", ENTER)


def _earlier_export(source):
    """Return the same orders, with one in a hundred missing and about as many not yet paid."""
    lines = source.read_bytes().splitlines(keepends=True)
    lines[1::30] = [line.replace(b",paid,", b",pending,") for line in lines[1::30]]
    del lines[1::100]
    earlier = source.with_suffix(".earlier.csv")
    earlier.write_bytes(b"".join(lines))
    return earlier


def _features_of_orders(orders):
    earlier = _earlier_export(orders.source)
    zips = with_step_and_lookup(orders).profile.with_name("zips.csv")
    return (
        Feature("Sort by email", (_go_to("email"),), "[", "▲"),
        Feature("Sort by price", (_go_to("unit_price"),), "]", "▼"),
        Feature("Filter by a value", ("2", _go_to("status")), "w", "showing"),
        Feature("Filter by a formula", ("&", "quantity > 5"), ENTER, "showing"),
        Feature("Find, with no match", ("/", "no such text"), ENTER, "(?i)no cell|not found"),
        Feature("Count the emails", (_go_to("email"),), "F", "Values of email"),
        Feature("Summarise the prices", (_go_to("unit_price"),), "I", "Summary of"),
        Feature("Cluster the emails", (_go_to("email"),), "C", "(?i)variants"),
        Feature("Pivot by month", (_go_to("event_time"),), "p", "2025-01"),
        Feature("Preview upper-case emails", (_go_to("email"), "t", "upper"), ENTER, "@EXAMPLE", (ESCAPE, ESCAPE)),
        Feature("Read a column as text", (_go_to("event_time"),), "~", "undoes", ("u",)),
        Feature("Open the log", (), "L", "Log"),
        Feature("Run a query", (_go_to("status"), "Q"), ENTER, "pending"),
        Feature("Preview a split into rows", (_go_to("note"), ":split a list"), ENTER, "Split a list"),
        Feature("Preview a lookup", (*_menu("look up columns"), f"{CLEAR_LINE}{zips}"), ENTER, "town"),
        Feature("Export the rows shown", ("2", "X", f"{CLEAR_LINE}{OUT / 'shown.csv'}"), ENTER, "shown.csv", ()),
        Feature("Compare: read and match", (*_menu("last week"), f"{CLEAR_LINE}{earlier}"), ENTER, "unchanged"),
        Feature("Find likely duplicates", (), "M", "(?i)duplicates"),
    )


_FEATURES_OF_MISSES = (
    Feature("Lookup with misses: go to its rows", ("1",), ENTER, "probably|not in", ()),
    Feature("Lookup with misses: next row", (), "j", "▸", ()),
    Feature("Lookup with misses: next page", (), "\x06", "▸", ()),
    Feature("Lookup with misses: show a row", (), ENTER, "not in"),
    Feature("Lookup with misses: offer fixes", ("1",), "f", "Fix", ()),
    Feature("Lookup with misses: next fix", (), "j", "clean"),
)


def _lookup_with_misses(rows, seed):
    """Return a source and its profile. One value in ten is not among the million that its lookup allows."""
    chance = random.Random(seed)

    def word(length):
        return "".join(chance.choices(string.ascii_lowercase, k=length))

    source = workloads.WORK / f"misses-{rows}-{seed}.csv"
    profile = workloads.WORK / f"misses-{seed}.toml"
    if not source.exists():
        known = [word(8) for _ in range(1_000_000)]
        values = [chance.choice(known) if row % 10 else word(10) for row in range(rows)]
        (workloads.WORK / f"known-{seed}.csv").write_text("\n".join(["value", *known, ""]))
        profile.write_text(f'version = 1\ncolumns.value.lookup = "known-{seed}.csv"\n')
        source.write_text("".join(["id,value\n", *(f"{row},{value}\n" for row, value in enumerate(values))]))
    return source, profile


def _time_features(source, profile, features):
    empty_output()
    times = {}
    with terminal(ROWSIFT, source, "-p", profile) as screen:
        screen.milliseconds_until("rows = ", screen.started)
        for feature in features:
            for keys in feature.keys_before:
                screen.press_until_done(keys)
            times[feature.name] = screen.press_until_done(feature.timed_keys, feature.shown)
            for keys in feature.keys_after:
                screen.press_until_done(keys)
    return times


def screen_features(options):
    sizes = (options.rows // 100, options.rows // 10)
    print_table_head("Features on the screen, in milliseconds", "Feature", *(f"{rows:,} rows" for rows in sizes))
    columns = []
    for rows in sizes:
        orders = workloads.orders("orders", rows, options.seed)
        times = _time_features(orders.source, orders.profile, _features_of_orders(orders))
        times |= _time_features(*_lookup_with_misses(rows, options.seed), _FEATURES_OF_MISSES)
        columns.append(times)
    for name in columns[0]:
        print_row(name, *(f"{column[name]:,.0f}" for column in columns))
