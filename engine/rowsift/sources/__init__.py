"""From the names a user gives to blocks of text cells."""

from rowsift.sources.frames import frame_source
from rowsift.sources.opening import open_sources
from rowsift.sources.read_options import READ_OPTIONS

__all__ = ["READ_OPTIONS", "frame_source", "open_sources"]
