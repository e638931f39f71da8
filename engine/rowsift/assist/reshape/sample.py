"""The top of a source, and what each of its columns is like."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from statistics import median
from typing import TypeVar

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block
from rowsift.steps import STEP_KINDS, Step
from rowsift.steps.pieces import rows_of
from rowsift.structs import replace
from rowsift.values.cells import CellKind, kind_of, read_amount
from rowsift.values.vocabulary import FALSE_WORDS, TRUE_WORDS

Item = TypeVar("Item")

SAMPLE_ROWS = 300
# Of a wider table, the columns in the middle are taken to be like their neighbours.
_FIRST_COLUMNS = 60
_LAST_COLUMNS = 20
# So many values show what a column holds.
_TYPED_VALUES = 30

_DIGITS_TO_ONES = str.maketrans("023456789", "111111111")
# 1111 is no year that a date may have.
_YEAR_OF_A_DATE = re.compile(r"(?<![1.,])1111(?=[-/.]1+[-/.]1)|(?<=[-/. ])1111\b")
_MADE_UP_NAME = re.compile(r"column_\d+|Unnamed: \d+")
_QUANTITY = re.compile(r"[~<>+-]?\W?1[1.,]* ?(?:[^\W\d]|[°\"'])\D{0,8}(?:\(.*\))?")


class Form(Enum):
    """What a cell looks like. The cells of a tidy column have one form."""

    MISSING = "missing"
    NUMBER = "12.5"
    MONEY = "$12.50"
    PERCENT = "12.5%"
    QUANTITY = "12.5 kg"
    MOMENT = "a date, a time or a period"
    YES_OR_NO = "yes"
    LINK = "an email or web address"
    CODE = "text with digits"
    WORDS = "text"

    @property
    def is_figure(self) -> bool:
        return self in (Form.NUMBER, Form.MONEY, Form.PERCENT)


def share(items: Iterable[Item], holds: Callable[[Item], object]) -> float:
    """Return the share of the items for which the test holds, or 0 if there are none."""
    outcomes = [bool(holds(item)) for item in items]
    return sum(outcomes) / len(outcomes) if outcomes else 0


def share_of_commonest(items: Sequence[object]) -> float:
    return max(Counter(items).values()) / len(items) if items else 1


def is_made_up(name: str) -> bool:
    """Whether the name stands for a blank in the header."""
    return _MADE_UP_NAME.fullmatch(name) is not None


def figure_in(cell: str) -> float:
    """Return roughly the number in the cell, or 0 if it has none."""
    amount = read_amount(cell)
    figure = float(amount.value) if amount else 0.0
    return figure if math.isfinite(figure) else 0.0


def form_of(cell: str) -> Form:
    # Cells that differ only in their digits have one form, so most are answered from the cache.
    return _form_of_shape(_YEAR_OF_A_DATE.sub("2011", _shape(cell)))


def _shape(cell: str) -> str:
    """The cell with each digit a 1."""
    return cell.translate(_DIGITS_TO_ONES)


@lru_cache(maxsize=8192)
def _form_of_shape(shape: str) -> Form:
    kind = kind_of(shape)
    if kind.is_missing:
        return Form.MISSING
    if kind.is_temporal:
        return Form.MOMENT
    if kind is CellKind.AMOUNT:
        return Form.MONEY
    if kind is CellKind.NUMBER:
        return Form.PERCENT if "%" in shape else Form.NUMBER
    return _form_of_text(shape)


def _form_of_text(shape: str) -> Form:
    if shape.lower() in TRUE_WORDS or shape.lower() in FALSE_WORDS:
        return Form.YES_OR_NO
    if "@" in shape or "://" in shape or shape.startswith("www."):
        return Form.LINK
    if _QUANTITY.fullmatch(shape):
        return Form.QUANTITY
    return Form.CODE if "1" in shape else Form.WORDS


class SampleColumn(Struct, eq=False, dict=True):
    name: str
    series: pl.Series

    @cached_property
    def cells(self) -> list[str]:
        """Trimmed, with the empty string for an empty cell."""
        return [cell.strip() if cell else "" for cell in self.series.to_list()]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def _forms_of_first(self) -> list[tuple[str, Form]]:
        return [(cell, form_of(cell)) for cell in self.filled[:_TYPED_VALUES]]

    @cached_property
    def values(self) -> list[str]:
        """The first cells that are not missing."""
        return [cell for cell, form in self._forms_of_first if form is not Form.MISSING]

    @cached_property
    def forms(self) -> list[Form]:
        return [form for _, form in self._forms_of_first if form is not Form.MISSING]

    @cached_property
    def form(self) -> Form:
        """The form of most of its values."""
        return Counter(self.forms).most_common(1)[0][0] if self.forms else Form.MISSING

    @cached_property
    def uniformity(self) -> float:
        """The share of its values that have its form."""
        return share_of_commonest(self.forms)

    @cached_property
    def distinct_share(self) -> float:
        return len(set(self.filled)) / len(self.filled) if self.filled else 0

    @cached_property
    def sizes(self) -> list[float]:
        """The logarithms of its first few figures, leaving out zeros: 2 for 100."""
        figures = map(figure_in, self.values[:6])
        return [math.log10(abs(figure)) for figure in figures if figure]

    @cached_property
    def size(self) -> float | None:
        return median(self.sizes) if self.sizes else None

    @cached_property
    def fractions(self) -> list[bool]:
        """For each of its figures, whether it is written with decimals."""
        shapes = [_shape(value) for value in self.values if "%" not in value]
        return [not figure.is_integer() for figure in map(figure_in, shapes) if figure]


class TableTop(Struct, eq=False, dict=True):
    block: Block
    gap: int | None = None
    """If columns were left out of a wide table, the position of the first one after them."""

    @cached_property
    def columns(self) -> list[SampleColumn]:
        return [SampleColumn(name, cells) for name, cells in zip(self.block.names, self.block.cells, strict=True)]

    @property
    def height(self) -> int:
        return self.block.height

    def after(self, step: Step) -> "TableTop":
        """Return the sample as the step leaves it."""
        reshaped = STEP_KINDS[step.do].reshape(self.block, step.settings, None).block
        if step.do == "transpose" or self.gap is None:
            return top_of(reshaped)
        return TableTop(reshaped, self.gap + len(reshaped.names) - len(self.block.names))


def top_of(block: Block) -> TableTop:
    """Return as much of the block as it takes to see its shape."""
    is_wide = len(block.names) > _FIRST_COLUMNS + _LAST_COLUMNS
    if is_wide:
        names = block.names[:_FIRST_COLUMNS] + block.names[-_LAST_COLUMNS:]
        block = replace(block, names=names, cells=(*block.cells[:_FIRST_COLUMNS], *block.cells[-_LAST_COLUMNS:]))
    if block.height > SAMPLE_ROWS:
        block = rows_of(block, 0, SAMPLE_ROWS)
    return TableTop(block, _FIRST_COLUMNS if is_wide else None)
