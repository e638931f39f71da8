"""Running a profile over sources of any size, a block at a time."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from msgspec import Struct, field

from rowsift.blocks import Block, OnProgress, Progress
from rowsift.pipeline.delivery import Delivery
from rowsift.pipeline.export import Export
from rowsift.pipeline.inputs import Inputs, reshaped_blocks
from rowsift.pipeline.joining import allows_joining, join_small_sources
from rowsift.pipeline.locating import LocatedEdits, locate_edits
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.placing import Placer, as_whole_sources, cut_for_steps, needs_whole_sources
from rowsift.pipeline.plan import Overrides, Plan
from rowsift.pipeline.records import RecordIndex, SourceBlock
from rowsift.pipeline.rows import BlockResult
from rowsift.pipeline.runner import Draft, Headers, Pass, Runner, WholeTableChecks
from rowsift.pipeline.summary import Summary
from rowsift.pipeline.tables import Tables
from rowsift.profile import Profile
from rowsift.profile.edits import Edits
from rowsift.structs import replace
from rowsift.threads import ahead

# A sorted file shows its day order on the 13th of its first month. Within this share of the sources, a pass that has
# been proved wrong starts again at once. Later, it reads on, so that the next pass knows everything.
_EARLY_SHARE = 0.3
# Each time that this many times the rows have been read, a pass looks back at whether it was right.
_LOOK_BACK_GROWTH = 1.25
_PROGRESS_STEPS = 1000
# With a block in hand, a stage need not wait each time that the one before it is slow.
_BLOCKS_AHEAD = 2


class Job(Struct, frozen=True):
    """Open sources, and all that is to be done to them."""

    inputs: Inputs
    profile: Profile
    export: Export = field(default_factory=Export)
    edits: Edits = field(default_factory=Edits)
    suggest: bool = False
    """Add the suggested columns to the profile."""
    also_read: tuple[str, ...] = ()
    """Files besides the sources and the profile that no output may replace."""
    overrides: Overrides = field(default_factory=Overrides)
    tables: Callable[[], Tables] | None = None
    """Makes what is to keep the rows in memory."""
    may_skip_columns: bool = True
    """Whether to leave unread the columns that neither `tables` nor a rule needs."""
    measures: bool = False
    """Whether to measure the table for a baseline."""
    keep: Callable[[Plan, BlockResult], Any] | None = None
    """Takes whatever is to be kept of each block. With it, a column has the same Polars type in every block."""

    @property
    def skips_columns(self) -> bool:
        """Edits name records by all of their cells, so with them every column is read."""
        return self.may_skip_columns and not self.edits


class Replayed(Struct, frozen=True):
    """What a replay wrote, and what it found out."""

    summary: Summary
    tables: Tables | None
    last_pass: Pass
    checks: WholeTableChecks
    kept: list[Any]
    """What the job's `keep` gave for each block."""


class _Evaluated(Struct, frozen=True):
    result: BlockResult | None
    """None once the pass is known to be wrong."""
    plan: Plan
    fraction_read: float


class _Collected(Struct, frozen=True):
    """All that takes the blocks of one pass."""

    job: Job
    delivery: Delivery
    checks: WholeTableChecks
    tables: Tables | None
    kept: list[Any] = field(default_factory=list)

    def add(self, plan: Plan, result: BlockResult) -> None:
        self.delivery.add(plan, result)
        self.checks.add(plan, result)
        if self.tables:
            self.tables.add(plan, result)
        if self.job.keep:
            self.kept.append(self.job.keep(plan, result))


def replay(job: Job, on_progress: OnProgress | None = None) -> Replayed:
    """Stream the sources to the job's destinations. Only a pass that proves right is committed."""
    located = locate_edits(job.edits, job.inputs, RecordIndex(job.inputs.blocks))
    draft, begun = _draft_profile(job) if job.suggest else (None, None)
    checks_every_total = job.suggest and job.tables is None
    runner = Runner(job.inputs, job.profile, job.overrides, draft=draft, checks_every_total=checks_every_total)
    while True:
        replayed = _attempt(job, runner, located, begun, on_progress)
        if replayed:
            return replayed
        begun = None


def _attempt(
    job: Job, runner: Runner, located: LocatedEdits, begun: Iterator[Block] | None, on_progress: OnProgress | None
) -> Replayed | None:
    """Make one pass. If the runner does not accept it, nothing is written and None is returned."""
    tables = job.tables() if job.tables else None
    doing = "Cleaning again" if runner.passes_made else "Cleaning"
    with Delivery(job.export, job.inputs, runner.profile, job.edits, job.also_read, on_progress) as delivery:
        full_plan = runner.plan_for(runner.headers)
        wanted = tables.headers_needed(full_plan) if tables and job.skips_columns else None
        narrow = None if wanted is None else partial(_only_wanted, full_plan, wanted)
        one_dtype = delivery.needs_one_dtype or tables is not None or job.keep is not None
        # A database might refuse a wrong guess before the pass could take it back.
        current = runner.start_pass(one_dtype=one_dtype, may_guess=not delivery.loads_database, narrow=narrow)
        _check_columns_early(current.plan, job.inputs)
        checks = WholeTableChecks(job.inputs, runner.profile, measures=job.measures, unread=_unread(full_plan, wanted))
        collected = _Collected(job, delivery, checks, tables)

        source_blocks = _sized_blocks(job, runner, job.inputs.blocks(wanted, begun))
        evaluated_blocks = ahead(_evaluate_blocks(source_blocks, runner, current, located), _BLOCKS_AHEAD)
        for evaluated in ahead(_finish_blocks(evaluated_blocks, current), _BLOCKS_AHEAD):
            if evaluated.result:
                collected.add(evaluated.plan, evaluated.result)
            if on_progress:
                on_progress(Progress(doing, round(evaluated.fraction_read * _PROGRESS_STEPS), _PROGRESS_STEPS))
        if not runner.accepts(current):
            return None
        current.plan.drift.check()
        problems = (*located.problems, *checks.problems(current.plan, current.reconciliations))
        return Replayed(delivery.commit(current.plan, problems), tables, current, checks, collected.kept)


