"""Finding, reordering, keeping and excluding many columns at once."""

from rowsift.errors import RowsiftError
from rowsift.profile import Profile
from rowsift.session import editing
from rowsift.session.result import ColumnInfo
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.lists import Item, SearchTickDialog
from rowsift_widgets.lines import set_titles
from rowsift_widgets.text import aligned, shortened

_WIDEST_NAME = 40


@command(
    "Choose columns",
    keys="K",
    help="Find, move, and keep or leave out many at once",
    also="move column, reorder columns, column order, rearrange, keep columns, select columns, remove other columns, "
    "remove columns, hide columns, unhide",
    group=Group.RULES,
)
async def choose_columns(controller: Controller) -> None:
    name = controller.panes.column.name
    dialog = ColumnChooser(controller)
    kept = await dialog.ask()
    if kept:
        label = f"Kept {len(kept)} of {len(dialog.order)} columns" if dialog.has_new_ticks else "Moved columns"
        await controller.change(label, lambda _: dialog.changed_profile())
    else:
        await controller.update_view()
    controller.panes.reveal([name])


class ColumnChooser(SearchTickDialog[str]):
    keys_heading = "In the column chooser"

    def __init__(self, controller: Controller) -> None:
        self._before = controller.panes.result
        columns = self._before.columns
        self._kept_before = [column.name for column in columns if column.kept]
        self._items = {item.value: item for item in _column_items(columns)}
        self.order = [column.name for column in columns]
        super().__init__(
            controller, "Columns", list(self._items.values()), ticked=self._kept_before, position=Position.BAND
        )
        self.hint_words = {"accept": "apply", "cancel": "cancel"}
        self.menu.highlighted = controller.panes.column_position

    @property
    def has_new_ticks(self) -> bool:
        return set(self.ticked) != set(self._kept_before)

    def changed_profile(self) -> Profile:
        return editing.arrange_columns(self._before, self.order, self.ticked)

    async def start(self) -> None:
        self._show_count()

    def _show_count(self) -> None:
        set_titles(self.frame, "Columns to keep, in order", f"{len(self.ticked)} of {len(self.order)} kept")

    def ticks_changed(self) -> None:
        self._show_count()
        self.in_background(self._preview)

    async def _preview(self) -> None:
        self.status.display = False
        await self.controller.preview(self.changed_profile())
        if self.current is not None:
            self.controller.panes.reveal([self.current])

    async def action_accept(self) -> None:
        if not self.ticked:
            raise RowsiftError("No column is ticked", "Space ticks one.")
        self.answer.give(list(self.ticked))

    def _move_by(self, places: int) -> None:
        """Move the cursor's column. Any search is cleared, so that its new neighbours are in sight."""
        name = self.current
        if name is None:
            return
        position = min(max(self.order.index(name) + places, 0), len(self.order) - 1)
        self.order.remove(name)
        self.order.insert(position, name)
        self.set_search("")
        self.show_items([self._items[name] for name in self.order], position)
        self.in_background(self._preview)

    @key("shift+up ctrl+up", "Move up", "Further left in the table", hint="move")
    async def action_move_up(self) -> None:
        self._move_by(-1)

    @key("shift+down ctrl+down", "Move down", "Further right in the table", hint="move")
    async def action_move_down(self) -> None:
        self._move_by(1)

    @key("ctrl+t", "Move to the top", "It becomes the first column", hint="first")
    async def action_move_first(self) -> None:
        self._move_by(-len(self.order))

    @key("ctrl+e", "Move to the end", "It becomes the last column", hint="last")
    async def action_move_last(self) -> None:
        self._move_by(len(self.order))


def _column_items(columns: tuple[ColumnInfo, ...]) -> list[Item[str]]:
    rows = []
    for column in columns:
        emptiness = "all empty" if column.empty == column.cells else f"{column.empty:,} empty"
        rows.append(
            [
                (shortened(column.title, _WIDEST_NAME), "strong"),
                (column.type, "muted"),
                (emptiness if column.empty else "", "muted"),
            ]
        )
    lines = aligned(rows, widest=_WIDEST_NAME)
    return [Item(column.name, line, column.title) for column, line in zip(columns, lines, strict=True)]
