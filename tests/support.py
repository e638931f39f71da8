"""What tests of several parts share."""

import csv
import io
import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import rowsift
from rowsift.session import Document, Session

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
DATA = ROOT / "tests" / "data"
# ROWSIFT_FUZZ=50 runs fifty times as many examples, with new seeds.
FUZZ = int(os.environ.get("ROWSIFT_FUZZ", "1"))


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def write_csv(name, rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return write(name, text.getvalue())


def profile(text):
    return rowsift.parse_profile("version = 1\n" + text)


def read_jsonl(name, parse_float=Decimal):
    with Path(name).open(encoding="utf-8") as lines:
        return [json.loads(line, parse_float=parse_float) for line in lines]


def read_csv(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def run(text, rules, name="in.csv", **options):
    """The clean rows, and each reject's reasons by line."""
    rowsift.run(
        write(name, text), None if rules is None else profile(rules), "out.jsonl", rejects="bad.jsonl", **options
    )
    return read_jsonl("out.jsonl"), {row["_line"]: row["_reasons"] for row in read_jsonl("bad.jsonl")}


def open_session(*sources, rules=None):
    session = Session([str(source) for source in sources], Document(profile(rules or "")), suggest=rules is None)
    session.load()
    return session


def command(*args, status=0, **options):
    """The real command, in a process of its own."""
    program = [sys.executable, "-m", "rowsift_tui.main", *map(str, args)]
    done = subprocess.run(program, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done
