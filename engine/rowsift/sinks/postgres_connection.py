"""Reaching a PostgreSQL server without ever showing the password."""

import os
import re
import time
from typing import TYPE_CHECKING, Any

from rowsift.errors import RowsiftError
from rowsift.sinks.destination import Destination
from rowsift.wording import printable

if TYPE_CHECKING:
    from psycopg import Connection

START_WAIT_SECONDS = 20.0
_RETRY_SECONDS = 0.2


def connect(destination: Destination) -> "Connection[tuple[Any, ...]]":
    """Connect, waiting for a server that is not up yet, but not for one that has turned us away."""
    try:
        import psycopg
    except ImportError as error:
        raise RowsiftError(
            "Loading into PostgreSQL needs the postgres extra", "In rowsift's source folder, install '.[postgres]'."
        ) from error

    conninfo = _conninfo(destination)
    deadline = time.monotonic() + START_WAIT_SECONDS
    was_up = False
    while True:
        try:
            # No statement is worth preparing, and poolers do not all allow it.
            return psycopg.connect(conninfo, prepare_threshold=None)
        except psycopg.Error as error:
            # The driver's errors can quote the URL or a piece of it, so none is chained.
            cause = str(error).partition("\n")[0].rpartition("failed: ")[2]
        is_up = _is_up(conninfo)
        # It may have come up between the attempt and the ping, so only a second refusal counts.
        is_refused = is_up and was_up
        if is_refused or time.monotonic() > deadline:
            remedy = "Check the user, password and database." if is_up else "Check that the server is running there."
            raise RowsiftError(f"Cannot connect to {destination.shown}: {printable(cause)}", remedy)
        was_up = is_up
        if not is_up:
            time.sleep(_RETRY_SECONDS)


def _conninfo(destination: Destination) -> str:
    """The driver's connection string for the URL."""
    import psycopg

    malformed = RowsiftError(
        f"Cannot make sense of the URL {destination.shown}",
        "Write it as postgresql://user:password@host:port/database, with any @ / ? % in the password percent-encoded.",
    )
    try:
        settings = psycopg.conninfo.conninfo_to_dict(destination.target)
    except (psycopg.Error, UnicodeError):
        raise malformed from None
    has_stray_at = any("@" in str(settings.get(key)) for key in ("host", "dbname"))
    has_odd_port = not re.fullmatch(r"[\d,]*", str(settings.get("port", "")))
    if has_stray_at or has_odd_port:
        raise malformed  # Part of the password has been taken for something else.
    settings.setdefault("connect_timeout", os.environ.get("PGCONNECT_TIMEOUT", "10"))
    settings |= {"client_encoding": "UTF8", "fallback_application_name": "rowsift"}
    return psycopg.conninfo.make_conninfo("", **settings)


def _is_up(conninfo: str) -> bool:
    from psycopg import pq

    return pq.PGconn.ping(conninfo.encode()) not in (pq.Ping.REJECT, pq.Ping.NO_RESPONSE)
