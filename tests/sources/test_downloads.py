"""Downloads, from servers and proxies on this machine."""

import gzip
import os
import shutil
import socket
import ssl
import subprocess
import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rowsift.errors import CancelledError, RowsiftError
from rowsift.sources import download_cache, downloads, open_sources


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if server.moved_to not in (None, self.path):
            self.reply(302, {"Location": server.moved_to})
            return
        fault = server.faults.pop(0) if server.faults else None
        status = 200
        if isinstance(fault, int):
            status = fault
        elif self.headers["If-None-Match"] == server.headers.get("ETag", "none"):
            status = 304
        server.requests.append(status if self.command == "GET" else self.command)
        self.reply(status, {**server.headers, "Content-Length": len(server.body)})
        if status == 200 and self.command == "GET":
            self.wfile.write(server.body[:-2] if fault == "cut" else server.body)

    do_HEAD = do_GET

    def do_CONNECT(self):
        self.reply(407, {"Content-Length": 0})

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def slept(monkeypatch):
    seconds = []
    monkeypatch.setattr(downloads.time, "sleep", seconds.append)
    return seconds


@pytest.fixture
def cache(tmp_path, monkeypatch, slept):
    monkeypatch.setattr(download_cache, "cache_folder", lambda: tmp_path / "cache")
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    return tmp_path / "cache"


@pytest.fixture
def server(cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body = b"id,k\n1,a\n"
        server.headers = {"ETag": '"1"'}
        server.faults = []
        server.requests = []
        server.moved_to = None
        server.place = f"127.0.0.1:{server.server_port}"
        server.url = f"http://ann:secret@{server.place}/in.csv?token=secret"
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
    server.body = b"id,k\n2,b\n"
    server.headers = {"ETag": '"2"'}
    table = fetch()
    assert table.rows == [["2", "b"]]
    assert server.requests == [200, 304, 200]
    assert "secret" not in repr((table.info, progress, [file.read_bytes() for file in cache.iterdir()]))
    if os.name == "posix":
        assert not any(path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()])


def test_a_file_with_no_etag_is_fetched_again_when_its_date_moves_either_way(server, fetch):
    server.headers = {"Last-Modified": formatdate(5000, usegmt=True)}
    fetch()
    fetch()
    assert server.requests == [200, "HEAD"]
    server.body = b"id,k\n2,b\n"
    server.headers = {"Last-Modified": formatdate(1000, usegmt=True)}
    assert fetch().rows == [["2", "b"]]


def test_a_change_within_the_same_second_is_seen(server, fetch, monkeypatch):
    now = formatdate(usegmt=True)
    monkeypatch.setattr(Handler, "date_time_string", lambda self: now)
    server.headers = {"Last-Modified": now}
    fetch()
    server.body = b"id,k\n2,b\n"
    assert fetch().rows == [["2", "b"]]


def test_what_may_not_be_stored_is_not_kept(server, fetch, cache):
    server.headers["Cache-Control"] = "private, no-store"
    assert fetch().rows == [["1", "a"]]
    assert not list(cache.iterdir())


@pytest.mark.parametrize(
    ("charset", "encoding", "name"),
    [
        ("ISO-8859-9", "iso-8859-9", "Işık"),
        ("ISO-8859-1", "utf-8", "Zoë"),
        ("latin1", "cp1252", "5 €"),
        ("?", "utf-8", "é"),
    ],
)
def test_the_named_charset_is_obeyed_unless_the_text_is_plainly_utf8(server, fetch, charset, encoding, name):
    server.body = f"id,k\n1,{name}\n".encode(encoding)
    server.headers["Content-Type"] = f"text/csv; charset={charset}"
    assert fetch().rows == fetch().rows == [["1", name]]


def test_passing_faults_are_tried_again(server, fetch):
    server.faults = [503, "cut"]
    assert fetch().rows == [["1", "a"]]


@pytest.mark.parametrize("asked", ["7", formatdate(7, usegmt=True)])
def test_retry_after_is_waited_for(server, fetch, slept, monkeypatch, asked):
    monkeypatch.setattr(Handler, "date_time_string", lambda self: formatdate(0, usegmt=True))
    server.faults = [429]
    server.headers["Retry-After"] = asked
    assert fetch().rows == [["1", "a"]]
    assert sum(slept) == 7


def test_a_long_wait_is_left_to_the_user(server, fetch, slept):
    server.faults = [503]
    server.headers["Retry-After"] = "3600"
    with pytest.raises(RowsiftError, match="a wait of 3,600 seconds"):
        fetch()
    assert not slept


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
    server.headers = {"Content-Encoding": "gzip"}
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
    server.moved_to = "/v0.csv"
    server.body = b"id,k\n2,b\n"
    assert fetch().rows == [["2", "b"]]
    assert server.requests == [200, 304, 304, 200]


@pytest.fixture
def closed_port():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_a_proxy_that_is_down_is_named_and_can_be_bypassed(fetch, monkeypatch, closed_port):
    monkeypatch.setenv("HTTP_PROXY", f"http://bo:secret@127.0.0.1:{closed_port}")
    with pytest.raises(RowsiftError, match=f"the proxy 127.0.0.1:{closed_port} cannot be reached") as caught:
        fetch()
    assert "secret" not in str(caught.value)
    monkeypatch.setenv("NO_PROXY", "[::1],fd00::/8,127.0.0.1")
    assert fetch().rows == [["1", "a"]]


def test_a_proxy_that_wants_a_password_is_named(server, fetch, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", server.place)
    server.url = f"https://{server.place}/in.csv"
    with pytest.raises(RowsiftError, match="the proxy answered 407"):
        fetch()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_is_refused_with_its_fault_until_it_is_trusted(server, fetch, monkeypatch):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), *names.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = f"https://{server.place}/in.csv"
    with pytest.raises(RowsiftError, match=r"not trusted \(self.signed certificate\).*SSL_CERT_FILE"):
        fetch()
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    with pytest.raises(RowsiftError, match="certificates cannot be read"):
        fetch()
    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
    assert fetch().rows == [["1", "a"]]
