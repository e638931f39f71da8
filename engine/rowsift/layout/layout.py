"""The shape of a table of rows and cells, whether it is in a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from rowsift.blocks import are_reject_columns
from rowsift.errors import RowsiftError
from rowsift.layout.cells import cell_at, distinct_names, is_dashes, is_value, reach, value_columns
from rowsift.layout.headers import find_header, has_attributes, header_labels
from rowsift.layout.reordering import Reorderings
from rowsift.layout.rows import Row, usual_width
from rowsift.layout.vocabulary import SUBTOTAL, TOTAL
from rowsift.sources import limits
from rowsift.sources.options import Options
from rowsift.wording import counted

SIGNATURE_SEPARATOR = "\x1f"
# A second file's byte order mark ends up in its header when files are concatenated.
PADDING = " \t\r\n\xa0\ufeff"
# A title that comes again on each page differs only in this.
PAGE_NUMBER = r"(?i)\b(?:page|seite|pagina|página)\W*\d+"
_TOTAL = re.compile(TOTAL)


@dataclass(frozen=True)
class Layout:
    header_line: int
    """0 for none."""
    first_line: int
    """Where the records start."""
    lines_above: int
    names: tuple[str, ...]
    positions: tuple[int, ...]
    """Which cell of a row each name stands for. The other cells are empty margins."""
    width: int
    shortest: int
    """A record has from `shortest` to `width` cells."""
    repeats: frozenset[str]
    """Signatures of the header and titles, which are skipped when they come again."""
    header_cells: tuple[str, ...]
    """The row of the header that best tells the columns apart."""
    value_positions: tuple[int, ...]
    amount_positions: tuple[int, ...]
    """Those of them that hold numbers."""
    filled_positions: tuple[int, ...]
    """The cells that a record hardly ever leaves empty."""
    name_positions: tuple[int, ...]
    """Those of them that hold words and never just dashes, so that dashes there are a gap. Elsewhere they mean nil."""
    has_totals: bool
    """Whether any of the first rows is labelled as a total. If none is, rows with no gaps are not searched for one."""
    usual_size: int
    """How many cells a record usually fills."""
    has_comments: bool
    finds_footer: bool
    notes: tuple[str, ...]

    def spread(self, names: Sequence[str], cells: Sequence[str | None]) -> list[str]:
        """Named cells as a whole row."""
        named, row = dict(zip(names, cells, strict=False)), [""] * self.width
        for name, position in zip(self.names, self.positions, strict=True):
            row[position] = named.get(name) or ""
        return row


def signature(cells: Sequence[str]) -> str:
    joined = SIGNATURE_SEPARATOR.join([cell.strip(PADDING) for cell in cells]).rstrip(SIGNATURE_SEPARATOR)
    return re.sub(PAGE_NUMBER, "#", joined)


def find_layout(rows: Sequence[Row], options: Options, path: str) -> Layout:
    """`rows` are the first of the source, blank ones included."""
    if not any(row.size for row in rows):
        raise RowsiftError(f"{path} is empty", "Check that the export finished.")
    limits.check_columns(max(len(row.cells) for row in rows), path)
    is_rejects = are_reject_columns(rows[0].cells)
    span = range(1) if is_rejects else _header_span(rows, options, path)
    header, above = rows[span.start : span.stop], rows[: span.start]
    header_cells = tuple(max(header, key=lambda row: 0 if row.is_rule else len(set(row.texts))).cells) if header else ()
    reorderings = Reorderings(header_cells, range(len(header_cells)))
    titles = [row for row in above if not reorderings.is_one(row.cells)]
    repeats = frozenset(signature(row.cells) for row in [*titles, *header] if row.size and header)
    body = [row for row in rows[span.stop :] if row.size and signature(row.cells) not in repeats]
    table = _before_other_tables(rows[span.stop :], body)

    labels = header_labels(header)
    notes = []
    if has_attributes(header) and options.header_rows is None:
        labels = header_labels(header[:1])
        skipped = counted(len(header) - 1, "row")
        notes.append(f"Skipped {skipped} under the header. If there is data in them, set header_rows to 1.")
    elif (joined := sum(not row.is_rule for row in header)) > 1 and options.header_rows is None:
        notes.append(f"Joined {joined} rows into the header. If there is data in them, set header_rows.")
    if any(row.size > 1 for row in above) and options.header_line is None:
        skipped = counted(rows[span.start].line - 1, "line")
        notes.append(f"Skipped {skipped} above the table. If there is data in them, set header_line.")
    width = _width(labels, table)
    fitting = [row for row in table if len(row.cells) <= width]
    if header and any(reach(row.cells) > len(labels) for row in fitting):
        notes.append("The records have more cells than the header has names. Check that the columns line up.")
        if _starts_with_row_numbers(labels, fitting):
            labels.insert(0, "")
    positions = _between_margins(labels, fitting, width)
    if width == 1 and len(rows) > 2 and any(all(mark in row.cells[0] for row in rows if row.size) for mark in ",;\t"):
        notes.append(
            "Each line is one cell. If quotes enclose whole lines, save the file again with its columns split."
        )
    shortest = min((len(row.cells) for row in fitting if reach(row.cells) == positions[-1] + 1), default=width)
    if options.pad_short_rows:
        shortest = 1
    elif options.pad_short_rows is None and _leaves_off_empty_cells(fitting, positions[-1] + 1):
        shortest = 1
        notes.append("Many rows are short, and are read as ending in empty cells. Set pad_short_rows to change that.")
    elif options.pad_short_rows is None and _all_are_short(fitting, positions[-1] + 1):
        shortest = usual_width(fitting)
        notes.append("The header has more names than the records have cells. Check that the columns line up.")
    values = {at: kind for at, kind in value_columns([row.cells for row in fitting[:50]]).items() if at in positions}
    usual_size = median_high(
        [row.size for row in fitting if row.size > 1] or [row.size for row in fitting] or [len(positions)]
    )
    fewest = max(2, usual_size * 2 // 3 + 1)
    typical = [row for row in fitting[:50] if row.size >= fewest and not any(map(_TOTAL.search, row.texts))]
    full = [at for at in positions if 5 * sum(not cell_at(row.cells, at) for row in typical) < len(typical)]
    dashed = {at for row in typical for at, cell in enumerate(row.cells) if is_dashes(cell)}
    named = [at for at in full if at not in values and at not in dashed]
    return Layout(
        header_line=header[0].line if header else 0,
        first_line=rows[span.stop].line if span.stop < len(rows) else rows[-1].line + 1,
        lines_above=rows[span.start].line - 1,
        names=distinct_names({at - positions[0]: cell_at(labels, at) for at in positions}),
        positions=tuple(positions),
        width=width,
        shortest=shortest,
        repeats=repeats if len(positions) > 1 else frozenset(),
        header_cells=header_cells,
        value_positions=tuple(values),
        amount_positions=tuple(at for at, kind in values.items() if kind == "number"),
        filled_positions=tuple(full),
        name_positions=tuple(named),
        has_totals=_has_totals(fitting, named),
        usual_size=usual_size,
        has_comments=width > 1 and not any(row.size > 1 and re.match(r"#\w", row.cells[0]) for row in fitting),
        finds_footer=not options.keep_footer and not is_rejects and len(positions) > 1,
        notes=tuple(notes),
    )


def _has_totals(table: list[Row], name_positions: Sequence[int]) -> bool:
    """A label such as `Total people` that keeps coming is a category, unless dashes stand in for a name beside it."""
    texts = Counter(text for row in table for text in row.texts)
    labels = {text for text in texts if _TOTAL.search(text)}
    labelled = (row.cells for row in table if labels and not labels.isdisjoint(row.texts))
    return any(texts[label] == 1 or re.search(SUBTOTAL, label) for label in labels) or any(
        is_dashes(cell_at(cells, at)) for cells in labelled for at in name_positions
    )


def _header_span(rows: Sequence[Row], options: Options, path: str) -> range:
    if options.header_line == 0 or options.header_rows == 0:
        first = next(at for at, row in enumerate(rows) if row.size)
        return range(first, first)
    if options.header_line is None:
        found = find_header(rows)
        start, count = found.start, options.header_rows or len(found)
    else:
        start = next((at for at, row in enumerate(rows) if row.line == options.header_line and row.size), -1)
        if start < 0:
            raise RowsiftError(f"{path} has no header on line {options.header_line:,}", "Correct header_line.")
        count = options.header_rows or 1
    return range(start, min(start + count, len(rows)))


def _before_other_tables(rows: Sequence[Row], body: list[Row]) -> list[Row]:
    """The records that say what shape the table has: those before a blank row that labels follow."""
    for blank, row in pairwise(rows):
        is_heading = row.is_labels and (row.size > 1 or row.texts[0].endswith(":"))
        if not blank.size and is_heading and body and row.line > body[0].line:
            return [record for record in body if record.line < row.line]
    return body


def _width(labels: list[str], table: list[Row]) -> int:
    named, usual = reach(labels), usual_width(table)
    if not labels:
        return usual
    if not table or usual < named:
        return len(labels)
    if usual <= len(labels):
        return len(labels) if any(len(row.cells) == len(labels) for row in table) else usual
    longer = [row for row in table if len(row.cells) == usual]
    if 2 * sum(reach(row.cells) <= len(labels) for row in longer) > len(longer):
        # A delimiter after every record. In just a few of them, it is more likely a cell that was split.
        return usual if 3 * len(longer) >= 2 * len(table) else len(labels)
    splits_numbers = not _starts_with_row_numbers(labels, longer) and any(
        all(re.fullmatch(r"-?\d+,\d{1,3}(\.\d+)?", f"{row.cells[at]},{row.cells[at + 1]}") for row in longer)
        for at in range(usual - 1)
    )
    return usual if len(longer) >= max(3, 0.9 * len(table)) and not splits_numbers else len(labels)


def _between_margins(labels: list[str], table: list[Row], width: int) -> range:
    """From the first column in use to the last. A note to the left of a table, and below it, makes no column."""
    end = max((at + 1 for at, row in enumerate(table) if row.size > 1 or is_value(row.texts[0])), default=len(table))
    rows = [labels, *(row.cells for row in table[:end])]
    used = [at for at in range(width) if any(cell_at(cells, at) for cells in rows)]
    return range(used[0], used[-1] + 1) if used else range(width)


def _starts_with_row_numbers(labels: list[str], table: list[Row]) -> bool:
    """As R writes them, with no name in the header."""
    counts_up = all(row.cells[0] == str(number) for number, row in enumerate(table, 1))
    is_named = re.search(r"(?i)(id|no|nr|number|index|row|#)\.?$", labels[0])
    return counts_up and not is_named and all(len(row.cells) == len(labels) + 1 for row in table)


def _all_are_short(table: list[Row], needed: int) -> bool:
    """By the same few cells, as when the header names a column that is never written."""
    widths = [len(row.cells) for row in table if row.size > 1]
    return len(widths) > 2 and needed / 2 < min(widths) == max(widths) < needed


def _leaves_off_empty_cells(table: list[Row], needed: int) -> bool:
    """Many records are short, and none at all ends in an empty cell."""
    short = sum(len(row.cells) < needed for row in table if row.size > 1)
    return short >= max(2 if len(table) > 2 else 3, len(table) / 4) and all(row.cells[-1] for row in table)
