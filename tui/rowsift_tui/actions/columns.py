"""One-key changes to a column."""

from rowsift.session import editing, transforms
from rowsift.structs import replace
from rowsift.wording import counted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.forms import Field, prompt
from rowsift_tui.dialogs.lists import confirm
from rowsift_tui.screens.captions import effect


def _declare_type_command(key: str, type_name: str, also: str) -> None:
    @command(
        f"Read as {type_name}",
        keys=key,
        help="Set this column's type",
        also=f"change type, convert, format cells, {also}",
        group=Group.RULES,
    )
    async def set_type(controller: Controller) -> None:
        name = controller.panes.column.name
        label = f"Read {name} as {type_name}"
        await controller.change(label, lambda session: editing.retype(session.document.profile, name, type_name))


_declare_type_command("~", "text", also="string, keep leading zeros")
_declare_type_command("#", "integer", also="whole number")
_declare_type_command("%", "decimal", also="number")
_declare_type_command("$", "money", also="currency, amount")
_declare_type_command("@", "date", also="day")


@command(
    "Rename this column",
    keys="^",
    help="Rules that name it follow. Another column's name combines the two",
    also="header, heading, title, combine columns, coalesce",
    group=Group.RULES,
)
async def rename_column(controller: Controller) -> None:
    result = controller.panes.result
    old = controller.panes.column.name

    async def submit(new: str) -> bool | None:
        if new != old and new in result.plan.positions:
            return await _offer_to_combine(controller, old, new)
        await controller.change(f"Renamed {old} to {new}", lambda _: editing.rename(result, old, new))
        return True

    field = Field("name", "Name", old, help="The source's own header is remembered, so later files still match.")
    await prompt(controller, f"Rename {old}", field, submit, verb="rename")


async def _offer_to_combine(controller: Controller, column: str, into: str) -> bool | None:
    """Returns True if the two columns were made one."""
    result = controller.panes.result
    if editing.are_in_different_sources(result, column, into):
        combine = editing.join_sources
        how = f"No source has both, so they become one column, with the rules of {into}"
    else:
        combine = transforms.fill_from
        how = f"Where {into} is empty it takes {column}, which is then left out"
        disagreements = await controller.work(lambda: editing.count_disagreements(result, column, into))
        if disagreements:
            how += f". In {counted(disagreements, 'row')} they differ, and {into} wins"
    combined = combine(result, column, into)
    after = await controller.preview(combined)
    question = f"There is already a column called {into}. {how}."
    if not await confirm(controller, "Combine the columns?", question, "Combine them", effect(result, after)):
        await controller.update_view()
        return None
    await controller.change(f"Combined {column} with {into}", lambda _: combined)
    controller.panes.reveal([into])
    return True


@command(
    "Exclude or include this column",
    keys="-",
    help="Leave it out of the export",
    also="remove column, delete column, drop column, hide column",
    group=Group.RULES,
)
async def exclude_column(controller: Controller) -> None:
    column = controller.panes.column
    result = controller.panes.result
    kept = set(result.plan.titles) ^ {column.name}
    label = f"Excluded {column.name}" if column.kept else f"Included {column.name}"
    await controller.change(label, lambda _: editing.arrange_columns(result, list(result.plan.positions), kept))


@command(
    "Tidy the column names",
    keys="_",
    help="Export Order No as order_no. Again puts them back",
    also="snake_case, clean names, lower case headers",
    group=Group.RULES,
)
async def tidy_names(controller: Controller) -> None:
    profile = controller.profile
    if profile.names == "snake_case":
        await controller.change("Kept names as they are", lambda _: replace(profile, names="keep"))
    else:
        await controller.change("Spelt names in snake_case", lambda _: replace(profile, names="snake_case"))
