"""Deciding whether a column's nearest type is evident enough to reject the values that do not fit it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import polars as pl

from rowsift.assist.suggest.candidates import Candidates
from rowsift.assist.suggest.centuries import century_of
from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.marks import deliberate_values
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.questions import AMBIGUITIES, century_question, currency_of, open_question, percent_question
from rowsift.assist.suggest.rounding import ROUNDED, with_lost_digits
from rowsift.assist.suggest.sample import Sample, Sampled
from rowsift.assist.suggest.trial import Trial, tidied
from rowsift.assist.suggest.words import NULL_WORDS, found_in, guards_in
from rowsift.names import is_nested
from rowsift.profile import Column
from rowsift.series import matches
from rowsift.values import TYPES
from rowsift.values.evidence import Evidence, FileEvidence
from rowsift.wording import listed, quoted

_MOST_MISFITS = 0.1
_ZERO = "[0.,]+"
_PERCENTAGE = f".*%|{_ZERO}"
ODD_TEXT = f"{NULL_WORDS}|{ROUNDED}"
_GUARDS_NOTE = "Takes off what kept a spreadsheet from reading these codes as numbers."


@dataclass(frozen=True, eq=False)
class Typed:
    """A column's proposed type, and its sample read as that type."""

    proposal: Proposal
    text: pl.Series
    values: pl.Series
    has_only_marks: bool = False
    """No cell is empty in the source, so each blank is one of the column's `nulls`."""


def tolerated(cells: int) -> float:
    """How many values may fail before a type is no longer evident."""
    return max(_MOST_MISFITS * cells, cells >= 5)


def may_reject(name: str, files: Iterable[FileEvidence]) -> bool:
    """What is nested differs by the kind of record, so an odd value there does not make the record wrong."""
    return not (is_nested(name) and all(file.numbers == "typed" for file in files))


def disproof(
    proposal: Proposal, faults: Mapping[str, int], evidence: Evidence, cells: int, *, strict: bool
) -> Proposal | None:
    """The column as text, if its evidence or the number of values that fail each rule speaks against its type.

    If `strict`, one failure does.
    """
    kind = proposal.column.type
    is_amount = kind == "money" or (kind == "decimal" and "measure" in hints(proposal.column.name))
    if evidence["padded",] and not is_amount:
        return proposal.as_text("a leading zero or plus sign may be part of a code.")
    misfits = faults.get("type", 0) + faults.get("scale", 0)
    if misfits > (0 if strict or kind == "json" else tolerated(cells)):
        return proposal.as_text(f"too many values ({misfits:,}) are not {TYPES[kind].noun}.")
    if faults.get("timezone"):
        return proposal.as_text('some times name no one instant. Set type = "datetime" and a timezone.')
    question = open_question(proposal.column, faults, evidence, 0 if strict else _MOST_MISFITS * cells)
    return proposal.asking(question) if question else None


def propose_types(sample: Sample) -> list[Typed]:
    found = [Candidates(column, sample.files).best() for column in sample.columns]
    for trial in found:
        if isinstance(trial, Trial) and trial.misfits <= tolerated(trial.text.count()):
            for source, file in enumerate(sample.files):
                file.typed.update(trial.survey.file(source).columns[trial.column.name])
    typed = []
    for column, trial in zip(sample.columns, found, strict=True):
        # What its own values leave open, the other columns may settle.
        if isinstance(trial, Trial) and trial.faults.keys() & AMBIGUITIES.keys():
            trial = Candidates(column, sample.files).best()
        typed.append(_decided(column, trial, sample))
    return typed


def retyped(sampled: Sampled, sample: Sample) -> Proposal:
    """For one column alone, once `sample.files` holds what the others have shown."""
    return _decided(sampled, Candidates(sampled, sample.files).best(), sample).proposal


