"""JSON whose keys are many, and each in few records."""

import json

import polars as pl

import rowsift
from rowsift.pipeline.runner import Runner
from rowsift.sources import limits
from tests.support import write


def test_keys_that_come_late_need_no_second_pass_and_lose_no_value(monkeypatch):
    passes = []
    accepts = Runner.accepts
    monkeypatch.setattr(Runner, "accepts", lambda self, finished: passes.append(finished) or accepts(self, finished))
    monkeypatch.setattr(limits, "FIRST_BLOCK_BYTES", 4_000)
    records = [{"note": "plain"}] * 1_000 + [{"late": " spaced "}, {"later": 'a "quote"'}]
    rowsift.run(write("sparse.jsonl", "\n".join(map(json.dumps, records))), None, "out.jsonl")
    clean = pl.read_ndjson("out.jsonl", infer_schema_length=None)
    assert clean["late"].drop_nulls().to_list() == ["spaced"]
    assert clean["later"].drop_nulls().to_list() == ['a "quote"']
    assert len(passes) == 1
