import pytest

from tests.steps.support import cleaned, lines, refusal

HEADER = "item,qty,price\n"


def sections(settings=""):
    return f'{{ do = "sections", into = "region"{", " if settings else ""}{settings} }}'


def regions(text, settings=""):
    return cleaned(text, sections(settings)).clean.select("region", "item").rows()


@pytest.mark.parametrize("heading", ["{0},,", "{0}", '"{0}"', "\n{0}", " {0} , ,", "{0},{0},{0}"])
def test_the_ways_to_write_a_heading(heading):
    text = f"{HEADER}{heading.format('North')}\nPen,1,2.50\nInk,2,4.00\n{heading.format('South')}\nPad,3,1.00\n"
    assert regions(text) == [("North", "Pen"), ("North", "Ink"), ("South", "Pad")]


def test_headings_in_their_own_column_may_also_stand_beside_a_record():
    text = "region,item,qty\nNorth,,\n,Pen,1\nSouth,Pad,3\n,Ink,2\n"
    assert lines(text, sections())[1:] == ["North,Pen,1", "South,Pad,3", "South,Ink,2"]


@pytest.mark.parametrize("item", ["10{}", "SKU-{}", "2026-03-0{}"])
def test_a_record_with_only_its_number_is_no_heading(item):
    first, sparse, last = map(item.format, (1, 2, 3))
    text = f"{HEADER}North,,\n{first},1,2.50\n{sparse},,\n{last},3,1.00\n"
    assert regions(text) == [("North", first), ("North", sparse), ("North", last)]


def test_an_indented_record_is_no_heading():
    text = f"{HEADER}North,,\n  Pen,1,2.50\n  Ink,,\n  Pad,3,1.00\n"
    assert regions(text) == [("North", "Pen"), ("North", "Ink"), ("North", "Pad")]


def test_numbered_headings_over_numbered_records():
    assert regions(f"{HEADER}4000,,\n4010,1,2.50\n5000,,\n5010,3,1.00\n") == [("4000", "4010"), ("5000", "5010")]


def test_a_lone_cell_that_is_unlike_the_headings_stops_until_a_pattern_settles_it():
    text = f"{HEADER}NORTH,,\nPen,1,2.50\nInk,,\nPad,3,1.00\n"
    assert 'line 4: "Ink"' in refusal(text, sections())
    assert regions(text, 'pattern = "^[A-Z]+$"') == [("NORTH", "Pen"), ("NORTH", "Ink"), ("NORTH", "Pad")]
    assert regions(text, 'pattern = "."') == [("NORTH", "Pen"), ("Ink", "Pad")]


def test_a_lone_cell_in_the_last_row_is_rejected_and_not_lost():
    result = cleaned(f"{HEADER}North,,\nPen,1,2.50\nSouth,,\nPad,3,1.00\nInk,,\n", sections())
    assert result.clean.height == 2
    assert result.rejected["_line"].to_list() == [6]


def test_a_line_above_the_header_is_a_heading_only_if_the_step_says_so():
    text = f"North\n{HEADER}Pen,1,2.50\nSouth\nPad,3,1.00\nNorth\nInk,2,4.00\n"
    assert "first_above" in refusal(text, sections())
    assert regions(text, "first_above = true") == [("North", "Pen"), ("South", "Pad"), ("North", "Ink")]
    assert regions(text, "first_above = false")[:2] == [(None, "Pen"), ("South", "Pad")]


def test_a_title_is_left_alone_when_the_first_heading_is_under_the_header():
    assert regions(f"Stock\n{HEADER}North,,\nPen,1,2.50\nInk,2,4.00\n") == [("North", "Pen"), ("North", "Ink")]


def test_subtotals_are_no_records_and_one_that_names_its_section_ends_it():
    text = "item,Jan,Feb\nIncome,,\nSales,9,8\nOther,3,4\nTotal income,12,12\nCosts,,\nRent,1,1\nPower,2,2\n"
    result = cleaned(f"{text}Total costs,3,3\nNet profit,9,9\n", sections())
    assert result.clean["region"].to_list() == ["Income", "Income", "Costs", "Costs", None]
    assert result.rejected["_line"].to_list() == [5, 9]


def test_two_levels_of_headings():
    text = f"{HEADER}NORTH,,\nPens,,\nBlue,1,2.50\nInks,,\nRed,2,4.00\nSOUTH,,\nPens,,\nBlack,3,1.00\n"
    inner = '{ do = "sections", into = "group", column = "item", ignore = ["region"] }'
    found = lines(text, sections('pattern = "^[A-Z]+$"'), inner)
    assert found[1:] == ["Pens,NORTH,Blue,1,2.50", "Inks,NORTH,Red,2,4.00", "Pens,SOUTH,Black,3,1.00"]
