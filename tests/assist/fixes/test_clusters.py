import random
import string

import pytest

from rowsift.assist.fixes import Cluster, find_clusters, merge_clusters
from tests.assist.support import clean, session_of
from tests.support import open_session, write_csv


def clusters_of(values, rules=""):
    return find_clusters(session_of(values, rules).evaluate(), "v")


def merge(session, clusters):
    session.change(merge_clusters(session.document.profile, "v", clusters), "Merged")


def test_the_surest_kinds_come_first():
    values = ["Oslo", "Oslo", "OSLO", "Zoë Park", "Zoë Park", "Park, Zoe", "Furniture", "Furniture", "Furnature", ""]
    assert clusters_of(values) == [
        Cluster((("Oslo", 2), ("OSLO", 1)), "Oslo", "case and spacing"),
        Cluster((("Zoë Park", 2), ("Park, Zoe", 1)), "Zoë Park", "punctuation, accents or word order"),
        Cluster((("Furniture", 2), ("Furnature", 1)), "Furniture", "spelling"),
    ]


def test_different_things_stay_apart():
    values = ["Type 1", "Type 2", "paid", "unpaid", "male", "female", "1-2", "2-1", "A+", "A-", "Plan A", "Plan B"]
    assert clusters_of(values) == []
    assert clusters_of(["", ""]) == []


def test_typos_are_found_among_many_values():
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(5000)]
    typos = {word[:cut] + word[cut + 1 :]: word for cut, word in enumerate(words[:12])}
    found = clusters_of([*words, *words[:12], *typos])
    assert {cluster.variants[1][0]: cluster.into for cluster in found} == typos


@pytest.mark.parametrize(
    ("commoner", "best", "other_value"),
    [
        ("ANNA LEE", "Anna Lee", "Bo Ek"),
        ("anna lee", "Anna Lee", "Bo Ek"),
        ("Anna  Lee", "Anna Lee", "Bo Ek"),
        ("Lee, Anna", "Anna Lee", "Bo Ek"),
        ("Anna LEE", "Anna Lee", "Bo Ek"),
        ("Muller", "Müller", "Schmidt"),
        ("usa", "USA", "France"),
        ("Books", "books", "toys"),
        ("Paid", "PAID", "REFUNDED"),
    ],
)
def test_the_best_formed_spelling_is_kept(commoner, best, other_value):
    [cluster] = clusters_of([commoner, commoner, commoner, best, other_value])
    assert cluster.into == best


def test_a_well_formed_typo_is_not_kept():
    [cluster] = clusters_of(["FURNITURE", "FURNITURE", "Furnature", "Toys"])
    assert cluster.into == "FURNITURE"


@pytest.mark.parametrize(("upper", "lower"), [(30, 40), (40, 30), (3, 60), (60, 3), (2, 6)])
def test_clusters_agree_with_the_warnings(upper, lower):
    values = ["USA"] * upper + ["usa"] * lower + ["France", "Spain", "Peru"] * 50
    result = open_session(write_csv("in.csv", [("n", "country"), *enumerate(values)])).evaluate()
    [cluster] = find_clusters(result, "country")
    assert set(result.log()["suggestion"].drop_nulls()) == {cluster.into}


def test_a_merged_cluster_is_gone():
    session = session_of(["Oslo", "Oslo", "oslo"])
    merge(session, find_clusters(session.evaluate(), "v"))
    assert clean(session) == ["Oslo"] * 3
    assert find_clusters(session.evaluate(), "v") == []


def test_another_spelling_can_be_chosen_and_a_member_taken_out():
    session = session_of(["Martin", "Martin", "MARTIN", "Marten"])
    [cluster] = find_clusters(session.evaluate(), "v")
    chosen = cluster.without("Marten").merging_into("MARTIN")
    assert chosen.cells == 2
    assert cluster.without("Martin").into != "Martin"
    merge(session, [chosen])
    assert clean(session) == ["MARTIN", "MARTIN", "MARTIN", "Marten"]
