import polars as pl
import pytest

from benchmarks.duplicate_tables import KINDS, make_table, pairwise_quality
from rowsift.assist.duplicates import find_duplicates
from rowsift.assist.duplicates.candidates import candidate_pairs
from rowsift.assist.duplicates.coding import encode
from rowsift.assist.duplicates.columns import compared_columns
from rowsift.errors import RowsiftError
from tests.assist import tables
from tests.support import SAMPLES

CONTACTS = """\
id,name,street,city,email,born
1,Marta Kowalczyk,12 Birch Lane,Leeds,marta.k@example.com,1984-03-12
2,Daniel Okafor,7 Quay Street,Bristol,d.okafor@example.org,1979-11-02
3,Priya Raman,301 High Road,London,priya@example.net,1991-07-25
4,Tomas Lindqvist,45 Mill Close,York,tl45@example.com,1966-01-30
5,Aiko Tanabe,9 Castle Walk,Leeds,aiko.t@example.org,2000-05-18
"""


def table(text):
    return pl.read_csv(text.encode(), infer_schema=False)


def grouped(cells, columns=None):
    return sorted(group.rows for group in find_duplicates(cells, columns).groups())


@pytest.mark.parametrize(
    "row",
    [
        "Marta Kowalczyk,12 Birch Lane,Leeds,marta.k@example.com,1984-03-12",
        "KOWALCZYK Marta,12 Birch Ln,Leeds,,1984-03-12",
        "M. Kowalczyk,12 Birch Ln.,,,1984-03-12",
        "Marta Kowalzcyk,,Leeds,n/a,1984-03-21",
        "Marta Kowalczyk,80 Harbour View,Hull,marta.k@example.com,1984-03-12",
        "Marta Anna Kowalczyk,Leeds,12 Birch Lane,marta.k@example.com,",
    ],
)
def test_another_record_of_one_person_is_found(row):
    assert grouped(table(f"{CONTACTS}6,{row}\n")) == [(0, 5)]


@pytest.mark.parametrize(
    "row",
    [
        "Piotr Kowalczyk,12 Birch Lane,Leeds,piotr@example.com,1981-10-30",
        "Helen Shaw,12 Birch Lane,Leeds,,",
        "Marta Kowalczyk,80 Harbour View,Hull,mk@example.org,1957-08-29",
        ",,Leeds,,",
    ],
)
def test_relatives_and_namesakes_stay_apart(row):
    assert grouped(table(f"{CONTACTS}6,{row}\n")) == []


def test_a_group_says_why():
    [group] = find_duplicates(table(CONTACTS + "6,Danial Okafor,7 Quay St,Bath,,1979-11-02\n")).groups()
    assert group.score > 0.9
    assert group.reason == "same born; nearly the same name and street; different city"


def test_only_the_chosen_columns_are_compared():
    cells = table(CONTACTS + "6,Helen Shaw,12 Birch Ln,Leeds,,\n")
    assert grouped(cells, ["street", "city"]) == [(0, 5)]
    with pytest.raises(RowsiftError, match='no column "town"'):
        find_duplicates(cells, ["town"])


@pytest.mark.parametrize("kind", KINDS)
def test_generated_duplicates_are_found(kind):
    labelled = make_table(kind, 600, seed=7)
    members = find_duplicates(labelled.cells).members()
    assert pairwise_quality(labelled.labels, members.select("row", "group").rows()).f1 >= 0.87


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_with_lookalikes_but_no_duplicates_stays_quiet(kind):
    assert len(find_duplicates(make_table(kind, 600, duplicated=0).cells).members()) <= 6


@pytest.mark.parametrize("make", tables.TIDY)
def test_orders_and_measurements_are_no_duplicates(make):
    header, *rows = tables.table(make, 400)
    assert len(find_duplicates(pl.DataFrame(rows, header, orient="row")).members()) <= 2


def test_a_customers_monthly_payments_are_no_duplicates():
    people = make_table("people", 60, duplicated=0).cells.select("first_name", "surname", "email")
    months = pl.DataFrame({"created": ["2026-01-01", "2026-02-01", "2026-03-01"], "amount": "9.99"})
    assert grouped(people.join(months, how="cross")) == []


def test_contacts_that_were_only_created_on_other_days_are_duplicates():
    cells = table(CONTACTS + "6,Priya Raman,301 High Road,London,priya@example.net,1991-07-25\n")
    assert grouped(cells.with_columns(created="2026-01-0" + pl.col("id"))) == [(2, 5)]


def test_headers_are_not_needed():
    labelled = make_table("people", 600, seed=7)
    cells = labelled.cells.rename({name: f"c{position}" for position, name in enumerate(labelled.cells.columns)})
    members = find_duplicates(cells).members()
    assert pairwise_quality(labelled.labels, members.select("row", "group").rows()).f1 >= 0.87


def test_a_lower_cut_only_grows_the_groups():
    found = find_duplicates(make_table("people", 400, noise=0.6).cells)
    strict = found.groups(0.99)
    loose = found.groups(0.05)
    assert len(found.members(0.99)) < len(found.members(0.05))
    assert all(any(set(group.rows) <= set(other.rows) for other in loose) for group in strict)
    assert [group.score for group in loose] == sorted((group.score for group in loose), reverse=True)


def test_a_common_value_does_not_pair_every_row_with_every_other():
    rows = 20_000
    cells = pl.DataFrame({"name": ["Ann Lee"] * rows, "city": ["Leeds", "York"] * (rows // 2)})
    coded = encode(cells, compared_columns(cells, None), lambda: None)
    assert len(candidate_pairs(coded, lambda: None)) < 100 * rows


@pytest.mark.parametrize(
    "columns",
    [{}, {"name": []}, {"name": ["Ann"]}, {"name": [None, None]}, {"*": ["-", "?"]}, {"^a$": ["x", "y"], "id": [1, 2]}],
)
def test_a_table_with_nothing_to_compare_has_no_groups(columns):
    assert grouped(pl.DataFrame(columns)) == []


def test_the_progress_callback_can_cancel():
    class CancelledError(Exception):
        pass

    def cancel_halfway(progress):
        if progress.done >= 40:
            raise CancelledError

    with pytest.raises(CancelledError):
        find_duplicates(table(CONTACTS), on_progress=cancel_halfway)


def test_namesakes_with_nothing_else_in_common_are_not_grouped():
    cells = pl.read_csv(SAMPLES / "contacts" / "contacts.csv", infer_schema=False)
    smiths = (cells["name"] == "James Smith").arg_true().to_list()
    rows = find_duplicates(cells).members()["row"]
    assert len(smiths) == 2
    assert len(rows) == 43
    assert not rows.is_in(smiths).any()
