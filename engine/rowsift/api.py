"""The Python interface. Everything that can go wrong with a file or a profile raises RowsiftError."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Protocol, TypedDict, Unpack

import polars as pl

from rowsift.compare import Comparison
from rowsift.errors import UsageError
from rowsift.jobs import suggest
from rowsift.jobs.diff import diff_jobs
from rowsift.jobs.query import ask
from rowsift.jobs.replay import replay
from rowsift.pipeline.export import Export
from rowsift.pipeline.summary import LimitError, Summary
from rowsift.pipeline.tables import Tables
from rowsift.profile import Profile
from rowsift.run_options import GivenSource, RunOptions
from rowsift.session import Session
from rowsift.sources.frames import frame_source, is_frame
from rowsift.sources.frames.source import polars_errors
from rowsift.untouched import with_untouched_columns
from rowsift.wording import quoted


class ArrowStream(Protocol):
    """A pandas frame, an Arrow table, or another table that Arrow can read."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


OneSource = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | ArrowStream | IO[bytes] | IO[str]
Sources = OneSource | Iterable[OneSource]
AnyProfile = Profile | str | Path | None


class CommonOptions(TypedDict, total=False):
    """The options of both `rowsift run` and `rowsift query`, by the same names. `read` holds the read options."""

    as_text: bool
    edits: str | Path | None
    corrections: str | Path | None
    read: Mapping[str, Any] | None
    with_files: Mapping[str, str | Path]
    today: date | str


class LimitOptions(TypedDict, total=False):
    max_rejected: int | str
    allow_drift: bool


class ExportOptions(LimitOptions, total=False):
    """The options of `rowsift run` that say what to write, by the same names."""

    rejects: str | Path
    log: str | Path
    reports: str | Path
    workbook: str | Path
    table: str
    if_exists: str
    verbatim: bool


class QueryOptions(CommonOptions, LimitOptions, total=False):
    pass


class AllOptions(CommonOptions, ExportOptions, total=False):
    pass


class Cleaned:
    """A table in memory, with its rules applied."""

    def __init__(self, session: Session, *, is_suggested: bool = False, allow_drift: bool = False) -> None:
        self._session = session
        self._is_suggested = is_suggested
        self._allow_drift = allow_drift
        self._result = session.load()
        self._result.plan.drift.check()
        has_drifted = any(problem.is_drift and problem.outcome == "stop" for problem in self._result.table_problems)
        if has_drifted and not allow_drift:
            raise LimitError(self.summary)

    @cached_property
    def _tables(self) -> Tables:
        return self._result.tables()

    @cached_property
    def clean(self) -> pl.DataFrame:
        """The clean rows, typed. A frame's column that no rule touches is as it was."""
        return with_untouched_columns(self._tables.clean, self._result, is_suggested=self._is_suggested)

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
        return self._session.export(Export(allow_drift=self._allow_drift))

    def query(self, sql: str) -> pl.DataFrame:
        """Run a SELECT over the tables clean and rejected."""
        return self._result.query(sql)

    def export(self, output: str | Path | None = None, **options: Unpack[ExportOptions]) -> Summary:
        """Write the same bytes as `rowsift run`. A limit that is passed raises LimitError."""
        _refuse_unknown(options, ExportOptions)
        export = _export(output, {"allow_drift": self._allow_drift, **options})
        return _within_limits(self._session.export(export))


def clean(
    sources: Sources, profile: AnyProfile = None, *, allow_drift: bool = False, **options: Unpack[CommonOptions]
) -> Cleaned:
    """Load the sources into memory and apply a profile, by default the suggested one. Drift raises LimitError."""
    _refuse_unknown(options, CommonOptions)
    run_options = _run_options(profile, options)
    session = run_options.session(_given_sources(sources, collect=True))
    return Cleaned(session, is_suggested=run_options.suggests_profile, allow_drift=allow_drift)


