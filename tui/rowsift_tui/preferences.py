"""What is remembered between runs: the theme, and the formats last exported to."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, write_atomically
from rowsift.sinks import FORMATS, Destination
from rowsift_widgets.themes import DARK, LIGHT, THEMES

_EXTENSIONS = tuple(extension for known in FORMATS for extension in known.extensions)


def _path(preference: str) -> Path:
    return user_config_path("rowsift") / preference


def _read(preference: str) -> str:
    try:
        return _path(preference).read_text().strip()
    except (OSError, ValueError):
        return ""


def _write(preference: str, value: str) -> None:
    path = _path(preference)
    with explaining_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, value.encode())


def preferred_theme() -> str:
    name = _read("theme")
    if name in THEMES:
        return name
    # Some terminals say what their background colour is.
    has_light_background = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
    return LIGHT.name if has_light_background else DARK.name


def prefer_theme(name: str) -> None:
    _write("theme", name)


def preferred_extension(kind: str, default: str) -> str:
    """The extension of the file that this kind of export last wrote, such as ".xlsx"."""
    extension = _read(f"{kind}-format")
    return extension if extension in _EXTENSIONS else default


def prefer_format_of(kind: str, destination: Destination) -> None:
    # The export itself has worked, so a settings folder that cannot be written to is no error.
    with suppress(RowsiftError):
        if destination.path:
            _write(f"{kind}-format", destination.path.suffix.lower())
