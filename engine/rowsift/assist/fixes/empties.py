"""Fixes that take words for empty cells, and fixes that fill empty cells."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import polars as pl

from rowsift.assist.columns import with_added_settings
from rowsift.assist.fixes.outcomes import is_unreadable
from rowsift.assist.fixes.problem import Change, Failures, Fix, profile_change, shown
from rowsift.assist.suggest.words import found_in
from rowsift.profile import Profile
from rowsift.session import Result
from rowsift.values import NUMBER_TYPES
from rowsift.values.vocabulary import PLACEHOLDERS, number_named

# With a digit in it, a value is a damaged number or date rather than a word.
_WORD = r"^\D{1,30}$"
_RECURRING = 3
_MOST_WORDS_OFFERED = 3
_MOST_WORDS_SOUGHT = 50
_USUAL_SHARE = 0.25
# In text, NA may be Namibia and None an answer.
_MAY_BE_VALUES = ("na", "none")


def placeholder_fixes(failures: Failures) -> Iterator[Fix]:
    """Treat well-known placeholders, such as N/A and TBD, as empty."""
    are_listed = failures.cause.rule == "placeholders"
    words = list(failures.commonest) if are_listed else found_in(failures.values["value"], PLACEHOLDERS)
    if not words:
        return
    are_surely_empty = are_listed and not any(word.lower() in _MAY_BE_VALUES for word in words)
    yield Fix(
        f"Treat {shown(words)} as empty",
        failures.count(words),
        safe=failures.column.type != "text" or are_surely_empty,
        apply=failures.adding({"nulls": tuple(words)}),
    )


def recurring_word_fixes(failures: Failures) -> Iterator[Fix]:
    """Treat any unreadable word that keeps coming back as empty. Only a person knows whether that is what it means."""
    values = failures.values["value"]
    candidates = values.filter(values.str.contains(_WORD)).head(_MOST_WORDS_SOUGHT)
    words = [word for word in candidates if number_named(word) is None]
    if not words:
        return
    cells_by_word = _unreadable_cells(failures.result, words)
    placeholders = found_in(pl.Series(words), PLACEHOLDERS)
    recurring = [word for word in words if len(cells_by_word[word]) > 1 or cells_by_word[word].total() >= _RECURRING]
    for word in recurring[:_MOST_WORDS_OFFERED]:
        label = f"Treat {shown([word])} as empty"
        if word not in placeholders:
            yield Fix(label, failures.count([word]), apply=failures.adding({"nulls": (word,)}))
        cells_by_column = cells_by_word[word]
        if len(cells_by_column) > 1:
            yield Fix(
                f"{label} in every column where it fails ({len(cells_by_column):,})",
                cells_by_column.total(),
                apply=_emptying(word, cells_by_column),
                is_table_wide=True,
            )


def _unreadable_cells(result: Result, words: list[str]) -> dict[str, Counter[str]]:
    """For each word, how often each column cannot read it."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for block in result.blocks:
        for finding in block.findings:
            if finding.text is None or not is_unreadable(finding.cause):
                continue
            failed = finding.text[finding.mask.arg_true()].alias("word")
            for word, count in failed.filter(failed.is_in(words)).value_counts().iter_rows():
                found[word][finding.cause.column] += count
    return found


def _emptying(word: str, names: Collection[str]) -> Change:
    def change(profile: Profile) -> Profile:
        for name in names:
            profile = profile.with_column(with_added_settings(profile.column(name), {"nulls": (word,)}))
        return profile

    return profile_change(change)


def blank_fixes(failures: Failures) -> Iterator[Fix]:
    """Fill the blanks with the usual value, with zero, or from above."""
    commonest = failures.text.drop_nulls().value_counts(name="count").top_k(1, by=["count", "value"])
    least_count = max(_USUAL_SHARE * failures.text.count(), 2)
    defaults = [value for value, count in commonest.iter_rows() if count >= least_count]
    if failures.column.type in NUMBER_TYPES and "0" not in defaults:
        defaults.append("0")
    for default in defaults:
        label = f"Fill each with {shown([default])}, as the default"
        yield Fix(label, failures.cells, exclusive=True, apply=failures.adding({"default": default}))
    if not failures.column.get("fill_down"):
        label = "Fill each from the row above"
        yield Fix(label, failures.cells, exclusive=True, apply=failures.adding({"fill_down": True}))
