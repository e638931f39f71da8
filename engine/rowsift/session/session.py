"""One sitting with one table. Call it from one thread at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from rowsift.assist.suggest import Suggestion, sample_of
from rowsift.blocks import OnProgress, Progress, Source
from rowsift.errors import RowsiftError
from rowsift.pipeline.delivery import Delivery
from rowsift.pipeline.duplicate_keys import DuplicateKeys
from rowsift.pipeline.evaluator import Evaluator
from rowsift.pipeline.export import Export
from rowsift.pipeline.inputs import open_inputs
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.plan import Plan, make_plan
from rowsift.pipeline.rows import Part
from rowsift.pipeline.summary import Summary
from rowsift.profile import Profile
from rowsift.session.history import Document, History
from rowsift.session.result import Result
from rowsift.session.table import Table


class Session:
    def __init__(self, sources: Sequence[str | Source], document: Document, *, suggest: bool) -> None:
        """With `suggest`, the document's profile has no columns, and gets suggested ones as the table loads."""
        self.sources = tuple(sources)
        self.history = History(document)
        self._suggests = suggest
        self._suggested = document.profile
        self._table: Table | None = None
        self._read = document.profile.read
        self._is_settled = False
        self._plan: Plan | None = None
        self._contest = DuplicateKeys()
        self._last: tuple[Result, list[Part]] | None = None

    @property
    def document(self) -> Document:
        return self.history.current.document

    @property
    def table(self) -> Table:
        assert self._table, "load_step comes first"
        return self._table

    @property
    def needs_opening(self) -> bool:
        """Whether `load_step` must run before `evaluate` can: at first, and when the read options have changed."""
        return self._table is None or self._read != self.document.profile.read

    @property
    def loading(self) -> Progress | None:
        """What the next `load_step` is to do, or None when the whole table is ready."""
        if self.needs_opening:
            return Progress("Opening", 0, None)
        if not self.table.is_complete:
            return self.table.progress
        return None if self._is_settled else Progress("Looking for problems", 0, None)

    def load_step(self, on_progress: OnProgress | None = None) -> None:
        """Do one short piece of the loading. After the first, there are rows to show."""
        if self.needs_opening:
            self._open(on_progress)
        elif not self.table.is_complete:
            try:
                self.table.read_block()
            except RowsiftError:
                # Half a table must never pass for the whole.
                self._table = None
                raise
            self._is_settled = self.table.is_complete and not self._suggests
            self._judge_latest()
        elif not self._is_settled:
            self._adopt(self._suggestion())
            self._is_settled = True

    def _suggestion(self) -> Profile:
        suggestion = Suggestion(Profile(read=self._read), sample_of(self.table.inputs, self.table.blocks_of))
        while True:
            result, oddities = (
                self.evaluate(Document(suggestion.profile, self.document.edits)),
                suggestion.new_oddities(),
            )
            for sifted in result.parts:
                oddities.add(sifted)
            if not suggestion.revise(result.survey, result.tally, oddities):
                return suggestion.profile

    def load(self, on_progress: OnProgress | None = None) -> Result:
        while progress := self.loading:
            if on_progress:
                on_progress(progress)
            self.load_step(on_progress)
        return self.evaluate()

    def _open(self, on_progress: OnProgress | None) -> None:
        read = self.document.profile.read
        table = Table(open_inputs(self.sources, read, on_progress))
        table.read_block()
        self._table, self._read, self._is_settled, self._contest = table, read, False, DuplicateKeys()
        if self._suggests:
            self._adopt(Suggestion(Profile(read=read), [(0, table.parts[0].edited.block)], warnings=False).profile)

    def _judge_latest(self) -> None:
        """Fill the last block's memo while the next is being read. Any mistake in the rules shows in `evaluate`."""
        inputs = self.table.inputs
        if self._plan and self._plan.headers == inputs.headers and not self.table.is_complete:
            with suppress(RowsiftError):
                Evaluator(inputs.new_evidence, one_dtype=True).sift(self._plan, self.table.parts[-1:])

    def _adopt(self, suggestion: Profile) -> None:
        """Put a newer suggestion in place of the last, in every column that the user has not touched."""
        last, self._suggested = self._suggested, suggestion

        def updated(document: Document) -> Document:
            profile = document.profile
            if profile.read != suggestion.read or profile.path:
                return document
            touched = {one.name: one for one in profile.columns if one != last.column(one.name)}
            columns = [touched.pop(one.name, one) for one in suggestion.columns]
            return replace(
                document,
                profile=replace(
                    profile,
                    columns=(*columns, *touched.values()),
                    notes=suggestion.notes,
                    questions=suggestion.questions,
                ),
            )

        self.history.rewrite(updated)

    def evaluate(self, document: Document | None = None, *, aside: bool = False) -> Result:
        """The result of a document, by default the current one, on the rows loaded so far.

        Raises RowsiftError if its rules make no sense. What is evaluated `aside` displaces nothing from the caches.
        """
        document, table = document or self.document, self.table
        last, parts_then = self._last or (None, None)
        if last and last.document is document and parts_then is table.parts and last.is_complete == (not self.loading):
            return self._noted(last)
        parts = table.edited_parts(document.edits)
        plan = self._plan
        if not plan or plan.profile is not document.profile or plan.headers != table.inputs.headers:
            plan = make_plan(document.profile, table.inputs.headers)
        if aside:
            parts = [replace(part, memo=Memo(part.memo, keeps=False)) for part in parts]
        else:
            self._plan = plan
        sifter = Evaluator(table.inputs.new_evidence, one_dtype=True)
        sifted = (self._contest.copy() if aside else self._contest).apply(plan, sifter.sift(plan, parts))
        result = Result(document, table.inputs, plan, tuple(sifted), sifter.survey, not self.loading)
        if not aside:
            self._last = result, table.parts
        return self._noted(result)

    def _noted(self, result: Result) -> Result:
        if result.is_complete and result.document is self.document:
            self.history.current.counts = result.counts
        return result

    def change(self, document: Document | Profile, label: str) -> bool:
        """Make this the current document, as one step of the history. False if it is no change."""
        if isinstance(document, Profile):
            document = replace(self.document, profile=document)
        if not self.needs_opening and document.profile.read == self._read:
            document = replace(document, profile=self._in_source_order(document.profile))
            self.evaluate(document)
        return self.history.record(document, label)

    def _in_source_order(self, profile: Profile) -> Profile:
        """A column that has just got its first rule goes where the source has it, to keep the output's order."""
        known = {column.name for column in self.document.profile.columns}
        new = [column for column in profile.columns if column.name not in known and "derive" not in column.settings]
        if not new or not self._plan or profile.toml != self.document.profile.toml:
            return profile
        positions = self._plan.positions
        columns = [column for column in profile.columns if column not in new or column.name not in positions]
        for column in (one for one in new if one.name in positions):
            later = (at for at, other in enumerate(columns) if positions.get(other.name, -1) > positions[column.name])
            columns.insert(next(later, len(columns)), column)
        return replace(profile, columns=tuple(columns))

    def identify(self, rows: Sequence[int] | pl.Series) -> pl.DataFrame:
        return self.table.identify(pl.Series(rows, dtype=pl.UInt32))

    def export(self, export: Export, on_progress: OnProgress | None = None) -> Summary:
        """Write the current document's result, after loading whatever is left."""
        result = self.load(on_progress)
        result.plan.drift.check()
        with Delivery(export, result.inputs, result.plan.profile, result.document.edits) as delivery:
            for done, sifted in enumerate(result.parts):
                if on_progress:
                    on_progress(Progress("Exporting", done, len(result.parts)))
                delivery.add(result.plan, sifted)
            if on_progress:
                # The last chance to cancel.
                on_progress(Progress("Finishing", 0, None))
            return delivery.commit(result.plan)
