"""Taking checked blocks to an export's destinations, and deciding whether the run must be held."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Self

import polars as pl

from rowsift.batches import Batch, batch_of
from rowsift.blocks import OnProgress
from rowsift.errors import RowsiftError
from rowsift.pipeline.absence import with_absent_cells_marked
from rowsift.pipeline.export import Export, resolve_targets
from rowsift.pipeline.findings import LINE, TableProblem
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.log import LOG_OUTPUT_SCHEMA, LOG_SCHEMA, log_frame
from rowsift.pipeline.outputs import clean_batch, clean_schema, rejects_batch, rejects_schema
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.summary import ExampleCollector, Summary
from rowsift.pipeline.tables import Tables
from rowsift.pipeline.tally import Counts, Tally
from rowsift.pipeline.writing import ExportWriter
from rowsift.profile import Profile
from rowsift.profile.edits import Edits
from rowsift.profile.parsing import error_context
from rowsift.sinks import Destination
from rowsift.structs import replace
from rowsift.threads import alongside
from rowsift.wording import counted, listed

_CONSTRAINTS = ("required", "unique", "min", "max")
_OUTCOMES = {"reject": "Rejected", "drop": "Dropped", "null": "Emptied", "warn": "Kept, with a warning"}


class Delivery:
    """Call `add` with every block, then `commit`. Leaving without a commit changes nothing."""

    def __init__(
        self,
        export: Export,
        inputs: Inputs,
        profile: Profile,
        edits: Edits,
        also_read: tuple[str, ...] = (),
        on_progress: OnProgress | None = None,
    ) -> None:
        """`on_progress` hears from a destination that takes long over one block, as a workbook does."""
        self.tally = Tally()
        self._sampler = ExampleCollector()
        self._export = export
        self._inputs = inputs
        self._edits = edits
        self._targets = resolve_targets(export, profile, inputs.sources[0].info.path, [*inputs.files, *also_read])
        self._writer = ExportWriter(self._targets, on_progress)
        self._report_tables = Tables(list(profile.reports.values())) if self._targets.reports else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.__exit__()

    @property
    def needs_one_dtype(self) -> bool:
        """Whether a column's type matters, and not only its text."""
        return self._writer.needs_one_dtype

    @property
    def loads_database(self) -> bool:
        output = self._targets.output
        return output is not None and output.format.is_database

    def add(self, plan: Plan, result: BlockResult) -> None:
        if not self._writer.is_open:
            self._open(plan, result)
        with alongside(partial(self._account_for, plan, result)):
            if self._writer.takes_clean_rows:
                self._writer.write_clean(self._clean_batch(plan, result))

    def commit(self, plan: Plan, table_problems: Sequence[TableProblem]) -> Summary:
        """Make the outputs appear, or only the rejects if a limit is passed or a table problem stops the run."""
        if self._export.allow_drift:
            table_problems = [replace(found, outcome="warn") if found.is_drift else found for found in table_problems]
        holds = _holds(table_problems)
        passed = passed_limit(self.tally.counts, plan.profile, self._export, self._writer.existing_destination)
        reasons = [passed, *holds] if passed else list(holds)
        sources = tuple(source.info for source in self._inputs.sources)
        summary = Summary(
            profile=plan.profile,
            sources=sources,
            counts=self.tally.counts,
            problems=self.tally.problems(),
            samples=self._sampler.samples,
            drift=plan.drift,
            table_problems=tuple(table_problems),
            edits_not_applied=self._edits.count_to_apply() - self.tally.edits_applied,
            notes=(*plan.notes, *(note for source in sources for note in source.notes)),
            limit_passed=". ".join(reasons) if reasons else None,
        )
        if reasons:
            receipt = self._writer.commit_rejects()
            notes = receipt.notes
        else:
            overview = _overview(summary) if self._targets.workbook else []
            receipt = self._writer.commit_all(self._answer_reports(plan.profile), overview)
            notes = (*self._notes_on_constraints(), *receipt.notes)
        return replace(summary, written=receipt.written, notes=(*summary.notes, *notes))

    def _open(self, plan: Plan, first: BlockResult) -> None:
        if self._writer.takes_clean_rows and not plan.columns:
            raise RowsiftError(f"{plan.headers[0].source} has no records to export", "Check that it is complete.")
        self._writer.open(clean_schema(plan, first, self._edits.waived()), rejects_schema(plan), LOG_OUTPUT_SCHEMA)

    def _clean_batch(self, plan: Plan, result: BlockResult) -> Batch:
        output = self._targets.output
        if output and output.if_exists == "upsert":
            return with_absent_cells_marked(clean_batch(result), plan, result)
        return clean_batch(result)

    def _account_for(self, plan: Plan, result: BlockResult) -> None:
        """Do all that a block needs but writing its clean rows."""
        self.tally.add(result)
        self._sampler.add(result)
        if self._writer.takes_rejects and result.rejected.any():
            self._writer.write_rejects(rejects_batch(plan, result))
        if self._targets.log:
            self._writer.write_log(batch_of(log_frame(plan, result).select(*LOG_SCHEMA)))
        if self._report_tables:
            self._report_tables.add(plan, result)

    def _answer_reports(self, profile: Profile) -> dict[str, pl.DataFrame]:
        if self._report_tables is None:
            return {}
        answers = {}
        for name, sql in profile.reports.items():
            with error_context(f"reports.{name}"):
                answers[name] = self._report_tables.query(sql)
        return answers

    def _notes_on_constraints(self) -> list[str]:
        waived = sorted(f"{column} {rule}" for column, rule in self._edits.waived() if rule in _CONSTRAINTS)
        if waived and self.loads_database:
            return [f"Rows were accepted despite these rules, so they are not made constraints: {listed(waived)}."]
        return []


