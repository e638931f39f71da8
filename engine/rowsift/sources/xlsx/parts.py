"""The small parts of a workbook, which name its sheets and their number formats."""

import posixpath
from typing import NamedTuple
from xml.etree.ElementTree import Element, XMLParser

from rowsift.errors import RowsiftError
from rowsift.sources import limits
from rowsift.sources.inputs import Input, reading
from rowsift.sources.xlsx.numbers import BUILT_IN_FORMATS, NumberFormat, number_format
from rowsift.sources.xlsx.strings import SharedStrings


class Sheet(NamedTuple):
    name: str
    part: str
    is_hidden: bool


class Workbook:
    def __init__(self, archive: Input, members: list[str]) -> None:
        self._archive, self._members = archive, {member.lower().replace("\\", "/"): member for member in members}
        book = next((part for _, kind, part in self._related("") if kind == "officeDocument"), "xl/workbook.xml")
        related = self._related(book)
        sheets = {key: part for key, kind, part in related if kind == "worksheet"}
        by_kind = {kind: part for _, kind, part in related}
        root = self._tree(book)
        self.sheets = [
            Sheet(sheet.get("name", ""), sheets[key], sheet.get("state", "visible") != "visible")
            for sheet in root.iterfind(".//{*}sheet")
            for attribute, key in sheet.items()
            if attribute.endswith("}id") and key in sheets
        ]
        if not self.sheets:
            raise RowsiftError(f"{archive.name} is not a workbook with sheets", "Export the table as CSV or xlsx.")
        self.from_1904 = any(item.get("date1904") in ("1", "true") for item in root.iterfind(".//{*}workbookPr"))
        self.formats = _formats(self._tree(by_kind.get("styles", "")))
        self.forms = list(dict.fromkeys([NumberFormat(), *self.formats.values()]))
        self.strings = SharedStrings(self.part(by_kind.get("sharedStrings", "xl/sharedStrings.xml")))

    def part(self, name: str) -> Input | None:
        member = self._members.get(name.lower())
        return self._archive.inside(member) if member else None

    def _tree(self, name: str) -> Element:
        if (part := self.part(name)) is None:
            return Element("absent")
        data, parser = part.head(limits.RECORD_BYTES), XMLParser()
        with reading(part.name):
            parser.feed(data)
            root: Element = parser.close()
        return root

    def _related(self, name: str) -> list[tuple[str, str, str]]:
        """The id, kind and name of each part that this one refers to."""
        folder, base = posixpath.split(name)
        return [
            (
                link.get("Id", ""),
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self._tree(posixpath.join(folder, "_rels", f"{base}.rels"))
        ]


def _formats(styles: Element) -> dict[str, NumberFormat]:
    """By a cell's style attribute."""
    codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    codes |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
    by_id = {key: number_format(code) for key, code in codes.items()}
    formats = {
        str(index): by_id[key]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if (key := style.get("numFmtId", "")) in by_id
    }
    return formats | ({"": formats["0"]} if "0" in formats else {})
