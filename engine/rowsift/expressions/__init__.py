"""Row expressions: the exact SQL that sees one row at a time."""

from rowsift.expressions.completion import Completion, Completions, complete, signature_help
from rowsift.expressions.expression import Evaluated, Expression, parse_expression
from rowsift.expressions.functions import FUNCTIONS, Function

__all__ = [
    "FUNCTIONS",
    "Completion",
    "Completions",
    "Evaluated",
    "Expression",
    "Function",
    "complete",
    "parse_expression",
    "signature_help",
]
