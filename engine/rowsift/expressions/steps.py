"""A parsed row expression: steps in postfix order, so that evaluating it needs no recursion."""

from dataclasses import dataclass, field

from rowsift.expressions.casts import Type
from rowsift.expressions.functions import Function
from rowsift.expressions.value import Value


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Constant:
    source: str
    value: Value = field(compare=False)


@dataclass(frozen=True)
class Call:
    """Replaces the last `count` values with the function's result."""

    function: Function
    count: int
    source: str = field(compare=False)


@dataclass(frozen=True)
class Cast:
    target: Type
    null_on_failure: bool


Step = Column | Constant | Call | Cast
