"""rowsift diff"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from rowsift.cli import console
from rowsift.cli.options import PATH, destination_options, run_options
from rowsift.errors import UsageError
from rowsift.pipeline.export import Export, refuse_overwriting
from rowsift.run_options import RunOptions
from rowsift.sinks import write_frame
from rowsift.sources import remember_export
from rowsift.wording import counted, listed, quoted

if TYPE_CHECKING:
    from rowsift.compare import Comparison

_EPILOG = """\b
Examples:
  rowsift diff january.csv february.xlsx --key sku
  rowsift diff old.csv new.csv -p prices.toml -o changes.xlsx"""


@click.command(epilog=_EPILOG)
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option(
    "--key",
    metavar="COLUMN",
    multiple=True,
    help="A column that tells the rows apart. It can be repeated. By default, the profile's key.",
)
@destination_options
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON on standard output.")
@run_options
def diff(old: str, new: str, key: tuple[str, ...], as_json: bool, options: RunOptions, **output: Any) -> None:
    """List what changed between two exports. With no -o, print a table, or CSV into a pipe."""
    from rowsift.cli.printing import print_frame
    from rowsift.jobs.diff import diff_jobs

    export = Export(**output)
    if as_json and export.output == "-":
        raise UsageError("--json and - cannot share standard output", "Write the changes to a file.")
    destination = None
    if export.output is not None:
        destination = export.destination(export.output, "changes")

    with console.progress() as on_progress:
        old_job, new_job = options.jobs_to_compare([old], [new], on_progress)
        files = [*old_job.inputs.files, *new_job.inputs.files]
        if destination:
            refuse_overwriting([destination], [*files, *new_job.also_read], new_job.profile)
        comparison = diff_jobs(old_job, new_job, key, on_progress)

    notes = []
    if destination:
        notes = write_frame(comparison.changes, destination)
    elif not as_json:
        notes = print_frame(comparison.changes, verbatim=export.verbatim)
    with console.reporting(has_written=destination is not None or not as_json):
        if destination and destination.path:
            remember_export(destination.path, files)
        if as_json:
            console.out(json.dumps(comparison.as_json(), indent=2) + "\n")
        else:
            console.tell(*_summary_lines(comparison))
        console.tell(*notes)


def _summary_lines(comparison: "Comparison") -> Iterator[str]:
    yield f"By {listed(comparison.key)}: {comparison.counts}"
    if comparison.without_key:
        rows = counted(comparison.without_key, "rejected row")
        yield f"No key is known for {rows}, which may be why a key seems added or removed."
    for side, columns in (("old", comparison.only_in_old), ("new", comparison.only_in_new)):
        if columns:
            yield f"Only in the {side} table, so not compared: {listed([quoted(name) for name in columns])}."
