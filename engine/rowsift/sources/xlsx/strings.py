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


def rich_text(element: Element) -> str:
    """The text of a string item, without its phonetic guide."""
    if len(element) == 1 and not len(element[0]):
        return element[0].text or ""
    return "".join(piece.text or "" for piece in [*element.iterfind("{*}t"), *element.iterfind("{*}r/{*}t")])


def unescaped(text: pl.Series) -> pl.Series:
    """With the characters that XML cannot hold, which a workbook spells as _x000D_."""
    return decoded(text, "_x", "(?:00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_", lambda code: chr(int(code[2:6], 16)))


class _Items:
    parent, child = "sst", "si"
    # Japanese Excel follows nearly every string with its phonetic guide.
    plain = (
        f'<si>{PLAIN_STRING}(?:<rPh sb="[0-9]+" eb="[0-9]+">{PLAIN_STRING}</rPh>)*'
        '(?:<phoneticPr(?: [A-Za-z]+="[A-Za-z0-9]*")*/>)?</si>'
    )

    def from_elements(self, elements: list[Element]) -> pl.DataFrame:
        return pl.Series("text", map(rich_text, elements), pl.String).to_frame()

    def from_tags(self, tags: "Tags") -> pl.DataFrame:
        return without_references(tags.text_after(tags.named("s") + 1)).to_frame("text")


class SharedStrings:
    """They are read only as far as they are needed, so first rows come at once."""

    def __init__(self, part: Input | None) -> None:
        self._part, self._lock = part, threading.Lock()
        self._texts = pl.Series(dtype=pl.String)
        self._unread: Iterator[tuple[pl.DataFrame, float]] | None = None

    def at(self, keys: pl.Series) -> pl.Series:
        """By index, as a sheet spells it."""
        indexes = keys.cast(pl.UInt32, strict=False)
        if indexes.has_nulls():
            indexes = keys.str.strip_chars().cast(pl.UInt32, strict=False)
        last = indexes.max()
        texts = self._as_far_as(last if isinstance(last, int) else -1)
        if (missing := (indexes >= len(texts)).fill_null(True)).any():
            raise ValueError(f"shared string {keys.filter(missing)[0]} is missing")
        return texts.gather(indexes)

    def _as_far_as(self, index: int) -> pl.Series:
        with self._lock:
            if index >= len(self._texts) and self._part:
                # It is put back only if it does not fail, so that a failure comes again on the next read.
                pieces, unread, self._unread = [self._texts], self._unread, None
                if unread is None:
                    pieces, unread = [self._texts.clear()], read_children(self._part, _Items())
                # Joining copies them all, so it is done only when they have grown by a share.
                wanted = max(index + 1, len(self._texts) * 5 // 4)
                while sum(map(len, pieces)) < wanted and (run := next(unread, None)):
                    pieces.append(unescaped(run[0]["text"]))
                self._texts, self._unread = pl.concat(pieces, rechunk=True), unread
            return self._texts
