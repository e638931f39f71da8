"""Answering a query over sources of any size, keeping only the columns that it touches."""

from contextlib import suppress
from functools import partial

import polars as pl

from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError, UsageError
from rowsift.jobs.replay import Job, replay
from rowsift.names import is_nested
from rowsift.pipeline.inputs import open_inputs
from rowsift.pipeline.plan import Overrides
from rowsift.pipeline.summary import Summary
from rowsift.pipeline.tables import Tables
from rowsift.profile import Profile
from rowsift.profile.store import lookup_path
from rowsift.queries import check_query, columns_used
from rowsift.structs import replace
from rowsift.wording import counted, printable


def ask(job: Job, sql: str, on_progress: OnProgress | None = None) -> tuple[pl.DataFrame, Summary]:
    """Return the answer to a query, and the summary of the rows that it was asked of."""
    check_query(sql)
    others = other_tables(sql, job.profile, job.overrides)
    replayed = replay(replace(job, tables=partial(Tables, [sql])), on_progress)
    summary = replayed.summary
    assert replayed.tables, "the job asked for them"
    may_have_skipped_keys = job.may_skip_columns and any(source.is_keyed for source in summary.sources)
    if not may_have_skipped_keys:
        return replayed.tables.query(sql, other_tables=others), summary

    # A nested key that was skipped may settle an open question, and the query may name a key that comes late.
    has_nested_keys = any(is_nested(name) for header in job.inputs.headers for name in header.names)
    if not (summary.profile.questions and has_nested_keys):
        with suppress(RowsiftError):
            return replayed.tables.query(sql, other_tables=others), summary
    return ask(replace(job, may_skip_columns=False), sql, on_progress)


def other_tables(sql: str, profile: Profile, overrides: Overrides) -> dict[str, pl.DataFrame]:
    """Return the tables besides clean and rejected that a query names: those given for this run, and the lookups'."""
    lookups = {lookup.name: lookup for lookup in profile.lookups}
    tables = {}
    for name in dict.fromkeys([*overrides.tables, *lookups]):
        if name.lower() in ("clean", "rejected"):
            raise UsageError(f"Another table cannot be called {name}", "Choose another name for it.")
        is_named_in_query = bool(columns_used(sql, name, ["any column"]))
        if is_named_in_query:
            tables[name] = _typed_table(overrides.tables.get(name) or str(lookup_path(profile, lookups[name].file)))
    return tables


def _typed_table(file: str) -> pl.DataFrame:
    """Read a file with its suggested types. No row may be left out, since a join would silently miss it."""
    profile = Profile(drop_lines=("total", "footnote"))
    replayed = replay(Job(open_inputs([file], profile), profile, suggest=True, tables=Tables))
    summary = replayed.summary
    if summary.counts.rejected:
        first = summary.samples[summary.problems[0].cause]
        raise RowsiftError(
            f"{printable(file)} has {counted(summary.counts.rejected, 'row')} that cannot be read, "
            f"such as line {first.line}: {printable(first.reason)}",
            "Correct the file, or clean it with rowsift run first.",
        )
    assert replayed.tables, "the job asked for them"
    return replayed.tables.clean
