"""Profiles and edits, to and from disk."""

from collections.abc import Callable
from pathlib import Path

from rowsift.files import same_file
from rowsift.pipeline.export import Export, replay_command, source_stem
from rowsift.profile import Profile, store
from rowsift.profile.edits import storage
from rowsift.session import Document, Result
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from rowsift.wording import counted, listed
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position
from rowsift_tui.dialogs.files import FileChoice, FilePicker, checked_path
from rowsift_tui.dialogs.forms import Field, prompt
from rowsift_tui.dialogs.lists import Choice, choose, confirm_replacing
from rowsift_tui.preferences import preferred_extension
from rowsift_tui.screens.captions import unapplied_edits
from rowsift_tui.state.workbench import Workbench


def default_name(workbench: Workbench, ending: str) -> str:
    """A file name made from the first source's."""
    stem = source_stem(workbench.sources[0])
    is_pattern = any(sign in stem for sign in "*?[")
    return f"rows{ending}" if is_pattern else stem + ending


def profile_name(workbench: Workbench) -> str:
    """What to call the profile after -p."""
    path = workbench.profile.path
    if path is None or path.suffix.lower() != ".toml":
        return default_name(workbench, ".toml")
    is_saved_by_name = store.profile_path(path.stem) == path
    return path.stem if is_saved_by_name else str(path)


def edits_name(workbench: Workbench) -> str:
    return workbench.edits_path if workbench.edits_path else default_name(workbench, ".edits.jsonl")


@command(
    "Save the profile",
    keys="ctrl+s",
    help="To a path or by name, and then any hand edits",
    also="save rules, save recipe, save query, extract operations, template",
    hint="save",
    group=Group.FILES,
)
async def save_work(controller: Controller) -> None:
    """Hand edits belong to one file and the profile to every file, so they are saved apart."""
    workbench = controller.workbench
    if not await ask_to_save_profile(controller):
        return
    if workbench.has_unsaved_edits and await ask_to_save_edits(controller):
        edits = counted(len(workbench.document.edits), "edit")
        saved = f"Saved {workbench.profile.path}, and {edits} in {workbench.edits_path}"
        controller.say(f"{saved}. To replay the rules: {_replay_on_any_file(profile_name(workbench))}", "good")


@command("Save the edits", help="Hand edits, for rowsift run --edits", group=Group.FILES)
async def save_edits(controller: Controller) -> None:
    await ask_to_save_edits(controller)


@command("Load edits", help="In place of the present ones", group=Group.FILES)
async def load_edits(controller: Controller) -> None:
    chosen = await FilePicker(controller, "Load edits", suffixes=[".jsonl"]).ask()
    if chosen is None:
        return
    path = checked_path(chosen.target)
    edits = await controller.work(lambda: storage.load_edits(path))
    label = f"Loaded {counted(len(edits), 'edit')}"
    await controller.change(label, lambda session: replace(session.document, edits=edits))
    controller.workbench.edits_on_disk = edits
    controller.workbench.edits_path = str(path)
    warning = unapplied_edits(controller.panes.result)
    if warning:
        controller.say(warning, "warn")


@command(
    "Load a profile",
    keys="P",
    help="From a path, or by name",
    also="apply rules, apply operations, recipe, template, table schema",
    group=Group.FILES,
    needs_table=False,
)
async def load_profile(controller: Controller) -> None:
    if not controller.workbench.sources:
        await controller.wait_for_table()
    named = [FileChoice(name, name, "saved by name") for name in store.named_profiles()]
    chosen = await FilePicker(controller, "Load a profile", suffixes=[".toml", ".json"], extras=named).ask()
    if chosen:
        await use_profile(controller, await controller.work(lambda: store.load_profile(chosen.target)))


async def use_profile(controller: Controller, loaded: Profile) -> None:
    """Take up a profile from disk. Read options that it does not set stay as they are."""
    workbench = controller.workbench
    profile = replace(loaded, read=FrozenMap({**workbench.profile.read, **loaded.read}))
    label = f"Loaded {loaded.path.name if loaded.path else 'the profile'}"
    if controller.is_loading:
        await controller.wait_for_table()
    if not await controller.change(label, lambda _: profile):
        await controller.work(lambda: _adopt_file(workbench, loaded))
        await controller.show_document()
        controller.say(f"{label}, which has the same rules.")
    workbench.profile_on_disk = loaded
    if loaded.warnings:
        controller.say(" ".join(loaded.warnings), "warn")


