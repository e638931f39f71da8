"""Row expressions: derived columns, transforms, checks and filters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import cast, finished
from rowsift.expressions.parser import parse
from rowsift.expressions.program import Call, Cast, Constant, Instruction, ReadColumn
from rowsift.expressions.value import Value
from rowsift.structs import replace
from rowsift.wording import printable, quoted


class Evaluated(Struct, frozen=True, eq=False):
    """An expression's result in each row."""

    values: pl.Series
    errors: pl.Series | None = None
    """The cause in each row that could not be computed, whose value is null. None if every row could."""
    spelled: pl.Series | None = None
    """For a decimal quotient, its text without the zeros that pad it to the dtype's scale."""
    has_offsets: bool = False
    """The values are held in UTC, but were written with other offsets."""


@dataclass(frozen=True)
class Expression:
    """Parsed SQL. Two are equal if they compute the same, however they are spaced or capitalised."""

    text: str = field(compare=False)
    program: tuple[Instruction, ...] = field(repr=False)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads."""
        names = (instruction.name for instruction in self.program if isinstance(instruction, ReadColumn))
        return tuple(dict.fromkeys(names))

    def evaluate(self, columns: Mapping[str, pl.Series], height: int, with_offsets: Collection[str] = ()) -> Evaluated:
        """Compute it for each row. Mistakes of type raise whatever the data, so no rows are needed to find them.

        The columns `with_offsets` are held in UTC but were written with other offsets. Reading their clock raises.
        """
        try:
            result, spelled = finished(self._run(columns, with_offsets))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = printable(str(error).strip().partition("\n")[0][:200])
            raise RowsiftError(f"Cannot compute {quoted(self.text)}: {reason}", "Write it another way.") from error
        return Evaluated(
            values=_in_every_row(result.series, height),
            errors=None if result.errors is None or not height else _in_every_row(result.errors, height),
            spelled=None if spelled is None else _in_every_row(spelled, height),
            has_offsets=result.has_offsets,
        )

    def _run(self, columns: Mapping[str, pl.Series], with_offsets: Collection[str]) -> Value:
        stack: list[Value] = []
        for instruction in self.program:
            match instruction:
                case ReadColumn(name):
                    column = Value.from_column(columns[name])
                    stack.append(replace(column, label=name, has_offsets=name in with_offsets))
                case Constant():
                    stack.append(instruction.value)
                case Cast():
                    stack.append(_cast(instruction, stack.pop()))
                case Call():
                    arguments = stack[-instruction.count :]
                    del stack[-instruction.count :]
                    stack.append(_call(instruction, arguments))
        return stack.pop()


def _cast(instruction: Cast, operand: Value) -> Value:
    result = replace(cast(operand, instruction.target), literal=None)
    return replace(result, errors=operand.errors) if instruction.null_on_failure else result


def _call(call: Call, arguments: Sequence[Value]) -> Value:
    try:
        return replace(call.function(*arguments), label=call.source, literal=None)
    except RowsiftError as error:
        raise RowsiftError(f"In {quoted(call.source)}: {error.cause}", error.remedy) from None


def _in_every_row(series: pl.Series, height: int) -> pl.Series:
    """A result that is the same in every row is held only once until now."""
    if len(series) != height:
        series = series.new_from_index(0, height)
    return series.alias("")


def parse_expression(text: str, names: Sequence[str], today: date | None = None) -> Expression:
    """Parse SQL over the columns `names`. Raises for mistakes of syntax, and for unknown columns.

    `today` is what current_date means. By default, it is the day on which the expression is parsed.
    """
    return _parsed(text, tuple(names), date.today() if today is None else today)


@lru_cache(maxsize=512)
def _parsed(text: str, names: tuple[str, ...], today: date) -> Expression:
    return Expression(text, parse(text, names, today))
