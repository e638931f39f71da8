"""The Parquet format."""

import re

from rowsift.blocks import Source
from rowsift.sources.declaration import SourceFile, SourceFormat

# A CSV header could start with these letters, but not with a control character after them. PARE marks encryption.
_START = re.compile(rb"PAR1[\x00-\x1f]|PARE.{0,3}\x00", re.DOTALL)


def _open(file: SourceFile) -> list[Source]:
    from rowsift.sources.parquet.source import ParquetSource

    return [ParquetSource(file.seekable)]


PARQUET = SourceFormat(
    name="parquet",
    title="a Parquet file",
    suffixes=(".parquet",),
    recognises=lambda file: _START.match(file.head) is not None,
    open=_open,
    may_hold_json=True,
)
