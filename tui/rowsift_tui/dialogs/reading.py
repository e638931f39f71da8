"""Dialogs that show a source as it is, and answer with changes to the read options. None unsets an option."""

from collections.abc import Iterable, Sequence

from textual import events
from textual.widget import Widget

from rowsift.assist.table_offers import ALL_SHEETS, sheet_name
from rowsift.blocks import FoundTable, SkippedLine, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.layout import Layout
from rowsift.layout.model import Role
from rowsift.layout.outline import OutlinedLine, outline
from rowsift.wording import counted, listed
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Dialog, Position, key
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_widgets.lines import Lines
from rowsift_widgets.moves import Move
from rowsift_widgets.text import Line, aligned

ReadChanges = dict[str, object]

_PREVIEW_HEIGHT = 6
_MOST_CELLS = 40
_ROLE_TONES = {Role.HEADER.value: "strong accent", Role.RECORD.value: "", Role.BLANK.value: "muted"}
# Where the table lies in one sheet says nothing about another.
_PLACE_IN_SHEET: ReadChanges = {"table_number": None, "header_line": None, "header_rows": None}


def found_tables(info: SourceInfo) -> list[FoundTable]:
    """A source's sheets or arrays, and the tables within the one that is read, with their previews. This is slow."""
    tables = [FoundTable(table.title, table.options, list(table.preview), table.is_read) for table in info.tables]
    within = outline(info.layout).tables if info.layout else ()
    if len(within) > 1:
        place = f" of sheet {info.sheet}" if info.sheet else ""
        for table in within:
            start = f", from line {table.header_line:,}" if table.header_line else ""
            preview = [table.names, *table.preview] if table.names else table.preview
            tables.append(FoundTable(f"Table {table.number}{place}{start}", table.options, preview, table.is_chosen))
    return tables


class TablesDialog(PickDialog[ReadChanges]):
    """Chooses one table, or several sheets."""

    keys_heading = "Among sheets and tables"

    def __init__(self, controller: Controller, tables: Sequence[FoundTable]) -> None:
        super().__init__(controller, "Sheets and tables", verb="read", position=Position.FULL)
        self._tables = tables
        self._sheets = [name for name in map(sheet_name, tables) if name]
        being_read = [sheet_name(table) for table in tables if table.is_read and sheet_name(table)]
        self._ticked: set[str | None] = set(being_read) if len(being_read) > 1 else set()
        self._preview = Lines(wrap=False)
        self._preview.styles.height = _PREVIEW_HEIGHT
        if not self._sheets:
            self.hint_words |= {"tick": "", "tick_all": ""}

    def compose_body(self) -> Iterable[Widget]:
        yield self.menu
        yield self._preview

    async def start(self) -> None:
        self._draw(next((position for position, table in enumerate(self._tables) if table.is_read), 0))

    def _draw(self, cursor: int) -> None:
        lines = aligned(map(self._spans, self._tables), widest=44)
        self.show_items(
            [Item(_changes_for(table), line) for table, line in zip(self._tables, lines, strict=True)], cursor
        )
        self._show_preview()

    def _spans(self, table: FoundTable) -> Line:
        name = sheet_name(table)
        box = "[x]" if name in self._ticked else "[ ]"
        columns = listed(table.preview[0]) if table.preview else "empty"
        return [
            (box if name else "", "good" if name in self._ticked else "muted"),
            (table.title, "strong"),
            ("being read" if table.is_read else "", "good"),
            (columns, "muted"),
        ]

    def _show_preview(self) -> None:
        rows = self._tables[self.menu.cursor].preview
        width = min(max(map(len, rows), default=0), _MOST_CELLS)
        padded = [[*row, *[""] * width][:width] for row in rows if width]
        spans = [[(cell, "" if number else "strong") for cell in row] for number, row in enumerate(padded)]
        self._preview.show(aligned(spans, widest=20))
        if self._ticked:
            self.show_status([(f"Enter reads {counted(len(self._ticked), 'sheet')} as one table.", "strong")])
        else:
            self.show_status([("Enter reads this one.", "muted")])

    def move(self, move: Move) -> None:
        super().move(move)
        self._show_preview()

    @key("space", "Tick a sheet", "Several are read as one table, with the sheet's name as a column", hint="tick")
    async def action_tick(self) -> None:
        name = sheet_name(self._tables[self.menu.cursor])
        if name:
            self._ticked ^= {name}
            self._draw(self.menu.cursor)

    @key("a", "Tick all sheets", "Those of later files too", hint="all sheets")
    async def action_tick_all(self) -> None:
        self._ticked = set() if self._ticked == set(self._sheets) else set(self._sheets)
        self._draw(self.menu.cursor)

    async def action_accept(self) -> None:
        if not self._ticked:
            await super().action_accept()
        elif self._ticked == set(self._sheets):
            self.answer.give({"sheet": ALL_SHEETS})
        else:
            self.answer.give({"sheet": [name for name in self._sheets if name in self._ticked]})


