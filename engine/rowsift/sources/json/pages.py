"""Walks the pages of a document, and gives their records. A document that is not paged is one page."""

from collections.abc import Callable, Iterator

import polars as pl
from msgspec import Struct

from rowsift.sources.faults import Fault
from rowsift.sources.json.document import Document, Elements
from rowsift.sources.json.envelopes import NO_RECORDS, are_only_about_paging
from rowsift.sources.json.headers import listed_labels
from rowsift.sources.json.survey import ArrayHeader
from rowsift.sources.json.values import Flattener
from rowsift.wording import quoted

_MOST_UNREAD_KEYS = 100


class Records(Struct):
    """Some records, one on each line of `data`."""

    data: bytes
    lines: pl.Series
    labels: list[str] | None = None
    """The names of their cells, if they are arrays with a header."""
    headers_skipped: int = 0
    fault: Fault | None = None
    """Set where this is one page that is rejected whole."""


class PageReader:
    """One pass over a document. Afterwards it can tell what it did not read."""

    def __init__(self, open_document: Callable[[], Document], path: str | None, header: ArrayHeader | None) -> None:
        """`path` leads to each page's array of records. If it is None, the top-level values are the records."""
        self.unread_arrays: dict[str, None] = {}
        self.unread_keys: dict[str, None] = {}
        self.document = open_document()
        self._path = path
        self._header = header
        self._labels = header.labels if header else None
        self._listed_labels = _labels_by_page(open_document(), header.path) if header and header.path else None

    def records(self) -> Iterator[Records]:
        if self._path is None:
            for elements in self.document.remaining_values():
                yield Records(*elements)
            return
        for line in self.document.top_level_values():
            yield from self._page(line)

    def _page(self, line: int) -> Iterator[Records]:
        if self._listed_labels is not None:
            # A page that lists no names has those of the page before.
            self._labels = next(self._listed_labels) or self._labels
        has_records = False
        for member in self.document.members():
            if member.is_array and member.path == self._path:
                has_records = True
                self.document.stop_keeping_text()
                yield from self._array()
            elif member.is_array:
                if self.document.skip_array():
                    self.unread_arrays[member.path] = None
            elif len(self.unread_keys) < _MOST_UNREAD_KEYS:
                self.unread_keys[member.path] = None
        if not has_records and not _is_empty_page(self.document.value_text()):
            raw = self.document.value_text().decode(errors="replace")
            reason = f"{NO_RECORDS} {quoted(self._path or '.')}, as the other pages have"
            yield Records(b"{}\n", pl.Series([line]), self._labels, fault=Fault("another shape", reason, raw))

    def _array(self) -> Iterator[Records]:
        may_start_with_header = self._header is not None and self._header.path is None
        for elements in self.document.elements():
            if may_start_with_header:
                may_start_with_header = False
                yield self._without_header(elements)
            else:
                yield Records(*elements, self._labels)

    def _without_header(self, elements: Elements) -> Records:
        """A page's first record is its header if half of it is in the header before. The order may have changed."""
        first, _, rest = elements.data.partition(b"\n")
        cells = Flattener("the array", objects_only=False).cells(first)
        labels = [] if isinstance(cells, Fault) else [cell or "" for cell in cells.values()]
        known = set(labels).intersection(self._labels or ())
        if not known or 2 * len(known) < len(set(labels)):
            return Records(*elements, self._labels)
        self._labels = labels
        return Records(rest, elements.lines[1:], labels, headers_skipped=1)


def _labels_by_page(document: Document, path: str) -> Iterator[list[str]]:
    """The names that each page lists at `path`. They may come after its records, so a second cursor goes ahead."""
    for _ in document.top_level_values():
        document.stop_keeping_text()
        is_found = False
        for member in document.members():
            if member.is_array and member.path == path and not is_found:
                is_found = True
                yield listed_labels(b"".join(elements.data for elements in document.elements()))
            elif member.is_array:
                document.skip_array()
        if not is_found:
            yield []


def _is_empty_page(text: bytes) -> bool:
    """Whether a page without the array has nothing to lose or report, as `{"data": null, "next": null}` has not."""
    cells = Flattener("the page").cells(text)
    if isinstance(cells, Fault):
        return False
    filled = [name for name, cell in cells.items() if cell not in (None, "[]", "{}")]
    if any("error" in name.lower() for name in filled):
        return False
    return are_only_about_paging([name for name in filled if not name.lower().startswith("total")])