def _sized_blocks(job: Job, runner: Runner, blocks: Iterator[SourceBlock]) -> Iterator[SourceBlock]:
    """Return the records in blocks of the size that suits the profile."""
    steps = runner.profile.steps_in_force
    if needs_whole_sources(steps):
        return as_whole_sources(blocks)
    if steps:
        return cut_for_steps(blocks, steps)
    needs_each_source = job.edits or job.keep or job.measures
    if not needs_each_source and allows_joining(runner.plan_for(runner.headers)):
        return join_small_sources(blocks, job.inputs, runner.read_apart)
    return blocks


def _evaluate_blocks(
    source_blocks: Iterator[SourceBlock], runner: Runner, current: Pass, located: LocatedEdits
) -> Iterator[_Evaluated]:
    """Evaluate each block while the next ones are being read."""
    placer = Placer(runner.inputs.sources, runner.profile.steps_in_force, located.frame)
    earlier = runner.assumptions.evidence
    look_back_at = earlier.rows if earlier else 0
    placed_blocks = (placer.place(source_block, Memo(keeps=False)) for source_block in source_blocks)
    for placed in ahead(placed_blocks, _BLOCKS_AHEAD):
        result = current.evaluate_next_block(placed)
        rows_read = placed.start + placed.height
        fraction_read = runner.inputs.fraction_read(placed.source_block)
        if rows_read > look_back_at and fraction_read < _EARLY_SHARE:
            look_back_at = _LOOK_BACK_GROWTH * rows_read
            if current.abandon_if_disproved(rows_read):
                return
        yield _Evaluated(result, current.plan, fraction_read)


def _finish_blocks(evaluated_blocks: Iterator[_Evaluated], current: Pass) -> Iterator[_Evaluated]:
    for evaluated in evaluated_blocks:
        if evaluated.result:
            evaluated = replace(evaluated, result=current.finish_next_block(evaluated.plan, evaluated.result))
        yield evaluated


def _check_columns_early(plan: Plan, inputs: Inputs) -> None:
    """Stop at once for a missing column, unless it is a JSON key, which may yet come."""
    keyed_sources = {source.info.path for source in inputs.sources if source.info.is_keyed}
    missing = plan.drift.missing
    may_yet_come = bool(missing) and all(column.source in keyed_sources for column in missing)
    if not may_yet_come:
        plan.drift.check()


def _only_wanted(plan: Plan, wanted: Collection[str], headers: Headers) -> Headers:
    """Return the headers without the columns that neither a query nor the profile names."""
    named = {header for column in plan.columns if column.is_named for header in column.headers}
    return tuple(
        replace(header, names=tuple(name for name in header.names if name in named or name in wanted))
        for header in headers
    )


def _unread(plan: Plan, wanted: Collection[str] | None) -> set[str]:
    if wanted is None:
        return set()
    return {column.name for column in plan.columns if not any(header in wanted for header in column.headers)}


def _draft_profile(job: Job) -> tuple[Draft, Iterator[Block]]:
    """Return the suggested profile, and the first source's blocks, so that its top need not be read again."""
    from rowsift.assist.suggest import Suggestion, sample_of

    sources = job.inputs.sources
    wanted = None
    are_all_keyed = all(source.info.is_keyed for source in sources)
    if job.tables and job.skips_columns and are_all_keyed:
        wanted = job.tables().headers_to_suggest_for(job.inputs.headers)
    unread_blocks = sources[0].blocks(wanted)
    sampled_blocks: deque[Block] = deque()

    def sample_first_source() -> Iterator[Block]:
        for block in unread_blocks:
            sampled_blocks.append(block)
            # A JSON key that first came during the pass would spoil it.
            job.inputs.notice(0, block.names)
            yield block

    def blocks_of(position: int) -> Iterator[Block]:
        blocks = sources[position].blocks(wanted) if position else sample_first_source()
        return reshaped_blocks(sources[position], job.profile.steps_in_force, blocks)

    def first_source_again() -> Iterator[Block]:
        while sampled_blocks:
            yield sampled_blocks.popleft()
        yield from unread_blocks

    # Warnings change no row, so a query has no use for them.
    suggestion = Suggestion(job.profile, sample_of(job.inputs, blocks_of), warnings=job.tables is None)
    return suggestion, first_source_again()
