"""One-key changes to a column."""

from dataclasses import replace

from rowsift.session import editing
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import prompt
from rowsift_widgets.fields import Field


async def retype(desk: Desk, type_name: str) -> None:
    name = desk.panes.column.name
    await desk.change(
        f"Read {name} as {type_name}", lambda session: editing.retype(session.document.profile, name, type_name)
    )


async def rename(desk: Desk) -> None:
    result, old = desk.panes.result, desk.panes.column.name

    async def submit(new: str) -> bool:
        await desk.change(f"Renamed {old} to {new}", lambda _: editing.rename(result, old, new))
        return True

    help = "The source's own header is remembered, so later files still match."
    await prompt(desk, f"Rename {old}", Field("name", "Name", old, help), submit, verb="rename")


async def exclude(desk: Desk) -> None:
    column, profile = desk.panes.column, desk.bench.profile
    # A column that the profile does not name may be left out by extra_columns, and naming it brings it back.
    changed = profile.with_column(profile.column(column.name).with_setting("exclude", None))
    if column.kept:
        changed = changed.with_setting(column.name, "exclude", True)
    await desk.change(f"{'Excluded' if column.kept else 'Included'} {column.name}", lambda _: changed)


async def snake_case(desk: Desk) -> None:
    profile = desk.bench.profile
    names, label = (
        ("keep", "Kept names as they are")
        if profile.names == "snake_case"
        else ("snake_case", "Spelt names in snake_case")
    )
    await desk.change(label, lambda _: replace(profile, names=names))
