"""Measuring, cutting and wrapping text."""

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from rowsift_widgets.text import clipped, fit, revealed, shares, shortened, width_of, wrapped

TEXT = st.text("ab 日é\u0301\x1b\n", max_size=40)


@given(TEXT, st.integers(0, 30), st.booleans())
def test_text_fits_its_width_exactly(text, width, right):
    assert cell_len(fit(text, width, right=right)) == width
    assert width_of(clipped([(text, ""), (text, "bad")], width)) == width


@given(st.text("ab 日", max_size=60), st.integers(2, 20))
def test_wrapping_loses_nothing(text, width):
    rows = ["".join(piece for piece, _ in row) for row in wrapped([(text, "")], width)]
    assert "".join(rows) == text
    assert all(cell_len(row.rstrip()) <= width for row in rows)


def test_odd_spaces_show():
    assert revealed(" a b  c\xa0d\u200b") == "·a b··c·d·"


def test_one_failure_in_a_million_shows_in_a_bar():
    assert shares((999_999, 1, 0), 10) == [9, 1, 0]


@given(TEXT, st.integers(0, 30))
def test_a_shortened_name_fits_and_keeps_its_end(text, width):
    name = shortened(f"{text}7", width)
    assert cell_len(name) <= width and (width < 3 or name.endswith("7"))
