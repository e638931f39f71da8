"""A sampled column, with the counts that several kinds of warning need."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from rowsift.assist.suggest.hints import LABELS, hints
from rowsift.assist.suggest.types import Typed
from rowsift.assist.suggest.words import PLACEHOLDERS, found_in
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.wording import counted, quoted

_MOST_DISTINCT = 0.8
_SHORT_LIST = 12
_MOST_STUDIED = 1_500


@dataclass(frozen=True, eq=False)
class Observed:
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
    def filled(self) -> int:
        return self.typed.values.count()

    @cached_property
    def distinct(self) -> int:
        values = self.typed.values
        return len(self.counts) if self.type == "text" else values.to_physical().n_unique() - values.has_nulls()

    @cached_property
    def counts(self) -> pl.DataFrame:
        """Each text that has a value, and its count: the commonest first, then in order of appearance."""
        text = self.typed.text.filter(self.typed.values.is_not_null()).to_frame("value")
        counts = text.group_by("value", maintain_order=True).len("count")
        return counts.sort("count", descending=True, maintain_order=True)

    @cached_property
    def placeholders(self) -> list[str]:
        """Among codes such as US and DE, NA is one more."""
        words = found_in(self.counts["value"], PLACEHOLDERS) if self.type == "text" else []
        among_codes = words and (self.counts["value"].head(20).str.len_chars() <= 3).sum() * 2 > min(self.distinct, 20)
        return [word for word in words if not (among_codes and word.isalpha() and len(word) <= 3)]

    @cached_property
    def value_counts(self) -> pl.DataFrame:
        """The counts, without the placeholders."""
        return self.counts.filter(~pl.col("value").is_in(self.placeholders)) if self.placeholders else self.counts

    @cached_property
    def studied(self) -> list[tuple[str, int]]:
        """The commonest values, and an even spread of the others that stands for them all."""
        head, rest = self.value_counts.head(_MOST_STUDIED // 3), self.value_counts.slice(_MOST_STUDIED // 3)
        step = len(rest) // _MOST_STUDIED + 1
        return [*head.iter_rows(), *((value, count * step) for value, count in rest.gather_every(step).iter_rows())]

    @property
    def is_key_like(self) -> bool:
        return "key" in hints(self.name) and self.type in ("text", "integer", "email")

    @property
    def is_short_list(self) -> bool:
        return self.distinct <= _SHORT_LIST

    @property
    def repeats(self) -> bool:
        return self.type != "json" and 2 <= self.distinct <= _MOST_DISTINCT * self.filled

    @property
    def is_measure(self) -> bool:
        is_label = self.type == "integer" and bool(hints(self.name) & LABELS)
        return self.type in NUMBER_TYPES and not is_label

    @property
    def is_moment(self) -> bool:
        return self.type in DATE_TYPES or (self.type == "text" and "moment" in hints(self.name))

    @property
    def can_decide(self) -> bool:
        """Measures and moments go with other values as a tendency, never as a rule."""
        return self.type in ("text", "email", "integer") and not (self.is_measure or self.is_moment)

    def count(self, values: list[str]) -> int:
        return int(self.counts["count"].filter(self.counts["value"].is_in(values)).sum())


def such_as(cells: int, what: str, example: str, likely: str | None = None) -> str:
    probably = f" (probably {quoted(likely, 30)})" if likely else ""
    return f"{counted(cells, 'cell')} {what}, such as {quoted(example, 30)}{probably}."
