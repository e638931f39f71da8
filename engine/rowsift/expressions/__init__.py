"""Row expressions: the exact SQL that sees one row at a time."""

from rowsift.expressions.completion import Completion, Completions, complete, signature_help
from rowsift.expressions.expression import Evaluated, Expression, parse_expression
from rowsift.expressions.functions import FUNCTIONS, Function
from rowsift.queries import Background, check_query, columns_used, run_query  # TRANSITION

__all__ = [
    "FUNCTIONS",
    "Background",
    "Completion",
    "Completions",
    "Evaluated",
    "Expression",
    "Function",
    "check_query",
    "columns_used",
    "complete",
    "parse_expression",
    "run_query",
    "signature_help",
]
