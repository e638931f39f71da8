"""What the workbench brings up by itself once a source is loaded, each thing once."""

import os
from typing import Literal

from rowsift.profile.model import Question
from rowsift.profile.store import matching_profile
from rowsift.session.autosave import Recovery
from rowsift_tui import captions
from rowsift_tui.commands import COMMANDS, key_of
from rowsift_tui.desk import Desk

_MOST_QUESTIONS = 3


async def make_offers(desk: Desk) -> None:
    bench = desk.bench

    def is_first(offer: str) -> bool:
        is_new = offer not in bench.asked and desk.bench is bench and not desk.loader.is_loading
        bench.asked.update([offer] if is_new else [])
        return is_new

    if not bench.sources:
        from rowsift_tui.features.opening import open_next

        await open_next(desk)
        return
    if is_first("recovery"):
        await _offer_recovery(desk)
    if desk.loader.failure:
        await _offer_ways_on(desk)
        return
    if bench.start.suggest and bench.is_untouched and is_first("profile"):
        await _offer_named_profile(desk)
    entries = desk.panes.shown.entries if desk.panes.shown else ()
    # Any more wait in the problem list.
    for question in [one.subject for one in entries if isinstance(one.subject, Question)][:_MOST_QUESTIONS]:
        if is_first(f"question {question.column}"):
            from rowsift_tui.features.drift import ask_question

            await ask_question(desk, question)
            if (scene := desk.panes.shown) and scene.entry:
                desk.panes.reveal(scene.entry.columns)
    if is_first(f"notes {bench.profile.read}") and (scene := desk.panes.shown):
        notes = [*bench.profile.warnings, *(note for one in scene.result.inputs.sources for note in one.info.notes)]
        if any(one.info.notes for one in scene.result.inputs.sources):
            notes.append(f"{key_of('reading.read_options')} opens the read options.")
        notes += filter(None, [captions.unapplied_edits(scene.result)])
        if notes:
            desk.say(" ".join(notes), "warn")


async def _offer_recovery(desk: Desk) -> None:
    if not (left := await desk.work(desk.bench.autosave.left_behind)):
        return
    from rowsift_tui.dialogs.lists import choose

    profile = desk.bench.profile
    options: list[tuple[Recovery | Literal["later", "discard"], str, str]] = await desk.work(
        lambda: [(one, f"Recover {one.saved_at:%d %B, %H:%M}", one.described(profile)) for one in left]
    )
    is_one = len(left) == 1
    choice = await choose(
        desk,
        "Recover your work?",
        f"Work on this file was left unsaved{'' if is_one else f' {len(left)} times'}. Recovering can be undone.",
        *options,
        ("later", "Not now", "It is offered again next time"),
        ("discard", "Discard it" if is_one else "Discard it all", "It cannot be brought back"),
    )
    if isinstance(choice, Recovery):
        await desk.change("Recovered unsaved work", lambda _: choice.load())
        await desk.bench.reader.run(desk.bench.keep_work)
        choice.discard()
    elif choice == "discard":
        for one in left:
            one.discard()


async def _offer_named_profile(desk: Desk) -> None:
    headers = desk.panes.result.inputs.headers[0].names
    if not (profile := await desk.work(lambda: matching_profile(headers))) or not profile.path:
        return
    from rowsift_tui.dialogs.lists import choose
    from rowsift_tui.features.saving import use_profile

    name = profile.path.stem
    options = (True, f"Use {name}", f"Next time, -p {name} does this"), (False, "Keep the suggested rules", "")
    if await choose(desk, "A saved profile fits", f"This file has the columns of your profile {name}.", *options):
        await use_profile(desk, profile)


async def _offer_ways_on(desk: Desk) -> None:
    from rowsift_tui.dialogs.lists import choose

    ways = ["reading.read_options", "opening.open_next"]
    if not any(name == "-" or "://" in name or os.path.lexists(name) for name in desk.bench.sources):
        ways = ["opening.open_next"]
    if not desk.bench.session.needs_opening:
        ways = ["saving.load_profile", "opening.open_afresh"]
    if desk.bench.session.history.position:
        ways.insert(0, "history.undo")
    options = ((one, one.title, one.help) for way in (*ways, "general.leave") for one in COMMANDS if one.id == way)
    if command := await choose(desk, "Cannot open it", str(desk.loader.failure), *options):
        await desk.run(command)
