"""rowsift run"""

import json
from typing import Any

import click

from rowsift.cli import console
from rowsift.cli.options import PATH, destination_options, limit_options, run_options, sources_argument
from rowsift.cli.report import summary_lines
from rowsift.errors import UsageError
from rowsift.jobs.replay import replay
from rowsift.pipeline.export import Export
from rowsift.pipeline.summary import LimitError
from rowsift.run_options import RunOptions

_EPILOG = """\b
Examples:
  rowsift run week2.csv -p weekly.toml -o clean.jsonl
  rowsift run 'exports/*.csv' -p orders -o shop.db --table orders --if-exists upsert
  rowsift run week2.csv -p weekly.toml -o clean.parquet --max-rejected 5% --json

Exit status: 0 done, 1 failed and nothing written, 2 wrong usage, 3 a limit was passed and only the rejects written."""


@click.command(epilog=_EPILOG)
@sources_argument
@destination_options
@click.option(
    "--rejects", type=PATH, metavar="PATH", help="Where the rejects go. By default, OUT's stem + .rejects.csv."
)
@click.option("--log", type=PATH, metavar="PATH", help="Write a row for each cell changed, warned about or rejected.")
@click.option("--reports", type=PATH, metavar="DIR", help="Write each of the profile's [reports] there, as CSV.")
@click.option(
    "--workbook", type=PATH, metavar="PATH", help="Write one .xlsx with a summary, the clean rows and the rejects."
)
@limit_options
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON on standard output.")
@run_options
def run(sources: tuple[str, ...], options: RunOptions, as_json: bool, **export_options: Any) -> None:
    """Apply a profile, with no screen. With no -o, only report."""
    export = Export(**export_options)
    if as_json and "-" in (export.output, export.rejects, export.log):
        raise UsageError("--json and - cannot share standard output", "Write the rows to a file.")

    # A replay calls Polars for one block at a time, and so stops soon enough without its help.
    console.leave_ctrl_c_to_python()
    with console.progress() as on_progress:
        job = options.job(sources, export, on_progress)
        summary = replay(job, on_progress).summary

    with console.reporting(has_written=bool(summary.written)):
        if as_json:
            console.out(json.dumps(summary.as_json(), indent=2) + "\n")
        else:
            console.tell(*summary_lines(summary, is_suggested=options.suggests_profile))
    if summary.limit_passed:
        raise LimitError(summary)
