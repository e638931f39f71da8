"""How functions and operators are declared, and how their arguments are checked."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import coerced
from rowsift.expressions.value import DATES, MOMENTS, NUMBERS, Kind, Value, wrong_type
from rowsift.wording import quoted

Body = Callable[..., Value]

# A parameter's name in a signature says what it takes. Other names take anything.
_ACCEPTED: dict[str, tuple[Kind, ...]] = {
    name: kinds
    for names, kinds in {
        "text part old new separator characters fill pattern replacement flags format unit zone": (Kind.TEXT,),
        "number divisor exponent": NUMBERS,
        "start count width places group y m d": (Kind.INTEGER,),
        "date": DATES,
        "moment": MOMENTS,
        "condition": (Kind.BOOLEAN,),
    }.items()
    for name in names.split()
}
_WRITTEN_OUT = {"fill", "pattern", "replacement", "flags", "format", "unit", "zone", "width", "places", "group"}


@dataclass(frozen=True)
class Function:
    name: str
    signature: str
    help: str
    aliases: tuple[str, ...]
    body: Body = field(repr=False)
    chooses: bool
    """It uses only some arguments in each row, so it decides for itself whose failures count."""

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\w+", self.signature.partition("(")[2])

    def takes(self, count: int) -> bool:
        required = len(re.findall(r"\w+", self.signature.partition("(")[2].partition("[")[0]))
        return required <= count and (count <= len(self.parameters) or "…" in self.signature)

    def __call__(self, *arguments: Value) -> Value:
        names = self.parameters
        checked = [_checked(value, names[min(index, len(names) - 1)]) for index, value in enumerate(arguments)]
        result = self.body(*checked)
        if result.kind is Kind.ZONED:
            result = replace(result, has_offsets=result.zone == "UTC" and any(value.has_offsets for value in checked))
        return result if self.chooses else result.inheriting(checked)


FUNCTIONS: dict[str, Function] = {}
OPERATORS: dict[str, Function] = {}


def function(signature: str, help: str, *aliases: str, chooses: bool = False) -> Callable[[Body], Function]:
    """Declares a function. In the signature, [brackets] hold optional parameters and … repeats the last."""
    return _declaring(FUNCTIONS, signature, help, aliases, chooses)


def operator(signature: str, *, chooses: bool = False) -> Callable[[Body], Function]:
    return _declaring(OPERATORS, signature, "", (), chooses)


def find_function(name: str) -> Function | None:
    return FUNCTIONS.get(name) or next((found for found in FUNCTIONS.values() if name in found.aliases), None)


def written_number(value: Value, lowest: int, highest: int) -> int:
    number = int(str(value.literal))
    if not lowest <= number <= highest:
        raise RowsiftError(f"{number} is out of range", f"Use a number from {lowest} to {highest}.")
    return number


def written_choice(value: Value, choices: Sequence[str]) -> str:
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
    kinds = _ACCEPTED.get(parameter)
    if kinds is None:
        return value
    if parameter in _WRITTEN_OUT and (value.literal is None or value.kind not in kinds):
        cause = f"The {parameter} cannot be {quoted(value.label)}"
        raise RowsiftError(cause, f"Write it out as {kinds[0].value}, the same for every row.")
    if value.kind in kinds:
        return value
    if value.kind is Kind.NULL or (value.kind is Kind.DECIMAL and Kind.INTEGER in kinds):
        return coerced(value, kinds[0])
    if value.kind is Kind.TEXT and value.literal is not None and Kind.DATE in kinds:
        return coerced(value, Kind.DATETIME if ":" in value.literal else Kind.DATE)
    raise wrong_type(value, "a number" if kinds is NUMBERS else kinds[0].value)
