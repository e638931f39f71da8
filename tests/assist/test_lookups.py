"""Proposing a lookup by the values that two tables share."""

import pytest

from rowsift.assist.lookups import propose_lookup
from tests.support import open_session, write

ORDERS = "qty,buyer,name,note\n1,7,pen,Paid by CARD today\n2,9,ink,cash sale\n1,8,pad,card again\n3,7,pen,Cash\n"


@pytest.mark.parametrize(
    ("other", "on", "match"),
    [
        ("buyer id,name\n" + "".join(f"{number},Buyer {number}\n" for number in range(1, 10)), "buyer", "exact"),
        ("product,price\nPEN,1.50\nInk,2.00\nPAD,3.00\n", "name", "loose"),
        ("word,method\ncard,Electronic\ncash,Notes\n", "note", "contains"),
        ("code,size\nX1,big\nX2,small\n", "qty", "exact"),
    ],
)
def test_the_key_and_the_kind_of_match(other, on, match):
    result = open_session(write("orders.csv", ORDERS)).evaluate()
    lookup = propose_lookup(result, write("other.csv", other))
    assert dict(lookup.on) == {on: other.partition(",")[0]}
    assert lookup.match == match


def test_a_brought_column_never_takes_the_name_of_ours():
    result = open_session(write("orders.csv", ORDERS)).evaluate()
    lookup = propose_lookup(result, write("buyers.csv", "id,Name,town\n7,Ann,Oslo\n8,Bo,Rome\n9,Cy,Bern\n"))
    assert dict(lookup.bring) == {"buyers Name": "Name", "town": "town"}
