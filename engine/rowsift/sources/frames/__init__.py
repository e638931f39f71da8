"""Tables of typed columns: frames from Python, and the batches of a Parquet file."""

from rowsift.sources.frames.source import FrameSource, frame_source, is_frame

__all__ = ["FrameSource", "frame_source", "is_frame"]
