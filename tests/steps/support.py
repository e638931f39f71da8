"""What the tests of the steps share."""

import pytest

import rowsift
from rowsift import RowsiftError
from tests.support import profile, write


def with_steps(*steps):
    return f"steps = [{', '.join(steps)}]\n"


def cleaned(text, *steps):
    return rowsift.clean(write("in.csv", text), profile(with_steps(*steps)))


def lines(text, *steps):
    """The clean rows after the steps, as the lines of a CSV file."""
    return cleaned(text, *steps).clean.write_csv().splitlines()


def refusal(text, *steps):
    with pytest.raises(RowsiftError) as caught:
        cleaned(text, *steps)
    return str(caught.value)
