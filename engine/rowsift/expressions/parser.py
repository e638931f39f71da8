"""Row expressions from text to steps, by precedence climbing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from rowsift.expressions import literals
from rowsift.expressions.casts import TYPE_NAMES, Type, coerced
from rowsift.expressions.cursor import Cursor
from rowsift.expressions.exact import MAX_DIGITS
from rowsift.expressions.functions import FUNCTIONS, OPERATORS, Function, find_function
from rowsift.expressions.names import find_column, suggestion
from rowsift.expressions.steps import Call, Cast, Column, Constant, Step
from rowsift.expressions.tokens import MAX_NESTING, Token
from rowsift.expressions.value import MOMENTS, Kind, Value
from rowsift.wording import quoted

_OR, _AND, _NOT, _IS, _COMPARE, _MATCH, _JOIN, _ADD, _MULTIPLY, _SIGN = range(1, 11)
_PRECEDENCE = {
    key: level
    for level, keys in {
        _OR: "or",
        _AND: "and",
        _IS: "is",
        _COMPARE: "= == <> != < <= > >=",
        _MATCH: "not in between like ilike regexp ~ !~",
        _JOIN: "||",
        _ADD: "+ -",
        _MULTIPLY: "* / %",
    }.items()
    for key in keys.split()
}
_SPELLINGS = {"==": OPERATORS["="], "!=": OPERATORS["<>"], "%": FUNCTIONS["mod"]}
_RESERVED = {"and", "or", "when", "then", "else"}
_ROW_WISE = "An expression sees one row at a time: ask questions about many rows in a query."


def parse(source: str, names: Sequence[str], today: date) -> tuple[Step, ...]:
    parser = _Parser(source, names, today)
    parser.refuse_foreign_syntax()
    parser.expression()
    if parser.peek().kind != "end":
        raise parser.unexpected("Put an operator before it, or a name with spaces in double quotes.")
    return tuple(parser.steps)


class _Parser(Cursor):
    def __init__(self, source: str, names: Sequence[str], today: date) -> None:
        super().__init__(source)
        self.names = names
        self.today = today
        self.steps: list[Step] = []
        self.depth = 0

    def refuse_foreign_syntax(self) -> None:
        """Looks ahead for unknown functions, which say more about a mistake than the syntax around them."""
        syntax = {*_PRECEDENCE, *_RESERVED, *TYPE_NAMES, "case", "cast", "try_cast", "extract", "position"}
        syntax |= {"select", "from", "where", "exists", "over", "for", "escape"}
        pairs = list(zip(self.tokens, self.tokens[1:], strict=False))
        for token, following in pairs:
            if token.is_name and following.key == "(" and token.key not in syntax and not find_function(token.key):
                remedy = suggestion(token.text, FUNCTIONS, f"{_ROW_WISE} It reads no file and no clock.", at_least=80)
                raise self.error(token, f"The function {quoted(token.text)} is not available", remedy)
        for token, following in pairs:
            if (token.key, following.key) in (("(", "select"), (")", "over")):
                raise self.error(following, f"{following.key.upper()} is not available", _ROW_WISE)

    def expression(self, above: int = 0) -> None:
        """Reads on for as long as the operators bind tighter than `above`."""
        first = self.peek()
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(first, "The expression is nested too deeply", "Split it into several derived columns.")
        self._operand()
        previous = 0
        while (level := _PRECEDENCE.get(self.peek().key, 0)) > above:
            if level == previous == _COMPARE:
                raise self.unexpected("Join two comparisons with AND, or use BETWEEN.")
            previous = level
            if level == _IS:
                self._is(first)
            elif level == _MATCH:
                self._match(first)
            else:
                key = self.take().key
                self.expression(level)
                self._emit(_SPELLINGS.get(key) or OPERATORS[key], 2, first)
        self.depth -= 1

    def _emit(self, function: Function, count: int, first: Token, *, negated: bool = False) -> None:
        self.steps.append(Call(function, count, self.since(first)))
        if negated:
            self._emit(OPERATORS["not"], 1, first)

    def _constant(self, value: Value, first: Token) -> None:
        self.steps.append(Constant(self.since(first), replace(value, label=self.since(first))))

    def _is(self, first: Token) -> None:
        self.expect("is")
        negated = self.accept("not")
        if self.accept("null"):
            self._emit(OPERATORS["is null"], 1, first, negated=negated)
            return
        if self.accept("distinct", "from"):
            negated = not negated
        elif self.peek().key not in ("true", "false"):
            raise self.unexpected("Write NULL, TRUE, FALSE or DISTINCT FROM there, or compare with =.")
        self.expression(_IS)
        self._emit(OPERATORS["is same"], 2, first, negated=negated)

    def _match(self, first: Token) -> None:
        negated = self.accept("not")
        if self.peek().key == "not" or _PRECEDENCE.get(self.peek().key) != _MATCH:
            raise self.unexpected("Write IN, BETWEEN or LIKE there, or use IS NOT NULL.")
        key = self.take().key
        if key == "in":
            self.expect("(")
            count = 1 + self._list()
        else:
            self.expression(_MATCH)
            count = 2
            if key == "between":
                self.expect("and")
            if key == "between" or (key in ("like", "ilike") and self.accept("escape")):
                self.expression(_MATCH)
                count = 3
        self._emit(OPERATORS.get(key, FUNCTIONS["regexp_matches"]), count, first, negated=negated != (key == "!~"))

    def _list(self, *separators: str) -> int:
        """Expressions up to a closing parenthesis, and how many there are."""
        self.expression()
        count = 1
        while any(self.accept(separator) for separator in (",", *separators)):
            self.expression()
            count += 1
        self.expect(")")
        return count

    def _operand(self) -> None:
        first = self.peek()
        if self.accept("not"):
            self.expression(_NOT)
            self._emit(OPERATORS["not"], 1, first)
        elif first.key in ("-", "+") and (self.peek(1).kind != "number" or self.peek(2).key == "::"):
            self._constant(literals.number_literal("0"), self.take())
            self.expression(_SIGN)
            self._emit(OPERATORS[first.key], 2, first)
        else:
            self._primary()
            while self.accept("::"):
                self.steps.append(Cast(self._type(), null_on_failure=False))

    def _primary(self) -> None:
        first = self.peek()
        if (value := self._literal()) is not None:
            self._constant(value, first)
        elif self.accept("("):
            self.expression()
            self.expect(")")
        elif self.accept("case"):
            self._case(first)
        elif first.kind == "word" and first.key not in _RESERVED and self.peek(1).key == "(":
            self._call()
        elif first.is_name and first.key not in _RESERVED:
            self._column()
        else:
            raise self.unexpected("Write a column, a value or a function there.")

    def _literal(self) -> Value | None:
        first, second = self.peek(), self.peek(1)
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
        if TYPE_NAMES.get(first.key) in MOMENTS and second.kind == "text":
            kind = TYPE_NAMES[self.take().key]
            return coerced(literals.text_literal(self.take().text), kind)
        if first.key == "interval" and second.kind in ("text", "number"):
            self.take()
            amount = self.take().text
            has_unit = any(character.isalpha() for character in amount)
            return literals.interval_literal(amount if has_unit else f"{amount} {self.take().text}")
        return None

    def _column(self) -> None:
        first = self.take()
        name = first.text
        while self.peek().key == "." and self.peek(1).is_name:
            name += self.take().text + self.take().text
        found = find_column(name, self.names)
        if found is None and first.key == "current_date":
            today = coerced(literals.text_literal(self.today.isoformat()), Kind.DATE)
            self.steps.append(Constant(f"DATE '{self.today}'", replace(today, label=first.text)))
            return
        if found is None:
            remedy = suggestion(name, self.names, "Check its spelling.")
            remedy += " Text goes in 'single quotes'." if first.kind == "name" else ""
            raise self.error(first, f"Unknown column {quoted(name)}", remedy)
        self.steps.append(Column(found))

    def _case(self, first: Token) -> None:
        has_subject = self.peek().key != "when"
        if has_subject:
            self.expression()
        self.expect("when")
        branches = 0
        while not branches or self.accept("when"):
            self.expression()
            self.expect("then")
            self.expression()
            branches += 1
        if self.accept("else"):
            self.expression()
        else:
            self.steps.append(Constant("NULL", literals.NULL))
        self.expect("end")
        self._emit(OPERATORS["case of" if has_subject else "case"], has_subject + 2 * branches + 1, first)

    def _call(self) -> None:
        first = self.take()
        self.expect("(")
        if first.key in ("cast", "try_cast"):
            self.expression()
            self.expect("as")
            self.steps.append(Cast(self._type(), null_on_failure=first.key == "try_cast"))
            self.expect(")")
        elif first.key == "date":
            self.expression()
            self.steps.append(Cast(Type(Kind.DATE), null_on_failure=False))
            self.expect(")")
        elif first.key == "extract":
            unit = self.take()
            self._constant(literals.text_literal(unit.text), unit)
            self.expect("from")
            self._arguments(FUNCTIONS["date_part"], 1 + self._list(), first)
        elif first.key == "position":
            self.expression(_MATCH)
            self.expect("in")
            self.expression()
            self.expect(")")
            self._emit(OPERATORS["position"], 2, first)
        elif function := find_function(first.key):
            separators = ("from", "for") if function.name == "substr" else ()
            self._arguments(function, 0 if self.accept(")") else self._list(*separators), first)
        else:
            raise self.error(first, f"{quoted(first.text)} is not a function", "To change a type, use CAST(… AS …).")

    def _arguments(self, function: Function, count: int, first: Token) -> None:
        if not function.takes(count):
            raise self.error(first, f"Wrong number of arguments for {first.key}()", f"Write {function.signature}.")
        self._emit(function, count, first)

    def _type(self) -> Type:
        if self.peek().key not in TYPE_NAMES:
            raise self.unexpected("Write TEXT, INTEGER, DECIMAL(18, 2), FLOAT, BOOLEAN, DATE, TIMESTAMP or TIME there.")
        first = self.take()
        kind = TYPE_NAMES[first.key]
        if first.key == "double":
            self.accept("precision")
        if kind is Kind.DATETIME and self.accept("with", "time", "zone"):
            return Type(Kind.ZONED)
        if kind is not Kind.DECIMAL or not self.accept("("):
            return Type(kind)
        precision = self._size(1, MAX_DIGITS)
        scale = self._size(0, precision) if self.accept(",") else 0
        self.expect(")")
        return Type(kind, precision, scale)

    def _size(self, lowest: int, highest: int) -> int:
        if self.peek().text not in map(str, range(lowest, highest + 1)):
            raise self.unexpected(f"Write a number from {lowest} to {highest} there.")
        return int(self.take().text)
