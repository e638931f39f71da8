"""Deciding what part each column plays in telling whether two rows are the same thing."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import polars as pl
from msgspec import Struct

from rowsift.names import snake_case
from rowsift.rules.similarity import without_accents
from rowsift.series import matches, only_where
from rowsift.values.cells import CellKind, kind_of
from rowsift.values.hints import hints
from rowsift.values.vocabulary import PLACEHOLDERS

_STUDIED_ROWS = 200_000
_PROBED_VALUES = 100
_MOST = 0.8
_ALL_BUT_A_FEW = 0.99
_LONGEST_TEXT = 300
# The digits that a phone number keeps with or without its country's prefix.
_PHONE_DIGITS = 9
_SHORTEST_CODE = 4
_NUMBER_OR_POSTCODE = r"[0-9\W]+|\w{1,4} ?[0-9]\w{2}"
_GENERATIONS_IN_YEARS = 35

# These are searched for in a header's lower-case words, joined by spaces.
_NAME_HEADER = re.compile(
    r"name|naam|navn|namn|\b(?:nom|prenom|prénom|nombre|nome|apellidos?|cognome|titel|titre|titulo)\b"
    r"|^(?:first|last|given|title|company|organi[sz]ation|firma|vendor|supplier|customer|contact|person)$"
)
_NAME_OF_SOMETHING_ELSE = re.compile(
    r"\b(?:middle|maiden|nick|user|file|street|city|town|county|state|country|region|community|program|source) ?name"
)
_PART_OF_NAME_HEADER = re.compile(
    r"first|last|given|family|full|\b(?:sur|fore|vor|nach|voor|achter|[fl]) ?na"
    r"|^(?:name|nom|pr[eé]nom|apellidos?|cognome)$"
)
_YEAR_HEADER = re.compile(r"\b(?:year|jahr|année|annee|año|ano)\b")
_PHONE_HEADER = re.compile(r"phone|telefon|\b(?:tel|mobile|cell|fax|handy)\b")
_REMARKS_HEADER = re.compile(r"\b(?:source|notes?|comments?|remarks?)\b")
_RECORD_HISTORY_HEADER = re.compile(
    r"\b(?:created|updated|modified|imported|added|entered|synced|joined|registered|sign ?up"
    r"|last (?:seen|login|contact\w*))\b"
)
_EVENT_HEADER = re.compile(
    r"^(?:order|invoice|transaction|txn|payment|receipt|booking|visit|event|trip|shipment|ticket|sale)"
    r" ?(?:id|no|nr|number|ref|date|time)?$"
)
_ROW_ID_HEADER = re.compile(r"(?:^|\b|record|row)(?:id|uuid|guid|key|index|row|line|no|nr|number|unnamed \d+)$")


class Role(Enum):
    NAME = auto()
    """What the thing is called. Rows whose names differ are seldom the same."""
    BIRTH_DATE = auto()
    EMAIL = auto()
    PHONE = auto()
    CODE = auto()
    """Digits that may be mistyped, such as a postcode or an identity number."""
    FIGURE = auto()
    """An amount, a measurement or the date of some event. Two that are near are still two."""
    YEAR = auto()
    TEXT = auto()


ROLES_WITH_WORDS = (Role.NAME, Role.TEXT, Role.EMAIL)
ROLES_WITHOUT_TYPOS = (Role.FIGURE, Role.YEAR)


class ComparedColumn(Struct, frozen=True):
    name: str
    role: Role


def compared_columns(table: pl.DataFrame, chosen: Sequence[str] | None) -> list[ComparedColumn]:
    """The `chosen` columns, or else all that say something about the thing rather than about its record."""
    # When a contact was created says nothing about who it is. When a payment was created tells it from the next.
    may_be_events = names_events(table.columns) or any("money" in hints(name) for name in table.columns)
    roles = {}
    for name in table.columns if chosen is None else chosen:
        values = _studied_values(table, name)
        role = _role_of(name, values)
        dates_an_event = may_be_events and role is Role.FIGURE
        is_record_history = _RECORD_HISTORY_HEADER.search(_header_words(name)) and not dates_an_event
        if chosen is not None or not (is_record_history or _is_bookkeeping(name, role, values)):
            roles[name] = role
    _settle_name(roles, table)
    return [ComparedColumn(name, role) for name, role in roles.items()]


def names_events(headers: Sequence[str]) -> bool:
    """Whether a header, such as `order_id`, says that the rows are events."""
    return any(_EVENT_HEADER.search(_header_words(header)) for header in headers)


def _studied_values(table: pl.DataFrame, name: str) -> pl.Series:
    return table.get_column(name).head(_STUDIED_ROWS).alias("").cast(pl.String).drop_nulls()


def _settle_name(roles: dict[str, Role], table: pl.DataFrame) -> None:
    """Leave the role of name to one column and its parts. If no header speaks of a name, go by the values."""
    named = [name for name, role in roles.items() if role is Role.NAME]
    for name in named[1:]:
        if not _PART_OF_NAME_HEADER.search(_header_words(name)):
            # It names something else, such as a contact's company.
            roles[name] = Role.TEXT
    if named:
        return
    for name, role in roles.items():
        if role is Role.TEXT and _look_like_names(_studied_values(table, name)):
            roles[name] = Role.NAME
            return


def _look_like_names(values: pl.Series) -> bool:
    """Whether most values differ, and are several words with no digit."""
    top = values.head(_PROBED_VALUES)
    return 2 * min(top.n_unique(), int(matches(top, r"\D+ \D+").sum())) > len(top)


def _header_words(name: str) -> str:
    return snake_case(name).replace("_", " ")


def _role_of(name: str, values: pl.Series) -> Role:
    header = _header_words(name)
    probe = values.gather_every(len(values) // _PROBED_VALUES + 1)
    most = _MOST * len(probe)
    if probe.str.contains("@", literal=True).sum() > most:
        return Role.EMAIL
    is_named = bool(_NAME_HEADER.search(header)) and not _NAME_OF_SOMETHING_ELSE.search(header)
    role_of_words = Role.NAME if is_named else Role.TEXT
    if probe.str.contains("[0-9]").sum() <= most:
        return role_of_words
    if _PHONE_HEADER.search(header):
        return Role.PHONE
    if "birth" in hints(name):
        return Role.BIRTH_DATE
    if _YEAR_HEADER.search(header):
        return Role.YEAR
    if "moment" not in hints(name) and _span_generations(probe):
        return Role.BIRTH_DATE
    if _holds_figures(name, probe):
        return Role.FIGURE
    return Role.CODE if matches(probe, _NUMBER_OR_POSTCODE).sum() > most else role_of_words


def _holds_figures(name: str, probe: pl.Series) -> bool:
    if not hints(name).isdisjoint({"code", "key", "numbered"}):
        return False
    most = _MOST * len(probe)
    kinds = [kind_of(value) for value in probe]
    if sum(kind.is_temporal or kind is CellKind.AMOUNT for kind in kinds) > most:
        return True
    if sum(kind.is_numeric or kind is CellKind.PERIOD for kind in kinds) <= most:
        return False
    has_fractions = probe.str.contains("[.,]").any()
    # Codes are all of one length, but for a few typos.
    lengths = probe.str.len_bytes()
    is_like_codes = ((lengths == lengths.median()) & (lengths >= _SHORTEST_CODE)).sum() >= most
    return has_fractions or not is_like_codes or not hints(name).isdisjoint({"measure", "money", "count", "moment"})


def _span_generations(probe: pl.Series) -> bool:
    """Whether these are dates that lie decades apart, as birth dates do."""
    dates = [value for value in probe if kind_of(value) is CellKind.DATE]
    years = [int(year) for value in dates for year in re.findall(r"\b[0-9]{4}\b", value)]
    return len(years) > _MOST * len(probe) and max(years) - min(years) >= _GENERATIONS_IN_YEARS


def _is_bookkeeping(name: str, role: Role, values: pl.Series) -> bool:
    """Whether the column is empty, or differs between two records of one thing, as a row's id does."""
    header = _header_words(name)
    if values.is_empty() or _REMARKS_HEADER.search(header):
        return True
    if role not in (Role.CODE, Role.TEXT, Role.FIGURE):
        return False
    if _ROW_ID_HEADER.search(header):
        return values.n_unique() >= _ALL_BUT_A_FEW * len(values)
    are_codes = role is not Role.FIGURE and matches(values.head(_PROBED_VALUES), r"\S*[0-9]\S*").all()
    return are_codes and values.n_unique() == len(values)


def plain_words(text: pl.Series, role: Role) -> pl.Series:
    """Each text as lower-case words with single spaces between them, or null if it holds nothing.

    "O'Neil,  Zoë" gives "oneil zoe". A code is one word, and an email address is two.
    """
    text = only_where(text, ~matches(text, PLACEHOLDERS))
    plain = without_accents(text.str.head(_LONGEST_TEXT))
    if role is Role.FIGURE:
        words = plain.str.replace_all(r"\s+", "")
    elif role is Role.PHONE:
        words = plain.str.replace_all(r"[^0-9]+", "").str.tail(_PHONE_DIGITS)
    elif role in (Role.CODE, Role.BIRTH_DATE, Role.YEAR):
        words = plain.str.replace_all(r"[\W_]+", "")
    elif role is Role.EMAIL:
        words = plain.str.replace_all(r"[^\w@]+", "").str.replace_all("@+", " ").str.strip_chars()
    else:
        words = plain.str.replace_all("['’]", "").str.replace_all(r"[\W_]+", " ").str.strip_chars()
    return only_where(words, words.ne_missing(""))
