"""The JSON formats: one document, or a record on each line."""

import json
import re

from rowsift.blocks import Source
from rowsift.sources.declaration import SourceFile, SourceFormat
from rowsift.sources.decoding import Text
from rowsift.sources.json.envelopes import has_metadata_first, may_be_page
from rowsift.sources.json.wrapping import UnwrappedText, lines_above_json

_SAMPLE_LINES = 50
# A log of replies may start with a few errors.
_LINES_SEARCHED_FOR_PAGE = 5
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*(?:\{.*\}\s*)?\]")
_JSON_START = re.compile(rb'\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\}|$)|\[\s*(?:[][{"]|$)')


class _Sample:
    """The first lines of a file, without any text above the JSON."""

    def __init__(self, file: SourceFile) -> None:
        self._suffix = file.suffix
        self.text: Text = file.text
        head = file.text_head
        lines_above = lines_above_json(head)
        if lines_above:
            self.text = UnwrappedText(file.origin, file.options.encoding, lines_above)
            head = self.text.head()
        self._head = head.lstrip()
        lines = self._head.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
        self._lines = [line.strip() for line in lines if line.strip()]
        self._json_count = sum(map(_is_json, self._lines))
        self._is_named_lines = file.suffix in _LINES_SUFFIXES

    @property
    def format(self) -> str | None:
        """The name of its format, or None if it is not JSON."""
        if not self._starts_like_json:
            # JSON lines can start with a broken one.
            is_lines = 2 * self._json_count > len(self._lines) or (self._json_count and self._is_named_lines)
            return "jsonl" if is_lines else None
        if has_metadata_first(self._head) or all(map(_ARRAY_OF_OBJECTS.fullmatch, self._lines)):
            return "json"
        return "jsonl" if self._has_record_on_each_line else "json"

    @property
    def _has_record_on_each_line(self) -> bool:
        if len(self._lines) == 1:
            return self._is_named_lines and not self._head.startswith(b"[{")
        if _is_json(self._lines[0]):
            return True
        has_enough_json = self._json_count > 0 and (self._is_named_lines or 2 * self._json_count >= len(self._lines))
        return has_enough_json and not self._is_array_with_line_for_each_object

    @property
    def may_be_pages(self) -> bool:
        """Whether one of the first lines holds what may be an array of records. The last may be cut off."""
        whole_lines = self._lines if self._head.endswith(b"\n") else self._lines[:-1]
        first_lines = enumerate(self._lines[:_LINES_SEARCHED_FOR_PAGE])
        return any(may_be_page(line) and (index >= len(whole_lines) or _is_json(line)) for index, line in first_lines)

    @property
    def _starts_like_json(self) -> bool:
        is_named_json = self._suffix in (".json", *_LINES_SUFFIXES)
        return _JSON_START.match(self._head) is not None or (is_named_json and self._head.startswith((b"{", b"[")))

    @property
    def _is_array_with_line_for_each_object(self) -> bool:
        has_commas = any(line.endswith(b"},") for line in self._lines)
        return self._head.startswith(b"[") or has_commas or self._lines[-1].startswith(b"]")


def _is_json(line: bytes) -> bool:
    """Whether the line is one whole object or array."""
    if not line.startswith((b"{", b"[")):
        return False
    try:
        json.loads(line.decode(errors="replace"), parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _format_of(file: SourceFile) -> str | None:
    has_brackets = b"{" in file.text_head or b"[" in file.text_head
    return _Sample(file).format if has_brackets else None


def _open_document(file: SourceFile) -> list[Source]:
    from rowsift.sources.json.source import open_document

    return [open_document(_Sample(file).text, file.options)]


def _open_lines(file: SourceFile) -> list[Source]:
    from rowsift.sources.json.source import JsonLinesSource, open_lines_or_pages

    options = file.options
    sample = _Sample(file)
    asks_for_array = options.records not in (None, ".")
    is_left_to_us = options.format is None and options.records is None
    if asks_for_array or (is_left_to_us and sample.may_be_pages):
        return [open_lines_or_pages(sample.text, options)]
    return [JsonLinesSource(sample.text)]


JSON = SourceFormat(
    name="json",
    title="a JSON document",
    suffixes=(".json",),
    recognises=lambda file: _format_of(file) == "json",
    open=_open_document,
    options=("encoding", "records"),
    is_text=True,
    is_keyed=True,
    may_hold_json=True,
)

JSON_LINES = SourceFormat(
    name="jsonl",
    title="JSON lines",
    suffixes=_LINES_SUFFIXES,
    recognises=lambda file: _format_of(file) == "jsonl",
    open=_open_lines,
    options=("encoding", "records"),
    is_text=True,
    is_keyed=True,
    may_hold_json=True,
)
