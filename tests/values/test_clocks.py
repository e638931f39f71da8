import re
from datetime import datetime, timedelta

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from rowsift.values.date_parts import plain_seconds
from tests.values.column import NO, read


def test_every_second_of_a_day():
    texts = [f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}" for second in range(86_400)]
    assert plain_seconds(pl.Series(texts)).to_list() == list(range(86_400))


@given(st.sampled_from(["00:00:00", "19:59:59", "23:08:41"]), st.integers(0, 8), st.text(max_size=2))
def test_nothing_else_is_a_plain_time(time, position, other):
    text = time[:position] + other + time[position + 1 :]
    is_time = re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]", text) is not None
    assert (plain_seconds(pl.Series([text])).item() is not None) == is_time


def test_sorted_days_with_gaps_and_faults():
    texts = [(datetime(2026, 1, 30) + timedelta(minutes=5 * step)).isoformat() for step in range(1500)]
    expected = list(texts)
    for row in range(0, 1500, 400):
        texts[row] = ""
        expected[row] = None
    for row, fault in {700: "2026-02-30T10:00:00", 701: "2026-02-01T24:00:00", 1499: "2026-02-01T10:00:60"}.items():
        texts[row] = fault
        expected[row] = NO
    assert read('type = "datetime"', texts) == expected
