"""Makes files of each format for the tests."""

import io
import struct
import zipfile

import xlsxwriter
import xlwt


def workbook(fill, **options):
    """The bytes of the xlsx workbook that `fill` writes."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        fill(book)
    return file.getvalue()


def workbook_of(sheets, hidden=()):
    """An xlsx workbook with these rows on each sheet, by name."""

    def fill(book):
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()

    return workbook(fill)


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xls(fill):
    """The bytes of the Excel 97 workbook that `fill` writes."""
    book = xlwt.Workbook()
    fill(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def ods_parts(rows):
    """The parts of an OpenDocument spreadsheet with one sheet, whose rows are given as XML."""
    names = ("office", "table", "text")
    namespaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    sheet = f'<table:table table:name="Sales">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {namespaces}>{body}</office:document-content>",
    }


def _xlsb_record(record_type, content=b""):
    def varying(number):
        return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80, number >> 7])

    return varying(record_type) + varying(len(content)) + content


def _xlsb_string(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def _one_link(kind, target):
    link_type = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
    return f'<Relationships><Relationship Id="rId1" Type="{link_type}" Target="{target}"/></Relationships>'


def xlsb_parts(rows, formats=()):
    """The parts of a binary workbook with one sheet.

    `rows` has the cells of each row by its number from 0. A cell is text, or a number and the position of its format.
    """
    cells = b""
    for row, values in rows.items():
        cells += _xlsb_record(0, struct.pack("<I13x", row))
        for column, value in enumerate(values):
            if isinstance(value, str):
                cells += _xlsb_record(6, struct.pack("<II", column, 0) + _xlsb_string(value))
            else:
                cells += _xlsb_record(5, struct.pack("<IId", column, value[1], value[0]))
    dimensions = _xlsb_record(148, struct.pack("<4I", 0, max(rows), 0, max(map(len, rows.values())) - 1))
    numbered = list(enumerate(formats, 164))
    styles = _xlsb_record(615, struct.pack("<I", len(formats)))
    styles += b"".join(_xlsb_record(44, struct.pack("<H", key) + _xlsb_string(code)) for key, code in numbered)
    styles += _xlsb_record(617, struct.pack("<I", len(formats)))
    styles += b"".join(_xlsb_record(47, struct.pack("<HH12x", 0, key)) for key, _ in numbered)
    sheet_entry = _xlsb_record(156, struct.pack("<II", 0, 1) + _xlsb_string("rId1") + _xlsb_string("Sales"))
    return {
        "_rels/.rels": _one_link("officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": sheet_entry + _xlsb_record(144) + _xlsb_record(157) + _xlsb_record(132),
        "xl/_rels/workbook.bin.rels": _one_link("worksheet", "worksheets/sheet1.bin"),
        "xl/styles.bin": styles,
        "xl/worksheets/sheet1.bin": dimensions + _xlsb_record(145) + cells + _xlsb_record(146) + _xlsb_record(130),
    }


def dbf(fields, records, code_page=0, version=3):
    """A dBase table. A field is its name, type, length and perhaps flags. A record is its bytes, with its mark."""
    record_size = 1 + sum(field[2] for field in fields)
    header = struct.pack(
        "<4BIHH17xB2x", version, 126, 4, 14, len(records), 33 + 32 * len(fields), record_size, code_page
    )
    for name, field_type, length, *flags in fields:
        header += struct.pack("<11sc4xBxB13x", name.encode(), field_type.encode(), length, sum(flags))
    return header + b"\r" + b"".join(records) + b"\x1a"
