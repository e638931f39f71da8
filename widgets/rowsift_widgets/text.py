"""Lines of toned text, measured in terminal cells. Nothing here is ever read as markup."""

import re
from collections.abc import Collection, Iterable, Sequence

from rich.cells import cell_len, chop_cells, set_cell_size

from rowsift.wording import printable

Span = tuple[str, str]
"""Text, and the names of its tones with spaces between them."""
Line = Sequence[Span]

_ODD_SPACE = re.compile("^ +| +$|  +|[\xa0\xad\u1680\u2000-\u200b\u200e\u200f\u202f\u205f\u2060\u3000\ufeff]")
_LONGEST_CELL = 400


def safe(text: str) -> str:
    """`printable`, also for a file name that is not valid Unicode."""
    return printable(text if text.isascii() else text.encode(errors="replace").decode())


def revealed(text: str | None, limit: int = _LONGEST_CELL) -> str:
    """A value with a dot for each space that the eye would miss."""
    text = text or ""
    return safe(_ODD_SPACE.sub(lambda odd: "·" * len(odd[0]), text if len(text) <= limit else text[:limit] + "…"))


def fit(text: str, width: int, *, right: bool = False) -> str:
    """Exactly `width` cells. A cut always shows."""
    text = safe(text)
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…" if width > 0 else ""
    return " " * spare + text if right else text + " " * spare


def shortened(name: str, width: int) -> str:
    """At most `width` cells. The middle goes, since long names often differ only at the end."""
    if cell_len(name := safe(name)) <= width or width < 3:
        return fit(name, min(width, cell_len(name)))
    start = set_cell_size(name, (width - 1) // 2).rstrip()
    end = name[-width:]
    while cell_len(end) > width - 1 - cell_len(start):
        end = end[1:]
    return f"{start}…{end}"


def width_of(line: Line) -> int:
    return sum(cell_len(safe(text)) for text, _ in line)


def clipped(line: Line, width: int) -> list[Span]:
    """Exactly `width` cells of a line."""
    if (spare := width - width_of(line)) >= 0:
        return [*line, (" " * spare, "")]
    if not line[-1][0][spare:].strip(" ") and len(line[-1][0]) >= -spare:
        # Only the gap after the last word is lost, which is no cut.
        return [*line[:-1], (line[-1][0][:spare], line[-1][1])]
    kept: list[Span] = []
    for text, tone in line:
        if (size := cell_len(safe(text))) >= width:
            return [*kept, (fit(text + " ", width), tone)]
        kept.append((text, tone))
        width -= size
    return kept


def spread(left: Line, right: Line, width: int) -> list[Span]:
    return [*clipped(left, max(width - width_of(right), 0)), *right]


def toned(line: Line, tone: str) -> list[Span]:
    return [(text, f"{own} {tone}") for text, own in line]


def wrapped(line: Line, width: int) -> list[Line]:
    """Broken between words where it can be. A span with the tone `hanging` wraps under its own start."""
    width = max(width, 2)
    if width_of(line) <= width:
        return [line]
    *before, (last, last_tone) = line
    if "hanging" in last_tone and (indent := width_of(before)) < width - 16:
        first, *rest = wrapped([(last, last_tone.replace("hanging", ""))], width - indent)
        return [[*before, *first], *([(" " * indent, ""), *row] for row in rest)]
    lines: list[list[Span]] = [[]]
    room = width
    for text, tone in line:
        for word in re.findall(r"[^ ]+ ?| ", safe(text)):
            for piece in chop_cells(word, width):
                if cell_len(piece.rstrip(" ")) > max(room, 0):
                    lines.append([])
                    room = width
                lines[-1].append((piece, tone))
                room -= cell_len(piece)
    return list(lines)


def aligned(rows: Iterable[Line], right: Collection[int] = (), widest: int = 32) -> list[list[Span]]:
    """Rows of as many spans each, set in columns. The last column is left as long as it is."""
    table = list(rows)
    columns = zip(*table, strict=True)
    widths = [min(max(cell_len(safe(text)) for text, _ in column), widest) for column in columns][:-1]
    return [
        [(fit(row[at][0], width, right=at in right) + "  ", row[at][1]) for at, width in enumerate(widths) if width]
        + [(row[-1][0], f"{row[-1][1]} hanging")]
        for row in table
    ]


def bar(fraction: float, width: int) -> str:
    """Anything above zero shows."""
    return ("▇" * round(min(fraction, 1) * width) or ("▏" if fraction > 0 else "")).ljust(width)


def shares(counts: Sequence[int], width: int) -> list[int]:
    """`width` cells shared out in proportion, with at least one for every count above zero."""
    total = sum(counts) or 1
    cells = [max(round(count * width / total), 1) if count > 0 else 0 for count in counts]
    largest = cells.index(max(cells))
    cells[largest] = max(cells[largest] + width - sum(cells), 0)
    return cells
