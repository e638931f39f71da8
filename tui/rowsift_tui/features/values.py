"""A column's values and its summary, over every row that is not dropped."""

from rowsift.session import View
from rowsift.session.stats import ValueCount, column_summary, value_counts
from rowsift.wording import counted
from rowsift_tui.board import CLEAN, REJECTED
from rowsift_tui.captions import shown_value
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.lists import Item, ListDialog
from rowsift_tui.dialogs.pages import PageDialog
from rowsift_tui.features.cells import replace_value
from rowsift_widgets.canvas import set_titles
from rowsift_widgets.text import Line, aligned, bar


class ValuesDialog(ListDialog[ValueCount]):
    places = ("values", "list", "dialog")

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Values", verb="show its rows", search="Type to search")

    async def start(self) -> None:
        result, column, position = self.desk.panes.result, self.desk.panes.column, self.desk.panes.column_position

        def counted_items() -> tuple[str, list[Item[ValueCount]]]:
            counts = value_counts(View.of(result, "kept"), position)
            rows = (
                [
                    (("!" if one.failing else " ") + shown_value(one.value), "bad" if one.failing else ""),
                    (f"{one.count:,}", ""),
                    (f"{one.count / counts.total:.1%}", "muted"),
                    (bar(one.count / counts.top[0].count, 20), "bad" if one.failing else "accent"),
                ]
                for one in counts.top
            )
            lines = aligned(rows, right=[1, 2])
            cut = f", the commonest {len(counts.top):,} shown" if counts.distinct > len(counts.top) else ""
            items = [Item(one, line, one.value or "") for one, line in zip(counts.top, lines, strict=True)]
            return f"{counts.distinct:,} distinct in {counted(counts.total, 'row')}{cut}", items

        subtitle, items = await self.desk.work(counted_items)
        set_titles(self, f"Values of {column.title}", subtitle)
        self.show(items)

    async def do_replace(self) -> None:
        if (one := self.current) and await replace_value(self.desk, one.value):
            await self.start()


async def show_values(desk: Desk) -> None:
    name = desk.panes.column.name
    if chosen := await desk.ask(ValuesDialog(desk)):
        await desk.look(value=(name, chosen.value), is_narrowed=False)
        desk.panes.focus = CLEAN if len(desk.panes.scene.views[0]) else REJECTED
        desk.say(f"Showing the rows where {name} is {shown_value(chosen.value)}. esc shows all.", "muted")


async def show_summary(desk: Desk) -> None:
    result, column, position = desk.panes.result, desk.panes.column, desk.panes.column_position
    summary = await desk.work(lambda: column_summary(View.of(result, "kept"), position))
    facts = [("type", column.type), *summary.facts, ("failing", f"{column.failing:,}")]
    half = (len(facts) + 1) // 2
    pairs = zip(facts[:half], [*facts[half:], ("", "")], strict=False)
    lines: list[Line] = [
        *aligned([(a, "muted"), (b, "strong"), (f"    {c}", "muted"), (d, "strong")] for (a, b), (c, d) in pairs)
    ]
    if summary.histogram:
        most = max(count for _, count in summary.histogram)
        bins = (
            [(edge, "muted"), (f"{count:,}", ""), (bar(count / most, 32), "accent")]
            for edge, count in summary.histogram
        )
        title = "Lengths, from" if "shortest" in dict(facts) else "Values, from"
        lines += [(), [(title, "strong accent")], *aligned(bins, right=[0, 1])]
    if note := result.document.profile.note_on(column.name):
        lines += [(), *([(one, "muted")] for one in note.splitlines())]
    await desk.ask(PageDialog(desk, f"Summary of {column.title}", lines))
