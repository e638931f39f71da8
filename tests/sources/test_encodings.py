"""Text is read in its own encoding, and damage costs only the record that holds it."""

import json
from pathlib import Path

import pytest

from rowsift.sources import open_sources

ACCENTED = ["Müller", "José", "Zoë", "François"]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((name, "Zoë 東京") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")),
        ("cp1252", "Besançon café crème à 5 €"),
        ("cp1252", "Müller Straße"),
        ("cp1252", "£5"),
        ("cp1252", "José"),
        ("utf-16-le", "Оплата товаров и услуг в магазине"),
        ("cp1251", "Оплата товаров и услуг в магазине"),
        ("cp932", "東京都の銀行口座への振込です"),
    ],
)
def test_encodings(read, block_bytes, encoding, word):
    block_bytes(33)
    assert read(f"id,name\n1,plain\n2,{word}\n".encode(encoding)).rows == [["1", "plain"], ["2", word]]


def test_the_first_accent_comes_late():
    Path("in.csv").write_bytes(("id,name\n" + "1,plain\n" * 400_000 + "2,café crème\n").encode("cp1252"))
    *_, block = open_sources(["in.csv"], {})[0].blocks()
    assert block.cells[1][-1] == "café crème"
    assert block.source.learned[-1] == ("encoding", "cp1252")


def test_one_bad_line_in_utf8_costs_only_that_line(read):
    table = read(b"id,k\n1,bad \xff\n" + "2,é\n3,\ufffd\n".encode())
    assert table.rows == [["2", "é"], ["3", "\ufffd"]]
    assert table.broken == {2: "bad encoding"}


@pytest.mark.parametrize(("damaged", "plain"), [(1, 30_000), (1100, 15_000)])
def test_early_damage_never_changes_how_later_utf8_is_read(read, damaged, plain):
    start = "id,name\n" + "0,Renée Holt\n" * damaged + "1,Jon Reed\n" * plain
    table = read(start.encode("cp1252") + "".join(f"2,{name}\n" for name in ACCENTED).encode())
    assert [name for _, name in table.rows[-4:]] == ACCENTED
    assert len(table.broken) == damaged


def test_a_run_of_zeros_does_not_make_utf8_another_encoding(read):
    table = read(b"id,k\n1," + bytes(300) + "\n2,é\n".encode())
    assert table.rows[-1] == ["2", "é"]


def test_an_order_mark_before_another_encoding_is_no_part_of_the_header(read):
    table = read(b"\xef\xbb\xbf" + "id,name\n1,Müller Straße\n2,Bäckerei\n".encode("cp1252"))
    assert table.names == ["id", "name"]
    assert table.rows == [["1", "Müller Straße"], ["2", "Bäckerei"]]


@pytest.mark.parametrize(
    ("real", "named"), [("utf-8-sig", "cp1252"), ("utf-8", "cp1252"), ("utf-16", "utf-8"), ("utf-16-le", "utf-16")]
)
def test_a_remembered_encoding_gives_way_to_the_evident_one(read, real, named):
    assert read("id,name\n1,José\n".encode(real), encoding=named).rows == [["1", "José"]]


def test_a_typed_encoding_is_obeyed(read_source):
    Path("in.csv").write_bytes("id,sex\n1,女\n".encode("gbk"))
    (source,) = open_sources(["in.csv"], {"encoding": "gbk"}, typed_keys=frozenset(["encoding"]))
    assert read_source(source).rows == [["1", "女"]]


def test_many_amounts_in_pounds_are_no_other_script(read):
    amounts = [f"£{number * 37}.{number % 90 + 10}" for number in range(600)]
    text = "k,amount\n" + "".join(f"a,{amount}\n" for amount in amounts)
    assert [cell for _, cell in read(text.encode("cp1252")).rows] == amounts


@pytest.mark.parametrize("padding", ["", " ", "  "])
def test_one_long_line_of_utf8_is_not_judged_by_where_it_is_cut(read, padding):
    text = padding + json.dumps([{"t": "東京都の天気" * 500}] * 200, ensure_ascii=False)
    assert {cell for [cell] in read(text, "in.json").rows} == {"東京都の天気" * 500}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Café Nero"]),
        ("cp1252", ["CAFÉ NERO"]),
        ("cp1252", ["Rent – March"]),
        ("cp1252", ["Muñoz", "España", "Peña"]),
        ("cp1252", ["Søren", "Århus", "Næstved"]),
        ("cp1252", ["Hélène", "Crème fraîche", "Thérèse"]),
        ("cp1250", ["Dvořák", "Plzeň", "Jiří"]),
        ("cp1251", ["Москва", "Казань"]),
    ],
)
def test_a_few_accents_among_many_figures_are_read_right(read, encoding, names):
    rows = [[str(number), "2026-01-05", name, "12.50"] for number, name in enumerate(names * 10)]
    lines = ["id,date,name,amount", *(",".join(row) for row in rows)]

    assert read("\n".join(lines).encode(encoding)).rows == rows
