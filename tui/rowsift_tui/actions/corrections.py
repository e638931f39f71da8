"""Taking back a rejects file that someone has corrected."""

from pathlib import Path

from rowsift.wording import counted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.files import FileChoice, FilePicker
from rowsift_tui.dialogs.pages import TableDialog
from rowsift_tui.dialogs.progress import with_progress
from rowsift_tui.screens.captions import effect
from rowsift_widgets.sheets import ListingSheet


class _RejectsPicker(FilePicker):
    def _choices_named(self, folder: str, name: str) -> list[FileChoice]:
        """Until something is typed, the files that are called rejects come first."""
        choices = super()._choices_named(folder, name)
        return choices if name else sorted(choices, key=lambda choice: "reject" not in choice.name.casefold())


@command(
    "Apply corrected rejects",
    help="From a rejects file that someone has put right, as CSV or xlsx",
    also="corrections, returned file, import fixes, supplier, reload rejects",
    group=Group.FILES,
)
async def apply_corrections(controller: Controller) -> None:
    from rowsift.session.correcting import try_corrections

    chosen = await _RejectsPicker(controller, "Choose the corrected rejects file").ask()
    if chosen is None:
        return
    session = controller.session
    path = str(Path(chosen.target).expanduser())
    name = Path(path).name
    corrections = await with_progress(
        controller, "Reading the corrections", lambda on_progress: try_corrections(session, path, on_progress)
    )
    left_out = ""
    if corrections.cells_respelled:
        left_out = f" Left out: {counted(corrections.cells_respelled, 'cell')} that a spreadsheet may have respelled."
    returned = counted(corrections.rows_returned, "row")
    if not len(corrections.listing):
        controller.say(f"Nothing is new in the {returned} of {name}.{left_out}", "warn")
        return

    dialog = TableDialog(
        controller,
        f"{name} corrects {corrections.rows_corrected:,} of its {returned}",
        ListingSheet(corrections.listing),
        verb="apply",
    )
    dialog.show_status([(f"{effect(controller.panes.result, corrections.result)}.", "strong"), (left_out, "warn")])
    if await dialog.ask() is None:
        return
    session.also_read = (*session.also_read, path)
    label = f"Corrected {counted(corrections.rows_corrected, 'row')} from {name}"
    await controller.change(label, lambda _: corrections.document)
