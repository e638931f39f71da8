import pytest

from rowsift.expressions import complete, signature_help

COLUMNS = ["Unit Price", "qty", "actor.login", "end", "monthly"]


def completed(marked):
    """The text after each completion. A ¦ marks the cursor."""
    text = marked.replace("¦", "")
    completions = complete(text, marked.index("¦"), COLUMNS)
    return [text[: completions.start] + item.text + text[completions.end :] for item in completions.items]


@pytest.mark.parametrize(
    ("marked", "results"),
    [
        ("qty * unit_p¦", ['qty * "Unit Price"']),
        ("pric¦ > 1", ['"Unit Price" > 1']),
        ('"Unit P¦', ['"Unit Price"']),
        ('"Unit¦ Prise" + 1', ['"Unit Price" + 1']),
        ("Mont¦", ["monthly", "month(", "monthname("]),
        ("actor.¦", ["actor.login"]),
        ("qt¦x + 1", ["qty + 1"]),
        ("curr¦", ["current_date"]),
        ("qty = 'qt¦", []),
        ("qty ¦", []),
        ("1 -- qt¦", []),
        ("¦", []),
    ],
)
def test_names_are_completed(marked, results):
    assert completed(marked) == results


def test_a_column_named_like_a_keyword_gets_quotes():
    assert completed("end¦")[0] == '"end"'


def test_a_function_comes_with_its_help():
    [item] = complete("last_d", 6, COLUMNS).items
    assert item.label == "last_day(date)"
    assert item.help == "The last day of its month."


def test_help_is_for_the_function_around_the_cursor():
    text = "round(LEN(name) * (2 + "
    assert signature_help(text, len("round(LEN(")).startswith("length(text): ")
    assert signature_help(text, len(text)).startswith("round(")
    assert signature_help(text, 0) is None
