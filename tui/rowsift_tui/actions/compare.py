"""What changed between the open table and another export."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from msgspec import Struct

from rowsift.compare import Comparison
from rowsift.errors import RowsiftError
from rowsift.session.changes import ChangedRow, Changes, Tables
from rowsift.structs import replace
from rowsift.wording import counted, listed
from rowsift_tui.actions import saving
from rowsift_tui.actions.export_shown import Exportable, export_shown
from rowsift_tui.actions.exporting import shown_sources
from rowsift_tui.actions.looking import bring_row_into_sight
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.files import FilePicker
from rowsift_tui.dialogs.lists import TickDialog
from rowsift_tui.dialogs.pages import TableDialog
from rowsift_tui.dialogs.progress import with_progress
from rowsift_widgets.grid import Grid
from rowsift_widgets.lines import set_titles
from rowsift_widgets.moves import Move
from rowsift_widgets.sheets import Heading, PinnedCell, SheetRow
from rowsift_widgets.text import Line, Span, revealed

_KINDS = (None, "added", "removed", "changed", "rejected")
_SIGNS = {"added": "+", "removed": "-", "changed": "~", "rejected": "!"}


@command(
    "What changed since last week?",
    help="Compare with another export: rows added, removed and changed",
    also="compare, diff, changes, differences, compare files, spreadsheet compare",
    group=Group.LOOKING,
)
async def compare_with_another(controller: Controller) -> None:
    chosen = await FilePicker(controller, "Choose the earlier file to compare with").ask()
    if chosen is None:
        return
    other = _OtherFile(chosen.target, is_older=True)
    tables = await other.read_beside_ours(controller)
    proposed = await controller.work(tables.proposed_key)
    matching = await _KeyDialog(controller, tables, proposed).ask_for_key()
    if matching is None:
        return
    changes = await controller.work(lambda: Changes(tables, matching.comparison))
    dialog = ChangesDialog(controller, other, tables, matching, changes)
    if await dialog.ask() is not None and dialog.our_row is not None:
        await bring_row_into_sight(controller, dialog.our_row)


class _OtherFile(Struct, frozen=True):
    path: str
    is_older: bool

    async def read_beside_ours(self, controller: Controller) -> Tables:
        result = controller.panes.result
        suggests = controller.workbench.has_suggested_profile
        return await with_progress(
            controller,
            "Comparing",
            lambda report: Tables.read(
                result, self.path, is_other_older=self.is_older, suggests=suggests, on_progress=report
            ),
        )


class _Matching(Struct, frozen=True):
    key: Sequence[str]
    """The profile's names for the columns that match the rows."""
    comparison: Comparison


class _KeyDialog(TickDialog):
    """The columns to match rows by, with the counts that they would give."""

    def __init__(self, controller: Controller, tables: Tables, proposed: Sequence[str]) -> None:
        self._tables = tables
        self._names = tables.shared_columns
        if not self._names:
            raise RowsiftError(f"{tables.old.name} and {tables.new.name} have no column in common", "Choose another.")
        self._matching: _Matching | None = None
        super().__init__(
            controller,
            "Which columns say that two rows are the same one?",
            [[(revealed(tables.new.plan.titles[name]), "")] for name in self._names],
            self._counts_with,
            ticked=[position for position, name in enumerate(self._names) if name in proposed],
            position=Position.CENTRE,
        )
        self.hint_words |= {"accept": "compare", "tick_all": ""}
        self._proposed = proposed

    def worded(self, error: RowsiftError) -> str:
        # The engine's remedies name the flags of rowsift diff.
        return f"{error.cause}. Tick the columns that tell the rows apart."

    async def _matched_by(self, positions: list[int]) -> _Matching:
        names = [self._names[position] for position in positions]
        if set(names) == set(self._proposed):
            names = list(self._proposed)
        if self._matching is None or self._matching.key != names:
            self._matching = _Matching(names, await self.controller.work(lambda: self._tables.compare(names)))
        return self._matching

    async def _counts_with(self, positions: list[int]) -> str:
        matching = await self._matched_by(positions)
        return str(matching.comparison.counts)

    async def action_accept(self) -> None:
        await self._matched_by(self.chosen)
        await super().action_accept()

    async def ask_for_key(self) -> _Matching | None:
        positions = await self.ask()
        return None if positions is None else await self._matched_by(positions)


class ChangesSheet:
    pinned_titles = ("line", "change")

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        columns = zip(changes.titles, changes.numeric, strict=True)
        self.headings = [Heading(title, is_numeric=is_numeric) for title, is_numeric in columns]

    def __len__(self) -> int:
        return len(self._changes)

    def page(self, start: int, stop: int, columns: Sequence[int]) -> list[SheetRow]:
        rows = []
        for position, row in enumerate(self._changes.page(start, stop, columns), start):
            pinned = (PinnedCell(str(row.line)), PinnedCell(f"{_SIGNS[row.change]} {row.change}"))
            rows.append(SheetRow(position, pinned, row.cells))
        return rows


