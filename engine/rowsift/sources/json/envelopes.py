"""What services wrap their records in: the keys of a reply, as against those of a record."""

import re
from collections.abc import Collection

from rowsift.names import snake_case

# Keys of arrays that come beside the records.
SIDE_ARRAYS = ("errors", "warnings", "links", "included", "columns", "fields")
# Keys under which a reply has its records.
USUAL_KEYS = ("data", "items", "records", "results", "rows", "values", "value", "hits", "entries", "edges")

# How the reason starts for which a page of another shape is rejected.
NO_RECORDS = "has no array of records at"

_USUAL_ARRAY = re.compile(rb'"(?:%b)"\s*:\s*\[\s*[]{]' % "|".join(USUAL_KEYS).encode())
_LIST_OF_NAMES = re.compile(r"(?i)(?:col(?:umn)?_?)?(?:names|headers?)|columns|cols|fields")
_NAMED_ROWS = re.compile(rb'"(?:%b)"\s*:\s*\[\s*\[' % "|".join(USUAL_KEYS).encode())
# A word of a key that only a reply has.
_PAGING = re.compile(
    r"(?:^|_)(?:next|prev|previous|cursor|pages?|paging|pagination|offset|more|meta|odata|took)(?:_|$)"
)
# Whole keys that a reply and a record may both have.
_ABOUT_REPLY = re.compile(
    r"(?:hits_)?(?:(?:total|count)(?:_(?:count|results|items|records|size|value|relation))?|max_score|timed_out|start"
    r"|size|limit|object|kind|etag|url|status|ok|success|request_id|(?:errors|warnings|included|links|shards)(?:_.*)?)"
)
_METADATA_FIRST = re.compile(rb"\s*\[\s*\{[^][{}]*\}\s*,\s*\[\s*\{")


def last_key(path: str) -> str:
    return path.rpartition(".")[2]


def is_list_of_names(path: str) -> bool:
    """Whether the array at this path is called something like `columns`, and so may name the cells of others."""
    return _LIST_OF_NAMES.fullmatch(last_key(path)) is not None


def has_metadata_first(head: bytes) -> bool:
    """Whether the document is `[metadata, [records]]`, so that its outer array is no list of records."""
    return _METADATA_FIRST.match(head) is not None


def may_be_page(line: bytes) -> bool:
    """A quick look for an array of records, which spares ordinary JSON lines the survey."""
    return _USUAL_ARRAY.search(line) is not None or _NAMED_ROWS.search(line) is not None


def are_only_about_paging(paths: Collection[str]) -> bool:
    """Whether an object with these keys beside an array only carries it, unlike an order that has a customer too."""
    keys = {snake_case(path) for path in paths}
    paging_keys = set(filter(_PAGING.search, keys))
    other_keys = keys - paging_keys
    if paging_keys:
        return all(map(_ABOUT_REPLY.fullmatch, other_keys))
    return other_keys <= {"count"}