async def ask_to_save_profile(controller: Controller) -> bool:
    """Ask where to save the profile, save it, and return whether it was saved."""
    workbench = controller.workbench

    async def submit(text: str) -> bool | None:
        checked_path(text)
        name = text.strip()
        path = store.profile_path(name)
        if not await _may_write(controller, path, workbench.profile.path, workbench.has_profile_file_changed):
            return None
        result = controller.panes.result
        await controller.work(lambda: _save_with_what_was_learned(workbench, result, name))
        await controller.show_document()
        controller.say(f"Saved {path}. To replay it: {_replay_on_any_file(name)}", "good")
        return True

    help = "A path that ends in .toml, or a bare name such as orders, which -p then finds from any folder."
    field = Field("name", "Save as", profile_name(workbench), help)
    return bool(await prompt(controller, "Save the profile", field, submit, verb="save", position=Position.CENTRE))


async def ask_to_save_edits(controller: Controller) -> bool:
    """The same for the hand edits."""
    workbench = controller.workbench
    edits = workbench.document.edits

    async def submit(text: str) -> bool | None:
        path = checked_path(text)
        if not await _may_write(controller, path, workbench.edits_path, workbench.has_edits_file_changed):
            return None
        await controller.work(lambda: storage.save_edits(edits, path, workbench.source_files))
        workbench.edits_on_disk = edits
        workbench.edits_path = str(path)
        controller.autosave()
        controller.say(f"Saved {counted(len(edits), 'edit')}. Replay them with rowsift run --edits {path}.", "good")
        return True

    help = "Edited cells, and repaired, dropped or accepted rows. They are for this file, so the profile omits them."
    field = Field("path", "Save as", edits_name(workbench), help)
    return bool(await prompt(controller, "Save the edits", field, submit, verb="save", position=Position.CENTRE))


async def settle_unsaved_work(controller: Controller, verb: str, *, keeps_profile: bool = False) -> bool:
    """Before this table is left, ask what to do with unsaved work. Returns False if the user stays."""
    workbench = controller.workbench
    must_save_profile = workbench.has_unsaved_profile and not keeps_profile
    must_save_edits = workbench.has_unsaved_edits
    unsaved = []
    if must_save_profile:
        unsaved.append("the profile")
    if must_save_edits:
        unsaved.append(counted(len(workbench.document.edits), "hand edit"))
    if not unsaved:
        return True

    choices = [
        Choice("save", f"Save, then {verb.lower()}", "You choose where"),
        Choice("keep", f"{verb}, and keep it for later", "It is offered when you next open this file"),
        Choice("discard", f"{verb}, and discard it", "It cannot be brought back"),
    ]
    chosen = await choose(controller, f"{verb}?", f"Not saved: {listed(unsaved)}.", choices)
    if chosen == "save":
        if must_save_profile and not await ask_to_save_profile(controller):
            return False
        return not must_save_edits or await ask_to_save_edits(controller)
    if chosen == "keep":
        await workbench.reader.run(workbench.update_autosave)
    elif chosen == "discard":
        workbench.discard_work()
    return chosen is not None


async def _may_write(
    controller: Controller, path: Path, own_file: str | Path | None, has_changed: Callable[[], bool]
) -> bool:
    """Ask before replacing a file, unless it is the one that the work came from and nobody else has changed it."""
    if not path.exists():
        return True
    if own_file is None or not same_file(path, own_file):
        return await confirm_replacing(controller, [str(path)])
    if not await controller.work(has_changed):
        return True
    choices = [Choice(False, "Go back", "Choose another name"), Choice(True, "Replace it", "Those changes are lost")]
    return bool(await choose(controller, "Replace?", f"{path} has been changed by another program.", choices))


def _save_with_what_was_learned(workbench: Workbench, result: Result, name: str) -> None:
    """Save the rules with what this file was like. That joins the current step, since it is nothing to undo."""
    learned = result.learned_profile()
    on_disk = store.save_profile(learned, name, workbench.source_files)
    current = workbench.document
    workbench.session.history.rewrite(
        lambda document: replace(document, profile=learned) if document is current else document
    )
    _adopt_file(workbench, on_disk)


def _adopt_file(workbench: Workbench, on_disk: Profile) -> None:
    """Make every step of the history belong to a file, so that undoing does not forget where to save."""

    def in_that_file(document: Document) -> Document:
        return replace(document, profile=replace(document.profile, path=on_disk.path, toml=on_disk.toml))

    workbench.session.history.rewrite(in_that_file)
    workbench.profile_on_disk = on_disk


def _replay_on_any_file(profile: str) -> str:
    return replay_command(["FILE"], profile, Export(f"clean{preferred_extension('export', '.jsonl')}"), None)
