"""Rows that add up others are set aside, and records that only look like them are not."""

import pytest

# name: the text, and the lines of its totals.
TABLES = {
    "subtotals": ("k,t,n\na,x,1\nb,x,2\nSubtotal,,3\nc,y,4\nd,y,5\nSubtotal,,9\nTotal,,12\n", [4, 7, 8]),
    "a lump sum": ("k,t,n,price\nRice,x,1,10\nLump sum,,1,500\nTea,y,2,7\nSoup,z,4,9\nPie,k,9,2\n", []),
    "named groups": ("k,t,n\na,x,10\nb,x,25\nTotal North,,35\nc,y,4\nd,y,5\n", [4]),
    "groups of one": ("k,t,n\nEast,x,10\nEast Total,,10\nFar West,y,4\nFar West Total,,4\nz,z,1\n", [3, 5]),
    "keys repeated": ("k,t,n\nNorth,a,1\nNorth,b,2\nNorth,Subtotal,3\nSouth,c,4\n", [4]),
    "full subtotal": ("k,n\na,1\nb,2\nSub-total,3\nc,4\n", [4]),
    "full rows with a label for each group": (
        "k,n\na,1\nb,2\nTotal North,3\nc,4\nd,5\nTotal South,9\ne,1\n",
        [4, 7],
    ),
    "no label": ("k,t,n\na,x,1.50\nb,x,2\n,,3.50\nc,y,4\nd,y,5\n,,9\ne,y,7\n", [4, 7]),
    "money": ('k,t,n\na,x,"£1,200.50"\nb,x,(£600.00)\nTotal,,£600.50\nc,y,£4.00\n', [4]),
    "decimal commas": ("k;t;n\na;x;1.200,5\nb;x;-0,25\nSumme;;1.200,25\nc;y;4\n", [4]),
    "an average beside the sum": ("k,t,n,rate\na,x,1,0.5\nb,x,2,0.7\nTotal,,3,0.6\nc,y,4,0.1\n", [4]),
    "rounded after an exact one": ("k,t,n\na,x,1\nb,x,2\nTotal,,3\nc,y,4\nd,y,5\nTotal,,10\ne,y,1\n", [4, 7]),
    "two levels": (
        "k,t,n\na,x,1\nb,x,2\nTotal Oslo,,3\nc,y,4\nd,y,5\nTotal Bergen,,9\nTotal Norway,,12\ne,z,1\n",
        [4, 7, 8],
    ),
    "on top": ("k,t,n\nTotal,,7\na,x,1\nb,y,2\nc,z,4\n", [2]),
    "balances below": (
        "day,who,text,n\n2026-03-02,A,Rent,-5\n2026-03-03,B,Pay,9\n\n"
        "2026-03-01,,Opening balance,10\n2026-03-31,,Closing balance,14\n",
        [5, 6],
    ),
    "a balance in place of a date": ("day;who;n;c\n02.03.2026;A;-5;EUR\n03.03.2026;B;9;EUR\nEndsaldo;;14;EUR\n", [4]),
    "a dated balance transfer": (
        "day,who,text,n\n2026-03-02,A,Rent,-5\n2026-03-02,B,Pay,8\n2026-03-03,,Balance,9\n",
        [],
    ),
    "a firm whose amount adds up by chance": ("k,n\nAcme,10\nBolt,20\nTotal Energies,30\nCrane,5\n", []),
    "a firm with a gap": ("k,t,n\nAcme,x,10\nBolt,y,20\nTotal Energies,,70\nCrane,z,5\n", []),
    "a firm with a gap, last": ("k,t,n\nAcme,x,10\nBolt,y,20\nTotal Energies,,25\n", []),
    "a firm whose count adds up, last": ("k,n,a,b\nAcme,1,5,7\nBolt,2,6,8\nTotal Energies,3,4,9\n", []),
    "a firm among subtotals": (
        "k,t,n\na,x,1\nb,x,2\nSubtotal,,3\nc,y,4\nTotal Energies,fuel,4\nd,y,5\nSubtotal,,13\ne,z,1\n",
        [4, 8],
    ),
    "a dated record": ("day,k,t,n\n2026-01-02,a,x,1\n2026-01-03,b,x,2\n2026-01-04,Total,,3\n2026-01-05,c,x,1\n", []),
    "a category": ("land,sex,n\nNO,Men,1\nNO,Women,2\nNO,Total,3\nSE,Men,4\nSE,Women,5\nSE,Total,9\n", []),
    "a longer category": (
        "land,k,n\nNO,Men,1\nNO,Women,2\nNO,Total people,3\nSE,Men,4\nSE,Women,5\nSE,Total people,9\n",
        [],
    ),
    "one row with no name": ("k,t,n\na,x,1\nb,x,2\n,,3\nc,y,4\n", []),
}


@pytest.mark.parametrize("name", TABLES)
def test_totals(read, read_source, block_bytes, name):
    text, lines = TABLES[name]
    table = read(text)
    assert table.broken == dict.fromkeys(lines, "total")
    assert not read(text, keep_footer=True).broken
    block_bytes(7)
    assert read_source(read(text).source) == table


@pytest.mark.parametrize("size", [300, 1 << 20])
@pytest.mark.parametrize("group", [700, 1500])
def test_subtotals_far_below_the_sample_and_of_long_groups(read, block_bytes, group, size):
    block_bytes(size)
    table = read("k,t,n\n" + ("a,x,2\n" * group + f"Total,,{2 * group}\n") * 2 + "b,y,1\n" * 100)
    assert table.broken == {group + 2: "total", 2 * group + 3: "total"}
    assert table.raws == [f"Total,,{2 * group}"] * 2
