"""Small sources are evaluated together, and each comes out as it would alone."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rowsift
from rowsift import RowsiftError
from rowsift.jobs import replay
from rowsift.pipeline.runner import Pass
from tests.support import read_csv, write

AMOUNTS = [
    ["1.50", "12", "x"],
    ["1,50", "7"],
    ["1.234", "2,345", "3.5"],
    ["1.234"],
    ["5%", "6"],
    ["$1.50", "2,5 €", ""],
]
DATES = [
    ["2026-01-31", "never"],
    ["31/01/2026", "02/03/2026"],
    ["01/31/2026", "02/03/2026"],
    ["02/03/2026"],
    ["31.01.26", "13.05.48"],
    ["2026-01-02 00:00", "2026-01-02 11:30"],
]
AMOUNT_RULES = ["", "decimal_mark = ','", "decimal_mark_by_default = '.'", "scale = 2", "min = 2"]
DATE_RULES = ["", "day_first = true", "day_first_by_default = false", "first_year = 1950"]
OTHER_RULES = [
    "",
    "[columns.id]\nunique = true",
    "[[keys]]\ncolumns = ['id']\nkeep = 'last'",
    "[columns.id]\nfill_down = true",
    "[columns.file]\nderive = '_source'",
    "[columns.copy]\nderive = 'other'\ntype = 'date'",
    "[columns.other]\ntype = 'date'",
    "[columns.other]\ntype = 'decimal'",
]


@st.composite
def folders(draw):
    """The lines of some files, most of which are spelled in the same way."""
    styles = st.tuples(st.sampled_from(AMOUNTS), st.sampled_from(DATES), st.sampled_from(AMOUNTS + DATES))
    usual = draw(styles)
    files = []
    for _ in range(draw(st.integers(2, 4))):
        style = draw(st.one_of(st.just(usual), st.just(usual), styles))
        cells = st.tuples(st.sampled_from(["1", "2", "3", "4", ""]), *map(st.sampled_from, style))
        files.append(
            draw(st.lists(st.one_of(*[cells.map(";".join)] * 4, st.just("9;1;2;3;4")), min_size=1, max_size=4))
        )
    return files


@st.composite
def profiles(draw):
    amount_type = draw(st.sampled_from(["decimal", "money", "float"]))
    date_type = draw(st.sampled_from(["date", "datetime"]))
    amount_rule = "" if amount_type == "float" else draw(st.sampled_from(AMOUNT_RULES))
    return f"""version = 1
        read = {{ delimiter = ";", header_line = 1 }}
        [columns.amount]\ntype = "{amount_type}"\n{amount_rule}
        [columns.day]\ntype = "{date_type}"\n{draw(st.sampled_from(DATE_RULES))}
        {draw(st.sampled_from(OTHER_RULES))}"""


def write_files(files):
    return [write(f"{n}.csv", "\n".join(["id;amount;day;other", *lines, ""])) for n, lines in enumerate(files)]


def everything_written(sources, profile):
    outputs = [Path(name) for name in ("out.jsonl", "rejects.csv", "log.csv")]
    for path in outputs:
        path.unlink(missing_ok=True)
    summary = rowsift.run(sources, profile, "out.jsonl", rejects="rejects.csv", log="log.csv")
    return summary.as_json(), *(path.read_text(encoding="utf-8") for path in outputs)


@pytest.fixture
def blocks_evaluated(monkeypatch):
    """The number of sources in each block of each pass."""
    sizes = []
    evaluate = Pass.evaluate_next_block

    def counting(self, block):
        sizes.append(len(block.sources))
        return evaluate(self, block)

    monkeypatch.setattr(Pass, "evaluate_next_block", counting)
    return sizes


@settings(max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(folders(), profiles())
def test_joined_equals_one_by_one(files, rules):
    sources = write_files(files)
    profile = write("rules.toml", rules)
    joined = everything_written(sources, profile)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replay, "allows_joining", lambda plan: False)
        assert joined == everything_written(sources, profile)


def days_read(*days_by_file):
    sources = write_files([[f"1;2;{day};" for day in days] for days in days_by_file])
    rowsift.run(sources, write("rules.toml", "version = 1\ncolumns.day.type = 'date'"), "out.csv")
    return [row["day"] for row in read_csv("out.csv")]


def test_files_with_the_same_day_order_are_one_block(blocks_evaluated):
    assert days_read(["31/01/2026", "02/03/2026"], ["13/01/2026"]) == ["2026-01-31", "2026-03-02", "2026-01-13"]
    assert blocks_evaluated == [2]


def test_a_file_does_not_take_its_neighbours_day_order(blocks_evaluated):
    assert days_read(["31/01/2026", "30/01/2026"], ["02/03/2026"]) == ["2026-01-31", "2026-01-30"]
    assert [row["_source"] for row in read_csv("out.rejects.csv")] == ["1.csv"]
    assert blocks_evaluated == [2, 1, 1]


def test_a_value_that_cannot_be_written_is_blamed_on_its_own_file():
    sources = write_files([["1;2;;a"], ["2;2;;b", f"3;2;;{'c' * 40_000}"]])
    with pytest.raises(RowsiftError, match=r"1\.csv line 3"):
        rowsift.run(sources, None, "out.xlsx", as_text=True)
