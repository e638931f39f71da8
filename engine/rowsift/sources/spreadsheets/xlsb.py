"""Excel binary workbooks.

calamine reads the values. It drops number formats, and would lay out billions of cells for one in a far corner, so a
first pass over each sheet looks for those. A part is a run of records, each with its type and size before it.
"""

import struct
from collections.abc import Iterator

from rowsift.sources import limits
from rowsift.sources.inputs import Input, reading
from rowsift.sources.sheets.book import Book
from rowsift.sources.sheets.number_formats import BUILT_IN_FORMATS, NumberFormat, parse_number_format
from rowsift.sources.spreadsheets.calamine import Formatting, check_members, check_span, read_with_calamine
from rowsift.sources.xlsx.workbook import Package

_WORKBOOK = "xl/workbook.bin"
_STYLES = "xl/styles.bin"

# Record types.
_ROW = 0
_FILLED_CELLS = frozenset([*range(2, 12), 62])
_NUMBER_FORMAT = 44
_STYLE = 47
_END_OF_CELLS = 146
_SHEET = 156
_START_OF_CELL_STYLES = 617

_NUMBER = struct.Struct("<I")
_COLUMN_AND_STYLE = struct.Struct("<II")
_STYLE_BITS = 0xFFFFFF


def read_xlsb(archive: Input, members: list[str]) -> Book:
    check_members(archive, members)
    package = Package(archive, members)
    targets = {link.id: link.target for link in package.links_from(_WORKBOOK) if link.kind == "worksheet"}
    with reading(archive.name):
        formats = _formats_by_style(package.part(_STYLES))
        parts = {name: targets.get(link_id, "") for link_id, name in _sheets(package.part(_WORKBOOK))}

    def scan(sheet_name: str) -> Formatting:
        return _scan_sheet(package.part(parts[sheet_name]), formats, archive.name)

    return read_with_calamine(archive, "xlsb", scan)


def _sheets(workbook: Input | None) -> Iterator[tuple[str, str]]:
    """Each sheet's link to its part, and its name."""
    for record_type, content in _records(workbook):
        if record_type == _SHEET:
            link_id, end = _string_at(content, 8)
            yield link_id, _string_at(content, end)[0]


def _formats_by_style(styles: Input | None) -> dict[int, NumberFormat]:
    """The cell styles whose formats pad a code or name a currency. calamine knows dates by itself."""
    codes = dict(BUILT_IN_FORMATS)
    cell_formats: list[NumberFormat] = []
    for record_type, content in _records(styles):
        if record_type == _NUMBER_FORMAT:
            codes[int.from_bytes(content[:2], "little")] = _string_at(content, 2)[0]
        elif record_type == _START_OF_CELL_STYLES:
            # The styles before it are named ones, which cells do not refer to.
            cell_formats.clear()
        elif record_type == _STYLE:
            cell_formats.append(parse_number_format(codes.get(int.from_bytes(content[2:4], "little"), "")))
    return {style: found for style, found in enumerate(cell_formats) if found.masks or found.currency}


def _scan_sheet(part: Input | None, formats: dict[int, NumberFormat], path: str) -> Formatting:
    formatting = Formatting()
    line = 0
    last_filled_line = 0
    width = 0
    for record_type, content in _records(part):
        if record_type == _ROW:
            line = _NUMBER.unpack_from(content)[0] + 1
        elif record_type in _FILLED_CELLS:
            column, style = _COLUMN_AND_STYLE.unpack_from(content)
            if line < last_filled_line:
                raise ValueError(f"row {line} is out of order")
            last_filled_line = line
            width = max(width, column + 1)
            if style & _STYLE_BITS in formats:
                formatting.formats[line, column] = formats[style & _STYLE_BITS]
        elif record_type == _END_OF_CELLS:
            check_span(last_filled_line, width, path)
            return formatting
    raise ValueError("a sheet has no end")


def _records(part: Input | None) -> Iterator[tuple[int, bytes]]:
    """The type and content of each record."""
    if part is None:
        return
    with part.open() as stream:
        data = b"".join(iter(lambda: stream.read(limits.BLOCK_BYTES), b""))
    position = 0
    while position < len(data):
        record_type, position = _varying_number_at(data, position)
        size, position = _varying_number_at(data, position)
        yield record_type, data[position : position + size]
        position += size


def _varying_number_at(data: bytes, position: int) -> tuple[int, int]:
    """A number of up to four bytes, and the position after it. Each has seven bits, and an eighth if more follow."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte = data[position]
        position += 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number, position


def _string_at(content: bytes, position: int) -> tuple[str, int]:
    """A string that comes after its length, and the position after it."""
    start = position + _NUMBER.size
    end = start + 2 * _NUMBER.unpack_from(content, position)[0]
    return content[start:end].decode("utf-16-le", "replace"), end
