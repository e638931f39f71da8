"""Every source format. To add one, declare a `Format` beside its reader and list it here."""

import re

from rowsift.blocks import Source
from rowsift.sources.declaration import Format, SourceFile
from rowsift.sources.delimited.declaration import CSV, FIXED_WIDTH
from rowsift.sources.json.declaration import JSON, JSON_LINES
from rowsift.sources.xlsx.declaration import XLSX


def _open_parquet(file: SourceFile) -> list[Source]:  # TRANSITION
    from rowsift.sources.frames import parquet_source

    return [parquet_source(file.origin)]


PARQUET = Format(  # TRANSITION
    name="parquet",
    title="a Parquet file",
    suffixes=(".parquet",),
    recognises=lambda file: re.match(rb"PAR1[\x00-\x1f]", file.head) is not None,
    open=_open_parquet,
    may_hold_json=True,
)

# The first to recognise a file reads it. CSV takes any text, so it comes last.
FORMATS = (XLSX, PARQUET, JSON, JSON_LINES, FIXED_WIDTH, CSV)

# A table handed over from Python is no file, so it is neither recognised nor opened.
FRAME = Format("frame", "a data frame", (), recognises=lambda _: False, open=lambda _: [], may_hold_json=True)

_BY_NAME = {declaration.name: declaration for declaration in (*FORMATS, FRAME)}


def format_named(name: str) -> Format:
    return _BY_NAME[name]
