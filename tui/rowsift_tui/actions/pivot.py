"""Grouping and pivoting."""
