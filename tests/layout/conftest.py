"""The layout is tested through the readers, with their fixtures."""

from tests.sources.conftest import block_bytes, read, read_source

__all__ = ["block_bytes", "read", "read_source"]