def _changes_for(table: FoundTable) -> ReadChanges:
    if sheet_name(table) and not table.is_read:
        return _PLACE_IN_SHEET | dict(table.options)
    return dict(table.options)


def explained_lines(layout: Layout, skipped: Iterable[SkippedLine]) -> list[OutlinedLine]:
    """The first lines of a source, and then those further down that were skipped. This is slow."""
    lines = list(outline(layout).lines)
    last = lines[-1].line if lines else 0
    later = (line for line in skipped if line.line > last)
    return lines + [OutlinedLine(line.line, (line.raw,), line.reason, ("it was skipped",), None) for line in later]


def cells_line(cells: Sequence[str]) -> str:
    return " │ ".join(cell.strip() for cell in cells[:_MOST_CELLS]).rstrip("│ ")


class LinesDialog(PickDialog[ReadChanges]):
    """Shows the role that each line was given. The one that is chosen becomes the header."""

    keys_heading = "Among the source's lines"

    def __init__(self, controller: Controller, title: str, lines: Sequence[OutlinedLine]) -> None:
        rows = [
            [(f"{line.line:,}", "muted"), (line.role, _ROLE_TONES.get(line.role, "warn")), (cells_line(line.cells), "")]
            for line in lines
        ]
        changes: list[ReadChanges] = [_PLACE_IN_SHEET | {"header_line": line.line} for line in lines]
        items = list(map(Item, changes, aligned(rows, right=[0])))
        header = next((position for position, line in enumerate(lines) if line.role == Role.HEADER.value), 0)
        super().__init__(controller, title, items, verb="this is the header", cursor=header, position=Position.FULL)
        self.status.styles.height = 2
        self._lines = lines

    async def start(self) -> None:
        self._explain()

    def move(self, move: Move) -> None:
        super().move(move)
        self._explain()

    def _explain(self) -> None:
        line = self._lines[self.menu.cursor]
        why = f", because {'; '.join(line.reasons)}" if line.reasons else ""
        runner_up = f" Next likeliest: {line.runner_up}." if line.runner_up else ""
        self.show_status([(f"Line {line.line:,}: {line.role}", "strong"), (f"{why}.", ""), (runner_up, "muted")])

    async def action_accept(self) -> None:
        if self._lines[self.menu.cursor].role == Role.BLANK.value:
            raise RowsiftError("A blank line cannot be the header", "Choose the line with the columns' names.")
        await super().action_accept()

    @key("n", "There is no header", "Every line is a record", hint="no header")
    async def action_no_header(self) -> None:
        self.answer.give(_PLACE_IN_SHEET | {"header_line": 0})

    @key("d", "Detect the header", "Forget the line that was chosen", hint="detect")
    async def action_detect(self) -> None:
        self.answer.give(dict(_PLACE_IN_SHEET))


