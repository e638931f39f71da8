"""However a sheet's XML is spelled and wherever it is cut, its cells are those that the plain reader finds."""

import re
import zipfile
from pathlib import Path
from unittest.mock import patch
from xml.sax.saxutils import escape, quoteattr

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.inputs import Input
from rowsift.sources.sheets.number_formats import parse_number_format
from rowsift.sources.sheets.numbers import spell_numbers
from rowsift.sources.xlsx import children
from rowsift.sources.xlsx.tokens import SheetTokens
from rowsift.sources.xlsx.workbook import read_workbook
from tests.formats.plain_sheet import FORMATS, number_text, plain_cells
from tests.support import FUZZ

SHARED_STRINGS = 6


def part(root, content, prefix=""):
    if not prefix:
        return f'<{root} xmlns="urn:main" xmlns:ac="urn:ac">{content}</{root}>'
    xml = f'<{root} xmlns:{prefix}="urn:main" xmlns:ac="urn:ac">{content}</{root}>'
    return re.sub(r"<(/?)(?=[a-z])", rf"<\1{prefix}:", xml)


def sheet_of(rows, prefix=""):
    return part("worksheet", f'<cols><col min="1"/></cols><sheetData>{rows}</sheetData><rowBreaks/>', prefix)


def styles_part():
    codes = ""
    styles = ""
    for number, code in enumerate(FORMATS, 200):
        codes += f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>'
        styles += f'<xf numFmtId="{number}"/>'
    return part("styleSheet", f"<numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs>")


