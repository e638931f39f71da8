"""The types whose values need no evidence: text, booleans, email addresses and JSON."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from rowsift.batches import Cells
from rowsift.series import matches, only_where
from rowsift.values.evidence import Conventions, Evidence, Options, Parsed

TRUE_WORDS = ("true", "t", "yes", "y", "1", "on", "wahr", "ja", "vrai", "oui", "verdadero", "si", "sí", "sim")
FALSE_WORDS = ("false", "f", "no", "n", "0", "off", "falsch", "nein", "nee", "faux", "non", "falso", "não")
_TRUTH = dict.fromkeys(TRUE_WORDS, True) | dict.fromkeys(FALSE_WORDS, False)

_LOCAL = r'[^\s\x00-\x1f@.,;:<>()\[\]\\"]+'
_LETTER = r"[a-zA-Z0-9[^\x00-\xbf\s]]"
_LABEL = f"{_LETTER}+(?:-+{_LETTER}+)*"
_EMAIL = rf"{_LOCAL}(?:\.{_LOCAL})*@(?:{_LABEL}\.)+[{_LETTER}--0-9]-*{_LABEL}"


@dataclass(frozen=True, eq=False)
class Finished:
    cells: Cells
    evidence: Evidence = field(default_factory=Counter)

    def finish(self, conventions: Conventions) -> Parsed:
        return Parsed(self.cells)


def scan_text(text: pl.Series, options: Options) -> Finished:
    return Finished(Cells(text))


def scan_booleans(text: pl.Series, options: Options) -> Finished:
    return Finished(Cells(text.str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)))


def scan_emails(text: pl.Series, options: Options) -> Finished:
    return Finished(Cells(only_where(text, matches(text, _EMAIL))))


def scan_json(text: pl.Series, options: Options) -> Finished:
    import msgspec

    def is_valid(document: str) -> bool:
        try:
            msgspec.json.decode(document, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError):
            return False
        return True

    invalid = pl.Series([one for one in text.drop_nulls().unique() if not is_valid(one)], dtype=pl.String)
    valid = only_where(text, ~text.is_in(invalid.implode()).fill_null(True))
    # In valid JSON, a line break can only be layout.
    return Finished(Cells(valid.str.replace_all(r"[\r\n]+\s*", "")))
