"""Web pages and XML records."""

import quopri
from pathlib import Path

import pytest

from rowsift.errors import RowsiftError
from rowsift.sources import limits, open_sources
from rowsift.sources.markup import records
from tests.formats import samples

HEADER = "<tr><th>day</th><th>text</th><th>sum</th></tr>"
RENT = "<tr><td>2026-04-14</td><td>Rent</td><td>-700</td></tr>"
MHTML = (
    b'MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n boundary="part"\r\n\r\n'
    b"--part\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    + quopri.encodestring(samples.HTML.encode("cp1252"))
    + b"\r\n--part--\r\n"
)


@pytest.mark.parametrize(
    "content",
    [samples.HTML.encode("cp1252"), samples.HTML.encode(), samples.HTML.encode("utf-16"), MHTML],
    ids=["as-declared", "utf-8", "utf-16", "mhtml"],
)
def test_the_largest_table_of_a_page_is_read(read, content):
    table = read(content, "statement.xls")
    assert table.names == samples.NAMES
    assert table.rows == samples.ROWS
    assert table.lines == samples.LINES
    assert [found.is_read for found in table.info.tables] == [False, True]


@pytest.mark.parametrize(
    "page",
    [
        f"<table>{HEADER}{RENT * 3}</table>",
        f"Statement, April\n\n<TABLE>{HEADER}{RENT * 3}",
        f"Statement<br><table>{HEADER}{RENT * 3}</table>",
        f"<div><table>{HEADER}{RENT * 2}</table><p>Page 2</p><table>{HEADER}{RENT}</table></div>",
        f"<table>{HEADER}</table><table>{RENT * 2}</table><table>{RENT}</table>",
        f"<table><tr><td>Menu</td><td><table>{HEADER}{RENT * 3}</table></td></tr></table>",
        f"<table>{HEADER}{RENT.replace('Rent', '<table><tr><td>Rent</td></tr></table>') * 3}</table>",
    ],
)
def test_however_a_page_is_laid_out_no_record_is_lost(read, page):
    table = read(page, "statement.xls")
    assert table.names == ["day", "text", "sum"]
    assert table.rows == [["2026-04-14", "Rent", "-700"]] * 3


def test_a_report_on_errors_is_no_error_page(read):
    assert len(read(f"<html><title>Error report</title><table>{HEADER}{RENT * 2}</table></html>").rows) == 2


def test_a_file_that_is_only_a_table_may_have_one_column(read):
    assert read("<table><tr><td>Name<tr><td>Ann<tr><td>Bo</table>").rows == [["Ann"], ["Bo"]]


def test_line_breaks_in_a_cell_are_kept(read):
    page = f"<table>{HEADER}{RENT.replace('Rent', ' Rent <br> for  <i>May</i><br>')}</table>"
    assert read(page).rows[0][1] == "Rent\nfor May"


def test_a_row_with_bytes_that_do_not_decode_is_rejected(read):
    page = f"<table>{HEADER}{RENT * 2}{RENT.replace('Rent', 'Café')}{RENT}</table>"
    table = read(page.encode("cp1252"), encoding="ascii")
    assert table.broken == {4: "bad encoding"}
    assert table.lines == [2, 3, 5]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<!DOCTYPE html><html><body><p>Session expired</p></body></html>", "no table of data"),
        (
            "<html><title>404.0 - Not Found</title><table><tr><th>Module<td>Core<tr><th>Handler<td>File</table></html>",
            "no table of data",
        ),
        ("<h1>Not found</h1>\n", "no table of data"),
        ("<html><table><tr><td>User<td><input><tr><td>Bank<td>Ours<tr><td>a<td>b</table></html>", "no table of data"),
        (f"<html><input type=password><table>{HEADER}{RENT}</table></html>", "sign in"),
        (f"<table>{HEADER}{RENT}{RENT[:-11]}", "cut short"),
        ("<Error><Code>AccessDenied</Code><Message>No</Message></Error>", "holds no records"),
        ("<Envelope><Body><Fault><code>1</code><text>No</text></Fault></Body></Envelope>", "holds no records"),
        ("<rows>\n<row><a>1</a></row>\n<row><a>R&D</a></row></rows>", "not well-formed XML at line 3"),
        ("<rows><row><a>1</a></row><row><a>2", "cut short"),
        ("OFXHEADER:100\nDATA:OFXSGML\n\n<OFX>\n<STMT>\n<AMT>5\n</STMT>\n</OFX>", "not well-formed"),
        ('<!DOCTYPE r [<!ENTITY e "x">]><r><row a="&e;"/><row a="1"/></r>', "entities"),
        ('<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r><row><a>&e;</a></row></r>', "entities"),
        ("<a>" * 150 + "</a>" * 150, "deeper than the limit"),
    ],
)
def test_markup_never_comes_out_as_rows(read, content, words):
    with pytest.raises(RowsiftError, match=words):
        read(content, "export.csv")


