"""JSON as it is pasted or saved: under a comment, a title or HTTP headers, or in a Markdown fence."""

import json
import re
from collections.abc import Iterator

from rowsift.sources.decoding import Chunk, Text
from rowsift.sources.inputs import Input
from rowsift.wording import counted

_COMMENT = rb"(?://|/\*|#|\)\]\}|[\w-]+: )[^\n]*"
# With a delimiter, quote or bracket, the line could be a record of CSV or of broken JSON.
_TITLE = rb'(?:[^\n"{}[,;\t|]|, )*+'
_ABOVE = re.compile(rb'(?>(?:%b|%b)\n){1,50}?(?=\s*(?:\[\s*)*\{\s*")' % (_COMMENT, _TITLE))
_FENCE = re.compile(rb"\n```\w*")
# A value that the sample cuts off fails within this many characters of the end, unless it is a string.
_LONGEST_TOKEN = 10


def lines_above_json(head: bytes) -> int:
    """How many lines of other text come before JSON records. 0 if there are none, or no JSON."""
    if not (above := _ABOVE.match(head)) or not above[0].strip():
        return 0
    rest = head[above.end() :].decode(errors="replace").lstrip()
    try:
        end = json.JSONDecoder(parse_int=str).raw_decode(rest)[1]
        is_json = not rest[end:].partition("\n")[0].strip()
    except json.JSONDecodeError as error:
        is_at_end = error.pos > len(rest) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
        is_json = is_at_end or "\n" in rest[: error.pos]
    except RecursionError:
        return 0
    return above[0].count(b"\n") if is_json else 0


class UnwrappedText(Text):
    """The lines above the JSON and any fences are emptied, so that the others keep their numbers."""

    def __init__(self, origin: Input, encoding: str | None, lines_above: int) -> None:
        super().__init__(origin, encoding)
        self._lines_above = lines_above
        self.notes += (f"Skipped {counted(lines_above, 'line')} of text above the JSON.",)

    def chunks(self, first_size: int | None = None, *, scale: float = 1) -> Iterator[Chunk]:
        left, held = self._lines_above, b""
        for data, fraction, last in super().chunks(first_size, scale=scale):
            *above, rest = data.split(b"\n", left)
            left -= len(above)
            data = held + b"\n" * len(above) + (b"" if left else rest)
            cut = len(data) if last else _fence_start(data)
            data, held = data[:cut], data[cut:]
            yield Chunk(_FENCE.sub(b"\n", data) if b"\n```" in data else data, fraction, last)


def _fence_start(data: bytes) -> int:
    """Where a last line starts that may turn out to be a fence, or else the end."""
    start = data.rfind(b"\n")
    return start if start >= 0 and data[start + 1 : start + 2] in b"`" else len(data)
