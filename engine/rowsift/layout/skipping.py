"""Rows below the header that hold no data: blank ones, drawn lines, comments, and repeats of the header or titles."""

import re
from collections.abc import Mapping, Sequence

import polars as pl
from msgspec import Struct

from rowsift.layout.cells import PADDING, RULE_CHARACTERS, SIGNATURE_SEPARATOR, is_rule, is_value, signature
from rowsift.layout.layout import Layout
from rowsift.layout.model import Role
from rowsift.layout.rows import Row
from rowsift.values.vocabulary import PAGE_NUMBER

# The cells of each line that has too few or too many for a record. A line that could not be split has none.
Misfits = Mapping[int, Sequence[str]]

_LONGEST_START = 40
_COMMENT = re.compile(r"#(?:[\s#]|[^\W\d]|$)")
_LIKE_A_RULE = f"^{SIGNATURE_SEPARATOR}*{RULE_CHARACTERS}{{2}}"


class Skipped(Struct, frozen=True):
    line: int
    role: Role
    cells: Sequence[str]


class Skipper:
    """Picks out the rows to skip from frames of cells."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        repeatable = _repeatable_rows(layout)
        self._repeats = {signature(row.cells).lower() for row in repeatable}
        self._repeat_initials = {repeat[:1] for repeat in self._repeats}
        first_cells = {row.at(layout.positions[0]) for row in repeatable} - {""}
        starts = [r"[\s\ufeff#]", RULE_CHARACTERS + "{2}", *map(_pattern_of_repeats, sorted(first_cells))]
        self._suspect_start = f"^(?:{'|'.join(starts)})"

    def among(self, frame: pl.DataFrame, misfits: Misfits) -> tuple[pl.Series, list[Skipped]]:
        """The lines of the blank rows, and the other rows to skip."""
        # One column rules out nearly every row, so few are looked at whole.
        is_suspect = self._are_suspect(frame[:, self._layout.positions[0]])
        suspects = frame.filter(is_suspect) if is_suspect.any() else frame.clear()
        if misfits:
            suspects = suspects.filter(~pl.col("line").is_in(pl.Series(list(misfits), dtype=pl.Int64).implode()))
        skipped = []
        for line, misfit in misfits.items():
            role = self._role(misfit, is_misfit=True)
            if role is not None:
                skipped.append(Skipped(line, role, misfit))
        if suspects.is_empty():
            return suspects["line"], skipped

        cells = pl.exclude("line").fill_null("").str.strip_chars(PADDING)
        joined = pl.concat_str(cells, separator=SIGNATURE_SEPARATOR).str.strip_chars_end(SIGNATURE_SEPARATOR)
        signatures = suspects.select(joined).to_series()
        is_repeat = signatures.str.replace_all(PAGE_NUMBER, "#").str.to_lowercase().is_in(list(self._repeats))
        for *row, line in suspects.filter(is_repeat | signatures.str.contains(f"^#|{_LIKE_A_RULE}")).iter_rows():
            texts = [cell or "" for cell in row]
            role = self._role(texts, is_misfit=False)
            if role is not None:
                skipped.append(Skipped(line, role, texts))
        return suspects["line"].filter(signatures == ""), skipped

    def _are_suspect(self, first_cells: pl.Series) -> pl.Series:
        lowest = first_cells.min()
        highest = first_cells.max()
        if isinstance(lowest, str) and isinstance(highest, str) and lowest:
            # Ids and dates start in few ways, and ruling those out is quicker than matching each cell.
            initials = map(chr, range(ord(lowest[0]), ord(highest[0]) + 1))
            if all(map(self._starts_as_data, initials)):
                return first_cells.is_null()
        return first_cells.str.contains(self._suspect_start).fill_null(True)

    def _role(self, cells: Sequence[str], *, is_misfit: bool) -> Role | None:
        if not cells or self._starts_as_data(cells[0]):
            return None
        text = signature(cells)
        if not text or (not cells[0].isalnum() and is_rule(cells)):
            return Role.BLANK
        if text.lower() in self._repeats:
            return Role.REPEAT
        return Role.COMMENT if text.startswith("#") and self._is_comment(cells, is_misfit) else None

    def _starts_as_data(self, first_cell: str) -> bool:
        """Whether its first character alone shows that a row is not to be skipped."""
        # In a signature, a page number is a #.
        may_repeat = first_cell[:1].lower()[:1] in self._repeat_initials or "#" in self._repeat_initials
        return first_cell[:1].isalnum() and not may_repeat

    def _is_comment(self, cells: Sequence[str], is_misfit: bool) -> bool:
        """Whether a row starts with `#`, and could not be a record, not even one that was cut short."""
        first, *others = (cell.strip() for cell in cells)
        if self._layout.width == 1 or not _COMMENT.match(first) or is_value(first.lstrip("# ")):
            return False
        if any(row.size > 1 and re.match(r"#\w", row.cells[0]) for row in self._layout.records.rows):
            return False
        if not any(others):
            return is_misfit or first.startswith(("# ", "##"))
        has_typed_columns = bool(self._layout.value_positions)
        return is_misfit and has_typed_columns and not any(map(is_value, others)) and len(cells) < self._layout.width


def _repeatable_rows(layout: Layout) -> list[Row]:
    """The header and titles, which come again on each page, or where files were joined end to end."""
    # In a single column, a record may well be the same word as the header.
    if not layout.header_line or len(layout.positions) == 1:
        return []
    head = [row for row in layout.first_rows if row.line in layout.head]
    titles = [row for row in head if layout.head[row.line].role is Role.TITLE]
    # The same names in another order are the header of another table.
    titles = [row for row in titles if row.loose_texts != layout.table.loose_names]
    return titles + [row for row in head if row.line >= layout.header_line]


def _pattern_of_repeats(cell: str) -> str:
    """A pattern for this cell of a header or title when it comes again, perhaps with another page number."""
    before_page, *after_page = re.split(PAGE_NUMBER, cell, maxsplit=1)
    if after_page:
        return pl.escape_regex(before_page) if before_page else r"\w+\W*\d"
    return pl.escape_regex(cell[:_LONGEST_START]) + (r"\s*$" if len(cell) <= _LONGEST_START else "")
