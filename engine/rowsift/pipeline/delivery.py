"""Taking judged blocks to their destinations, so that all of the outputs appear or none does."""

from contextlib import ExitStack
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Self

from rowsift.batches import Layout, whole
from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors
from rowsift.pipeline.export import Export, Targets, resolve_targets
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.log import LOG_LAYOUT, LOG_SCHEMA, log_frame
from rowsift.pipeline.outputs import clean_batch, clean_layout, rejects_batch, rejects_layout
from rowsift.pipeline.plan import Plan
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.summary import Sampler, Summary
from rowsift.pipeline.tables import Tables
from rowsift.pipeline.tally import Tally
from rowsift.profile import Profile
from rowsift.profile.edits import Edits
from rowsift.profile.parsing import located
from rowsift.sinks import Destination, Sink, open_sink
from rowsift.threads import alongside, uninterrupted
from rowsift.wording import counted, listed

_CONSTRAINTS = ("required", "unique", "min", "max")


class Delivery:
    """Call `add` with every block, then `commit`. Leaving without a commit changes nothing."""

    def __init__(
        self, export: Export, inputs: Inputs, profile: Profile, edits: Edits, also_read: tuple[str, ...] = ()
    ) -> None:
        self._export, self._inputs, self._edits = export, inputs, edits
        self._targets: Targets = resolve_targets(
            export, profile, inputs.sources[0].info.path, [*inputs.files, *also_read]
        )
        self._stack = ExitStack()
        self._sinks: dict[Destination | None, Sink] = {}
        self._reported = Tables(list(profile.reports.values())) if self._targets.reports else None
        self._applied = self._logged = 0
        self.tally, self._sampler = Tally(), Sampler()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def needs_one_dtype(self) -> bool:
        """Whether a column's type matters, and not only its text."""
        output = self._targets.output
        return bool(self._reported or (output and not output.format.is_text))

    def add(self, plan: Plan, sifted: BlockResult) -> None:
        targets = self._targets
        if not self._sinks:
            if targets.output and not plan.columns:
                raise RowsiftError(f"{plan.headers[0].source} has no records to export", "Check that it is complete.")
            self._open(targets.output, clean_layout(plan, sifted, self._edits.waived()))
            self._open(targets.rejects, rejects_layout(plan))
            self._open(targets.log, LOG_LAYOUT)
        with alongside(partial(self._account_for, plan, sifted)):
            if targets.output:
                self._sinks[targets.output].write(clean_batch(sifted))

    def _account_for(self, plan: Plan, sifted: BlockResult) -> None:
        targets = self._targets
        self.tally.add(sifted)
        self._sampler.add(sifted)
        self._applied += sifted.part.edited.applied
        if targets.rejects and sifted.rejected.any():
            self._sinks[targets.rejects].write(rejects_batch(plan, sifted))
        if targets.log:
            log = log_frame(plan, sifted).select(*LOG_SCHEMA)
            self._logged += len(log)
            self._sinks[targets.log].write(whole(log)[1])
        if self._reported:
            self._reported.add(plan, sifted)

    def commit(self, plan: Plan) -> Summary:
        plan.drift.check()
        targets, counts, limit = self._targets, self.tally.counts, self._limit_passed(plan.profile)
        contents = {targets.rejects: counted(counts.rejected, "reject")}
        if not limit:
            # The output is the likeliest to be refused, so it commits first.
            contents = {targets.output: counted(counts.clean, "clean row"), **contents}
            contents |= {targets.log: counted(self._logged, "log line"), **self._write_reports(plan.profile)}
        sinks = {self._sinks[target]: what for target, what in contents.items() if target}
        for sink in sinks:
            sink.finish()
        with uninterrupted():
            for sink in sinks:
                sink.commit()
        infos = tuple(source.info for source in self._inputs.sources)
        notes = [*plan.profile.warnings, *(note for info in infos for note in info.notes)]
        waived = sorted(f"{column} {rule}" for column, rule in self._edits.waived() if rule in _CONSTRAINTS)
        if waived and targets.output and targets.output.format.is_database and not limit:
            notes.append(f"Rows were accepted despite these rules, so they are not made constraints: {listed(waived)}.")
        return Summary(
            plan.profile,
            infos,
            counts,
            self.tally.problems(),
            self._sampler.samples,
            plan.drift,
            len(self._edits) - self._applied,
            tuple((what, _described(sink.destination)) for sink, what in sinks.items()),
            (*notes, *(note for sink in sinks for note in sink.notes)),
            limit,
        )

    def _open(self, destination: Destination | None, layout: Layout) -> None:
        if destination:
            self._sinks[destination] = self._stack.enter_context(open_sink(destination, layout))

    def _write_reports(self, profile: Profile) -> dict[Destination | None, str]:
        if not self._reported:
            return {}
        results = {}
        for name, destination in self._targets.reports.items():
            with located(f"reports.{name}"):
                results[destination] = self._reported.query(profile.reports[name])
        with explaining_write_errors(self._export.reports):
            Path(str(self._export.reports)).expanduser().mkdir(parents=True, exist_ok=True)
        for destination, frame in results.items():
            layout, batch = whole(frame)
            self._open(destination, layout)
            self._sinks[destination].write(batch)
        return {destination: counted(len(frame), "report row") for destination, frame in results.items()}

    def _limit_passed(self, profile: Profile) -> str | None:
        counts, output = self.tally.counts, self._targets.output
        most = self._export.max_rejected or profile.limits.get("max_rejected")
        if most is not None:
            text = most.replace(" ", "")
            allowed = Decimal(text[:-1]) * counts.read / 100 if text.endswith("%") else int(text)
            if counts.rejected > allowed:
                return f"{counts.rejected:,} of {counted(counts.read, 'row')} were rejected, and the limit is {most}"
        if counts.clean < (fewest := profile.limits.get("min_rows", 0)):
            return f"Only {counted(counts.clean, 'row')} came out clean, and min_rows is {fewest:,}"
        if counts.rejected and not counts.clean and output and _would_replace(output):
            return f"Every row was rejected, so {output.shown} would have been emptied"
        return None


def _would_replace(output: Destination) -> bool:
    if output.format.is_database:
        return output.if_exists == "replace"
    return bool(output.path and output.path.is_file() and output.path.stat().st_size)


def _described(destination: Destination) -> str:
    if destination.format.is_database:
        return f"table {destination.table} in {destination.shown}"
    return "standard output" if destination.target == "-" else destination.shown
