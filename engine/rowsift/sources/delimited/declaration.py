"""The formats of plain text: cells between delimiters, or at fixed positions."""

from rowsift.blocks import Source
from rowsift.sources.declaration import TABLE_OPTIONS, SourceFile, SourceFormat


def _open_delimited(file: SourceFile) -> list[Source]:
    from rowsift.sources.delimited.sequels import as_sequel
    from rowsift.sources.delimited.source import DelimitedSource

    sequel = as_sequel(file)
    return [DelimitedSource(file) if sequel is None else sequel]


def _is_fixed_width(file: SourceFile) -> bool:
    options = file.options
    if "cuts" in options.typed_keys:
        return True
    has_gaps = file.text_head.count(b"  ") >= file.text_head.count(b"\n") // 2 + 1
    if options.cuts is None and (options.delimiter is not None or not has_gaps):
        return False
    from rowsift.sources.delimited.fixed_width import is_fixed_width

    return is_fixed_width(file)


def _open_fixed_width(file: SourceFile) -> list[Source]:
    from rowsift.sources.delimited.fixed_width import FixedWidthSource

    return [FixedWidthSource(file)]


CSV = SourceFormat(
    name="csv",
    title="CSV or other delimited text",
    suffixes=(".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"),
    recognises=lambda _: True,
    open=_open_delimited,
    options=("encoding", "delimiter", "quote", "escape", "pad_short_rows", "join_extra_cells", *TABLE_OPTIONS),
    is_text=True,
    header_unit="line",
)

FIXED_WIDTH = SourceFormat(
    name="fixed",
    title="fixed-width text",
    suffixes=(".prn", ".fwf"),
    recognises=_is_fixed_width,
    open=_open_fixed_width,
    options=("encoding", "cuts", *TABLE_OPTIONS),
    is_text=True,
    header_unit="line",
)
