"""Running a profile over sources of any size, a block at a time.

A pass assumes that what it has seen so far holds for the whole file: its columns, its decimal mark, its day order.
That is nearly always so. When the rest of the file proves otherwise, nothing is committed and the pass is run again.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from rowsift.assist.suggest import Suggestion, sample_of
from rowsift.blocks import Block, OnProgress, Progress
from rowsift.errors import RowsiftError
from rowsift.pipeline.delivery import Delivery
from rowsift.pipeline.evaluator import Earlier, Evaluator
from rowsift.pipeline.export import Export
from rowsift.pipeline.headers import Header
from rowsift.pipeline.inputs import Inputs
from rowsift.pipeline.memo import Memo
from rowsift.pipeline.plan import Plan, make_plan
from rowsift.pipeline.rows import BlockResult, Part
from rowsift.pipeline.seen import StreamedKeys
from rowsift.pipeline.summary import Summary
from rowsift.pipeline.tables import Tables
from rowsift.profile import Profile
from rowsift.profile.edits import Edited, Edits, RecordFinder, apply_edits
from rowsift.profile.edits.model import IDENTITY
from rowsift.threads import ahead

# Each pass settles one more link in a chain of derived columns; real profiles need three at the most.
_MOST_PASSES = 40
_EARLY = 0.3


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    profile: Profile
    export: Export
    edits: Edits
    suggest: bool
    """Add the suggested columns to the profile."""
    also_read: tuple[str, ...]
    """Files besides the sources and the profile that no output may replace."""
    tables: Callable[[], Tables] | None = None
    """Makes what is to keep the rows in memory."""
    may_skip_columns: bool = True


@dataclass(frozen=True)
class _Known:
    """What earlier passes found out."""

    earlier: Earlier | None = None
    repeats: pl.DataFrame | None = None


def replay(job: Job, on_progress: OnProgress | None = None) -> tuple[Summary, Tables | None]:
    suggestion, begun = _drafted(job) if job.suggest else (None, None)
    known = _Known()
    for number in range(_MOST_PASSES):
        profile, oddities = (suggestion.profile, suggestion.new_oddities()) if suggestion else (job.profile, None)
        tables = job.tables and job.tables()
        with Delivery(job.export, job.inputs, profile, job.edits, job.also_read) as delivery:
            run = _Pass(job, profile, known, one_dtype=delivery.needs_one_dtype or tables is not None, tables=tables)
            for sifted, plan, fraction in ahead(run.blocks(None if number else begun)):
                if sifted:
                    delivery.add(plan, sifted)
                    if oddities:
                        oddities.add(sifted)
                    if tables:
                        tables.add(plan, sifted)
                if on_progress:
                    on_progress(Progress("Cleaning again" if number else "Cleaning", round(fraction * 1000), 1000))
            if better := run.corrections():
                known = better
                continue
            if suggestion and oddities and suggestion.revise(run.sifter.survey, delivery.tally, oddities):
                known = _Known()
                continue
            return delivery.commit(run.plan), tables
    raise RowsiftError(
        "The way to read the values never settled", "Set decimal_mark, day_first and scale in the profile."
    )


def _drafted(job: Job) -> tuple[Suggestion, Iterator[Block]]:
    """The suggested profile, and the first source's blocks, so that its top need not be read again."""
    sources, wanted = job.inputs.sources, None
    if job.tables and job.may_skip_columns and not job.edits and all(source.info.is_keyed for source in sources):
        wanted = job.tables().headers_to_suggest_for(job.inputs.headers)
    rest, top = sources[0].blocks(wanted), deque[Block]()

    def blocks_of(source: int) -> Iterator[Block]:
        for block in sources[source].blocks(wanted) if source else rest:
            top.extend([] if source else [block])
            yield block

    # Warnings change no row, so a query has no use for them.
    suggestion = Suggestion(job.profile, sample_of(job.inputs, blocks_of), warnings=job.tables is None)
    return suggestion, chain((top.popleft() for _ in range(len(top))), rest)


