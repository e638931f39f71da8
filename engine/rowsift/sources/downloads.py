"""URLs, by way of a private cache that is checked with the server on every use."""

import hashlib
import json
import os
import tempfile
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
import platformdirs

from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.inputs import Input
from rowsift.wording import printable

TIMEOUT_SECONDS = 30
RETRY_PAUSES = (0.5, 2.0)
CACHE_BYTES = 5 << 30
CACHE_SECONDS = 14 * 24 * 3600
_ABANDONED_SECONDS = 3600
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class _PassingError(Exception):
    """Worth another try."""


def cache_folder() -> Path:
    return platformdirs.user_cache_path("rowsift") / "downloads"


def download(address: str, on_progress: OnProgress | None) -> Input:
    try:
        url = httpx.URL(address)
        shown = printable(str(url.copy_with(userinfo=b"", query=None, fragment=None)))
    except (httpx.InvalidURL, ValueError):
        raise RowsiftError("the URL is not valid", "Check it, and percent-encode any special characters.") from None
    path = cache_folder() / _hashed(url)
    for pause in (*RETRY_PAUSES, None):
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _refresh(url, path, shown, on_progress)
            _prune(path)
            break
        except (_PassingError, httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            if pause is None or not isinstance(error, _PassingError | httpx.TransportError):
                raise RowsiftError(
                    f"cannot download {shown}: {_cause(error)}", "Check the URL and try again."
                ) from None
            time.sleep(pause)
        except OSError as error:
            raise RowsiftError(
                f"cannot keep {shown} in {printable(str(path.parent))}: {error.strerror}",
                "Free some space there, or check the folder's permissions.",
            ) from None
    return Input(shown, path)


def _cause(error: Exception) -> str:
    """Never the library's own message, which can quote the URL."""
    if isinstance(error, _PassingError):
        return str(error)
    if isinstance(error, httpx.TimeoutException):
        return f"no answer in {TIMEOUT_SECONDS} seconds"
    if isinstance(error, httpx.ConnectError):
        return "its certificate is not trusted" if "CERTIFICATE" in str(error) else "the server cannot be reached"
    if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
        return "the connection broke off"
    return (
        "it redirects too often" if isinstance(error, httpx.TooManyRedirects) else "the request or reply is not valid"
    )


def _refresh(url: httpx.URL, path: Path, shown: str, on_progress: OnProgress | None) -> None:
    note = path.with_suffix(".json")
    known = _known(note, path)
    conditions = {"If-None-Match": known.get("etag"), "If-Modified-Since": known.get("modified")}
    with httpx.Client(
        follow_redirects=True, timeout=TIMEOUT_SECONDS, headers={"Accept-Encoding": "identity"}
    ) as client:
        headers = {name: value for name, value in conditions.items() if value}
        if not headers:
            _outwait_last_change(client, url)
        with client.stream("GET", url, headers=headers) as reply:
            if reply.status_code == 304 and headers:
                if known.get("place") == _hashed(reply.url):
                    note.touch()
                    return
                # It now redirects to another file, of which the old one's date says nothing.
                note.unlink(missing_ok=True)
                _refresh(url, path, shown, on_progress)
                return
            if reply.status_code != 200:
                status = f"the server answered {reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}"
                if reply.status_code in _PASSING_STATUSES:
                    raise _PassingError(status)
                raise RowsiftError(f"cannot download {shown}: {status}", "Check the URL and your access to it.")
            note.unlink(missing_ok=True)
            _save(reply, path, shown, on_progress)
    modified = "" if _is_recent(reply) else reply.headers.get("last-modified", "")
    known = {"etag": reply.headers.get("etag", ""), "modified": modified, "file": _identity(path)}
    known["place"] = _hashed(reply.url)
    known = {key: value for key, value in known.items() if value.isascii()}
    note.touch(mode=0o600)
    note.write_text(json.dumps(known), "utf-8")


def _hashed(url: httpx.URL) -> str:
    return hashlib.sha256(str(url).encode()).hexdigest()[:32]


def _known(note: Path, path: Path) -> dict[str, str]:
    """What the server said of the cached file, unless another run has replaced it since."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        known = json.loads(note.read_text("utf-8"))
        if known["file"] == _identity(path):
            return {key: str(value) for key, value in known.items()}
    return {}


def _identity(path: Path) -> str:
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}"


def _is_recent(reply: httpx.Response) -> bool:
    """Whether the file could have changed again within the second that Last-Modified names."""
    if "etag" in reply.headers:
        return False
    try:
        sent, modified = (parsedate_to_datetime(reply.headers[name]) for name in ("date", "last-modified"))
        return (sent - modified).total_seconds() < 1
    except (KeyError, ValueError, TypeError):
        return "last-modified" in reply.headers


def _outwait_last_change(client: httpx.Client, url: httpx.URL) -> None:
    """Last-Modified tells versions apart only if the copy is taken after its second has ended."""
    with suppress(httpx.NetworkError, httpx.RemoteProtocolError):  # Some servers hang up on HEAD.
        if _is_recent(client.head(url)):
            time.sleep(1)


def _save(reply: httpx.Response, path: Path, shown: str, on_progress: OnProgress | None) -> None:
    length = reply.headers.get("content-length", "")
    # It is kept packed, since httpx would take the first stream, or part of it, for the whole.
    is_packed = reply.headers.get("content-encoding", "").lower() in ("gzip", "zstd")
    handle, partial = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            for data in reply.iter_raw() if is_packed else reply.iter_bytes():
                file.write(data)
                limits.check_unpacked(file.tell(), reply.num_bytes_downloaded, shown)
                if on_progress:
                    total = int(length) if length.isdecimal() else None
                    on_progress(Progress(f"Downloading {shown}", reply.num_bytes_downloaded, total))
        if is_packed:
            with Input(shown, Path(partial)).open() as stream:
                while stream.read(1 << 20):
                    pass
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _prune(current: Path) -> None:
    """Deletes what was not used for long, then the least recently used past the size limit."""
    entries: dict[str, list[tuple[Path, os.stat_result]]] = {}
    for file in current.parent.iterdir():
        with suppress(OSError):
            entries.setdefault(file.stem, []).append((file, file.stat()))
    ages = {key: time.time() - max(status.st_mtime for _, status in files) for key, files in entries.items() if files}
    total = 0
    for key in sorted(ages, key=lambda key: ages[key]):
        total += sum(status.st_size for _, status in entries[key])
        is_partial = entries[key][0][0].suffix == ".part"
        # Anything newer may be in use by this run or another.
        is_idle = ages[key] > _ABANDONED_SECONDS and key != current.name
        if is_idle and (is_partial or ages[key] > CACHE_SECONDS or total > CACHE_BYTES):
            for file, _ in entries[key]:
                with suppress(OSError):
                    file.unlink()
