"""What a single cell is taken for, and its amount."""

from decimal import Decimal

import pytest

from rowsift.values.cells import CellKind, decimal_mark_of, kind_of, read_amount

CELLS_BY_KIND = {
    CellKind.EMPTY: ["", "  "],
    CellKind.NULL_WORD: ["N/A", "-", "..", ":", "null", "TBD", "0000-00-00"],
    CellKind.ERROR: ["#N/A", "#DIV/0!", "#WERT!", "#######"],
    CellKind.NUMBER: ["42", " 007 ", "-1.5", "1.234,5", "1 234", "12%", "(5.00)", "5.00-", "1.2e3", "１２", "20260131"],
    CellKind.AMOUNT: ["₪ 5", "$1,234.50", "5,00 €", "USD 5", "12 zł", "R 5.00", "5.00 CR", "$ -", "Fr. 12.-"],
    CellKind.DATE: ["Jan 4th, 2026", "2026-01-31", "31.01.26", "31. Januar 2026", "2026年1月31日", "Sat 31 Jan 2026"],
    CellKind.DATETIME: ["2026-01-31T08:05:00Z", "1/31/2026 8:05 PM", "Sat Jan 31 08:05:00 UTC 2026"],
    CellKind.TIME: ["8:05", "20:05:30.25", "8pm"],
    CellKind.PERIOD: ["2026-01", "Jan 2026", "Jan-26", "4 Jan", "Q1 2026", "2025/26", "31/01"],
    CellKind.TEXT: ["Name", "R5", "£000", "Room 12", "5 kg", "1,2,3", "2026-02-30", "5 LED 20", "a@b.org", "9" * 71],
}


@pytest.mark.parametrize("kind", CELLS_BY_KIND)
def test_kinds(kind):
    cells = CELLS_BY_KIND[kind]
    assert {cell: kind_of(cell) for cell in cells} == dict.fromkeys(cells, kind)


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("₪ 1,234.50", ",", "1234.50"),
        ("1,234", ".", "1234"),
        ("1,234", ",", "1.234"),
        ("(€5,25)", ".", "-5.25"),
        ("12.5%", ".", "0.125"),
        ("Rs.500", ".", "500"),
        ("$ -", ".", "0"),
    ],
)
def test_amounts_are_exact(cell, mark, value):
    assert read_amount(cell, mark).value == Decimal(value)


def test_the_decimal_mark_is_what_most_numbers_show():
    assert decimal_mark_of(["1,5", "2,25", "3.5", "1.234", "x"]) == ","
    assert decimal_mark_of(["1,234", "7"]) is None
