"""Answering a query over sources of any size, keeping only the columns that it touches."""

from dataclasses import replace
from functools import partial

import polars as pl

from rowsift.batches import whole
from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError
from rowsift.evaluation.inputs import Inputs, Narrowed
from rowsift.job.replay import Job, replay
from rowsift.job.summary import Summary
from rowsift.job.tables import Tables
from rowsift.names import is_nested
from rowsift.sinks import Destination, open_sink
from rowsift.sql import check_query, columns_used

_BATCH_ROWS = 200_000


def ask(job: Job, sql: str, on_progress: OnProgress | None = None) -> tuple[pl.DataFrame, Summary]:
    check_query(sql)
    inputs = _only_what_matters(job, sql)
    summary, tables = replay(replace(job, inputs=inputs, tables=partial(Tables, [sql])), on_progress)
    if inputs is not job.inputs and summary.profile.questions:
        # The columns that were left out may settle how the others are read.
        return ask(replace(job, may_skip_columns=False), sql, on_progress)
    assert tables
    try:
        return tables.query(sql), summary
    except RowsiftError:
        if not job.may_skip_columns or not any(source.is_keyed for source in summary.sources):
            raise
    # The query may name a key that comes late, and so was skipped.
    return ask(replace(job, may_skip_columns=False), sql, on_progress)


def _only_what_matters(job: Job, sql: str) -> Inputs:
    """A suggested profile rejects no row for a nested value, so those that the query does not name need no reading."""
    inputs = job.inputs
    names = list(dict.fromkeys(name for header in inputs.headers for name in header.names))
    is_json = all(source.info.is_keyed for source in inputs.sources)
    if not (job.suggest and job.may_skip_columns and is_json) or job.edits or columns_used(sql, "rejected", names):
        return inputs
    wanted = columns_used(sql, "clean", names) | {name for name in names if not is_nested(name)}
    return inputs if len(wanted) == len(names) else Inputs([Narrowed(source, wanted) for source in inputs.sources])


def write_frame(frame: pl.DataFrame, destination: Destination) -> list[str]:
    """Returns the destination's notes."""
    with open_sink(destination, whole(frame)[0]) as sink:
        for rows in frame.iter_slices(_BATCH_ROWS):
            sink.write(whole(rows)[1])
        sink.commit()
        return sink.notes
