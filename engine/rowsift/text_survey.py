"""One look at all the text of a column, which shows the work that it can be spared.

Searching the values end to end for a rare character costs a fifth of searching each value.
"""

import json
from typing import cast

import polars as pl
from msgspec import Struct

from rowsift.series import SPACES, byte_values, filled_texts, is_sparse

INVISIBLE = "\u200b\u2060\ufeff\u200e\u200f\u202a\u202c"
JSON_ESCAPES = {character: json.dumps(character)[1:-1] for character in ('"', "\\", *map(chr, range(ord(" "))))}

_FEW_VALUES = 100
# The first two bytes of each space or invisible character beyond ASCII. A few other characters share them.
_RARE_SPACE_STARTS = {character.encode()[:2] for character in SPACES + INVISIBLE if not character.isascii()}


class TextSurvey(Struct, frozen=True):
    """What some value of a column has."""

    has_control: bool
    """A tab, a line break or another character below the space."""
    has_quote: bool
    has_backslash: bool
    has_outer_space: bool
    may_have_rare_space: bool
    """A space or an invisible character beyond ASCII, anywhere."""

    @property
    def is_trimmed(self) -> bool:
        return not (self.has_control or self.has_outer_space or self.may_have_rare_space)


def survey_of(text: pl.Series) -> TextSurvey:
    content = _Bytes(text)
    has_space = content.has(b" ")
    # Whatever starts with a space is less than "!", and comparing is quicker than searching.
    return TextSurvey(
        has_control=content.has_any_below(b" "),
        has_quote=content.has(b'"'),
        has_backslash=content.has(b"\\"),
        has_outer_space=has_space and (text.str.ends_with(" ").any() or (text < "!").any()),
        may_have_rare_space=any(map(content.has_pair, _RARE_SPACE_STARTS)),
    )


def needs_json_escapes(text: pl.Series) -> bool:
    """Whether some value has a character that JSON escapes. It takes less time than a whole survey."""
    content = _Bytes(text)
    return content.has_any_below(b" ") or content.has(b'"') or content.has(b"\\")


class _Bytes:
    """All the bytes of some text. Their range alone answers most questions."""

    def __init__(self, text: pl.Series) -> None:
        if text.count() <= _FEW_VALUES and is_sparse(text):
            # A wide table has thousands of such columns, and Python is done before Polars would have started.
            self._values = pl.Series(list("".join(filled_texts(text)).encode()), dtype=pl.UInt8)
        else:
            self._values = byte_values(text)
        self._range = range(0)
        if len(self._values):
            self._range = range(cast(int, self._values.min()), cast(int, self._values.max()) + 1)

    def has(self, byte: bytes) -> bool:
        return ord(byte) in self._range and (self._values == ord(byte)).any()

    def has_any_below(self, byte: bytes) -> bool:
        return bool(self._range) and self._range.start < ord(byte)

    def has_pair(self, pair: bytes) -> bool:
        if not (self.has(pair[:1]) and self.has(pair[1:])):
            return False
        return ((self._values[:-1] == pair[0]) & (self._values[1:] == pair[1])).any()
