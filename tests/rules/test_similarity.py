import polars as pl
import pytest

from rowsift.rules import similarity
from rowsift.rules.similarity import Difference, closest, near_misses


@pytest.mark.parametrize(
    ("value", "choice", "difference"),
    [
        ("new  york", "New York", Difference.CASE),
        ("Park, Zoe", "Zoë Park", Difference.PUNCTUATION),
        ("Mueller", "Müller", Difference.PUNCTUATION),
        ("Bostn", "Boston", Difference.SPELLING),
        ("Bo#ton", "Boston", Difference.SPELLING),
        ("10x4", "1024", Difference.SPELLING),
    ],
)
def test_a_near_miss_says_how_it_differs(value, choice, difference):
    match = near_misses([value], ["other", choice])[value]
    assert (match.meant, match.difference) == (choice, difference)


@pytest.mark.parametrize(
    ("value", "choice"), [("Type 1", "Type 2"), ("Plan A", "Plan B"), ("A+", "A-"), ("unpaid", "paid"), ("1 2", "12")]
)
def test_another_meaning_is_no_near_miss(value, choice):
    assert near_misses([value], [choice]) == {}


def test_a_very_long_list_is_searched_for_case_and_spacing_only():
    choices = "Item " + pl.int_range(60_000, eager=True).cast(pl.String)
    assert closest(pl.Series(["item  7", "Itme 7", None]), choices).to_list() == ["Item 7", None, None]


def test_many_values_are_matched_as_a_few_are(monkeypatch):
    choices = ["refunded", "refunder", "pending", "Pendings", "electronics", "paid"]
    values = [*choices, "refundes", "pendng", "elctronics", "payed", "x", "eletronisc"]
    one_by_one = near_misses(values, choices)
    monkeypatch.setattr(similarity, "_PAIRS_WORTH_NUMPY", 0)
    assert near_misses(values, choices) == one_by_one
    assert (one_by_one["refundes"].has_rival, one_by_one["elctronics"].meant) == (True, "electronics")