class ChangesDialog(TableDialog):
    keys_heading = "Among changes"

    def __init__(
        self, controller: Controller, other: _OtherFile, tables: Tables, matching: _Matching, changes: Changes
    ) -> None:
        super().__init__(controller, "Changes", ChangesSheet(changes), verb="go to the row")
        self.intro.display = True
        self.status.styles.height = 2
        self._other = other
        self._tables = tables
        self._matching = matching
        self._changes = changes
        self._kind: str | None = None

    async def start(self) -> None:
        self._show()

    @property
    def _current(self) -> ChangedRow | None:
        """The row under the cursor, with only the cursor's cell."""
        row = self.grid.cursor_row
        return next(iter(self._changes.page(row, row + 1, [self.grid.cursor_column])), None)

    @property
    def our_row(self) -> int | None:
        """The id in the open table of the row under the cursor, if it is there."""
        row = self._current
        if row is None:
            return None
        return row.new_row if self._other.is_older else row.old_row

    def _show(self) -> None:
        comparison = self._matching.comparison
        names = f"From {Path(self._tables.old.name).name} to {Path(self._tables.new.name).name}"
        set_titles(self.frame, f"{names}, by {listed(comparison.key)}")
        self.intro.show([self._tabs(), *_caveats(comparison)])
        self.grid.show(
            ChangesSheet(self._changes), empty_message=f"No row was {self._kind or 'added, removed or changed'}."
        )
        self._describe_current()

    def _tabs(self) -> Line:
        counts = asdict(self._matching.comparison.counts)
        line: list[Span] = []
        for kind in _KINDS:
            text = f"{counts[kind]:,} {kind}" if kind else "all"
            line.append((f"[{text}] ", "strong accent") if kind == self._kind else (f" {text}  ", ""))
        return [*line, (f" {counts['unchanged']:,} unchanged", "muted")]

    def _describe_current(self) -> None:
        """Say in full what the grid may have cut."""
        row = self._current
        if row is None:
            self.show_status()
            return
        side = self._tables.old if row.new_row is None else self._tables.new
        place = f"Line {row.line:,} of {Path(side.name).name}: {row.change}"
        title = self._changes.titles[self.grid.cursor_column]
        self.show_status(
            [(f"{place} ({row.why})" if row.why else place, "muted")],
            [(f"{title}: ", "strong"), (revealed(row.cells[0].text), "")],
        )

    def move(self, move: Move) -> None:
        super().move(move)
        self._describe_current()

    def on_grid_clicked(self, click: Grid.Clicked) -> None:
        # Textual calls the base class's handler next, which moves the cursor.
        self.call_next(self._describe_current)

    async def _list_changes(self, kind: str | None) -> None:
        self._changes = await self.controller.work(lambda: Changes(self._tables, self._matching.comparison, kind))
        self._kind = kind
        self._show()

    async def action_accept(self) -> None:
        if self.our_row is None:
            raise RowsiftError("There is no such row in the open table")
        await super().action_accept()

    @key("tab f", "Next kind of change", "All, added, removed, changed, rejected", hint="kind")
    async def action_next_kind(self) -> None:
        await self._list_changes(_KINDS[(_KINDS.index(self._kind) + 1) % len(_KINDS)])

    @key("shift+tab", "Previous kind of change", "The one to the left")
    async def action_previous_kind(self) -> None:
        await self._list_changes(_KINDS[_KINDS.index(self._kind) - 1])

    @key("x ctrl+x", "Export these changes", "As rowsift diff writes them", hint="export")
    async def action_export(self) -> None:
        exportable = replace(self._exportable(), also_read=self._tables.files)
        written = await export_shown(self.controller, "changes", exportable)
        if written:
            self.show_status(written)

    def _exportable(self) -> Exportable:
        workbench = self.controller.workbench
        listing = self._changes.listing
        if self._kind:
            return Exportable(listing, f"what was {self._kind}", why_no_command="rowsift diff writes every kind")
        description = "every change, with a row for each changed cell"
        ours = shown_sources(self.controller)
        if len(ours) > 1 or workbench.has_suggested_profile:
            reason = "rowsift diff takes two files" if len(ours) > 1 else "save the profile first"
            return Exportable(listing, description, why_no_command=reason)
        files = [self._tables.old.name, *ours] if self._other.is_older else [*ours, self._tables.new.name]
        words = ["diff", *files]
        for name in self._matching.key:
            words += ["--key", name]
        if workbench.document.edits:
            words += ["--edits", saving.edits_name(workbench)]
        return Exportable(listing, description, words)

    @key("c", "Choose the key", "The columns that match the rows", hint="key")
    async def action_choose_key(self) -> None:
        matching = await _KeyDialog(self.controller, self._tables, self._matching.key).ask_for_key()
        if matching:
            self._matching = matching
            await self._list_changes(self._kind)

    @key("s", "Swap old and new", "If the other file is the later one", hint="swap")
    async def action_swap(self) -> None:
        other = _OtherFile(self._other.path, not self._other.is_older)
        tables = await other.read_beside_ours(self.controller)
        names = self._matching.key
        self._matching = _Matching(names, await self.controller.work(lambda: tables.compare(names)))
        self._other = other
        self._tables = tables
        await self._list_changes(self._kind)


def _caveats(comparison: Comparison) -> list[Line]:
    notes = []
    if comparison.without_key:
        rows = counted(comparison.without_key, "rejected row")
        notes.append(f"No key is known for {rows}, which may be why a key seems added or removed.")
    for side, columns in (("old", comparison.only_in_old), ("new", comparison.only_in_new)):
        if columns:
            notes.append(f"Only in the {side} file, so not compared: {listed(columns)}.")
    return [[(note, "warn")] for note in notes]
