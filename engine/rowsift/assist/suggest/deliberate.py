"""Values that do not fit their column's type and yet are no mistakes, so that the column stays text."""

import polars as pl

from rowsift.assist.suggest.trial import Trial
from rowsift.series import matches
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.hints import hints
from rowsift.values.vocabulary import FAILED_FORMULAS, PENDING_WORDS, PLACEHOLDERS

_MOST = 0.8

_FIGURE = "[-+]?[$€£]?[0-9][0-9.,]*(?: ?%)?"
# 12A, B-7, 2A090. Between digits, I and O are slips for 1 and 0.
_CODE = r"[A-Z]+[-/ ]?[0-9]+[A-Z]?|[0-9]+[-/ ]?[A-Z]{1,2}|[0-9]+[a-d]|[0-9]+[A-HJ-NP-Z][0-9]+"
# 10-19, 1.2.3, 1,2,4
_RANGE_OR_LIST = r"[0-9]+[-–/][0-9]+|[0-9]+(?:[-–/.][0-9]+){2,}|[0-9]+(?:,[0-9]+){2,}"
# <10%, 5+, inf
_BOUND = rf"[<>≤≥]=? ?{_FIGURE}|{_FIGURE} ?\+|[0-9,]+-|[-+]?(?:(?i:inf|infinity)|∞)"
# 6773.9 p, 12 [e], 4.5*. Statistical offices write their flags in alphabetical order, unlike units such as pc.
_FLAGGED = rf"{_FIGURE}(?: b?c?d?e?f?n?p?r?u?z?| ?\[[a-z]\]| ?\([a-zA-Z]\)| ?[*†‡]+)|\[(?:[a-z]|low)\]"
_QUOTED = f"'{_FIGURE}'?"
_QUALIFIED_NUMBER = f"{_BOUND}|{_FLAGGED}|{_QUOTED}|{PENDING_WORDS}"

_DAY = "[0-9]{1,4}[-/.][0-9A-Za-z]{1,3}[-/.][0-9]{1,4}"
_TWO_DAYS = f"{_DAY} [^0-9]+{_DAY}"
_LONG_HOURS = r"(?:2[4-9]|[3-9][0-9]|[0-9]{3,}):[0-9:]+"
_ABBREVIATION = "[A-Z]{2,4}"
_ONE_OR_TWO_WORDS = r"\p{L}{2,}(?: \p{L}+)?"

_DELIBERATE_BY_TYPE = {
    **dict.fromkeys(NUMBER_TYPES, _QUALIFIED_NUMBER),
    **dict.fromkeys(("integer", "decimal"), f"{_QUALIFIED_NUMBER}|{_CODE}|{_RANGE_OR_LIST}"),
    **dict.fromkeys(DATE_TYPES, f"{_TWO_DAYS}|{PENDING_WORDS}"),
    "time": _LONG_HOURS,
}


def deliberate_values(trial: Trial) -> list[str]:
    """The misfits that a tidy column may have, such as 12A, 5+ or 25:10, if most misfits are such."""
    kind = trial.column.type
    if not trial.misfits or kind not in _DELIBERATE_BY_TYPE:
        return []
    is_unread = trial.unread
    if trial.evidence.errors:
        is_unread &= ~matches(trial.text, FAILED_FORMULAS)
    unread = trial.text.filter(is_unread)

    is_meant = matches(unread, _DELIBERATE_BY_TYPE[kind])
    is_quantity = bool(hints(trial.column.name) & {"measure", "money", "count"})
    if kind == "integer" and not is_quantity:
        is_meant |= matches(unread, _ABBREVIATION) & ~matches(unread, PLACEHOLDERS)
    if is_meant.sum() >= _MOST * len(unread):
        return unread.filter(is_meant).unique(maintain_order=True).to_list()
    return [unread[0]] if _is_status(unread, is_unread) else []


def _is_status(unread: pl.Series, is_unread: pl.Series) -> bool:
    """Whether one word fills the first or the last rows and no others, as when the newest records are not settled."""
    count = len(unread)
    is_at_an_end = is_unread.head(count).all() or is_unread.tail(count).all()
    is_one_word = unread.n_unique() == 1 and matches(unread.head(1), _ONE_OR_TWO_WORDS).all()
    return count > 1 and is_at_an_end and is_one_word
