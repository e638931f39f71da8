"""What `suggest` writes down besides the columns' rules."""

import rowsift
from tests.support import SAMPLES


def test_several_sheets_keep_their_names_in_a_column_and_in_their_source():
    source = SAMPLES / "budget" / "budget.xlsx"
    suggested = rowsift.suggest_profile(source, read={"sheet": "*"}, reshape=True)
    cleaned = rowsift.clean(source, suggested.with_setting("from", "derive", "_source"))
    assert cleaned.clean["Sheet"].n_unique() > 1
    assert cleaned.clean["from"].to_list() == [f"{source}#{sheet}" for sheet in cleaned.clean["Sheet"]]


def test_a_table_on_its_side_is_not_remembered_as_one_of_several():
    suggested = rowsift.suggest_profile(SAMPLES / "reports" / "vans.csv", reshape=True)
    assert [step.do for step in suggested.steps] == ["transpose"]
    assert "table_number" not in suggested.read
