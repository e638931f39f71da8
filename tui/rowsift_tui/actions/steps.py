"""Reshaping the table."""
