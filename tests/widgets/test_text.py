import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from rowsift_widgets.fields import Field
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


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("x", "x"),
        ("right x", "one twox"),
        ("home delete", "ne two"),
        ("end ctrl+w", "one "),
        ("ctrl+left ctrl+u", "two"),
    ],
)
def test_typing_in_a_field(keys, text):
    field = Field("key", "label", "one two")
    for key in keys.split():
        field.type(key) if len(key) == 1 else field.press(key)
    assert field.text == text


@given(st.text("ab 日", max_size=80), st.integers(4, 20), st.integers(1, 3))
def test_a_fields_cursor_is_always_in_sight(text, width, rows):
    lines = Field("key", "label", text, rows=rows, is_fresh=False).drawn(width, True)
    assert [width_of(line) for line in lines] == [width] * rows
    assert any("cursor" in tone for line in lines for _, tone in line)


@given(TEXT, st.integers(0, 30))
def test_a_shortened_name_fits_and_keeps_its_end(text, width):
    name = shortened(f"{text}7", width)
    assert cell_len(name) <= width and (width < 3 or name.endswith("7"))
