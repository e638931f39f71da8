"""rowsift schema"""

import click

from rowsift.cli import console
from rowsift.cli.options import PATH
from rowsift.profile import load_profile

_EPILOG = """\b
Examples:
  rowsift schema weekly.toml > schema.json
  rowsift schema schema.json --toml"""


@click.command(epilog=_EPILOG)
@click.argument("profile", type=PATH)
@click.option("--toml", is_flag=True, help="Print a profile instead, as when converting a Table Schema to one.")
def schema(profile: str, toml: bool) -> None:
    """Print a profile as a Frictionless Table Schema, and name what does not carry over."""
    from rowsift.profile.frictionless import to_table_schema
    from rowsift.profile.writing import profile_text

    loaded = load_profile(profile)
    console.tell(*loaded.warnings)
    if toml:
        console.out(profile_text(loaded))
    else:
        text, notes = to_table_schema(loaded)
        console.out(text)
        console.tell(*notes)
