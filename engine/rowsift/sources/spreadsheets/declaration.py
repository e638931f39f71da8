"""The xls, xlsb and ods formats."""

import re

from rowsift.blocks import Source
from rowsift.sources.declaration import TABLE_OPTIONS, SourceFile, SourceFormat

# Excel 5 and later put the workbook in a compound file. Before that, a file began with its first record.
_XLS_START = re.compile(rb"\xd0\xcf\x11\xe0|\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00..[\x05\x10]\x00", re.DOTALL)


def _open_xls(file: SourceFile) -> list[Source]:
    from rowsift.sources.sheets.opening import open_sheets
    from rowsift.sources.spreadsheets.xls import read_xls

    return open_sheets(read_xls(file.seekable), file.options)


def _open_xlsb(file: SourceFile) -> list[Source]:
    from rowsift.sources.sheets.opening import open_sheets
    from rowsift.sources.spreadsheets.xlsb import read_xlsb

    return open_sheets(read_xlsb(file.seekable, file.zip_members), file.options)


def _open_ods(file: SourceFile) -> list[Source]:
    from rowsift.sources.sheets.opening import open_sheets
    from rowsift.sources.spreadsheets.ods import read_ods

    return open_sheets(read_ods(file.seekable, file.zip_members), file.options)


XLS = SourceFormat(
    name="xls",
    title="an Excel 97-2003 workbook",
    suffixes=(".xls",),
    recognises=lambda file: _XLS_START.match(file.head) is not None,
    open=_open_xls,
    options=("sheet", *TABLE_OPTIONS),
    header_unit="row",
)

XLSB = SourceFormat(
    name="xlsb",
    title="an Excel binary workbook",
    suffixes=(".xlsb",),
    recognises=lambda file: "xl/workbook.bin" in file.zip_members,
    open=_open_xlsb,
    options=("sheet", *TABLE_OPTIONS),
    header_unit="row",
)

ODS = SourceFormat(
    name="ods",
    title="an OpenDocument spreadsheet",
    suffixes=(".ods",),
    recognises=lambda file: "mimetype" in file.zip_members and "content.xml" in file.zip_members,
    open=_open_ods,
    options=("sheet", *TABLE_OPTIONS),
    header_unit="row",
)
