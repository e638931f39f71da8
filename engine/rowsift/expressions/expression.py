"""Row expressions: derived columns, checks and filters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, lru_cache

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import cast, finished
from rowsift.expressions.parser import parse
from rowsift.expressions.steps import Call, Cast, Column, Constant, Step
from rowsift.expressions.value import Value
from rowsift.wording import printable, quoted


@dataclass(frozen=True, eq=False)
class Evaluated:
    values: pl.Series
    errors: pl.Series | None = None
    """The cause in each row that could not be computed, whose value is null. None if every row could."""
    spelled: pl.Series | None = None
    """For a decimal quotient, its text without the zeros that pad it to the dtype's scale."""
    has_offsets: bool = False


@dataclass(frozen=True)
class Expression:
    text: str = field(compare=False)
    steps: tuple[Step, ...] = field(repr=False)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step.name for step in self.steps if isinstance(step, Column)))

    def evaluate(self, columns: Mapping[str, pl.Series], height: int, with_offsets: Collection[str] = ()) -> Evaluated:
        """Mistakes of type raise whatever the data, so columns without rows are enough to find them.

        The columns `with_offsets` are held in UTC but were written with other offsets. Reading their clock raises.
        """
        try:
            result, spelled = finished(self._run(columns, with_offsets))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = printable(str(error).strip().partition("\n")[0][:200])
            raise RowsiftError(f"Cannot compute {quoted(self.text)}: {reason}", "Write it another way.") from error

        def in_every_row(series: pl.Series) -> pl.Series:
            return (series if len(series) == height else series.new_from_index(0, height)).alias("")

        return Evaluated(
            in_every_row(result.series),
            None if result.errors is None or not height else in_every_row(result.errors),
            None if spelled is None else in_every_row(spelled),
            result.has_offsets,
        )

    def _run(self, columns: Mapping[str, pl.Series], with_offsets: Collection[str]) -> Value:
        stack: list[Value] = []
        for step in self.steps:
            match step:
                case Column(name):
                    stack.append(
                        replace(Value.from_column(columns[name]), label=name, has_offsets=name in with_offsets)
                    )
                case Constant(_, value):
                    stack.append(value)
                case Cast(target, null_on_failure):
                    operand = stack.pop()
                    result = replace(cast(operand, target), literal=None)
                    stack.append(replace(result, errors=operand.errors) if null_on_failure else result)
                case Call(function, count, source):
                    try:
                        stack[-count:] = [replace(function(*stack[-count:]), label=source, literal=None)]
                    except RowsiftError as error:
                        raise RowsiftError(f"In {quoted(source)}: {error.cause}", error.remedy) from None
        return stack[0]


def parse_expression(text: str, names: Sequence[str], today: date | None = None) -> Expression:
    """Parse SQL over the columns `names`. Raises for mistakes of syntax, and for unknown columns.

    `today` is what current_date means. By default, it is the day on which the expression is parsed.
    """
    return _parsed(text, tuple(names), today or date.today())


@lru_cache(maxsize=512)
def _parsed(text: str, names: tuple[str, ...], today: date) -> Expression:
    return Expression(text, parse(text, names, today))
