"""The one thing remembered between runs: the theme."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from rowsift.files import explaining_write_errors, write_atomically
from rowsift_widgets.themes import DARK, LIGHT, THEMES


def _path() -> Path:
    return user_config_path("rowsift") / "theme"


def preferred_theme() -> str:
    with suppress(OSError, ValueError):
        name = _path().read_text().strip()
        if name in THEMES:
            return name
    # Some terminals say what their background colour is.
    has_light_background = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
    return LIGHT.name if has_light_background else DARK.name


def prefer_theme(name: str) -> None:
    with explaining_write_errors(_path()):
        _path().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(_path(), name.encode())
