"""Row expressions from text to a program, by precedence climbing.

Each method reads one piece of syntax and appends the instructions that compute it: `a + b * 2` gives a, b, 2, *, +.
"""

from collections.abc import Sequence
from datetime import date
from enum import IntEnum, auto

from rowsift.expressions import advice, literals
from rowsift.expressions.casts import TYPE_NAMES, Type, coerced
from rowsift.expressions.exact import MAX_DIGITS
from rowsift.expressions.functions import FUNCTIONS, OPERATORS, Function, find_function
from rowsift.expressions.names import find_column
from rowsift.expressions.program import Call, Cast, Constant, Instruction, ReadColumn
from rowsift.expressions.tokens import Token, TokenReader
from rowsift.expressions.value import MOMENTS, SqlType, Value
from rowsift.structs import replace
from rowsift.wording import quoted

_MAX_NESTING = 40


class _Level(IntEnum):
    """How tightly an operator binds, from the loosest up."""

    NONE = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    IS = auto()
    COMPARE = auto()
    MATCH = auto()
    JOIN = auto()
    ADD = auto()
    MULTIPLY = auto()
    SIGN = auto()


_OPERATORS_BY_LEVEL = {
    _Level.OR: "or",
    _Level.AND: "and",
    _Level.IS: "is",
    _Level.COMPARE: "= == <> != < <= > >=",
    _Level.MATCH: "not in between like ilike regexp ~ !~",
    _Level.JOIN: "||",
    _Level.ADD: "+ -",
    _Level.MULTIPLY: "* / %",
}
_LEVELS = {key: level for level, keys in _OPERATORS_BY_LEVEL.items() for key in keys.split()}
_INFIX = {
    **OPERATORS,
    "==": OPERATORS["="],
    "!=": OPERATORS["<>"],
    "%": FUNCTIONS["mod"],
    **dict.fromkeys(("regexp", "~", "!~"), FUNCTIONS["regexp_matches"]),
}
_NEVER_COLUMNS = ("and", "or", "when", "then", "else")


def parse(source: str, names: Sequence[str], today: date) -> tuple[Instruction, ...]:
    advice.refuse_plain_mistakes(source)
    return _Parser(source, names, today).parse()


