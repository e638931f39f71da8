"""SQL: expressions that see one row, and queries that see whole tables."""

from rowsift.expressions.expression import Evaluated, Expression, parse_expression
from rowsift.expressions.functions import FUNCTIONS, Function
from rowsift.queries.guard import QUERY_FUNCTIONS, check_query, columns_used
from rowsift.queries.running import Background, run_query

__all__ = [
    "FUNCTIONS",
    "QUERY_FUNCTIONS",
    "Background",
    "Evaluated",
    "Expression",
    "Function",
    "check_query",
    "columns_used",
    "parse_expression",
    "run_query",
]
