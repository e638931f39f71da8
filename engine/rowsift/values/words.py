"""The types whose values need no evidence: text, booleans, email addresses and JSON."""

import polars as pl

from rowsift.batches import Cells
from rowsift.series import matches, only_where
from rowsift.values.evidence import ColumnSettings, Finished
from rowsift.values.vocabulary import FALSE_WORDS, TRUE_WORDS

_TRUTH_BY_WORD = dict.fromkeys(TRUE_WORDS, True) | dict.fromkeys(FALSE_WORDS, False)

_MAILBOX_PART = r'[^\s\x00-\x1f@.,;:<>()\[\]\\"]+'
_DOMAIN_LETTER = r"[a-zA-Z0-9[^\x00-\xbf\s]]"
_DOMAIN_PART = f"{_DOMAIN_LETTER}+(?:-+{_DOMAIN_LETTER}+)*"
_TOP_DOMAIN = f"[{_DOMAIN_LETTER}--0-9]-*{_DOMAIN_PART}"
_EMAIL = rf"{_MAILBOX_PART}(?:\.{_MAILBOX_PART})*@(?:{_DOMAIN_PART}\.)+{_TOP_DOMAIN}"


def scan_text(text: pl.Series, options: ColumnSettings) -> Finished:
    return Finished(Cells(text))


def scan_booleans(text: pl.Series, options: ColumnSettings) -> Finished:
    values = text.str.to_lowercase().replace_strict(_TRUTH_BY_WORD, default=None, return_dtype=pl.Boolean)
    return Finished(Cells(values))


def scan_emails(text: pl.Series, options: ColumnSettings) -> Finished:
    return Finished(Cells(only_where(text, matches(text, _EMAIL))))


def scan_json(text: pl.Series, options: ColumnSettings) -> Finished:
    """The valid documents, each on one line."""
    import msgspec

    def is_valid(document: str) -> bool:
        try:
            msgspec.json.decode(document, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError):
            return False
        return True

    invalid = pl.Series(
        [document for document in text.drop_nulls().unique() if not is_valid(document)], dtype=pl.String
    )
    valid = only_where(text, ~text.is_in(invalid.implode()).fill_null(True))
    # In valid JSON, a line break can only be layout.
    return Finished(Cells(valid.str.replace_all(r"[\r\n]+\s*", "")))