def _holds(table_problems: Sequence[TableProblem]) -> list[str]:
    """Return a sentence for each table problem that stops the run."""
    stopping = [problem for problem in table_problems if problem.outcome == "stop"]
    holds = [problem.message for problem in stopping]
    if stopping and all(problem.is_drift for problem in stopping):
        holds.append("If that is right, --allow-drift lets this run through")
    return holds


def passed_limit(counts: Counts, profile: Profile, export: Export, existing: Destination | None) -> str | None:
    """Why the counts hold the run, or None. `existing` is the destination, if an earlier run's rows are there."""
    max_rejected = profile.limits.get("max_rejected") if export.max_rejected is None else export.max_rejected
    min_rows = profile.limits.get("min_rows")
    rejected = f"{counts.rejected:,} of {counted(counts.read, 'row')} were rejected"
    if max_rejected is not None and counts.rejected > _rows_allowed(max_rejected, counts.read):
        return f"{rejected}, and the limit is {max_rejected}"
    if min_rows is not None and counts.clean < min_rows:
        return f"Only {counted(counts.clean, 'row')} came out clean, and min_rows is {min_rows:,}"
    if existing is None:
        return None
    kept = f"so {existing.described} is left as it was"
    if not counts.clean and not _accepts_no_rows(max_rejected, min_rows, existing):
        cause = "Every row was rejected" if 0 < counts.read == counts.rejected else "No row came out clean"
        return f"{cause}, {kept} (--max-rejected 100% allows this)"
    if max_rejected is None and counts.rejected > counts.clean:
        return f"{rejected}, {kept} (--max-rejected sets a limit of your own)"
    return None


def _accepts_no_rows(max_rejected: str | None, min_rows: int | None, existing: Destination) -> bool:
    """Whether the user's own limits say that a run may bring no clean row to a destination that exists."""
    if min_rows == 0:
        return True
    if max_rejected is None:
        return False
    only_adds = existing.if_exists in ("append", "upsert")
    allows_every_reject = max_rejected.strip().endswith("%") and _rows_allowed(max_rejected, 1) >= 1
    return only_adds or allows_every_reject


def _rows_allowed(max_rejected: str, rows_read: int) -> Decimal:
    """How many rejects a limit such as "20" or "5%" allows."""
    limit = max_rejected.replace(" ", "")
    if limit.endswith("%"):
        return Decimal(limit.removesuffix("%")) * rows_read / 100
    return Decimal(limit)


def _overview(summary: Summary) -> list[pl.DataFrame]:
    """The tables at the top of a workbook's summary sheet: the counts, the problems and the sources."""
    counts = summary.counts
    by_outcome = {"Read": counts.read, "Clean": counts.clean, "Rejected": counts.rejected, "Dropped": counts.dropped}
    problems = [
        {
            "Problem": problem.cause.problem,
            "Rows": problem.count,
            "Column": None if problem.cause.column == LINE else problem.cause.column,
            "Outcome": _OUTCOMES[problem.cause.outcome],
            "First line": summary.samples[problem.cause].line,
            "Example": summary.samples[problem.cause].reason,
        }
        for problem in summary.problems
    ]
    tables = [
        pl.DataFrame({"Rows": list(by_outcome), "Count": list(by_outcome.values())}),
        pl.DataFrame(problems, schema_overrides={"Column": pl.String} if problems else None),
        pl.DataFrame({"About the whole table": [problem.message for problem in summary.table_problems]}),
        pl.DataFrame({"Source": [source.path for source in summary.sources]}),
    ]
    return [table for table in tables if len(table)]
