"""A real PostgreSQL server that lives as long as the test session."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "open-sesame"


def server_programs():
    """The folder that holds initdb and pg_ctl. Debian keeps it off the PATH."""
    initdb = shutil.which("initdb")
    if initdb:
        return Path(initdb).resolve().parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((path.parent for path in installed), key=lambda folder: float(folder.parent.name), default=None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres_url():
    if server_programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no PostgreSQL server is installed (initdb not found)")
    with running_server() as url:
        yield url


@contextmanager
def running_server():
    programs = server_programs()
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # The server refuses to be root.
    with tempfile.TemporaryDirectory(prefix="rowsift-postgres-") as name:
        folder = Path(name)
        port = free_port()

        def run(program, *arguments):
            command = [programs / program, "-D", folder / "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        (folder / "password").write_text(PASSWORD)
        if user:
            for path in (folder, folder / "password"):
                shutil.chown(path, user)
        run("initdb", "--username=rowsift", "--pwfile=password", "--auth=md5", "-E", "UTF8", "--no-locale", "--no-sync")
        with (folder / "data/postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off\n"
            )
        run("pg_ctl", "--log=log", "--wait", "start")
        try:
            yield f"postgresql://rowsift:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "--mode=immediate", "stop")
