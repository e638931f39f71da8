"""Pivots: their figures, their totals, and the way back to the rows."""

from decimal import Decimal

import pytest

from rowsift.errors import RowsiftError
from rowsift.session import View
from rowsift.session.filters import Condition
from rowsift.session.pivot import Figure, Grouping, Pivot, PivotRows, possible_figures, possible_groupings
from rowsift.session.view import where_clause
from tests.support import open_session, write

TABLE = """Shop Name,at,clock,open,weight,price
it's,2026-01-31T23:30:00,08:00,true,0.1,0.01
Total,2026-02-01T00:10:00,09:00,false,1e-7,-0.02
total,,,,,
,2027-02-01T00:10:00,08:00,true,2.5,12345678901234567.89
it's,2026-01-02T00:00:00,09:00,true,0.1,0.02
"""
RULES = """names = "snake_case"
read.keep_footer = true
[columns]
"Shop Name" = {}
at = { type = "datetime" }
clock = { type = "time" }
open = { type = "boolean" }
weight = { type = "float" }
price = { type = "decimal" }
"""


def loaded(table=TABLE, rules=RULES):
    return open_session(write("in.csv", table), rules=rules).evaluate()


def test_every_count_leads_to_as_many_rows():
    result = loaded()
    rows = PivotRows(result, [])
    for grouping in possible_groupings(result)[1:]:
        table = rows.table(Pivot((Grouping("Shop Name"),), across=grouping))
        for position, column in enumerate(table.columns):
            behind = [
                len(View.of(result, "clean").filtered(table.filters_for(row, position))) for row in range(len(table))
            ]
            assert behind == column.values.fill_null(0).to_list(), grouping


def test_sums_and_averages_are_exact():
    result = loaded()
    figures = tuple(possible_figures(result))
    table = PivotRows(result, []).table(Pivot((Grouping("open"),), figures=figures))
    totals = {column.title: column.values[-1] for column in table.columns}
    assert totals["sum of price"] == Decimal("12345678901234567.90")
    assert totals["average of price"] == Decimal("3086419725308641.9750")
    assert totals["distinct Shop Name"] == 3


def test_a_report_leaves_out_no_row_for_being_empty():
    result = loaded()
    pivot = Pivot((Grouping("open"),), Grouping("Shop Name"), (Figure(),))
    report = result.query(pivot.report_sql(result, "clean"))
    assert report.drop("open").sum_horizontal().sum() == 5


def test_a_filter_that_a_query_reads_in_another_way_gives_no_query():
    with pytest.raises(RowsiftError, match="would not pick the same rows"):
        where_clause(loaded(), [Condition("_line > 2")])


def test_too_many_columns_are_refused():
    result = loaded("a,b\n" + "".join(f"x,{number}\n" for number in range(201)), "")
    with pytest.raises(RowsiftError, match="201 values"):
        PivotRows(result, []).table(Pivot((Grouping("a"),), Grouping("b")))


def test_a_pivot_of_no_rows_is_its_total():
    pivot = Pivot((Grouping("open"),), Grouping("clock"), (Figure(), Figure("average", "price")))
    table = PivotRows(loaded(), [Condition("price = 7")]).table(pivot)
    assert table.with_totals().frame.rows() == [("Total", 0, None)]
    assert table.columns[0].fractions(0, 1) == [0]
