"""Comparing the table with another week's."""
