"""What services wrap their records in, and which array of a reply holds them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from rowsift.names import snake_case

_NO_RECORDS = ("errors", "warnings", "links", "included", "columns", "fields")
_USUAL_NAMES = ("data", "items", "records", "results", "rows", "values", "value", "hits", "entries", "edges")
_USUAL_PATHS = ("", "data", "items", "records", "results", "rows", "values")
_USUAL_ARRAY = re.compile(rb'"(?:%b)"\s*:\s*\[\s*[]{]' % "|".join(_USUAL_NAMES).encode())
# Words in keys that only a reply has, and whole keys that a reply and a record may both have.
_PAGING = re.compile(
    r"(?:^|_)(?:next|prev|previous|cursor|pages?|paging|pagination|offset|more|meta|odata|took)(?:_|$)"
)
_ABOUT_REPLY = re.compile(
    r"(?:hits_)?(?:(?:total|count)(?:_(?:count|results|items|records|size|value|relation))?|max_score|timed_out|start"
    r"|size|limit|object|kind|etag|url|status|ok|success|request_id|(?:errors|warnings|included|links|shards)(?:_.*)?)"
)
_METADATA_FIRST = re.compile(rb"\s*\[\s*\{[^][{}]*\}\s*,\s*\[\s*\{")


@dataclass
class Array:
    size: int = 0
    openers: set[bytes] = field(default_factory=set)
    """The brackets that its first elements start with."""
    start: bytes = b""
    """Its first elements, one on each line."""


def likeliest(arrays: Mapping[str, Array]) -> str | None:
    """The largest array of objects or arrays. Under a usual name, even an empty one holds the records."""
    return max(
        (path for path, array in arrays.items() if array.openers or path in _USUAL_PATHS),
        key=lambda path: (last_key(path) not in _NO_RECORDS, bool(arrays[path].openers), arrays[path].size),
        default=None,
    )


def last_key(path: str) -> str:
    return path.rpartition(".")[2]


def has_metadata_first(head: bytes) -> bool:
    """Whether the document is `[metadata, [records]]`, so that its outer array is no list of records."""
    return _METADATA_FIRST.match(head) is not None


def may_be_page(line: bytes) -> bool:
    """A quick look, which spares ordinary JSON lines the survey."""
    return _USUAL_ARRAY.search(line) is not None


def is_page(arrays: Mapping[str, Array], other_keys: Collection[str]) -> bool:
    """Whether an object only carries records, unlike an order that has a customer beside its items."""
    if (path := likeliest(arrays)) is None or last_key(path) not in _USUAL_NAMES or b"[" in arrays[path].openers:
        return False
    keys = {snake_case(key) for key in (*arrays, *other_keys) if key != path}
    paging = set(filter(_PAGING.search, keys))
    return bool(paging or keys <= {"count"}) and all(map(_ABOUT_REPLY.fullmatch, keys - paging))
