"""Finding the type that a column's values come nearest to. A glance picks what to try, and the parsers decide."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from rowsift.assist.suggest.centuries import century_of
from rowsift.assist.suggest.lookalikes import (
    Lists,
    are_lists,
    why_not_moments,
    why_not_money,
    why_not_numbers,
    why_not_powers,
)
from rowsift.assist.suggest.questions import century_choices, list_question
from rowsift.assist.suggest.sample import SampledColumn
from rowsift.assist.suggest.trial import Trial, attempt, plain_integers
from rowsift.assist.suggest.words import found_in, share, spread
from rowsift.profile import Column
from rowsift.profile.model import Question
from rowsift.rules.similarity import edit_distance
from rowsift.series import matches
from rowsift.settings import FrozenMap
from rowsift.values import DATE_TYPES, NUMBER_TYPES
from rowsift.values.cells import CellKind, kind_of, read_amount
from rowsift.values.evidence import FileEvidence
from rowsift.values.hints import hints
from rowsift.values.vocabulary import FAILED_FORMULAS, FALSE_WORDS, OFFICIAL_MARKS, TRUE_WORDS, TYPED_NULL_WORDS

_PROBE_SIZE = 64
_ENOUGH_TO_TRY = 0.6
_MOST_BOUNDS = 0.1
_NO_VALUE = f"{TYPED_NULL_WORDS}|{FAILED_FORMULAS}"
_PLAIN_INTEGER = re.compile("0|[1-9][0-9]{0,14}")
_COMPACT_DATE = r"(19|20)\d\d[01]\d[0-3]\d"
_HAS_CLOCK = r"(?i)[0-9]:[0-9]{2}|[0-9]T[0-9]|[0-9] ?[ap]\.?m\b"
_PLAIN_TRUTHS = {"true", "false", "yes"}
_MAY_BE_LISTS = 'these may be lists of numbers. If each is one number, set type = "decimal".'


class Lookalike(Struct, frozen=True):
    """A column that only looks typed."""

    why: str


Candidate = Trial | Lookalike | Question | None
"""The nearest type tried out, or why there is none, or what to ask first, or None for ordinary text."""


def best_candidate(sampled: SampledColumn, files: Sequence[FileEvidence]) -> Candidate:
    """`files` hold what the sources' other columns have shown so far."""
    return _Search(sampled, files).best() if sampled.text.count() else None


