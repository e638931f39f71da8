"""The samples that come with rowsift."""

from importlib.resources import files
from pathlib import Path

from msgspec import Struct

from rowsift.files import explaining_write_errors, write_atomically


class Sample(Struct, frozen=True):
    folder: str
    title: str
    sources: tuple[str, ...]
    profile: str | None


SAMPLES = (
    Sample("weekly", "A messy weekly export, to be cleaned from scratch", ("week1.csv",), None),
    Sample("orders", "Orders from a CSV and a JSON file", ("orders.csv", "orders.json"), "orders.toml"),
    Sample("timecards", "Timecards that gain their gross pay", ("timecards.csv",), "timecards.toml"),
    Sample("shop", "Shop orders for SQLite, with revenue reports", ("orders.csv",), "shop.toml"),
    Sample("users", "Users for an existing PostgreSQL table", ("users.csv",), "users.toml"),
    Sample("events", "Nested, gzipped events, counted by type", ("events.json.gz",), "events.toml"),
    Sample("customers", "Orders that look up their customers", ("orders.csv",), "orders.toml"),
    Sample("banks", "Three banks in one ledger", ("london.csv", "boston.csv", "berlin.csv"), "ledger.toml"),
    Sample("statement", "A statement that does not add up", ("april.csv",), "statement.toml"),
    Sample("prices", "A price list, to be compared with last month's", ("february.csv",), "prices.toml"),
    Sample("corrections", "Deliveries whose rejects came back corrected", ("deliveries.csv",), "deliveries.toml"),
    Sample(
        "budget", "A budget with a sheet for each department and the months across", ("budget.xlsx",), "budget.toml"
    ),
    Sample("reports", "A report with headings between its rows", ("stock.csv",), "stock.toml"),
    Sample("contacts", "A contact list in which people appear twice. M finds them", ("contacts.csv",), "contacts.toml"),
)


def copy_samples(folder: Path) -> None:
    """Copy every sample into the folder. Files that are already there are left as they are."""
    with explaining_write_errors(folder):
        for sample in SAMPLES:
            target = folder / sample.folder
            target.mkdir(parents=True, exist_ok=True)
            for original in (files("rowsift_samples") / sample.folder).iterdir():
                copy = target / original.name
                if original.is_file() and not copy.exists():
                    write_atomically(copy, original.read_bytes())
