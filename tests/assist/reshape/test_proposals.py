"""What is proposed for tables that are wide, packed, sectioned or on their side, and that nothing is for tidy ones."""

import pytest

from tests.assist.reshape.labelled import first_guess, labelled_tables


@pytest.mark.parametrize("table", labelled_tables("tables.txt"), ids=lambda table: table.name)
def test_the_first_guess_is_right(table):
    assert first_guess(table.text) == table.answer
