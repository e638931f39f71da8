"""Finding the type that a column's values come nearest to. A glance picks what to try, and the parsers decide."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from rowsift.assist.suggest.centuries import century_of
from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.lookalikes import (
    share,
    why_not_moments,
    why_not_money,
    why_not_numbers,
    why_not_odd_numbers,
)
from rowsift.assist.suggest.questions import currency_counts
from rowsift.assist.suggest.sample import Sampled
from rowsift.assist.suggest.trial import Trial, attempt, plain_integers
from rowsift.assist.suggest.words import OFFICIAL_MARKS, TYPED_NULL_WORDS, found_in, spread
from rowsift.profile import Column
from rowsift.rules.similarity import edit_distance
from rowsift.series import matches
from rowsift.settings import FrozenMap
from rowsift.values.evidence import FileEvidence
from rowsift.values.words import FALSE_WORDS, TRUE_WORDS

_GLANCE = 64
_ENOUGH_TO_TRY = 0.6
_MOST_BOUNDS = 0.1
_NUMBER = r"\D{0,6}\d[\d.,'’\s]*([eE][-+]?\d+)?\D{0,6}"
_DAY = (
    r"(?=.{6,70}$)\D{0,24}"
    r"(\d{1,4}\D{1,18}\d{1,4}\D{1,3}\d|\d{1,4}\D{0,6}[^\W\d]{3,}\D{0,5}\d\d|[^\W\d]{3}\W+\d+\D{1,5}\d\d|\d{8}T).*"
)
_CLOCK = r"(?i)\d{1,2}(:\d\d|([.h]\d\d)? ?[ap]\.?m\b).{0,24}"
_HAS_CLOCK = r"(?i)[0-9]:[0-9]{2}|[0-9]T[0-9]|[0-9] ?[ap]\.?m\b"
_PLAIN_TRUTHS = {"true", "false", "yes"}


def _is_money(trial: Trial) -> bool:
    """Among whole numbers, 5+, (1) and R5 are likelier to be something else."""
    has_currency = any(not mark.isalpha() or len(mark) > 1 for mark in currency_counts(trial.evidence))
    if has_currency or any(one.scale for one in trial.conventions):
        return True
    # A ledger that writes a plus after one amount writes it after many. A rare 250,000+ is a bound.
    has_bounds = 0 < trial.text.str.ends_with("+").sum() <= _MOST_BOUNDS * trial.text.count()
    return "measure" in hints(trial.column.name) and not has_bounds


class Candidates:
    def __init__(self, sampled: Sampled, files: Sequence[FileEvidence]) -> None:
        self._sampled, self._files = sampled, files
        present = sampled.text.drop_nulls()
        self._null_words = found_in(present, TYPED_NULL_WORDS)
        self._text = present.filter(~present.is_in(self._null_words)) if self._null_words else present
        self._probe = spread(self._text, _GLANCE)

    def best(self) -> Trial | str | None:
        """The nearest type tried out, or why the column only looks typed, or None for ordinary text."""
        if not self._probe:
            return None
        if "".join(self._probe).isdecimal() and "moment" not in hints(self._sampled.name):
            return self._numbers()
        if self._sampled.may_hold_json and share(self._probe, r"(?s)[\[{].*") == 1:
            return self._try("json")
        if self._mostly(r".+@.+"):
            return self._try("email")
        if self._mostly(r"[^\W\d]{1,9}") or share(self._probe, r"(?i)true|false|yes|no") > 0.3:
            return self._booleans()
        if "moment" in hints(self._sampled.name) and self._mostly(r"(19|20)\d\d[01]\d[0-3]\d"):
            return self._try("date")
        moments = self._moments() if self._mostly(_DAY) or self._mostly(_CLOCK) else None
        if isinstance(moments, Trial) and moments.misfits * 2 < len(self._text):
            return why_not_moments(self._sampled.name, self._probe, self._text) or moments
        return self._numbers() if self._mostly(_NUMBER) else None

    def _mostly(self, pattern: str) -> bool:
        return share(self._probe, pattern) >= _ENOUGH_TO_TRY

    def _column(self, kind: str, **settings: object) -> Column:
        nulls = {"nulls": tuple(self._null_words)} if self._null_words else {}
        return Column(self._sampled.name, FrozenMap({"type": kind, **nulls, **settings}))

    def _try(self, kind: str, **settings: object) -> Trial:
        return attempt(self._column(kind, **settings), self._sampled.pieces, self._files)

    def _booleans(self) -> Trial | None:
        if not {value.lower() for value in self._probe} & {*TRUE_WORDS, *FALSE_WORDS}:
            return None
        words = set(self._text.unique().str.to_lowercase())
        truths, falsehoods = words.intersection(TRUE_WORDS), words.intersection(FALSE_WORDS)
        known = truths | falsehoods
        # One side alone may be a code: F, NO, ON.
        if not (truths and falsehoods) and not known & _PLAIN_TRUTHS:
            return None
        # A third answer, such as "maybe" or "withheld", is a value and not a mistake.
        if self._null_words and share(self._null_words, OFFICIAL_MARKS):
            return None
        spelled_out = [word for word in known if len(word) > 1]
        are_slips = all(any(edit_distance(odd, word) == 1 for word in spelled_out) for odd in words - known)
        return self._try("boolean") if are_slips else None

    def _moments(self) -> Trial | None:
        if self._mostly(_CLOCK):
            return self._try("time")
        if self._mostly(r"\D{0,4}\d{1,3}([,.'’\s]\d{3})+([.,]\d+)?\D{0,4}"):
            return None
        kind = "datetime" if self._text.str.contains(_HAS_CLOCK).any() else "date"
        if "birth" in hints(self._sampled.name) and not self._text.str.contains("[0-9]{4}").all():
            return self._try(kind, first_year=date.today().year - 99)
        trial = self._try(kind)
        century = century_of(trial)
        return self._try(kind, first_year=century.first_years[0]) if century and century.is_evident else trial

    def _numbers(self) -> Trial | str:
        if why := why_not_numbers(self._sampled.name, self._probe, self._text):
            return why
        if plain := plain_integers(self._column("integer"), self._sampled.text, self._files):
            return plain
        has_plus = self._text.str.starts_with("+").any()
        if not has_plus and not self._text.cast(pl.Int64, strict=False).has_nulls():
            return self._try("integer")
        name, assumes_point = self._sampled.name, all(file.numbers != "unknown" for file in self._files)
        if why := why_not_odd_numbers(name, self._text, assumes_point=assumes_point):
            return why
        trial = self._try("decimal")
        has_odd_numbers = trial.misfits and trial.text.filter(trial.unread).str.contains(r"\d").any()
        if has_odd_numbers and (money := self._try("money")).misfits < trial.misfits and _is_money(money):
            return why_not_money(name, self._text) or money
        needs_floats = matches(self._text, r".*[0-9][eE][-+]?[0-9]+").any() or trial.faults["scale"]
        if needs_floats and (floats := self._try("float")).failures <= trial.failures:
            return floats
        is_whole = all(settled.scale == 0 for settled in trial.conventions) and not trial.faults
        if is_whole and not has_plus and not self._text.str.ends_with("%").any():
            whole = self._try("integer")
            return whole if whole.failures == trial.failures else trial
        return trial
