import struct

import pytest

from rowsift.errors import RowsiftError
from tests.formats.writers import dbf

FIELDS = [("TOWN", "C", 6), ("AREA", "N", 21), ("FOUNDED", "D", 8), ("PORT", "L", 1)]
RECORDS = [
    b" K\x94ln  123456789012345678.1020260414T",
    b"*Gone                      1        ?",
    b" Brill *********************20261399n",
]
DOS_WESTERN = 2


@pytest.mark.parametrize("size", [5, 1 << 20])
def test_values_keep_their_digits_and_deleted_records_are_skipped(read, block_bytes, size):
    block_bytes(size)
    table = read(dbf(FIELDS, RECORDS, DOS_WESTERN), "towns.dbf")
    assert table.names == ["TOWN", "AREA", "FOUNDED", "PORT"]
    assert table.rows == [
        ["Köln", "123456789012345678.10", "2026-04-14", "true"],
        ["Brill", None, "2026-13-99", "false"],
    ]
    assert table.lines == [1, 3]
    assert table.skipped == 1


def test_the_encoding_can_be_stated_beside_the_table_or_set(read, tmp_path):
    content = dbf([("TOWN", "C", 4)], [b" " + "Омск".encode("cp1251"), b" Bath"])
    assert read(content, "towns.dbf", encoding="utf-8").broken == {1: "bad encoding"}
    (tmp_path / "towns.cpg").write_text("1251\n")
    assert read(content, "towns.dbf").rows == [["Омск"], ["Bath"]]


def test_foxpro_nulls_are_not_zeros(read):
    fields = [("N", "I", 4, 2), ("PRICE", "Y", 8), ("_NullFlags", "0", 1)]
    records = [b" " + struct.pack("<iqB", 0, 15_000, flags) for flags in (0, 1)]
    assert read(dbf(fields, records, version=0x30)).rows == [["0", "1.5"], [None, "1.5"]]


def test_memos_are_read_from_the_file_beside_the_table(read, tmp_path):
    content = dbf([("NOTE", "M", 10)], [b"          1"], DOS_WESTERN, version=0x83)
    with pytest.raises(RowsiftError, match=r"\.dbt or \.fpt"):
        read(content, "notes.dbf")
    (tmp_path / "notes.dbt").write_bytes(bytes(512) + b"K\x94ln\x1a\x1a")
    assert read(content, "notes.dbf").rows == [["Köln"]]


def test_a_table_with_no_records_keeps_its_names(read):
    assert read(dbf(FIELDS, [])).names == ["TOWN", "AREA", "FOUNDED", "PORT"]


@pytest.mark.parametrize("content", [dbf(FIELDS, RECORDS)[:-9], dbf(FIELDS, RECORDS[:1])[:-1] + RECORDS[2]])
def test_a_table_with_fewer_or_more_records_than_it_says_is_refused(read, content):
    with pytest.raises(RowsiftError, match="it has 2 records, and should have"):
        read(content)
