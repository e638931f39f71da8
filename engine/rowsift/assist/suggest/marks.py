"""Values that do not fit their column's type and yet are no mistakes, so that the column stays text."""

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.trial import Trial
from rowsift.assist.suggest.words import PLACEHOLDERS
from rowsift.series import matches
from rowsift.values import DATE_TYPES, NUMBER_TYPES

_MOST = 0.8
_FIGURE = "[-+]?[$€£]?[0-9][0-9.,]*(?: ?%)?"
# Between digits, I and O are slips for 1 and 0.
_CODE_OR_RANGE = (
    r"[A-Z]+[-/ ]?[0-9]+[A-Z]?|[0-9]+[-/ ]?[A-Z]{1,2}|[0-9]+[a-d]|[0-9]+[A-HJ-NP-Z][0-9]+"
    r"|[0-9]+[-–/][0-9]+|[0-9]+(?:[-–/.][0-9]+){2,}|[0-9]+(?:,[0-9]+){2,}"
)
_BOUND = rf"[<>≤≥]=? ?{_FIGURE}|{_FIGURE} ?\+|[0-9,]+-|[-+]?(?:(?i:inf|infinity)|∞)"
# Statistical offices write their flags in alphabetical order, which tells them from units such as pc.
_FLAGGED = rf"{_FIGURE}(?: b?c?d?e?f?n?p?r?u?z?| ?\[[a-z]\]| ?\([a-zA-Z]\)| ?[*†‡]+)|\[(?:[a-z]|low)\]"
_QUOTED = f"'{_FIGURE}'?"
_DAY = "[0-9]{1,4}[-/.][0-9A-Za-z]{1,3}[-/.][0-9]{1,4}"
_TWO_DAYS = f"{_DAY} [^0-9]+{_DAY}"
_LONG_HOURS = r"(?:2[4-9]|[3-9][0-9]|[0-9]{3,}):[0-9:]+"
_PENDING = (
    "(?i:pending|processing|reserved|reserverat|reservert|reserveret|vorgemerkt|offen|en attente|pendiente|pendente)"
)
_ABBREVIATION = "[A-Z]{2,4}"
_WORDS = r"\p{L}{2,}(?: \p{L}+)?"

_QUALIFIED = f"{_BOUND}|{_FLAGGED}|{_QUOTED}|{_PENDING}"
_BY_TYPE = {
    **dict.fromkeys(NUMBER_TYPES, _QUALIFIED),
    **dict.fromkeys(DATE_TYPES, f"{_TWO_DAYS}|{_PENDING}"),
    **dict.fromkeys(("integer", "decimal"), f"{_QUALIFIED}|{_CODE_OR_RANGE}"),
    "time": _LONG_HOURS,
}


def deliberate_values(trial: Trial) -> list[str]:
    """The misfits that a tidy column may have, such as 12A, 5+ or 25:10, if most misfits are such."""
    kind = trial.column.type
    if not trial.misfits or kind not in _BY_TYPE:
        return []
    unread = trial.text.filter(trial.unread)
    is_meant = matches(unread, _BY_TYPE[kind])
    if kind == "integer" and not hints(trial.column.name) & {"measure", "money", "count"}:
        is_meant |= matches(unread, _ABBREVIATION) & ~matches(unread, PLACEHOLDERS)
    if is_meant.sum() >= _MOST * len(unread):
        return unread.filter(is_meant).unique(maintain_order=True).to_list()
    return [unread[0]] if _is_status(unread, trial.unread) else []


def _is_status(unread: pl.Series, is_unread: pl.Series) -> bool:
    """One word on all the first or the last rows, and nowhere else, says that the newest records are not settled."""
    run = len(unread)
    is_at_an_end = run > 1 and (is_unread.head(run).all() or is_unread.tail(run).all())
    return is_at_an_end and unread.n_unique() == 1 and matches(unread.head(1), _WORDS).all()
