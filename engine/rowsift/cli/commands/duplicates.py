"""rowsift duplicates"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click
import polars as pl

from rowsift.cli import console
from rowsift.cli.options import destination_options, run_options, sources_argument
from rowsift.names import loosely
from rowsift.pipeline.export import Export, refuse_overwriting
from rowsift.run_options import RunOptions
from rowsift.sinks import write_frame
from rowsift.sources import remember_export
from rowsift.wording import counted, listed, printable

if TYPE_CHECKING:
    from rowsift.assist.duplicates import Duplicates
    from rowsift.session.searched_rows import SearchedRows

_EPILOG = """\b
Examples:
  rowsift duplicates contacts.csv
  rowsift duplicates crm.xlsx shop.csv --columns name,street,city -o groups.xlsx"""


@click.command(epilog=_EPILOG)
@sources_argument
@click.option("--columns", metavar="A,B", help="Compare only these columns. By default, all that are of use.")
@click.option(
    "--min-score",
    type=click.FloatRange(0.05, 1),
    default=0.5,
    show_default=True,
    metavar="N",
    help="How sure a group must be. A lower figure finds more.",
)
@destination_options
@run_options
def duplicates(
    sources: tuple[str, ...], columns: str | None, min_score: float, options: RunOptions, **output: Any
) -> None:
    """List the rows that are probably the same thing. With no -o, print a table, or CSV into a pipe."""
    from rowsift.assist.duplicates import find_duplicates
    from rowsift.cli.printing import print_frame
    from rowsift.session.duplicate_groups import pairs_told_apart, undecided
    from rowsift.session.searched_rows import rows_to_search

    export = Export(**output)
    destination = None
    if export.output is not None:
        destination = export.destination(export.output, sources[0])

    with console.progress() as on_progress:
        result = options.session(sources).load(on_progress)
        result.plan.drift.check()
        files = result.inputs.files
        if destination:
            edits = [str(options.edits)] if options.edits else []
            refuse_overwriting([destination], [*files, *edits], result.document.profile)
        rows = rows_to_search(result)
        unsearched = result.counts.read - result.counts.dropped - rows.cells.height
        apart = pairs_told_apart(result)
        # The search needs the memory that the rest of the result holds.
        del result
        chosen = None if columns is None else _columns_named(columns, rows.cells.columns)
        found = find_duplicates(rows.cells, chosen, on_progress)

    members = undecided(found.members(min_score), rows, apart)
    listing = _listing(members, rows)
    notes = write_frame(listing, destination) if destination else print_frame(listing, verbatim=export.verbatim)
    with console.reporting(has_written=True):
        if destination and destination.path:
            remember_export(destination.path, files)
        console.tell(*_summary_lines(found, members, unsearched), *notes)


def _columns_named(text: str, names: Sequence[str]) -> list[str]:
    """The columns in a list with commas. As in a profile, case and spacing do not matter."""
    if text in names:
        return [text]
    names_by_spelling = {loosely(name): name for name in names}
    typed = [name.strip() for name in text.split(",")]
    return list(dict.fromkeys(name if name in names else names_by_spelling.get(loosely(name), name) for name in typed))


def _listing(members: pl.DataFrame, rows: "SearchedRows") -> pl.DataFrame:
    """A row for each member of each group: where it is, its cells, and why it is there."""
    places = rows.places[members["row"]]
    before = {
        "_group": members["group"],
        "_score": members["score"].round(3),
        "_source": places["source"],
        "_line": places["line"].cast(pl.Int64),
    }
    after = {"_why": members["reason"]}
    cells = {}
    for column in rows.cells[members["row"]].iter_columns():
        name = column.name
        while name in before or name in after or name in cells:
            name += "_"
        cells[name] = column
    return pl.DataFrame(before | cells | after)


def _summary_lines(found: "Duplicates", members: pl.DataFrame, unsearched: int) -> list[str]:
    groups = counted(members["group"].n_unique(), "group")
    lines = [f"{groups} of likely duplicates, with {len(members):,} of {counted(found.rows, 'row')}"]
    if found.columns:
        lines.append(f"Compared by {printable(listed(found.columns, limit=12))}.")
    else:
        lines.append("No column was compared. Choose some with --columns.")
    if unsearched:
        lines.append(f"{counted(unsearched, 'line')} did not parse, and could not be compared.")
    return lines
