import errno
import gc
import os
import stat
import sys
import threading

import pytest

from rowsift.errors import RowsiftError
from rowsift.files import AtomicFile, same_file, write_atomically

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and pipes")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_nothing_shows_before_the_commit(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with AtomicFile(path) as output:
        output.write(b"new")
        output.finish()
        assert path.read_text() == "old"
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@posix_only
def test_permissions_are_kept_unless_private(tmp_path):
    path = tmp_path / "out"
    ordinary = tmp_path / "ordinary"
    ordinary.touch()
    write_atomically(path, b"1")
    assert mode(path) == mode(ordinary)
    path.chmod(0o640)
    write_atomically(path, b"2")
    assert mode(path) == 0o640
    write_atomically(path, b"3", private=True)
    assert mode(path) == 0o600


@posix_only
def test_a_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


@posix_only
def test_a_pipe_is_written_to_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    received = []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    write_atomically(pipe, b"new")
    reader.join()
    assert received == [b"new"]
    assert pipe.is_fifo()


def test_the_longest_name_works(tmp_path):
    write_atomically(tmp_path / ("n" * 255), b"")


def test_leftovers_go_but_another_runs_file_stays(tmp_path):
    with AtomicFile(tmp_path / "out") as slow:
        slow.temporary.with_stem(".abandoned").write_text("half")
        slow.write(b"slow")
        write_atomically(tmp_path / "out", b"quick")
        slow.commit()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["slow"]


@pytest.mark.parametrize(("name", "remedy"), [("missing/out", "Create its folder"), (".", "not a folder")])
def test_a_bad_path_is_explained(tmp_path, name, remedy):
    with pytest.raises(RowsiftError, match=remedy):
        write_atomically(tmp_path / name, b"")


@pytest.mark.parametrize(
    ("call", "code", "remedy"), [("open", errno.EACCES, "permissions"), ("fsync", errno.ENOSPC, "Free some space")]
)
def test_a_failure_keeps_the_old_file(tmp_path, monkeypatch, call, code, remedy):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    (tmp_path / "out").write_text("old")
    with monkeypatch.context() as patch, pytest.raises(RowsiftError, match=f"Cannot write .*out.*{remedy}"):
        patch.setattr(os, call, fail)
        write_atomically(tmp_path / "out", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix_only
def test_one_file_under_other_names(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "b").touch()
    (tmp_path / "soft").symlink_to("a")
    (tmp_path / "hard").hardlink_to(tmp_path / "a")
    (tmp_path / "here").symlink_to(".")
    assert all(same_file(tmp_path / "a", tmp_path / name) for name in ("soft", "hard", "here/a"))
    assert same_file(tmp_path / "new", tmp_path / "here/new")
    assert not any(same_file(tmp_path / "a", tmp_path / name) for name in ("b", "new", "missing/a"))
    assert same_file(tmp_path / "new", tmp_path / "NEW") == (tmp_path / "A").exists()


def test_an_interrupt_just_after_the_temporary_file_is_made_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(file):
        file.close()
        raise KeyboardInterrupt

    monkeypatch.setattr("rowsift.files._lock", interrupt)
    with pytest.raises(KeyboardInterrupt):
        AtomicFile(tmp_path / "out.csv")
    gc.collect()
    assert not list(tmp_path.iterdir())
