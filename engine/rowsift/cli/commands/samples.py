"""rowsift samples"""

from pathlib import Path

import click

from rowsift.cli import console
from rowsift.cli.options import PATH

_EPILOG = """\b
Example:
  rowsift samples && rowsift rowsift-samples/weekly/week1.csv"""


@click.command(epilog=_EPILOG)
@click.argument("folder", type=PATH, default="rowsift-samples")
def samples(folder: str) -> None:
    """Copy the samples and their profiles into a folder, replacing nothing."""
    from rowsift.samples import SAMPLES, copy_samples

    copy_samples(Path(folder))
    for sample in SAMPLES:
        console.tell(f"{Path(folder, sample.folder)}: {sample.title}")
