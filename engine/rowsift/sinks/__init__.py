"""Where rows go: files, databases and standard output."""

from rowsift.sinks.base import Sink
from rowsift.sinks.destination import FORMATS, IF_EXISTS, Destination, OutputFormat
from rowsift.sinks.opening import open_sink, write_batches, write_frame

__all__ = ["FORMATS", "IF_EXISTS", "Destination", "OutputFormat", "Sink", "open_sink", "write_batches", "write_frame"]
