from tests.sources.conftest import block_bytes, read, read_source  # noqa: F401
