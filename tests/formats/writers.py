"""Makes files of each format for the tests."""

import io

import xlsxwriter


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
