import sqlite3
from contextlib import closing

import pytest

from rowsift.sinks import sqlite_drivers
from tests.sinks.support import Database


@pytest.fixture
def postgres(postgres_url):
    import psycopg

    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        yield Database(postgres_url, connection.execute)


@pytest.fixture
def sqlite_standard(tmp_path):
    """An existing file. This process uses sqlite3, so the sink does too."""
    path = tmp_path / "shop.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("CREATE TABLE other AS SELECT 'untouched' AS state")
        yield Database(str(path), connection.execute)
        assert connection.execute("SELECT * FROM other").fetchall() == [("untouched",)]


@pytest.fixture
def sqlite_arrow(sqlite_standard, monkeypatch):
    monkeypatch.setattr(sqlite_drivers, "StandardDriver", sqlite_drivers.ArrowDriver)
    return sqlite_standard


@pytest.fixture(params=["sqlite_standard", "sqlite_arrow"])
def sqlite(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["sqlite_standard", "sqlite_arrow", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)
