"""Asking, once, before an export writes over anything."""

from dataclasses import replace

from rowsift.errors import TableExistsError
from rowsift.pipeline.export import Export, resolve_targets
from rowsift.pipeline.outputs import clean_layout
from rowsift.session import Result
from rowsift.sinks import Destination, open_sink
from rowsift.wording import listed
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.lists import choose, confirm_replacing


async def agreed(desk: Desk, export: Export) -> Export | None:
    """The export as the user wants it, or None if they back out."""
    result = desk.panes.result
    inputs = [*result.inputs.files, *filter(None, [desk.bench.edits_path])]
    targets = resolve_targets(export, result.document.profile, result.inputs.sources[0].info.path, inputs)
    files = [one.shown for one in targets.all if one.path and not one.format.is_database and one.path.exists()]
    output = targets.output
    asks = output and output.format.is_database and export.if_exists not in ("append", "upsert")
    if not (output and asks and await desk.work(lambda: _has_table(output, result))):
        return export if await confirm_replacing(desk, files) else None
    table = f"Table {output.table} in {output.shown}"
    if export.if_exists == "replace":
        return export if await confirm_replacing(desk, [table, *files]) else None
    choice = await choose(
        desk,
        "Replace or append?",
        f"{table} already exists." + (f" Either choice also replaces {listed(files)}." if files else ""),
        ("replace", "Replace", "The table's rows are lost"),
        ("append", "Append", "The clean rows are added to the table's"),
        ("", "Cancel", "Nothing is written"),
    )
    return replace(export, if_exists=choice) if choice else None


def _has_table(output: Destination, result: Result) -> bool:
    """A sink that is opened and not committed changes nothing, and only it knows how its database names tables."""
    if output.path and not output.path.exists():
        return False
    layout = clean_layout(result.plan, result.parts[0], result.document.edits.waived())
    try:
        with open_sink(replace(output, if_exists="fail"), layout):
            return False
    except TableExistsError:
        return True
