"""One look at all the text of a column, which shows the work that it can be spared.

Searching the values end to end for a rare character costs a fifth of searching each value.
"""

import polars as pl
from msgspec import Struct

from rowsift.series import SPACES, byte_values, is_sparse

INVISIBLE = "\u200b\u2060\ufeff\u200e\u200f\u202a\u202c"

_BETWEEN_VALUES = "\x7f"
_SPACE_BETWEEN_VALUES = f" {_BETWEEN_VALUES}|{_BETWEEN_VALUES} "
# The first two bytes of each space or invisible character beyond ASCII. A few other characters share them.
_RARE_SPACE_STARTS = {character.encode()[:2] for character in SPACES + INVISIBLE if not character.isascii()}


class TextSurvey(Struct, frozen=True):
    """What some value of a column has."""

    has_control: bool
    """A tab, a line break or another character below the space."""
    has_quote: bool
    has_backslash: bool
    may_have_outer_space: bool
    may_have_rare_space: bool
    """A space or an invisible character beyond ASCII, anywhere."""

    @property
    def is_trimmed(self) -> bool:
        return not (self.has_control or self.may_have_outer_space or self.may_have_rare_space)

    @property
    def needs_json_escapes(self) -> bool:
        return self.has_control or self.has_quote or self.has_backslash


def survey_of(text: pl.Series) -> TextSurvey:
    if is_sparse(text):
        text = text.drop_nulls()
    joined = text.str.join(_BETWEEN_VALUES)
    binary = joined.cast(pl.Binary)
    content: bytes = binary.item()

    def has_pair(pair: bytes) -> bool:
        # Python is the quicker to find one byte, and Polars to find two.
        return pair[0] in content and pair[1] in content and binary.bin.contains(pair).item()

    has_space_at_an_end = content.startswith(b" ") or content.endswith(b" ")
    has_space_between_values = b" " in content and joined.str.contains(_SPACE_BETWEEN_VALUES).item()
    return TextSurvey(
        has_control=bool(content) and (byte_values(binary) < ord(" ")).any(),
        has_quote=b'"' in content,
        has_backslash=b"\\" in content,
        may_have_outer_space=has_space_at_an_end or has_space_between_values,
        may_have_rare_space=not content.isascii() and any(map(has_pair, _RARE_SPACE_STARTS)),
    )
