"""Bringing columns from another table."""

from pathlib import Path

from rowsift.assist.lookups import copy_lookup_file, name_in_profile, place_for_copy, propose_lookup
from rowsift.errors import RowsiftError
from rowsift.wording import quoted
from rowsift_tui.actions.lookup_forms import LookupForm
from rowsift_tui.actions.opening import folder_of
from rowsift_tui.actions.rules import edit_rule
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.files import FilePicker, checked_path
from rowsift_tui.dialogs.lists import confirm


@command(
    "Look up columns in another file",
    help="Bring a customer's name into orders, or a category by keyword",
    also="lookup, vlookup, xlookup, join, merge, merge queries, index match, categorise, categorize, enrich, cross",
    group=Group.RULES,
)
async def add_lookup(controller: Controller) -> None:
    folder = folder_of(controller.workbench.sources[0])
    chosen = await FilePicker(controller, "Look up in which file?", folder=folder).ask()
    if chosen is None:
        return
    path = checked_path(chosen.target)
    if not path.is_file():
        raise RowsiftError(f"There is no file {quoted(chosen.target)}", "A lookup reads one file on this computer.")
    name = name_in_profile(controller.profile, path)
    if name is None:
        await _look_up_in_a_copy(controller, path)
    else:
        await _look_up_in(controller, name)


async def _look_up_in(controller: Controller, file: str) -> None:
    result = controller.panes.result
    lookup = await controller.work(lambda: propose_lookup(result, file))
    await edit_rule(controller, LookupForm(result, lookup))


async def _look_up_in_a_copy(controller: Controller, original: Path) -> None:
    """A profile is safe to share because it opens no file outside its own folder, so the file has to come to it."""
    copy = await controller.work(lambda: place_for_copy(controller.profile, original))
    is_new = not copy.exists()
    if is_new:
        question = f"A profile reads only files in or below its own folder, which is now {copy.parent}."
        consequence = "It goes along wherever the profile is saved"
        if not await confirm(controller, "Use a copy?", question, f"Copy it there as {copy.name}", consequence):
            return
        await controller.work(lambda: copy_lookup_file(original, copy))
    lookups_before = controller.profile.lookups
    try:
        await _look_up_in(controller, copy.name)
    finally:
        if is_new and controller.profile.lookups == lookups_before:
            copy.unlink(missing_ok=True)
    if controller.profile.lookups != lookups_before:
        controller.say(f"The lookup reads the copy {copy}. Replace that when {original} changes.", "good")
