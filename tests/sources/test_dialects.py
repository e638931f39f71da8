"""Delimiters, quotes and escapes are detected, in tidy files and in damaged ones."""

import random

import pytest

from rowsift.sources.delimited.dialect import Dialect
from tests.support import FUZZ

# name: the text, the table with `|` between cells, and the kinds of broken records by line.
CASES = {
    "decimal commas": ("a;b\n1,5;2,5\n3,5;4,5\n", "a|b\n1,5|2,5\n3,5|4,5"),
    "decimal commas and no header": ("1,5;2,5\n3,5;4,5\n", "column_1|column_2\n1,5|2,5\n3,5|4,5"),
    "commas in every tabbed row": ("a, b\tc\nx, y\t1\nz, w\t2\n", "a, b|c\nx, y|1\nz, w|2"),
    "semicolons inside cells": ("id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", "id|tags\n1|a;b;c\n2|d;e;f\n3|g;h;i"),
    "sep line": ("sep=;\na;b\n1,5;2\n", "a|b\n1,5|2"),
    "spaces": ('id name n\n1 "Ann Lee" 3\n2 Bo 4\n', "id|name|n\n1|Ann Lee|3\n2|Bo|4"),
    "spaces around empty cells": (
        'id name n k\n1 "Ann Lee" 3 \n2 Bo  x\n3 Cy 5 \n',
        "id|name|n|k\n1|Ann Lee|3|\n2|Bo||x\n3|Cy|5|",
    ),
    "aligned spaces": ("  x     y\n  1   2.5\n 10  13.5 \n", "x|y\n1|2.5\n10|13.5"),
    "aligned phrases of as many words": (
        "Full name  Age\nAnn Lee  3\nBo Ek  41\n",
        "Full name|Age\nAnn Lee|3\nBo Ek|41",
    ),
    "tildes": ("id~name\n1~Ann\n2~Bo\n", "id|name\n1|Ann\n2|Bo"),
    "broken bars": ("id¦name\n1¦Ann\n2¦Bo\n", "id|name\n1|Ann\n2|Bo"),
    "two pipes": ("a||b||c\n1||||3\n4||x||6\n", "a|b|c\n1||3\n4|x|6"),
    "a tilde between pipes": ("a|~|b|~|c\n1|~||~|3\n4|~|x|~|6\n", "a|b|c\n1||3\n4|x|6"),
    "two colons": ("id::at\n1::10:30\n2::11:30\n", "id|at\n1|10:30\n2|11:30"),
    "an empty column between pipes": ("a|b||d\n1|2||4\n5|6||8\n", "a|b|column_3|d\n1|2||4\n5|6||8"),
    "an empty column in every record": ("a|b|c\nAnn||Lee\nBo||Ray\nCy||Fox\n", "a|b|c\nAnn||Lee\nBo||Ray\nCy||Fox"),
    "two colons in every row": ("1,std::map\n2,std::set\n", "column_1|column_2\n1|std::map\n2|std::set"),
    "space after delimiter": ('id, name, n\n1, "Lee, Ann", 3\n2, Bo, 4\n', "id|name|n\n1|Lee, Ann|3\n2|Bo|4"),
    "a few padded cells": ("id,name\n1, Ann \n2,Bo\n", "id|name\n1| Ann \n2|Bo"),
    "white space after a quote": ('id,t,n\n1,"a,b"\t\t,2\n2,"c" ,"3"\t\n', "id|t|n\n1|a,b|2\n2|c|3"),
    "a tab before a quote": ('a,b,c\n1,\t"x,y",2\n3,\t"z,w",4\n', "a|b|c\n1|x,y|2\n3|z,w|4"),
    "spaces and decimal commas": ("x y\n1,5 2,5\n3,5 4,5\n6,5 -7,25\n", "x|y\n1,5|2,5\n3,5|4,5\n6,5|-7,25"),
    "a double quote as the escape": ("id,k\n1,'Men\"'s, red'\n2,'Cap, blue'\n", "id|k\n1|Men's, red\n2|Cap, blue"),
    "single quotes": ("'id','name'\n'1','Lee, Ann'\n'2','O''Neil'\n", "id|name\n1|Lee, Ann\n2|O'Neil"),
    "single quotes around apostrophes": (
        "id,name\n1,'Men's, red'\n2,'Girls' hat'\n3,'Cap'\n",
        "id|name\n1|Men's, red\n2|Girls' hat\n3|Cap",
    ),
    "tildes as quotes": (
        "~id~^~name~^~n~\n~01~^~Oil, olive~^5\n~02~^~Salt~^6\n",
        "id|name|n\n01|Oil, olive|5\n02|Salt|6",
    ),
    "apostrophes": ("id,name\n1,'t Hart\n2,Jones'\n3,O'Neil\n", "id|name\n1|'t Hart\n2|Jones'\n3|O'Neil"),
    "backslash escapes": ('id,t\n1,"say \\"hi\\", ok"\n2,"C:\\dir"\n', 'id|t\n1|say "hi", ok\n2|C:\\dir'),
    "escaped delimiters": ("id,t\n1,a\\,b\n2,c\n", "id|t\n1|a,b\n2|c"),
    "escaped apostrophes": ('id,k\n1,"it\\\'s \\"ok\\""\n2,b\n', 'id|k\n1|it\'s "ok"\n2|b'),
    "path ending in a backslash": ('id,t\n1,"C:\\dir\\"\n2,"D:\\"\n', "id|t\n1|C:\\dir\\\n2|D:\\"),
    "tabs with loose quotes": ('id\tt\n1\t"Up" he said\n2\t"Go" now\n', 'id|t\n1|"Up" he said\n2|"Go" now'),
    "formulas that keep zeros": (
        '="id",="code",n\n="01","=""007""",1\n="",="a,b",2\n="03",=1+2,3\n',
        "id|code|n\n01|007|1\n|a,b|2\n03|=1+2|3",
    ),
    "doubled carriage returns": ("a,b\r\r\n1,2\r\r\n3,4\r\r\n", "a|b\n1|2\n3|4"),
    "carriage returns and an inch mark": ('k,n\r5" pipe,1\rnut,2\r', 'k|n\n5" pipe|1\nnut|2'),
    "first cell like zlib": ("a,b\nx^2,1\nx^3,2\n", "a|b\nx^2|1\nx^3|2"),
    "inch marks": ('id,k\n1,5" pipe\n2,8" pipe\n', 'id|k\n1|5" pipe\n2|8" pipe'),
    "quoted inch marks": (
        'id,k\n1,"5" pipe, red"\n2,"pipe, 8""\n3,"2" nut"\n',
        'id|k\n1|5" pipe, red\n2|pipe, 8"\n3|2" nut',
    ),
    "quotations": (
        'id,k\n1,"say "hi" now"\n2,"Firma "Nord""\n3,"Best" mug\n4,b\n',
        'id|k\n1|say "hi" now\n2|Firma "Nord"\n3|"Best" mug\n4|b',
    ),
    "commas in a cell of two lines": ('id,k\n1,"Hello\nworld, again"\n2,b\n', "id|k\n1|Hello\nworld, again\n2|b"),
    "unclosed quote": ('id,k\n1,"Bo\n2,Cy\n3,"Di"\n', "id|k\n2|Cy\n3|Di", {2: "bad quote"}),
    "quotes with two readings": ('id,k\n1,"a" or "b"\n2,b\n', "id|k\n2|b", {2: "bad quote"}),
    "quote closed by an inch mark": ('id,k\n1,"oops\n2,b\n3,5"\n4,c\n', 'id|k\n2|b\n3|5"\n4|c', {2: "bad quote"}),
    "record inside a bad cell": ('id,k\n1,"a "b" c\n2,inner\nend"\n3,d\n', "id|k\n3|d", {2: "bad quote"}),
    "ditto marks": (
        'id,k,n\n1,Ann,5\n2,",6\n3,",7\n4,Bo,8\n5,",9\n6,Cy,1\n7,",2\n',
        "id|k|n\n1|Ann|5\n4|Bo|8\n6|Cy|1",
        dict.fromkeys([3, 4, 6, 8], "bad quote"),
    ),
    "ditto marks among words": ('k,t\nAnn,Oslo\n",Rome\n",Bern\n', "k|t\nAnn|Oslo", {3: "bad quote", 4: "bad quote"}),
}

