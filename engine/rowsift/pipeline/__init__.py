"""Runs a profile over the sources, and delivers the rows. Start at `runner`."""
