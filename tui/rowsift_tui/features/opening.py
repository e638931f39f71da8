"""Opening another file, or a sample."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from rowsift.samples import SAMPLES, Sample, copy_samples
from rowsift.session import Document
from rowsift_tui.board import PROBLEMS
from rowsift_tui.desk import Desk
from rowsift_tui.features.picker import Place, pick
from rowsift_tui.features.saving import settle_unsaved
from rowsift_tui.state.scene import Outlook
from rowsift_tui.state.workbench import Start, Workbench

_SAMPLE_PLACES = [Place(sample, f"Sample: {sample.folder}", sample.title) for sample in SAMPLES]


async def open_next(desk: Desk) -> None:
    bench = desk.bench
    if not bench.sources:
        await _open_picked(desk, "Open a file or a sample", bench.start)
        return
    if (desk.loader.is_loading or desk.loader.failure) and bench.start.suggest and bench.is_untouched:
        start = Start(Document(bench.start.document.profile))
    else:
        profile = replace(bench.profile, questions=())
        start = Start(Document(profile), False, bench.profile_on_disk, is_work=not bench.is_untouched)
    await _open_picked(desk, "Open the next file with this profile", start, keeps_profile=True)


async def open_afresh(desk: Desk) -> None:
    await _open_picked(desk, "Open a file or a sample", Start())


async def _open_picked(desk: Desk, title: str, start: Start, *, keeps_profile: bool = False) -> None:
    bench = desk.bench
    beside = Path(bench.sources[0]).parent if keeps_profile and "://" not in bench.sources[0] else None
    folder = str(beside) if beside and os.path.isdir(beside) else os.curdir  # noqa: PTH112
    chosen = await pick(desk, title, extras=() if keeps_profile else _SAMPLE_PLACES, folder=folder)
    if chosen is None or not await settle_unsaved(desk, "Go on", keeps_profile=keeps_profile):
        return
    if keeps_profile and not bench.has_unsaved_edits:
        bench.discard_work()
    if isinstance(chosen, Sample):
        samples = user_data_path("rowsift") / "samples"
        await desk.work(lambda: copy_samples(samples))
        home = samples / chosen.folder
        start = Start.of(chosen.profile and str(home / chosen.profile))
        _switch(desk, [str(home / name) for name in chosen.sources], start)
        desk.say(f"This sample's files are in {home}.", "muted")
    else:
        _switch(desk, [chosen], start)


def _switch(desk: Desk, sources: Sequence[str], start: Start) -> None:
    for channel in (desk.loader, "inspector", "autosave"):
        desk.turns.unfollow(channel)
    desk.bench.close(wait_seconds=0)
    desk.bench, desk.outlook, desk.panes.focus = Workbench(sources, start), Outlook(), PROBLEMS
    desk.loader.start()
    desk.keep_work()
