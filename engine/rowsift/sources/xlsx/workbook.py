"""The small parts of a workbook, which name its sheets and their number formats."""

import posixpath
from typing import NamedTuple
from xml.etree.ElementTree import Element, XMLParser

from rowsift.sources import limits
from rowsift.sources.inputs import Input, reading
from rowsift.sources.sheets.book import Book
from rowsift.sources.sheets.number_formats import BUILT_IN_FORMATS, GENERAL, NumberFormat, parse_number_format
from rowsift.sources.xlsx.sheet import SharedParts, XlsxSheet
from rowsift.sources.xlsx.strings import SharedStrings

_TRUE = ("1", "true")


class _Link(NamedTuple):
    """A reference from one part to another."""

    id: str
    kind: str
    target: str


class Package:
    """The parts in a workbook's zip file."""

    def __init__(self, archive: Input, members: list[str]) -> None:
        self._archive = archive
        self._members = {member.lower().replace("\\", "/"): member for member in members}

    def part(self, name: str) -> Input | None:
        member = self._members.get(name.lower())
        return self._archive.inside(member) if member else None

    def tree(self, name: str) -> Element:
        """A small part, parsed whole. One that is absent is empty."""
        part = self.part(name)
        if part is None:
            return Element("absent")
        data = part.head(limits.RECORD_BYTES)
        parser = XMLParser()
        with reading(part.name):
            parser.feed(data)
            root: Element = parser.close()
        return root

    def links_from(self, name: str) -> list[_Link]:
        folder, file_name = posixpath.split(name)
        links = []
        for link in self.tree(posixpath.join(folder, "_rels", f"{file_name}.rels")):
            kind = link.get("Type", "").rpartition("/")[2]
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            links.append(_Link(link.get("Id", ""), kind, target))
        return links


def read_workbook(archive: Input, members: list[str]) -> Book:
    package = Package(archive, members)
    main_part = _target(package.links_from(""), "officeDocument", "xl/workbook.xml")
    links = package.links_from(main_part)
    root = package.tree(main_part)
    shared = SharedParts(
        path=archive.name,
        strings=SharedStrings(package.part(_target(links, "sharedStrings", "xl/sharedStrings.xml"))),
        formats_by_style=_formats_by_style(package.tree(_target(links, "styles", "xl/styles.xml"))),
        from_1904=any(item.get("date1904") in _TRUE for item in root.iterfind(".//{*}workbookPr")),
        asks_for_calculation=_asks_for_calculation(root),
    )
    worksheets = {link.id: link.target for link in links if link.kind == "worksheet"}
    sheets = []
    for entry in root.iterfind(".//{*}sheet"):
        link_id = next((value for attribute, value in entry.items() if attribute.endswith("}id")), None)
        if link_id in worksheets:
            is_hidden = entry.get("state", "visible") != "visible"
            part = package.part(worksheets[link_id])
            sheets.append(XlsxSheet(entry.get("name", ""), part, shared, is_hidden=is_hidden))
    return Book(archive, "xlsx", sheets)


def _target(links: list[_Link], kind: str, usual_name: str) -> str:
    return next((link.target for link in links if link.kind == kind), usual_name)


def _asks_for_calculation(workbook: Element) -> bool:
    """Spreadsheets say how they calculated. Programs that cannot calculate say nothing, or ask for it on opening."""
    settings = workbook.find(".//{*}calcPr")
    return settings is None or settings.get("fullCalcOnLoad") in _TRUE


def _formats_by_style(styles: Element) -> dict[str, NumberFormat]:
    """The number format for each value of a cell's `s` attribute. A cell without one has the first style."""
    codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    for item in styles.iterfind("{*}numFmts/*"):
        codes[item.get("numFmtId", "")] = item.get("formatCode", "")
    formats = {
        str(index): parse_number_format(codes.get(style.get("numFmtId", ""), ""))
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
    }
    formats[""] = formats.get("0", GENERAL)
    return formats