@pytest.mark.parametrize(
    "text",
    [
        "<TICKER>,<CLOSE>\nABC,5\n",
        "<b>name</b>,n\n<b>Ann</b>,5\n",
        'name,page\nAnn,"\n<table><tr><td>1</td></tr></table>"\n',
    ],
)
def test_a_csv_with_tags_in_it_is_still_csv(read, text):
    assert read(text).info.format == "csv"


ORDERS = """<?xml version="1.0" encoding="ISO-8859-15"?>
<export xmlns="urn:shop" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <made>today</made>
  <orders>
    <order id="007"><who><name>Zoë €</name></who><sum ccy="EUR">0.10</sum><tag>a</tag><tag>b</tag></order>
    <!-- late -->
    <order id="8"><id>x</id><who xsi:nil="true"/><sum><![CDATA[<5]]></sum><tag>c</tag></order>
    <refund id="9"><who><name>Bo</name></who><sum ccy="EUR">3</sum><tag>d</tag></refund>
    <count>3</count>
  </orders>
</export>
"""


@pytest.mark.parametrize("size", [5, 1 << 20])
def test_xml_records(read, block_bytes, size):
    block_bytes(size)
    table = read(ORDERS.encode("iso-8859-15"), "in.xml")
    assert list(table.records.values()) == [
        (5, {"id": "007", "who.name": "Zoë €", "sum": "0.10", "sum.ccy": "EUR", "tag": '["a","b"]'}),
        (7, {"id": "8", "id#2": "x", "sum": "<5", "tag": '["c"]'}),
    ]
    assert table.broken == {8: "another shape"}
    assert ("records", "orders.order") in table.info.learned


@pytest.mark.parametrize(
    "text",
    [
        "<rows><row><a>1</a><b>x</b></row></rows>",
        '<table>\n<row a="1" b="x"/>\n</table>',
        '<set><d:diffgram xmlns:d="urn:schemas-microsoft-com:xml-diffgram-v1"><row a="1" b="x"/></d:diffgram></set>',
        '<dump><row><field name="a">1</field><field name="b">x</field></row></dump>',
        '<!DOCTYPE rows SYSTEM "absent.dtd"><rows><made by="us"/><all><row><a>1</a><b>x</b></row></all></rows>',
    ],
)
def test_a_single_xml_record(read, text):
    table = read(text, "in.xml")
    assert table.names == ["a", "b"]
    assert table.rows == [["1", "x"]]


def test_inner_elements_can_be_read_instead(read):
    assert read(ORDERS, "in.xml", records="orders.order.tag").rows == [["a"], ["b"], ["c"]]
    with pytest.raises(RowsiftError, match=r'"orders\.order"'):
        read(ORDERS, "in.xml", records="order")


def replay(read_source, text):
    Path("in.xml").write_text(text)
    (source,) = open_sources(["in.xml"], {"records": "order"}, expected_columns=(("id",),))
    return read_source(source).rows


def test_a_replay_reads_the_same_elements_however_few(read_source):
    assert replay(read_source, '<day><order id="1"/><users><user n="2"/><user n="3"/></users></day>') == [["1"]]
    assert replay(read_source, '<day><made by="us"/></day>') == []
    with pytest.raises(RowsiftError, match='no elements at "order"'):
        replay(read_source, '<day><refund id="1"/></day>')


def test_an_xml_record_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100_000)
    monkeypatch.setattr(records, "_SURVEY_BYTES", 70_000)
    with pytest.raises(RowsiftError, match="larger than the limit"):
        read(f"<rows><row><a>{'x' * 300_000}</a></row></rows>", "in.xml")
    assert len(read(f"<rows>{'<row><a>1</a></row>' * 15_000}</rows>", "in.xml").rows) == 15_000
