"""The Python interface. Everything that can go wrong with a file or a profile raises RowsiftError."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict, Unpack

import polars as pl

from rowsift.blocks import Source
from rowsift.pipeline.export import Export
from rowsift.pipeline.query import ask
from rowsift.pipeline.replay import replay
from rowsift.pipeline.request import make_job, starting_edits, starting_profile
from rowsift.pipeline.summary import LimitError, Summary
from rowsift.pipeline.tables import Tables
from rowsift.profile import Profile
from rowsift.session import Document, Session
from rowsift.sources import frame_source

OneSource = str | Path | pl.DataFrame | pl.LazyFrame
Sources = OneSource | Sequence[OneSource]
AnyProfile = Profile | str | Path | None


class ExportOptions(TypedDict, total=False):
    """The options of `rowsift run` by the same names."""

    rejects: str | Path
    log: str | Path
    reports: str | Path
    table: str
    if_exists: str
    max_rejected: int | str
    verbatim: bool


class Cleaned:
    """A table in memory, with its rules applied."""

    def __init__(self, session: Session) -> None:
        self._session, self._result = session, session.load()
        self._result.plan.drift.check()

    @cached_property
    def _tables(self) -> Tables:
        return self._result.tables()

    @cached_property
    def clean(self) -> pl.DataFrame:
        """The clean rows, typed."""
        return self._tables.clean

    @cached_property
    def rejected(self) -> pl.DataFrame:
        """The rejected rows: _source, _line, _reasons, _raw, then the cells as they were read."""
        return self._tables.rejected

    @cached_property
    def log(self) -> pl.DataFrame:
        """Each cell that was changed, warned about or rejected, and by which rule."""
        return self._result.log().drop("row")

    @cached_property
    def summary(self) -> Summary:
        """The counts and the problems."""
        return self._session.export(Export())

    def query(self, sql: str) -> pl.DataFrame:
        """Run a SELECT over the tables clean and rejected."""
        return self._result.query(sql)

    def export(self, output: str | Path, **options: Unpack[ExportOptions]) -> Summary:
        """Write the same bytes as `rowsift run`. A limit that is passed raises LimitError."""
        return _within_limits(self._session.export(_export(output, options)))


def clean(
    sources: Sources,
    profile: AnyProfile = None,
    *,
    as_text: bool = False,
    edits: str | Path | None = None,
    read: Mapping[str, Any] | None = None,
) -> Cleaned:
    """Load the sources and apply a profile, by default the suggested one. `read` overrides its [read] options."""
    base, suggest = starting_profile(profile, as_text, read)
    return Cleaned(Session(_named(sources), Document(base, starting_edits(edits)), suggest=suggest))


def run(
    sources: Sources,
    profile: AnyProfile = None,
    output: str | Path | None = None,
    *,
    as_text: bool = False,
    edits: str | Path | None = None,
    read: Mapping[str, Any] | None = None,
    **options: Unpack[ExportOptions],
) -> Summary:
    """Stream the sources to the output in bounded memory, as `rowsift run` does. A passed limit raises LimitError."""
    export = _export(output, options)
    return _within_limits(replay(make_job(_named(sources), profile, as_text, read, edits, export))[0])


def query(
    sources: Sources,
    sql: str,
    profile: AnyProfile = None,
    *,
    as_text: bool = False,
    edits: str | Path | None = None,
    read: Mapping[str, Any] | None = None,
) -> pl.DataFrame:
    """Run a SELECT over the tables clean and rejected, keeping only the columns that it needs in memory."""
    return ask(make_job(_named(sources), profile, as_text, read, edits), sql)[0]


def suggest_profile(sources: Sources, *, read: Mapping[str, Any] | None = None) -> Profile:
    """The profile that `rowsift suggest` prints."""
    return replay(make_job(_named(sources), None, False, read))[0].profile


def _named(sources: Sources) -> list[str | Source]:
    listed = [sources] if isinstance(sources, OneSource) else sources
    return [os.fspath(one) if isinstance(one, str | Path) else frame_source(one) for one in listed]


def _export(output: str | Path | None, options: ExportOptions) -> Export:
    given = {name: value for name, value in {"output": output, **options}.items() if value is not None}
    as_typed: dict[str, Any] = {name: value if isinstance(value, bool) else str(value) for name, value in given.items()}
    return Export(**as_typed)


def _within_limits(summary: Summary) -> Summary:
    if summary.limit_passed:
        raise LimitError(summary)
    return summary
