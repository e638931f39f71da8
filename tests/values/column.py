"""Reading one column of values under one rule."""

import json
from pathlib import Path

import rowsift
from tests.support import profile, read_jsonl, write_csv


class Rejected:
    """Equal to any reasons that contain these words."""

    def __init__(self, words):
        self.words = words

    def __eq__(self, other):
        return isinstance(other, Reasons) and self.words in other.text


class Reasons:
    def __init__(self, text):
        self.text = text

    def __repr__(self):
        return f"Reasons({self.text!r})"


NO = Rejected("")


def read(rules, values, delimiter=","):
    """Each value exactly as the output spells it, or its reasons."""
    write_csv("in.csv", [("k", "v"), *((f"r{at}", value) for at, value in enumerate(values))], delimiter)
    rules = profile(f"columns.v = {{ {rules} }}")
    rowsift.run("in.csv", rules, "out.jsonl", rejects="bad.jsonl", read={"delimiter": delimiter, "header_line": 1})
    lines = Path("out.jsonl").read_text("utf-8").split("\n")[:-1]
    Path("out.jsonl").unlink()
    found = {row["k"]: row["v"] for row in (json.loads(line, parse_float=str, parse_int=str) for line in lines)}
    found |= {row["k"]: Reasons(row["_reasons"]) for row in read_jsonl("bad.jsonl")}
    return [found[f"r{at}"] for at in range(len(values))]


def check(rules, table, delimiter=","):
    results = zip(table, read(rules, list(table), delimiter), strict=True)
    wrong = {value: result for value, result in results if table[value] != result}
    assert not wrong, wrong
