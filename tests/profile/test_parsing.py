import tomllib
from pathlib import Path

import pytest

from rowsift import RowsiftError, load_profile, parse_profile, save_profile
from rowsift.profile.store import matching_profile
from rowsift.rules import RULES
from tests.support import DATA, profile, write


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("columns.id.requierd = true", r'p\.toml: columns\.id: unknown key "requierd"\. Did you mean required'),
        ("colums.id = {}", "Did you mean columns"),
        ('columns.id.type = "intger"', "Did you mean integer"),
        ('columns.id.required = "yes"', "true or false"),
        ('columns.id.pattern = "("', "unclosed group"),
        ('columns.id.pattern = "(?x)a # why"', "regular expression"),
        ('columns.id.timezone = "Europe/Pariss"', "Europe/Paris"),
        ('columns.id.formats = ["%H %Z"]', "%Z"),
        ('columns.id.formats = ["%F %I:%M"]', "%p"),
        ('columns.id.formats = ["%F %H"]', "%M"),
        ("columns.id.replace_pattern = { '(1)' = '$1x' }", "no group"),
        (r"columns.id.replace_pattern = { '(1)' = '\1' }", "first group"),
        ('columns.id.on_fail = { alowed = "warn" }', "Did you mean allowed"),
        ("columns.id.scale = 99", "from 0 to 24"),
        ("columns = 3", "must be a table"),
        ('checks = [{ message = "x" }]', "checks 1 has no expr"),
        ('read.delimeter = ";"', "Did you mean delimiter"),
        ('limits.max_rejected = "many"', "count or a percentage"),
        ('reports."../x" = "SELECT 1"', "cannot be a file's"),
        ("version = 2", "newer rowsift"),
        ("[columns", "not valid TOML.*line 1|not valid TOML.*end of document"),
        ("", "empty"),
        ("\0\0", "not valid TOML"),
    ],
)
def test_a_bad_profile_says_what_and_where(text, words):
    with pytest.raises(RowsiftError, match=words) as caught:
        load_profile(write("p.toml", text))
    assert "\n" not in str(caught.value)


def test_every_example_can_be_typed_and_shown():
    for rule in RULES.values():
        value = rule.parse(rule.example)
        assert rule.parse(rule.show(value)) == value


def test_a_version_1_profile_opens_whole():
    loaded = load_profile(DATA / "version1" / "profile.toml")
    stored = tomllib.loads((DATA / "version1" / "profile.toml").read_text("utf-8"))["columns"]
    assert {column.name: set(column.settings) for column in loaded.columns} == {n: set(k) for n, k in stored.items()}
    assert (len(loaded.checks), len(loaded.keys), len(loaded.reports), len(loaded.limits)) == (1, 1, 1, 2)


def test_profiles_by_name():
    save_profile(profile("columns = { order_id = {}, total = {} }"), "orders")
    assert load_profile("orders").columns[0].name == "order_id"
    assert matching_profile(["Order ID", "Total", "New"]).path.stem == "orders"
    assert matching_profile(["Order ID", "Other"]) is None
    with pytest.raises(RowsiftError, match="Saved by name: orders"):
        load_profile("order")


def test_a_url_given_by_mistake_is_not_echoed():
    with pytest.raises(RowsiftError, match="not a URL") as caught:
        load_profile("postgresql://ann:secret@db/shop")
    assert "secret" not in str(caught.value)


def test_a_saved_profile_takes_its_lookup_along():
    write("codes.csv", "code\na\n")
    Path("elsewhere").mkdir()
    save_profile(parse_profile('columns.code.lookup = "codes.csv"'), "elsewhere/p.toml")
    assert Path("elsewhere/codes.csv").read_text() == "code\na\n"


def test_a_profile_is_never_saved_over_data():
    with pytest.raises(RowsiftError, match=r"ends in \.toml"):
        save_profile(profile(""), write("in.csv", "a\n"))
