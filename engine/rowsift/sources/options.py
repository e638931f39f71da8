"""What a user has said about a source, in place of what would be detected."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.wording import listed, quoted

_SHEETS_SHOWN = 20


class ReadOptions(Struct, frozen=True):
    """Checked read options, which `read_options.py` describes. None means: detect it."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    cuts: tuple[int, ...] | None = None
    table_number: int | None = None
    header_line: int | None = None
    header_rows: int | None = None
    pad_short_rows: bool | None = None
    join_extra_cells: bool | None = None
    keep_footer: bool | None = None
    sheets: tuple[str, ...] = ()
    """Names, numbers or patterns. `chosen_sheets` says which sheets they mean."""
    records: str | None = None
    expected_columns: tuple[tuple[str, ...], ...] = ()
    """For each column that the profile reads from the source, the headers that it may have."""
    typed_keys: frozenset[str] = frozenset()
    """The options that were given for this run, and not just remembered by the profile."""

    def chosen_sheets(self, names: Sequence[str], path: str) -> list[str]:
        """Those of a workbook's sheets that the user asked for, in the order asked. Raises if one is not there."""
        chosen = []
        for wanted in self.sheets:
            matches = _matching_sheets(wanted, names)
            if not matches:
                known = listed([quoted(name) for name in names], _SHEETS_SHOWN)
                raise RowsiftError(f"{path} has no sheet {quoted(wanted)}", f"It has {known}.")
            chosen += matches
        return list(dict.fromkeys(chosen))


def _matching_sheets(wanted: str, names: Sequence[str]) -> list[str]:
    """The sheet of that name, or else of that number, or else all that match it as a pattern. Case is ignored."""
    if wanted in names:
        return [wanted]
    wanted = wanted.strip().casefold()
    for name in names:
        if name.strip().casefold() == wanted:
            return [name]
    for number, name in enumerate(names, 1):
        if str(number) == wanted:
            return [name]
    return [name for name in names if fnmatchcase(name.strip().casefold(), wanted)]
