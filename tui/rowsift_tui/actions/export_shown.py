"""Exporting what is on the screen: some of the rows, a summary, a comparison or a query's answer."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from rowsift.blocks import OnProgress
from rowsift.errors import CancelledError, RowsiftError, TableExistsError
from rowsift.pipeline.export import Export, source_stem
from rowsift.session import Result, View, exporting
from rowsift.session.filters import describe
from rowsift.session.listing import Listing
from rowsift.sinks import Destination
from rowsift.structs import replace
from rowsift.wording import counted
from rowsift_tui.actions import saving
from rowsift_tui.actions.exporting import RepeatableDialog, check_target, destination_field, shown_sources, table_field
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.forms import Field, Values
from rowsift_tui.dialogs.lists import Choice, choose, confirm_replacing
from rowsift_tui.dialogs.progress import with_progress
from rowsift_tui.preferences import prefer_format_of, preferred_extension
from rowsift_tui.screens.main_screen import Pane
from rowsift_tui.state.view_model import ViewModel
from rowsift_widgets.text import Line


class Exportable(Struct, frozen=True):
    """Something on the screen that can be written to any destination."""

    rows: View | Listing
    description: str
    """Which rows go, as in "12 clean rows where qty > 1"."""
    command: Sequence[str] = ()
    """The words after `rowsift` that repeat it, without the profile and the output. See `query_command`."""
    why_no_command: str = ""
    """What follows "No command repeats it: "."""
    label: str = ""
    """Its name among several to choose from."""
    also_read: Sequence[str] = ()
    """Other files that it came from, which it may not replace."""


def query_command(controller: Controller, sql: str) -> list[str]:
    """The `command` of an `Exportable` that is the answer to a query."""
    return ["query", *shown_sources(controller), "--sql", sql]


async def export_shown(controller: Controller, name: str, *choices: Exportable) -> Line:
    """Ask where to write one of these, and write it. Returns a line that says so, which is empty if the user backs out.

    `name` goes into the file's name, as "pivot" does in orders.pivot.csv.
    """
    written = await ExportShownDialog(controller, name, choices).ask()
    if written is None:
        return ()
    controller.say(written, "good")
    return [(written, "good")]


class ExportShownDialog(RepeatableDialog[str]):
    def __init__(self, controller: Controller, name: str, choices: Sequence[Exportable]) -> None:
        workbench = controller.workbench
        file_name = saving.default_name(workbench, f".{name}{preferred_extension('shown', '.csv')}")
        fields = [destination_field(file_name), table_field(f"{source_stem(workbench.sources[0])}_{name}")]
        if len(choices) > 1:
            labels = {str(position): choice.label for position, choice in enumerate(choices)}
            fields.insert(1, Field("rows", "Rows", "0", help="← and → choose.", choices=labels))
        super().__init__(controller, "Export what is shown", fields, self._export, self._describe)
        self._choices = choices
        self._default_table = fields[-1].placeholder
        if not any(choice.command for choice in choices):
            self.hint_words.update(save="", copy="")

    def _chosen(self, values: Values) -> Exportable:
        return self._choices[int(values.get("rows", "0"))]

    def _destination(self, values: Values) -> Destination:
        target = values["output"].strip()
        check_target(target)
        table = values["table"].strip()
        export = Export(output=target, table=table if table else self._default_table)
        return export.destination(target, self.controller.workbench.sources[0])

    async def _describe(self, values: Values) -> Sequence[Line]:
        chosen = self._chosen(values)
        destination = self._destination(values)
        what_goes = [(f"This writes {chosen.description}.", "strong")]
        if not chosen.command:
            reason = f": {chosen.why_no_command}" if chosen.why_no_command else ""
            return [what_goes, [(f"No command repeats it{reason}.", "muted")]]
        return [what_goes, *self.command_lines(_command_line(self.controller, chosen.command, destination))]

    async def _export(self, values: Values) -> str | None:
        controller = self.controller
        chosen = self._chosen(values)
        destination = self._destination(values)
        result = controller.panes.result
        also_read = [*controller.workbench.files_also_read, *chosen.also_read]
        exporting.refuse_replacing_inputs(result, destination, also_read)
        is_replacing_file = destination.path and not destination.format.is_database and destination.path.exists()
        if is_replacing_file and not await confirm_replacing(controller, [destination.shown]):
            return None

        notes = await _written(controller, _writer(result, chosen.rows, also_read), destination)
        if notes is None:
            return None
        prefer_format_of("shown", destination)
        return " ".join([f"Wrote {counted(len(chosen.rows), 'row')} to {destination.described}.", *notes])


_Writer = Callable[[Destination, OnProgress], list[str]]


def _writer(result: Result, rows: View | Listing, also_read: Sequence[str]) -> _Writer:
    if isinstance(rows, View):
        return partial(exporting.export_rows, rows, also_read=also_read)
    return partial(exporting.export_listing, result, rows, also_read=also_read)


async def _written(controller: Controller, write: _Writer, destination: Destination) -> list[str] | None:
    """Write, and return the destination's notes. It is None if its table exists, and the user leaves that alone."""
    try:
        return await with_progress(controller, "Exporting", partial(write, destination))
    except CancelledError:
        raise RowsiftError("The export was cancelled", "Nothing was written.") from None
    except TableExistsError:
        choices = [
            Choice("replace", "Replace", "The table's rows are lost"),
            Choice("append", "Append", "These rows are added to the table's"),
            Choice("", "Cancel", "Nothing is written"),
        ]
        chosen = await choose(controller, "Replace or append?", f"The {destination.described} already exists.", choices)
        return await _written(controller, write, replace(destination, if_exists=chosen)) if chosen else None


