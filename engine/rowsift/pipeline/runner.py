"""The one way in which a profile is run over a table, whether that streams by or is held in memory.

A pass assumes that what it has seen so far holds for the whole table: its columns, its decimal mark, its day order,
which duplicate stays, that its total adds up, that small sources are spelled alike. That is nearly always so. When the
rest of the table proves otherwise, the pass is thrown away and another is made with what it learned. A suggested
profile is revised in the same way.

    runner = Runner(...)
    while True:
        current = runner.start_pass(...)
        ...  # give it every block
        if runner.accepts(current):
            break
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any, Protocol

import polars as pl
from msgspec import Struct, field

from rowsift.errors import RowsiftError
from rowsift.pipeline.baseline import TableMeasure
from rowsift.pipeline.control_totals import TOTAL, ControlTotals, Reconciliation, total_problems
from rowsift.pipeline.duplicate_keys import CandidateCache, DuplicateKeys
from rowsift.pipeline.evaluator import EarlierEvidence, Evaluator, Fills
from rowsift.pipeline.findings import TableProblem
from rowsift.pipeline.headers import Header, widened
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.placing import PlacedBlock, is_rejects_file
from rowsift.pipeline.plan import Overrides, Plan
from rowsift.pipeline.planning import make_plan
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.running_totals import BalanceFinder, RunningTotals
from rowsift.pipeline.table_checks import TableChecks
from rowsift.pipeline.tally import Tally
from rowsift.profile import Profile
from rowsift.structs import replace
from rowsift.values.evidence import FormatEvidence

# Each pass settles one more link in a chain of derived columns. Real profiles need four at the most.
_MOST_PASSES = 40

Headers = tuple[Header, ...]


class Draft(Protocol):
    """A suggested profile, which may change once the whole table has been read by it."""

    profile: Profile

    def new_oddities(self) -> Any:
        """Return something whose `add` is to be called with each block's result."""

    def revise(self, evidence: FormatEvidence, tally: Tally, oddities: Any, /) -> bool:
        """Return whether the profile has changed."""


class KeptWork(Struct):
    """What the workbench keeps from one evaluation to the next, besides each block's memo."""

    plan: Plan | None = None
    candidates: CandidateCache = field(default_factory=CandidateCache)

    def copy(self) -> "KeptWork":
        return KeptWork(self.plan, self.candidates.copy())


class Assumptions(Struct, frozen=True, eq=False):
    """What earlier passes found out."""

    evidence: EarlierEvidence | None = None
    repeats: pl.DataFrame | None = None
    fills: Fills | None = None
    """None until they have been looked for."""
    unreconciled: frozenset[int] = frozenset()
    """The sources whose totals do not add up, and so stay rejected."""


class Runner:
    """Makes passes over a table until one is right."""

    def __init__(
        self,
        inputs: Inputs,
        profile: Profile,
        overrides: Overrides,
        *,
        draft: Draft | None = None,
        checks_every_total: bool = False,
        kept: KeptWork | None = None,
    ) -> None:
        """With a `draft`, its profile is run. With `checks_every_total`, a total that no rule names may still warn."""
        self.inputs = inputs
        self.profile = draft.profile if draft else profile
        self.overrides = overrides
        self.draft = draft
        self.checks_every_total = checks_every_total
        self.kept = kept or KeptWork()
        self.assumptions = Assumptions()
        self.headers = inputs.headers_after(profile.steps_in_force)
        self.passes_made = 0
        self.read_apart: set[int] = set()
        """The small sources that must not be joined with their neighbours."""

    def plan_for(self, headers: Headers) -> Plan:
        plan = self.kept.plan
        if plan is None or plan.profile is not self.profile or plan.headers != headers:
            plan = make_plan(self.profile, headers, self.overrides)
            self.kept.plan = plan
        return plan

    def start_pass(
        self, *, one_dtype: bool, may_guess: bool = False, narrow: Callable[[Headers], Headers] | None = None
    ) -> "Pass":
        """With `one_dtype`, each column has one Polars type. `narrow` leaves out columns that are not to be read.

        With `may_guess`, a streamed block whose day order is still open is read in the likelier one.
        """
        if self.passes_made == _MOST_PASSES:
            raise RowsiftError(
                "The way to read the values never settled", "Set decimal_mark, day_first and scale in the profile."
            )
        self.passes_made += 1
        return Pass(self, one_dtype=one_dtype, may_guess=may_guess, narrow=narrow)

    def accepts(self, finished: "Pass") -> bool:
        """Return whether a pass was right. If it was not, the next one will know better."""
        if finished.wrongly_joined:
            self.read_apart |= finished.wrongly_joined
            self.assumptions = Assumptions()
            return False
        better = finished.better_assumptions()
        if better:
            self.assumptions = better
            return False
        if self.draft and self.draft.revise(finished.evidence, finished.tally, finished.oddities):
            self.profile = self.draft.profile
            self.assumptions = Assumptions()
            return False
        return True


