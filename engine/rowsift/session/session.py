"""One sitting with one table. Call it from one thread at a time."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import polars as pl

from rowsift.assist.suggest import Suggestion, sample_of
from rowsift.assist.suggest.oddities import look_ahead_for_oddities
from rowsift.assist.warnings.following import follow_rules
from rowsift.blocks import Block, OnProgress, Progress, Source
from rowsift.errors import RowsiftError
from rowsift.pipeline.delivery import Delivery
from rowsift.pipeline.evaluator import Evaluator
from rowsift.pipeline.export import Export
from rowsift.pipeline.headers import Header
from rowsift.pipeline.inputs import open_inputs, reshaped_blocks
from rowsift.pipeline.plan import Overrides, Plan
from rowsift.pipeline.runner import Draft, KeptWork, Runner
from rowsift.pipeline.summary import Summary
from rowsift.profile import Column, Profile
from rowsift.profile.edits import Edits
from rowsift.profile.edits.model import IDENTITY
from rowsift.session.history import Document, History
from rowsift.session.result import Result
from rowsift.session.setting_aside import with_rules_back, with_rules_set_aside
from rowsift.session.table import Table
from rowsift.sources import check_unchanged
from rowsift.steps import Step
from rowsift.structs import replace

_MOST_SOURCES_GLANCED_AT = 50


class Session:
    """Loads a table piece by piece, evaluates documents on it, and keeps their history."""

    def __init__(
        self,
        sources: Sequence[str | Source],
        document: Document,
        *,
        suggest: bool,
        overrides: Overrides | None = None,
        typed_keys: Collection[str] = (),
        also_read: tuple[str, ...] = (),
    ) -> None:
        """With `suggest`, the document's profile has no columns, and gets suggested ones as the table loads.

        `typed_keys` are the read options that the user gave, as against those that the profile remembers.
        No export may replace the files in `also_read`.
        """
        self.sources = tuple(sources)
        self.history = History(document)
        self.overrides = overrides or Overrides()
        self.also_read = (*also_read, *self.overrides.tables.values())
        self._typed_keys = set(typed_keys)
        self._suggests = suggest
        self._suggested = document.profile
        self._table: Table | None = None
        self._earlier_table: Table | None = None
        """The table under the read options before, kept until its edits have been carried over."""
        self._read = document.profile.read
        self._is_settled = False
        self._kept = KeptWork()
        self._last_result: Result | None = None

    @property
    def document(self) -> Document:
        return self.history.current.document

    @property
    def table(self) -> Table:
        assert self._table, "load_step comes first"
        return self._table

    # Loading

    @property
    def needs_opening(self) -> bool:
        """Whether `load_step` must run before `evaluate` can: at first, and when the read options have changed."""
        return self._table is None or not self._is_read_as(self.document.profile)

    def _is_read_as(self, profile: Profile) -> bool:
        """Whether the table in memory was read by the profile's options, or as they say it was found to be."""
        if profile.read == self._read:
            return True
        learned = {option for source in self.table.inputs.sources for option in source.info.learned}
        return set(profile.read.items()) - learned == set(self._read.items()) - learned

    @property
    def loading(self) -> Progress | None:
        """What the next `load_step` is to do, or None when the whole table is ready."""
        if self.needs_opening:
            return Progress("Opening", 0, None)
        if not self.table.is_complete:
            return self.table.progress
        if not self._is_settled:
            return Progress("Looking for problems", 0, None)
        return None

    def load_step(self, on_progress: OnProgress | None = None) -> None:
        """Do one short piece of the loading. After the first, there are rows to show."""
        if self.needs_opening:
            self._open(on_progress)
        elif not self.table.is_complete:
            self._read_block()
        elif not self._is_settled:
            self._settle()

    def load(self, on_progress: OnProgress | None = None) -> Result:
        """Load whatever is left, and return the current document's result."""
        while self.loading:
            if on_progress:
                on_progress(self.loading)
            self.load_step(on_progress)
        return self.evaluate()

    def _open(self, on_progress: OnProgress | None) -> None:
        profile = self.document.profile
        self._typed_keys.update(key for key, value in profile.read.items() if self._read.get(key) != value)
        # Suggested columns came from the table as it was read before, and say nothing about where it is.
        expected = Profile(read=profile.read) if self._suggests and not profile.path else profile
        table = Table(open_inputs(self.sources, expected, on_progress, self._typed_keys))
        table.read_block()
        if self._table and self.document.edits and self._earlier_table is None:
            self._earlier_table = self._table
        self._table = table
        self._read = profile.read
        self._is_settled = False
        self._kept = KeptWork()
        self._last_result = None
        if self._suggests:
            self._adopt(self._suggest_types(profile.steps_in_force))

    def _read_block(self) -> None:
        self._last_result = None
        try:
            self.table.read_block()
        except RowsiftError:
            # Half a table must never pass for the whole.
            self._table = None
            raise
        if self.table.is_complete:
            self._is_settled = not self._suggests and self._earlier_table is None
        else:
            self._evaluate_latest_block()

    def _evaluate_latest_block(self) -> None:
        """Fill the last block's memo while the next is being read. Any mistake in the rules shows in `evaluate`."""
        plan = self._kept.plan
        if plan is None or plan.headers != self.table.inputs.headers or plan.profile.steps:
            return
        with suppress(RowsiftError):
            evaluator = Evaluator(self.table.inputs, one_dtype=True)
            [result] = evaluator.evaluate(plan, [self.table.place_latest()], lambda source: plan.profile.drop_lines)
            if self._suggests:
                look_ahead_for_oddities(result)

    def _settle(self) -> None:
        """Do what needs the whole table: carry the edits over from other read options, and suggest the rules."""
        if self._earlier_table:
            edits = self.table.adopt_edits(self.document.edits, self._earlier_table)
            self.history.current.document = replace(self.document, edits=edits)
            self._earlier_table = None
        if self._suggests:
            self._adopt(self._suggest(self.document.profile.steps, self.document.edits))
        self._is_settled = True
        self._last_result = None

    # Suggesting

    def _suggest(self, steps: tuple[Step, ...], edits: Edits, *, aside: bool = False) -> Profile:
        base = Profile(read=self._read, steps=steps)
        inputs = self.table.inputs
        blocks_by_source = self.table.blocks_by_source()

        def blocks_of(source: int) -> Iterator[Block]:
            return reshaped_blocks(inputs.sources[source], base.steps_in_force, blocks_by_source[source])

        draft = Suggestion(base, sample_of(inputs, blocks_of))
        self._run(Document(base, edits), draft, aside=aside)
        return draft.profile

    def _adopt(self, suggestion: Profile) -> None:
        """Put a newer suggestion in place of the last, in every column that the user has not touched."""
        last = self._suggested
        self._suggested = suggestion
        steps = self.document.profile.steps

        def with_suggestion(document: Document) -> Document:
            profile = document.profile
            if profile.read != suggestion.read or profile.steps != steps or profile.path:
                return document
            touched = {column.name: column for column in profile.columns if column != last.column(column.name)}
            columns = [touched.pop(column.name, column) for column in suggestion.columns]
            profile = replace(
                profile, columns=(*columns, *touched.values()), notes=suggestion.notes, questions=suggestion.questions
            )
            return replace(document, profile=profile)

        self.history.rewrite(with_suggestion)

    def profile_with_steps(self, steps: Sequence[Step]) -> Profile:
        """Return the profile with other steps. New columns get the rules that they had before, or suggested types.

        Columns that go lose their rules, unless they go because a step is switched off.
        """
        profile = replace(self.document.profile, steps=tuple(steps))
        plan = self.evaluate().plan
        names_before = _names_in(plan.headers)
        names_after = _names_in(self.table.inputs.headers_after(profile.steps_in_force))
        gone = names_before - names_after
        without_source = {column.name for column in plan.columns if gone.intersection(column.headers)}
        suggestion = self._suggest_types(profile.steps_in_force)

        columns = {column.name: column for column in suggestion.columns if column.name not in names_before}
        columns |= {column.name: column for column in profile.columns if column.name not in without_source}
        positions = {column.name: position for position, column in enumerate(suggestion.columns)}
        in_order = sorted(columns.values(), key=lambda column: positions.get(column.name, len(positions)))
        questions = [
            *filter(lambda question: question.column not in gone, profile.questions),
            *filter(lambda question: question.column not in names_before, suggestion.questions),
        ]
        profile = replace(profile, columns=tuple(in_order), questions=tuple(questions), baseline=None)
        earlier = (*self._last_columns_under(profile.steps_in_force), *profile.columns_set_aside)
        profile = with_rules_back(profile, earlier, names_after - names_before)
        return with_rules_set_aside(self.document.profile, profile)

    def _last_columns_under(self, steps: tuple[Step, ...]) -> tuple[Column, ...]:
        """Return the columns as they last were while just these steps were in force, if they ever were."""
        past = [entry.document.profile for entry in self.history.steps[: self.history.position]]
        return next((profile.columns for profile in reversed(past) if profile.steps_in_force == steps), ())

    def _suggest_types(self, steps: tuple[Step, ...]) -> Profile:
        """Suggest types quickly, from the first block of each of the first sources that have been read."""
        sample = []
        for position, blocks in enumerate(self.table.blocks_by_source()[:_MOST_SOURCES_GLANCED_AT]):
            if blocks:
                sample.append((position, next(reshaped_blocks(self.table.inputs.sources[position], steps, blocks))))
        return Suggestion(Profile(read=self._read), sample, warnings=False).profile

    # Evaluating and changing

    def evaluate(self, document: Document | None = None, *, aside: bool = False) -> Result:
        """Return the result of a document, by default the current one, on the rows loaded so far.

        Raises RowsiftError if its rules make no sense. What is evaluated `aside` displaces nothing from the caches.
        """
        document = document or self.document
        result = self._last_result
        if result is None or result.document is not document:
            result = self._run(document, None, aside=aside)
            if not aside:
                self._last_result = result
        if result.is_complete and document is self.document:
            self.history.current.counts = result.counts
        return result

    def _run(self, document: Document, draft: Draft | None, *, aside: bool) -> Result:
        table = self.table
        located = table.locate(document.edits)
        placed = table.place(located, document.profile.steps_in_force, aside=aside)
        runner = Runner(
            table.inputs,
            document.profile,
            self.overrides,
            draft=draft,
            checks_every_total=self._suggests and draft is None,
            kept=self._kept.copy() if aside else self._kept,
        )
        while True:
            current = runner.start_pass(one_dtype=True)
            blocks = current.evaluate_whole_table(placed)
            if runner.accepts(current):
                return Result(document, table.inputs, tuple(blocks), located, current, is_complete=not self.loading)

    def change(self, document: Document | Profile, label: str) -> bool:
        """Make this the current document, as one step of the history. Return False if it is no change."""
        if isinstance(document, Profile):
            document = replace(self.document, profile=document)
        if not self.needs_opening and self._is_read_as(document.profile):
            before = self._last_result
            document = replace(document, profile=self._in_source_order(document.profile))
            after = self.evaluate(document)
            if before and before.is_complete and before.document is self.document:
                profile = follow_rules(before, after, self._suggested)
                if profile is not document.profile:
                    document = replace(document, profile=profile)
                    self.evaluate(document)
        return self.history.record(document, label)

    def _in_source_order(self, profile: Profile) -> Profile:
        """Move a column that has just got its first rule to where the output has it, so that it stays there."""
        plan = self._kept.plan
        current = self.document.profile
        is_same_profile = profile.toml == current.toml and profile.steps == current.steps
        if plan is None or not is_same_profile:
            return profile
        newcomers = [column for column in profile.columns if _has_its_first_rule(column, current, plan)]
        if not newcomers:
            return profile
        columns = [column for column in profile.columns if column not in newcomers]
        for newcomer in newcomers:
            comes_later = [plan.positions.get(column.name, -1) > plan.positions[newcomer.name] for column in columns]
            columns.insert(comes_later.index(True) if any(comes_later) else len(columns), newcomer)
        return replace(profile, columns=tuple(columns))

    def identify(self, rows: Sequence[int] | pl.Series, *, may_abridge: bool = False) -> pl.DataFrame:
        """Return how an edit names each of these rows: its `row` id, its record's IDENTITY and its `part`.

        With `may_abridge`, thousands of rows get short names. Those can be compared only by MATCHED_BY.
        """
        ids = pl.Series(rows, dtype=pl.UInt32).unique().sort()
        origins = [pl.DataFrame(schema={"row": pl.UInt32, "number": pl.UInt32, "part": pl.String})]
        for block, positions in self.evaluate().split_by_block(ids):
            placed = block.placed
            origins.append(
                placed.edited.lineage.origins(positions).select(
                    row=pl.col("row") + placed.start,
                    number=pl.col("position") + placed.source_block.first_record,
                    part="part",
                )
            )
        numbered = pl.concat(origins)
        records = self.table.identify(numbered["number"], may_abridge=may_abridge)
        has_row_for_each_record = records["number"].equals(numbered["number"])
        if not has_row_for_each_record:
            records = records[records["number"].search_sorted(numbered["number"])]
        return numbered.select("row", "part").hstack(records.select(IDENTITY))

    def export(self, export: Export, on_progress: OnProgress | None = None) -> Summary:
        """Write the current document's result, after loading whatever is left."""
        result = self.load(on_progress)
        result.plan.drift.check()
        if export.writes_anything:
            check_unchanged(result.inputs.sources)
        edits = result.document.edits
        with Delivery(export, result.inputs, result.plan.profile, edits, self.also_read, on_progress) as delivery:
            for done, block in enumerate(result.blocks):
                if on_progress:
                    on_progress(Progress("Exporting", done, len(result.blocks)))
                delivery.add(result.plan, block)
            if on_progress:
                # The last chance to cancel.
                on_progress(Progress("Finishing", 0, None))
            return delivery.commit(result.plan, result.table_problems)


def _names_in(headers: Sequence[Header]) -> set[str]:
    return {name for header in headers for name in header.names}


def _has_its_first_rule(column: Column, before: Profile, plan: Plan) -> bool:
    """Whether a column of the sources was not in the profile before."""
    was_named = any(other.name == column.name for other in before.columns)
    return not was_named and column.name in plan.positions and "derive" not in column.settings
