"""Answering a query over sources of any size, keeping only the columns that it touches."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import polars as pl

from rowsift.batches import whole
from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError
from rowsift.expressions import check_query
from rowsift.names import is_nested
from rowsift.pipeline.replay import Job, replay
from rowsift.pipeline.summary import Summary
from rowsift.pipeline.tables import Tables
from rowsift.sinks import Destination, open_sink

_BATCH_ROWS = 200_000


def ask(job: Job, sql: str, on_progress: OnProgress | None = None) -> tuple[pl.DataFrame, Summary]:
    check_query(sql)
    summary, tables = replay(replace(job, tables=partial(Tables, [sql])), on_progress)
    assert tables
    if not (job.may_skip_columns and any(source.is_keyed for source in summary.sources)):
        return tables.query(sql), summary
    # The keys that were skipped may settle how the others are read, and the query may name one that comes late.
    if not (summary.profile.questions and any(is_nested(name) for one in job.inputs.headers for name in one.names)):
        with suppress(RowsiftError):
            return tables.query(sql), summary
    return ask(replace(job, may_skip_columns=False), sql, on_progress)


def write_frame(frame: pl.DataFrame, destination: Destination) -> list[str]:
    """Returns the destination's notes."""
    with open_sink(destination, whole(frame)[0]) as sink:
        for rows in frame.iter_slices(_BATCH_ROWS):
            sink.write(whole(rows)[1])
        sink.commit()
        return sink.notes
