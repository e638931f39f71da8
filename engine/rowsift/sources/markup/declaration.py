"""The markup formats. Banks and reporting tools often give the first three the name `.xls`."""

import re

from rowsift.blocks import Source
from rowsift.sources.declaration import TABLE_OPTIONS, SourceFile, SourceFormat

_PROLOGUE = re.compile(rb"(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>[]*(?:\[.*?\])?\s*>)*+", re.DOTALL | re.IGNORECASE)
_OPENING_TAG = re.compile(rb"<(?:[\w.-]+:)?(?P<name>[A-Za-z_\x80-\xff][\w.\x80-\xff-]*)(?:\s[^<>]*)?/?>")
_HTML_DOCUMENT = re.compile(rb"\s*<!DOCTYPE\s+html|\s*<(?:html|head|body|meta|style|script)[\s>]", re.IGNORECASE)
_HTML_FRAGMENT_TAG = re.compile(
    rb"(?i)table|thead|tbody|tr|div|span|p|h[1-6]|b|i|u|a|br|hr|font|center|form|link|title|strong|img|pre|section"
)
_TABLE_CELL = re.compile(rb"<t[dh][\s>]", re.IGNORECASE)
# A title or a server's warning may come before the markup. With a quote or a delimiter, it would be a record of CSV.
_PROSE = rb'(?:[^"{<\n,;\t|]|, )*+'
_TEXT_ABOVE = re.compile(
    rb"(?:%b\n){1,20}?\s*(?=<(?:!DOCTYPE|\?xml|html|table|OFX)[\s>])|%b(?=<(?:br|table)\b)" % (_PROSE, _PROSE),
    re.IGNORECASE,
)
_MIME_HEADERS = re.compile(rb"(?:[\w-]+:[^\n]*\n|[ \t][^\n]*\n)+")
_MULTIPART = re.compile(rb"(?im)^Content-Type:\s*multipart/related")
_SPREADSHEET_NAMESPACE = b"urn:schemas-microsoft-com:office:spreadsheet"


def _markup_format(file: SourceFile) -> str | None:
    """The name of the file's format, or None if it is not markup."""
    head = file.text_head.lstrip()
    if _is_mhtml(head):
        return "mhtml"
    if b"<" not in head:
        return None
    above = _TEXT_ABOVE.match(head)
    if above:
        head = head[above.end() :]
    if _HTML_DOCUMENT.match(head):
        return "html"
    prologue = _PROLOGUE.match(head)
    assert prologue
    root = _OPENING_TAG.match(head, prologue.end())
    if root is None:
        return "xml" if head.startswith((b"<?xml", b"<!DOCTYPE", b"<!--")) else None
    return _format_with_root(head, root)


def _format_with_root(head: bytes, root: re.Match[bytes]) -> str | None:
    if root["name"] == b"Workbook" and (_SPREADSHEET_NAMESPACE in head or b"Worksheet" in head):
        return "spreadsheetml"
    is_html_tag = _HTML_FRAGMENT_TAG.fullmatch(root["name"]) is not None
    if _HTML_DOCUMENT.match(head, root.start()) or (is_html_tag and _TABLE_CELL.search(head)):
        return "html"
    if head.startswith(b"<?") or _opens_elements(head, root):
        return "xml"
    return "html" if is_html_tag and _is_all_markup(head) else None


def _opens_elements(head: bytes, root: re.Match[bytes]) -> bool:
    """Whether other elements follow the first tag. A CSV may start with a tag too: `<TICKER>,<DATE>`."""
    has_closing_tag = b"</" in head or b"/>" in head
    return has_closing_tag and head[root.end() :].lstrip().startswith(b"<")


def _is_all_markup(head: bytes) -> bool:
    """Whether each line ends with a tag, as in `<h1>Not found</h1>` and not in `<b>Name</b>,Age`."""
    return all(line.rstrip().endswith(b">") for line in head.splitlines() if line.strip())


def _is_mhtml(head: bytes) -> bool:
    headers = _MIME_HEADERS.match(head)
    return headers is not None and _MULTIPART.search(headers[0]) is not None


def _open_html(file: SourceFile) -> list[Source]:
    from rowsift.sources.markup.html import read_html
    from rowsift.sources.sheets.opening import open_sheets

    return open_sheets(read_html(file), file.options)


def _open_mhtml(file: SourceFile) -> list[Source]:
    from rowsift.sources.markup.html import read_mhtml
    from rowsift.sources.sheets.opening import open_sheets

    return open_sheets(read_mhtml(file), file.options)


def _open_spreadsheetml(file: SourceFile) -> list[Source]:
    from rowsift.sources.markup.spreadsheetml import read_spreadsheetml
    from rowsift.sources.sheets.opening import open_sheets

    return open_sheets(read_spreadsheetml(file), file.options)


def _open_xml(file: SourceFile) -> list[Source]:
    from rowsift.sources.markup.records import XmlSource

    return [XmlSource(file)]


HTML = SourceFormat(
    name="html",
    title="a web page with tables",
    suffixes=(".html", ".htm"),
    recognises=lambda file: _markup_format(file) == "html",
    open=_open_html,
    options=("encoding", "sheet", *TABLE_OPTIONS),
    is_text=True,
    header_unit="row",
)

MHTML = SourceFormat(
    name="mhtml",
    title="a web page saved as a single file",
    suffixes=(".mhtml", ".mht"),
    recognises=lambda file: _markup_format(file) == "mhtml",
    open=_open_mhtml,
    options=("encoding", "sheet", *TABLE_OPTIONS),
    is_text=True,
    header_unit="row",
)

SPREADSHEETML = SourceFormat(
    name="spreadsheetml",
    title="an Excel 2003 XML workbook",
    suffixes=(".xml",),
    recognises=lambda file: _markup_format(file) == "spreadsheetml",
    open=_open_spreadsheetml,
    options=("encoding", "sheet", *TABLE_OPTIONS),
    is_text=True,
    header_unit="row",
)

XML = SourceFormat(
    name="xml",
    title="XML records",
    suffixes=(".xml",),
    recognises=lambda file: _markup_format(file) == "xml",
    open=_open_xml,
    options=("encoding", "records"),
    is_text=True,
    is_keyed=True,
    may_hold_json=True,
)
