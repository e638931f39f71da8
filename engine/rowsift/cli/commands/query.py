"""rowsift query"""

from collections.abc import Iterator
from typing import Any

import click

from rowsift.cli import console
from rowsift.cli.options import destination_options, limit_options, run_options, sources_argument
from rowsift.cli.report import edit_lines, problem_lines, question_line, table_warning_lines
from rowsift.pipeline.export import Export, refuse_overwriting
from rowsift.pipeline.summary import LimitError, Summary
from rowsift.run_options import RunOptions
from rowsift.sinks import write_frame
from rowsift.sources import remember_export

_EPILOG = """\b
Examples:
  rowsift query orders.csv -p orders --sql 'SELECT status, count(*) FROM clean GROUP BY status'
  rowsift query week2.csv -p weekly.toml --sql 'SELECT _line, _reasons FROM rejected' -o why.xlsx"""


@click.command(epilog=_EPILOG)
@sources_argument
@click.option("--sql", required=True, metavar="TEXT", help="A SELECT over the tables clean and rejected.")
@destination_options
@limit_options
@run_options
def query(
    sources: tuple[str, ...], sql: str, options: RunOptions, max_rejected: str | None, allow_drift: bool, **output: Any
) -> None:
    """Ask a question in SQL. With no -o, print a table, or CSV into a pipe."""
    from rowsift.cli.printing import print_frame
    from rowsift.jobs.query import ask

    limits = Export(max_rejected=max_rejected, allow_drift=allow_drift)
    export = Export(**output)
    destination = None
    if export.output is not None:
        destination = export.destination(export.output, sources[0])

    with console.progress() as on_progress:
        job = options.job(sources, limits, on_progress)
        if destination:
            refuse_overwriting([destination], [*job.inputs.files, *job.also_read], job.profile)
        answer, summary = ask(job, sql, on_progress)
    if summary.limit_passed:
        console.tell(*_left_out_lines(summary))
        raise LimitError(summary)

    notes = write_frame(answer, destination) if destination else print_frame(answer, verbatim=export.verbatim)
    with console.reporting(has_written=True):
        if destination and destination.path:
            remember_export(destination.path, job.inputs.files)
        console.tell(*_left_out_lines(summary), *table_warning_lines(summary))
        console.tell(*summary.notes, *_question_lines(summary, sql), *edit_lines(summary), *notes)


def _left_out_lines(summary: Summary) -> Iterator[str]:
    """How many rows are not in the table clean, and why."""
    if summary.counts.clean < summary.counts.read:
        yield str(summary.counts)
        yield from problem_lines(summary, outcomes=("reject", "drop"))


def _question_lines(summary: Summary, sql: str) -> list[str]:
    """The open questions about the query's columns, which sort and compare as text until they are answered."""
    if not summary.profile.questions:
        return []
    from rowsift.queries import columns_used

    used = columns_used(sql, "clean", [column.name for column in summary.profile.columns])
    return [question_line(question) for question in summary.profile.questions if question.column in used]
