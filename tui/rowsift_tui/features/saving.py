"""Profiles and edits, to and from disk."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rowsift.errors import RowsiftError
from rowsift.files import same_file
from rowsift.pipeline.export import Export, replay_command, source_stem
from rowsift.profile import Profile, store
from rowsift.profile.edits import storage
from rowsift.session import Document
from rowsift.settings import FrozenMap
from rowsift.wording import counted, listed
from rowsift_tui import captions
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import prompt
from rowsift_tui.dialogs.lists import choose, confirm_replacing
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.fields import Field


def default_name(bench: Workbench, ending: str) -> str:
    stem = source_stem(bench.sources[0])
    return ("rows" if set(stem) & set("*?[") else stem) + ending


def profile_name(bench: Workbench) -> str:
    """What to call the profile after -p."""
    path = bench.profile.path
    if path is None or path.suffix.lower() != ".toml":
        return default_name(bench, ".toml")
    return path.stem if store.profile_path(path.stem) == path else str(path)


def edits_name(bench: Workbench) -> str:
    return bench.edits_path or default_name(bench, ".edits.jsonl")


def checked_path(text: str) -> Path:
    try:
        path = Path(text.strip()).expanduser()
        path.exists()
    except (OSError, RuntimeError, ValueError):
        path = Path()
    if not path.name or "\0" in text:
        raise RowsiftError("That is not a file name", "Type one.")
    return path


async def _may_write(desk: Desk, path: Path, own: str | Path | None, has_changed: Callable[[], bool]) -> bool:
    """`own` is the file that the work came from."""
    if not (own and path.exists() and same_file(path, own)):
        return await confirm_replacing(desk, [str(path)] if path.exists() else [])
    options = (False, "Go back", "Choose another name"), (True, "Replace it", "Those changes are lost")
    question = f"{path} has been changed by another program."
    return not await desk.work(has_changed) or bool(await choose(desk, "Replace?", question, *options))


def _adopt_file(bench: Workbench, on_disk: Profile) -> None:
    """Every step now belongs to that file, so that undoing does not forget where to save."""

    def adopted(document: Document) -> Document:
        return replace(document, profile=replace(document.profile, path=on_disk.path, toml=on_disk.toml))

    bench.session.history.rewrite(adopted)
    bench.profile_on_disk = on_disk


def _replay_on_any_file(profile: str) -> str:
    return replay_command(["FILE"], profile, Export("clean.jsonl"), None)


async def save_work(desk: Desk) -> None:
    """Hand edits belong to one file and the profile to every file, so they are saved apart."""
    bench = desk.bench
    if await save_profile(desk) and bench.has_unsaved_edits and await save_edits(desk):
        saved = f"Saved {bench.profile.path}, and {counted(len(bench.document.edits), 'edit')} in {bench.edits_path}"
        desk.say(f"{saved}. To replay the rules: {_replay_on_any_file(profile_name(bench))}", "good")


async def save_profile(desk: Desk) -> bool:
    bench = desk.bench

    async def submit(text: str) -> bool | None:
        checked_path(text)
        name, profile = text.strip(), bench.profile
        path = store.profile_path(name)
        if not await _may_write(desk, path, profile.path, bench.has_profile_file_changed):
            return None
        await desk.work(lambda: _adopt_file(bench, store.save_profile(profile, name, bench.files)))
        await desk.catch_up()
        desk.say(f"Saved {path}. To replay it: {_replay_on_any_file(name)}", "good")
        return True

    help = "A path that ends in .toml, or a bare name such as orders, which -p then finds from any folder."
    field = Field("name", "Save as", profile_name(bench), help)
    return bool(await prompt(desk, "Save the profile", field, submit, verb="save", position="centre"))


async def use_profile(desk: Desk, loaded: Profile) -> None:
    bench = desk.bench
    profile = replace(loaded, read=FrozenMap({**bench.profile.read, **loaded.read}))
    label = f"Loaded {loaded.path.name if loaded.path else 'the profile'}"
    if desk.loader.is_loading:
        await desk.loader.finished()
    if not await desk.change(label, lambda _: profile):
        await desk.work(lambda: _adopt_file(bench, loaded))
        await desk.catch_up()
        desk.say(f"{label}, which has the same rules.")
    bench.profile_on_disk = loaded
    if loaded.warnings:
        desk.say(" ".join(loaded.warnings), "warn")


async def load_profile(desk: Desk) -> None:
    from rowsift_tui.features.picker import Place, pick

    if not desk.bench.sources:
        await desk.loader.finished()
    named = [Place(name, name, "saved by name") for name in store.named_profiles()]
    if chosen := await pick(desk, "Load a profile", (".toml", ".json"), named):
        await use_profile(desk, await desk.work(lambda: store.load_profile(str(chosen))))


async def save_edits(desk: Desk) -> bool:
    bench = desk.bench
    edits = bench.document.edits

    async def submit(text: str) -> bool | None:
        path = checked_path(text)
        if not await _may_write(desk, path, bench.edits_path, bench.has_edits_file_changed):
            return None
        await desk.work(lambda: storage.save_edits(edits, path, bench.files))
        bench.edits_on_disk, bench.edits_path = edits, str(path)
        desk.keep_work()
        desk.say(f"Saved {counted(len(edits), 'edit')}. Replay them with rowsift run --edits {path}.", "good")
        return True

    help = "Edited cells, and repaired, dropped or accepted rows. They are for this file, so the profile omits them."
    field = Field("path", "Save as", edits_name(bench), help)
    return bool(await prompt(desk, "Save the edits", field, submit, verb="save", position="centre"))


async def load_edits(desk: Desk) -> None:
    from rowsift_tui.features.picker import pick

    bench = desk.bench
    if chosen := await pick(desk, "Load edits", (".jsonl",)):
        path = checked_path(str(chosen))
        edits = await desk.work(lambda: storage.load_edits(path))
        await desk.change(
            f"Loaded {counted(len(edits), 'edit')}", lambda session: replace(session.document, edits=edits)
        )
        bench.edits_on_disk, bench.edits_path = edits, str(path)
        if missed := captions.unapplied_edits(desk.panes.result):
            desk.say(missed, "warn")


async def settle_unsaved(desk: Desk, verb: str, *, keeps_profile: bool = False) -> bool:
    """Before leaving this table. False if the user stays."""
    bench = desk.bench
    has_profile, has_edits = bench.has_unsaved_profile and not keeps_profile, bench.has_unsaved_edits
    unsaved = ["the profile"] * has_profile + [counted(len(bench.document.edits), "hand edit")] * has_edits
    if not unsaved:
        return True
    choice = await choose(
        desk,
        f"{verb}?",
        f"Not saved: {listed(unsaved)}.",
        ("save", f"Save, then {verb.lower()}", "You choose where"),
        ("keep", f"{verb}, and keep it for later", "It is offered when you next open this file"),
        ("discard", f"{verb}, and discard it", "It cannot be brought back"),
    )
    if choice == "save":
        return (not has_profile or await save_profile(desk)) and (not has_edits or await save_edits(desk))
    if choice == "keep":
        await bench.reader.run(bench.keep_work)
    elif choice == "discard":
        bench.discard_work()
    return choice is not None
