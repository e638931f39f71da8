"""Rows that add up others are set aside, and records that only look like them are not."""

import pytest

from rowsift.layout.totals import SUMMED_ROWS

# name: the text, and the lines of its totals.
TABLES = {
    "subtotals": ("k,t,n\na,x,1\nb,x,2\nSubtotal,,3\nc,y,4\nd,y,5\nSubtotal,,9\nTotal,,12\n", [4, 7, 8]),
    "a category called Total below a sparse row": ("k,t,n\na,1,4\nb,7,7\n,,5\nTotal,16,17\nc,2,7\n", []),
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
    "listed totals": (
        "k,t,c,n\na,x,USD,10\nb,y,USD,25\nTotal: Account, --,USD,35\nTotal: Search, --,USD,25\nTotal: TV, --,USD,0\n",
        [4, 5, 6],
    ),
    "a listed total in the second column": ("s,k,c,n\non,a,USD,1\noff,b,USD,2\n --,Total: Words,USD,3\n", [4]),
    "a listed total of hidden rows too": (
        "k,t,c,n\na,x,USD,1\nb,y,USD,2\nc,y,USD,2\nTotal: Shown,--,USD,4\nTotal: Account,--,USD,90\n",
        [5, 6],
    ),
    "listed totals that repeat their kind": (
        "k,t,kind,n\na,x,Web,10\nb,y,TV,25\nTotal: Account,,,35\nTotal: Web,,Web,10\nTotal: TV,,TV,25\n",
        [4, 5, 6],
    ),
    "listed totals of nothing": (
        "k,t,c,n\na,x,USD,0\nb,y,USD,0\nTotal: Shown,--,USD,0\nTotal: Account,,USD,0\n",
        [4, 5],
    ),
    "a total for a group that is not all shown": ("k,t,n\na,x,1\nb,x,2\nTotal for Till,,90\nc,y,4\nd,y,5\n", [4]),
    "a listed total with no gap": ("k,c,n\na,USD,1\nb,USD,2\nTotal: Account,USD,3\n", [4]),
    "a listed total of one record": ("k,t,c,n\na,x,USD,7\nTotal: Account,--,USD,7\n", [3]),
    "a title with a colon": ("k,by,t,n\nDune,Ann,Book,9\nEmma,Bo,Book,8\nTotal: A Memoir,Cy,Book,17\n", []),
    "a title with a colon and no author": (
        "k,by,t,n\nDune,Ann,Book,9\nEmma,Bo,Book,8\nKim,Cy,Book,5\nTotal: A Memoir,--,Book,12\n",
        [],
    ),
    "a dated payment with a colon": (
        "day,k,ref,t,n\n2026-01-02,a,x,Card,-1\n2026-01-03,b,y,Card,-2\n2026-01-04,Total: Fuel,--,Card,-3\n",
        [],
    ),
    "dashes in subtotals": ("k,t,n\na,x,1\nb,x,2\nTotal,--,3\nc,y,4\nd,y,5\nTotal,—,9\ne,y,1\n", [4, 7]),
    "dashes in a rounded total": ("k,t,u,n\na,x,p,10\nb,y,q,20\nTotal,--,--,31\n", [4]),
    "dashes on top": ("k,t,n\nTotal,--,7\na,x,1\nb,y,2\nc,z,4\n", [2]),
    "a dated record with dashes": (
        "day,k,t,u,n\n2026-01-02,a,x,p,9\n2026-01-03,b,y,q,-2\n2026-01-04,Total,--,--,-40\n",
        [],
    ),
    "a firm with dashes": ("k,t,u,n\nAcme,x,p,10\nBolt,y,q,20\nTotal Energies,--,--,25\n", []),
    "a category with dashes for nil": ("land,sex,n,m\nNO,Men,1,-\nNO,Women,2,-\nNO,Total,3,-\nSE,Men,4,1\n", []),
    "a category with dashes for no flag": ("land,sex,f,n\nNO,Men,p,1\nNO,Women,-,2\nNO,Total,-,3\nSE,Men,p,4\n", []),
    "a sum on top": ("day,k,reach,n\n2026-03-01,,80,35.75\n2026-03-01,a,50,10.25\n2026-03-01,b,60,25.50\n", [2]),
    "a small sum on top": ("k,n,m\n,3,30\na,1,10\nb,2,20\n", []),
    "the largest has no name": ("k,n\n,9137\na,1200\nb,315\nc,12\n", []),
    "a parent on top": ("k,parent,n\nWorld,,3575\na,World,1025\nb,World,2550\n", []),
    "a sum on a day of its own": ("day,k,n\n2026-03-01,,35.75\n2026-03-02,a,10.25\n2026-03-03,b,25.50\n", []),
    "a sum among others with no name": ("k,t,n\n,x,35.75\na,x,10.25\n,x,25.50\n", []),
    "balances in columns of their own": (
        "id,day,k,n,Beginning Balance,Ending Balance,small print\n,,,,$0.00,,\n"
        "1,2026-03-01,a,$5.00,,,\n2,2026-03-02,b,$4.00,,,\n,,,,,$9.00,Call us\n",
        [2, 5],
    ),
    "a balance on the last record only": ("day,k,n,Balance\n2026-03-01,a,5,\n2026-03-02,b,4,\n2026-03-03,c,1,10\n", []),
    "a record with only its balance": ("day,k,n,Balance\n2026-03-01,a,5,5\n2026-03-02,b,4,9\n,,,7\n", []),
    "a record with only a fee": ("day,k,n,fee\n2026-03-01,a,5,\n2026-03-02,b,4,\n,,,7\n", []),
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


@pytest.mark.parametrize("size", [3000, 1 << 20])
@pytest.mark.parametrize(
    ("count", "excess", "broken"),
    [(701, 0, {2: "total"}), (701, 1, {}), (SUMMED_ROWS, 0, {2: "total"}), (SUMMED_ROWS + 1, 0, {})],
)
def test_a_first_row_with_no_label_must_be_the_exact_sum(read, block_bytes, count, excess, broken, size):
    block_bytes(size)
    table = read(f"k,n\n,{1237 * count + excess}\n" + "a,1237\n" * count)
    assert (table.broken, len(table.records)) == (broken, count + 1 - len(broken))


def test_listed_totals_of_a_long_table(read):
    table = read("k,t,c,n\n" + "a,x,USD,2\n" * 900 + "Total: Account, --,USD,1800\nTotal: Video, --,USD,4\n")
    assert table.broken == {902: "total", 903: "total"}


def test_lone_figures_to_one_side_of_the_last_records_are_no_records(read):
    records = "".join(f"{at},2026-01-0{at},Tea,3.50,,\n" for at in range(1, 5))
    table = read(f"id,day,what,amount,left,fees\n{records},,,,76.00,\n,,,,,0.00\n")
    assert (table.lines, list(table.broken)) == ([2, 3, 4, 5], [6, 7])


def test_a_legend_longer_than_its_table_is_not_padded_into_records(read):
    table = read("place,a,b,c\nFir,1,2,3\nOak,4,5,6\n\nSigns:\n..,not counted\nx,withheld\nE,rough\n")
    assert (table.lines, list(table.broken)) == ([2, 3], [5, 6, 7, 8])
