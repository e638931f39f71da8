import gzip
import os
import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rowsift.errors import CancelledError, RowsiftError
from rowsift.sources import downloads, open_sources


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if server.moved_to not in (None, self.path):
            self.send_response(302)
            self.send_header("Location", server.moved_to)
            self.end_headers()
            return
        fault = server.faults.pop(0) if server.faults and self.command == "GET" else None
        asked = {self.headers["If-None-Match"], self.headers["If-Modified-Since"]}
        status = fault if isinstance(fault, int) else 304 if asked & set(server.validators.values()) else 200
        if self.command == "GET":
            server.replies.append(status)
        self.send_response(status)
        for name, value in {**server.validators, "Content-Length": len(server.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if status == 200 and self.command == "GET":
            self.wfile.write(server.body[:-2] if fault == "cut" else server.body)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def server(cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.validators, server.faults, server.replies = b"id,k\n1,a\n", {"ETag": '"1"'}, [], []
        server.moved_to = None
        server.url = f"http://ann:secret@127.0.0.1:{server.server_port}/in.csv?token=secret"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, read_source):
    return lambda on_progress=None: read_source(open_sources([server.url], {}, on_progress)[0])


def test_it_is_fetched_once_and_again_when_changed(server, fetch, cache):
    progress = []
    assert fetch(progress.append).rows == fetch().rows == [["1", "a"]]
    assert (progress[-1].done, progress[-1].total) == (9, 9)
    server.body, server.validators = b"id,k\n2,b\n", {"ETag": '"2"'}
    table = fetch()
    assert (table.rows, server.replies) == ([["2", "b"]], [200, 304, 200])
    assert "secret" not in repr((table.info, progress, [file.read_bytes() for file in cache.iterdir()]))
    if os.name == "posix":
        assert not any(path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()])


def test_a_new_file_with_no_etag_is_fetched_once(server, fetch, monkeypatch):
    slept = []
    monkeypatch.setattr(Handler, "date_time_string", lambda self: formatdate(sum(slept), usegmt=True))
    monkeypatch.setattr("time.sleep", slept.append)
    server.validators = {"Last-Modified": formatdate(0, usegmt=True)}
    fetch()
    fetch()
    assert server.replies == [200, 304]


def test_a_change_within_the_same_second_is_seen(server, fetch, monkeypatch):
    now = formatdate(usegmt=True)
    monkeypatch.setattr(Handler, "date_time_string", lambda self: now)
    monkeypatch.setattr("time.sleep", lambda _: None)
    server.validators = {"Last-Modified": now}
    fetch()
    server.body = b"id,k\n2,b\n"
    assert fetch().rows == [["2", "b"]]


def test_passing_faults_are_tried_again(server, fetch):
    server.faults = [503, "cut"]
    assert fetch().rows == [["1", "a"]]


@pytest.mark.parametrize(("faults", "words"), [([404], "404 Not Found"), (["cut"] * 3, "broke off")])
def test_a_failed_download_leaves_nothing(server, fetch, cache, faults, words):
    server.faults = faults
    with pytest.raises(RowsiftError, match=words) as caught:
        fetch()
    assert "secret" not in str(caught.value)
    assert not list(cache.iterdir())


def test_a_cancelled_download_leaves_nothing(fetch, cache):
    def cancel(progress):
        raise CancelledError

    with pytest.raises(CancelledError):
        fetch(cancel)
    assert not list(cache.iterdir())


def test_old_downloads_are_deleted(fetch, cache):
    cache.mkdir()
    for name in ("old", "old.json", "killed.part"):
        (cache / name).touch()
        os.utime(cache / name, (0, 0))
    fetch()
    assert len(list(cache.iterdir())) == 2


def test_a_packed_reply_is_read_whole_or_not_kept(server, fetch, cache):
    server.validators = {"Content-Encoding": "gzip"}
    whole = gzip.compress(b"id,k\n1,a\n") + gzip.compress(b"2,b\n")
    server.body = whole[:-9]
    with pytest.raises(RowsiftError, match="cut short"):
        fetch()
    assert not list(cache.iterdir())
    server.body = whole
    assert fetch().rows == [["1", "a"], ["2", "b"]]


def test_a_redirect_to_another_file_is_fetched_anew(server, fetch):
    server.moved_to = "/v1.csv"
    assert fetch().rows == fetch().rows == [["1", "a"]]
    server.moved_to, server.body = "/v0.csv", b"id,k\n2,b\n"
    assert (fetch().rows, server.replies) == ([["2", "b"]], [200, 304, 304, 200])
