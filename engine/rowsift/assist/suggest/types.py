"""Deciding whether a column's nearest type is evident enough to reject the values that do not fit it."""

from collections.abc import Iterable, Mapping

import polars as pl
from msgspec import Struct

from rowsift.assist.suggest.candidates import Candidate, Lookalike, best_candidate
from rowsift.assist.suggest.centuries import century_of
from rowsift.assist.suggest.codes import with_code_digits, with_lost_digits, without_guards
from rowsift.assist.suggest.deliberate import deliberate_values
from rowsift.assist.suggest.offers import with_offer_note
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.questions import (
    AMBIGUITIES,
    century_question,
    currency_of,
    day_number_question,
    illustrated,
    open_question,
    question_about,
)
from rowsift.assist.suggest.sample import SampledColumn, TableSample
from rowsift.assist.suggest.trial import Trial, tidied
from rowsift.assist.suggest.words import found_in
from rowsift.names import is_nested
from rowsift.profile import Column
from rowsift.profile.model import Question
from rowsift.series import matches
from rowsift.structs import replace
from rowsift.values import DATE_TYPES, TYPES
from rowsift.values.date_conventions import would_doubt_order
from rowsift.values.evidence import Evidence, FileEvidence
from rowsift.values.hints import hints
from rowsift.values.vocabulary import EXCEL_DAY_NUMBER, NULL_WORDS, ROUNDED_CODE

_MOST_MISFITS = 0.1
_FEWEST_WITH_A_MISFIT = 5

ODD_TEXT = f"{NULL_WORDS}|{ROUNDED_CODE}"
"""The values that call for a rule in a column of text."""


class Typed(Struct, frozen=True, eq=False):
    """A column's proposed type, and its sample read as that type."""

    proposal: Proposal
    text: pl.Series
    values: pl.Series
    has_only_marks: bool = False
    """No cell is empty in the source, so each blank is one of the column's `nulls`."""


def propose_types(sample: TableSample) -> list[Typed]:
    """The type of each column. `sample.files` gain what the typed columns show."""
    candidates = [best_candidate(column, sample.files) for column in sample.columns]
    for trial in candidates:
        if isinstance(trial, Trial) and trial.misfits <= _tolerated(trial.text.count()):
            for source, its_own in trial.by_source.files.items():
                sample.files[source].typed.add(its_own.columns[trial.column.name])

    typed = []
    for column, candidate in zip(sample.columns, candidates, strict=True):
        # What its own values leave open, the other columns may settle.
        settled = best_candidate(column, sample.files) if _is_open(candidate) else candidate
        typed.append(_decided(column, settled, sample))
    return typed


def retyped(sampled: SampledColumn, sample: TableSample) -> Proposal:
    """The proposal for one column alone, once `sample.files` hold what the others have shown."""
    return _decided(sampled, best_candidate(sampled, sample.files), sample).proposal


def _is_open(candidate: Candidate) -> bool:
    if isinstance(candidate, Trial):
        return bool(candidate.faults.keys() & {"decimal_mark", "day_first"})
    return isinstance(candidate, Question)


def _tolerated(cells: int) -> float:
    """How many values may fail before a type is no longer evident."""
    return max(_MOST_MISFITS * cells, 1 if cells >= _FEWEST_WITH_A_MISFIT else 0)


def may_reject(name: str, files: Iterable[FileEvidence]) -> bool:
    """Whether an odd value makes its record wrong. Not if it is nested, since that differs by the kind of record."""
    return not (is_nested(name) and all(file.numbers == "typed" for file in files))


def disproof(
    proposal: Proposal, faults: Mapping[str, int], evidence: Evidence, cells: int, *, strict: bool
) -> Proposal | None:
    """The column as text, if its evidence or its faults, counted by rule, speak against its type.

    If `strict`, one fault does.
    """
    kind = proposal.column.type
    is_amount = kind == "money" or (kind == "decimal" and "measure" in hints(proposal.column.name))
    if evidence.numbers.padded and not is_amount:
        return proposal.as_text("a leading zero or plus sign may be part of a code.")
    misfits = faults.get("type", 0) + faults.get("scale", 0)
    if misfits > (0 if strict or kind == "json" else _tolerated(cells)):
        return proposal.as_text(f"too many values ({misfits:,}) are not {TYPES[kind].noun}.")
    if faults.get("timezone"):
        return proposal.as_text('some times name no one instant. Set type = "datetime" and a timezone.')
    question = open_question(proposal.column, faults, evidence, 0 if strict else _MOST_MISFITS * cells)
    return proposal.asking(question) if question else None


