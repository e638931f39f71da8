"""A sampled column, with the counts that several kinds of warning need."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import polars as pl
from msgspec import Struct

from rowsift.assist.personal import has_personal_stray, is_personal_column
from rowsift.assist.suggest.types import Typed
from rowsift.assist.suggest.words import found_in
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.hints import LABELS, hints
from rowsift.values.vocabulary import PLACEHOLDERS

_MOST_DISTINCT_SHARE = 0.8
_FEWEST_GROUPED = 10
_SHORT_LIST = 12
_LONGEST_CODE = 3
_COMMONEST_STUDIED = 500
_OTHERS_STUDIED = 1_500


class ObservedColumn(Struct, frozen=True, eq=False, dict=True):
    typed: Typed

    @property
    def name(self) -> str:
        return self.typed.proposal.column.name

    @property
    def type(self) -> str:
        return self.typed.proposal.column.type

    @property
    def rows(self) -> int:
        return len(self.typed.text)

    @property
    def blanks(self) -> int:
        return self.typed.text.null_count()

    @cached_property
    def filled(self) -> int:
        """How many cells have a value of the column's type."""
        return self.typed.values.count()

    @cached_property
    def distinct(self) -> int:
        if self.type == "text":
            return len(self.counts)
        return self.typed.values.drop_nulls().to_physical().n_unique()

    @cached_property
    def counts(self) -> pl.DataFrame:
        """The `value` and `count` of each text that parsed: the commonest first, then in order of appearance."""
        text = self.typed.text.filter(self.typed.values.is_not_null())
        counts = text.to_frame("value").group_by("value", maintain_order=True).len("count")
        return counts.sort("count", descending=True, maintain_order=True)

    @cached_property
    def placeholders(self) -> list[str]:
        """The words, such as TBD, that stand in for a value here. Among codes such as US and DE, NA is one more."""
        if self.type != "text":
            return []
        words = found_in(self.counts["value"], PLACEHOLDERS)
        if words and self._holds_short_codes():
            return [word for word in words if len(word) > _LONGEST_CODE or not word.isalpha()]
        return words

    def _holds_short_codes(self) -> bool:
        commonest = self.counts["value"].head(20).to_list()
        short = [value for value in commonest if len(value) <= _LONGEST_CODE]
        return 2 * len(short) > len(commonest)

    @cached_property
    def counts_without_placeholders(self) -> pl.DataFrame:
        if not self.placeholders:
            return self.counts
        return self.counts.filter(~pl.col("value").is_in(self.placeholders))

    @cached_property
    def studied(self) -> Counter[str]:
        """Few enough values to study in Python: the commonest, and an even spread that is weighted for all the rest."""
        counts = self.counts_without_placeholders
        studied = Counter(dict(counts.head(_COMMONEST_STUDIED).iter_rows()))
        others = counts.slice(_COMMONEST_STUDIED)
        step = len(others) // _OTHERS_STUDIED + 1
        for value, count in others.gather_every(step).iter_rows():
            studied[value] = count * step
        return studied

    def would_reveal(self, values: Iterable[str]) -> bool:
        """Whether listing these values of the column might give away something personal."""
        return self._is_personal or has_personal_stray(self.name, values)

    @cached_property
    def _is_personal(self) -> bool:
        return is_personal_column(self.name, self.type, list(self.studied))

    @property
    def is_key_like(self) -> bool:
        return "key" in hints(self.name) and self.type in ("text", "integer", "email")

    @property
    def is_short_list(self) -> bool:
        return self.distinct <= _SHORT_LIST

    @property
    def has_groups(self) -> bool:
        """Whether its values repeat enough to sort the rows into groups."""
        if self.type == "json" or self.filled < _FEWEST_GROUPED:
            return False
        return 2 <= self.distinct <= _MOST_DISTINCT_SHARE * self.filled

    @property
    def is_measure(self) -> bool:
        is_label = self.type == "integer" and bool(hints(self.name) & LABELS)
        return self.type in NUMBER_TYPES and not is_label

    @property
    def is_date_or_time(self) -> bool:
        return self.type in DATE_TYPES or (self.type == "text" and "moment" in hints(self.name))

    @property
    def can_decide(self) -> bool:
        """Whether it may decide another column. Measures and dates go with other values only as a tendency."""
        return self.type in ("text", "email", "integer") and not self.is_measure and not self.is_date_or_time

    def count(self, values: Iterable[str]) -> int:
        """How many cells hold one of these values."""
        return sum(self.counts_of(values).values())

    def counts_of(self, values: Iterable[str]) -> dict[str, int]:
        is_wanted = self.counts["value"].is_in(list(values))
        return dict(self.counts.filter(is_wanted).iter_rows())
