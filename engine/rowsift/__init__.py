"""The rowsift engine."""
