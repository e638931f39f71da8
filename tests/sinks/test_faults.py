"""Whatever goes wrong, a file is wholly old or wholly new."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from rowsift.sinks import Destination, open_sink
from tests.sinks.support import DECIMAL, FILE_EXTENSIONS, column, export, table

OLD = table(column("a", ["old"]))
NEW = table(column("a", [os.urandom(50).hex() for _ in range(3000)]))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("extension", FILE_EXTENSIONS)
def test_an_interrupt_changes_nothing(tmp_path, extension, exists):
    path = tmp_path / f"out.{extension}"
    if exists:
        export(path, OLD)
    before = contents(tmp_path)
    with (
        pytest.raises(KeyboardInterrupt),
        open_sink(Destination(str(path), if_exists="replace"), NEW.output_schema) as sink,
    ):
        with ThreadPoolExecutor(1) as writer:
            writer.submit(sink.write, next(NEW.batches())).result()
        sink.finish()
        raise KeyboardInterrupt
    assert contents(tmp_path) == before


def die_while_writing(paths):
    with ExitStack() as stack:
        for path in paths:
            sink = stack.enter_context(open_sink(Destination(path, if_exists="replace"), NEW.output_schema))
            for _ in range(30 if path.endswith("out.db") else 1):  # More than SQLite keeps in memory.
                sink.write(next(NEW.batches()))
        os._exit(9)


def test_a_kill_changes_nothing_and_the_next_run_tidies_up(tmp_path):
    paths = [str(tmp_path / f"out.{extension}") for extension in FILE_EXTENSIONS]
    for path in paths:
        export(path, OLD)
    before = contents(tmp_path)
    code = f"import sys, tests.sinks.test_faults as faults; faults.{die_while_writing.__name__}(sys.argv[1:])"
    killed = subprocess.run([sys.executable, "-c", code, *paths, tmp_path / "new.db"], cwd=Path(__file__).parents[2])
    assert killed.returncode == 9
    with pytest.raises(RowsiftError, match="already"):
        export(tmp_path / "out.db", OLD)  # SQLite rolls back when it is next opened.
    with open_sink(Destination(paths[0]), OLD.output_schema):
        pass
    assert contents(tmp_path) == before


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("extension", FILE_EXTENSIONS)
def test_a_full_disk_changes_nothing(tmp_path, extension, exists):
    resource = pytest.importorskip("resource")
    path = tmp_path / f"out.{extension}"
    if exists:
        export(path, OLD)
    before = contents(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(RowsiftError, match=r"^Cannot .*out\.[^\n]*space[^\n]*$"), ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
        export(path, NEW, if_exists="replace")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("extension", FILE_EXTENSIONS)
def test_a_missing_folder_fails_early(tmp_path, extension):
    with (
        pytest.raises(RowsiftError, match="folder"),
        open_sink(Destination(str(tmp_path / f"no/out.{extension}")), OLD.output_schema),
    ):
        pass


def test_of_two_runs_on_one_file_the_last_wins_whole(tmp_path):
    with open_sink(Destination(str(tmp_path / "out.csv")), OLD.output_schema) as slow:
        slow.write(next(OLD.batches()))
        export(tmp_path / "out.csv", NEW)
        slow.commit()
    assert contents(tmp_path) == {"out.csv": b"a\nold\n"}


def test_of_two_runs_creating_one_database_the_first_keeps_its_table(tmp_path):
    with open_sink(Destination(str(tmp_path / "out.db"), "slow"), OLD.output_schema) as slow:
        export(tmp_path / "out.db", NEW, table="quick")
        before = (tmp_path / "out.db").read_bytes()
        with pytest.raises(RowsiftError, match="run again"):
            slow.commit()
    assert contents(tmp_path) == {"out.db": before}


def test_a_failed_write_cannot_be_committed(tmp_path):
    rows = table(column("a", ["1.5", "1.555"], DECIMAL))
    assert rows.columns[0].values.dtype == pl.Decimal(38, 3)
    with open_sink(Destination(str(tmp_path / "out.parquet")), rows.output_schema) as sink:
        with pytest.raises(RowsiftError, match="line 3"):
            sink.write(next(rows.batches()))
        with pytest.raises(RowsiftError, match="unchanged"):
            sink.commit()
    assert contents(tmp_path) == {}


def test_a_disk_that_fills_before_the_commit_leaves_no_journal(tmp_path):
    resource = pytest.importorskip("resource")
    export(tmp_path / "out.db", OLD)
    before = contents(tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(RowsiftError, match="space"), ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, limits[1]))
        sink = stack.enter_context(
            open_sink(Destination(str(tmp_path / "out.db"), if_exists="replace"), NEW.output_schema)
        )
        for _ in range(50):  # More than SQLite keeps in memory.
            sink.write(next(NEW.batches()))
    assert contents(tmp_path) == before
