"""The formats of plain text: cells between delimiters, or at fixed positions."""

from rowsift.blocks import Source
from rowsift.sources.declaration import TABLE_OPTIONS, Format, SourceFile


def _open_delimited(file: SourceFile) -> list[Source]:
    from rowsift.sources.delimited.source import DelimitedSource

    return [DelimitedSource(file.text, file.options)]


CSV = Format(
    name="csv",
    title="CSV or other delimited text",
    suffixes=(".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"),
    recognises=lambda _: True,
    open=_open_delimited,
    options=("encoding", "delimiter", "quote", "escape", "pad_short_rows", *TABLE_OPTIONS),
    is_text=True,
    header_unit="line",
)

FIXED_WIDTH = Format(
    name="fixed",
    title="fixed-width text",
    suffixes=(".prn", ".fwf"),
    recognises=lambda _: False,  # TRANSITION
    open=_open_delimited,  # TRANSITION
    options=("encoding", "cuts", *TABLE_OPTIONS),
    is_text=True,
    header_unit="line",
)