def cells_of(sheet, shared="<sst/>", from_1904=False, run_bytes=40):
    """What the real reader finds in a workbook of these parts."""
    book = f'<workbookPr date1904="{from_1904:d}"/><sheets><sheet name="S" ac:id="1"/></sheets><calcPr/>'
    parts = {
        "xl/workbook.xml": part("workbook", book),
        "xl/_rels/workbook.xml.rels": part("links", '<link Id="1" Type="/worksheet" Target="sheet.xml"/>'),
        "xl/styles.xml": styles_part(),
        "xl/sharedStrings.xml": shared,
        "xl/sheet.xml": sheet,
    }
    with zipfile.ZipFile("in.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    with patch.object(children, "_FIRST_BYTES", run_bytes), patch.object(limits, "BULK_BYTES", 0):
        (opened,) = read_workbook(Input("in.xlsx", Path("in.xlsx")), list(parts)).sheets
        return [cell for run in opened.runs() for cell in run.cells["line", "column", "text"].rows()]


def mostly(usual, *rare):
    return st.integers(0, 19).flatmap(lambda throw: usual if throw < 19 else st.one_of(*rare))


numbers = st.one_of(
    st.integers(-70, 70).map(str),
    st.integers(-(10**18), 10**18).map(str),
    st.floats(-(10**7), 10**7).map(repr),
    st.floats(0, 62).map("{:.17G}".format),
    st.integers(0, 10**13).map(lambda milliseconds: repr(milliseconds / 86_400_000)),
    # A 5 in the sixteenth place is a tie, or nearly one.
    st.builds("{}5e{}".format, st.integers(10**14, 10**15), st.integers(-22, 2)),
    st.sampled_from(["007", "-0", "1.50", " 2.5 ", "1e3", "1E-7", "x", "0.0001", "999999999999999.9", "2958466"]),
)
pieces = st.sampled_from(
    [
        *["a", "é😀", " ", "\n", "\r\n", "\r", ">", '"', "/>", "&amp;", "&lt;", "lt;", "&#10;", "&#xE9;", "&#38;"],
        *["_x000D_", "_x005F_", "x000D_", "_x0041_", escape("</row><c>")],
    ]
)
asides = st.sampled_from(
    ["<![CDATA[a<&amp;]]>", "<![CDATA[</row></si>]]>", "<!-- </row></si><row> -->", "<?a </row>?>"]
)
texts = st.lists(mostly(pieces, asides), max_size=3).map("".join)
plain_strings = st.builds("<t{}>{}</t>".format, st.sampled_from(["", ' xml:space="preserve"']), texts) | st.just("<t/>")
strings = mostly(
    plain_strings,
    st.just(""),
    st.builds("<r><rPr><b/></rPr>{}</r><r>{}</r>".format, plain_strings, plain_strings),
    st.builds('{}<rPh sb="0" eb="1">{}</rPh><phoneticPr fontId="1"/>'.format, plain_strings, plain_strings),
)
formulas = st.sampled_from(["", "", "<f>A1&amp;B1>2</f>", '<f t="shared" si="0"/>', '<f t="array" ref="A1">B1</f>'])
types_and_values = st.one_of(
    st.tuples(st.sampled_from([None, "n"]), numbers.map("<v>{}</v>".format)),
    st.tuples(st.just("s"), st.integers(0, SHARED_STRINGS - 1).map("<v>{}</v>".format)),
    st.tuples(st.just("b"), st.sampled_from(["<v>1</v>", "<v>0</v>", "<v>true</v>"])),
    st.tuples(st.sampled_from(["str", "e", "d"]), texts.map("<v>{}</v>".format)),
    st.tuples(
        st.just("inlineStr"), st.builds("{}<is>{}</is>".format, mostly(st.just(""), st.just("<v>0</v>")), strings)
    ),
    st.tuples(st.sampled_from([None, "str", "s"]), st.sampled_from(["", "<v/>", "<v />", "<v></v>"])),
)


@st.composite
def elements(draw, name, attributes, content):
    """An element in any of its spellings. Attributes that are None are left out."""
    pairs = [(key, value) for key, value in attributes.items() if value is not None]
    pairs = draw(mostly(st.just(pairs), st.permutations(pairs)))
    quote = draw(mostly(st.just('"'), st.just("'")))
    opening = name + "".join(f" {key}={quote}{value}{quote}" for key, value in pairs)
    if content or draw(st.booleans()):
        return f"<{opening}>{content}</{name}>"
    return f"<{opening}/>"


@st.composite
def cell_elements(draw, line, gap):
    letters = draw(st.sampled_from([None, None, "A", "B", "C", "Z", "AB", "XFA"]))
    cell_type, value = draw(types_and_values)
    attributes = {
        "r": f"{letters}{line}" if letters else None,
        "t": cell_type,
        "s": draw(st.none() | st.integers(0, len(FORMATS) - 1)),
    }
    return draw(elements("c", attributes, gap.join(filter(None, [draw(formulas), value]))))


@st.composite
def workbooks(draw):
    """The XML of a sheet, and that of its shared strings."""
    gap = draw(st.sampled_from(["", "", "\r\n  "]))
    prefix = draw(st.sampled_from(["", "", "x"]))
    rows = []
    line = 0
    for step in draw(st.lists(st.integers(0, 3), min_size=3, max_size=10)):
        line += max(step, 1)
        cells = draw(st.lists(cell_elements(line, gap), max_size=3))
        attributes = {"r": line if step else None, "ac:dy": draw(st.sampled_from([None, "0.25"]))}
        rows.append(draw(elements("row", attributes, gap.join(cells))))
    items = gap.join(f"<si>{gap}{draw(strings)}{gap}</si>" for _ in range(SHARED_STRINGS))
    return sheet_of(gap.join(rows), prefix), part("sst", items, prefix)


@settings(max_examples=60 * FUZZ)
@given(workbooks(), st.booleans(), st.sampled_from([10, 50, 200]))
def test_any_sheet_reads_as_in_the_plain_reader(workbook, from_1904, run_bytes):
    assert cells_of(*workbook, from_1904, run_bytes) == plain_cells(*workbook, from_1904)


@settings(max_examples=60 * FUZZ)
@given(st.lists(numbers, min_size=1, max_size=40), st.sampled_from(FORMATS), st.booleans())
def test_any_number_reads_as_in_the_plain_reader(stored, code, from_1904):
    spelled = spell_numbers(pl.Series(stored, dtype=pl.String), parse_number_format(code), from_1904)
    assert spelled.to_list() == [number_text(number, code, from_1904) for number in stored]


TOP = "<row><c><v>1</v></c></row>" * 20


@pytest.mark.parametrize(
    ("row", "prefix"),
    [
        ('<row r="{0}" spans="1:2" ac:dy="0.25"><c r="A{0}" s="4"><v>{0}</v></c><c r="B{0}" s="1"/></row>', ""),
        ('<row r="{0}" ht="12.8"><c r="A{0}" s="0" t="str"><f aca="false">B1&amp;"a"</f><v>a&#10;</v></c></row>', ""),
        ('<row r="{0}"><c r="A{0}" t="n" s="2"><f>1+1</f><v /></c></row>', "x"),
        ('\r\n<row>\r\n <c t="inlineStr">\r\n  <is>\r\n   <t>a\r\nb</t>\r\n  </is>\r\n </c>\r\n</row>', "x"),
    ],
)
def test_what_the_usual_writers_write_bypasses_the_parser(row, prefix):
    odd = '<row><c t="inlineStr"><is><t><![CDATA[<]]></t></is></c></row>'
    sheet = sheet_of("".join(odd if line == 150 else row.format(line) for line in range(1, 201)), prefix)
    with patch.object(SheetTokens, "from_elements", autospec=True, side_effect=SheetTokens.from_elements) as parse:
        assert cells_of(sheet, run_bytes=400) == plain_cells(sheet, "<sst/>", False)
    assert sum(len(call.args[1]) for call in parse.call_args_list) < 20


@pytest.mark.parametrize(
    "sheet",
    [
        sheet_of(TOP * 3).encode("utf-16"),
        b'<?xml version="1.0" encoding="ISO-8859-1"?>' + sheet_of(TOP + '<row><c t="e"><v>é</v></c></row>').encode(),
        '<!DOCTYPE worksheet [<!ATTLIST c t CDATA "b">]>' + sheet_of(TOP),
        sheet_of(f"{TOP}<!--{TOP * 3}-->{TOP}"),
    ],
)
def test_what_changes_the_meaning_of_plain_rows(sheet):
    assert cells_of(sheet) == plain_cells(sheet, "<sst/>", False)


@pytest.mark.parametrize("run_bytes", [40, 1 << 20])
@pytest.mark.parametrize(
    ("row", "words"),
    [
        ('<row r="3"><c><v>1</v></c></row>', "row 3 is out of order"),
        ('<row r="99999999"><c><v>1</v></c></row>', "out of order"),
        ('<row><c r="XFE21"><v>1</v></c></row>', "there is no column"),
        ('<row><c t="s"><v>1</v></c></row>', "shared string 1 is missing"),
        ('<row><c t="s"><v>-1</v></c></row>', "shared string -1 is missing"),
        ('<row><c t="s" t="n"><v>0</v></c></row>', "duplicate attribute"),
        ("<row><c><v>1</c></row>", "mismatched tag"),
        ("<row><c><v>1</v></c>", "mismatched tag"),
        ('<row><c t="str"><v>&nbsp;</v></c></row>', "undefined entity"),
        ('<row><c t="str"><v>&#0;</v></c></row>', "invalid character"),
    ],
)
def test_xml_that_is_not_understood_is_an_error(row, words, run_bytes):
    with pytest.raises(RowsiftError, match=f"is damaged.*{words}"):
        cells_of(sheet_of(TOP + row + TOP), "<sst><si><t>a</t></si></sst>", run_bytes=run_bytes)


def test_a_sheet_that_is_cut_short_is_an_error():
    with pytest.raises(RowsiftError, match="cut short"):
        cells_of(sheet_of(TOP).partition("</sheetData>")[0])
