"""Settling what only a person can: a renamed column, new columns, and how to read an ambiguous one."""

from dataclasses import replace
from functools import reduce

from rowsift.pipeline.headers import Drift, Missing
from rowsift.profile import Profile
from rowsift.profile.model import Question
from rowsift.session import editing
from rowsift.wording import listed
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.lists import choose


async def _choose_profile(desk: Desk, title: str, question: str, *options: tuple[Profile, str, str]) -> bool:
    chosen = await choose(desk, title, question, *((option, *option[1:]) for option in options))
    return chosen is not None and await desk.change(f"{title}: {chosen[1]}", lambda _: chosen[0])


async def map_missing(desk: Desk, missing: Missing) -> bool:
    profile, name = desk.bench.profile, missing.column
    headers = sorted(
        desk.panes.result.plan.drift.new, key=lambda one: (one != missing.renamed_to, one != missing.nearest)
    )
    return await _choose_profile(
        desk,
        name,
        f"{missing}.",
        *((editing.read_from(profile, name, one), f"Read it from {one}", "Both headers then work") for one in headers),
        (profile.with_setting(name, "may_be_absent", True), "Let it be absent", "Its cells are then empty"),
    )


async def settle_new(desk: Desk, drift: Drift) -> bool:
    profile = desk.bench.profile
    return await _choose_profile(
        desk,
        "New columns",
        f"The profile does not name {listed(drift.new)}.",
        (
            reduce(Profile.with_column, map(profile.column, drift.new), profile),
            "Add them as text",
            "Later files must have them",
        ),
        (replace(profile, extra_columns="drop"), "Leave them out", "And any other that is not named"),
    )


async def ask_question(desk: Desk, question: Question) -> bool:
    profile, name = desk.bench.profile, question.column
    desk.panes.reveal([name])
    options = [
        (reduce(lambda changed, item: changed.with_setting(name, *item), settings.items(), profile), label, "")
        for label, settings in question.answers
    ]
    options.append((profile.with_setting(name, "type", "text"), "Keep it as text", "Exactly as it is written"))
    is_answered = await _choose_profile(desk, name, question.text, *options)
    if not is_answered:
        desk.say(f"{name} stays text for now. It is in the problem list, where {key_of('fixes.offer')} asks again.")
    return is_answered
