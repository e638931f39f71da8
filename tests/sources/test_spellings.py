"""Unusual delimiters, quotes and encodings in otherwise plain tables."""

import pytest

from rowsift.sources import READ_OPTIONS
from rowsift.sources.delimited.dialect import Dialect


def test_a_detected_delimiter_can_be_typed_as_it_is_shown(read):
    text = "Full name   City\nAnn Lee     New York\nBo          Rome\n"
    setting = READ_OPTIONS["delimiter"]
    table = read(text)
    assert setting.show(table.info.delimiter) == "aligned"
    assert read(text, delimiter=setting.parse("aligned")) == table


@pytest.mark.parametrize(("delimiter", "width"), [("||", 3), (",", 1200)])
def test_long_delimiters_and_wide_tables_are_split_in_bulk(read, block_bytes, monkeypatch, delimiter, width):
    block_bytes(40 * width)
    names = [f"n{position}" for position in range(width)]
    cells = [f"a{delimiter}\nb", *["1"] * (width - 1)]
    spell = Dialect(delimiter).spell
    source = read(f"{spell(names)}\n" + f"{spell(cells)}\n" * 200).source

    calls = []
    split = Dialect.split
    monkeypatch.setattr(Dialect, "split", lambda *args: calls.append(1) or split(*args))
    assert [list(row) for block in source.blocks() for row in zip(*block.cells, strict=True)] == [cells] * 200
    assert len(calls) < 50


def test_one_bad_quote_is_damage_and_not_a_dialect(read):
    assert read('id,k\n1,a\n2,"say "hi" now"\n3,b\n').broken == {3: "bad quote"}


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("cp1252", ["£1200.50", "£3.20", "£45.00"]),
        ("cp1252", ["Nestlé", "…", "£000s", "Children’s"]),
        ("cp1251", ["Дата", "Сумма"]),
        ("cp1253", ["Ημερομηνία", "Ποσό"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk", "Płatność"]),
        ("gb18030", ["交易时间", "金额", "交易对方"]),
    ],
)
def test_a_few_accented_cells_name_the_encoding(read, encoding, cells):
    text = "id,k\n" + "".join(f"1,{cell}\n" for cell in cells)
    assert [cell for _, cell in read(text.encode(encoding)).rows] == cells
