"""Arguments and options that several commands share, as decorators."""

from collections.abc import Callable
from dataclasses import fields
from datetime import date
from functools import wraps
from typing import Any

import click
from click.shell_completion import CompletionItem

from rowsift.errors import RowsiftError
from rowsift.profile.store import named_profiles
from rowsift.run_options import RunOptions
from rowsift.settings import FLAG, Setting
from rowsift.sinks import FORMATS, IF_EXISTS
from rowsift.sources import READ_OPTIONS

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

# The engine checks paths itself, with better messages. This type only makes shells complete file names.
PATH = click.Path(readable=False, allow_dash=True)


class _SettingType(click.ParamType[Any]):
    """Reads an option as the profile reads the key of the same name."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.name = "|".join(setting.kind.choices) if setting.kind.choices else "value"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.setting.parse(value)
        except RowsiftError as error:
            self.fail(str(error), param, ctx)


def _together(*options: Decorator) -> Decorator:
    """One decorator that adds all of the options, which --help lists in this order."""

    def add_options(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


def _reading_option(setting: Setting) -> Decorator:
    flag = setting.key.replace("_", "-")
    if setting.kind is FLAG:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=f"{setting.help}.")
    if setting.key == "sheet":
        return click.option("--sheet", multiple=True, callback=_sheets, help=f"{setting.help}. It may be repeated.")
    return click.option(f"--{flag}", type=_SettingType(setting), help=f"{setting.help}.")


def _sheets(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> list[str] | None:
    return list(names) if names else None


def _complete_profile(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem[Any]]:
    """The saved profiles whose names start with what was typed, or else file names."""
    names = [name for name in named_profiles() if name.startswith(typed)]
    if typed and names:
        return [CompletionItem(name) for name in names]
    return [CompletionItem(typed, type="file")]


def _files_by_name(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    files = {}
    for pair in pairs:
        name, _, path = pair.partition("=")
        if not name or not path:
            raise click.BadParameter("write a name and a file, as in customers=customers.csv")
        files[name] = path
    return files


def _day(context: click.Context, parameter: click.Parameter, text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("write it like 2026-01-31") from None


sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)

reading_options = _together(*map(_reading_option, READ_OPTIONS.values()))

_rule_options = _together(
    click.option(
        "-p",
        "--profile",
        metavar="PROFILE",
        shell_complete=_complete_profile,
        help="A profile's path or saved name, or a Frictionless Table Schema. By default, the suggested one.",
    ),
    click.option("--as-text", is_flag=True, help="Apply no rule: every cell stays the text it was."),
    click.option("--edits", type=PATH, metavar="PATH", help="Hand edits saved from the workbench."),
    click.option(
        "--corrections",
        type=PATH,
        metavar="FILE",
        help="A corrected rejects file, whose changes go to the original rows.",
    ),
    click.option(
        "--with",
        "with_files",
        metavar="NAME=PATH",
        multiple=True,
        callback=_files_by_name,
        help="A file in place of that lookup's own, and a table of that name for queries. It can be repeated.",
    ),
    click.option(
        "--today", metavar="DATE", callback=_day, help="What current_date means, as in 2026-01-31. By default, today."
    ),
)

_EXTENSIONS = " ".join(extension for output_format in FORMATS for extension in output_format.extensions)

destination_options = _together(
    click.option(
        "-o",
        "--output",
        type=PATH,
        metavar="OUT",
        help=f"A file ({_EXTENSIONS}), a postgresql:// URL, or - for JSONL on standard output.",
    ),
    click.option("--table", metavar="NAME", help="The database table. By default, the first source's stem."),
    click.option(
        "--if-exists",
        type=click.Choice(IF_EXISTS),
        help="What to do if the table or the file OUT exists. By default, fail for a table and replace a file.",
    ),
    click.option("--verbatim", is_flag=True, help="In CSV, put no apostrophe before text that looks like a formula."),
)

limit_options = _together(
    click.option(
        "--max-rejected", metavar="N|N%", help="With more rejects than this, end with status 3. It overrules [limits]."
    ),
    click.option("--allow-drift", is_flag=True, help="Go on though the sources are far from the profile's [baseline]."),
)


def run_options(command: Command) -> Command:
    """Add an option for each field of RunOptions. They reach the command as one argument, `options`."""

    @wraps(command)
    def with_run_options(**arguments: Any) -> None:
        arguments["read"] = {key: arguments.pop(key) for key in READ_OPTIONS}
        given = {field.name: arguments.pop(field.name) for field in fields(RunOptions)}
        command(options=RunOptions(**given), **arguments)

    return _together(_rule_options, reading_options)(with_run_options)