class _Parser(TokenReader):
    def __init__(self, source: str, names: Sequence[str], today: date) -> None:
        super().__init__(source)
        self._names = names
        self._today = today
        self._program: list[Instruction] = []
        self._depth = 0

    def parse(self) -> tuple[Instruction, ...]:
        self._expression()
        if self.peek().kind != "end":
            raise self.unexpected("Put an operator before it, or a name with spaces in double quotes.")
        return tuple(self._program)

    def _add_call(self, function: Function, count: int, first: Token, *, negated: bool = False) -> None:
        """Apply a function to the last `count` values. `first` is where its SQL starts."""
        self._program.append(Call(function, count, self.text_since(first)))
        if negated:
            self._add_call(OPERATORS["not"], 1, first)

    def _add_constant(self, value: Value, first: Token) -> None:
        source = self.text_since(first)
        self._program.append(Constant(source, replace(value, label=source)))

    # Operators

    def _next_level(self) -> _Level:
        return _LEVELS.get(self.peek().key, _Level.NONE)

    def _expression(self, above: _Level = _Level.NONE) -> None:
        """Read on for as long as the operators bind tighter than `above`."""
        first = self.peek()
        self._depth += 1
        if self._depth > _MAX_NESTING:
            raise self.error(first, "The expression is nested too deeply", "Split it into several derived columns.")
        self._operand()
        previous_level = _Level.NONE
        while self._next_level() > above:
            level = self._next_level()
            if level == previous_level == _Level.COMPARE:
                raise self.unexpected("Join two comparisons with AND, or use BETWEEN.")
            previous_level = level
            if level == _Level.IS:
                self._is(first)
            elif level == _Level.MATCH:
                self._match(first)
            else:
                operator = _INFIX[self.take().key]
                self._expression(level)
                self._add_call(operator, 2, first)
        self._depth -= 1

    def _is(self, first: Token) -> None:
        """IS [NOT] NULL, TRUE, FALSE or DISTINCT FROM x."""
        self.expect("is")
        negated = self.accept("not")
        if self.accept("null"):
            self._add_call(OPERATORS["is null"], 1, first, negated=negated)
            return
        if self.accept("distinct", "from"):
            negated = not negated
        elif self.peek().key not in ("true", "false"):
            raise self.unexpected("Write NULL, TRUE, FALSE or DISTINCT FROM there, or compare with =.")
        self._expression(_Level.IS)
        self._add_call(OPERATORS["is same"], 2, first, negated=negated)

    def _match(self, first: Token) -> None:
        """[NOT] IN (…), BETWEEN x AND y, LIKE x [ESCAPE y], or ~ x."""
        negated = self.accept("not")
        if self.peek().key == "not" or self._next_level() != _Level.MATCH:
            raise self.unexpected("Write IN, BETWEEN or LIKE there, or use IS NOT NULL.")
        key = self.take().key
        if key == "!~":
            negated = not negated
        if key == "in":
            self.expect("(")
            count = 1 + self._list()
        elif key == "between":
            self._expression(_Level.MATCH)
            self.expect("and")
            self._expression(_Level.MATCH)
            count = 3
        else:
            self._expression(_Level.MATCH)
            count = 2
            if key in ("like", "ilike") and self.accept("escape"):
                self._expression(_Level.MATCH)
                count = 3
        self._add_call(_INFIX[key], count, first, negated=negated)

    def _list(self, *other_separators: str) -> int:
        """Read expressions up to a closing parenthesis, and return how many there are."""
        self._expression()
        count = 1
        while self.peek().key in (",", *other_separators):
            self.take()
            self._expression()
            count += 1
        self.expect(")")
        return count

    # Operands

    def _operand(self) -> None:
        first = self.peek()
        # The sign belongs to a number that follows it, or the lowest integer could not be written.
        is_signed_number = self.peek(1).kind == "number" and self.peek(2).key != "::"
        if self.accept("not"):
            self._expression(_Level.NOT)
            self._add_call(OPERATORS["not"], 1, first)
        elif first.key in ("-", "+") and not is_signed_number:
            self._add_constant(literals.number_literal("0"), self.take())
            self._expression(_Level.SIGN)
            self._add_call(OPERATORS[first.key], 2, first)
        else:
            self._primary()
            while self.accept("::"):
                self._program.append(Cast(self._type(), null_on_failure=False))

    def _primary(self) -> None:
        first = self.peek()
        literal = self._literal()
        if literal is not None:
            self._add_constant(literal, first)
        elif self.accept("("):
            self._expression()
            self.expect(")")
        elif self.accept("case"):
            self._case(first)
        elif first.key in ("and", "or") and self.peek(1).key == "(":
            raise self.unexpected(f"Put it between the conditions, as in a > 0 {first.key.upper()} b > 0.")
        elif not first.is_name or first.key in _NEVER_COLUMNS:
            raise self.unexpected("Write a column, a value or a function there.")
        elif first.kind == "word" and self.peek(1).key == "(":
            self._call()
        else:
            self._column()

    def _literal(self) -> Value | None:
        """Read a value that is written out, if one comes next."""
        first = self.peek()
        if first.kind == "number":
            return literals.number_literal(self.take().text)
        if first.key in ("-", "+"):
            return literals.number_literal(self.take().text + self.take().text)
        if first.kind == "text":
            return literals.text_literal(self.take().text)
        if first.key in ("true", "false"):
            return literals.boolean_literal(self.take().key)
        if self.accept("null"):
            return literals.NULL
        if TYPE_NAMES.get(first.key) in MOMENTS and self.peek(1).kind == "text":
            kind = TYPE_NAMES[self.take().key]
            return coerced(literals.text_literal(self.take().text), kind)
        if first.key == "interval" and self.peek(1).kind in ("text", "number"):
            return self._interval()
        return None

    def _interval(self) -> Value:
        """INTERVAL '3 days', or INTERVAL 3 DAY."""
        self.expect("interval")
        text = self.take().text
        has_unit = any(character.isalpha() for character in text)
        if not has_unit:
            text += f" {self.take().text}"
        return literals.interval_literal(text)

    def _column(self) -> None:
        first = self.take()
        name = first.text
        while self.peek().key == "." and self.peek(1).is_name:
            name += self.take().text + self.take().text
        column = find_column(name, self._names)
        if column is not None:
            self._program.append(ReadColumn(column))
        elif first.key == "current_date":
            self._current_date(first)
        else:
            remedy = advice.for_unknown_column(first, name, self._names)
            raise self.error(first, f"Unknown column {quoted(name)}", remedy)

    def _current_date(self, first: Token) -> None:
        # Expressions of different days must not be equal, so the constant is known by its day.
        day = self._today.isoformat()
        self._program.append(Constant(f"'{day}'", literals.text_literal(day)))
        self._add_call(FUNCTIONS["current_date"], 1, first)

    def _case(self, first: Token) -> None:
        """CASE [x] WHEN … THEN … [ELSE …] END."""
        has_subject = self.peek().key != "when"
        count = 0
        if has_subject:
            self._expression()
            count += 1
        self.expect("when")
        while True:
            self._expression()
            self.expect("then")
            self._expression()
            count += 2
            if not self.accept("when"):
                break
        if self.accept("else"):
            self._expression()
        else:
            self._program.append(Constant("NULL", literals.NULL))
        self.expect("end")
        self._add_call(OPERATORS["case of" if has_subject else "case"], count + 1, first)

    # Calls

    def _call(self) -> None:
        first = self.take()
        self.expect("(")
        match first.key:
            case "cast" | "try_cast":
                self._expression()
                self.expect("as")
                self._program.append(Cast(self._type(), null_on_failure=first.key == "try_cast"))
                self.expect(")")
            case "date":
                if self._list() > 1:
                    raise self.error(first, "date() takes one value", "Write make_date(y, m, d).")
                self._program.append(Cast(Type(SqlType.DATE), null_on_failure=False))
            case "extract":
                unit = self.take()
                self._add_constant(literals.text_literal(unit.text), unit)
                self.expect("from")
                self._add_checked_call(FUNCTIONS["date_part"], 1 + self._list(), first)
            case "position":
                self._expression(_Level.MATCH)
                self.expect("in")
                self._expression()
                self.expect(")")
                self._add_call(OPERATORS["position"], 2, first)
            case "current_date":
                self.expect(")")
                self._current_date(first)
            case _:
                self._ordinary_call(first)

    def _ordinary_call(self, first: Token) -> None:
        function = find_function(first.key)
        if function is None:
            raise self.error(first, f"{quoted(first.text)} is not a function", advice.for_type_as_function(first.key))
        separators = ("from", "for") if function.name == "substr" else ()
        count = 0 if self.accept(")") else self._list(*separators)
        self._add_checked_call(function, count, first)

    def _add_checked_call(self, function: Function, count: int, first: Token) -> None:
        if not function.takes(count):
            raise self.error(first, f"Wrong number of arguments for {first.key}()", f"Write {function.signature}.")
        self._add_call(function, count, first)

    # Types

    def _type(self) -> Type:
        if self.peek().key not in TYPE_NAMES:
            raise self.unexpected("Write TEXT, INTEGER, DECIMAL(18, 2), FLOAT, BOOLEAN, DATE, TIMESTAMP or TIME there.")
        name = self.take().key
        kind = TYPE_NAMES[name]
        if name == "double":
            self.accept("precision")
        if kind is SqlType.DATETIME and self.accept("with", "time", "zone"):
            return Type(SqlType.ZONED)
        if kind is SqlType.DECIMAL and self.accept("("):
            precision = self._size(1, MAX_DIGITS)
            scale = self._size(0, precision) if self.accept(",") else 0
            self.expect(")")
            return Type(kind, precision, scale)
        return Type(kind)

    def _size(self, lowest: int, highest: int) -> int:
        if self.peek().text not in map(str, range(lowest, highest + 1)):
            raise self.unexpected(f"Write a number from {lowest} to {highest} there.")
        return int(self.take().text)
