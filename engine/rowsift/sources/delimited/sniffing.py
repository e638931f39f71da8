"""Which dialect makes the most regular table of a file's first lines.

The usual delimiters compete by score. Spaces and other characters that are also ordinary text are tried only where
those do badly, and must give a perfect table.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, islice, product

from msgspec import Struct

from rowsift.errors import UsageError
from rowsift.layout.cells import is_value, value_columns
from rowsift.layout.rows import Row, usual_width
from rowsift.sources.delimited.dialect import NO_DELIMITER, Dialect, is_spaces
from rowsift.sources.delimited.spaced import with_titles_whole
from rowsift.sources.options import ReadOptions
from rowsift.structs import replace

# Excel's way to name the delimiter, on the first line.
SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n])"?[,;\t]*\r*\n', re.IGNORECASE)

_USUAL_DELIMITERS = (",", ";", "\t", "|")
_UNUSUAL_DELIMITERS = (*"\x01\x14\x1c\x1d\x1e\x1f¦§þ", "  ", " ", *":^~#!*")
# Such as `||`, `::` or `|~|`.
_LONG_DELIMITER = re.compile(rb"[|~^*#@!:]{2,4}")
_UNUSUAL_QUOTES = "'`~^"
_VOTING_ROWS = 200
_TIDINESS_SAMPLE = 60
_GOOD_SCORE = 0.5
_NEARLY_ALL = 0.9
# `Customer First Name` may be one header or three.
_FEWEST_ROWS_UNDER_A_PHRASE = 30
_FEWEST_ROWS_OF_WORDS = 5
_OPEN_PHRASE = re.compile(r'\s"[^\s"](?:[^"]|"")*+$')
# Signs that a cell was cut wrongly.
_UNTIDY_CELL = re.compile(
    r"""
    [;\t|] | ,[^\s\d] | [^\s\d],\d      # another delimiter, or a comma that is neither in prose nor in a number
    | ^\s*" | ^\s*(['`~^]).*\1$         # quotes that were left on
    | \s"\S[^"]*$ | ^[^"]*[^"\d]"\s     # half of a quoted phrase
    | \\" | \\$                         # an escape that was not obeyed
    """,
    re.VERBOSE,
)


class _Trial(Struct, frozen=True, dict=True):
    """The first rows as one dialect reads them, without blank lines and comments."""

    dialect: Dialect
    rows: list[Row]

    @cached_property
    def score(self) -> float:
        """From 0 to 2: higher for rows of one width, tidy cells, more columns, and labels on top."""
        fewest_cells = 1 if self.dialect.delimiter == NO_DELIMITER else 2
        widths = Counter(len(row.cells) for row in self.rows if len(row.cells) >= fewest_cells)
        if not widths:
            return 0
        width = max(widths, key=lambda width: (widths[width] * min(width, 4), width))
        # Rows of other widths still speak for the delimiter, as when trailing cells are left off.
        regularity = (widths[width] + 0.4 * (widths.total() - widths[width])) / len(self.rows)
        score = regularity * (1 - 0.9 * self._untidy_share()) * (1 - 0.2 / width)
        if widths[width] == len(self.rows) > 1 and self.rows[0].is_labels:
            score *= 2
        # Quotes are ignored only if they make no sense as quotes in many rows.
        return score if self.dialect.quote else 0.9 * score

    def _untidy_share(self) -> float:
        cells = [cell for row in self.rows[:_TIDINESS_SAMPLE] for cell in row.cells[:_TIDINESS_SAMPLE] if cell]
        return sum(_UNTIDY_CELL.search(cell) is not None for cell in cells) / max(1, len(cells))


def sniff(data: bytes, options: ReadOptions) -> Dialect:
    """The dialect of text that ends with a line feed. What the options say is taken as it is."""
    declared = SEPARATOR_LINE.match(data)
    if options.delimiter is not None:
        dialect = _best_trial(data, [options.delimiter or NO_DELIMITER], options).dialect
    elif declared:
        dialect = _best_trial(data, [declared[1].decode("latin-1")], options).dialect
    else:
        dialect = _likeliest_trial(data, options).dialect
    for mark in (dialect.quote, dialect.escape):
        if mark and (mark in dialect.delimiter or mark == " "):
            raise UsageError("delimiter, quote and escape must differ, and only the delimiter can be a space")
    return dialect


def sample_rows(data: bytes, dialect: Dialect) -> Iterator[Row]:
    """The rows of the data. A line with wrong quotes has no cells, and one blank row stands for each run of them."""
    delimiter = dialect.delimiter.encode()
    blank_run = re.compile(rb"[\r\n%b]*\n" % (re.escape(delimiter) if len(delimiter) == 1 else b""))
    start = 0
    line = 1
    while start < len(data):
        cells, end = _next_row(data, start, dialect)
        more_blanks = blank_run.match(data, end) if cells and not any(cells) else None
        if more_blanks:
            end = more_blanks.end()
        yield Row(line, cells)
        line += data.count(b"\n", start, end)
        start = end


def _next_row(data: bytes, start: int, dialect: Dialect) -> tuple[list[str], int]:
    record = dialect.split(data, start)
    if record is not None:
        return record
    end = data.index(b"\n", start) + 1
    cells = dialect.split_loosely(data[start:end]) if dialect.loose else None
    return cells or [], end


def _likeliest_trial(data: bytes, options: ReadOptions) -> _Trial:
    long_delimiter = _trial_of_long_delimiter(data, options)
    if long_delimiter is not None:
        return long_delimiter
    trial = _best_trial(data, _USUAL_DELIMITERS, options)
    if _is_one_column(trial):
        trial = _best_trial(data, [NO_DELIMITER], options)
    elif trial.score >= _GOOD_SCORE and not _cuts_decimal_commas(trial):
        return trial
    for delimiter in _UNUSUAL_DELIMITERS:
        if delimiter.encode() in data:
            unusual = _best_trial(data, [delimiter], options)
            if _is_perfect(unusual):
                return unusual
    return trial


def _best_trial(data: bytes, delimiters: Sequence[str], options: ReadOptions) -> _Trial:
    """On a tie the plainer dialect wins, since it comes first."""
    present = [delimiter for delimiter in delimiters if delimiter.encode() in data]
    trials = []
    for delimiter in present if present else delimiters[:1]:
        for dialect in _dialects_with(delimiter, data, options):
            rows = islice(filter(_shows_dialect, sample_rows(data, dialect)), _VOTING_ROWS)
            trials.append(_Trial(dialect, list(rows)))
    return max(trials, key=lambda trial: trial.score)


def _shows_dialect(row: Row) -> bool:
    """Whether a row is neither blank nor a comment. Wrong quotes count, against the dialect."""
    return not row.cells or (row.cells != [""] and not row.cells[0].startswith("# "))


def _dialects_with(delimiter: str, data: bytes, options: ReadOptions) -> Iterator[Dialect]:
    """The dialects that the data shows some sign of, the plainest first."""
    quotes = _likely_quotes(delimiter, data) if options.quote is None else [options.quote]
    escapes = _likely_escapes(delimiter, quotes, data) if options.escape is None else [options.escape]
    formula = rb'(?m)(?:^|%b) *(?:="[^"\n]*"|"=""[^"\n]*""")(?:[ \t\r]*$|%b)' % ((re.escape(delimiter.encode()),) * 2)
    has_formulas = b'="' in data and re.search(formula, data) is not None
    for quote, escape, padded in product(quotes, escapes, _likely_paddings(delimiter, data)):
        dialect = Dialect(
            delimiter, quote, "" if escape == quote else escape, padded, formulas=has_formulas and quote == '"'
        )
        yield replace(dialect, loose=_never_doubles_quotes(data, dialect))


