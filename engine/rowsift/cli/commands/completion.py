"""rowsift completion"""

import click
from click.shell_completion import shell_complete

from rowsift.cli.console import COMPLETION_VARIABLE

_EPILOG = """\b
Example, for ~/.bashrc:
  eval "$(rowsift completion bash)"
"""


@click.command(epilog=_EPILOG)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes rowsift's commands in a shell."""
    program = context.find_root().command
    shell_complete(program, {}, "rowsift", COMPLETION_VARIABLE, f"{shell}_source")
