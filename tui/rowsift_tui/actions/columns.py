"""One-key changes to a column."""

from dataclasses import replace

from rowsift.session import editing
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.forms import Field, prompt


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
    help="Rules that name it follow",
    also="header, heading, title",
    group=Group.RULES,
)
async def rename_column(controller: Controller) -> None:
    result = controller.panes.result
    old = controller.panes.column.name

    async def submit(new: str) -> bool:
        await controller.change(f"Renamed {old} to {new}", lambda _: editing.rename(result, old, new))
        return True

    field = Field("name", "Name", old, help="The source's own header is remembered, so later files still match.")
    await prompt(controller, f"Rename {old}", field, submit, verb="rename")


@command(
    "Exclude or include this column",
    keys="-",
    help="Leave it out of the export",
    also="remove column, delete column, drop column, hide column",
    group=Group.RULES,
)
async def exclude_column(controller: Controller) -> None:
    column = controller.panes.column
    profile = controller.profile
    # A column that the profile does not name may be left out by extra_columns, and naming it brings it back.
    included = profile.with_column(profile.column(column.name).with_setting("exclude", None))
    if column.kept:
        await controller.change(
            f"Excluded {column.name}", lambda _: included.with_setting(column.name, "exclude", True)
        )
    else:
        await controller.change(f"Included {column.name}", lambda _: included)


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
