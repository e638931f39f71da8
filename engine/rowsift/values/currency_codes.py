"""TRANSITION: import from rowsift.values.vocabulary."""

from rowsift.values.vocabulary import CURRENCY_CODES, CURRENCY_SIGNS

CODES = CURRENCY_CODES  # TRANSITION
SIGNS = CURRENCY_SIGNS  # TRANSITION
