"""`[[table_checks]]`: conditions on sums, counts and the like of the clean rows."""

import re
from decimal import Decimal

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.pipeline.findings import TableProblem, table_outcome
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.tables import Tables
from rowsift.profile import Check
from rowsift.profile.parsing import error_context
from rowsift.wording import printable, quoted

_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_INNERMOST_PARENTHESES = re.compile(r"\([^()]*\)")
_COMPARISON = re.compile(r"(?is)(.+?)(?:<>|!=|<=|>=|==|[<>=])(.+)")
_BETWEEN = re.compile(r"(?is)(.+?)(?:\bNOT\s+)?\bBETWEEN\b(.+?)\bAND\b(.+)")
_NOT_A_FIGURE = re.compile(r"(?i)\b(?:AND|OR|NOT|CASE|BETWEEN)\b|[<>=]")


class _Figure(Struct, frozen=True):
    """One side of a comparison, and what it came to."""

    sql: str
    value: object

    @property
    def number(self) -> Decimal | None:
        is_number = isinstance(self.value, int | float | Decimal) and not isinstance(self.value, bool)
        return Decimal(str(self.value)) if is_number else None

    @property
    def is_written_out(self) -> bool:
        return "(" not in self.sql

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.sql} is empty"
        return f"{self.sql} is {self.value if self.number is None else format(self.number, ',f')}"


class TableChecks:
    """Keeps the columns of the clean rows that the checks name, and runs the checks once all have come."""

    def __init__(self, checks: tuple[Check, ...]) -> None:
        self._checks = [check for check in checks if check.on_fail != "off"]
        self._tables = Tables([_query([check.expr]) for check in self._checks])

    def add(self, plan: Plan, result: BlockResult) -> None:
        if self._checks:
            self._tables.add(plan, result)

    def problems(self) -> list[TableProblem]:
        problems = []
        for check in self._checks:
            with error_context(f"table check {quoted(check.expr)}"):
                if not self._passes(check):
                    message = printable(f"The table fails {check.expr}{self._figures(check)}")
                    if check.message:
                        message = f"{printable(check.message)}. {message}"
                    problems.append(
                        TableProblem(None, "table_check", table_outcome(check.on_fail), check.problem, message)
                    )
        return problems

    def _passes(self, check: Check) -> bool:
        """Unknown fails, since it comes of a sum over no rows."""
        answer = self._tables.query(_query([check.expr]))
        value = answer.item(0, 0)
        if value is not None and not isinstance(value, bool):
            raise RowsiftError("it gives a value, not true or false", "Compare it, as in sum(qty) > 0.")
        return bool(value)

    def _figures(self, check: Check) -> str:
        """Return what the sides of a comparison came to, and how far apart they are."""
        sides = _compared_sides(check.expr)
        if not sides:
            return ""
        values = self._tables.query(_query(sides)).row(0)
        left, *others = [_Figure(sql, value) for sql, value in zip(sides, values, strict=False)]
        words = ": " + " and ".join(str(figure) for figure in (left, *others) if not figure.is_written_out)
        numbers = [figure.number for figure in others if figure.number is not None]
        if left.number is None or not numbers:
            return words
        difference = min(abs(left.number - number) for number in numbers)
        return f"{words}, a difference of {difference:,f}"


def _query(expressions: list[str]) -> str:
    """The count makes it a query of one row, so that a condition on single rows is refused."""
    selected = ", ".join(f"(\n{expression}\n) AS figure_{number}" for number, expression in enumerate(expressions))
    return f"SELECT {selected}, count(*) AS row_count FROM clean"


def _compared_sides(sql: str) -> list[str]:
    """Return the two sides of a comparison, or the three of a BETWEEN. Any other condition has none."""
    outline = _QUOTED.sub(lambda found: "_" * len(found[0]), sql)
    while _INNERMOST_PARENTHESES.search(outline):
        outline = _INNERMOST_PARENTHESES.sub(lambda found: "_" * len(found[0]), outline)
    match = _BETWEEN.fullmatch(outline) or _COMPARISON.fullmatch(outline)
    if not match or any(_NOT_A_FIGURE.search(side) for side in match.groups()):
        return []
    return [sql[match.start(group) : match.end(group)].strip() for group in range(1, len(match.groups()) + 1)]
