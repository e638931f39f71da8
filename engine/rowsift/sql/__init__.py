"""SQL: expressions that see one row, and queries that see whole tables."""

from rowsift.sql.expression import Evaluated, Expression, parse_expression
from rowsift.sql.functions import FUNCTIONS, Function

__all__ = ["FUNCTIONS", "Evaluated", "Expression", "Function", "parse_expression"]
