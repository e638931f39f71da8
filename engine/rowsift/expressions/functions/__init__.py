"""The functions and operators of row expressions. Importing a module declares what is in it."""

from rowsift.expressions.functions import dates, logic, numbers, patterns, text
from rowsift.expressions.functions.declaration import FUNCTIONS, OPERATORS, Function, find_function

__all__ = ["FUNCTIONS", "OPERATORS", "Function", "dates", "find_function", "logic", "numbers", "patterns", "text"]
