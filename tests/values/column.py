"""Reading one column of values under one set of rules."""

import json
from dataclasses import dataclass
from pathlib import Path

import rowsift
from tests.support import profile, read_jsonl, write_csv


@dataclass(frozen=True)
class Reasons:
    """What a value gives in place of a result when its row is rejected."""

    text: str


@dataclass(frozen=True, eq=False)
class Rejected:
    """Equal to any reasons that contain these words."""

    words: str

    def __eq__(self, other):
        return isinstance(other, Reasons) and self.words in other.text


NO = Rejected("")


def read(rules, values, delimiter=",", name="v"):
    """Each value exactly as the output spells it, or its reasons."""
    keys = [f"r{row}" for row in range(len(values))]
    write_csv("in.csv", [("k", name), *zip(keys, values, strict=True)], delimiter)
    options = {"delimiter": delimiter, "header_line": 1, "keep_footer": True}
    rowsift.run("in.csv", profile(f"columns.{name} = {{ {rules} }}"), "out.jsonl", rejects="bad.jsonl", read=options)

    results = {row["k"]: Reasons(row["_reasons"]) for row in read_jsonl("bad.jsonl")}
    output = Path("out.jsonl")
    for line in output.read_text("utf-8").split("\n")[:-1]:
        row = json.loads(line, parse_float=str, parse_int=str)
        results[row["k"]] = row[name]
    output.unlink()
    return [results[key] for key in keys]


def check(rules, expected, delimiter=",", name="v"):
    """Assert that each key of `expected` is read as its value, when they all stand in one column."""
    results = dict(zip(expected, read(rules, list(expected), delimiter, name), strict=True))
    wrong = {value: result for value, result in results.items() if expected[value] != result}
    assert not wrong, wrong


def all_as(result, *values):
    """The expectation that each of these values gives the same result."""
    return dict.fromkeys(values, result)
