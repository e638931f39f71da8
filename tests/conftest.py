import os

import pytest
from hypothesis import HealthCheck, settings

from tests.postgres import postgres_url  # noqa: F401

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False)
settings.load_profile("long" if os.environ.get("ROWSIFT_FUZZ") else "quick")


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, tmp_path, monkeypatch):
    """Each test runs in a folder of its own, and never sees the user's profiles, autosaves or cache."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.chdir(tmp_path)