class Pass:
    """One evaluation of the table. Give it the whole table at once, or evaluate and finish each block in turn."""

    def __init__(
        self, runner: Runner, *, one_dtype: bool, may_guess: bool, narrow: Callable[[Headers], Headers] | None
    ) -> None:
        self._runner = runner
        self._narrow = narrow
        self._assumed = runner.assumptions
        has_fills = any(key.fill for key in runner.profile.keys)
        self._one_dtype = one_dtype or has_fills
        self._evaluator = Evaluator(
            runner.inputs,
            one_dtype=self._one_dtype,
            may_guess=may_guess,
            earlier=self._assumed.evidence,
            fills=self._assumed.fills,
        )
        self._looks_for_fills = has_fills and self._assumed.fills is None
        self._keys = DuplicateKeys(self._assumed.repeats, runner.kept.candidates, collects_fills=self._looks_for_fills)
        self._totals = ControlTotals(runner.inputs, every_number=runner.checks_every_total)
        self.tally = Tally()
        self.oddities = runner.draft.new_oddities() if runner.draft else None
        self.plan = self._current_plan()
        self._is_streaming = False
        self._first_dtypes: list[pl.DataType] | None = None
        self._is_void = False
        self._rows_covered: float = math.inf

    @property
    def evidence(self) -> FormatEvidence:
        return self._evaluator.evidence

    @property
    def wrongly_joined(self) -> set[int]:
        return self._evaluator.wrongly_joined

    def evaluate_whole_table(self, blocks: Sequence[PlacedBlock]) -> list[BlockResult]:
        """Evaluate all the blocks that there are so far. Each is read by the evidence of all."""
        self._notice_columns(blocks)
        results = self._keys.mark_whole_table(
            self.plan, self._evaluator.evaluate(self.plan, blocks, self._dropped_kinds)
        )
        for result in results:
            self._account_for(result)
        return results

    def evaluate_next_block(self, block: PlacedBlock) -> BlockResult | None:
        """Return None once this pass is known to be wrong, and goes on only to learn the rest."""
        outputs_before = (self.plan.titles, self.plan.as_read)
        self._notice_columns([block])
        if self._is_streaming and outputs_before != (self.plan.titles, self.plan.as_read):
            self._is_void = True
        self._is_streaming = True

        [result] = self._evaluator.evaluate(self.plan, [block], self._dropped_kinds)
        dtypes = [column.cells.values.dtype for column in result.columns if self._one_dtype or column.plan.compared]
        if self._first_dtypes is None:
            self._first_dtypes = dtypes
        if dtypes != self._first_dtypes or self.wrongly_joined:
            self._is_void = True
        return None if self._is_void else result

    def finish_next_block(self, plan: Plan, result: BlockResult) -> BlockResult:
        """Mark the rows that repeat a key. It may run in another thread, while the next block is evaluated."""
        result = self._keys.mark_next_block(plan, result)
        self._account_for(result)
        return result

    def abandon_if_disproved(self, rows_read: int) -> bool:
        """Return whether a block was read by conventions that the rows since have disproved. If so, stop here."""
        # Having joined sources wrongly, it reads on to find all such.
        if self.wrongly_joined or self._evaluator.was_right(guesses_stand=True):
            return False
        self._is_void = True
        self._rows_covered = rows_read
        return True

    def better_assumptions(self) -> Assumptions | None:
        """After the last block: return what the next pass must know, unless this one was right."""
        if self._is_streaming and (self._is_void or not self._evaluator.was_right()):
            return Assumptions(EarlierEvidence(self.evidence, self._rows_covered))
        repeats = self._keys.corrected_repeats(self.plan.keys)
        if repeats is not None:
            return replace(self._assumed, repeats=repeats)
        fills = self._keys.fills()
        if self._looks_for_fills and fills:
            return replace(self._assumed, fills=fills)
        unreconciled = {
            checked.source
            for checked in self.reconciliations
            if checked.totals and checked.column.column.get("matches_total") and not checked.agrees
        }
        if not unreconciled <= self._assumed.unreconciled:
            return replace(self._assumed, unreconciled=self._assumed.unreconciled | unreconciled)
        return None

    @cached_property
    def reconciliations(self) -> list[Reconciliation]:
        return self._totals.reconciliations(self.plan, self.evidence)

    def _current_plan(self) -> Plan:
        headers = self._runner.headers
        return self._runner.plan_for(self._narrow(headers) if self._narrow else headers)

    def _notice_columns(self, blocks: Sequence[PlacedBlock]) -> None:
        """Plan for any columns that were not at the top of their source, such as a JSON key that comes late."""
        runner = self._runner
        headers_before = runner.headers
        for placed in blocks:
            runner.inputs.notice(placed.source, placed.source_block.block.names)
            runner.headers = widened(runner.headers, placed.source, placed.block.names)
        if runner.headers is not headers_before:
            self.plan = self._current_plan()

    def _dropped_kinds(self, source: int) -> Collection[str]:
        """Return the kinds of broken line that are dropped from a source. A total that adds up is one."""
        kinds = self.plan.profile.drop_lines
        checks_total = any(column.column.get("matches_total") for column in self.plan.columns_in(source))
        if checks_total and source not in self._assumed.unreconciled:
            return (*kinds, TOTAL)
        return kinds

    def _account_for(self, result: BlockResult) -> None:
        self._totals.add(result)
        if self.oddities is not None:
            self.tally.add(result)
            self.oddities.add(result)


