import subprocess
import sys

import pytest

from rowsift.errors import UsageError
from rowsift.sinks import Destination


@pytest.mark.parametrize(
    ("target", "name", "has_path"),
    [
        ("a.NDJSON", "jsonl", True),
        ("a.b.sqlite3", "sqlite", True),
        ("-", "stdout", False),
        ("postgres://h/a.csv", "postgresql", False),
    ],
)
def test_the_format_follows_the_target(target, name, has_path):
    destination = Destination(target)
    assert destination.format.name == name
    assert (destination.path is not None) == has_path


@pytest.mark.parametrize("target", ["out.txt", "out", "", "mysql://me:secret@host/a.db", "host=h password=secret"])
def test_an_unknown_target_lists_the_known_ones(target):
    with pytest.raises(UsageError, match=r"\.jsonl.*\.parquet") as raised:
        Destination(target)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("me:secret@host:5/db", "me@host:5/db"),
        ("me:se@c/r?e:t@host/db", "me@host/db"),
        ("me@host:5/db", "me@host:5/db"),
        ("[::1]:5/db", "[::1]:5/db"),
        ("host/db?password=secret&sslmode=require", "host/db?sslmode=require"),
        ("host/db?user=me&pass%77ord=sec&ret", "host/db?user=me"),
        ("host:5/db?sslpassword=se@cret&password=secret", "host:5/db"),
    ],
)
def test_passwords_are_not_shown(url, shown):
    destination = Destination(f"postgresql://{url}")
    assert destination.shown == f"postgresql://{shown}"
    assert "secret" not in repr(destination)


def test_drivers_are_imported_only_when_used():
    code = "import sys, rowsift.sinks; print({'psycopg', 'sqlite3', 'adbc_driver_sqlite'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
