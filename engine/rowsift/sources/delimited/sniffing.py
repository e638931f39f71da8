"""Which dialect makes the most regular table of a file's first lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice, product

from rowsift.errors import UsageError
from rowsift.layout.cells import is_value, value_columns
from rowsift.layout.rows import Row, usual_width
from rowsift.sources.delimited.dialect import NO_DELIMITER, Dialect, is_spaces
from rowsift.sources.delimited.spaced import with_titles_whole
from rowsift.sources.options import Options

_USUAL = ",;\t|"
# These are also ordinary text, so they count only where they give a perfect table.
_UNUSUAL = (" ", "  ", *":~^\x01\x1f")
_DOUBLED = ("||", "::")
_VOTING_ROWS = 200
# `Customer First Name` may be one header or three.
_FEWEST_UNDER_A_PHRASE = 30
_UNTIDY = re.compile(r"""[;\t|]|,[^\s\d]|[^\s\d],\d|^\s*"|^\s*'.*'$|\\"|\\$""")
SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*\r*\n', re.IGNORECASE)


def sample_rows(data: bytes, dialect: Dialect) -> Iterator[Row]:
    """A line with wrong quotes comes as a row of no cells. One blank row stands for each run of them."""
    start, line = 0, 1
    while start < len(data):
        cells, end = dialect.split(data, start) or ([], data.index(b"\n", start) + 1)
        if cells and not any(cells) and (run := _blank_run(dialect).match(data, end)):
            end = run.end()
        yield Row(line, cells)
        start, line = end, line + data.count(b"\n", start, end)


def _blank_run(dialect: Dialect) -> re.Pattern[bytes]:
    delimiter = dialect.delimiter.encode()
    return re.compile(rb"[\r\n%b]*\n" % (re.escape(delimiter) if len(delimiter) == 1 else b""))


def sniff(data: bytes, options: Options) -> Dialect:
    declared = SEPARATOR_LINE.match(data)
    if options.delimiter is not None or declared:
        given = declared[1].decode("latin-1") if declared and options.delimiter is None else options.delimiter
        dialect = _best(data, [given or NO_DELIMITER], options)[1]
    elif doubled := _doubled(data, options):
        dialect = doubled
    else:
        score, dialect, rows = _best(data, list(_USUAL), options)
        if _is_one_column(rows, dialect):
            score, dialect = 0, _best(data, [NO_DELIMITER], options)[1]
        for delimiter in _UNUSUAL if score < 0.5 else ():
            _, other, rows = _best(data, [delimiter], options)
            if _is_perfect(rows, other):
                return other
    marks = [mark for mark in (dialect.quote, dialect.escape) if mark]
    if any(mark in dialect.delimiter or mark == " " for mark in marks):
        raise UsageError("delimiter, quote and escape must differ, and only the delimiter can be a space")
    return replace(dialect, loose=_never_doubles_quotes(data, dialect))


def _doubled(data: bytes, options: Options) -> Dialect | None:
    """`a||b` has two cells if the first line and nearly all others are like it, and nothing else cuts them evenly."""
    for delimiter in _DOUBLED:
        if data.count(delimiter.encode()) > 1:
            _, dialect, rows = _best(data, [delimiter], options)
            fitting = sum(len(row.cells) == len(rows[0].cells) > 1 for row in rows)
            if fitting >= max(2, 0.9 * len(rows)) and not _has_other_delimiter(rows, delimiter):
                return dialect
    return None


def _has_other_delimiter(table: list[Row], doubled: str) -> bool:
    """One that the first line has, and nearly all the others equally often, as in `a|b||c`."""
    texts = ["".join(row.cells) for row in table]
    counts = ([text.count(mark) for text in texts] for mark in {*_USUAL, *doubled})
    return any(first and 4 * others.count(first) >= 3 * len(others) for first, *others in counts)


def _never_doubles_quotes(data: bytes, dialect: Dialect) -> bool:
    """One line with undoubled quotes is damaged. Several, and none that doubles them, are the exporter's habit."""
    quote, undoubled = dialect.quote.encode(), 0
    for line in islice((line for line in data.split(b"\n") if quote and line.count(quote) > 1), _VOTING_ROWS):
        if record := dialect.split(line + b"\n"):
            if quote * 2 in line and any(dialect.quote in cell for cell in record[0]):
                return False
        else:
            undoubled += dialect.split_loosely(line + b"\n") is not None
    return undoubled > 1


def _best(data: bytes, delimiters: list[str], options: Options) -> tuple[float, Dialect, list[Row]]:
    """On a tie the plainer dialect wins, since it comes first."""
    present = [delimiter for delimiter in delimiters if delimiter.encode() in data] or delimiters[:1]
    tried = []
    for dialect in (dialect for delimiter in present for dialect in _variants(data, delimiter, options)):
        rows = list(islice(filter(_counts, sample_rows(data, dialect)), _VOTING_ROWS))
        tried.append((_score(rows, dialect), dialect, rows))
    return max(tried, key=lambda attempt: attempt[0])


