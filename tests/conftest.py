import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.postgres import postgres_url  # noqa: F401

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False)
settings.load_profile("long" if os.environ.get("ROWSIFT_FUZZ") else "quick")


def pytest_xdist_auto_num_workers():
    # Tests of the screen and of the command spend some of their time waiting.
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    # Thousands of collected tests would otherwise be searched for garbage again and again.
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture
def tmp_path(tmp_path_factory):
    """An empty folder. pytest's own fixture lists all earlier ones to number it, which is slow among thousands."""
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()), "work")
    folder.mkdir()
    return folder


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, and never sees the user's profiles, autosaves or cache."""
    home = tmp_path.with_name("home")
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.chdir(tmp_path)
