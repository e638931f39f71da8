"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from rowsift.errors import RowsiftError
from rowsift.settings import FLAG, Setting
from rowsift.sources import READ_OPTIONS

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(readable=False, allow_dash=True)


class _SettingType(click.ParamType[Any]):
    def __init__(self, setting: Setting) -> None:
        self.setting, self.name = setting, "|".join(setting.kind.choices) or "value"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.setting.parse(value)
        except RowsiftError as error:
            self.fail(str(error), param, ctx)


def _profiles(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem[Any]]:
    from rowsift.profile.store import named_profiles

    named = [CompletionItem(name) for name in named_profiles() if typed and name.startswith(typed)]
    return named or [CompletionItem(typed, type="file")]


def reading_options(command: F) -> F:
    """A flag for every [read] key. They reach the command together, as `**read`."""
    for key, setting in reversed(list(READ_OPTIONS.items())):
        flag = key.replace("_", "-")
        if setting.kind is FLAG:
            command = click.option(f"--{flag}/--no-{flag}", default=None, help=f"{setting.help}.")(command)
        else:
            command = click.option(f"--{flag}", type=_SettingType(setting), help=f"{setting.help}.")(command)
    return command


def rule_options(command: F) -> F:
    profile_help = "A profile's path or saved name, or a Frictionless Table Schema. By default, the suggested one."
    for option in (
        click.option("--edits", type=PATH, metavar="PATH", help="Hand edits saved from the workbench."),
        click.option("--as-text", is_flag=True, help="Apply no rule: every cell stays the text it was."),
        click.option("-p", "--profile", metavar="PROFILE", shell_complete=_profiles, help=profile_help),
    ):
        command = option(command)
    return command


def destination_options(command: F) -> F:
    from rowsift.sinks import FORMATS, IF_EXISTS

    extensions = " ".join(extension for one in FORMATS for extension in one.extensions)
    output_help = f"A file ({extensions}), a postgresql:// URL, or - for JSONL on standard output."
    for option in (
        click.option(
            "--verbatim", is_flag=True, help="In CSV, put no apostrophe before text that looks like a formula."
        ),
        click.option(
            "--if-exists",
            type=click.Choice(IF_EXISTS),
            help="What to do if the table or the file OUT exists. By default, fail for a table and replace a file.",
        ),
        click.option("--table", metavar="NAME", help="The database table. By default, the first source's stem."),
        click.option("-o", "--output", type=PATH, metavar="OUT", help=output_help),
    ):
        command = option(command)
    return command
