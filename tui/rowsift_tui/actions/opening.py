"""Opening another file, or a sample."""

import os
from pathlib import Path

from platformdirs import user_data_path

from rowsift.run_options import RunOptions
from rowsift.samples import SAMPLES, Sample, copy_samples
from rowsift.session import Document
from rowsift.structs import replace
from rowsift_tui.actions.saving import settle_unsaved_work
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.files import FileChoice, FilePicker
from rowsift_tui.state.workbench import Start, Workbench

_SAMPLE_CHOICES = {FileChoice(sample.folder, f"Sample: {sample.folder}", sample.title): sample for sample in SAMPLES}


@command(
    "Open another file",
    keys="o",
    help="With this profile",
    also="next file, change source, refresh, replay",
    group=Group.FILES,
    needs_table=False,
)
async def open_next(controller: Controller) -> None:
    workbench = controller.workbench
    if not workbench.sources:
        await _open_file_or_sample(controller, workbench.start)
        return
    title = "Open the next file with this profile"
    chosen = await FilePicker(controller, title, folder=folder_of(workbench.sources[0])).ask()
    if chosen is None or not await settle_unsaved_work(controller, "Go on", keeps_profile=True):
        return
    start = await _start_with_this_profile(controller)
    if not workbench.has_unsaved_edits:
        # The profile goes on to the next file, and is autosaved with that.
        workbench.discard_work()
    controller.switch_to(Workbench([chosen.target], start))


@command(
    "Open a file or a sample afresh",
    keys="ctrl+o",
    help="With suggested rules",
    also="new, import, get data, load",
    group=Group.FILES,
    needs_table=False,
)
async def open_afresh(controller: Controller) -> None:
    await _open_file_or_sample(controller, Start())


def folder_of(source: str) -> str:
    """Where a file picker starts, to choose a file that goes with this source."""
    folder = str(Path(source).parent)
    is_local = "://" not in source and os.path.isdir(folder)  # noqa: PTH112
    return folder if is_local else os.curdir


async def _start_with_this_profile(controller: Controller) -> Start:
    workbench = controller.workbench
    is_loaded = not controller.is_loading and controller.load_error is None
    if workbench.has_suggested_profile and not is_loaded:
        # No rules have been suggested yet, so there are only the read options to take along.
        return Start(Document(workbench.start.document.profile), overrides=workbench.start.overrides)
    profile = workbench.profile
    if is_loaded and not workbench.is_profile_on_disk:
        # As if it had been saved, so that the next file is checked against this one.
        profile = await controller.work(controller.panes.result.learned_profile)
    return Start(
        Document(replace(profile, questions=())),
        overrides=workbench.start.overrides,
        suggest=False,
        profile_on_disk=workbench.profile_on_disk,
        has_earlier_work=not workbench.is_untouched,
    )


async def _open_file_or_sample(controller: Controller, start: Start) -> None:
    chosen = await FilePicker(controller, "Open a file or a sample", extras=list(_SAMPLE_CHOICES)).ask()
    if chosen is None or not await settle_unsaved_work(controller, "Go on"):
        return
    if chosen in _SAMPLE_CHOICES:
        await _open_sample(controller, _SAMPLE_CHOICES[chosen])
    else:
        controller.switch_to(Workbench([chosen.target], start))


async def _open_sample(controller: Controller, sample: Sample) -> None:
    samples = user_data_path("rowsift") / "samples"
    await controller.work(lambda: copy_samples(samples))
    folder = samples / sample.folder
    options = RunOptions(profile=str(folder / sample.profile) if sample.profile else None)
    controller.switch_to(Workbench([str(folder / name) for name in sample.sources], Start.from_options(options)))
    controller.say(f"This sample's files are in {folder}.", "muted")
