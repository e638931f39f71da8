"""What the workbench brings up by itself once a source is loaded. Each thing is brought up once."""

import os
from typing import Literal

from rowsift.assist.table_offers import MatchingOffer, SheetsOffer
from rowsift.profile.model import Question
from rowsift.profile.store import matching_profile
from rowsift.session.autosave import Recovery
from rowsift_tui.actions.drift import ask_question
from rowsift_tui.actions.general import quit_workbench
from rowsift_tui.actions.history import undo
from rowsift_tui.actions.opening import open_afresh, open_next
from rowsift_tui.actions.read_options import edit_read_options
from rowsift_tui.actions.saving import load_profile, use_profile
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.lists import Choice, choose
from rowsift_tui.screens import captions

_MOST_QUESTIONS = 3
"""Any more wait in the problem list."""


async def make_offers(controller: Controller) -> None:
    workbench = controller.workbench
    if not workbench.sources:
        await open_next(controller)
        return
    if _is_due(controller, "recovery"):
        await _offer_recovery(controller)
    if controller.load_error:
        await _offer_ways_on(controller)
        return
    if workbench.has_suggested_profile and _is_due(controller, "saved profile"):
        await _offer_saved_profile(controller)
    entries = controller.panes.shown.problems if controller.panes.shown else ()
    if any(isinstance(entry.subject, MatchingOffer) for entry in entries):
        # Matching asks each source's questions, and is the remedy for the notes.
        return
    await _ask_questions(controller)
    if _is_due(controller, f"notes on {workbench.profile.read}"):
        _say_notes(controller)


def _is_due(controller: Controller, offer: str) -> bool:
    """Whether to make an offer now, which is then never true again. An earlier one may have started a new load."""
    offers_made = controller.workbench.offers_made
    if offer in offers_made or controller.is_loading:
        return False
    offers_made.add(offer)
    return True


async def _offer_recovery(controller: Controller) -> None:
    workbench = controller.workbench
    recoveries = await controller.work(workbench.autosave.left_behind)
    if not recoveries:
        return
    profile = workbench.profile

    def recovery_choices() -> list[Choice[Recovery | Literal["later", "discard"]]]:
        return [Choice(left, f"Recover {left.saved_at:%d %B, %H:%M}", left.described(profile)) for left in recoveries]

    is_single = len(recoveries) == 1
    choices = await controller.work(recovery_choices)
    choices.append(Choice("later", "Not now", "It is offered again next time"))
    choices.append(Choice("discard", "Discard it" if is_single else "Discard it all", "It cannot be brought back"))
    times = "" if is_single else f" {len(recoveries)} times"
    question = f"Work on this file was left unsaved{times}. Recovering can be undone."
    chosen = await choose(controller, "Recover your work?", question, choices)
    if isinstance(chosen, Recovery):
        await controller.change("Recovered unsaved work", lambda _: chosen.load())
        await workbench.reader.run(workbench.update_autosave)
        chosen.discard()
    elif chosen == "discard":
        for recovery in recoveries:
            recovery.discard()


async def _offer_ways_on(controller: Controller) -> None:
    workbench = controller.workbench
    has_source = any(name == "-" or "://" in name or os.path.lexists(name) for name in workbench.sources)
    are_rules_at_fault = not workbench.session.needs_opening
    if are_rules_at_fault:
        ways = [load_profile, open_afresh]
    elif has_source:
        ways = [edit_read_options, open_next]
    else:
        ways = [open_next]
    if workbench.session.history.position:
        ways.insert(0, undo)
    choices = [Choice(way, way.shortcut.title, way.shortcut.help) for way in (*ways, quit_workbench)]
    chosen = await choose(controller, "Cannot open it", str(controller.load_error), choices)
    if chosen:
        await chosen(controller)


async def _offer_saved_profile(controller: Controller) -> None:
    headers = controller.panes.result.inputs.headers[0].names
    profile = await controller.work(lambda: matching_profile(headers))
    if profile is None or profile.path is None:
        return
    name = profile.path.stem
    choices = [
        Choice(True, f"Use {name}", f"Next time, -p {name} does this"),
        Choice(False, "Keep the suggested rules"),
    ]
    if await choose(controller, "A saved profile fits", f"This file has the columns of your profile {name}.", choices):
        await use_profile(controller, profile)


async def _ask_questions(controller: Controller) -> None:
    panes = controller.panes
    entries = panes.shown.problems if panes.shown else ()
    questions = [entry.subject for entry in entries if isinstance(entry.subject, Question)]
    for question in questions[:_MOST_QUESTIONS]:
        if _is_due(controller, f"question on {question.column}"):
            await ask_question(question, controller)
            if panes.shown and panes.shown.problem:
                panes.reveal(panes.shown.problem.columns)


def _say_notes(controller: Controller) -> None:
    if controller.panes.shown is None:
        return
    result = controller.panes.result
    notes = list(controller.profile.warnings)
    source_notes = captions.source_notes(result)
    # The one note is then that the other sheets are not read, which the problem list says better.
    offers_sheets = any(isinstance(entry.subject, SheetsOffer) for entry in controller.panes.shown.problems)
    if source_notes and not (offers_sheets and len(source_notes) == 1):
        notes += [*source_notes, "O opens the read options."]
    if captions.unapplied_edits(result):
        notes.append(captions.unapplied_edits(result))
    if notes:
        controller.say(" ".join(notes), "warn")
