"""The text of a workbook: string items, and the table of those that cells share."""

import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

import polars as pl

from rowsift.sources.inputs import Input
from rowsift.sources.xlsx.children import SPACE, TEXT, decoded, read_children, without_references

if TYPE_CHECKING:
    from rowsift.sources.xlsx.tags import Tags

KEEPS_SPACE = '(?: xml:space="(?:preserve|default)")?'
PLAIN_STRING = f"{SPACE}*<t{KEEPS_SPACE}(?: ?/>|>{TEXT}</t>){SPACE}*"

# An escape holds one unit of UTF-16, so an emoji takes a pair. Half of a pair is no character, and is left as it is.
_SURROGATE_PAIR = "(?i:D[89AB][0-9A-F]{2})__x(?i:D[C-F][0-9A-F]{2})"
_SINGLE_UNIT = "(?i:[0-9A-CEF][0-9A-F]{3}|D[0-7][0-9A-F]{2})"
_ESCAPE_AFTER_X = f"(?:{_SURROGATE_PAIR}|{_SINGLE_UNIT})_"


def rich_text(element: Element) -> str:
    """The text of a string item, without its phonetic guide."""
    is_one_piece = len(element) == 1 and len(element[0]) == 0
    if is_one_piece:
        return element[0].text or ""
    pieces = [*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t")]
    return "".join(piece.text or "" for piece in pieces)


def unescaped(text: pl.Series) -> pl.Series:
    """The text with the characters that a workbook spells as `_x000D_`."""
    return decoded(text, "_x", _ESCAPE_AFTER_X, _escaped_character)


def _escaped_character(escape: str) -> str:
    return bytes.fromhex(escape.replace("_x", "").replace("_", "")).decode("utf-16-be")


class _StringItems:
    """Reads string items for `read_children`, in either of its two ways."""

    parent = "sst"
    child = "si"
    # Japanese Excel follows nearly every string with its phonetic guide.
    plain = (
        f'<si>{PLAIN_STRING}(?:<rPh sb="[0-9]+" eb="[0-9]+">{PLAIN_STRING}</rPh>)*'
        '(?:<phoneticPr(?: [A-Za-z]+="[A-Za-z0-9]*")*/>)?</si>'
    )

    def from_elements(self, elements: list[Element]) -> pl.DataFrame:
        return pl.Series("text", map(rich_text, elements), pl.String).to_frame()

    def from_tags(self, tags: "Tags") -> pl.DataFrame:
        text_tags = tags.named("s") + 1
        return without_references(tags.text_after(text_tags)).to_frame("text")


class SharedStrings:
    """The table of strings. It is read only as far as it is needed, so that the first rows come at once."""

    def __init__(self, part: Input | None) -> None:
        self._part = part
        self._lock = threading.Lock()
        self._texts = pl.Series(dtype=pl.String)
        self._unread: Iterator[tuple[pl.DataFrame, float]] | None = None

    def at(self, keys: pl.Series) -> pl.Series:
        """The strings at these indexes, which are spelled as in a sheet."""
        indexes = keys.cast(pl.UInt32, strict=False)
        if indexes.has_nulls():
            indexes = keys.str.strip_chars().cast(pl.UInt32, strict=False)
        highest = indexes.max()
        with self._lock:
            if isinstance(highest, int) and highest >= len(self._texts) and self._part:
                self._read_past(highest, self._part)
            texts = self._texts
        is_missing = (indexes >= len(texts)).fill_null(True)
        if is_missing.any():
            raise ValueError(f"shared string {keys.filter(is_missing)[0]} is missing")
        return texts.gather(indexes)

    def _read_past(self, index: int, part: Input) -> None:
        # The reader is put back only if it does not fail, so that a failure comes again on the next read.
        unread = self._unread
        self._unread = None
        pieces = [self._texts]
        if unread is None:
            unread = read_children(part, _StringItems())
            pieces = [self._texts.clear()]
        # Joining copies all the strings, so it is done only when they have grown by a quarter.
        wanted = max(index + 1, len(self._texts) * 5 // 4)
        for items, _ in unread:
            pieces.append(unescaped(items["text"]))
            if sum(map(len, pieces)) >= wanted:
                break
        self._texts = pl.concat(pieces, rechunk=True)
        self._unread = unread
