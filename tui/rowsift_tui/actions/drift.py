"""Settling what only a person can: a renamed column, new columns, and how to read an ambiguous one."""

from collections.abc import Sequence

from rowsift.pipeline.headers import Drift, Missing
from rowsift.profile import Profile
from rowsift.profile.model import Question
from rowsift.session import editing
from rowsift.structs import replace
from rowsift.wording import listed
from rowsift_tui.actions.fixes import resolve
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.lists import Choice, choose


async def _choose_profile(
    controller: Controller, title: str, question: str, choices: Sequence[Choice[Profile]]
) -> bool:
    """Offer a few changed profiles, take up the chosen one, and return whether there was one."""
    chosen = await choose(
        controller, title, question, [Choice(choice, choice.title, choice.meaning) for choice in choices]
    )
    if chosen is None:
        return False
    return await controller.change(f"{title}: {chosen.title}", lambda _: chosen.value)


@resolve.register
async def _match_missing_column(missing: Missing, controller: Controller) -> bool:
    profile = controller.profile
    name = missing.column
    new_headers = controller.panes.result.plan.drift.new
    likeliest_first = sorted(new_headers, key=lambda header: (header != missing.renamed_to, header != missing.nearest))
    choices = [
        Choice(editing.read_from(profile, name, header), f"Read it from {header}", "Both headers then work")
        for header in likeliest_first
    ]
    absent = profile.with_setting(name, "may_be_absent", True)
    choices.append(Choice(absent, "Let it be absent", "Its cells are then empty"))
    return await _choose_profile(controller, name, f"{missing}.", choices)


@resolve.register
async def _settle_new_columns(drift: Drift, controller: Controller) -> bool:
    profile = controller.profile
    with_new_columns = profile
    for name in drift.new:
        with_new_columns = with_new_columns.with_column(profile.column(name))
    choices = [
        Choice(with_new_columns, "Add them as text", "Later files must have them"),
        Choice(replace(profile, extra_columns="drop"), "Leave them out", "And any other that is not named"),
    ]
    return await _choose_profile(controller, "New columns", f"The profile does not name {listed(drift.new)}.", choices)


@resolve.register
async def ask_question(question: Question, controller: Controller) -> bool:
    profile = controller.profile
    name = question.column
    controller.panes.reveal([name])
    choices = []
    outcomes = question.outcomes if question.outcomes else [""] * len(question.answers)
    for (label, settings), outcome in zip(question.answers, outcomes, strict=True):
        answered = profile
        for setting, value in settings.items():
            answered = answered.with_setting(name, setting, value)
        choices.append(Choice(answered, label, outcome))
    as_text = profile.with_setting(name, "type", "text")
    if all(choice.value != as_text for choice in choices):
        choices.append(Choice(as_text, "Keep it as text", "Exactly as it is written"))
    text = question.text
    unmentioned = [example for example in question.examples if example not in text]
    if unmentioned:
        text += f" The file has {' … '.join(question.examples)}."
    is_answered = await _choose_profile(controller, name, text, choices)
    if not is_answered:
        controller.say(f"{name} stays text for now. It is in the problem list, where f asks again.")
    return is_answered
