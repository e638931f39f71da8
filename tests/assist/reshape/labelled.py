"""Reads the labelled tables, and says a proposal in the words of their labels."""

import re
from dataclasses import dataclass
from pathlib import Path

from rowsift.assist.reshape import propose_reshapes
from rowsift.pipeline.placing import apply_steps
from rowsift.sources import open_sources
from tests.support import write


@dataclass
class LabelledTable:
    name: str
    answer: str
    text: str


def labelled_tables(file_name):
    text = (Path(__file__).parent / file_name).read_text("utf-8")
    found = re.findall(r"(?ms)^== (.+?): ([^\n]+)\n(.*?)(?=^== |\Z)", text)
    return [LabelledTable(*parts) for parts in found]


def first_block(text):
    [source] = open_sources([write("table.csv", text)], {})
    return next(source.blocks())


def first_guess(text):
    block = first_block(text)
    proposals = propose_reshapes(block)
    if not proposals:
        return "none"
    answers = []
    for step in proposals[0].steps:
        answers.append(_in_words(step, block))
        block = apply_steps([step], block).block
    return " + ".join(answers)


def _in_words(step, block):
    if step.do == "split_rows":
        return f"split {step.settings['column']} {step.settings['on']}"
    if step.do != "unpivot":
        return step.do
    left_alone = {*step.settings.get("keep", ()), *step.settings.get("drop", ())}
    unpivoted = [name for name in block.names if name not in left_alone]
    return f"unpivot {unpivoted[0]}..{unpivoted[-1]}"
