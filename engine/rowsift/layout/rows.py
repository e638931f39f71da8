"""A row, and what can be said of it without looking at any other."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from msgspec import Struct

from rowsift.layout.cells import PADDING, CellShape, broad_kind, cell_at, filled, is_rule, is_value, is_year, reach
from rowsift.names import loosely
from rowsift.values.vocabulary import COLUMN_NAME, NOTE_OPENING, TOTAL, TOTAL_WORD

# The first columns tell a row's role as well as thousands do.
JUDGED_COLUMNS = 60

_PLAIN_NUMBER = re.compile(r"\d{1,9}(?:\.\d+)?")
_FOOTNOTE_MARK = re.compile(r"[*†©]|[(\[]\w[)\]] |[^:]+:$")
_LONGEST_LABEL = 80
_TOTAL_WORD = re.compile(TOTAL_WORD)
_TOTAL = re.compile(TOTAL)


@lru_cache(maxsize=2**12)
def _is_worded_as_total(text: str) -> bool:
    return _TOTAL_WORD.search(text) is not None and _TOTAL.search(text) is not None and not is_value(text)


class Row(Struct, frozen=True, dict=True):
    """The cells of one line of a file, or of one row of a sheet."""

    line: int
    cells: Sequence[str]
    after_blank: bool = False
    """Whether a blank row or a drawn line comes just before it."""

    def at(self, position: int) -> str:
        """The trimmed cell, or the empty string if the row is too short to have it."""
        return cell_at(self.cells, position)

    @cached_property
    def texts(self) -> list[str]:
        """Its filled cells, trimmed."""
        return filled(self.cells)

    @cached_property
    def size(self) -> int:
        """How many of its cells are filled."""
        return len(self.texts)

    @property
    def width(self) -> int:
        return len(self.cells)

    @cached_property
    def reach(self) -> int:
        return reach(self.cells)

    @cached_property
    def start(self) -> int:
        """The position of its first filled cell."""
        return next((position for position, cell in enumerate(self.cells) if cell.strip()), 0)

    @cached_property
    def kinds(self) -> tuple[CellShape, ...]:
        return tuple(map(broad_kind, self.cells[:JUDGED_COLUMNS]))

    @cached_property
    def loose_texts(self) -> set[str]:
        """Its filled cells as names are compared: without case and spacing."""
        return {loosely(text.strip(PADDING)) for text in self.texts}

    @cached_property
    def is_labels(self) -> bool:
        """Whether it holds only words and years."""
        return self.size > 0 and not any(is_value(text) and not is_year(text) for text in self.texts[:JUDGED_COLUMNS])

    @cached_property
    def is_names(self) -> bool:
        """Whether most of its cells are words that columns are often called."""
        texts = self.texts[:JUDGED_COLUMNS]
        return 2 * sum(COLUMN_NAME.fullmatch(text) is not None for text in texts) > len(texts)

    @property
    def has_repeats(self) -> bool:
        return len(set(self.texts)) < self.size

    @property
    def is_key_and_value(self) -> bool:
        """Whether it is a word and one more cell, such as `Model,X5`."""
        return self.size == 2 and not is_value(self.texts[0])

    @cached_property
    def is_remark(self) -> bool:
        """Whether it is a comment, or a line of metadata such as `Account:,123`."""
        first = self.texts[0]
        is_comment = first.startswith(("# ", "##")) or self.texts == ["#"]
        is_key = first.endswith(":") and not all(text.endswith(":") for text in self.texts)
        return is_comment or is_key

    @cached_property
    def is_worded_as_note(self) -> bool:
        """Whether it starts as footnotes do: `* estimated`, `Source: survey`, `Prepared by: Ann`."""
        first = self.texts[0]
        is_key_and_value = ": " in first and self.size == 1
        return is_key_and_value or bool(_FOOTNOTE_MARK.match(first) or NOTE_OPENING.match(first))

    @cached_property
    def total_label(self) -> str:
        """Its first cell that is worded as a total, or the empty string."""
        short = (text for text in self.texts[:JUDGED_COLUMNS] if len(text) < _LONGEST_LABEL)
        return next(filter(_is_worded_as_total, short), "")

    @cached_property
    def numbers(self) -> list[str]:
        """Its numbers, without the brackets of `(1),(2),(3)`."""
        return [text.strip("()") for text in self.texts[:JUDGED_COLUMNS] if broad_kind(text) is CellShape.NUMBER]

    @cached_property
    def step(self) -> Decimal | None:
        """The even step between three or more numbers, as in `1,2,3` or `400,410,420`."""
        # A long scale may close with an open band, such as `90+`.
        numbers = self.numbers[:-1] if len(self.numbers) > 6 else self.numbers
        if len(numbers) < 3 or not all(map(_PLAIN_NUMBER.fullmatch, numbers)):
            return None
        steps = {later - earlier for earlier, later in pairwise(map(Decimal, numbers))}
        return steps.pop() if len(steps) == 1 and steps != {0} else None

    @property
    def is_counting(self) -> bool:
        """Whether its numbers count up from 0 or 1."""
        return self.step == 1 and self.numbers[0] in ("0", "1")


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows without blank ones and drawn lines, which leave their trace in `after_blank`."""
    kept = []
    after_blank = False
    for row in rows:
        is_blank = not row.size or is_rule(row.texts)
        if not is_blank:
            kept.append(Row(row.line, row.cells, after_blank=True) if after_blank else row)
        after_blank = is_blank
    return kept


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Rows with one filled cell count only if there are no others."""
    widths = Counter(row.width for row in rows if row.size > 1) or Counter(row.width for row in rows)
    return widths.most_common(1)[0][0] if widths else 0
