"""What to write, and where."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain, combinations, count
from pathlib import Path
from urllib.parse import urlsplit

from rowsift.errors import RowsiftError, UsageError
from rowsift.files import same_file
from rowsift.profile import Profile
from rowsift.profile.keys import LIMIT_KEYS
from rowsift.profile.store import lookup_path
from rowsift.sinks import Destination
from rowsift.wording import printable

_COMPRESSED = (".gz", ".zst", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class Export:
    """Each field is the option of `rowsift run` by the same name."""

    output: str | None = None
    rejects: str | None = None
    log: str | None = None
    reports: str | None = None
    table: str | None = None
    if_exists: str | None = None
    max_rejected: str | None = None
    verbatim: bool = False

    def __post_init__(self) -> None:
        if self.max_rejected is not None:
            try:
                LIMIT_KEYS["max_rejected"].check(self.max_rejected)
            except RowsiftError as error:
                raise UsageError(error.cause.replace("max_rejected", "--max-rejected"), error.remedy) from None
        if self.output is not None:
            output = Destination(self.output, if_exists=self.if_exists)
            if self.if_exists in ("append", "upsert") and output.path and not output.format.is_database:
                raise UsageError(
                    f"--if-exists {self.if_exists} is for database tables, and a file would be replaced",
                    "Write to a .db or to PostgreSQL, or name all of the sources in one run.",
                )
        for option, target in (("--rejects", self.rejects), ("--log", self.log)):
            if target is not None and Destination(target).format.is_database:
                raise UsageError(f"{option} cannot go to a database", "Name a file, such as a .csv or an .xlsx.")
        if [self.output, self.rejects, self.log].count("-") > 1:
            raise UsageError("Only one output can go to standard output", "Name a file for the others.")

    def destination(self, target: str | Path, first_source: str) -> Destination:
        table = self.table or source_stem(first_source)
        if_exists = self.if_exists if target == self.output else None
        return Destination(os.path.expanduser(target), table, if_exists, self.verbatim)  # noqa: PTH111


@dataclass(frozen=True)
class Targets:
    """An export's destinations, with the defaults filled in."""

    output: Destination | None
    rejects: Destination | None
    log: Destination | None
    reports: dict[str, Destination]

    @property
    def all(self) -> list[Destination]:
        return [one for one in (self.output, self.rejects, self.log, *self.reports.values()) if one]


def source_stem(path: str) -> str:
    name = Path(urlsplit(path).path if "://" in path else path)
    while name.suffix.lower() in _COMPRESSED:
        name = name.with_suffix("")
    return "stdin" if path == "-" else name.stem or "rows"


def resolve_targets(export: Export, profile: Profile, first_source: str, inputs: Sequence[str]) -> Targets:
    """`inputs` are the files that the job reads. Raises if anything would be written over one of them."""

    def to(target: str | None) -> Destination | None:
        return None if target is None else export.destination(target, first_source)

    output, rejects = to(export.output), export.rejects
    if output and rejects is None:
        rejects = _default_rejects(output, first_source, inputs)
    targets = Targets(output, to(rejects), to(export.log), _reports(export, profile, first_source))
    refuse_overwriting(targets.all, inputs, profile)
    return targets


def _default_rejects(output: Destination, first_source: str, inputs: Sequence[str]) -> str:
    beside = output.path.with_suffix("") if output.path else Path(source_stem(first_source))
    # When last run's corrected rejects are the source, this run's go beside them.
    names = chain([f"{beside}.rejects.csv"], (f"{beside}.rejects.{number}.csv" for number in count(2)))
    return next(name for name in names if not any(same_file(name, file) for file in inputs))


def _reports(export: Export, profile: Profile, first_source: str) -> dict[str, Destination]:
    if (folder := export.reports) is None:
        return {}
    if not profile.reports:
        raise RowsiftError("--reports was given, but the profile has no reports", "Add a [reports] table to it.")
    if Path(folder).expanduser().is_file():
        raise RowsiftError(f"--reports needs a folder, and {printable(folder)} is a file", "Name a folder.")
    return {name: export.destination(Path(folder, f"{name}.csv"), first_source) for name in profile.reports}


def refuse_overwriting(destinations: Iterable[Destination], inputs: Sequence[str], profile: Profile) -> None:
    lookups = [str(lookup_path(profile, name)) for column in profile.columns if (name := column.get("lookup"))]
    inputs = [*inputs, *lookups, *([str(profile.path)] if profile.path else [])]
    paths = [destination.path for destination in destinations if destination.path]
    for path in paths:
        if read := next((file for file in inputs if same_file(path, file)), None):
            raise RowsiftError(
                f"Writing {printable(str(path))} would replace {printable(read)}, which this job reads",
                "Choose another name for it.",
            )
    for one, other in combinations(paths, 2):
        if same_file(one, other):
            raise RowsiftError(f"Two outputs would both be {printable(str(one))}", "Give each a name of its own.")


def replay_command(sources: Sequence[str], profile: str | None, export: Export, edits: str | None = None) -> str:
    """The `rowsift run` command that writes the same, with no password in it."""

    def operand(path: str) -> str:
        return f"./{path}" if path.startswith("-") and path != "-" else path

    words = ["rowsift", "run", *map(operand, sources)]
    given = {"p": profile, "edits": edits} | {
        field.name: value for field in fields(export) if (value := getattr(export, field.name)) != field.default
    }
    for name, value in given.items():
        if value is not None:
            words.append({"p": "-p", "output": "-o"}.get(name, f"--{name.replace('_', '-')}"))
            words += [] if value is True else [Destination(value).shown if name == "output" else value]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
