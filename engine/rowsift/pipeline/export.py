"""What to write, and where."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from itertools import combinations
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from rowsift.errors import RowsiftError, UsageError
from rowsift.files import OWNER_ONLY, Access, access_of, first_same_file, same_file
from rowsift.profile import Profile
from rowsift.profile.keys import LIMIT_KEYS
from rowsift.profile.store import lookup_path
from rowsift.sinks import Destination
from rowsift.structs import replace
from rowsift.wording import printable

_COMPRESSED = (".gz", ".zst", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class Export:
    """What a run is asked to write. Each field is the option of `rowsift run` by the same name."""

    output: str | None = None
    rejects: str | None = None
    log: str | None = None
    reports: str | None = None
    table: str | None = None
    if_exists: str | None = None
    max_rejected: str | None = None
    verbatim: bool = False
    allow_drift: bool = False
    workbook: str | None = None

    def __post_init__(self) -> None:
        self._check_max_rejected()
        self._check_output()
        self._check_other_outputs()

    @property
    def writes_anything(self) -> bool:
        return any(target is not None for target in (self.output, self.rejects, self.log, self.reports, self.workbook))

    def destination(self, target: str | Path, first_source: str) -> Destination:
        """The destination for one of the export's targets. A table is named after the source, unless it has a name."""
        return Destination(
            os.path.expanduser(target),  # noqa: PTH111
            table=self.table if self.table else source_stem(first_source),
            if_exists=self.if_exists if target == self.output else None,
            verbatim=self.verbatim,
        )

    def _check_max_rejected(self) -> None:
        if self.max_rejected is None:
            return
        try:
            replace(LIMIT_KEYS["max_rejected"], key="--max-rejected").check(self.max_rejected)
        except RowsiftError as error:
            raise UsageError(error.cause, error.remedy) from None

    def _check_output(self) -> None:
        if self.output is None:
            return
        output = Destination(self.output, if_exists=self.if_exists)
        is_plain_file = output.path is not None and not output.format.is_database
        if is_plain_file and self.if_exists in ("append", "upsert"):
            raise UsageError(
                f"--if-exists {self.if_exists} is for database tables, and a file would be replaced",
                "Write to a .db or to PostgreSQL, or name all of the sources in one run.",
            )

    def _check_other_outputs(self) -> None:
        for option, target in {"--rejects": self.rejects, "--log": self.log}.items():
            if target is not None and Destination(target).format.is_database:
                raise UsageError(f"{option} cannot go to a database", "Name a file, such as a .csv or an .xlsx.")
        if self.workbook is not None and ("://" in self.workbook or not self.workbook.lower().endswith(".xlsx")):
            raise UsageError("--workbook writes an Excel file", "End its name in .xlsx.")
        if [self.output, self.rejects, self.log].count("-") > 1:
            raise UsageError("Only one output can go to standard output", "Name a file for the others.")


class Targets(Struct, frozen=True):
    """An export's destinations, with the defaults filled in."""

    output: Destination | None
    rejects: Destination | None
    log: Destination | None
    workbook: Destination | None
    reports: dict[str, Destination]
    rejects_are_default: bool
    """The user did not name the rejects file, and so did not ask for it to be replaced."""
    inputs: tuple[str, ...]
    """The files that the job reads."""

    @property
    def all(self) -> list[Destination]:
        destinations = [self.output, self.rejects, self.log, self.workbook, *self.reports.values()]
        return [destination for destination in destinations if destination]


def source_stem(path: str) -> str:
    """A source's name without its folder and extensions: "orders" for exports/orders.csv.gz."""
    if path == "-":
        return "stdin"
    name = Path(urlsplit(path).path if "://" in path else path)
    while name.suffix.lower() in _COMPRESSED:
        name = name.with_suffix("")
    return name.stem if name.stem else "rows"


