"""Profiles on disk: by path, or by name in the user's config folder."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path, PurePath

from rowsift.documents import read_text
from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, same_file, write_atomically
from rowsift.names import loosely
from rowsift.profile.model import Profile
from rowsift.profile.parsing import parse_profile
from rowsift.structs import replace
from rowsift.wording import listed, printable, quoted

_BARE_NAME = re.compile(r"[\w \-]+")


def profile_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("rowsift") / "profiles"


def named_profiles() -> list[str]:
    return sorted(path.stem for path in profile_folder().glob("*.toml"))


def profile_path(name: str | Path) -> Path:
    """Where a profile is. A bare word, such as `orders`, names one in the config folder."""
    if isinstance(name, str) and _BARE_NAME.fullmatch(name):
        return profile_folder() / f"{name}.toml"
    return Path(name).expanduser()


def load_profile(name: str | Path) -> Profile:
    """Load a TOML profile, or a Frictionless Table Schema. What a schema cannot carry over is in `warnings`."""
    if "://" in str(name):
        raise RowsiftError("A profile is a file or a saved name, not a URL", "A database's URL goes after -o.")
    path = Path(name) if Path(name).is_file() else profile_path(name)
    if not path.exists():
        remedy = "Check the path or name."
        saved = named_profiles()
        if saved:
            remedy += f" Saved by name: {listed(saved)}."
        raise RowsiftError(f"There is no profile {quoted(str(name), 200)}", remedy)
    text = read_text(path)
    if text.lstrip().startswith("{"):
        from rowsift.profile.frictionless import from_table_schema

        return from_table_schema(text, path)
    return parse_profile(text, path)


def save_profile(profile: Profile, name: str | Path, sources: Iterable[str] = ()) -> Profile:
    """Write a profile and copy its lookup files along, and return it as saved. It replaces none of `sources`."""
    from rowsift.profile.writing import profile_text

    path = profile_path(name)
    if path.suffix.lower() != ".toml" or any(same_file(path, source) for source in sources):
        raise RowsiftError(f"Cannot save a profile as {printable(str(path))}", "Choose a new name that ends in .toml.")
    if path.parent == profile_folder():
        with explaining_write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
    for lookup in profile.lookup_files:
        _copy_lookup(lookup_path(profile, lookup), path.parent, lookup)
    text = profile_text(profile)
    write_atomically(path, text.encode())
    return replace(profile, path=path, toml=text)


def lookup_path(profile: Profile, name: str) -> Path:
    """Where a lookup file is. A profile may open files in or below its folder, but no hidden one, and no other."""
    folder = profile.path.parent if profile.path else Path()
    path = folder / name
    if not _stays_in(folder, name) or not path.is_file():
        raise RowsiftError(
            f"there is no lookup file {quoted(name)} beside the profile, or in a folder below it",
            f"Put it in {printable(str(folder.resolve()))}, and give its path from there.",
        )
    return path


def _stays_in(folder: Path, name: str) -> bool:
    relative = PurePath(name)
    if "\0" in name or relative.anchor or any(part.startswith(".") for part in relative.parts):
        return False
    # A link could lead anywhere.
    return Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder))


def _copy_lookup(original: Path, folder: Path, name: str) -> None:
    copy = folder / name
    with explaining_write_errors(copy):
        is_taken = copy.exists() and not same_file(copy, original) and copy.read_bytes() != original.read_bytes()
        if is_taken or not _stays_in(folder, name):
            raise RowsiftError(f"{printable(str(copy))} is not this profile's lookup file", "Save to another folder.")
        if not copy.exists():
            if folder.is_dir():
                copy.parent.mkdir(parents=True, exist_ok=True)
            is_private = not original.stat().st_mode & stat.S_IROTH
            write_atomically(copy, original.read_bytes(), private=is_private)


def matching_profile(headers: Iterable[str]) -> Profile | None:
    """The named profile that covers most of these columns, at least half of them, and misses none of its own."""
    present = set(map(loosely, headers))
    best = None
    most_covered = (len(present) - 1) // 2
    for name in named_profiles():
        try:
            profile = load_profile(profile_path(name))
        except RowsiftError:
            continue
        missing = [column for column in profile.source_columns if present.isdisjoint(map(loosely, column.spellings))]
        covered = len(profile.source_columns) - len(missing)
        if covered > most_covered and all(column.get("may_be_absent") for column in missing):
            best = profile
            most_covered = covered
    return best
