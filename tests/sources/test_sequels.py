"""A small file that follows one with the same header is read quickly, and just as it would be alone."""

import random

import pytest

from rowsift.sources import open_sources
from rowsift.sources.delimited.sequels import SequelSource
from tests.support import FUZZ, write

HEADER = "id,name,amount,day"
ODD_LINES = [
    "",
    ",,,",
    HEADER,
    "# checked",
    "9,Total,12.00,2026-01-31",
    "Total,,12.00,",
    ",,12.00,",
    "9,Ann,5.00",
    "9,Lee, Ann,5.00,2026-01-31",
    '9,"Lee, Ann",5.00,2026-01-31',
    '9,"two\nlines",5.00,2026-01-31',
    '9,"open,5.00,2026-01-31',
    '9,="007",5.00,2026-01-31',
    '9,"say \\"hi\\"",5.00,2026-01-31',
    "9,,,2026-01-31",
    "9,Zoë,n/a,soon",
    "--,----,------,---",
    "Source: stores,,,",
]


def records(rng, count):
    return [
        f"{number},{rng.choice(['Ann', 'Bo'])},{rng.randint(1, 99)}.50,2026-01-1{number % 9}" for number in range(count)
    ]


@pytest.mark.parametrize("count", [3, 400])
def test_plain_parts_need_no_detection(read_source, count):
    rng = random.Random(1)
    names = [write(f"{part}.csv", "\r\n".join([HEADER, *records(rng, count), ""])) for part in range(3)]
    *_, last = open_sources(names, {})
    assert isinstance(last, SequelSource)
    assert read_source(last) == read_source(open_sources(names[-1:], {})[0])
    assert last.parse_record("1,Cy,2.00,") == {"id": "1", "name": "Cy", "amount": "2.00", "day": None}


@pytest.mark.parametrize("seed", range(2 * len(ODD_LINES) * FUZZ))
def test_a_part_is_read_as_it_is_alone(read_source, seed):
    rng = random.Random(seed)
    first = write("a.csv", "\n".join([HEADER, *records(rng, 5), ""]))
    lines = records(rng, rng.randint(1, 6))
    lines.insert(rng.randint(1, len(lines)), ODD_LINES[seed % len(ODD_LINES)])
    second = write("b.csv", "\n".join([HEADER, *lines]) + rng.choice(["", "\n"]))
    _, together = open_sources([first, second], {})
    (alone,) = open_sources([second], {})
    assert read_source(together) == read_source(alone)