def _variants(data: bytes, delimiter: str, options: Options) -> Iterator[Dialect]:
    mark = delimiter.encode()
    quotes = [options.quote] if options.quote is not None else ['"']
    if options.quote is None:
        edge = rb"(?:^|$|\r|%b)" % re.escape(mark)
        if re.search(rb"(?m)%b *'[^'\n]*'%b" % (edge, edge), data):
            quotes.append("'")
        if delimiter == "\t" and b'"' in data:
            quotes.append("")
    escapes = [options.escape] if options.escape is not None else [""]
    if options.escape is None and any(b"\\" + escaped in data for escaped in (b'"', b"'", mark)):
        escapes.append("\\")
    spaced = data.count(mark + b" ")
    if (
        is_spaces(delimiter)
        or spaced > 0.9 * (data.count(mark) - data.count(mark + b"\n") - data.count(mark + b"\r")) > 0
    ):
        paddings = [True]
    else:
        paddings = [False, True] if spaced and re.search(re.escape(mark) + rb" +[\"']", data) else [False]
    for quote, escape, padded in product(quotes, escapes, paddings):
        yield Dialect(delimiter, quote, "" if escape == quote else escape, padded)


def _counts(row: Row) -> bool:
    """Blank lines and comments say nothing about the dialect."""
    return not row.cells or (row.cells != [""] and not row.cells[0].startswith("# "))


def _score(rows: list[Row], dialect: Dialect) -> float:
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > (dialect.delimiter != NO_DELIMITER))
    if not widths:
        return 0
    width, count = max(widths.items(), key=lambda item: (item[1] * min(item[0], 4), item[0]))
    texts = [cell for row in rows[:60] for cell in row.cells[:60] if cell] or [""]
    untidy = sum(_UNTIDY.search(text) is not None for text in texts) / len(texts)
    # Rows of other widths still speak for the delimiter, as when trailing cells are left off.
    regular = (count + 0.4 * (widths.total() - count)) / len(rows)
    score = regular * (1 - 0.9 * untidy) * (1 - 0.2 / width)
    if count == len(rows) > 1 and rows[0].is_labels:
        score *= 2
    # Quotes are ignored only if they make no sense as quotes in many rows.
    return score if dialect.quote else 0.9 * score


def _is_one_column(rows: list[Row], dialect: Dialect) -> bool:
    split = [at for at, row in enumerate(rows) if len(row.cells) > 1]
    if not split:
        return True
    lines = [dialect.delimiter.join(rows[at].cells) for at in split]
    if split[0] == 0:
        return False
    if all(map(is_value, lines)):
        return True
    if len(split) == 1:
        return split[0] < len(rows) - 1 or len(rows[-1].cells) < 3 or dialect.padded
    if dialect.padded and dialect.delimiter == "," and not value_columns([rows[at].cells for at in split]):
        # Names or addresses under their header, unless the first line is evidently a title.
        is_apart = rows[split[0]].line > rows[split[0] - 1].line + 1
        is_titled = is_apart or len(" ".join(rows[0].cells).split()) > 3
        return not (is_titled and rows[split[0]].is_labels and len({len(rows[at].cells) for at in split}) == 1)
    if rows[split[0]].is_labels and value_columns([rows[at].cells for at in split[1:]]):
        return 3 * len(split) < split[-1] - split[0]
    return len(split) < 0.7 * (split[-1] - split[0] + 1) or 3 * len(split) < len(rows) - split[0]


def _is_perfect(rows: list[Row], dialect: Dialect) -> bool:
    if dialect.delimiter == " " and (titled := with_titles_whole(rows)):
        rows = list(dropwhile(lambda row: len(row.cells) == 1, titled)) or rows
    width = usual_width(rows[1:])
    fitting = [row.cells for row in rows[1:] if len(row.cells) == width]
    if width < 2 or len(fitting) < 0.9 * (len(rows) - 1) or not max(2, width - 1) <= len(rows[0].cells) <= width:
        return False
    if not dialect.delimiter.isprintable():
        return True
    is_one_value = any(is_value(dialect.delimiter.join(cells)) for cells in fitting)
    has_phrases = dialect.delimiter.isspace() and any(" " in cell for cells in fitting for cell in cells)
    # Names and addresses seldom all have as many words as their header.
    fewest = _FEWEST_UNDER_A_PHRASE if all(map(str.istitle, rows[0].cells)) else 5
    is_even = width > 2 and len(rows) >= fewest and all(len(row.cells) == width for row in rows) and rows[0].is_names
    values = value_columns(fitting)
    names_values = rows[0].is_labels or len(values) > 1
    return not is_one_value and (has_phrases or is_even or (bool(values) and names_values))