class CutsDialog(Dialog[ReadChanges]):
    """Shows fixed-width text with a bar at each cut. The cursor stands between two characters."""

    keys_heading = "Among the cuts of fixed-width text"

    def __init__(self, controller: Controller, lines: Sequence[str], cuts: Sequence[int]) -> None:
        super().__init__(controller, "Where the columns start", Position.FULL)
        self.hint_words = {"accept": "apply", "cancel": "cancel"}
        self._lines = lines
        self._cuts = set(cuts)
        self._longest = max(*map(len, lines), *cuts, 2)
        self._cursor = min(self._cuts, default=1)
        self._page = Lines(wrap=False)
        self._page.styles.height = "1fr"

    def compose_body(self) -> Iterable[Widget]:
        yield self._page

    async def start(self) -> None:
        self._draw()

    @property
    def _first_in_sight(self) -> int:
        room = max(self.app.size.width - 16 - len(self._cuts), 20)
        return max(self._cursor - room, 0)

    @property
    def _bars_in_sight(self) -> list[int]:
        return sorted(position for position in self._cuts | {self._cursor} if position > self._first_in_sight)

    def _draw(self) -> None:
        self._page.show([self._with_bars(line) for line in self._lines[: self.app.size.height]])
        crossed = sum(any(_splits_a_word(line, cut) for cut in self._cuts) for line in self._lines)
        facts = f"{counted(len(self._cuts) + 1, 'column')}. The cursor is after character {self._cursor}. "
        warning = f"A cut goes through text in {counted(crossed, 'line')}." if crossed else ""
        self.show_status([(facts, ""), (warning, "warn")])

    def _with_bars(self, text: str) -> Line:
        line = []
        start = self._first_in_sight
        for position in self._bars_in_sight:
            bar = "│" if position in self._cuts else "┊"
            line += [(text[start:position].ljust(position - start), "")]
            line += [(bar, "cursor" if position == self._cursor else "accent")]
            start = position
        return [*line, (text[start:], "")]

    def _go_to(self, position: int) -> None:
        self._cursor = min(max(position, 1), self._longest)
        self._draw()

    def _drag(self, by: int) -> None:
        if self._cursor in self._cuts and 1 <= self._cursor + by <= self._longest:
            self._cuts.remove(self._cursor)
            self._cuts.add(self._cursor + by)
        self._go_to(self._cursor + by)

    def on_click(self, click: events.Click) -> None:
        if click.widget is self._page:
            position = self._first_in_sight + click.screen_x - self._page.region.x
            for bar in self._bars_in_sight:
                if bar < position:
                    position -= 1
            self._go_to(position)
            self.in_turn(self.action_cut)

    @key("left h", "Left", "One character")
    async def action_left(self) -> None:
        self._go_to(self._cursor - 1)

    @key("right l", "Right", "One character")
    async def action_right(self) -> None:
        self._go_to(self._cursor + 1)

    @key("space", "Cut here", "Or remove the cut that is here", hint="cut/join")
    async def action_cut(self) -> None:
        self._cuts ^= {self._cursor}
        self._draw()

    @key("tab", "Next cut", "After the last comes the first", hint="next cut")
    async def action_next_cut(self) -> None:
        later = [cut for cut in self._cuts if cut > self._cursor]
        self._go_to(min(later if later else self._cuts, default=self._cursor))

    @key("< shift+left", "Move this cut left", "By one character", hint="left")
    async def action_drag_left(self) -> None:
        self._drag(-1)

    @key("> shift+right", "Move this cut right", "By one character", hint="right")
    async def action_drag_right(self) -> None:
        self._drag(1)

    async def action_accept(self) -> None:
        if not self._cuts:
            raise RowsiftError("There is no cut", "Space makes one at the cursor.")
        self.answer.give({"cuts": sorted(self._cuts), "format": None, "delimiter": None})


def _splits_a_word(line: str, cut: int) -> bool:
    around = line[cut - 1 : cut + 1]
    return len(around) == 2 and " " not in around
