"""Changing a column in place."""
