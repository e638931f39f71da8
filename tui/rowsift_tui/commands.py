"""Every key, declared once. The key map, the footer, the palette, help and the keys page all come from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

PLACES = {
    "anywhere": "Anywhere",
    "problems": "In the problem list",
    "rows": "In the clean and rejected panes",
    "dialog": "In every dialog",
    "list": "In a list",
    "form": "In a form",
    "table": "In a table",
    "ticks": "Among fixes and merges",
    "rules": "In the rule list",
    "values": "Among a column's values",
    "export": "In the export dialog",
    "sql": "In the SQL pane",
    "files": "In the file picker",
}
MAIN_PLACES = ("anywhere", "problems", "rows")
_SHOWN = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc", "delete": "del"}
_SHOWN |= {"pageup": "pgup", "pagedown": "pgdn"}
# A footer that is too narrow keeps these first, in this order.
_MOST_NEEDED = ("back", "confirm", "help", "quit", "undo", "save", "export", "fix", "edit", "menu", "drop", "rules")


@dataclass(frozen=True)
class Command:
    id: str
    """`module.function` in `features`, or in a dialog the name of its action. Any argument follows a space."""
    keys: tuple[str, ...]
    title: str
    help: str
    where: str
    """One of PLACES."""
    group: str
    hint: str = ""
    """Its word in the footer, if it is there."""
    needs_table: bool = True
    """It waits until every row is loaded."""

    @property
    def shown_keys(self) -> tuple[str, ...]:
        return tuple(_SHOWN.get(key, key) for key in self.keys)

    @property
    def rank(self) -> int:
        return _MOST_NEEDED.index(self.hint) if self.hint in _MOST_NEEDED else len(_MOST_NEEDED)


def _group(name: str, where: str, *rows: tuple[str, ...], needs_table: bool = True) -> Iterator[Command]:
    """Each row is an id, keys, a title, help and perhaps a hint."""
    for id, keys, title, help, *hint in rows:
        yield Command(id, tuple(keys.split()), title, help, where, name, "".join(hint), needs_table)


# fmt: off
COMMANDS = (
    *_group(
        "Problems", "anywhere",
        ("fixes.offer", "f", "Fix this problem", "Offer fixes, each with its effect before it is applied", "fix"),
    ),
    *_group(
        "Problems", "problems",
        ("moving.enter_problem", "enter", "Go to this problem's rows", "Esc comes back"),
        ("fixes.enforce_warning", "!", "Turn this warning into a rule", "Its rows are then rejected"),
    ),
    *_group(
        "Rows", "rows",
        ("cells.edit", "e", "Edit this cell", "Or repair a line that did not parse", "edit"),
        ("cells.edit_everywhere", "E", "Edit every cell with this value", "Kept as a rule, for later files too"),
        ("rows.select", "s space", "Select this row", "To drop or accept several. Leaving the pane clears it"),
        ("rows.select_all", "S", "Select every row shown", "Again selects none"),
        ("cells.copy", "y", "Copy this cell", "To the clipboard, if the terminal allows it"),
        ("moving.to_failing_cell", "!", "Go to the failing cell", "The next one in this row"),
    ),
    *_group(
        "Rows", "anywhere",
        ("rows.drop", "d", "Drop or restore", "This row, the selected rows, or a problem's that are shown", "drop"),
        ("rows.accept", "a", "Accept as it is", "Let rows through despite the rules that they fail"),
        ("rows.review_dropped", "D", "Show dropped or rejected rows", "Review what was dropped; d restores"),
    ),
    *_group(
        "Rules and columns", "anywhere",
        ("rule_editor.open_rules", "r", "Rules", "Add, change, switch off and delete, with hit counts", "rules"),
        ("columns.retype text", "~", "Read as text", "Set this column's type"),
        ("columns.retype integer", "#", "Read as integer", "Set this column's type"),
        ("columns.retype decimal", "%", "Read as decimal", "Set this column's type"),
        ("columns.retype money", "$", "Read as money", "Set this column's type"),
        ("columns.retype date", "@", "Read as date", "Set this column's type"),
        ("columns.rename", "^", "Rename this column", "Rules that name it follow"),
        ("columns.exclude", "-", "Exclude or include this column", "Leave it out of the export"),
        ("rule_editor.split_column", "|", "Split this column", "Into new columns, at a separator"),
        ("rule_editor.derive_column", "=", "Add a derived column", "Computed by a SQL expression"),
        ("rule_editor.add_check", "", "Add a row check", "A SQL condition on the whole row"),
        ("rule_editor.add_key", "", "Add a composite key", "Columns whose values together may not repeat"),
        ("columns.snake_case", "_", "snake_case names", "Switch how the export spells column names"),
        ("clustering.merge_variants", "C", "Cluster spelling variants", "Approve each merge in this column"),
    ),
    *_group(
        "Files", "anywhere",
        ("exporting.export", "x", "Export", "To a file or a database, with the rejects beside it", "export"),
        ("saving.save_work", "ctrl+s", "Save the profile", "To a path or by name, and then any hand edits", "save"),
        ("saving.save_edits", "", "Save the edits", "Hand edits, for rowsift run --edits"),
        ("saving.load_edits", "", "Load edits", "In place of the present ones"),
    ),
    *_group(
        "Files", "anywhere",
        ("saving.load_profile", "P", "Load a profile", "From a path, or by name"),
        ("opening.open_next", "o", "Open another file", "With this profile"),
        ("opening.open_afresh", "ctrl+o", "Open a file or a sample afresh", "With suggested rules"),
        ("reading.read_options", "O", "Read options", "Override the encoding, delimiter, header line or sheet"),
        needs_table=False,
    ),
    *_group(
        "History", "anywhere",
        ("history.undo", "u ctrl+z", "Undo", "Rules and edits alike, without limit", "undo"),
        ("history.redo", "R ctrl+y", "Redo", "What was last undone"),
        ("history.show_history", "H", "History", "What each step did to the counts; go back to any"),
        needs_table=False,
    ),
    *_group(
        "Looking", "rows",
        ("details.show_row", "enter", "Show the whole row", "Every reason, every cell and the raw record", "details"),
    ),
    *_group(
        "Looking", "anywhere",
        ("values.show_values", "F", "Value counts", "This column's values, to show or replace", "values"),
        ("values.show_summary", "I", "Column summary", "Facts and a histogram"),
        ("looking.find", "/", "Find", "Text in any cell, in any case, as read or cleaned", "find"),
        ("looking.find_again forward", "n", "Find next", "The next cell that matches"),
        ("looking.find_again backward", "N", "Find previous", "The previous cell that matches"),
        ("looking.filter_rows", "&", "Filter", "By a SQL condition. The export is not affected"),
        ("looking.sort ascending", "[", "Sort ascending", "By this column; again for source order"),
        ("looking.sort descending", "]", "Sort descending", "By this column; again for source order"),
        ("looking.go_to_line", "ctrl+g", "Go to line", "The record on a line; in one-line JSON, by its number"),
        ("looking.go_to_column", "c", "Go to column", "By name"),
        ("listings.show_log", "L", "Log", "Each cell changed, warned about or rejected, and by which rule"),
        ("listings.ask_sql", "Q", "SQL", "Query the tables clean and rejected, and save reports"),
    ),
    *_group(
        "Looking", "anywhere",
        ("moving.toggle_raw", "v", "Values as read, or cleaned", "Switch both panes"),
        ("moving.zoom", "z", "Zoom this pane", "Again brings the others back"),
        ("general.switch_theme", "T", "Light or dark theme", "Remembered for next time"),
        needs_table=False,
    ),
    *_group(
        "Moving", "anywhere",
        ("moving.next_pane 1", "tab", "Next pane", "Problems, clean, rejected", "pane"),
        ("moving.next_pane -1", "shift+tab", "Previous pane", "Rejected, clean, problems"),
        ("moving.to_pane 0", "1", "Problems", "Go to the problem list"),
        ("moving.to_pane 1", "2", "Clean rows", "Go to all the clean rows"),
        ("moving.to_pane 2", "3", "Rejected rows", "Go to all the rejected rows"),
        ("moving.back", "escape", "Back", "Clear the selection, then the filter and sort, then go to the problems"),
        ("moving.move up", "up k", "Up", "One row"),
        ("moving.move down", "down j", "Down", "One row"),
        ("moving.move left", "left h", "Left", "One column"),
        ("moving.move right", "right l", "Right", "One column"),
        ("moving.move pageup", "pageup ctrl+b", "Page up", "One screen"),
        ("moving.move pagedown", "pagedown ctrl+f", "Page down", "One screen"),
        ("moving.move first", "g", "Top", "The first row"),
        ("moving.move last", "G", "Bottom", "The last row"),
        ("moving.move leftmost", "home", "First column", "The leftmost"),
        ("moving.move rightmost", "end", "Last column", "The rightmost"),
        needs_table=False,
    ),
    *_group(
        "General", "anywhere",
        ("general.palette", ": ctrl+p", "Commands", "Find any command by name", "menu"),
        ("general.show_help", "? f1", "Help", "Every key, and what the marks mean", "help"),
        ("general.leave", "q ctrl+q ctrl+c", "Quit", "Asks first if there is unsaved work", "quit"),
        needs_table=False,
    ),
    *_group(
        "Dialogs", "dialog",
        ("accept", "enter", "Confirm", "Apply, choose or run", "confirm"),
        ("cancel", "escape ctrl+c ctrl+q", "Cancel", "Close, and put everything back", "back"),
    ),
    *_group(
        "Dialogs", "list",
        ("move up", "up shift+tab", "Up", "One line"),
        ("move down", "down tab", "Down", "One line"),
        ("move pageup", "pageup", "Page up", "One screen"),
        ("move pagedown", "pagedown", "Page down", "One screen"),
        ("move first", "home", "Top", "The first line"),
        ("move last", "end", "Bottom", "The last line"),
    ),
    *_group(
        "Dialogs", "form",
        ("field 1", "tab down", "Next field", "Left, right and space change a choice", "next field"),
        ("field -1", "shift+tab up", "Previous field", "The one above"),
    ),
    *_group(
        "Dialogs", "table",
        ("move left", "left", "Left", "One column"),
        ("move right", "right", "Right", "One column"),
    ),
    *_group(
        "Dialogs", "ticks",
        ("tick", "space", "Tick or untick", "The effect follows", "tick"),
        ("tick_all", "a", "Tick all or none", "Last resorts are left out", "all"),
    ),
    *_group(
        "Dialogs", "rules",
        ("switch", "space", "Switch off or on", "The rule is kept", "off/on"),
        ("remove", "delete ctrl+d", "Delete this rule", "u brings it back", "delete"),
        ("column -1", "left", "Previous column", "Its rules"),
        ("column 1", "right", "Next column", "Its rules", "next column"),
        ("undo", "ctrl+z", "Undo", "Without leaving the list", "undo"),
    ),
    *_group("Dialogs", "values", ("replace", "ctrl+e f2", "Replace this value", "Kept as a rule", "replace")),
    *_group("Dialogs", "export", ("save", "ctrl+s", "Save profile and edits", "For the command shown", "save first")),
    *_group(
        "Dialogs", "sql",
        ("scroll up", "up", "Up", "In the answer"),
        ("scroll down", "down", "Down", "In the answer"),
        ("scroll pageup", "pageup", "Page up", "In the answer"),
        ("scroll pagedown", "pagedown", "Page down", "In the answer"),
        ("scroll left", "shift+tab", "Previous column", "In the answer"),
        ("scroll right", "tab", "Next column", "In the answer", "column"),
        ("save", "ctrl+s", "Save as report", "In the profile, for rowsift run --reports", "save as report"),
        ("reports", "ctrl+o", "Open a report", "One that the profile holds", "reports"),
    ),
    *_group("Dialogs", "files", ("parent", "left", "Up a folder", "Or type any path, pattern or URL", "up a folder")),
)
# fmt: on


@cache
def key_map(places: Sequence[str]) -> dict[str, Command]:
    """Where two places share a key, the earlier wins."""
    return {key: one for place in reversed(places) for one in COMMANDS if one.where == place for key in one.keys}


def hinted(places: Sequence[str]) -> list[Command]:
    """In the order of declaration, but for Esc, which ends a dialog's footer."""
    return sorted((one for one in COMMANDS if one.where in places and one.hint), key=lambda one: one.id == "cancel")


def key_of(command_id: str) -> str:
    """For a sentence that names a command's key."""
    return next(one.shown_keys[0] for one in COMMANDS if one.id == command_id)
