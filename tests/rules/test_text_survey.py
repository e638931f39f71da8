"""Skipping the trim or the escapes of a column never changes what is written."""

import json

import polars as pl
import pytest

import rowsift
from rowsift.series import SPACES
from rowsift.text_survey import INVISIBLE, needs_json_escapes, survey_of
from tests.support import profile, read_jsonl


@pytest.mark.parametrize("space", SPACES + INVISIBLE, ids=ascii)
def test_white_space_is_seen_at_either_end_of_any_value(space):
    for padded in (space + "é", "é" + space):
        for position in range(4):
            values = ["a", None, "b c"]
            values.insert(position, padded)
            assert not survey_of(pl.Series(values)).is_trimmed


def test_inner_spaces_accents_and_currencies_need_no_work():
    text = pl.Series(["Zoë Müller", None, "1,50 €"])
    survey = survey_of(text)
    assert (survey.is_trimmed, needs_json_escapes(text)) == (True, False)
    assert not (survey.has_control or survey.has_quote or survey.has_backslash)


@pytest.mark.parametrize("character", ['"', "\\", "\t", "\n", "\x01", "\x1f", "\x7f"], ids=json.dumps)
def test_one_special_character_in_a_column_is_escaped(character):
    values = ["plain", f"a{character}b", "text"]
    rowsift.run(pl.DataFrame({"k": values}), profile(""), "out.jsonl")
    assert [row["k"] for row in read_jsonl("out.jsonl")] == values
