"""The workbench application."""
