"""The log of what happened to each cell."""

from rowsift.session.listing import Listing
from rowsift.wording import counted
from rowsift_tui.actions.looking import bring_row_into_sight
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.pages import TableDialog
from rowsift_widgets.sheets import ListingSheet


@command(
    "Log",
    keys="L",
    help="Each cell changed, warned about or rejected, and by which rule",
    also="audit trail, track changes, what changed",
    group=Group.LOOKING,
)
async def show_log(controller: Controller) -> None:
    result = controller.panes.result
    log = await controller.work(lambda: Listing.of_log(result))
    position = await TableDialog(
        controller,
        f"Log · {counted(len(log), 'line')}",
        ListingSheet(log),
        verb="go to the row",
        empty_message="No cell was changed, warned about or rejected. esc goes back.",
        note="The export dialog and rowsift run --log write this to a file.",
    ).ask()
    row = None if position is None else log.row_id(position)
    if row is not None:
        await bring_row_into_sight(controller, row)