def resolve_targets(export: Export, profile: Profile, first_source: str, inputs: Sequence[str]) -> Targets:
    """The export's destinations. Raises if one of them is among `inputs`, the files that the job reads."""
    output = None if export.output is None else export.destination(export.output, first_source)
    access = _access_of_output(output)

    def as_private_as_output(target: str | Path) -> Destination:
        return replace(export.destination(target, first_source), access=access)

    rejects = export.rejects
    if output and rejects is None:
        rejects = _default_rejects(output, first_source, inputs)
    targets = Targets(
        output=output,
        rejects=None if rejects is None else as_private_as_output(rejects),
        log=None if export.log is None else as_private_as_output(export.log),
        workbook=None if export.workbook is None else as_private_as_output(export.workbook),
        reports={name: as_private_as_output(path) for name, path in _report_paths(export, profile).items()},
        rejects_are_default=export.rejects is None,
        inputs=tuple(inputs),
    )
    refuse_overwriting(targets.all, inputs, profile)
    return targets


def _access_of_output(output: Destination | None) -> Access | None:
    """Who may read the output, or None if nothing limits that."""
    if output is None:
        return None
    if output.path:
        return access_of(output.path)
    # A server decides who reads its tables, and this machine's users are not its users.
    return OWNER_ONLY if output.format.is_database else None


def _default_rejects(output: Destination, first_source: str, inputs: Sequence[str]) -> str:
    stem = output.path.with_suffix("") if output.path else Path(source_stem(first_source))
    name = f"{stem}.rejects.csv"
    number = 1
    # When last run's corrected rejects are the source, this run's go beside them.
    while first_same_file(name, inputs):
        number += 1
        name = f"{stem}.rejects.{number}.csv"
    return name


def _report_paths(export: Export, profile: Profile) -> dict[str, Path]:
    folder = export.reports
    if folder is None:
        return {}
    if not profile.reports:
        raise RowsiftError("--reports was given, but the profile has no reports", "Add a [reports] table to it.")
    if Path(folder).expanduser().is_file():
        raise RowsiftError(f"--reports needs a folder, and {printable(folder)} is a file", "Name a folder.")
    return {name: Path(folder, f"{name}.csv") for name in profile.reports}


def refuse_overwriting(destinations: Iterable[Destination], inputs: Sequence[str], profile: Profile) -> None:
    """Raise if a destination is one of the inputs, a file of the profile, or another destination."""
    paths = [destination.path for destination in destinations if destination.path]
    for path in paths:
        file = first_same_file(path, (*inputs, *_files_of(profile)))
        if file:
            raise RowsiftError(
                f"Writing {printable(str(path))} would replace {printable(file)}, which this job reads",
                "Choose another name for it.",
            )
    for path, other in combinations(paths, 2):
        if same_file(path, other):
            raise RowsiftError(f"Two outputs would both be {printable(str(path))}", "Give each a name of its own.")


def _files_of(profile: Profile) -> list[str]:
    """The profile's own file and those of its lookups."""
    names = [column.get("lookup") for column in profile.columns]
    names += [lookup.file for lookup in profile.lookups]
    files = []
    for name in filter(None, names):
        # One that is not there needs no protecting, and --with may have replaced it.
        with suppress(RowsiftError):
            files.append(str(lookup_path(profile, name)))
    if profile.path:
        files.append(str(profile.path))
    return files


def replay_command(sources: Sequence[str], profile: str | None, export: Export, edits: str | None = None) -> str:
    """The `rowsift run` command that writes the same, with no password in it."""
    words = ["rowsift", "run", *map(_operand, sources)]
    if profile is not None:
        words += ["-p", profile]
    if edits is not None:
        words += ["--edits", edits]
    for field in fields(export):
        value = getattr(export, field.name)
        option = f"--{field.name.replace('_', '-')}"
        if value == field.default:
            continue
        if field.name == "output":
            words += ["-o", Destination(value).shown]
        elif value is True:
            words.append(option)
        else:
            words += [option, value]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _operand(path: str) -> str:
    """The path, spelled so that it is not taken for an option."""
    return f"./{path}" if path.startswith("-") and path != "-" else path