def _decided(sampled: Sampled, trial: Trial | str | None, sample: Sample) -> Typed:
    absence = sampled.may_be_absent or None
    proposal = Proposal(Column(sampled.name))
    if isinstance(trial, str):
        proposal = proposal.as_text(trial)
    elif trial and trial.misfits * 2 <= trial.text.count():
        proposal = _judged(trial, sample)
        if proposal.column.type != "text":
            has_only_marks = not sampled.text.has_nulls()
            return Typed(proposal.setting(may_be_absent=absence), trial.text, trial.values, has_only_marks)
    if guards := guards_in(sampled.text):
        proposal = proposal.setting(_GUARDS_NOTE, replace_pattern=guards)
    proposal = with_text_rules(proposal, sampled.text)
    text = tidied(proposal.column, sampled.text)
    return Typed(proposal.setting(may_be_absent=absence), text, text)


def with_text_rules(proposal: Proposal, text: pl.Series) -> Proposal:
    """What these values call for in a column of text."""
    text = tidied(proposal.column, text)
    if not found_in(text, ODD_TEXT):
        return proposal
    if words := found_in(text, NULL_WORDS):
        proposal = proposal.setting(nulls=sorted({*words, *proposal.column.get("nulls", ())}))
    return with_lost_digits(proposal, text)


def _judged(trial: Trial, sample: Sample) -> Proposal:
    proposal, kind = Proposal(trial.column), trial.column.type
    faults = {**trial.faults, "type": trial.misfits}
    if not sample.is_whole:
        # The rest of the file may settle these. If it does not, the revision asks.
        faults = {rule: count for rule, count in faults.items() if rule not in AMBIGUITIES}
    if deliberate := deliberate_values(trial):
        left = proposal.as_text(f"values such as {quoted(deliberate[0])} look deliberate.")
        return replace(left, deliberate=frozenset((*deliberate, *trial.column.get("nulls", ()))))
    strict = not may_reject(trial.column.name, sample.files)
    if disproved := disproof(proposal, faults, trial.evidence, trial.text.count(), strict=strict):
        return disproved
    if century := century_of(trial):
        return proposal.asking(century_question(trial.column, century.first_years, century.example))
    if first_year := trial.column.get("first_year"):
        proposal = proposal.setting(f"Two-digit years are read as {first_year} to {first_year + 99}.")
    if kind in ("decimal", "float") and trial.text.str.ends_with("%").any():
        if strict:
            return proposal.as_text("it holds percentages.")
        plain = ~matches(trial.text.filter(trial.values.is_not_null()), _PERCENTAGE)
        if plain.sum() > _MOST_MISFITS * len(plain):
            return proposal.asking(percent_question(trial.column))
        note = "Percentages: 5% is read as 0.05. The pattern rejects a number that lacks the sign."
        proposal = proposal.setting(note, pattern=_PERCENTAGE)
    proposal = _with_conventions(proposal, trial, sample)
    if trial.misfits:
        examples = listed(
            [quoted(value, 24) for value in trial.text.filter(trial.unread).unique(maintain_order=True)[:3]]
        )
        return proposal.setting(f"Rejects values such as {examples}.")
    return proposal


def _with_conventions(proposal: Proposal, trial: Trial, sample: Sample) -> Proposal:
    """Write down what the next file may not show."""
    if currency := currency_of(trial.evidence):
        proposal = proposal.setting(f"Amounts in any currency but {currency} are rejected.", currency=currency)
    if {settled.mark for settled in trial.conventions} - {None} == {","}:
        # In these formats a file with no evidence is read with a point, which would turn 1.234 into a fraction.
        assumes_point = all(file.numbers != "unknown" for file in sample.files)
        proposal = proposal.setting("A comma starts the fraction.", decimal_mark="," if assumes_point else None)
    if len(orders := {settled.day_first for settled in trial.conventions} - {None}) == 1:
        day_first = orders.pop()
        note = f"The {'day' if day_first else 'month'} comes first, unless a later file shows otherwise."
        proposal = proposal.setting(note, day_first_by_default=day_first)
    return proposal