def _decided(sampled: SampledColumn, candidate: Candidate, sample: TableSample) -> Typed:
    proposal = Proposal(Column(sampled.name))
    doubtful = sampled.text
    if isinstance(candidate, Lookalike):
        proposal = proposal.as_text(candidate.why)
    elif isinstance(candidate, Question):
        proposal = proposal.asking(candidate)
    elif candidate and candidate.misfits * 2 <= candidate.text.count():
        proposal = _judged(candidate, sample)
        if proposal.column.type != "text":
            has_only_marks = not sampled.text.has_nulls()
            return Typed(_with_absence(proposal, sampled), candidate.text, candidate.values, has_only_marks)
        if candidate.failures:
            doubtful = candidate.text.filter(candidate.unread)

    if proposal.question:
        proposal = replace(proposal, question=illustrated(proposal.question, doubtful, sample.files))
    if not sampled.text.count():
        return Typed(_with_absence(proposal, sampled), sampled.text, sampled.text)
    proposal = with_text_rules(without_guards(proposal, sampled.text), sampled.text)
    text = tidied(proposal.column, sampled.text)
    proposal = with_offer_note(with_code_digits(proposal, text), text)
    return Typed(_with_absence(proposal, sampled), text, text)


def _with_absence(proposal: Proposal, sampled: SampledColumn) -> Proposal:
    return proposal.setting(may_be_absent=True) if sampled.may_be_absent else proposal


def with_text_rules(proposal: Proposal, text: pl.Series) -> Proposal:
    """The proposal with what these values call for in a column of text."""
    text = tidied(proposal.column, text)
    if not found_in(text, ODD_TEXT):
        return proposal
    null_words = found_in(text, NULL_WORDS)
    if null_words:
        proposal = proposal.setting(nulls=sorted({*null_words, *proposal.column.get("nulls", ())}))
    return with_lost_digits(proposal, text)


def _judged(trial: Trial, sample: TableSample) -> Proposal:
    """The trial's column with what its values show, or as text if they speak against it or leave something open."""
    proposal = Proposal(trial.column)
    deliberate = deliberate_values(trial)
    if deliberate:
        as_text = proposal.as_text(f"the values that are not {TYPES[trial.column.type].noun} look deliberate.")
        return replace(as_text, deliberate=frozenset((*deliberate, *trial.column.get("nulls", ()))))

    faults = {**trial.faults, "type": trial.misfits, "first_year": 0}
    if not sample.is_whole:
        # The rest of the file may settle these. If it does not, the revision asks.
        faults |= dict.fromkeys(("decimal_mark", "day_first", "formats", "clock"), 0)
    strict = not may_reject(trial.column.name, sample.files)
    disproved = disproof(proposal, faults, trial.evidence, trial.text.count(), strict=strict)
    if disproved:
        return disproved
    if strict and trial.evidence.numbers.percents:
        return proposal.as_text("it holds percentages.")
    question = _question_on_meaning(trial)
    if question:
        return proposal.asking(question)

    if trial.column.type in DATE_TYPES:
        proposal = _with_date_conventions(proposal, trial)
    else:
        proposal = _with_number_conventions(proposal, trial)
    if trial.misfits or trial.evidence.errors:
        return proposal.setting(f"Rejects the values that are not {TYPES[trial.column.type].noun}.")
    return proposal


def _question_on_meaning(trial: Trial) -> Question | None:
    """What to ask about values that can be read, but may mean something else."""
    column = trial.column
    century = century_of(trial)
    if century:
        return century_question(column, century.first_years, century.example)
    numbers = trial.evidence.numbers
    if numbers.percents and numbers.non_percents > _MOST_MISFITS * numbers.count:
        return question_about(column, AMBIGUITIES["percent"])
    return day_number_question(column) if _may_be_day_numbers(trial) else None


def _may_be_day_numbers(trial: Trial) -> bool:
    """Whether a column that is named like a date holds numbers such as 46023. Zero may stand for no date."""
    if trial.column.type not in ("integer", "decimal") or "date" not in hints(trial.column.name):
        return False
    day_numbers = int(matches(trial.text, EXCEL_DAY_NUMBER).sum())
    others = trial.values.count() - day_numbers - int((trial.text == "0").sum())
    return day_numbers > 0 and others <= _tolerated(day_numbers)


def _with_number_conventions(proposal: Proposal, trial: Trial) -> Proposal:
    """Write down what the rest of the sources may not show."""
    if trial.evidence.numbers.percents:
        note = "Percentages: 5% is read as 0.05, and a number that lacks the sign is rejected."
        proposal = proposal.setting(note, percent="always")
    currency = trial.column.get("currency", currency_of(trial.evidence))
    if currency:
        proposal = proposal.setting(f"Amounts in any currency but {currency} are rejected.", currency=currency)
    marks = {settled.mark for settled in trial.conventions} - {None}
    if marks == {","} and not trial.faults["decimal_mark"]:
        note = "A comma starts the fraction, unless a later file shows otherwise."
        proposal = proposal.setting(note, decimal_mark_by_default=",")
    return proposal


def _with_date_conventions(proposal: Proposal, trial: Trial) -> Proposal:
    """Write down what the rest of the sources may not show."""
    column = trial.column
    first_year = column.get("first_year")
    if first_year:
        proposal = proposal.setting(f"Two-digit years are read as {first_year} to {first_year + 99}.")
    orders = {settled.day_first for settled in trial.conventions} - {None}
    if len(orders) != 1:
        return proposal
    day_first = bool(orders.pop())
    if would_doubt_order(trial.evidence.dates, day_first):
        return proposal
    note = f"The {'day' if day_first else 'month'} comes first, unless a later file shows otherwise."
    return proposal.setting(note, day_first_by_default=day_first)
