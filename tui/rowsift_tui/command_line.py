"""The rowsift command. Only the workbench imports Textual."""

import os
import sys

import click

from rowsift.cli.commands import COMMANDS
from rowsift.cli.options import PATH, run_options
from rowsift.errors import UsageError
from rowsift.run_options import RunOptions


class _WorkbenchByDefault(click.Group):
    """Takes arguments that name no command for those of `open`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names_a_command = bool(args) and args[0] in (*self.commands, "-h", "--help", "--version")
        is_completing_a_command = ctx.resilient_parsing and not args
        if not names_a_command and not is_completing_a_command:
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(
    "rowsift",
    cls=_WorkbenchByDefault,
    commands=COMMANDS,
    options_metavar="[SOURCE...] [-p PROFILE]  |",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="""\b
Examples:
  rowsift week1.csv                                    clean it in the workbench
  rowsift run week2.csv -p weekly.toml -o clean.jsonl  replay the saved rules
  rowsift                                              pick a file or a sample""",
)
@click.version_option(package_name="rowsift", message="rowsift %(version)s")
def rowsift() -> None:
    """A terminal workbench for cleaning messy data exports."""


@rowsift.command("open", epilog="\b\nExample:\n  rowsift week2.csv -p weekly.toml")
@click.argument("sources", metavar="[SOURCE...]", nargs=-1, type=PATH)
@run_options
def open_workbench(sources: tuple[str, ...], options: RunOptions) -> None:
    """Open the workbench. The word "open" can be left out."""
    if not sys.stdout.isatty():
        raise UsageError("The workbench needs a terminal", "Use rowsift run in scripts and pipes.")
    if not sys.stderr.isatty():
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # Textual draws on standard error.
    from rowsift_tui.launch import launch

    launch(sources, options)
