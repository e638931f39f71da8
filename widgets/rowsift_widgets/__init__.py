"""Widgets of the workbench: values in, messages out."""
