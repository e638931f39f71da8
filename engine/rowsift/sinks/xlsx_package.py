"""The parts of a one-sheet workbook that surround its rows."""

import shutil
import zipfile
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from rowsift.sinks.xlsx_cells import NUMBER_FORMATS, column_letters

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
_FIRST_CUSTOM_FORMAT = 164


class Comment(NamedTuple):
    row: int
    """From 1, as the sheet counts."""
    column: int
    xml: str


def write_workbook(
    file: BinaryIO, rows: BinaryIO, height: int, widths: Sequence[int], comments: Sequence[Comment]
) -> None:
    """`rows` holds the XML of `height` rows, the header first."""
    area = f"A1:{column_letters(len(widths) - 1)}{height}"
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width}" customWidth="1"/>' for n, width in enumerate(widths, 1)
    )
    before = (
        f'{_XML}<worksheet {_NAMESPACES}><dimension ref="{area}"/><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>"
    )
    drawing = '<legacyDrawing r:id="rId1"/>' if comments else ""
    after = f'</sheetData><autoFilter ref="{area}"/>{drawing}</worksheet>'
    # Parts that are opened by name get a fixed date; `writestr` would give them the clock's.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, xml in _small_parts(comments).items():
            with package.open(name, "w") as part:
                part.write((_XML + xml).encode())
        with package.open("xl/worksheets/sheet1.xml", "w", force_zip64=rows.tell() > 2_000_000_000) as part:
            part.write(before.encode())
            rows.seek(0)
            shutil.copyfileobj(rows, part, 1 << 20)
            part.write(after.encode())


def _small_parts(comments: Sequence[Comment]) -> dict[str, str]:
    kinds = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "styles": "styles"}
    kinds |= {"comments1": "comments"} if comments else {}
    office = "application/vnd.openxmlformats-officedocument"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Default Extension="vml" ContentType="{office}.vmlDrawing"/>'
        + "".join(
            f'<Override PartName="/xl/{name}.xml" ContentType="{office}.spreadsheetml.{kind}+xml"/>'
            for name, kind in kinds.items()
        )
        + "</Types>",
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f"<workbook {_NAMESPACES}><bookViews><workbookView/></bookViews>"
        '<sheets><sheet name="Rows" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relations(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
        "xl/styles.xml": _styles(),
    }
    if comments:
        parts["xl/worksheets/_rels/sheet1.xml.rels"] = _relations(
            vmlDrawing="../drawings/vmlDrawing1.vml", comments="../comments1.xml"
        )
        parts["xl/comments1.xml"] = _comment_texts(comments)
        parts["xl/drawings/vmlDrawing1.vml"] = _comment_boxes(comments)
    return parts


def _relations(**targets: str) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def _styles() -> str:
    codes = dict(enumerate(NUMBER_FORMATS[2:], _FIRST_CUSTOM_FORMAT))
    general, text = 0, 49  # Built in.
    # A number format, and a look: the position of both the font and, past two reserved ones, the fill.
    styles = [*((number, 0) for number in (general, text, *codes)), (text, 1), (text, 2)]
    fonts = "".join(
        f'<font>{bold}<sz val="11"/><color rgb="FF{ink}"/><name val="Calibri"/></font>'
        for bold, ink in (("", "000000"), ("<b/>", "000000"), ("", "9C0006"))
    )
    fills = "".join(
        f'<fill><patternFill patternType="solid"><fgColor rgb="FF{colour}"/></patternFill></fill>'
        for colour in ("E7E6E6", "FFC7CE")
    )
    return (
        f'<styleSheet {_NAMESPACES}><numFmts count="{len(codes)}">'
        + "".join(f'<numFmt numFmtId="{number}" formatCode="{code}"/>' for number, code in codes.items())
        + f'</numFmts><fonts count="3">{fonts}</fonts><fills count="4"><fill><patternFill patternType="none"/></fill>'
        f'<fill><patternFill patternType="gray125"/></fill>{fills}</fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
        f'<cellXfs count="{len(styles)}">'
        + "".join(
            f'<xf numFmtId="{number}" fontId="{look}" fillId="{look and look + 1}" borderId="0" xfId="0" '
            'applyNumberFormat="1" applyFont="1" applyFill="1"/>'
            for number, look in styles
        )
        + '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _comment_texts(comments: Sequence[Comment]) -> str:
    listed = "".join(
        f'<comment ref="{column_letters(column)}{row}" authorId="0"><text><t>{xml}</t></text></comment>'
        for row, column, xml in comments
    )
    authors = "<authors><author>rowsift</author></authors>"
    return f"<comments {_NAMESPACES}>{authors}<commentList>{listed}</commentList></comments>"


def _comment_boxes(comments: Sequence[Comment]) -> str:
    """Excel shows a comment only if it also has a shape. Their ids come in blocks of 1,024."""
    blocks = ",".join(str(block + 1) for block in range(len(comments) // 1024 + 1))
    shapes = "".join(
        f'<v:shape id="_x0000_s{number}" type="#_x0000_t202" fillcolor="#ffffe1" '
        'style="position:absolute;width:240pt;height:75pt;visibility:hidden"><v:textbox/>'
        '<x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>'
        f"<x:Anchor>{column + 1}, 15, {row - 1}, 2, {column + 4}, 15, {row + 4}, 2</x:Anchor>"
        f"<x:AutoFill>False</x:AutoFill><x:Row>{row - 1}</x:Row><x:Column>{column}</x:Column></x:ClientData></v:shape>"
        for number, (row, column, _) in enumerate(comments, 1025)
    )
    microsoft = "urn:schemas-microsoft-com"
    return (
        f'<xml xmlns:v="{microsoft}:vml" xmlns:o="{microsoft}:office:office" xmlns:x="{microsoft}:office:excel">'
        f'<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{blocks}"/></o:shapelayout>'
        '<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe">'
        f'<v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>{shapes}</xml>'
    )
