import json
import os
import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import rowsift
from rowsift.samples import SAMPLES as BUNDLED
from rowsift.samples import copy_samples
from tests.support import DATA, SAMPLES, command, read_csv, read_jsonl


def run(folder, output=None, **options):
    [sample] = [sample for sample in BUNDLED if sample.folder == folder]
    sources = [SAMPLES / folder / name for name in sample.sources]
    return rowsift.run(sources, SAMPLES / folder / sample.profile, output, **options)


def test_orders():
    assert str(run("orders", "out.jsonl").counts) == "7 rows = 4 clean + 3 rejected + 0 dropped"
    clean = read_jsonl("out.jsonl")
    assert sum(row["amount"] for row in clean) == Decimal("514.50")
    assert [row["source"] for row in clean] == ["csv", "csv", "csv", "json"]


def test_timecards():
    run("timecards", "pay.json")
    assert [row["gross_pay"] for row in json.loads(Path("pay.json").read_text())] == [1000, 700, 900, 907.5]
    assert [row["name"] for row in read_csv("pay.rejects.csv")] == ["Dana"]


def test_shop():
    for _ in range(2):
        assert run("shop", "shop.db", if_exists="replace", reports="reports").counts.rejected == 2
        with closing(sqlite3.connect("shop.db")) as db:
            assert db.execute("SELECT count(*) FROM orders").fetchone() == (300,)
    assert read_csv("reports/monthly_revenue.csv")[-1]["running_total"] == "15520.80"
    assert read_csv("reports/units.csv")[0] == {"product": "pen", "units": "254"}


def test_events():
    run("events", reports="reports")
    assert read_csv("reports/by_type.csv")[:2] == [
        {"type": "PushEvent", "count": "60"},
        {"type": "CreateEvent", "count": "22"},
    ]


def test_users_by_the_steps_of_the_compose_file(postgres_url):
    import psycopg

    folder = SAMPLES / "users"
    url = urlsplit(postgres_url)
    loader = re.search("command: (.*)", (folder / "compose.yaml").read_text())[1].split()
    arguments = [word.replace("/data", str(folder)) for word in loader]
    server = {"PGHOST": url.hostname, "PGPORT": str(url.port), "PGDATABASE": url.path[1:]}
    env = os.environ | server | {"PGUSER": url.username, "PGPASSWORD": url.password}

    with psycopg.connect(postgres_url, autocommit=True) as db:
        db.execute("DROP TABLE IF EXISTS users")
        db.execute((SAMPLES / "users" / "init.sql").read_text())
        for _ in range(2):
            assert "3 rejected" in command(*arguments, env=env).stderr
        emails = db.execute("SELECT id, email FROM users ORDER BY id").fetchall()
    assert emails == list(enumerate(["ada@example.com", "cy@example.com", "di@example.com", "gus@example.org"], 1))


@pytest.mark.parametrize("week", ["week1", "week2"])
def test_no_wrong_value_in_a_messy_week(week):
    rules = rowsift.load_profile(SAMPLES / "weekly" / "weekly.toml").with_setting("line", "derive", "_line")
    rowsift.run(SAMPLES / "weekly" / f"{week}.csv", rules, "out.csv")
    answers = read_csv(DATA / f"{week}.answers.csv")
    assert [{key: row[key] for key in answers[0]} for row in read_csv("out.csv")] == answers


def test_copying_the_samples_replaces_nothing():
    copy_samples(Path("samples"))
    Path("samples/shop/shop.toml").write_text("mine")
    copy_samples(Path("samples"))
    assert Path("samples/shop/shop.toml").read_text() == "mine"
    for sample in BUNDLED:
        assert all(Path("samples", sample.folder, name).is_file() for name in sample.sources)
