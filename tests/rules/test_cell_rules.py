"""Each rule, with values and what becomes of them."""

import pytest

from tests.values.column import NO, Rejected, check


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("", {" a ": "a", "\u00a0b\u200b": "b", "  ": None, "a  b": "a  b"}),
        ("trim = false", {"a ": "a "}),
        ("collapse_spaces = true", {"a \t b\u00a0c": "a b c"}),
        ('case = "lower"', {"ÉB": "éb"}),
        ('case = "title"', {"ANN'S 1ST": "Ann's 1st", "o'shea": "O'Shea", "flat 2b": "Flat 2B"}),
        ('case = "title"', {"RON MCDONALD III": "Ron McDonald III", "o'neil": "O'Neil", "5 mcg": "5 Mcg"}),
        ('case = "title"', {"ann MacKenzie": "Ann MacKenzie", "MACKENZIE": "Mackenzie", "ivy iverson": "Ivy Iverson"}),
        (
            "repair_text = true",
            {"MÃ¼ller": "Müller", "voilÃ\u00a0": "voilà", "Itâ€™s": "It’s", "SÃO": "SÃO", "Åå": "Åå"},
        ),
        ("code_digits = 5", {"02134": "02134", "2134": NO, "5.01235E+12": NO, "10001.0": NO, "K1A": "K1A"}),
        ('type = "integer", required = true, on_fail = { type = "warn" }', {"x": Rejected("whole number"), "1": "1"}),
        ('required = true, max_length = 1, on_fail = { max_length = "null" }', {"ab": Rejected("longer"), "a": "a"}),
        ('required = true, unique = true, on_fail = { unique = "null" }', {"a": "a", "a ": Rejected("repeats")}),
        ("replace_pattern = { '(?<n>[0-9])' = '$$${n}x$1' }", {"5": "$5x5"}),
        ('case = "upper", off = ["case"]', {"a": "a"}),
        ('replace = { "." = "", "$" = "$1" }', {"a.b": "ab", "$": "$1", ".": None}),
        (r"""replace_pattern = { '(\d+) ?kg' = "${1}" }, type = "integer" """, {"5 kg": "5", "5 g": NO}),
        ("pad = 5", {"501": "00501", "N/A": "N/A", "123456": "123456"}),
        ('nulls = ["N/A"]', {"N/A": None, "NA": "NA", "n/a": "n/a"}),
        ('case = "lower", nulls = ["N/A"], map = { Boks = "books" }', {"n/A": None, "BOKS": "books"}),
        ('nulls = ["-"], default = 0, type = "integer"', {"-": "0", "": "0", "1": "1"}),
        ('map = { a = "b", b = "c", x = "" }', {"a": "b", "b": "c", "x": None, "A": "A"}),
        (
            'loose = true, allowed = ["Big Toys"], map = { Toy = "Big Toys" }',
            {"big  TOYS": "Big Toys", "toy": "Big Toys"},
        ),
        ('loose = true, allowed = ["mW", "MW"]', {"mW": "mW", "MW": "MW", "mw": NO}),
        ("required = true", {"": Rejected("v: is required"), " ": NO, "a": "a"}),
        ('type = "integer", min = 0.5, max = 3', {"0": Rejected("below 0.5"), "1": "1", "3": "3", "4": NO, "": None}),
        ('type = "decimal", min = 0.005, max = 1e30', {"0.00": NO, "0.01": "0.01"}),
        ('type = "date", min = 2026-01-01', {"2025-12-31": NO, "1 Jan 2026": "2026-01-01"}),
        (
            'type = "datetime", max = 2026-01-01T00:00:00Z',
            {"2026-01-01T01:00:00+01:00": "2026-01-01T01:00:00+01:00", "2026-01-01T00:00:01Z": NO},
        ),
        ("min_length = 2, max_length = 3", {"a": NO, "éé": "éé", "abcd": NO}),
        (r"pattern = 'a|\d{2}'", {"a": "a", "12": "12", "a1": NO, "123": NO, "12\nx": NO}),
        ('allowed = ["books", "toys"]', {"boks": Rejected('is not one of books, toys (probably "books")'), "": None}),
        ('type = "decimal", allowed = [1, 2.5, 3.125]', {"1.0": "1.0", "2.5": "2.5", "3.1": NO}),
        ('misspelt = { Bostn = "Boston" }', {"Bostn": Rejected('probably "Boston"'), "Paris": "Paris"}),
        ('allowed = ["a"], on_fail = { allowed = "warn" }', {"b": "b"}),
        ('allowed = ["a"], on_fail = { allowed = "null" }', {"b": None}),
        ('allowed = ["a"], on_fail = "off"', {"b": "b"}),
        ('type = "integer", min = 5, on_fail = { type = "null" }', {"x": None, "1": NO}),
        ('type = "integer", min = 5, on_fail = { type = "off" }', {"x": "x", "1": "1"}),
        ('unique = true, on_fail = { unique = "null" }, case = "lower"', {"a": "a", "A": None}),
    ],
)
def test_value_rule_and_outcome(rules, expected):
    check(rules, expected)
