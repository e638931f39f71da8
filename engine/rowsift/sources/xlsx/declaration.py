"""The xlsx format."""

from rowsift.blocks import Source
from rowsift.sources.declaration import TABLE_OPTIONS, SourceFile, SourceFormat


def _is_xlsx(file: SourceFile) -> bool:
    members = file.zip_members
    is_office_file = "[Content_Types].xml" in members or "xl/workbook.xml" in members
    return is_office_file and "xl/workbook.bin" not in members


def _open(file: SourceFile) -> list[Source]:
    from rowsift.sources.sheets.opening import open_sheets
    from rowsift.sources.xlsx.workbook import read_workbook

    return open_sheets(read_workbook(file.seekable, file.zip_members), file.options)


XLSX = SourceFormat(
    name="xlsx",
    title="an xlsx workbook",
    suffixes=(".xlsx", ".xlsm"),
    recognises=_is_xlsx,
    open=_open,
    options=("sheet", *TABLE_OPTIONS),
    header_unit="row",
)
