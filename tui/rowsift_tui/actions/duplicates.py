"""Reviewing rows that are probably the same thing, and merging them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from textual import events
from textual.widget import Widget

from rowsift.blocks import OnProgress
from rowsift.errors import CancelledError, RowsiftError
from rowsift.session import Document, Result, Session, merging, spare_columns
from rowsift.session.merging import Choices, Member, Merge, Merged, read_members
from rowsift.session.page import Cell, PageRow, Places
from rowsift.wording import counted, listed, quoted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import MovingDialog, Position, key
from rowsift_tui.dialogs.lists import Item, SearchTickDialog, confirm
from rowsift_tui.dialogs.progress import with_progress
from rowsift_tui.screens.captions import count_changes
from rowsift_widgets.grid import Grid
from rowsift_widgets.lines import Lines, set_titles
from rowsift_widgets.moves import Move, within
from rowsift_widgets.sheets import Heading, PinnedCell, SheetRow
from rowsift_widgets.text import Line, revealed

if TYPE_CHECKING:
    from rowsift.session.duplicate_groups import OpenGroups, Search

_CUTS = (0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05)
_SLIDER_START = "- fewer ‹ "
_LEGEND: Line = [
    ("●", "good"),
    (" survives  ", "muted"),
    ("≠", "warn"),
    (" differs  ", "muted"),
    ("!", "bad"),
    (" fails", "muted"),
]


@command(
    "Review likely duplicates",
    keys="M",
    help="Rows that are probably the same person or thing; merge them",
    also="fuzzy duplicates, merge rows, merge contacts, near duplicates, record linkage, same person",
    group=Group.ROWS,
)
async def review_duplicates(controller: Controller) -> None:
    # This brings in NumPy, which would slow down every start.
    from rowsift.assist.duplicates import DEFAULT_CUT

    search = await _search(controller, None)
    if search is None:
        controller.say("The search was cancelled.", "muted")
        return
    result = controller.panes.result
    groups = await controller.work(lambda: search.open_groups(result, DEFAULT_CUT))
    await DuplicatesDialog(controller, search, groups, DEFAULT_CUT).ask()
    after = controller.panes.result
    if after.document.edits != result.document.edits:
        merged = after.counts.dropped - result.counts.dropped
        done = f"Merged {counted(merged, 'row')} into others. D lists them. " if merged > 0 else ""
        controller.say(f"{done}ctrl+s saves your decisions.")


async def _search(controller: Controller, columns: Sequence[str] | None) -> "Search | None":
    """Search by these columns, or by all useful ones. Returns None if the user cancels."""
    from rowsift.session.duplicate_groups import Search

    result = controller.panes.result
    try:
        return await with_progress(controller, "Looking for duplicates", lambda report: Search(result, columns, report))
    except CancelledError:
        return None


class GroupsSheet:
    """Each group under a line with its score, and with marks for what a merge would keep."""

    def __init__(self, groups: "OpenGroups", choices: Choices, kept_whole: Collection[int]) -> None:
        self.groups = groups
        self._kept_whole = kept_whole
        self._choices = choices
        self._merges: dict[int, Merge] = {}
        self._places = Places(groups.result)
        self.pinned_titles = (self._places.unit,)
        infos = groups.result.columns
        # An excluded column is merged too, since others may be computed from it.
        self.columns = sorted(range(len(infos)), key=lambda column: not infos[column].kept)
        """The position in the plan of each column that is shown."""
        self.headings = [Heading(infos[column].title, is_excluded=not infos[column].kept) for column in self.columns]

    def __len__(self) -> int:
        return self.groups.line_count

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[SheetRow]:
        lines = range(start, min(stop, len(self)))
        positions = range(self.groups.position_at(lines[0]), self.groups.position_at(lines[-1]) + 1)
        if any(position not in self._merges for position in positions):
            self._merges = dict(zip(positions, self.groups.merges(positions, self._choices), strict=True))
        return [self._row(line, columns) for line in lines]

    def _row(self, line: int, columns: Sequence[int]) -> SheetRow:
        position = self.groups.position_at(line)
        offset = line - self.groups.first_line(position)
        if offset == 0:
            group = self.groups[position]
            banner = [(f"{min(group.score, _CUTS[0]):.0%} ", "strong accent"), (group.reason, "muted")]
            return SheetRow(line, (PinnedCell(""),), tuple(Cell(None) for _ in columns), banner=banner)
        merge = self._merges[position]
        member = merge.members[offset - 1]
        place = self._places.short(PageRow(member.id, member.source, member.line, (), None, ()))
        label = f"stays {place}" if member is merge.survivor else place
        cells = tuple(self._marked_cell(merge, member, self.columns[column]) for column in columns)
        return SheetRow(line, (PinnedCell(label),), cells)

    def _marked_cell(self, merge: Merge, member: Member, column: int) -> Cell:
        if column in self._kept_whole and member in spare_columns.spared(self.groups.result, merge, column):
            return Cell(member.values[column], "chosen")
        return _cell(merge, member, column)


def _cell(merge: Merge, member: Member, column: int) -> Cell:
    """A row's value, marked only if the group disagrees about it or it fails."""
    value = member.values[column]
    is_disputed = any(other.values[column] != value for other in merge.members)
    is_chosen = is_disputed and member is merge.donors.get(column)
    fails = column in member.failing
    if is_chosen and fails:
        return Cell("!" if value is None else f"!{value}", "chosen failed")
    if is_chosen:
        return Cell(value, "chosen")
    if fails:
        return Cell(value, "failed")
    return Cell(value, "differs" if merge.loses(member, column) else "")


