"""Bringing columns from another table."""
