"""A parsed row expression: instructions for a stack of values, so that evaluating it needs no recursion."""

from dataclasses import dataclass, field

from msgspec import Struct

from rowsift.expressions.casts import Type
from rowsift.expressions.functions import Function
from rowsift.expressions.value import Value


class ReadColumn(Struct, frozen=True):
    """Adds a column's values."""

    name: str


@dataclass(frozen=True)
class Constant:
    """Adds a value that is the same in every row."""

    source: str
    value: Value = field(compare=False)


@dataclass(frozen=True)
class Call:
    """Replaces the last `count` values with the function's result."""

    function: Function
    count: int
    source: str = field(compare=False)


class Cast(Struct, frozen=True):
    """Changes the type of the last value."""

    target: Type
    null_on_failure: bool


Instruction = ReadColumn | Constant | Call | Cast
