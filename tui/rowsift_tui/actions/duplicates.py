"""Reviewing likely duplicates."""