class _ColumnsDialog(SearchTickDialog[str]):
    @property
    def chosen(self) -> list[str]:
        return list(self.ticked)


class _Slider(Lines):
    """The cut, and what the marks mean. A click on either side of the knob moves the cut."""

    def __init__(self, on_step: Callable[[int], None]) -> None:
        super().__init__(wrap=False)
        self._on_step = on_step
        self._position = 0

    def show_cut(self, cut: float) -> None:
        self._position = _CUTS.index(cut)
        track = [("━" * self._position + "●", "accent"), ("─" * (len(_CUTS) - self._position - 1), "frame")]
        self.show([[(_SLIDER_START, "muted"), *track, (" › more +  ", "muted"), (f"{cut:.0%} sure   ", ""), *_LEGEND]])

    def on_click(self, event: events.Click) -> None:
        knob = len(_SLIDER_START) + self._position
        self._on_step(1 if event.x > knob else -1)


class DuplicatesDialog(MovingDialog[None]):
    """Each decision is made at once, as a step of undo, and its group leaves the list."""

    keys_heading = "Among likely duplicates"

    def __init__(self, controller: Controller, search: "Search", groups: "OpenGroups", cut: float) -> None:
        super().__init__(controller, "Likely duplicates", Position.FULL)
        self.hint_words = {"accept": "merge", "cancel": "done"}
        self.status.styles.height = 2
        self.grid = Grid()
        self.full_value = Lines(wrap=False)
        self.full_value.styles.height = 1
        self.slider = _Slider(lambda step: self.in_turn(lambda: self._move_cut(step)))
        self._search = search
        self._cut = cut
        self._choices = Choices()
        self._kept_whole = _phone_names(groups.result)
        """The names of the columns whose other values go into further columns."""
        self._sheet = self._new_sheet(groups)
        self._decided_at: list[int] = []
        """For each decision that can be undone here, the position that its group had."""
        self._undone_at: list[int] = []

    def compose_body(self) -> Iterable[Widget]:
        yield self.slider
        yield self.grid
        yield self.full_value

    async def start(self) -> None:
        self._show(self._groups, 0)
        self._say_what_is_compared()

    # What is under the cursor

    @property
    def _groups(self) -> "OpenGroups":
        return self._sheet.groups

    @property
    def _position(self) -> int:
        return self._groups.position_at(self.grid.cursor_row) if len(self._groups) else 0

    def _check_for_groups(self) -> None:
        if not len(self._groups):
            raise RowsiftError("There is no group to decide on", "+ looks for less likely ones.")

    @property
    def _rows(self) -> list[int]:
        self._check_for_groups()
        return self._groups[self._position].rows

    @property
    def _row(self) -> int:
        return self._rows[self.grid.cursor_row - self._groups.first_line(self._position) - 1]

    def _place(self, row: int) -> str:
        return Places(self._groups.result).of(row)

    def _kept_whole_in(self, result: Result) -> set[int]:
        return {position for name, position in result.plan.positions.items() if name in self._kept_whole}

    # Showing

    def _new_sheet(self, groups: "OpenGroups") -> GroupsSheet:
        return GroupsSheet(groups, self._choices, self._kept_whole_in(groups.result))

    def _show(self, groups: "OpenGroups", position: int) -> None:
        """Show these groups, with the cursor on the first row of the one at `position`."""
        self._sheet = self._new_sheet(groups)
        first_line = groups.first_line(within(position, len(groups))) if len(groups) else 0
        nothing = "No group is left at this cut. + looks for less likely ones, and c chooses the columns to compare."
        self.grid.show(self._sheet, first_line, empty_message=nothing)
        self._go_to_line(first_line + 1)
        self.slider.show_cut(self._cut)
        set_titles(
            self.frame, f"Likely duplicates: {counted(len(groups), 'group')}, {counted(groups.row_count, 'row')}"
        )

    async def _regroup(self, position: int) -> None:
        result = self.controller.panes.result
        self._show(await self.controller.work(lambda: self._search.open_groups(result, self._cut)), position)

    def _show_choices(self) -> None:
        self._sheet = self._new_sheet(self._groups)
        self.grid.show(self._sheet, self.grid.cursor_row)

    def _say_what_is_compared(self) -> None:
        columns = listed(self._search.columns, 7) if self._search.columns else "no column"
        # A narrow footer has no room for these keys.
        keys = "b keeps all of a column's values, t takes a row out, c compares by others."
        self.show_status([(f"Compared by {columns}.", "muted")], [(keys, "muted")])

    def _go_to_line(self, line: int) -> None:
        """Go to a row, and bring as much of its group into sight as fits."""
        if not len(self._groups):
            self.full_value.show(())
            return
        position = self._groups.position_at(line)
        first_line = self._groups.first_line(position)
        self.grid.go_to_row(first_line + len(self._groups[position].rows))
        self.grid.go_to_row(first_line)
        self.grid.go_to_row(max(line, first_line + 1))
        self._show_full_value()

    def _show_full_value(self) -> None:
        """The grid may have cut the very part in which two values differ."""
        column = self.grid.cursor_column
        value = read_members(self._groups.result, [self._row])[self._row].values[self._sheet.columns[column]]
        self.full_value.show([[(f"{self._sheet.headings[column].title}: ", "strong"), (revealed(value), "")]])

    def move(self, move: Move) -> None:
        self.grid.move(move)
        if not len(self._groups):
            return
        line = self.grid.cursor_row
        is_on_score = line == self._groups.first_line(self._position)
        self._go_to_line(line - 1 if is_on_score and move is Move.UP and line > 0 else line)

    def on_grid_clicked(self, click: Grid.Clicked) -> None:
        click.stop()
        self.grid.go_to_click(click)
        self._go_to_line(self.grid.cursor_row)
        if click.is_double and click.row == self.grid.cursor_row and click.column is not None:
            self.in_turn(self.action_keep_cell)

    @key("left h", "Left", "One column")
    async def action_left(self) -> None:
        self.move(Move.LEFT)

    @key("right l", "Right", "One column")
    async def action_right(self) -> None:
        self.move(Move.RIGHT)

    # Deciding

    async def _decide(self, label: str, make: Callable[[Session], Document], note: str = "") -> None:
        position = self._position
        if await self.controller.change(label, make):
            self._decided_at.append(position)
            self._undone_at.clear()
        await self._regroup(position)
        self.show_status([(f"{label}.", ""), (" u undoes it.", "muted")], [(note, "warn")])

    async def _keeping_values(self, merged: Merged) -> tuple[Document, str]:
        """Return the merged document with its further columns, and what to say of the values that do not stay."""
        result = self._groups.result
        columns = self._kept_whole_in(result)

        def keep() -> tuple[Document, str]:
            document, names = spare_columns.with_values_kept(self.controller.session, merged, columns)
            notes = [f"Other values are kept in {listed(names)}."] if names else []
            return document, " ".join([*notes, _losses(result, merged, columns)]).strip()

        return await self.controller.work(keep)

    async def _tried_merging(self, positions: range) -> Merged:
        """Return what merging some groups would do. Raises if none of them can be merged."""

        def try_merging(on_progress: OnProgress) -> Merged:
            merges = self._groups.merges(positions, self._choices)
            return merging.merge_rows(self.controller.session, merges, on_progress)

        merged = await with_progress(self.controller, "Merging", try_merging)
        if not merged.made:
            raise merged.refusals[0]
        return merged

    @key("enter", "Merge this group", "Into the row that stays, with the values marked ●", hint="merge")
    async def action_accept(self) -> None:
        others = counted(len(self._rows) - 1, "row")
        merged = await self._tried_merging(range(self._position, self._position + 1))
        document, note = await self._keeping_values(merged)
        await self._decide(f"Merged {others} into {self._place(merged.made[0].survivor.id)}", lambda _: document, note)

    @key("n", "Not the same", "These rows are never grouped again", hint="not the same")
    async def action_tell_apart(self) -> None:
        rows = self._rows
        places = listed([self._place(row) for row in rows], 4)
        await self._decide(f"Kept apart {places}", lambda session: merging.tell_apart(session, rows))

    @key("A", "Merge all", "Every group above the cut, as one step", hint="merge all")
    async def action_merge_all(self) -> None:
        self._check_for_groups()
        merged = await self._tried_merging(range(len(self._groups)))
        groups = counted(len(merged.made), "group")
        effect = count_changes(self._groups.result.counts, merged.result.counts)
        document, note = await self._keeping_values(merged)
        question = note if note else "No value is lost."
        if merged.refusals:
            question += f" This leaves out {counted(len(merged.refusals), 'group')}. {merged.refusals[0].cause}."
        if await confirm(self.controller, f"Merge {groups}?", question, "Merge", effect):
            await self._decide(f"Merged {groups} of duplicates", lambda _: document)

    @key("space", "Keep this value", "It survives the merge, even if it is empty", hint="keep value")
    async def action_keep_cell(self) -> None:
        column = self._sheet.columns[self.grid.cursor_column]
        info = self._groups.result.columns[column]
        if not info.is_read:
            raise RowsiftError(f"{quoted(info.title)} is computed", "Choose among the cells that it comes from.")
        self._choices.keep_cell(self._row, column, self._rows)
        self._show_choices()
        self.show_status([(f"The {info.title} of {self._place(self._row)} will survive.", "")])

    @key("b", "Keep both values", "In every merge, this column's other values go into a further one", hint="keep both")
    async def action_keep_both(self) -> None:
        result = self._groups.result
        info = result.columns[self._sheet.columns[self.grid.cursor_column]]
        if not info.is_read or not info.kept:
            raise RowsiftError(f"{quoted(info.title)} is computed or left out", "Choose another column.")
        if not spare_columns.can_add_columns(result):
            raise RowsiftError(
                "An unpivoted or transposed table can gain no column here", "Export it, and merge in that."
            )
        self._kept_whole ^= {info.name}
        self._show_choices()
        if info.name in self._kept_whole:
            self.show_status([(f"Every {info.title} will survive: the others in {info.title} 2, and so on.", "")])
        else:
            self.show_status([(f"Only one {info.title} will survive in each group.", "")])

    @key("s", "Let this row stay", "The others are merged into it", hint="stays")
    async def action_keep_row(self) -> None:
        self._choices.keep_row(self._row, self._rows)
        self._show_choices()
        self.show_status([(f"The others will be merged into {self._place(self._row)}.", "")])

    @key("t delete", "Take this row out", "It is not the same as the others", hint="take out")
    async def action_take_out(self) -> None:
        row = self._row
        rows = self._rows
        label = f"Took {self._place(row)} out of its group"
        await self._decide(label, lambda session: merging.take_out(session, row, rows))

    @key("u ctrl+z", "Undo", "The last decision that was made here", hint="undo")
    async def action_undo(self) -> None:
        if not self._decided_at:
            self.show_status([("Nothing has been decided here yet.", "muted")])
            return
        history = self.controller.session.history
        label = history.current.label
        await self.controller.work(history.undo)
        await self.controller.show_document()
        self._undone_at.append(self._decided_at.pop())
        await self._regroup(self._undone_at[-1])
        self.show_status([(f"Undone: {label}.", ""), (" R redoes it.", "muted")])

    @key("R ctrl+y", "Redo", "What was last undone here")
    async def action_redo(self) -> None:
        if not self._undone_at:
            self.show_status([("There is nothing to redo.", "muted")])
            return
        history = self.controller.session.history
        await self.controller.work(history.redo)
        await self.controller.show_document()
        self._decided_at.append(self._undone_at.pop())
        await self._regroup(self._decided_at[-1])
        self.show_status([(f"Redone: {history.current.label}.", "")])

    # Searching

    async def _move_cut(self, step: int) -> None:
        self._cut = _CUTS[within(_CUTS.index(self._cut) + step, len(_CUTS))]
        await self._regroup(self._position)

    @key("+ =", "More groups", "Lower the cut")
    async def action_more(self) -> None:
        await self._move_cut(1)

    @key("-", "Fewer groups", "Raise the cut")
    async def action_fewer(self) -> None:
        await self._move_cut(-1)

    @key("c", "Choose the columns", "Search again by only some", hint="columns")
    async def action_choose_columns(self) -> None:
        columns = [column for column in self._groups.result.columns if column.kept]
        items = [Item(column.name, [(revealed(column.title), "")]) for column in columns]
        title = "Columns to compare. With none, all that are of use"
        names = await _ColumnsDialog(self.controller, title, items, ticked=self._search.columns).ask()
        if names is None:
            return
        search = await _search(self.controller, names if names else None)
        if search:
            self._search = search
            await self._regroup(0)
            self._say_what_is_compared()


def _phone_names(result: Result) -> set[str]:
    """Two phone numbers of one person are usually both right, so a merge keeps both unless it is told not to."""
    if not spare_columns.can_add_columns(result):
        return set()
    return {result.columns[position].name for position in spare_columns.phone_columns(result)}


def _losses(result: Result, merged: Merged, kept_whole: Collection[int]) -> str:
    losses = spare_columns.losses(result, merged.made, kept_whole)
    if not losses:
        return ""
    if len(merged.made) == 1:
        return f"Only one value is kept of {listed(list(losses))}."
    in_groups = [f"{title} in {counted(count, 'group')}" for title, count in losses.items()]
    return f"The values marked ≠ are lost: {listed(in_groups)}."
