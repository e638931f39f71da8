"""Tables of typed columns: frames from Python, and the batches of a Parquet file."""

from typing import Any

from rowsift.sources.frames.source import FrameSource, frame_source, is_frame

__all__ = ["FrameSource", "frame_source", "is_frame"]


def parquet_source(origin: Any) -> Any:  # TRANSITION
    from rowsift.sources.parquet import ParquetSource

    return ParquetSource(origin)