class _Pass:
    def __init__(self, job: Job, profile: Profile, known: _Known, *, one_dtype: bool, tables: Tables | None) -> None:
        self._job, self._known, self._one_dtype = job, known, one_dtype
        self.plan = make_plan(profile, job.inputs.headers)
        self.sifter = Evaluator(job.inputs.new_evidence, one_dtype=one_dtype, earlier=known.earlier)
        self._keys = StreamedKeys(self.plan, known.repeats)
        self._finder = RecordFinder(job.edits.frame["record"])
        self._wanted = tables.headers_needed(self.plan) if tables and job.may_skip_columns and not job.edits else None
        self._named = {header for bound in self.plan.columns if bound.is_named for header in bound.headers}
        if self._wanted is not None:
            self.plan = make_plan(profile, self._headers())
        self._is_void = False
        self._rows_seen: float = math.inf
        # A JSON key may yet come, but a header is complete.
        keyed = {source.info.path for source in job.inputs.sources if source.info.is_keyed}
        missing = self.plan.drift.missing
        if not (missing and all(one.source in keyed for one in missing)):
            self.plan.drift.check()

    def blocks(self, begun: Iterator[Block] | None) -> Iterator[tuple[BlockResult | None, Plan, float]]:
        """Each block judged, or None once the pass is known to be void and goes on only to learn the rest."""
        inputs, start, first_dtypes = self._job.inputs, 0, None
        look_back_at = self._known.earlier.rows if self._known.earlier else 0
        for source, block in ahead(inputs.blocks(self._wanted, begun)):
            edited = self._edited(source, block)
            if self._widened(source, edited.block.names) and start:
                self._is_void = True
            [sifted] = self.sifter.sift(self.plan, [Part(source, start, edited, Memo(keeps=False))])
            dtypes = [one.cells.values.dtype for one in sifted.columns if self._one_dtype or one.bound.compared]
            first_dtypes = first_dtypes or dtypes
            self._is_void |= dtypes != first_dtypes
            start += block.height
            fraction = inputs.fraction_read(source, block)
            # A sorted file shows its day order on the 13th of the first month. Starting again then wastes little.
            if start > look_back_at and fraction < _EARLY:
                look_back_at = 1.25 * start
                if not self.sifter.was_right():
                    self._rows_seen = start
                    return
            yield None if self._is_void else self._keys.apply(self.plan, sifted), self.plan, fraction

    def corrections(self) -> _Known | None:
        """What the next pass must know, unless this one was right."""
        if self._is_void or not self.sifter.was_right():
            return _Known(Earlier(self.sifter.survey, self._rows_seen))
        repeats = self._keys.overruled()
        return None if repeats is None else replace(self._known, repeats=repeats)

    def _widened(self, source: int, names: tuple[str, ...]) -> bool:
        """Plan for any columns that are new. Whether that changes what the outputs hold."""
        inputs, before = self._job.inputs, self.plan
        inputs.notice(source, names)
        if (headers := self._headers()) == before.headers:
            return False
        self.plan = make_plan(before.profile, headers)
        return (before.titles, before.as_read) != (self.plan.titles, self.plan.as_read)

    def _headers(self) -> tuple[Header, ...]:
        """Without the columns that neither a query nor the profile names."""
        if (wanted := self._wanted) is None:
            return self._job.inputs.headers
        return tuple(
            replace(one, names=tuple(name for name in one.names if name in self._named or name in wanted))
            for one in self._job.inputs.headers
        )

    def _edited(self, source: int, block: Block) -> Edited:
        edits = self._job.edits
        if not edits:
            return Edited(block, block)
        found = self._finder.find([(0, block)]).join(edits.frame, on=IDENTITY)
        return apply_edits(block, self._job.inputs.sources[source], found)