def _command_line(controller: Controller, command: Sequence[str], destination: Destination) -> str:
    workbench = controller.workbench
    words = ["rowsift", *command, "-p", saving.profile_name(workbench)]
    if workbench.is_profile_on_disk:
        words[-1] = str(workbench.profile.path)
    if workbench.document.edits and command[0] == "query":
        words += ["--edits", saving.edits_name(workbench)]
    overrides = controller.panes.result.plan.overrides
    for name, path in overrides.tables.items():
        words += ["--with", f"{name}={path}"]
    if overrides.today:
        words += ["--today", overrides.today.isoformat()]
    words += ["-o", destination.shown]
    if destination.format.is_database:
        words += ["--table", destination.table]
    return subprocess.list2cmdline(words) if os.name == "nt" else " ".join(map(_for_shell, words))


def _for_shell(word: str) -> str:
    """The word in quotes, if it needs them. SQL's own single quotes are easier to read inside double ones."""
    is_safe_in_double_quotes = not set(word) & set("$`\\!")
    if "'" in word and is_safe_in_double_quotes:
        return '"' + word.replace('"', '\\"') + '"'
    return shlex.quote(word)


# The rows of the panes


@command(
    "Export the rows shown",
    keys="X",
    help="Only the selected rows, or those that pass the filters, as they are sorted",
    also="export filtered rows, export selection, save visible rows, export view, extract, subset",
    group=Group.FILES,
)
async def export_rows_shown(controller: Controller) -> None:
    panes = controller.panes
    model = panes.model
    first_pane = panes.rows_pane
    other_pane = Pane.REJECTED if first_pane is Pane.CLEAN else Pane.CLEAN
    choices = []
    if panes.selected:
        view = panes.view
        ids = panes.selected.ids
        selected = await controller.work(lambda: view.selected(ids))
        description = f"the {counted(len(selected), 'row')} that you selected"
        choices.append(Exportable(selected, description, why_no_command="they were chosen by hand", label="selected"))
    for pane in (first_pane, other_pane):
        if len(panes.view_in(pane)):
            choices.append(await controller.work(partial(_rows_of_pane, controller, model, pane)))
    if not choices:
        raise RowsiftError("No row is shown", "esc clears the filters.")
    await export_shown(controller, "selection" if panes.selected else "shown", *choices)


def _rows_of_pane(controller: Controller, model: ViewModel, pane: Pane) -> Exportable:
    view = model.clean if pane is Pane.CLEAN else model.rejected
    status = "clean" if pane is Pane.CLEAN else model.rejected_status
    is_narrowed_to_problem = len(view) < len(View.of(model.result, status).filtered(model.filters))
    sort = model.options.sort

    description = counted(len(view), f"{status} row")
    if is_narrowed_to_problem and model.problem:
        description += f" with the problem {model.problem.column} {model.problem.text}"
    if model.filters:
        description += f" where {describe(model.filters)}"
    if sort:
        description += f", sorted by {sort.column} {'descending' if sort.descending else 'ascending'}"
    exportable = Exportable(view, description, label=f"{status} rows shown")

    if status != "clean":
        return replace(exportable, why_no_command=f"a query can filter and sort only clean rows, not {status} ones")
    if is_narrowed_to_problem:
        return replace(exportable, why_no_command="a query cannot ask for the rows of one problem")
    try:
        sql = exporting.query_for_rows(model.result, model.filters, sort)
    except RowsiftError as error:
        return replace(exportable, why_no_command=error.cause)
    return replace(exportable, command=query_command(controller, sql))