class WholeTableChecks:
    """The checks that need every row: running totals, [[table_checks]] and the baseline. Add each block's result."""

    def __init__(self, inputs: Inputs, profile: Profile, *, measures: bool, unread: Collection[str] = ()) -> None:
        """With `measures`, the table is measured even if there is no baseline, and running totals are looked for."""
        self._inputs = inputs
        # A rejects file is a few odd rows, and says nothing about the whole.
        self._is_whole_table = not all(is_rejects_file(source) for source in inputs.sources)
        self._running_totals = RunningTotals(inputs)
        self._table_checks = TableChecks(profile.table_checks if self._is_whole_table else ())
        self._measures = measures or profile.baseline is not None
        self.measure = TableMeasure(unread)
        self._balance_finder = BalanceFinder() if measures else None

    def add(self, plan: Plan, result: BlockResult) -> None:
        self._running_totals.add(plan, result)
        self._table_checks.add(plan, result)
        if self._measures:
            self.measure.add(result)
        if self._balance_finder:
            self._balance_finder.add(result)

    @property
    def balances(self) -> dict[str, str]:
        """Each column that proved to be a running total, with the column that it is a running total of."""
        return self._balance_finder.found() if self._balance_finder else {}

    def problems(self, plan: Plan, reconciliations: list[Reconciliation]) -> tuple[TableProblem, ...]:
        baseline = plan.profile.baseline
        return (
            *(self.measure.departures(baseline) if baseline and self._is_whole_table else ()),
            *total_problems(reconciliations, self._inputs),
            *self._running_totals.problems(plan),
            *self._table_checks.problems(),
        )
