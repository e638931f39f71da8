"""Looks at the start of a JSON document, and decides where its records are."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, field

from rowsift.errors import RowsiftError
from rowsift.names import snake_case
from rowsift.sources import limits
from rowsift.sources.choosing import has_expected_columns, may_choose_by_columns, only_fitting_table
from rowsift.sources.faults import Fault
from rowsift.sources.json.envelopes import SIDE_ARRAYS, USUAL_KEYS, are_only_about_paging, is_list_of_names, last_key
from rowsift.sources.json.headers import CellNames, header_labels, listed_labels
from rowsift.sources.json.values import CellsByName, Flattener, names_in
from rowsift.sources.options import ReadOptions
from rowsift.wording import listed, quoted

if TYPE_CHECKING:
    from rowsift.sources.json.document import Document

# An array of records that is still open after this much of a document is taken for the one to read.
_SURVEY_BYTES = 1 << 20
_SURVEY_VALUES = 20
_SAMPLE_RECORDS = 100
# Under these, even an empty array or one of plain values holds the records.
_USUAL_PATHS = ("", "data", "items", "records", "results", "rows", "values")
_OPENING_BRACKET = re.compile(rb"(?m)^[ \t\r]*([{[])")


class Array(Struct, dict=True):
    """What has been seen of the arrays at one path."""

    size: int = 0
    has_objects: bool = False
    has_arrays: bool = False
    first_elements: bytes = b""
    """One on each line."""

    def add(self, elements: bytes) -> None:
        self.size += len(elements.strip())
        if len(self.first_elements) < limits.SAMPLE_BYTES:
            self.first_elements += elements
        brackets = _OPENING_BRACKET.findall(elements[:4096])
        self.has_objects |= b"{" in brackets
        self.has_arrays |= b"[" in brackets

    @property
    def has_records(self) -> bool:
        return self.has_objects or self.has_arrays

    @property
    def is_positional(self) -> bool:
        """Whether its records are arrays, whose cells go by position."""
        return self.has_arrays and not self.has_objects

    @cached_property
    def first_records(self) -> list[CellsByName]:
        flattener = Flattener("the array", objects_only=False)
        records = map(flattener.cells, self.first_elements.split(b"\n", _SAMPLE_RECORDS)[:-1])
        return [record for record in records if not isinstance(record, Fault)]


class ArrayHeader(Struct, frozen=True):
    """What names the cells of records that are arrays."""

    labels: list[str]
    path: str | None = None
    """The array that lists them, such as `columns`. If None, they are the first record."""


class Survey(Struct):
    path: str
    options: ReadOptions
    enters_outer_array: bool
    arrays: dict[str, Array] = field(default_factory=dict)
    keys_by_value: list[dict[str, None]] = field(default_factory=list)
    """The paths in each of the first top-level values."""

    @classmethod
    def of(cls, document: "Document", path: str, options: ReadOptions) -> "Survey":
        survey = cls(path, options, document.enters_outer_array)
        try:
            survey._read(document)
        except RowsiftError:
            # Damage is reported when the records are read, unless it stands in the way of the array that is asked for.
            if survey._is_still_looking:
                raise
        return survey

    @property
    def other_keys(self) -> list[str]:
        """The paths that hold no array."""
        return list(dict.fromkeys(key for keys in self.keys_by_value for key in keys if key not in self.arrays))

    @property
    def likeliest(self) -> str | None:
        """The path of the largest array of records."""

        def rank(path: str) -> tuple[bool, bool, int]:
            return last_key(path) not in SIDE_ARRAYS, self.arrays[path].has_records, self.arrays[path].size

        candidates = [path for path, array in self.arrays.items() if array.has_records or path in _USUAL_PATHS]
        return max(candidates, key=rank, default=None)

    @property
    def is_paged(self) -> bool:
        """Whether at least half of the top-level values are pages, which do no more than carry records."""
        path = self.likeliest
        if path is None or last_key(path) not in USUAL_KEYS:
            return False
        expected = {path}
        if self.arrays[path].has_arrays:
            header = self.header(path)
            if header is None or header.path is None:
                return False
            expected |= {header.path, "index"}
        pages = [keys for keys in self.keys_by_value if path in keys and are_only_about_paging(keys.keys() - expected)]
        return 2 * len(pages) >= len(self.keys_by_value)

    def records_path(self) -> str | None:
        """The path of the array to read, "" at the top level. None if the top-level objects are the records."""
        asked = self.options.records
        if asked == ".":
            path = ""
        elif may_choose_by_columns("records", self.options):
            path = self._path_on_replay(asked)
        else:
            path = self._guessed_path() if asked is None else asked
        if path in self.arrays:
            return path
        if path:
            known = listed([quoted(path or ".") for path in self.arrays])
            remedy = f"Set records to one of: {known}." if self.arrays else "Leave records unset."
            raise RowsiftError(f"{self.path} has no array at {quoted(path)}", remedy)
        return None

    def header(self, path: str) -> ArrayHeader | None:
        """What names the cells of the records at `path`, if they are arrays and anything does."""
        array = self.arrays[path]
        if (
            not array.is_positional
            or not array.first_records
            or 0 in (self.options.header_line, self.options.header_rows)
        ):
            return None
        # An object in a cell makes several dotted columns.
        cell_count = len({name.partition(".")[0] for name in array.first_records[0]})
        for other_path, other in self.arrays.items():
            if other_path != path and is_list_of_names(other_path):
                labels = listed_labels(other.first_elements)
                if len(labels) == cell_count and any(labels):
                    return ArrayHeader(labels, other_path)
        labels = header_labels(array.first_records)
        return ArrayHeader(labels) if labels else None

    def sample(self, path: str) -> list[CellsByName]:
        """The first records at `path`, under their column names."""
        records = self.arrays[path].first_records
        header = self.header(path)
        if header is None:
            return records
        names = CellNames(header.labels)
        return [names.renamed(record) for record in (records if header.path else records[1:])]

    def _guessed_path(self) -> str:
        starts_with_array = "" in self.arrays or self.enters_outer_array
        # Several objects in a row are records themselves, unless they are pages.
        if len(self.keys_by_value) > 1 and not starts_with_array and not self.is_paged:
            return ""
        return "" if self.likeliest is None else self.likeliest

    def _path_on_replay(self, remembered: str | None) -> str:
        names = {path: names_in(self.sample(path)) for path in self.arrays}
        names.setdefault("", (*self.other_keys, *self.arrays))
        if remembered in self.arrays:
            is_empty = not self.arrays[remembered].size
            if is_empty or has_expected_columns(names[remembered], self.options):
                return remembered
        fitting = only_fitting_table(names, self.options, self.path, "records")
        if remembered is None:
            return self._guessed_path() if fitting is None else fitting
        return fitting if fitting is not None and _may_be_renamed(remembered, fitting) else remembered

    def _read(self, document: "Document") -> None:
        for _ in document.top_level_values():
            document.stop_keeping_text()
            if len(self.keys_by_value) >= _SURVEY_VALUES and self._has_enough_values:
                return
            keys: dict[str, None] = {}
            self.keys_by_value.append(keys)
            for member in document.members():
                keys[member.path] = None
                if member.is_array and not self._read_array(member.path, document):
                    return
                if len(keys) > limits.COLUMNS and not self._is_still_looking:
                    return

    def _read_array(self, path: str, document: "Document") -> bool:
        """Returns whether the survey goes on."""
        if is_list_of_names(path) and path in self.arrays:
            # Each page lists its own names. The first page's stand for them here.
            document.skip_array()
            return True
        array = self.arrays.setdefault(path, Array())
        for elements in document.elements():
            array.add(elements.data)
            if document.bytes_read > _SURVEY_BYTES and self._has_found_records(path):
                return False
        return True

    @property
    def _is_still_looking(self) -> bool:
        """Whether an array is asked for that has not come yet."""
        return self.options.records not in (None, ".", *self.arrays)

    @property
    def _has_enough_values(self) -> bool:
        """A profile may remember an array from a file that now has its records one on each line."""
        return not self._is_still_looking or may_choose_by_columns("records", self.options)

    def _has_found_records(self, path: str) -> bool:
        """Whether a long array that is being read can end the survey. A list of numbers, say, is not what is sought."""
        if self._is_still_looking:
            return False
        array = self.arrays[path]
        if path == "" or len(self.keys_by_value) > 1:
            return True
        if array.is_positional:
            # The names of its cells may yet come after it.
            return self.header(path) is not None
        return array.has_objects and last_key(path) not in SIDE_ARRAYS


def _may_be_renamed(old_path: str, new_path: str) -> bool:
    """Whether two paths may be names for the same records. `orders` and `data` may, and `orders` and `refunds` not."""
    if any(path == "" or last_key(path) in USUAL_KEYS for path in (old_path, new_path)):
        return True
    return re.sub(r"\d", "", snake_case(last_key(old_path))) == re.sub(r"\d", "", snake_case(last_key(new_path)))
