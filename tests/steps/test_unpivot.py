import polars as pl
import pytest

import rowsift
from tests.steps.support import cleaned, lines, refusal, with_steps
from tests.support import profile

BUDGET = "Account,Jan,Feb,Total\nRent,1,2,3\nPower,,5,5\n"


def unpivot(settings):
    return f'{{ do = "unpivot", {settings} }}'


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('keep = ["account"], drop = ["Total"]', ["Account,name,value", "Rent,Jan,1", "Rent,Feb,2", "Power,Feb,5"]),
        ('columns = ["Feb", "Jan"]', ["Account,Total,name,value", "Rent,3,Jan,1", "Rent,3,Feb,2", "Power,5,Feb,5"]),
        (
            'keep = ["Account"], drop = ["Feb", "Total"], keep_empty = true, names_to = "month", values_to = "n"',
            ["Account,month,n", "Rent,Jan,1", "Power,Jan,"],
        ),
    ],
)
def test_which_cells_become_rows(settings, expected):
    assert lines(BUDGET, unpivot(settings)) == expected


@pytest.mark.parametrize("blank", [" ", "\xa0", "\u3000"])
def test_a_cell_of_spaces_is_empty(blank):
    assert lines(f"id,Jan,Feb\na,{blank},2\n", unpivot('keep = ["id"]'))[1:] == ["a,Feb,2"]


@pytest.mark.parametrize(
    ("headers", "settings", "expected"),
    [
        ("Sales 2025,Cost 2025", 'names_split = " ", names_to = "year"', ["id,year,Sales,Cost", "a,2025,1,2"]),
        ("Jan Net sales,Jan Cost", 'names_split = " ", names_to = "when"', ["id,when,Net sales,Cost", "a,Jan,1,2"]),
        ("Sales Q1 2025,Cost Q1 2025", 'names_split = " "', ["id,name,Sales,Cost", "a,Q1 2025,1,2"]),
        ("Sales 2025,Cost 2026", 'names_split = " "', ["id,name,Sales,Cost", "a,2025,1,", "a,2026,,2"]),
        (
            "m_young,f_old",
            'names_split = "_", names_to = ["sex", "age"]',
            ["id,sex,age,value", "a,m,young,1", "a,f,old,2"],
        ),
        ("in80,out80", 'names_pattern = "([a-z]+)([0-9]+)"', ["id,name,in,out", "a,80,1,2"]),
        ("wk1,wk2", 'names_pattern = "([0-9]+)", names_to = "week"', ["id,week,value", "a,1,1", "a,2,2"]),
    ],
)
def test_headers_with_parts(headers, settings, expected):
    assert lines(f"id,{headers}\na,1,2\n", unpivot(f'keep = ["id"], {settings}')) == expected


def test_a_broken_line_and_a_total_are_each_rejected_once():
    result = cleaned("id,Jan,Feb\na,1,2\nb,1,2,3\nc,3,4\nTotal,4,6\n", unpivot('keep = ["id"]'))
    assert result.clean.height == 4
    assert result.rejected.select("_line", "_raw").rows() == [(3, "b,1,2,3"), (5, "Total,4,6")]


def test_a_frame_is_unpivoted_too():
    frame = pl.DataFrame({"id": ["a", "b"], "Jan": [1, None], "Feb": [2, 4]})
    rules = profile(with_steps(unpivot('keep = ["id"]')) + 'columns.value.type = "integer"')
    assert rowsift.clean(frame, rules).clean.rows() == [("a", "Jan", 1), ("a", "Feb", 2), ("b", "Feb", 4)]


@pytest.mark.parametrize(
    ("settings", "cause", "remedy"),
    [
        ('keep = ["Acount"]', 'no column "Acount"', 'Did you mean "Account"'),
        ('keep = ["Region"]', 'no column "Region"', "Its columns are Account, Jan, Feb, Total"),
        ('keep = ["Account"]', '"Total", which would count each figure twice', "Add it to drop"),
        ('keep = ["Account", "Jan", "Feb", "Total"]', "no column left", "Name fewer"),
        ('columns = ["Jan"], drop = ["Jan"]', '"Jan" is in two', "Leave it in one"),
        ('columns = ["Jan"], names_to = "Account"', 'would be called "Account"', "another name"),
        ('columns = ["Jan"], names_to = ["a", "b"]', "several names", "Set names_split"),
        ('columns = ["Jan"], names_split = "_"', 'does not find 2 parts in "Jan"', "keep or drop"),
        ('columns = ["Jan"], names_split = "_", names_pattern = "(a)"', "both set", "Remove one"),
        ('columns = ["Jan"], names_split = ""', "not empty", "For example"),
    ],
)
def test_bad_settings_are_explained(settings, cause, remedy):
    message = refusal(BUDGET, unpivot(settings))
    assert cause in message
    assert remedy in message
