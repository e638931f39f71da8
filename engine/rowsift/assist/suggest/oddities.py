"""The few values of a whole file that could have changed the draft, had they been in its sample."""

from collections import defaultdict
from itertools import chain, zip_longest

import polars as pl

from rowsift.assist.suggest.centuries import FULL_YEAR, years_of
from rowsift.assist.suggest.lookalikes import SPAN
from rowsift.assist.suggest.types import ODD_TEXT
from rowsift.assist.suggest.words import TYPED_NULL_WORDS, found_in
from rowsift.pipeline.columns import ColumnResult
from rowsift.pipeline.rows import BlockResult
from rowsift.series import matches

_MOST_SHAPES, _MOST_OF_A_SHAPE = 100, 10
_PERCENT_POWER_OR_LONG = "%|[0-9][eE]|[0-9]{16}"


class Oddities:
    """What is kept does not depend on the size of the blocks."""

    def __init__(self, *, wanted: bool) -> None:
        self._wanted = wanted
        self._by_shape: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        # These fit the column: each word for no value, and one date for each two-digit year.
        self._fitting: defaultdict[str, dict[object, str]] = defaultdict(dict)

    def of(self, name: str, most: int) -> list[str]:
        """One of each shape comes before a second of any, so that much of one kind hides no other."""
        ranked = [value for value in chain.from_iterable(zip_longest(*self._by_shape[name].values())) if value]
        return [*sorted(self._fitting[name].values()), *ranked[:most]]

    def add(self, sifted: BlockResult) -> None:
        block = sifted.part.edited.block
        parsed = ~block.is_broken if len(block.broken) else None
        for judged in sifted.columns if self._wanted else ():
            if not judged.bound.is_named or not judged.scanned.tidied.values.count():
                continue
            if (is_odd := _odd(judged)) is not None and is_odd.any():
                self._keep(judged.bound.name, judged.scanned.text.filter(is_odd if parsed is None else is_odd & parsed))
            if judged.bound.column.type in ("date", "datetime"):
                self._keep_years(judged.bound.name, judged.scanned.text, judged.cells.values)

    def _keep(self, name: str, text: pl.Series) -> None:
        text = text.unique(maintain_order=True)
        if words := found_in(text, TYPED_NULL_WORDS):
            self._fitting[name].update(zip(words, words, strict=True))
            text = text.filter(~text.is_in(words))
        shapes = text.str.replace_all("[0-9]+", "9").str.replace_all(r"\p{L}{2,}", "a")
        firsts = pl.DataFrame({"shape": shapes, "value": text}).group_by("shape", maintain_order=True)
        by_shape = self._by_shape[name]
        for shape, values in firsts.agg(pl.col("value").head(_MOST_OF_A_SHAPE)).iter_rows():
            if shape in by_shape or len(by_shape) < _MOST_SHAPES:
                by_shape[shape] = list(dict.fromkeys([*by_shape.get(shape, ()), *values]))[:_MOST_OF_A_SHAPE]

    def _keep_years(self, name: str, text: pl.Series, values: pl.Series) -> None:
        if (is_short := ~text.str.contains(FULL_YEAR) & values.is_not_null()).any():
            years = years_of(values.filter(is_short))
            firsts = years.arg_unique()
            for year, value in zip(years[firsts], text.filter(is_short)[firsts], strict=True):
                self._fitting[name].setdefault(year, value)


def _odd(judged: ColumnResult) -> pl.Series | None:
    """What the type cannot read, and what it reads although that speaks for another type."""
    column, tidied = judged.bound.column, judged.scanned.tidied
    if column.type == "text":
        has_any = found_in(tidied.coded.distinct if tidied.coded else tidied.text, ODD_TEXT)
        return matches(tidied.text, ODD_TEXT) if has_any else None
    text = tidied.text
    unread = text.is_not_null() & judged.cells.values.is_null()
    if column.type == "integer":
        return unread | (text.str.len_bytes() > 15)
    if column.type == "decimal" and not column.get("pattern"):
        return unread | text.str.contains(_PERCENT_POWER_OR_LONG)
    if column.type == "datetime" and judged.scanned.scan.evidence["zoned",]:
        return unread | matches(text, SPAN)
    return unread