ONE_COLUMN = [
    "tag\nred\ngreen;blue\nblack",
    "name\nLee, Ann\nDoe, Jo\nPark, Zo",
    "Full name\nAnn Lee\nJo Doe",
    "Customer First Name" + "\nMary Ann Lee" * 5,
    "amount\n1,5\n2,25\n3,5",
    "Sent at\n2026-01-02 10:00\n2026-01-03 11:30",
    'said\nHe said "yes, now" twice\nNo\nShe said "no, never"\nThey all said "well, maybe" then',
    "symbol\nstd::map\nstd::set\nstd::list",
    "phone\n41 79 123 45 67\n41 78 223 45 68\n41 77 323 45 69",
    "payee\nVISA 12   SHOP   OSLO\nVISA 13   CAFE   ROME\nVISA 14   FUEL   BERN",
]


def spelled(table):
    return "\n".join("|".join(cell or "" for cell in row) for row in [table.names, *table.rows])


@pytest.mark.parametrize("name", CASES)
def test_dialect(read, read_source, block_bytes, name):
    text, expected, *broken = CASES[name]
    table = read(text)
    assert spelled(table) == expected
    assert [table.broken] == (broken if broken else [{}])
    block_bytes(7)
    assert read_source(table.source) == table


@pytest.mark.parametrize("text", ONE_COLUMN)
def test_one_column_is_not_split(read, text):
    table = read(text + "\n")
    assert len(table.names) == 1
    assert spelled(table) == text


