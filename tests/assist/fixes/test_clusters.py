import random
import string

from rowsift.assist.fixes import Cluster, clusters
from rowsift.session import View
from rowsift.session.editing import remap
from tests.support import open_session, write_csv


def view_of(values):
    session = open_session(write_csv("in.csv", [["k", "*"], *enumerate(values)]), rules="read.header_line = 1")
    return session, View.of(session.evaluate(), "kept")


def test_keys_collide_first_and_spellings_follow():
    values = ["Oslo", "Oslo", "OSLO", "Zoë Park", "Zoë Park", "Park, Zoe", "Furniture", "Furniture", "Furnature", ""]
    assert clusters(view_of(values)[1], 1) == [
        Cluster((("Oslo", 2), ("OSLO", 1)), "Oslo", "case and spacing"),
        Cluster((("Zoë Park", 2), ("Park, Zoe", 1)), "Zoë Park", "punctuation, accents or word order"),
        Cluster((("Furniture", 2), ("Furnature", 1)), "Furniture", "spelling"),
    ]


def test_different_things_stay_apart():
    values = ["Type 1", "Type 2", "paid", "unpaid", "male", "female", "1-2", "2-1", "A+", "A-", "Plan A", "Plan B"]
    assert clusters(view_of(values)[1], 1) == []
    assert clusters(view_of(["", ""])[1], 1) == []


def test_slips_are_found_among_many_values():
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(5000)]
    slips = {word[:at] + word[at + 1 :]: word for at, word in enumerate(words[:12])}
    found = clusters(view_of([*words, *words[:12], *slips])[1], 1)
    assert {cluster.variants[1][0]: cluster.into for cluster in found} == slips


def test_a_merged_cluster_is_gone():
    session, view = view_of(["Oslo", "Oslo", "oslo"])
    [cluster] = clusters(view, 1)
    session.change(remap(view.result, "*", [value for value, _ in cluster.variants], cluster.into), "Merged")
    assert clusters(View.of(session.evaluate(), "kept"), 1) == []
