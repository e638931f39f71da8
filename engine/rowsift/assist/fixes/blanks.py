"""Fixes for unreadable words that keep coming back, and so probably stand for "no value"."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import polars as pl

from rowsift.assist.fixes.model import Fix, Trouble, named, on_profile, with_settings
from rowsift.assist.fixes.outcomes import is_unreadable
from rowsift.assist.fixes.reading import number_named
from rowsift.assist.suggest.words import PLACEHOLDERS, found_in
from rowsift.profile import Profile
from rowsift.session import Result

# With a digit in it, a value is a damaged number or date rather than a word.
_WORD = r"^\D{1,30}$"
_RECURRING = 3
_MOST_WORDS = 3
_MOST_SOUGHT = 50


def recurring_word_fixes(trouble: Trouble) -> Iterator[Fix]:
    """None is safe: only a person knows whether k.A. says that there is nothing, or says something."""
    values = trouble.bad["value"]
    words = [
        word for word in values.filter(values.str.contains(_WORD)).head(_MOST_SOUGHT) if number_named(word) is None
    ]
    if not words:
        return
    failures, known = _failures(trouble.result, words), found_in(pl.Series(words), PLACEHOLDERS)
    recurring = [word for word in words if len(failures[word]) > 1 or failures[word].total() >= _RECURRING]
    for word in recurring[:_MOST_WORDS]:
        label, columns = f"Treat {named([word])} as empty", failures[word]
        if word not in known:
            yield Fix(label, trouble.count([word]), apply=trouble.setting({"nulls": (word,)}))
        if len(columns) > 1:
            label += f" in every column where it fails ({len(columns):,})"
            yield Fix(label, columns.total(), apply=on_profile(partial(_emptying, word, columns)), is_table_wide=True)


def _failures(result: Result, words: Sequence[str]) -> dict[str, Counter[str]]:
    """For each word, how often each column cannot read it."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    sought = pl.Series(words).implode()
    for finding in (one for part in result.parts for one in part.findings):
        if finding.text is not None and is_unreadable(finding.cause):
            failed = finding.text.filter(finding.mask).alias("word")
            for word, count in failed.filter(failed.is_in(sought)).value_counts().iter_rows():
                found[word][finding.cause.column] += count
    return found


def _emptying(word: str, columns: Collection[str], profile: Profile) -> Profile:
    for column in map(profile.column, columns):
        profile = profile.with_column(with_settings(column, {"nulls": (word,)}))
    return profile