class _Search:
    def __init__(self, sampled: SampledColumn, files: Sequence[FileEvidence]) -> None:
        self._sampled = sampled
        self._name = sampled.name
        self._files = files
        present = sampled.text.drop_nulls()
        self._missing = found_in(present, _NO_VALUE)
        self._text = present.filter(~present.is_in(self._missing)) if self._missing else present
        self._probe = spread(self._text, _PROBE_SIZE)

    def best(self) -> Candidate:
        if not self._probe:
            return None
        is_named_moment = "moment" in hints(self._name)
        if "".join(self._probe).isdecimal() and not is_named_moment:
            return self._numbers()
        if self._sampled.may_hold_json and share(self._probe, r"(?s)[\[{].*") == 1:
            return self._try("json")
        if self._mostly(r".+@.+"):
            return self._try("email")
        if self._mostly(r"[^\W\d]{1,9}") or share(self._probe, r"(?i)true|false|yes|no") > 0.3:
            return self._booleans()
        if is_named_moment and self._mostly(_COMPACT_DATE):
            return self._try("date")
        return self._by_kinds_of_cells()

    def _by_kinds_of_cells(self) -> Candidate:
        enough = _ENOUGH_TO_TRY * len(self._probe)
        kinds = Counter(map(kind_of, self._probe))
        moments = None
        if kinds[CellKind.TIME] >= enough:
            moments = self._try("time")
        elif kinds[CellKind.DATE] + kinds[CellKind.DATETIME] >= enough:
            moments = self._dates()
        if moments and moments.misfits * 2 < len(self._text):
            why = why_not_moments(self._name, self._probe, self._text)
            return Lookalike(why) if why else moments
        # This takes in R5, which a cell alone does not show to be an amount.
        amounts = sum(read_amount(value) is not None for value in self._probe)
        return self._numbers() if amounts >= enough else None

    def _mostly(self, pattern: str) -> bool:
        return share(self._probe, pattern) >= _ENOUGH_TO_TRY

    def _column(self, kind: str, **settings: object) -> Column:
        null_words = [word for word in self._missing if re.fullmatch(TYPED_NULL_WORDS, word)]
        if kind in NUMBER_TYPES or kind in DATE_TYPES:
            # #N/A is a lookup that failed. The amount exists, so its row is rejected and not left empty.
            null_words = [word for word in null_words if not re.fullmatch(FAILED_FORMULAS, word)]
        nulls = {"nulls": tuple(null_words)} if null_words else {}
        return Column(self._name, FrozenMap({"type": kind, **nulls, **settings}))

    def _try(self, kind: str, **settings: object) -> Trial:
        return attempt(self._column(kind, **settings), self._sampled.pieces, self._files)

    def _booleans(self) -> Trial | None:
        if not {value.lower() for value in self._probe} & {*TRUE_WORDS, *FALSE_WORDS}:
            return None
        words = set(self._text.unique().str.to_lowercase())
        truths = words.intersection(TRUE_WORDS)
        falsehoods = words.intersection(FALSE_WORDS)
        known = truths | falsehoods
        # One side alone may be a code: F, NO, ON.
        if not (truths and falsehoods) and not known & _PLAIN_TRUTHS:
            return None
        # A third answer, such as "maybe" or "withheld", is a value and not a mistake.
        if self._missing and share(self._missing, OFFICIAL_MARKS):
            return None
        return self._try("boolean") if all(_is_slip_for(word, known) for word in words - known) else None

    def _dates(self) -> Trial:
        kind = "datetime" if self._text.str.contains(_HAS_CLOCK).any() else "date"
        trial = self._try(kind)
        if "birth" in hints(self._name) and trial.evidence.dates.short_years:
            past, _ = century_choices()
            return self._try(kind, first_year=past)
        century = century_of(trial)
        if century and century.is_evident:
            return self._try(kind, first_year=century.first_years[0])
        return trial

    def _numbers(self) -> Candidate:
        why = why_not_numbers(self._name, self._probe, self._text)
        if why:
            return Lookalike(why)
        column = self._column("integer")
        has_errors = len(column.get("nulls", ())) < len(self._missing)
        if not has_errors and self._are_plain_integers():
            return plain_integers(column, self._sampled.text, self._files)
        has_plus = self._text.str.starts_with("+").any()
        if not has_plus and not self._text.cast(pl.Int64, strict=False).has_nulls():
            return self._try("integer")

        why = why_not_powers(self._name, self._text)
        if why:
            return Lookalike(why)
        as_lists = self._as_lists()
        return as_lists if as_lists else self._fractions(may_be_whole=not has_plus)

    def _are_plain_integers(self) -> bool:
        if len(self._probe) == len(self._text) and all(map(_PLAIN_INTEGER.fullmatch, self._probe)):
            return True
        return self._text.cast(pl.Int64, strict=False).cast(pl.String).equals(self._text)

    def _as_lists(self) -> Lookalike | Question | None:
        lists = are_lists(self._name, self._text)
        if lists is Lists.NO:
            return None
        has_habit_of_points = all(file.numbers != "unknown" for file in self._files)
        if lists is Lists.YES or has_habit_of_points:
            return Lookalike(_MAY_BE_LISTS)
        shown = {marked.mark for file in self._files for marked in file.typed.numbers.marks}
        if shown == {","}:
            return None
        return Lookalike(_MAY_BE_LISTS) if shown == {"."} else list_question(self._name)

    def _fractions(self, *, may_be_whole: bool) -> Trial | Lookalike:
        """Decimals, unless another type of number suits the values better."""
        decimals = self._try("decimal")
        money = self._as_money(decimals)
        if money:
            return money
        if decimals.faults["scale"] or matches(self._text, r".*[0-9][eE][-+]?[0-9]+").any():
            floats = self._try("float")
            if floats.failures <= decimals.failures:
                return floats

        has_fractions = decimals.evidence.numbers.percents or any(settled.scale for settled in decimals.conventions)
        if has_fractions or not may_be_whole:
            return decimals
        wholes = self._try("integer")
        return wholes if wholes.misfits == decimals.misfits and not wholes.faults else decimals

    def _as_money(self, decimals: Trial) -> Trial | Lookalike | None:
        """Money, if that reads values that are no plain numbers."""
        if not decimals.misfits or not decimals.text.filter(decimals.unread).str.contains(r"\d").any():
            return None
        formatted = {"currency": self._sampled.currency} if self._sampled.currency else {}
        money = self._try("money", **formatted)
        if money.misfits >= decimals.misfits or not _is_money(money):
            return None
        why = why_not_money(self._name, self._text)
        return Lookalike(why) if why else money


def _is_slip_for(word: str, known: set[str]) -> bool:
    return any(len(meant) > 1 and edit_distance(word, meant) == 1 for meant in known)


def _is_money(trial: Trial) -> bool:
    """Whether the values are amounts. Among whole numbers, 5+, (1) and R5 are likelier to be something else."""
    numbers = trial.evidence.numbers
    has_clear_currency = any(not mark.isalpha() or len(mark) > 1 for mark in numbers.currencies)
    if has_clear_currency or any(settled.scale for settled in trial.conventions):
        return True
    hinted = hints(trial.column.name)
    if numbers.sides and "money" in hinted:
        return True
    # A ledger that writes a plus after one amount writes it after many. A rare 250,000+ is a bound.
    has_bounds = 0 < trial.text.str.ends_with("+").sum() <= _MOST_BOUNDS * trial.text.count()
    return "measure" in hinted and not has_bounds
