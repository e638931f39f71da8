"""Where the columns of fixed-width text part, found from the gaps that run down its lines.

Positions count characters from 0. A cut is the position at which a column starts.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from rowsift.layout.cells import CellShape, column_kind, is_value, is_year

# Words with single spaces between them.
_PHRASE = re.compile(r"\S+(?: \S+)*")
_WORD = re.compile(r"\S+")
# Such as `----- ------`, which draws the columns under a header.
_DRAWN_COLUMNS = re.compile(r" *[-=]+(?: +[-=]+)+ *")
_DRAWN_LINE = re.compile(r"[-=_*+ ]*")
_FEWEST_LINES = 3
_LEAST_FITTING_SHARE = 0.8
_FOOTER_LINES = 2
# One line in this many may run over a gap that the others leave.
_LINES_PER_OVERRUN = 20


class Cuts(Struct, frozen=True):
    """How to split a line, and how to tell that it does not fit."""

    positions: tuple[int, ...]
    in_gaps: tuple[int, ...] = ()
    """The cuts that have a space beside them in nearly every line, so that a value across one is out of place."""
    before_text: tuple[int, ...] = ()
    """Those of them at which text starts in nearly every line. A full cell may touch one in a line of `line_length`."""
    line_length: int | None = None
    """The length that nearly all lines have, if there is one."""

    @classmethod
    def seen_in(cls, positions: Sequence[int], lines: Sequence[str]) -> "Cuts":
        """The cuts, with what the lines of the table show of each."""
        allowed = len(lines) // _LINES_PER_OVERRUN
        in_gaps = [cut for cut in positions if sum(_runs_across(line, cut) for line in lines) <= allowed]
        before_text = [cut for cut in in_gaps if sum(not line[cut : cut + 1].strip() for line in lines) <= allowed]
        lengths = Counter(map(len, lines)).most_common(1)
        is_even = bool(lengths) and len(lines) - lengths[0][1] <= allowed + 1
        return cls(tuple(positions), tuple(in_gaps), tuple(before_text), lengths[0][0] if is_even else None)

    @property
    def spans(self) -> list[tuple[int, int | None]]:
        """Where each column starts and stops. The last takes the rest of the line."""
        return list(zip((0, *self.positions), (*self.positions, None), strict=True))

    def split(self, line: str) -> list[str]:
        return [line[start:stop].strip() for start, stop in self.spans]

    def crossed_by(self, line: str) -> int | None:
        """The first cut that a value of the line runs across, if any."""
        for cut in self.in_gaps:
            may_touch = cut in self.before_text and len(line) == self.line_length
            if _runs_across(line, cut) and not may_touch:
                return cut
        return None

    def spell(self, cells: Sequence[str]) -> str:
        padded = [cell.ljust((stop or 0) - start) for cell, (start, stop) in zip(cells, self.spans, strict=False)]
        return "".join(padded).rstrip()


class AlignedTable(Struct, frozen=True):
    cuts: tuple[int, ...]
    lines: list[str]
    """The header and the records, without titles, footers and lines that do not fit."""


def phrases(line: str) -> list[str]:
    """The parts of a line between gaps of two or more spaces."""
    return _PHRASE.findall(line)


def find_aligned_table(lines: Sequence[str]) -> AlignedTable | None:
    """The table in the first lines of a text, or None if its columns do not line up."""
    written = [line for line in lines if not _DRAWN_LINE.fullmatch(line)]
    table = _lines_that_line_up(written)
    if len(table) < _FEWEST_LINES:
        return None
    from_top = len(written) - written.index(table[0])
    if len(table) < _LEAST_FITTING_SHARE * (from_top - _FOOTER_LINES):
        return None
    header = table[0] if _is_header(table) else None
    is_under_one_word = len(written) - from_top == 1 and len(written[0].split()) == 1
    if is_under_one_word and header is None:
        # That is the name of a single column, whose values are padded inside.
        return None
    cuts = _drawn_cuts(lines, table)
    if not cuts:
        columns = _joined_where_unnamed(_columns(table, header), table, header)
        cuts = tuple(_cut_between(left, right, table[1:]) for left, right in pairwise(columns))
    return AlignedTable(cuts, table) if cuts else None


def _runs_across(line: str, cut: int) -> bool:
    return len(line) > cut and line[cut - 1] != " " and line[cut] != " "


def _is_blank(line: str, span: range) -> bool:
    return not _text(line, span)


def _text(line: str, span: range) -> str:
    return line[span.start : span.stop].strip()


def _filled_spans(lines: Sequence[str], unit: re.Pattern[str], overruns: int = 0) -> list[range]:
    """The runs of positions at which more than `overruns` lines have a word or phrase."""
    counts: Counter[int] = Counter()
    for line in lines:
        for found in unit.finditer(line):
            counts.update(range(*found.span()))
    picture = "".join("x" if counts[position] > overruns else " " for position in range(max(counts, default=-1) + 1))
    return [range(*run.span()) for run in _WORD.finditer(picture)]


def _lines_that_line_up(lines: Sequence[str]) -> list[str]:
    """The lines that keep to the wide gaps of those in the middle, which are the least likely to be titles or notes."""
    gapped = [line for line in lines if len(phrases(line)) > 1]
    margin = len(gapped) // 4
    gaps = _wide_gaps(gapped[margin : len(gapped) - margin])
    table = [line for line in gapped if not _bridges(line, gaps, _PHRASE)]
    if not gaps or not table:
        return []
    top = lines.index(table[0])
    if top and not _is_header(table) and _is_crowded_header(lines[top - 1], gaps):
        return [lines[top - 1], *table]
    return table


def _wide_gaps(lines: Sequence[str]) -> list[range]:
    """The runs of two or more positions that nearly all the lines leave blank."""
    overruns = math.ceil(len(lines) / _LINES_PER_OVERRUN) if len(lines) > _FEWEST_LINES else 0
    spans = _filled_spans(lines, _PHRASE, overruns)
    return [range(left.stop, right.start) for left, right in pairwise(spans) if right.start - left.stop > 1]


def _is_crowded_header(line: str, gaps: Sequence[range]) -> bool:
    """Whether a line has words over every column, though they are so long that only single spaces part them."""
    edges = [0, *(gap.stop for gap in gaps), len(line)]
    names_all = not any(_is_blank(line, range(start, stop)) for start, stop in pairwise(edges))
    return names_all and not _bridges(line, gaps, _WORD)


def _bridges(line: str, gaps: Sequence[range], unit: re.Pattern[str]) -> bool:
    """Whether a word or phrase of the line covers the whole of a gap."""
    return any(found.start() <= gap.start and gap.stop <= found.end() for found in unit.finditer(line) for gap in gaps)


def _is_header(table: Sequence[str]) -> bool:
    """Whether the first line has no number or date where most others have one, or no line has any."""
    has_value = [any(map(is_value, (*line.split(), *phrases(line)))) for line in table[:20]]
    if has_value[0]:
        return all(is_year(word) for word in table[0].split() if is_value(word))
    return not any(has_value) or 2 * sum(has_value) >= len(has_value)


def _drawn_cuts(lines: Sequence[str], table: Sequence[str]) -> tuple[int, ...]:
    """The cuts that a line of dashes shows, if there is one and the table keeps to it."""
    for line in lines:
        if _DRAWN_COLUMNS.fullmatch(line):
            cuts = tuple(run.start() for run in _WORD.finditer(line))[1:]
            if Cuts.seen_in(cuts, table).in_gaps == cuts:
                return cuts
    return ()


def _columns(table: Sequence[str], header: str | None) -> list[range]:
    """The spans of the columns. A single space down the page parts two only where the header or the values say so."""
    first, *others = _filled_spans(table, _WORD)
    columns = [first]
    for span in others:
        left = columns[-1]
        if span.start - left.stop > 1 or _are_separate(left, span, table, header):
            columns.append(span)
        else:
            columns[-1] = range(left.start, span.stop)
    return columns


def _are_separate(left: range, right: range, table: Sequence[str], header: str | None) -> bool:
    records = table if header is None else table[1:]
    filled = [line for line in records if _text(line, left) and _text(line, right)]
    if not filled:
        return False
    both = range(left.start, right.stop)
    if 2 * sum(is_value(_text(line, both)) for line in filled) > len(filled):
        # Such as a date and its time, unless each has a name of its own.
        return header is not None and len(phrases(_text(header, both))) > 1
    if header is not None:
        return bool(_text(header, left) and _text(header, right))
    return _holds_values(filled, left) or _holds_values(filled, right)


def _holds_values(lines: Sequence[str], span: range) -> bool:
    return all(is_value(_text(line, span)) for line in lines)


def _joined_where_unnamed(columns: list[range], table: Sequence[str], header: str | None) -> list[range]:
    """Joins a span with no name to its neighbour, as when a name stands at the left and its figures at the right."""
    if header is None:
        return columns
    joined = columns[:1]
    for span in columns[1:]:
        left = joined[-1]
        is_unnamed = _is_blank(header, span)
        names_the_left = _is_blank(header, left) and all(_is_blank(line, span) for line in table[1:])
        left_is_only_a_name = all(_is_blank(line, left) for line in table[1:])
        is_figures = any(is_value(_text(line, span)) for line in table[1:])
        if names_the_left or (is_unnamed and (left_is_only_a_name or not is_figures)):
            joined[-1] = range(left.start, span.stop)
        else:
            joined.append(span)
    return joined


def _cut_between(left: range, right: range, records: Sequence[str]) -> int:
    """A position in the gap that leaves room on the side to which longer values would grow."""
    right_cells = [line[right.start : right.stop] for line in records if _text(line, right)]
    starts_evenly = not any(cell.startswith(" ") for cell in right_cells)
    ends_evenly = len({len(cell.rstrip()) for cell in right_cells}) == 1
    is_figures = column_kind(map(str.strip, right_cells)) is CellShape.NUMBER
    if starts_evenly and not (ends_evenly and is_figures):
        return right.start
    left_ends = {len(line[: left.stop].rstrip()) for line in records if _text(line, left)}
    if left_ends == {left.stop}:
        return left.stop
    return (left.stop + right.start) // 2
