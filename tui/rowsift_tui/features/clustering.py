"""Merging the spellings of one value."""

from dataclasses import replace

from rich.cells import cell_len

from rowsift.assist import fixes as triage
from rowsift.profile import Profile
from rowsift.session import View, editing
from rowsift.wording import counted
from rowsift_tui.commands import key_of
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.ticks import TickDialog
from rowsift_widgets.text import fit, revealed


async def merge_variants(desk: Desk) -> None:
    result, name, position = desk.panes.result, desk.panes.column.name, desk.panes.column_position
    if not (clusters := await desk.work(lambda: triage.clusters(View.of(result, "kept"), position))):
        desk.say(
            f"No values of {name} look like variants of each other. {key_of('values.show_values')} lists them all."
        )
        return
    others = [[(value, count) for value, count in one.variants if value != one.into] for one in clusters]
    cells = [sum(count for _, count in variants) for variants in others]

    async def effect(chosen: list[int]) -> str:
        return f"{counted(len(chosen), 'merge')}, changing {counted(sum(cells[at] for at in chosen), 'cell')}"

    # Nothing is cut, since a merge is approved by what it shows.
    width = min(max(cell_len(revealed(one.into)) for one in clusters), 24)
    lines = [
        [
            (fit(into, max(width, cell_len(into))), "strong"),
            ("  ← ", ""),
            (", ".join(f"{revealed(value)} ×{count:,}" for value, count in variants) + f"  ({one.method})", "hanging"),
        ]
        for one, variants in zip(clusters, others, strict=True)
        for into in [revealed(one.into)]
    ]
    title = f"Variants in {name}: tick each merge that is right"
    if (chosen := await desk.ask(TickDialog(desk, title, lines, effect, position="full"))) is None:
        return

    def merged(_: object) -> Profile:
        profile = result.document.profile
        for at in chosen:
            so_far = replace(result, document=replace(result.document, profile=profile))
            profile = editing.remap(so_far, name, [value for value, _ in others[at]], clusters[at].into)
        return profile

    await desk.change(f"Made {counted(len(chosen), 'merge')} in {name}", merged)
