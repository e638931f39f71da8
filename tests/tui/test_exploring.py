"""Filtering, pivoting and reworking columns, each judged by the file that comes out."""

import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

from rowsift.profile.edits import Edits, save_edits
from rowsift_widgets.text import text_of
from tests import support
from tests.support import write
from tests.tui.driving import SMALL, orders, workbench

SALES = """day,region,item,amount
2026-01-05,North,pen,0.10
2026-01-20,New York,ink,0.20
2026-02-01,North,ink,4.00
2026-04-11,South,pen,0.10
2026-04-12,,pad,2.25
"""
SALES_RULES = """version = 1
[columns]
day = { type = "date" }
region = {}
item = {}
amount = { type = "decimal" }
"""


def sales(**options):
    return workbench(write("sales.csv", SALES), profile=write("sales.toml", SALES_RULES), **options)


def lines_of(path):
    return Path(path).read_text().splitlines()


def column_of(path, position):
    return [line.split(",")[position] for line in lines_of(path)[1:]]


def command_shown(user):
    return shlex.split(text_of(user.app.screen.status.lines[-1]))


def assert_repeats(command):
    """Run the command, which writes over the export, and expect the same bytes."""
    output = Path(command[command.index("-o") + 1])
    exported = output.read_bytes()
    output.unlink()
    support.command(*command[1:])
    assert output.read_bytes() == exported


async def test_filtered_and_sorted_rows_are_exported_and_the_command_repeats_it():
    async with sales(size=SMALL) as user:
        await user.press("2 right F", "north", "space")
        await user.press(text="new york", then="space enter right right ] X")
        assert "3 clean rows where region is one of" in await user.screen()
        command = command_shown(user)
        await user.press("enter")
    assert column_of("sales.shown.csv", 3) == ["4.00", "0.20", "0.10"]
    assert_repeats(command)


async def test_a_selection_is_edited_and_exported_and_the_format_is_remembered():
    async with sales() as user:
        await user.press("2 right s s e", "West", "enter g s X")
        assert "No command repeats it" in await user.screen()
        await user.press(text="some.tsv", then="enter")
    assert lines_of("some.tsv")[1:] == ["2026-01-05\tWest\tpen\t0.10"]
    async with orders() as user:
        await user.press("2 X enter")
    assert len(lines_of("orders.shown.tsv")) == 4


async def test_no_export_replaces_a_file_that_was_read():
    save_edits(Edits(), "edits.jsonl")
    saved = Path("edits.jsonl").read_bytes()
    async with orders(edits="edits.jsonl") as user:
        for name in ("edits.jsonl", "orders.csv"):
            await user.press("X", name, "enter")
            assert "which this job reads" in text_of(user.app.screen.status.lines[-1])
            await user.press("escape")
    assert Path("edits.jsonl").read_bytes() == saved


async def test_counts_summaries_and_answers_are_exported():
    async with sales() as user:
        await user.press("2 right right F ctrl+x enter escape right I x enter escape Q")
        await user.press(text="SELECT 1 AS n FROM clean", then="ctrl+x")
        await user.press(text="answer.db", then="enter ctrl+x")
        await user.press(text="answer.db", then="enter down enter")
    assert lines_of("sales.counts.csv") == ["item,count", "ink,2", "pen,2", "pad,1"]
    assert "sum,6.65" in lines_of("sales.summary.csv")
    with closing(sqlite3.connect("answer.db")) as database:
        assert database.execute("SELECT sum(n) FROM sales_answer").fetchone() == (10,)


async def test_filters_stack_are_removed_one_by_one_and_become_a_rule():
    async with sales() as user:
        await user.press("2 right W right W right")
        await user.command("between")
        await user.press(text="1", then="enter")
        assert len(user.panes.view) == 1
        await user.press("V down delete escape")
        assert [each.description for each in user.controller.options.filters] == [
            'region is not "North"',
            "amount is from 1",
        ]
        await user.command("keep rows")
        await user.press("enter x", "out.csv", "enter")
        assert user.counts == (1, 0, 4)
    assert column_of("out.csv", 2) == ["pad"]


async def test_a_pivot_follows_the_filters_is_exported_and_leads_to_its_rows():
    async with sales(size=SMALL) as user:
        await user.press("2 right right F", "pad", "ctrl+d p r")
        await user.press(text="quarter", then="enter c")
        await user.press(text="region", then="enter v")
        await user.press(text="sum amount", then="enter x enter x")
        await user.press(text="plain.csv", then="tab right")
        command = command_shown(user)
        await user.press("enter ctrl+s", "quarters", "enter right right right enter")
        assert [user.panes.view.id_at(position) for position in range(len(user.panes.view))] == [0, 2]
        assert user.profile.reports["quarters"] in command
    assert lines_of("sales.pivot.csv") == [
        "day by quarter,New York,North,South,Total",
        "2026-Q1,0.20,4.10,,4.30",
        "2026-Q2,,,0.10,0.10",
        "Total,0.20,4.10,0.10,4.40",
    ]
    assert_repeats(command)


async def test_columns_are_moved_and_left_out_as_one_step():
    async with sales(size=SMALL) as user:
        await user.press("2 K space down space", "amo", "ctrl+t enter x")
        await user.press(text="out.csv", then="enter")
        assert user.profile.order == ("amount",)
        await user.press("u")
        assert len(user.panes.result.plan.titles) == 4
    assert lines_of("out.csv")[:2] == ["amount,item", "0.10,pen"]


async def test_a_column_is_changed_in_the_rows_that_pass_the_filter():
    async with sales(size=SMALL) as user:
        await user.press("2 right w right right t", "multiply", "enter")
        await user.press(text="10")
        assert "4.00  →  40.00" in await user.screen()
        await user.press("enter escape left t", "upper", "enter tab r tab")
        await user.press(text="north", then="enter x")
        await user.press(text="out.csv", then="enter")
    assert column_of("out.csv", 3) == ["1.00", "0.20", "40.00", "0.10", "2.25"]
    assert column_of("out.csv", 2) == ["PEN", "ink", "INK", "pen", "pad"]


async def test_renaming_to_another_column_combines_them():
    first = write("a.csv", "id,town,old town\n1,Oslo,\n2,,Bergen\n")
    second = write("b.csv", "id,city\n3,Bodø\n")
    async with workbench(first, second, as_text=True) as user:
        await user.press("2 end ^", "town", "enter enter end ^")
        await user.press(text="town", then="enter enter x")
        await user.press(text="out.csv", then="enter")
    assert lines_of("out.csv") == ["id,town", "1,Oslo", "2,Bergen", "3,Bodø"]


async def test_the_rows_are_chosen_by_typing_a_columns_name_and_only_they_count():
    source = write("sales.csv", "state,status,amount\nOhio,open,$12.50\nIowa,paid,$20.25\nUtah,paid,$7.10\n")
    async with workbench(source) as user:
        await user.press("2 end t enter", "0.9", "tab")
        await user.press(text="statu", then="tab")
        await user.press(text="open")
        assert "Changes 1 cell." in await user.screen()
