"""Filtering without SQL."""
