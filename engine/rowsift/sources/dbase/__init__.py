"""Reads dBase and FoxPro tables."""
