"""TRANSITION: import from rowsift.values.hints."""

from rowsift.values.hints import LABELS, hints

__all__ = ["LABELS", "hints"]
