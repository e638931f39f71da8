"""run, query, suggest, schema, samples and completion."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from rowsift.cli import console
from rowsift.cli.options import PATH, destination_options, reading_options, rule_options
from rowsift.cli.report import edit_lines, problem_lines, question_line, summary_lines
from rowsift.errors import RowsiftError, UsageError
from rowsift.expressions import columns_used
from rowsift.pipeline.export import Export, refuse_overwriting
from rowsift.pipeline.replay import replay
from rowsift.pipeline.request import make_job
from rowsift.pipeline.summary import LimitError

_sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=PATH)


@click.command(
    epilog="""\b
Examples:
  rowsift run week2.csv -p weekly.toml -o clean.jsonl
  rowsift run 'exports/*.csv' -p orders -o shop.db --table orders --if-exists upsert
  rowsift run week2.csv -p weekly.toml -o clean.parquet --max-rejected 5% --json

Exit status: 0 done, 1 failed and nothing written, 2 wrong usage, 3 a limit was passed and only the rejects written."""
)
@_sources
@rule_options
@destination_options
@click.option(
    "--rejects", type=PATH, metavar="PATH", help="Where the rejects go. By default, OUT's stem + .rejects.csv."
)
@click.option("--log", type=PATH, metavar="PATH", help="Write a row for each cell changed, warned about or rejected.")
@click.option("--reports", type=PATH, metavar="DIR", help="Write each of the profile's [reports] there, as CSV.")
@click.option("--max-rejected", metavar="N|N%", help="With more rejects than this, write only the rejects.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON on standard output.")
@reading_options
def run(
    sources: tuple[str, ...], profile: str | None, as_text: bool, edits: str | None, as_json: bool, **options: Any
) -> None:
    """Apply a profile, with no screen. With no -o, only report."""
    export = Export(**{field.name: options.pop(field.name) for field in fields(Export)})
    if as_json and "-" in (export.output, export.rejects, export.log):
        raise UsageError("--json and - cannot share standard output", "Write the rows to a file.")
    with console.progress() as on_progress:
        summary, _ = replay(make_job(sources, profile, as_text, options, edits, export, on_progress), on_progress)
    if as_json:
        try:
            console.out(json.dumps(summary.as_json(), indent=2) + "\n")
        except RowsiftError as error:
            # Status 1 promises that nothing was written.
            if not summary.written:
                raise
            console.tell(f"rowsift: The outputs were written, but not the summary. {error}")
    else:
        console.tell(*summary_lines(summary, is_suggested=profile is None and not as_text))
    if summary.limit_passed:
        raise LimitError(summary)


@click.command(
    epilog="""\b
Examples:
  rowsift query orders.csv -p orders --sql 'SELECT status, count(*) FROM clean GROUP BY status'
  rowsift query week2.csv -p weekly.toml --sql 'SELECT _line, _reasons FROM rejected' -o why.xlsx"""
)
@_sources
@click.option("--sql", required=True, metavar="TEXT", help="A SELECT over the tables clean and rejected.")
@rule_options
@destination_options
@reading_options
def query(
    sources: tuple[str, ...],
    sql: str,
    profile: str | None,
    as_text: bool,
    edits: str | None,
    output: str | None,
    table: str | None,
    if_exists: str | None,
    verbatim: bool,
    **read: Any,
) -> None:
    """Ask a question in SQL. With no -o, print a table, or CSV into a pipe."""
    from rowsift.cli.results import print_frame
    from rowsift.pipeline.query import ask, write_frame

    export = Export(output, table=table, if_exists=if_exists, verbatim=verbatim)
    destination = None if output is None else export.destination(output, sources[0])
    with console.progress() as on_progress:
        job = make_job(sources, profile, as_text, read, edits, on_progress=on_progress)
        refuse_overwriting([destination] if destination else [], [*job.inputs.files, *job.also_read], job.profile)
        frame, summary = ask(job, sql, on_progress)
    notes = write_frame(frame, destination) if destination else print_frame(frame, verbatim)
    if summary.counts.clean < summary.counts.read:
        console.tell(str(summary.counts), *problem_lines(summary, outcomes=("reject", "drop")))
    # A column that stayed text sorts and compares as text, which the answer alone does not show.
    used = columns_used(sql, "clean", [column.name for column in summary.profile.columns])
    questions = [question_line(one) for one in summary.profile.questions if one.column in used]
    console.tell(*summary.notes, *questions, *edit_lines(summary), *notes)


@click.command(epilog="\b\nExample:\n  rowsift suggest week1.csv > weekly.toml")
@_sources
@reading_options
def suggest(sources: tuple[str, ...], **read: Any) -> None:
    """Print a commented profile for the sources."""
    from rowsift.profile.writing import profile_text

    with console.progress() as on_progress:
        summary, _ = replay(make_job(sources, None, False, read, on_progress=on_progress), on_progress)
    console.out(profile_text(summary.profile))


@click.command(epilog="\b\nExamples:\n  rowsift schema weekly.toml > schema.json\n  rowsift schema schema.json --toml")
@click.argument("profile", type=PATH)
@click.option("--toml", is_flag=True, help="Print a profile instead, as when converting a Table Schema to one.")
def schema(profile: str, toml: bool) -> None:
    """Print a profile as a Frictionless Table Schema, and name what does not carry over."""
    from rowsift.profile import load_profile
    from rowsift.profile.frictionless import to_table_schema
    from rowsift.profile.writing import profile_text

    loaded = load_profile(profile)
    text, lost = (profile_text(loaded), ()) if toml else to_table_schema(loaded)
    console.out(text)
    console.tell(*loaded.warnings, *lost)


@click.command(epilog="\b\nExample:\n  rowsift samples && rowsift rowsift-samples/weekly/week1.csv")
@click.argument("folder", type=PATH, default="rowsift-samples")
def samples(folder: str) -> None:
    """Copy the samples and their profiles into a folder, replacing nothing."""
    from rowsift.samples import SAMPLES, copy_samples

    copy_samples(Path(folder))
    console.tell(*(f"{Path(folder, sample.folder)}: {sample.title}" for sample in SAMPLES))


@click.command(epilog="""\b\nExample, for ~/.bashrc:\n  eval "$(rowsift completion bash)\"""")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes rowsift's commands in a shell."""
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "rowsift", console.COMPLETION_VARIABLE, f"{shell}_source")


COMMANDS = (run, query, suggest, schema, samples, completion)
