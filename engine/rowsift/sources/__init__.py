"""From the names a user gives to blocks of text cells."""

from rowsift.sources.frames import frame_source
from rowsift.sources.opening import check_unchanged, open_sources, sources_from_file
from rowsift.sources.own_exports import remember_export
from rowsift.sources.read_options import READ_OPTIONS

__all__ = ["READ_OPTIONS", "check_unchanged", "frame_source", "open_sources", "remember_export", "sources_from_file"]
