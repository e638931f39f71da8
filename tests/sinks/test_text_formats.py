import json

import polars as pl
import pytest

from rowsift.sinks import Destination, open_sink
from tests.sinks.support import DECIMAL, INTEGER, TEXT, column, export, table


def test_json_keeps_each_spelling(tmp_path):
    rows = table(
        column("price", ["1.5", "20.00", "0.125"], DECIMAL),
        column("at", ["2026-07-16T08:00:00+02:00", None, None], pl.Datetime("us", "UTC")),
        column("tags", ["[0.10]", None, None], TEXT, is_json=True),
    )
    export(tmp_path / "out.jsonl", rows)
    assert (tmp_path / "out.jsonl").read_text().splitlines() == [
        '{"price":1.5,"at":"2026-07-16T08:00:00+02:00","tags":[0.10]}',
        '{"price":20.00,"at":null,"tags":null}',
        '{"price":0.125,"at":null,"tags":null}',
    ]


@pytest.mark.parametrize("numbers", [[], [1], [1, 2, 3]])
def test_json_is_indented(tmp_path, numbers):
    export(tmp_path / "out.json", table(column("a", numbers, INTEGER), column("b", numbers, INTEGER)), size=2)
    assert (tmp_path / "out.json").read_text() == json.dumps([{"a": n, "b": n} for n in numbers], indent=2) + "\n"


def test_standard_output_gets_all_or_nothing(capfd):
    rows = table(column("a", [1, 2]))
    with open_sink(Destination("-"), rows.output_schema) as sink:
        sink.write(next(rows.batches()))
        sink.finish()
    assert capfd.readouterr().out == ""
    export("-", rows, size=1)
    assert capfd.readouterr().out == '{"a":1}\n{"a":2}\n'


def test_a_closed_pipe_is_left_to_the_caller(monkeypatch):
    def closed(*_):
        raise BrokenPipeError

    monkeypatch.setattr("shutil.copyfileobj", closed)
    with pytest.raises(BrokenPipeError):
        export("-", table(column("a", [1])))


@pytest.mark.parametrize("text", ["=1+1", " =1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", "+HYPERLINK (A1)"])
def test_formulas_get_an_apostrophe(tmp_path, text):
    path = tmp_path / "out.csv"
    rows = table(column(text, [text]))
    assert export(path, rows)[0].startswith("2 cells")
    assert path.read_text() == f"'{text}\n'{text}\n"
    assert export(path, rows, verbatim=True) == []
    assert path.read_text() == f"{text}\n{text}\n"


@pytest.mark.parametrize("text", ["-5", "+44 20 7946", "+1 (555) 010-0199", "@ada", "a=b", "- item"])
def test_harmless_text_is_left_alone(tmp_path, text):
    assert export(tmp_path / "out.csv", table(column("a", [text]))) == []


def test_a_lone_null_is_not_a_blank_line(tmp_path):
    export(tmp_path / "out.csv", table(column("a", [None, "x\ry"])))
    assert (tmp_path / "out.csv").read_bytes() == b'a\n""\n"x\ry"\n'
