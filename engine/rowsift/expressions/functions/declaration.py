"""How functions and operators are declared, and how their arguments are checked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import coerced
from rowsift.expressions.value import DATES, MOMENTS, NUMBERS, SqlType, Value, wrong_type
from rowsift.structs import replace
from rowsift.wording import quoted

Body = Callable[..., Value]

# A parameter's name in a signature says what it takes. Other names take anything.
_PARAMETERS_BY_KINDS: dict[tuple[SqlType, ...], str] = {
    (SqlType.TEXT,): "text other_text part old new separator characters letters substitutes"
    " fill pattern replacement flags format unit zone phone country",
    NUMBERS: "number divisor exponent",
    (SqlType.INTEGER,): "start count width places group y m d",
    DATES: "date earlier later",
    MOMENTS: "moment",
    (SqlType.BOOLEAN,): "condition",
}
_ACCEPTED = {name: kinds for kinds, names in _PARAMETERS_BY_KINDS.items() for name in names.split()}
# These must be the same in every row.
_WRITTEN_OUT = {"fill", "pattern", "replacement", "flags", "format", "unit", "zone", "letters", "substitutes"}
_WRITTEN_OUT |= {"width", "places", "group"}


@dataclass(frozen=True)
class Function:
    """A function or an operator. Calling it checks the arguments' types, and passes their failures on."""

    name: str
    signature: str
    help: str
    aliases: tuple[str, ...]
    body: Body = field(repr=False)
    chooses: bool
    """It uses only some arguments in each row, so it decides for itself whose failures count."""

    @cached_property
    def parameters(self) -> list[str]:
        return re.findall(r"\w+", self.signature.partition("(")[2])

    def takes(self, count: int) -> bool:
        """Whether it can be called with that many arguments."""
        before_optional = self.signature.partition("(")[2].partition("[")[0]
        required = len(re.findall(r"\w+", before_optional))
        repeats_last = "…" in self.signature
        return count >= required and (count <= len(self.parameters) or repeats_last)

    def __call__(self, *arguments: Value) -> Value:
        checked = [_checked(value, self._parameter_at(index)) for index, value in enumerate(arguments)]
        result = self.body(*checked)
        if result.kind is SqlType.ZONED:
            has_offsets = result.zone == "UTC" and any(value.has_offsets for value in checked)
            result = replace(result, has_offsets=has_offsets)
        return result if self.chooses else result.inheriting(checked)

    def _parameter_at(self, index: int) -> str:
        """The name of an argument's parameter. The last one repeats."""
        names = self.parameters[: index + 1]
        return names[-1] if names else ""


FUNCTIONS: dict[str, Function] = {}
OPERATORS: dict[str, Function] = {}


def function(signature: str, help: str, *aliases: str, chooses: bool = False) -> Callable[[Body], Function]:
    """Declare a function. In the signature, [brackets] hold optional parameters and … repeats the last."""
    return _declaring(FUNCTIONS, signature, help, aliases, chooses)


def operator(signature: str, *, chooses: bool = False) -> Callable[[Body], Function]:
    """Declare a function that the parser reaches by a symbol or a keyword."""
    return _declaring(OPERATORS, signature, "", (), chooses)


def find_function(name: str) -> Function | None:
    """The function with that name or alias."""
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    return next((found for found in FUNCTIONS.values() if name in found.aliases), None)


def written_number(value: Value, lowest: int, highest: int) -> int:
    """A written-out integer, which must be in that range."""
    number = int(str(value.literal))
    if not lowest <= number <= highest:
        raise RowsiftError(f"{number} is out of range", f"Use a number from {lowest} to {highest}.")
    return number


def written_choice(value: Value, choices: Sequence[str]) -> str:
    """A written-out word, which must be one of the choices."""
    choice = str(value.literal).lower()
    if choice not in choices:
        raise RowsiftError(f"{quoted(choice)} cannot be used here", f"Use one of: {', '.join(choices)}.")
    return choice


def _declaring(
    registry: dict[str, Function], signature: str, help: str, aliases: tuple[str, ...], chooses: bool
) -> Callable[[Body], Function]:
    def declare(body: Body) -> Function:
        name = signature.partition("(")[0]
        registry[name] = Function(name, signature, help, aliases, body, chooses)
        return registry[name]

    return declare


def _checked(value: Value, parameter: str) -> Value:
    """The argument as a kind that the parameter takes. Raises if it cannot be one."""
    kinds = _ACCEPTED.get(parameter)
    if kinds is None:
        return value
    if parameter in _WRITTEN_OUT:
        _require_written_out(value, parameter, kinds[0])
    if value.kind in kinds:
        return value
    may_be_whole = value.kind is SqlType.DECIMAL and SqlType.INTEGER in kinds
    if value.kind is SqlType.NULL or may_be_whole:
        return coerced(value, kinds[0])
    if value.kind is SqlType.TEXT and value.literal is not None and SqlType.DATE in kinds:
        return coerced(value, SqlType.DATETIME if ":" in value.literal else SqlType.DATE)
    raise wrong_type(value, "a number" if kinds is NUMBERS else kinds[0].value)


def _require_written_out(value: Value, parameter: str, kind: SqlType) -> None:
    if value.literal is None or value.kind is not kind:
        cause = f"The {parameter} cannot be {quoted(value.label)}"
        raise RowsiftError(cause, f"Write it out as {kind.value}, the same for every row.")