def _likely_quotes(delimiter: str, data: bytes) -> list[str]:
    quotes = ['"']
    edge = rb"(?:^|$|\r|%b)" % re.escape(delimiter.encode())
    for quote in _UNUSUAL_QUOTES:
        if quote not in delimiter and quote.encode() in data:
            mark = re.escape(quote.encode())
            # Cells such as `~~` or `^_^` are likelier than such a quote, unless they are on most lines.
            fewest = 1 if quote == "'" else max(2, data.count(b"\n") // 2)
            enclosed = re.finditer(rb"(?m)%b *%b[^%b\n]*%b(?=%b)" % (edge, mark, mark, mark, edge), data)
            if len(list(islice(enclosed, fewest))) == fewest:
                quotes.append(quote)
    if delimiter == "\t" and _has_senseless_quotes(data, Dialect(delimiter)):
        quotes.append("")
    return quotes


def _has_senseless_quotes(data: bytes, dialect: Dialect) -> bool:
    """Whether many of the lines on which a quote starts a cell do not split, as where nothing is ever quoted."""
    if b'"' not in data:
        return False
    starts_cell = re.compile(rb'(?:^|%b)"' % re.escape(dialect.delimiter.encode()))
    lines = list(islice(filter(starts_cell.search, data.split(b"\n")), _VOTING_ROWS))
    return 3 * sum(dialect.split(line + b"\n") is None for line in lines) > len(lines)


def _likely_escapes(delimiter: str, quotes: list[str], data: bytes) -> list[str]:
    escapes = [""]
    if any(b"\\" + escaped in data for escaped in (b'"', b"'", delimiter.encode())):
        escapes.append("\\")
    # A writer that is told to use single quotes may go on escaping with a double one.
    if "'" in quotes and re.search(rb"\w\"'\w", data):
        escapes.append('"')
    return escapes


def _likely_paddings(delimiter: str, data: bytes) -> list[bool]:
    if delimiter == " " and b'"' in data:
        # A program that quotes its cells may also leave them empty, and then each space counts.
        return [True, False]
    if is_spaces(delimiter):
        return [True]
    mark = delimiter.encode()
    before_space = data.count(mark + b" ")
    before_cell = data.count(mark) - data.count(mark + b"\n") - data.count(mark + b"\r")
    if before_space > _NEARLY_ALL * before_cell > 0:
        return [True]
    if re.search(rb"%b[%b]+[\"']" % (re.escape(mark), Dialect(delimiter).padding.encode()), data):
        return [False, True]
    return [False]


def _never_doubles_quotes(data: bytes, dialect: Dialect) -> bool:
    """One line with undoubled quotes is damaged. Several, and none that doubles them, are the exporter's habit."""
    quote = dialect.quote.encode()
    if not quote or quote not in data:
        return False
    undoubled = 0
    for line in islice((line for line in data.split(b"\n") if line.count(quote) > 1), _VOTING_ROWS):
        record = dialect.split(line + b"\n")
        if record is None:
            undoubled += dialect.split_loosely(line + b"\n") is not None
        elif quote * 2 in line and any(dialect.quote in cell for cell in record.cells):
            return False
    return undoubled > 1


def _trial_of_long_delimiter(data: bytes, options: ReadOptions) -> _Trial | None:
    """`a||b` has two cells if the first line and nearly all others are like it, and nothing else cuts them evenly."""
    first_line = data.lstrip().partition(b"\n")[0]
    runs = Counter(run.decode() for run in _LONG_DELIMITER.findall(first_line))
    # With an empty cell, `||` comes twice in a row.
    for delimiter in dict.fromkeys(run[:2] if len(set(run)) == 1 else run for run, _ in runs.most_common(2)):
        trial = _best_trial(data, [delimiter], options)
        if len(trial.rows) < 2 or trial.rows[0].size < 2:
            continue
        fitting = sum(len(row.cells) == len(trial.rows[0].cells) for row in trial.rows)
        if fitting >= max(2, _NEARLY_ALL * len(trial.rows)) and not _has_other_delimiter(trial):
            return trial
    return None


def _has_other_delimiter(trial: _Trial) -> bool:
    """Whether the first line has another delimiter, and nearly all the others have it as often, as in `a|b||c`."""
    first, *others = ["".join(row.cells) for row in trial.rows]
    for mark in {*_USUAL_DELIMITERS, *trial.dialect.delimiter}:
        alike = sum(text.count(mark) == first.count(mark) for text in others)
        if mark in first and 4 * alike >= 3 * len(others):
            return True
    return False


def _is_one_column(trial: _Trial) -> bool:
    """Whether the delimiter occurs only inside the values of a single column, such as `Lee, Ann` or `1,5`."""
    rows = trial.rows
    split = [number for number, row in enumerate(rows) if len(row.cells) > 1]
    if not split:
        return True
    first_that_parses = next(row for row in rows if row.cells)
    if len(first_that_parses.cells) > 1:
        return False
    split_cells = [rows[number].cells for number in split]
    if _are_cut_through(split_cells, trial.dialect.delimiter):
        return True
    if len(split) == 1:
        is_header_under_title = len(rows[-1].cells) > 2 and not trial.dialect.padded
        return not is_header_under_title
    if trial.dialect.padded and trial.dialect.delimiter == "," and not value_columns(split_cells):
        return not _is_titled_table_of_text(rows, split)
    return _splits_too_seldom(rows, split)


def _are_cut_through(rows: list[Sequence[str]], delimiter: str) -> bool:
    """Whether every row is one number or date, or was cut in the middle of a quotation."""
    if all(is_value(delimiter.join(cells)) for cells in rows):
        return True
    return all(_OPEN_PHRASE.search(cells[0]) for cells in rows)


def _cuts_decimal_commas(trial: _Trial) -> bool:
    """Whether lines such as `1,5 2,5` were cut at their commas, which leaves cells such as `5 2` in the middle."""
    middles = [row.cells[1:-1] for row in trial.rows[1:]]
    if not middles or not all(middles):
        return False
    return all(re.fullmatch(r"[0-9]+ +-?[0-9 ]+", cell) for cells in middles for cell in cells)


def _is_titled_table_of_text(rows: list[Row], split: list[int]) -> bool:
    """Lines such as `Lee, Ann` are names or addresses under their header, unless that is evidently a title."""
    first = rows[split[0]]
    is_apart = first.line > rows[split[0] - 1].line + 1
    is_sentence = len(" ".join(rows[0].cells).split()) > 3
    is_even = len({len(rows[number].cells) for number in split}) == 1
    return (is_apart or is_sentence) and first.is_labels and is_even


def _splits_too_seldom(rows: list[Row], split: list[int]) -> bool:
    """Whether too few of the rows split, from the first that does to the last, for them to be a table."""
    span = split[-1] - split[0] + 1
    has_header_over_values = rows[split[0]].is_labels and value_columns([rows[number].cells for number in split[1:]])
    if has_header_over_values:
        return 3 * len(split) < span - 1
    return len(split) < 0.7 * span or 3 * len(split) < len(rows) - split[0]


def _is_perfect(trial: _Trial) -> bool:
    """Whether a delimiter that is also ordinary text gives a table beyond doubt."""
    delimiter = trial.dialect.delimiter
    rows = _without_titles(trial)
    width = usual_width(rows[1:])
    records = [row.cells for row in rows[1:] if len(row.cells) == width]
    if width < 2 or len(records) < _NEARLY_ALL * (len(rows) - 1):
        return False
    # R leaves the column of row names without a name.
    if not max(2, width - 1) <= len(rows[0].cells) <= width:
        return False
    if not (delimiter.isascii() and delimiter.isprintable()):
        return True
    if any(is_value(delimiter.join(cells)) for cells in records):
        return False
    if delimiter == "  " and not _needs_wide_gaps(rows):
        return False
    return _has_columns(rows, records, delimiter)


def _without_titles(trial: _Trial) -> list[Row]:
    if trial.dialect.delimiter != " ":
        return trial.rows
    rows = with_titles_whole(trial.rows)
    if rows is trial.rows:
        return rows
    return list(dropwhile(lambda row: len(row.cells) == 1, rows))


def _needs_wide_gaps(rows: list[Row]) -> bool:
    """Whether there are cells of several words, so that single spaces must not part them."""
    phrases = [cell for row in rows for cell in row.cells if " " in cell]
    return bool(phrases) and not any(map(_is_several_values, phrases))


def _is_several_values(cell: str) -> bool:
    """Whether it is like `1.5 20`, and so two cells with one space between them."""
    words = cell.split()
    return len(words) > 1 and all(map(is_value, words)) and not is_value(cell)


def _has_columns(rows: list[Row], records: list[Sequence[str]], delimiter: str) -> bool:
    """Whether rows of one width are a table, and not just phrases that all have as many words."""
    header = rows[0]
    if delimiter.isspace() and any(" " in cell.strip() for cells in records for cell in cells):
        return True
    values = value_columns(records)
    if len(values) > 1 or (values and header.is_labels):
        return True
    fewest = _FEWEST_ROWS_UNDER_A_PHRASE if all(map(str.istitle, header.cells)) else _FEWEST_ROWS_OF_WORDS
    is_even = all(len(row.cells) == len(header.cells) > 2 for row in rows)
    return is_even and len(rows) >= fewest and header.is_names
