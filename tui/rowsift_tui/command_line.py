"""The rowsift command. Only the workbench imports Textual."""

import os
import sys
from typing import Any

import click

from rowsift.cli.commands import COMMANDS
from rowsift.cli.options import PATH, reading_options, rule_options
from rowsift.errors import UsageError


class _WorkbenchByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_ours = bool(args) and args[0] in (*self.commands, "-h", "--help", "--version")
        is_completing_a_command = ctx.resilient_parsing and not args
        return super().parse_args(ctx, args if is_ours or is_completing_a_command else ["open", *args])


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
@rule_options
@reading_options
def open_workbench(
    sources: tuple[str, ...], profile: str | None, as_text: bool, edits: str | None, **read: Any
) -> None:
    """Open the workbench. The word "open" can be left out."""
    if not sys.stdout.isatty():
        raise UsageError("The workbench needs a terminal", "Use rowsift run in scripts and pipes.")
    if not sys.stderr.isatty():
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # Textual draws on standard error.
    from rowsift_tui.app import launch

    launch(sources, profile, as_text, edits, read)
