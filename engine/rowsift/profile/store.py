"""Profiles on disk: by path, or by name in the user's config folder."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, same_file, write_atomically
from rowsift.names import loosely
from rowsift.profile.model import Profile
from rowsift.profile.parsing import parse_profile
from rowsift.wording import listed, printable, quoted


def profile_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("rowsift") / "profiles"


def named_profiles() -> list[str]:
    return sorted(path.stem for path in profile_folder().glob("*.toml"))


def profile_path(name: str | Path) -> Path:
    """A bare word, such as `orders`, names a profile in the config folder."""
    if isinstance(name, str) and re.fullmatch(r"[\w \-]+", name):
        return profile_folder() / f"{name}.toml"
    return Path(name).expanduser()


def load_profile(name: str | Path) -> Profile:
    """A TOML profile, or a Frictionless Table Schema. What a schema cannot carry over is in `warnings`."""
    if "://" in str(name):
        raise RowsiftError("A profile is a file or a saved name, not a URL", "A database's URL goes after -o.")
    path = Path(name) if Path(name).is_file() else profile_path(name)
    if not path.exists():
        known = f" Saved by name: {listed(names)}." if (names := named_profiles()) else ""
        raise RowsiftError(f"There is no profile {quoted(str(name), 200)}", f"Check the path or name.{known}")
    text = read_text(path)
    if text.lstrip().startswith("{"):
        from rowsift.profile.frictionless import from_table_schema

        return from_table_schema(text, path)
    return parse_profile(text, path)


def save_profile(profile: Profile, name: str | Path, sources: Iterable[str] = ()) -> Profile:
    """Write it, and return it as it now stands on disk. `sources` are files that it may not replace."""
    from rowsift.profile.writing import profile_text

    path = profile_path(name)
    if path.suffix.lower() != ".toml" or any(same_file(path, source) for source in sources):
        raise RowsiftError(f"Cannot save a profile as {printable(str(path))}", "Choose a new name that ends in .toml.")
    if path.parent == profile_folder():
        with explaining_write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
    for lookup in {column.settings["lookup"] for column in profile.columns if "lookup" in column.settings}:
        _bring_along(lookup_path(profile, lookup), path.parent / lookup)
    text = profile_text(profile)
    write_atomically(path, text.encode())
    return replace(profile, path=path, toml=text)


def lookup_path(profile: Profile, name: str) -> Path:
    """A profile may open a file beside it, and no other."""
    folder = profile.path.parent if profile.path else Path()
    if Path(name).name != name or name.startswith(".") or not (folder / name).is_file():
        raise RowsiftError(
            f"there is no lookup file {quoted(name)} beside the profile",
            f"Put it in {printable(str(folder.resolve()))}, and give only its name.",
        )
    return folder / name


def _bring_along(lookup: Path, copy: Path) -> None:
    with explaining_write_errors(copy):
        if not copy.exists():
            write_atomically(copy, lookup.read_bytes())
        elif copy.read_bytes() != lookup.read_bytes():
            raise RowsiftError(f"{printable(str(copy))} is not this profile's lookup file", "Save to another folder.")


def matching_profile(headers: Iterable[str]) -> Profile | None:
    """The named profile that covers most of these columns, at least half of them, and misses none of its own."""
    present = set(map(loosely, headers))
    best, most = None, (len(present) - 1) // 2
    for name in named_profiles():
        with suppress(RowsiftError):
            profile = load_profile(profile_path(name))
            found = {column: bool(present & set(map(loosely, column.spellings))) for column in profile.source_columns}
            if sum(found.values()) > most and all(hit or column.get("may_be_absent") for column, hit in found.items()):
                best, most = profile, sum(found.values())
    return best
