"""Where titles and metadata end and the table starts."""

import re
from collections.abc import Sequence
from statistics import median_high

from rowsift.layout.cells import look, reach, value_columns
from rowsift.layout.rows import YEAR, Row, body_from, usual_width
from rowsift.layout.vocabulary import COLUMN_NAME
from rowsift.layout.votes import category_votes, value_votes

_MOST_METADATA_ROWS = 100


def table_start(rows: Sequence[Row]) -> int:
    """The first row of several cells, unless a later one shows all before it to be titles and metadata."""
    several = [at for at, row in enumerate(rows) if row.size > 1 and not row.is_rule]
    if not several:
        used = [at for at, row in enumerate(rows) if row.size]
        return next((at for at in used[:-1] if not rows[at].is_remark), used[0])
    start = several[0]
    for at in several[1:_MOST_METADATA_ROWS]:
        if rows[at].texts != rows[start].texts and _outranks(rows, at, start):
            start = at
    return start


def is_subtitle(upper: Row, row: Row) -> bool:
    """A caption at the far left and a unit at the far right of a row of names."""
    is_at_edges = upper.size == 2 and bool(upper.cells[0].strip()) and reach(upper.cells) == reach(row.cells) > 2
    return is_at_edges and row.is_labels and row.size >= reach(row.cells) - 1


def _outranks(rows: Sequence[Row], index: int, start: int) -> bool:
    row, above = rows[index], [row for row in rows[start:index] if row.size > 1 and not row.is_rule]
    if all(other.is_remark for other in above):
        is_header_too = len(above[-1].cells) == len(row.cells) and above[-1].is_labels and above[-1].size >= row.size
        return not is_header_too or (row.is_labels and value_votes(rows, index).is_header)
    fullest = max((other.size for other in above if not other.is_remark), default=0)
    is_apart = not rows[index - 1].size
    if (by_words := _outranks_by_words(rows, index, above)) is not None:
        return by_words
    if _follows_summary(rows, index, above) or (len(above) == 1 and is_subtitle(above[0], row) and not row.cells[0]):
        return True
    may_start = row.size > fullest or (row.size == fullest and row.is_labels and (is_apart or len(above) == 1))
    if not may_start or not (body := body_from(rows, index + 1)):
        return False
    is_header = value_votes(rows, index).is_header
    # Keys and values also come in two columns, but with values of all kinds.
    is_mixed = fullest == 2 and len({look(other.texts[1]) for other in above[1:]} - {"empty"}) > 1
    has_header = above[0].is_labels and not is_mixed and value_votes(rows[:index], start).is_header
    is_far_longer = len(body_from(rows, index + 1, len(rows))) > 4 * len(above)
    if row.size == fullest:
        # No wider, so only a title or a list of keys and values gives way.
        is_title = len(above) == 1 and (is_apart or not above[0].is_labels or len(above[0].cells) != len(row.cells))
        return is_header and (is_title or (is_apart and fullest == 2 and (is_far_longer or not has_header)))
    if len(above) > 2 and (has_header or fullest > 2):
        # A table in itself. It gives way to a far longer one, or to a bank's transactions under their summary.
        has_dates = ["date" in value_columns([r.cells for r in table]).values() for table in (above[1:], body)]
        return is_header and (is_far_longer or has_dates == [False, True])
    width = usual_width(body)
    if width == len(above[0].cells) < row.size:
        return False
    is_fuller = median_high(record.size for record in body) > fullest
    is_longer = width == len(row.cells) > max(len(other.cells) for other in above)
    is_twice = 2 * fullest <= row.size
    if not row.is_labels:
        return is_header or (is_fuller and not has_header and (is_twice or (is_longer and not above[0].is_labels)))
    is_wordy = width == len(row.cells) and not re.search(r"\d", "".join(row.texts))
    words = category_votes(rows, index)
    # Titles are phrases. Single words above a table of text are more likely some of its names.
    phrase = max(len(text.split()) for other in above for text in other.texts)
    is_titled = (is_twice and phrase > 1) or (is_fuller and phrase > 2 and not above[-1].is_names)
    heads_words = is_wordy and not words.data and (is_titled or (is_fuller and words.header > 1 and not has_header))
    return is_header or (is_fuller and (is_apart or is_longer)) or heads_words


def _outranks_by_words(rows: Sequence[Row], index: int, above: Sequence[Row]) -> bool | None:
    """Between two rows that the values below do not tell apart, the usual names of columns decide, if one has them."""
    row, upper = rows[index], rows[index - 1]
    if len(above) > 1 or upper is not above[0] or not row.is_labels or row.is_names == upper.is_names:
        return None
    own, other = value_votes(rows, index), value_votes(rows, index - 1)
    if upper.is_names:
        return False if other.is_header >= own.is_header and other.header >= own.header else None
    is_text = not any(own) and not category_votes(rows, index).data and bool(body_from(rows, index + 1))
    is_caption = upper.size < row.size or any(YEAR.search(text) for text in upper.texts)
    return True if is_text and is_caption and upper.size == 2 and COLUMN_NAME.fullmatch(row.texts[0]) else None


def _follows_summary(rows: Sequence[Row], index: int, above: Sequence[Row]) -> bool:
    """Whether a header comes after one record about the whole file, such as a station's place, however wide that is."""
    row, summary = rows[index], above[-1]
    if len(above) > 2 or not row.is_labels or len(set(row.texts)) < row.size:
        return False
    body, votes = body_from(rows, index + 1), value_votes(rows, index)
    is_narrower = len(row.cells) == usual_width(body) < len(summary.cells)
    is_apart = len(above) == 2 and any(not other.size for other in rows[:index] if other.line > summary.line)
    is_unlike = votes.header == row.size > 2 and any(look(text) == "text" for text in summary.texts)
    is_another = (is_apart and votes.header > 1) or (not summary.is_labels and (is_narrower or is_unlike))
    return len(body) > (2 if rows[index - 1].size or len(above) > 1 else 0) and votes.is_header and is_another
