"""The steps in combination, across the edges of blocks, and with hand edits."""

from pathlib import Path

import pytest

import rowsift
from rowsift import RowsiftError
from rowsift.pipeline.export import Export
from rowsift.profile.edits import save_edits
from rowsift.session import hand_edits
from rowsift.sources import limits, open_sources
from rowsift.steps import Step, in_pieces, pieces
from tests.steps.support import cleaned, with_steps
from tests.support import SAMPLES, open_session, profile, read_csv, write

SECTIONS = '{ do = "sections", into = "region" }'
SPLIT = '{ do = "split_rows", column = "owners", on = "|" }'
UNPIVOT = '{ do = "unpivot", keep = ["region", "item", "owners"], names_to = "month" }'
TRANSPOSE = '{ do = "transpose" }'
HEADER = "item,owners,Jan,Feb\n"
REPORT = f"{HEADER}North,,,\nPen,Ann|Bo,1,2\nSouth,,,\nPad,Cy,,4\n"


def long_report():
    """Has sections of several sizes, with subtotals, broken lines, and records that have only their number."""
    report = [HEADER]
    for section in range(40):
        name = f"Area {chr(65 + section % 26)}{'x' * (section // 26)}"
        count = section % 7 + 2
        report.append(f"{name},,,\n" if section % 2 else f"{name}\n")
        report += [f"P-{section}{number},Ann|Bo,{number + 1},7\n" for number in range(count)]
        if section % 5 == 0:
            report.append(f"P-{section}9,,,\nP-{section}8,Cy,1,2,3\n")
        if section % 3 == 0:
            report.append(f"Total for {name},,{count * (count + 1) // 2},{count * 7}\nExtra,Di,1,\n")
    return "".join([*report, "Last,,,\n"])


def outputs(rules):
    Path("out.csv").unlink(missing_ok=True)
    summary = rowsift.run("in.csv", rules, "out.csv", rejects="bad.csv")
    return Path("out.csv").read_bytes(), Path("bad.csv").read_bytes(), summary.counts


@pytest.mark.parametrize("steps", [(SECTIONS, SPLIT, UNPIVOT), (TRANSPOSE,)], ids=["streamed", "transposed"])
def test_any_block_size_gives_the_same_bytes(steps, monkeypatch):
    write("in.csv", long_report())
    rules = profile(with_steps(*steps))
    whole = outputs(rules)
    monkeypatch.setattr(limits, "FIRST_BLOCK_BYTES", 400)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 400)
    monkeypatch.setattr(pieces, "MOST_ROWS_MADE", 30)
    assert outputs(rules) == whole


@pytest.mark.parametrize("column", ["tags", "Tags"])
def test_long_lists_make_short_pieces(monkeypatch, column):
    monkeypatch.setattr(pieces, "MOST_ROWS_MADE", 20)
    [source] = open_sources([write("in.csv", "n,tags\n" + "1,a|b|c|d|e\n" * 10)], {})
    [block] = source.blocks()
    found = in_pieces(block, [Step("split_rows", {"column": column, "on": "|"})])
    assert [piece.height for piece in found] == [4, 4, 2]


def test_the_pieces_of_a_block_hold_all_of_it(monkeypatch):
    monkeypatch.setattr(pieces, "MOST_ROWS_MADE", 200)
    [source] = open_sources([write("in.csv", "Stock\n\n" + long_report())], {})
    [block] = source.blocks()
    found = list(in_pieces(block, [Step("unpivot")]))
    assert max(piece.height for piece in found) == 50
    assert [line for piece in found for line in piece.lines] == block.lines.to_list()
    assert [line for piece in found for line in piece.lines.filter(piece.is_broken)] == list(
        block.lines.filter(block.is_broken)
    )
    assert tuple(line for piece in found for line in piece.skipped) == block.skipped
    assert sum(piece.skipped_lines for piece in found) == block.skipped_lines


@pytest.mark.parametrize(
    ("steps", "names"),
    [((SECTIONS, SPLIT, UNPIVOT), ["region", "item", "owners", "month", "value"]), ((TRANSPOSE,), ["item"])],
)
def test_a_file_with_only_a_header(steps, names):
    clean = cleaned(HEADER, *steps).clean
    assert clean.columns == names
    assert clean.is_empty()


@pytest.fixture
def session():
    """Its rows are Ann's Jan and Feb, Bo's Jan and Feb, and Cy's Feb."""
    return open_session(write("in.csv", REPORT), rules=with_steps(SECTIONS, SPLIT, UNPIVOT))


def column_after(session, document, name):
    """The column after a hand edit, which must also replay to the same bytes."""
    session.change(document, "edit")
    session.export(Export("shown.csv"))
    save_edits(document.edits, "edits.jsonl")
    rowsift.run("in.csv", document.profile, "replayed.csv", edits="edits.jsonl")
    assert Path("replayed.csv").read_bytes() == Path("shown.csv").read_bytes()
    return [row[name] for row in read_csv("shown.csv")]


@pytest.mark.parametrize(
    ("row", "name", "value", "expected"),
    [
        (1, "value", "9", ["1", "9", "1", "9", "4"]),
        (2, "owners", "Di", ["Ann", "Ann", "Di", "Di", "Cy"]),
        (0, "item", "Nib", ["Nib", "Nib", "Nib", "Nib", "Pad"]),
        (0, "value", None, ["2", "2", "4"]),
    ],
)
def test_editing_a_cell_edits_its_source_cell(session, row, name, value, expected):
    assert column_after(session, hand_edits.set_cells(session, [row], name, value), name) == expected


@pytest.mark.parametrize(("name", "origin"), [("month", "the header"), ("region", "a heading")])
def test_a_cell_that_no_record_holds_cannot_be_edited(session, name, origin):
    with pytest.raises(RowsiftError, match=f"comes from {origin}"):
        hand_edits.set_cells(session, [0], name, "x")


def test_dropping_one_part_of_a_record_leaves_the_others(session):
    assert column_after(session, hand_edits.drop(session, [2]), "month") == ["Jan", "Feb", "Feb", "Feb"]


@pytest.mark.parametrize("name", ["net", "Total"])
def test_a_transposed_row_is_edited_and_dropped(name):
    text = "id,a,b,c\nnet,31,45,22\nfee,10,20,30\ntax,1,2,3\nTotal,42,67,55\n"
    session = open_session(write("in.csv", text), rules=with_steps(TRANSPOSE))
    assert column_after(session, hand_edits.set_cells(session, [1], name, "99"), name)[1] == "99"
    assert column_after(session, hand_edits.drop(session, [0]), "id") == ["b", "c"]


def test_the_budget_sample_reads_every_sheet():
    result = rowsift.clean(SAMPLES / "budget/budget.xlsx", SAMPLES / "budget/budget.toml")
    assert result.clean.row(0) == ("Sales", "Salaries", "Jan", 18500)
    assert result.clean["department"].unique(maintain_order=True).to_list() == ["Sales", "Warehouse", "IT"]
    assert result.rejected.select("Account", "month", "amount").rows() == [("Repairs", "Oct", "ask Bo")]


@pytest.mark.parametrize(("name", "rows"), [("papers", 8), ("stock", 5), ("vans", 3)])
def test_the_report_samples_have_the_steps_that_are_proposed(name, rows):
    source = SAMPLES / f"reports/{name}.csv"
    saved = rowsift.parse_profile((SAMPLES / f"reports/{name}.toml").read_text("utf-8"))
    assert rowsift.suggest_profile(source, reshape=True).steps == saved.steps
    assert rowsift.clean(source, saved).clean.height == rows
