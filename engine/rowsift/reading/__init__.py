"""From the names a user gives to blocks of text cells."""

from rowsift.reading.frames import frame_source
from rowsift.reading.opening import open_sources
from rowsift.reading.options import READ_OPTIONS

__all__ = ["READ_OPTIONS", "frame_source", "open_sources"]
