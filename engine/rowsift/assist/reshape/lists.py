"""Whether a column holds lists, such as "Ann Lee|Bo Ek", and not names, addresses or prose with the same marks."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice

from msgspec import Struct

from rowsift.assist.reshape.proposal import Reshape, Scales
from rowsift.assist.reshape.sample import Form, SampleColumn, TableTop, form_of, share, share_of_commonest
from rowsift.values.cells import CellKind, kind_of
from rowsift.values.header_words import FREE_TEXT_HEADER, NAME_SUFFIX, PEOPLE_OR_THINGS, SENTENCE_WORD, category_of
from rowsift.values.hints import hints
from rowsift.values.vocabulary import UNIT

_SEPARATORS = ("|", ";", "\n", ",", "/")
# So many cells with a separator show whether they are lists.
_WEIGHED_CELLS = 30
# Weighing more columns with separators than this would take too long.
_WEIGHED_COLUMNS = 12
_PATH_OR_DATA = re.compile(r"://|^www\.|^[/~.\[{<]|/$|/\S+\.[a-z]{2,4}$|\w=\S")
_STREET = re.compile(r"^\d+[a-zA-Z]?,? +[^\W\d]{2,}.* [^\W\d]|[^\W\d]{4,}\.? \d+[a-z]?$")
_POSTCODE = re.compile(r"\b\d{4,5}\b|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b")


class Packed(Struct, eq=False, dict=True):
    """A column, and what splitting it at one separator would give."""

    column: SampleColumn
    separator: str

    @cached_property
    def _with_separator(self) -> list[str]:
        return [cell for cell in self.column.filled if self.separator in cell.rstrip(self.separator)]

    @cached_property
    def cells(self) -> list[str]:
        """The first cells that would be split."""
        return [cell for cell in self._with_separator[:_WEIGHED_CELLS] if form_of(cell) is not Form.MISSING]

    @property
    def share_of_column(self) -> float:
        return len(self._with_separator) / len(self.column.filled)

    @cached_property
    def lists(self) -> list[list[str]]:
        """The items of each different cell that would be split."""
        lists = ([piece.strip() for piece in cell.split(self.separator)] for cell in dict.fromkeys(self.cells))
        return [[item for item in items if item] for items in lists if any(items)]

    @cached_property
    def items(self) -> list[str]:
        return [item for items in self.lists for item in items]

    @cached_property
    def singles(self) -> set[str]:
        """The cells that have one item."""
        cells = (cell.rstrip(self.separator) for cell in self.column.filled)
        return {cell for cell in cells if self.separator not in cell}

    @cached_property
    def lengths(self) -> list[int]:
        return [len(items) for items in self.lists]

    @cached_property
    def wanderers(self) -> set[str]:
        """The items that are seen in more than one place: alone, first or later. A surname always comes first."""
        firsts = {items[0] for items in self.lists}
        later = {item for items in self.lists for item in items[1:]}
        return (firsts & later) | (self.singles & later)


_SCALES = Scales[Packed]()
evidence = _SCALES.evidence


def propose_splits(sample: TableTop) -> list[Reshape]:
    proposals = []
    for candidates in islice(filter(None, map(_ways_to_split, sample.columns)), _WEIGHED_COLUMNS):
        best = _SCALES.best(candidates)
        if best is not None:
            settings = {"column": best.candidate.column.name, "on": best.candidate.separator}
            proposals.append(best.as_reshape("split_rows", settings))
    return proposals


def _ways_to_split(column: SampleColumn) -> list[Packed]:
    text = "".join(column.filled)
    candidates = [Packed(column, separator) for separator in _SEPARATORS if separator in text]
    return list(filter(_may_be_lists, candidates))


def _may_be_lists(it: Packed) -> bool:
    """Whether there are cells with the separator that are not simply numbers, dates or web addresses."""

    def is_one_value(cell: str) -> bool:
        is_value = form_of(cell).is_figure or kind_of(cell) is not CellKind.TEXT
        return is_value or (it.separator == "/" and form_of(cell) is Form.LINK and "@" not in cell)

    return bool(it.cells) and share(it.cells[:12], is_one_value) < 0.7 and bool(it.items)


@evidence(3, "its cells have several items")
def has_several_lists(it: Packed) -> bool:
    return len(it.lists) > 1 or len(it.column.filled) < 8 or set(it.items) <= it.singles


@evidence(2, "the separator is one that text seldom has")
def has_a_rare_separator(it: Packed) -> bool:
    return it.separator in "|;"


@evidence(1, "no space follows the commas, as one would in a sentence")
def has_tight_commas(it: Packed) -> bool:
    return it.separator == "," and not any(", " in cell for cell in it.cells)


@evidence(3, "the same items come again in other rows")
def has_wandering_items(it: Packed) -> bool:
    return share(it.items, it.wanderers.__contains__) >= 0.2


@evidence(2, "the number of items varies")
def varies_in_length(it: Packed) -> bool:
    return len(set(it.lengths)) > 1


@evidence(1, "other cells have one such item")
def has_single_items(it: Packed) -> bool:
    singles = sorted(it.singles)[:_WEIGHED_CELLS]
    looks = {_look(item) for item in it.items}
    return share(singles, lambda cell: _look(cell) in looks) > 0.6


@evidence(2, "the items are full names, codes or addresses of one kind")
def has_whole_items(it: Packed) -> bool:
    shapes = [re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", item)) for item in it.items]
    is_codes = all(map(_has_digit, it.items)) and share_of_commonest(shapes) > 0.9
    is_emails = all("@" in item for item in it.items)
    return _has_full_names(it) or is_emails or is_codes


@evidence(2, "the column's name is a plural")
def has_a_plural_name(it: Packed) -> bool:
    is_plural = PEOPLE_OR_THINGS.search(it.column.name) is not None or "list" in hints(it.column.name)
    return is_plural and not is_named_as_free_text(it)


@evidence(-3, "the column's name is that of a name, a place or free text")
def is_named_as_free_text(it: Packed) -> bool:
    is_named_so = it.separator in ",/\n" and FREE_TEXT_HEADER.search(it.column.name) is not None
    is_first_names = it.column.name.lower() == "name" and max(it.lengths) > 2 and " " not in "".join(it.items)
    return is_named_so and not has_whole_items(it) and not is_first_names


@evidence(-3, "what follows the comma only qualifies what precedes it, as in: Mug, large")
def has_qualifiers(it: Packed) -> bool:
    is_qualified = share(it.lists, lambda items: items[0][0].isupper() and items[-1][0].islower()) > 0.7
    alone = {cell.lower() for cell in it.singles} | {items[0].lower() for items in it.lists}
    comes_alone = any(items[-1].lower() in alone for items in it.lists)
    return it.separator == "," and is_qualified and not comes_alone and not has_a_plural_name(it)


@evidence(-3, "the cells always have the same parts, as a surname and a first name")
def has_fixed_parts(it: Packed) -> bool:
    is_regular = share_of_commonest(it.lengths) > 0.85 and it.share_of_column > 0.85
    are_items_alike = has_wandering_items(it) or _has_full_names(it) or has_a_plural_name(it)
    return is_regular and not are_items_alike and not (has_a_rare_separator(it) and not has_unlike_items(it))


@evidence(-3, "the items narrow down, as a town and its country do")
def is_a_hierarchy(it: Packed) -> bool:
    if has_wandering_items(it) or len(it.lists) < 3:
        return False
    first_countries = share(it.lists, lambda items: category_of(items[0]) == "country")
    last_countries = share(it.lists, lambda items: category_of(items[-1]) == "country")
    if last_countries - first_countries > 0.4:
        return True
    ends = [Counter(items[end] for items in it.lists) for end in (0, -1)]
    fewer, more = sorted(map(len, ends))
    return len(it.lists) > 3 and fewer * 3 <= more * 2 and not has_a_plural_name(it)


@evidence(-3, "the cells are a few fixed labels, whose parts never come alone")
def has_fixed_labels(it: Packed) -> bool:
    return len(it.lists) * 3 <= len(it.cells) and not it.wanderers


@evidence(-3, "the items of a cell are of different kinds")
def has_unlike_items(it: Packed) -> bool:
    def is_mixed(items: list[str]) -> bool:
        is_abbreviated_last = items[-1].isupper() and len(items[-1]) <= 3 and not items[0].isupper()
        return len(set(map(_has_digit, items))) > 1 or is_abbreviated_last

    return share(it.lists, is_mixed) > 0.7 and not has_wandering_items(it)


@evidence(-6, "the cells are postal addresses")
def has_addresses(it: Packed) -> bool:
    def is_address(items: list[str]) -> bool:
        has_street_or_code = any(_STREET.search(item) or _POSTCODE.search(item) for item in items)
        return has_street_or_code and len({_look(item) for item in items}) > 1

    return it.separator in ",\n" and share(it.lists, is_address) > 0.6 and not has_wandering_items(it)


@evidence(-7, "the cells are sentences")
def has_prose(it: Packed) -> bool:
    def is_sentence(cell: str) -> bool:
        return SENTENCE_WORD.search(cell) is not None or re.search(r"[a-z]{3}[.!?]$", cell) is not None

    # A form's choices may be sentences, but they come again.
    if has_a_rare_separator(it) and len(set(it.items) | it.singles) < 0.8 * (len(it.items) + len(it.singles)):
        return False
    return share(it.cells, is_sentence) > 0.3 or share(it.items, lambda item: item.count(" ") > 4) > 0.25


@evidence(-7, "the cells are paths or encoded data")
def has_paths(it: Packed) -> bool:
    return share(it.cells, _PATH_OR_DATA.search) > 0.5 and not all("://" in item for item in it.items)


@evidence(-7, "the mark is inside brackets, or before a suffix such as Inc.")
def cuts_through_names(it: Packed) -> bool:
    def is_fragment(item: str) -> bool:
        return item.count("(") != item.count(")") or NAME_SUFFIX.fullmatch(item) is not None

    return share(it.lists, lambda items: any(map(is_fragment, items))) > 0.3


@evidence(-6, "the slash is part of a fraction, a reference or a unit")
def has_slashes_within_values(it: Packed) -> bool:
    if it.separator != "/":
        return False
    has_numbers = share(it.lists, lambda items: any(item[0].isdigit() for item in items)) > 0.7
    is_units = share(it.lists, lambda items: any(UNIT.fullmatch(item) for item in items)) > 0.6
    return is_units or (has_numbers and not (varies_in_length(it) and has_single_items(it)))


@evidence(-4, "the cells are pairs of figures, such as coordinates")
def has_coordinates(it: Packed) -> bool:
    return set(it.lengths) == {2} and all("." in item and form_of(item).is_figure for item in it.items)


@evidence(-4, "the cells are lists at another mark")
def has_a_stronger_separator(it: Packed) -> bool:
    stronger = _SEPARATORS[: _SEPARATORS.index(it.separator)]
    return share(it.cells, lambda cell: any(mark in cell for mark in stronger)) > 0.3


def _has_full_names(it: Packed) -> bool:
    return share(it.items, lambda item: item[0].isupper() and " " in item and _is_capitalised(item)) > 0.8


def _is_capitalised(item: str) -> bool:
    return item.split()[-1][0].isupper() and not _has_digit(item)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _look(item: str) -> tuple[Form, bool]:
    return form_of(item), " " in item