def run(
    sources: Sources, profile: AnyProfile = None, output: str | Path | None = None, **options: Unpack[AllOptions]
) -> Summary:
    """Stream the sources to the output in bounded memory, as `rowsift run` does. A passed limit raises LimitError."""
    _refuse_unknown(options, AllOptions)
    export = _export(output, options)
    return _within_limits(replay(_run_options(profile, options).job(_given_sources(sources), export)).summary)


def query(sources: Sources, sql: str, profile: AnyProfile = None, **options: Unpack[QueryOptions]) -> pl.DataFrame:
    """Run a SELECT over the tables clean and rejected, as `rowsift query` does. A passed limit raises LimitError."""
    _refuse_unknown(options, QueryOptions)
    limits = _export(None, options)
    answer, summary = ask(_run_options(profile, options).job(_given_sources(sources), limits), sql)
    _within_limits(summary)
    return answer


def diff(
    old: Sources,
    new: Sources,
    profile: AnyProfile = None,
    *,
    key: str | Sequence[str] = (),
    **options: Unpack[CommonOptions],
) -> Comparison:
    """Compare two exports' cleaned values by a key, by default the profile's, as `rowsift diff` does."""
    _refuse_unknown(options, CommonOptions)
    old_job, new_job = _run_options(profile, options).jobs_to_compare(_given_sources(old), _given_sources(new))
    return diff_jobs(old_job, new_job, [key] if isinstance(key, str) else key)


def suggest_profile(sources: Sources, *, reshape: bool = False, read: Mapping[str, Any] | None = None) -> Profile:
    """The profile that `rowsift suggest` prints."""
    return suggest.suggest_profile(_run_options(None, {"read": read}).job(_given_sources(sources)), reshape=reshape)


def _within_limits(summary: Summary) -> Summary:
    if summary.limit_passed:
        raise LimitError(summary)
    return summary


# Options


def _refuse_unknown(options: Mapping[str, object], known: type) -> None:
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}")


def _fields_given(options: Mapping[str, Any], of: type) -> dict[str, Any]:
    """The options that are fields of a dataclass, and not None."""
    return {field.name: options[field.name] for field in fields(of) if options.get(field.name) is not None}


def _run_options(profile: AnyProfile, options: Mapping[str, Any]) -> RunOptions:
    given = _fields_given(options, RunOptions)
    if "today" in given:
        given["today"] = _day(given["today"])
    return RunOptions(profile, **given)


def _day(today: date | str) -> date:
    """The day of a date, a datetime, or either in ISO form."""
    try:
        return datetime.fromisoformat(str(today)).date()
    except ValueError:
        raise UsageError(f"today cannot be {quoted(str(today))}", "Give a date, or write it like 2026-01-31.") from None


def _export(output: str | Path | None, options: Mapping[str, Any]) -> Export:
    """An export holds its options as the command line gives them: as flags, or as text."""
    given = _fields_given({"output": output, **options}, Export)
    for name, value in given.items():
        if not isinstance(value, bool):
            given[name] = str(value)
    return Export(**given)


# Sources


def _given_sources(sources: Any, *, collect: bool = False) -> list[GivenSource]:
    """With `collect`, lazy frames are computed now, so that every later look at them sees the same rows."""
    listed = sources if _is_several(sources) else [sources]
    return [_given_source(source, collect) for source in listed]


def _is_several(sources: object) -> bool:
    # Going through a table or a dict would give its columns' names, and a file its lines. None of those are paths.
    is_data = is_frame(sources) or hasattr(sources, "read") or hasattr(sources, "columns")
    return isinstance(sources, Iterable) and not is_data and not isinstance(sources, str | bytes | Mapping)


def _given_source(source: Any, collect: bool) -> GivenSource:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    if collect and isinstance(source, pl.LazyFrame):
        with polars_errors("frame"):
            source = source.collect()
    if is_frame(source):
        return frame_source(source)
    if hasattr(source, "read"):
        file: IO[Any] = source
        return file
    raise UsageError(
        f"A source cannot be of the type {type(source).__name__}",
        "Give a path, a URL, an open file, or a Polars, pandas or Arrow table.",
    )
