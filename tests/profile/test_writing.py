import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rowsift import load_profile, parse_profile
from rowsift.profile import Check, Column, Key, Profile
from rowsift.profile.writing import profile_text
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from tests.support import DATA, FUZZ

COMMENTED = """\
# Weekly orders
version = 1

[columns.b]  # the key
type = "integer"
min = 0  # no refunds

[columns.a]
# lower, to match the catalogue
case = "lower"

[[checks]]
expr = "b > 0"  # legal asked for this
"""


def test_an_unchanged_profile_is_saved_as_it_was():
    assert profile_text(parse_profile(COMMENTED)) == COMMENTED


def test_a_change_touches_only_its_own_line():
    changed = parse_profile(COMMENTED).with_setting("b", "min", "0.50")
    assert profile_text(changed) == COMMENTED.replace("min = 0 ", "min = 0.50 ")


@pytest.mark.parametrize(
    "text",
    [
        COMMENTED,
        "# top\n[columns]\nb = { min = 0, type = 'integer' }  # why\na = {}\n",
        "# top\ncolumns.b.type = 'integer'  # why\ncolumns.a.case = 'lower'\ncolumns.b.min = 0\n",
        "# top\ncolumns = { b = { min = 0 }, a = {} }\nchecks = [{ expr = 'b > 0' }]  # why\n",
    ],
)
def test_comments_survive_any_change_in_any_layout(text):
    old = (
        parse_profile(text).with_setting("a", "map", {f"old {n}": "new" for n in range(20)}).with_setting("b", "min", 1)
    )
    columns = (old.columns[0], Column("new one").with_setting("required", True), old.columns[1])
    new = replace(
        old,
        columns=columns,
        checks=(Check("a <> ''"), *old.checks),
        names="snake_case",
        read=FrozenMap({"header_line": 2}),
    )
    saved = profile_text(new)
    assert parse_profile(saved) == new
    assert all(line[line.index("#") :] in saved for line in text.splitlines() if "#" in line)


def test_every_key_can_be_written():
    loaded = load_profile(DATA / "version1" / "profile.toml")
    assert parse_profile(profile_text(replace(loaded, toml=""))) == loaded


TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from("\"'\\\n#.=0-"), max_size=8) | st.sampled_from(
    ["-0", "1.50", "007"]
)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["text", "decimal"]),
        "default": TEXT,
        "allowed": st.lists(TEXT, max_size=20),
        "map": st.dictionaries(TEXT, TEXT, max_size=12),
        "required": st.booleans(),
    },
)


@st.composite
def profiles(draw):
    built = Profile(
        checks=tuple(draw(st.lists(st.builds(Check, TEXT.filter(bool), TEXT), max_size=2))),
        keys=tuple(draw(st.lists(st.builds(Key, st.tuples(TEXT), st.sampled_from(["first", "last"])), max_size=2))),
    )
    for name, its_settings in draw(st.dictionaries(st.sampled_from("ab") | TEXT, SETTINGS, max_size=3)).items():
        built = built.with_column(Column(name))
        for key, value in its_settings.items():
            built = built.with_setting(name, key, value)
    return built


@settings(max_examples=60 * FUZZ)
@given(profiles(), profiles())
def test_a_profile_round_trips_also_when_saved_over_another(first, second):
    text = profile_text(first)
    assert parse_profile(text) == first
    assert parse_profile(profile_text(replace(second, toml=text))) == second
