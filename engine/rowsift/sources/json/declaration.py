"""The JSON formats: one document, or a record on each line."""

import json
import re

from rowsift.blocks import Source
from rowsift.sources.declaration import Format, SourceFile
from rowsift.sources.decoding import Text
from rowsift.sources.json.envelopes import has_metadata_first, may_be_page
from rowsift.sources.json.wrapping import UnwrappedText, lines_above_json
from rowsift.sources.options import Options

_SAMPLE_LINES = 50
_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*(?:\{.*\}\s*)?\]")
_JSON_START = re.compile(rb'\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\}|$)|\[\s*(?:[][{"]|$)')


def _unwrapped(file: SourceFile) -> tuple[Text, bytes]:
    """The text without any lines above the JSON, and its head."""
    lines_above = lines_above_json(file.text_head)
    if not lines_above:
        return file.text, file.text_head.lstrip()
    text = UnwrappedText(file.origin, file.options.encoding, lines_above)
    return text, text.head().lstrip()


def _kind_of(file: SourceFile) -> str | None:
    if b"{" not in file.text_head and b"[" not in file.text_head:
        return None
    return _text_format(_unwrapped(file)[1], file.suffix, file.options)


def _open_document(file: SourceFile) -> list[Source]:
    from rowsift.sources.json.source import JsonDocumentSource

    return [JsonDocumentSource(_unwrapped(file)[0], file.options)]


def _open_lines(file: SourceFile) -> list[Source]:
    from rowsift.sources.json.source import JsonLinesSource, lines_or_pages

    options = file.options
    if options.records not in (None, "."):
        return _open_document(file)
    text, head = _unwrapped(file)
    if options.format is None and options.records is None and _starts_like_page(head):
        return [lines_or_pages(text, options)]
    return [JsonLinesSource(text)]


def _text_format(head: bytes, suffix: str, options: Options) -> str:
    lines = [line for line in map(bytes.strip, head.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]) if line] or [b""]
    whole = sum(map(_is_json, lines))
    named_lines = suffix in (".jsonl", ".ndjson")
    if not _JSON_START.match(head) and not (head.startswith((b"{", b"[")) and (named_lines or suffix == ".json")):
        # JSON lines can start with a broken one.
        return "jsonl" if 2 * whole > len(lines) or (whole and named_lines) else "csv"
    if options.records not in (None, ".") or has_metadata_first(head) or all(map(_ARRAY_OF_OBJECTS.fullmatch, lines)):
        return "json"
    if len(lines) == 1:
        return "jsonl" if named_lines and not head.startswith(b"[{") else "json"
    # A document can have an object on each line too, but then with commas between them.
    has_commas = head.startswith(b"[") or any(line.endswith(b"},") for line in lines) or lines[-1].startswith(b"]")
    is_lines = _is_json(lines[0]) or (whole > 0 and not has_commas and (named_lines or 2 * whole >= len(lines)))
    return "jsonl" if is_lines else "json"


def _starts_like_page(head: bytes) -> bool:
    first, is_whole, _ = head.partition(b"\n")
    return may_be_page(first) and (not is_whole or _is_json(first))


def _is_json(line: bytes) -> bool:
    try:
        return line.startswith((b"{", b"[")) and json.loads(line.decode(errors="replace"), parse_int=str) is not None
    except (ValueError, RecursionError):
        return False


JSON = Format(
    name="json",
    title="a JSON document",
    suffixes=(".json",),
    recognises=lambda file: _kind_of(file) == "json",
    open=_open_document,
    options=("encoding", "records"),
    is_text=True,
    is_keyed=True,
    may_hold_json=True,
)

JSON_LINES = Format(
    name="jsonl",
    title="JSON lines",
    suffixes=(".jsonl", ".ndjson"),
    recognises=lambda file: _kind_of(file) == "jsonl",
    open=_open_lines,
    options=("encoding", "records"),
    is_text=True,
    is_keyed=True,
    may_hold_json=True,
)