def test_titles_over_measurements_with_no_header(read):
    rows = [["2026", f"{day}", f"0.{day}5", f"-1.{day}", f"9{day}.0", "0", "1"] for day in range(3)]
    assert read(" Pine Flat\n 41.20 m high\n" + "".join(" " + "  ".join(row) + "\n" for row in rows)).rows == rows


def test_short_rows_between_spaces_are_not_padded(read):
    table = read("id fee sum\n1 5 20\n2 30\n3 40\n4 6 50\n5 60\n", delimiter="space")
    assert list(table.broken) == [3, 4, 6]


HEADER = ["day", "at", "qty", "code", "price", "kind", "text", "link", "remark"]
TEXTS = ["Soft, warm and light", 'An 8" pan; non-stick', "Men's boots, size 9", "Plain", 'The "best" mug, by far']
DIALECTS = [
    Dialect(),
    Dialect(";"),
    Dialect("\t"),
    Dialect("|"),
    Dialect(", "),
    Dialect(" "),
    Dialect(quote="'"),
    Dialect(escape="\\"),
]


def shop_records(rng):
    return [
        [
            f"{rng.randint(10, 28)}/01/2026",
            f"{rng.randint(10, 23)}:15",
            str(rng.randint(0, 9)),
            f"AB-{rng.randint(1000, 9999)}",
            f"${rng.randint(1, 99)}.95",
            rng.choice(["Kitchen ware", "Shoes", "Men's wear"]),
            rng.choice(TEXTS),
            f"https://example.com/item/{number}",
            "",
        ]
        for number in range(30)
    ]


def damaged(rng, cells, dialect):
    """A record's text with a delimiter too few or too many, or a stray quote."""
    fields = [dialect.spell([cell]) for cell in cells]
    position = rng.randrange(len(fields) - 2)
    damage = rng.choice(["missing", "extra", "quote"])
    if damage == "missing":
        fields[position : position + 2] = [fields[position] + fields[position + 1]]
    elif damage == "extra":
        fields.insert(position, "x")
        fields[-1] = "y"
    else:
        fields[position] = dialect.quote + fields[position]
    return dialect.delimiter.join(fields)


@pytest.mark.parametrize("seed", range(48 * FUZZ))
def test_one_damaged_record_costs_no_other_in_any_dialect(read, seed):
    rng = random.Random(seed)
    dialect = DIALECTS[seed % len(DIALECTS)]
    records = shop_records(rng)
    lines = [dialect.spell(cells) for cells in records]
    row = rng.choice([0, 1, 15, 29])
    lines[row] = damaged(rng, records.pop(row), dialect)
    above = rng.choice([[], [], ["Stock report", ""]]) if dialect.delimiter != " " else []
    line_end = rng.choice(["\n", "\r\n", "\r"])
    table = read(line_end.join([*above, dialect.spell(HEADER), *lines]) + rng.choice(["", line_end]))
    assert table.names == HEADER
    assert table.rows == [[cell or None for cell in cells] for cells in records]
    assert list(table.broken) == [len(above) + row + 2]
