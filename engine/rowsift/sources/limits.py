"""How much is read at a time, and how much is too much. Use as `limits.NAME`, so that tests can shrink them."""

from rowsift.errors import RowsiftError

BLOCK_BYTES = 18 << 20
FIRST_BLOCK_BYTES = 256 << 10
# Delimited text is split at most this much at a time. That takes less memory, and an irregular line slows less.
CHUNK_BYTES = 9 << 20
# Less than this is not worth the import of NumPy.
BULK_BYTES = 512 << 10
# Steps that follow one another take this much at a time, which stays in the processor's cache.
PIECE_BYTES = 384 << 10
# Short records in a wide table take far more room as cells than as bytes.
BLOCK_CELLS = 20_000_000

# Detection sees only the start of a source, so a large file opens as fast as a small one.
SAMPLE_BYTES = 128 << 10
SAMPLE_ROWS = 500
# Up to this size, splitting a file in Python is quicker than finding its table afresh.
SMALL_FILE_BYTES = 32 << 10

RECORD_BYTES = 64 << 20
COLUMNS = 20_000
JSON_DEPTH = 100
# Past UNPACKED_BYTES, packed data may grow by UNPACKED_RATIO at most.
UNPACKED_BYTES = 256 << 20
UNPACKED_RATIO = 500


def first_block_bytes() -> int:
    return min(FIRST_BLOCK_BYTES, BLOCK_BYTES)


def block_rows(columns: int) -> int:
    """For sources that come in rows rather than bytes."""
    return max(1, BLOCK_BYTES // (12 * max(columns, 8)))


def check_record_size(size: int, path: str) -> None:
    if size > RECORD_BYTES:
        raise RowsiftError(
            f"{path} has a record larger than the limit of {RECORD_BYTES >> 20} MB",
            "Check that it is a table, and that its format is the one detected.",
        )


def check_columns(count: int, path: str) -> None:
    if count > COLUMNS:
        raise RowsiftError(
            f"{path} has more than the limit of {COLUMNS:,} columns",
            "Export fewer columns, or check --delimiter or --records.",
        )


def check_depth(depth: int, path: str) -> None:
    if depth > JSON_DEPTH:
        raise RowsiftError(f"{path} is nested deeper than the limit of {JSON_DEPTH} levels", "Flatten it first.")


def check_unpacked(unpacked: int, packed: int, path: str) -> None:
    if unpacked > max(UNPACKED_BYTES, packed * UNPACKED_RATIO):
        raise RowsiftError(
            f"{path} unpacks to more than the limit of {UNPACKED_RATIO} times its size",
            "If you trust it, unpack it yourself and open the result.",
        )
