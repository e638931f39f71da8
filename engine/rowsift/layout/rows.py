"""The first rows of a file or sheet, in which its table is looked for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rowsift.layout.cells import filled, is_rule, is_value
from rowsift.layout.vocabulary import COLUMN_NAME

YEAR = re.compile(r"(?:19|20)\d\d")
# Meant for programs, as in the rows that survey tools and humanitarian data put under their names.
_TAG = re.compile(r'#[a-z].*|\{".*\}')
# How many rows under a header are enough to tell what its columns hold.
_BODY_ROWS = 40


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]

    @cached_property
    def texts(self) -> list[str]:
        return filled(self.cells)

    @cached_property
    def size(self) -> int:
        return len(self.texts)

    @cached_property
    def is_labels(self) -> bool:
        return self.size > 0 and not any(is_value(text) and not YEAR.fullmatch(text) for text in self.texts)

    @cached_property
    def is_names(self) -> bool:
        """Whether most of its cells are words that columns are often called."""
        return 2 * sum(COLUMN_NAME.fullmatch(text) is not None for text in self.texts) > self.size

    @cached_property
    def is_counters(self) -> bool:
        """Whether it numbers the columns: `1,2,3` or `(1),(2),(3)`."""
        numbers = [text.strip("()") for text in self.texts]
        return self.size > 2 and any(numbers == [str(first + at) for at in range(self.size)] for first in (0, 1))

    @cached_property
    def is_remark(self) -> bool:
        """A comment, or a line of metadata such as `Account:,123`."""
        first = self.texts[0]
        is_comment = first.startswith(("# ", "##")) or self.texts == ["#"]
        return is_comment or (first.endswith(":") and not all(t.endswith(":") for t in self.texts))

    @cached_property
    def is_rule(self) -> bool:
        return is_rule(self.cells)

    @property
    def is_tags(self) -> bool:
        return self.size > 1 and all(map(_TAG.fullmatch, self.texts))


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.size > 1) or Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width], default=0)


def body_from(rows: Sequence[Row], start: int, most: int = _BODY_ROWS) -> list[Row]:
    """The records from `start` on, up to a blank row that labels follow."""
    body: list[Row] = []
    for above, row in pairwise(rows[start - 1 : start + most]):
        if body and not above.size and row.is_labels:
            break
        if row.size > 1 or (row.size and (is_value(row.texts[0]) or len(rows[start - 1].cells) == 1)):
            body.append(row)
    return body
