"""Lines of toned text, measured in terminal cells. Nothing here is ever read as markup."""

import re
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size

from rowsift.wording import printable

Span = tuple[str, str]
"""Text, and the names of its tones with spaces between them, such as ("12 rows", "strong good")."""
Line = Sequence[Span]

BLANK: Line = ()
HANGING = "hanging"
"""The tone of a line's last span that wraps under its own start, and not under the line's."""

_ODD_SPACE = re.compile("^ +| +$|  +|[\xa0\xad\u1680\u2000-\u200b\u200e\u200f\u202f\u205f\u2060\u3000\ufeff]")
_WORD = re.compile(r"[^ ]+ ?| ")
_LONGEST_CELL = 400
_NARROWEST_HANGING_TEXT = 16


def safe(text: str) -> str:
    """The text with a visible stand-in for each character that a terminal would obey. Its length is kept."""
    if not text.isascii():
        # A file name need not be valid Unicode.
        text = text.encode(errors="replace").decode()
    return printable(text)


def revealed(text: str | None, limit: int = _LONGEST_CELL) -> str:
    """A value as it is shown, with a dot for each space that the eye would miss."""
    if text is None:
        return ""
    if len(text) > limit:
        text = text[:limit] + "…"
    return safe(_ODD_SPACE.sub(lambda spaces: "·" * len(spaces[0]), text))


def fit(text: str, width: int, *, right: bool = False) -> str:
    """The text padded or cut to exactly `width` cells. A cut ends in an ellipsis."""
    if width <= 0:
        return ""
    text = safe(text)
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…"
    padding = " " * spare
    return padding + text if right else text + padding


def shortened(name: str, width: int) -> str:
    """The name in at most `width` cells. The middle is cut, since long names often differ only at the end."""
    name = safe(name)
    if cell_len(name) <= width:
        return name
    if width < 3:
        return fit(name, width)
    start = set_cell_size(name, (width - 1) // 2).rstrip()
    end = name[-width:]
    while cell_len(start) + 1 + cell_len(end) > width:
        end = end[1:]
    return f"{start}…{end}"


def text_of(line: Line) -> str:
    return "".join(text for text, _ in line)


def width_of(line: Line) -> int:
    return sum(cell_len(safe(text)) for text, _ in line)


def clipped(line: Line, width: int) -> list[Span]:
    """The line padded or cut to exactly `width` cells."""
    excess = width_of(line) - width
    if excess <= 0:
        return [*line, (" " * -excess, "")]
    last_text, last_tone = line[-1]
    if last_text.endswith(" " * excess):
        # Only the gap after the last word is lost, which needs no ellipsis.
        return [*line[:-1], (last_text[:-excess], last_tone)]
    kept: list[Span] = []
    room = width
    for text, tone in line:
        size = cell_len(safe(text))
        if size >= room:
            kept.append((fit(text + " ", room), tone))
            break
        kept.append((text, tone))
        room -= size
    return kept


def spread(left: Line, right: Line, width: int) -> list[Span]:
    """One line with `left` at its start and `right` at its end. If both do not fit, `left` is cut."""
    room = max(width - width_of(right), 0)
    return [*clipped(left, room), *right]


def toned(line: Line, tone: str) -> list[Span]:
    """The line with one more tone on every span."""
    return [(text, f"{own_tone} {tone}") for text, own_tone in line]


def wrapped(line: Line, width: int) -> list[Line]:
    """The line as rows of at most `width` cells, broken between words where it can be."""
    width = max(width, 2)
    if width_of(line) <= width:
        return [line]
    *lead, last = line
    indent = width_of(lead)
    can_hang = HANGING in last[1] and width - indent > _NARROWEST_HANGING_TEXT
    if not can_hang:
        return _wrapped_by_word(line, width)
    first_row, *other_rows = _wrapped_by_word([last], width - indent)
    margin = (" " * indent, "")
    return [[*lead, *first_row], *([margin, *row] for row in other_rows)]


def _wrapped_by_word(line: Line, width: int) -> list[Line]:
    rows: list[list[Span]] = [[]]
    room = width
    for text, tone in line:
        for word in _WORD.findall(safe(text)):
            for piece in chop_cells(word, width):
                if cell_len(piece.rstrip(" ")) > max(room, 0):
                    rows.append([])
                    room = width
                rows[-1].append((piece, tone))
                room -= cell_len(piece)
    return list(rows)


def aligned(rows: Iterable[Line], right: Collection[int] = (), widest: int = 32) -> list[Line]:
    """Rows that have the same number of spans, set in columns.

    The columns at the positions in `right` are aligned to the right. The last is left as long as it is, and the
    others are cut at `widest`.
    """
    table = list(rows)
    widths = []
    for column in zip(*table, strict=True):
        longest = max(cell_len(safe(text)) for text, _ in column)
        widths.append(min(longest, widest))

    lines: list[Line] = []
    for *leading, (last_text, last_tone) in table:
        line = [
            (fit(text, widths[position], right=position in right) + "  ", tone)
            for position, (text, tone) in enumerate(leading)
            if widths[position]
        ]
        lines.append([*line, (last_text, f"{last_tone} {HANGING}")])
    return lines


def bar(fraction: float, width: int) -> str:
    """A bar that fills this fraction of `width` cells. Anything above zero shows."""
    filled = "▇" * round(min(fraction, 1) * width)
    if not filled and fraction > 0:
        filled = "▏"
    return filled.ljust(width)


def shares(counts: Sequence[int], width: int) -> list[int]:
    """`width` cells shared out in proportion to the counts, with at least one for every count above zero."""
    total = max(sum(counts), 1)
    cells = [max(round(count * width / total), 1) if count > 0 else 0 for count in counts]
    # The largest share takes up what the rounding left over.
    largest = cells.index(max(cells))
    cells[largest] = max(cells[largest] + width - sum(cells), 0)
    return cells
