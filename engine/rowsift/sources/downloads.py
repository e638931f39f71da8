"""URLs, by way of a private cache that is checked with the server on every use."""

import codecs
import math
import os
import tempfile
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.connections import DownloadError, explained, new_client, refusal
from rowsift.sources.download_cache import PARTIAL_SUFFIX, CachedFile, Version, hashed, prune
from rowsift.sources.inputs import Input, spooled
from rowsift.wording import printable

RETRY_PAUSES = (0.5, 2.0)
LONGEST_WAIT_SECONDS = 120
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
# Browsers read these as Windows-1252, and so servers name them for it.
_WESTERN_CODECS = ("ascii", "iso8859-1")


def download(address: str, on_progress: OnProgress | None) -> Input:
    """The file at a URL, fetched unless the server confirms the copy that is kept."""
    try:
        url = httpx.URL(address)
        shown = printable(str(url.copy_with(userinfo=b"", query=None, fragment=None)))
    except (httpx.InvalidURL, ValueError):
        raise RowsiftError("the URL is not valid", "Check it, and percent-encode any special characters.") from None
    job = _Download(url, shown, on_progress)
    pauses = list(RETRY_PAUSES)
    while True:
        try:
            return job.attempt()
        except DownloadError as error:
            if not error.may_pass or not pauses:
                raise RowsiftError(f"cannot download {shown}: {error.cause}", error.remedy) from None
            job.wait(max(pauses.pop(0), error.wait_seconds))


class _Download:
    def __init__(self, url: httpx.URL, shown: str, on_progress: OnProgress | None) -> None:
        self._url = url
        self._shown = shown
        self._on_progress = on_progress
        self._cached = CachedFile(url)

    def attempt(self) -> Input:
        folder = self._cached.path.parent
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with new_client() as client:
                origin = self._fetch(client, self._cached.version())
            prune(self._cached.path)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise explained(error) from None
        except OSError as error:
            raise RowsiftError(
                f"cannot keep {self._shown} in {printable(str(folder))}: {error.strerror}",
                "Free some space there, or check the folder's permissions.",
            ) from None
        return origin

    def wait(self, seconds: float) -> None:
        """Sleeps a second at a time, so that the user sees why and can cancel."""
        for waited in range(math.ceil(seconds)):
            self._report(f"Waiting to try {self._shown} again", waited, math.ceil(seconds))
            time.sleep(min(1, seconds - waited))

    def _fetch(self, client: httpx.Client, kept: Version | None) -> Input:
        if kept and not kept.etag and self._has_same_date(client, kept):
            return self._kept_input(kept)
        headers = {"If-None-Match": kept.etag} if kept and kept.etag else {}
        with client.stream("GET", self._url, headers=headers) as reply:
            if kept and headers and reply.status_code == httpx.codes.NOT_MODIFIED:
                # If it now redirects to another file, the old one's tag says nothing of that.
                is_same_place = kept.place == hashed(reply.url)
                return self._kept_input(kept) if is_same_place else self._fetch(client, None)
            _check_status(reply)
            self._cached.forget()
            self._save(reply)
        if "no-store" in reply.headers.get("cache-control", "").lower():
            return self._temporary_input(_charset(reply))
        return self._kept_input(_version(reply))

    def _has_same_date(self, client: httpx.Client, kept: Version) -> bool:
        """Asks with HEAD, since If-Modified-Since would also confirm a file that was restored with an older date."""
        if not kept.modified:
            return False
        try:
            reply = client.head(self._url)
        except (httpx.NetworkError, httpx.RemoteProtocolError):
            # Some servers hang up on HEAD.
            return False
        return reply.status_code == httpx.codes.OK and _version(reply) == kept

    def _kept_input(self, version: Version) -> Input:
        self._cached.remember(version)
        origin = Input(self._shown, self._cached.path)
        origin.charset = version.charset or None
        return origin

    def _temporary_input(self, charset: str) -> Input:
        with self._cached.path.open("rb") as file:
            origin = spooled(self._shown, file.read)
        self._cached.path.unlink()
        origin.charset = charset or None
        return origin

    def _save(self, reply: httpx.Response) -> None:
        """Puts the body in the cache, whole or not at all."""
        length = reply.headers.get("content-length", "")
        total = int(length) if length.isdecimal() else None
        # It is kept packed, since httpx would take the first stream, or part of it, for the whole.
        is_packed = reply.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "zstd")
        handle, name = tempfile.mkstemp(dir=self._cached.path.parent, suffix=PARTIAL_SUFFIX)
        partial = Path(name)
        try:
            with os.fdopen(handle, "wb") as file:
                for data in reply.iter_raw() if is_packed else reply.iter_bytes():
                    file.write(data)
                    limits.check_unpacked(file.tell(), reply.num_bytes_downloaded, self._shown)
                    self._report(f"Downloading {self._shown}", reply.num_bytes_downloaded, total)
            if is_packed:
                _check_unpacks(Input(self._shown, partial))
            partial.replace(self._cached.path)
        finally:
            partial.unlink(missing_ok=True)

    def _report(self, doing: str, done: int, total: int | None) -> None:
        if self._on_progress:
            self._on_progress(Progress(doing, done, total))


def _check_status(reply: httpx.Response) -> None:
    if reply.status_code == httpx.codes.OK:
        return
    error = refusal(reply.status_code)
    if reply.status_code not in _PASSING_STATUSES:
        raise error
    wait = _asked_wait(reply)
    if wait > LONGEST_WAIT_SECONDS:
        raise DownloadError(f"{error.cause}, and asks for a wait of {wait:,.0f} seconds", "Try again after that.")
    raise DownloadError(error.cause, "Try again later.", may_pass=True, wait_seconds=wait)


def _check_unpacks(origin: Input) -> None:
    with origin.open() as stream:
        while stream.read(1 << 20):
            pass


def _asked_wait(reply: httpx.Response) -> float:
    """The seconds that Retry-After asks for, as a number or as a date."""
    asked = reply.headers.get("retry-after", "").strip()
    if asked.isdecimal():
        return float(asked)
    until = _date(reply, "retry-after")
    if until is None:
        return 0
    now = _date(reply, "date")
    if now is None:
        now = datetime.now(UTC)
    return (until - now).total_seconds()


def _version(reply: httpx.Response) -> Version:
    etag = reply.headers.get("etag", "")
    sent = _date(reply, "date")
    modified = _date(reply, "last-modified")
    # Within the second that Last-Modified names, the file may change again unseen.
    is_dated = sent is not None and modified is not None and sent > modified
    return Version(
        place=hashed(reply.url),
        etag=etag if etag.isascii() else "",
        modified=str(modified) if is_dated else "",
        length=reply.headers.get("content-length", ""),
        charset=_charset(reply),
    )


def _date(reply: httpx.Response, header: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(reply.headers.get(header, ""))
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _charset(reply: httpx.Response) -> str:
    """The text encoding that Content-Type names, or "" if it names none that Python knows."""
    name = reply.charset_encoding or ""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return ""
    return "cp1252" if codecs.lookup(name).name in _WESTERN_CODECS else name
