"""JSON as it is pasted or saved: under a comment, a title or HTTP headers, or in a Markdown fence."""

import json
import re
from collections.abc import Iterator

from rowsift.sources.decoding import Chunk, Text
from rowsift.sources.inputs import Input
from rowsift.wording import counted

_COMMENT_OR_HTTP_HEADER = rb"(?://|/\*|#|\)\]\}|[\w-]+: )[^\n]*"
# With a delimiter, quote or bracket, the line could be a record of CSV or of broken JSON.
_TITLE = rb'(?:[^\n"{}[,;\t|]|, )*+'
_LINES_ABOVE = re.compile(rb'(?>(?:%b|%b)\n){1,50}?(?=\s*(?:\[\s*)*\{\s*")' % (_COMMENT_OR_HTTP_HEADER, _TITLE))
_FENCE = re.compile(rb"\n```\w*")
_JSON_STRING_LEFT_OPEN = re.compile(r'"(?:[^"\\\n]|\\.)*+\\?')
# A value that the sample cuts off fails within this many characters of the end, unless it is a string.
_LONGEST_TOKEN = 10


def lines_above_json(head: bytes) -> int:
    """How many lines of other text come before JSON records. 0 if there are none, or there is no JSON."""
    above = _LINES_ABOVE.match(head)
    if not above or not above[0].strip():
        return 0
    rest = head[above.end() :].decode(errors="replace").lstrip()
    return above[0].count(b"\n") if _starts_with_json(rest) else 0


def _starts_with_json(text: str) -> bool:
    """Whether the first line is JSON and nothing else, unlike a record of CSV that has JSON in its first cell."""
    try:
        _, end = json.JSONDecoder(parse_int=str).raw_decode(text)
    except json.JSONDecodeError as error:
        is_cut_off = error.pos > len(text) - _LONGEST_TOKEN or _JSON_STRING_LEFT_OPEN.fullmatch(text, error.pos)
        return bool(is_cut_off) or "\n" in text[: error.pos]
    except RecursionError:
        return False
    rest_of_line = text[end:].partition("\n")[0]
    return not rest_of_line.strip()


class UnwrappedText(Text):
    """Text in which the lines above the JSON, and any fences, are emptied. The other lines keep their numbers."""

    def __init__(self, origin: Input, encoding: str | None, lines_above: int) -> None:
        super().__init__(origin, encoding)
        self._lines_above = lines_above
        self.notes += (f"Skipped {counted(lines_above, 'line')} of text above the JSON.",)

    def chunks(self, first_size: int | None = None, *, scale: float = 1) -> Iterator[Chunk]:
        lines_to_empty = self._lines_above
        held = b""
        for data, fraction, last in super().chunks(first_size, scale=scale):
            *emptied, rest = data.split(b"\n", lines_to_empty)
            lines_to_empty -= len(emptied)
            data = held + b"\n" * len(emptied) + (b"" if lines_to_empty else rest)
            end = len(data) if last else _start_of_possible_fence(data)
            held = data[end:]
            yield Chunk(_without_fences(data[:end]), fraction, last)


def _without_fences(data: bytes) -> bytes:
    return _FENCE.sub(b"\n", data) if b"\n```" in data else data


def _start_of_possible_fence(data: bytes) -> int:
    """Where an unfinished last line starts that may turn out to be a fence, or else the end."""
    start = data.rfind(b"\n")
    may_be_fence = start >= 0 and data[start + 1 : start + 2] in (b"", b"`")
    return start if may_be_fence else len(data)
