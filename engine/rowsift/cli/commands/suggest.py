"""rowsift suggest"""

from typing import Any

import click

from rowsift.cli import console
from rowsift.cli.options import reading_options, sources_argument
from rowsift.run_options import RunOptions

_EPILOG = """\b
Example:
  rowsift suggest week1.csv > weekly.toml"""


@click.command(epilog=_EPILOG)
@sources_argument
@click.option("--reshape", is_flag=True, help="Include the likeliest steps, such as unpivot. A tidy table gets none.")
@reading_options
def suggest(sources: tuple[str, ...], reshape: bool, **read: Any) -> None:
    """Print a commented profile for the sources."""
    from rowsift.jobs.suggest import suggest_profile
    from rowsift.profile.writing import profile_text

    with console.progress() as on_progress:
        job = RunOptions(read=read).job(sources, on_progress=on_progress)
        profile = suggest_profile(job, on_progress, reshape=reshape)
    console.out(profile_text(profile))
