"""The entries of the problem list.

To list a new kind, write a function from a result to its entries and add it to `_FINDERS`. What `f` then does with it
is registered with `actions.fixes.resolve`.
"""

from collections.abc import Callable, Iterator
from enum import Enum

from msgspec import Struct

from rowsift.assist import table_offers
from rowsift.pipeline.findings import Cause
from rowsift.pipeline.headers import Drift
from rowsift.pipeline.rows import MERGED
from rowsift.session import Result
from rowsift.wording import listed
from rowsift_tui.words import problem_title


class Severity(Enum):
    """What an entry means for the export. All but the first three are the outcomes of rules."""

    STOP = "stop"
    """Nothing is exported until it is settled."""
    QUESTION = "question"
    OFFER = "offer"
    REJECT = "reject"
    DROP = "drop"
    NULL = "null"
    WARN = "warn"


class ProblemEntry(Struct, frozen=True):
    subject: object
    """What it is about. This identifies the entry from one result to the next, and its type decides what `f` does."""
    severity: Severity
    column: str
    text: str
    count: int | None = None
    """How many rows have it, if it is about rows."""
    columns: tuple[str, ...] = ()
    """The columns to bring into sight for it."""
    explanation: str = ""
    """A sentence for an entry that has no rows."""
    fix_hint: str = ""
    """What `f` does for an entry that has no rows, as in "f answers"."""

    @property
    def cause(self) -> Cause | None:
        return self.subject if isinstance(self.subject, Cause) else None


def _failed_rules(result: Result) -> Iterator[ProblemEntry]:
    for problem in result.problems:
        cause = problem.cause
        if cause == MERGED:
            # Like a row that was dropped by hand, it has been decided on.
            continue
        yield ProblemEntry(
            cause, Severity(cause.outcome), cause.column, problem_title(cause), problem.count, cause.cells
        )


def _open_questions(result: Result) -> Iterator[ProblemEntry]:
    profile = result.document.profile
    for question in profile.questions:
        is_answered = "type" in profile.column(question.column).settings
        if question.column in result.plan.positions and not is_answered:
            yield ProblemEntry(
                question,
                Severity.QUESTION,
                question.column,
                "text until you say how to read it",
                columns=(question.column,),
                explanation=question.text,
                fix_hint="answers",
            )


def _missing_columns(result: Result) -> Iterator[ProblemEntry]:
    # A column of a JSON source may yet turn up in a later record.
    if not result.is_complete:
        return
    for missing in result.plan.drift.missing:
        new_header = missing.renamed_to
        yield ProblemEntry(
            missing,
            Severity.STOP,
            missing.column,
            f"missing: now {new_header}?" if new_header else "missing from the source",
            columns=(new_header,) if new_header else (missing.column,),
            explanation=f"{missing}. The export waits for this.",
            fix_hint="matches it with a header",
        )


def _new_columns(result: Result) -> Iterator[ProblemEntry]:
    profile = result.document.profile
    drift = result.plan.drift
    renamed = {missing.renamed_to for missing in drift.missing}
    names = tuple(name for name in drift.new if name not in renamed)
    are_kept_unasked = profile.path and profile.columns and profile.extra_columns == "keep"
    if names and (drift.new_is_fatal or are_kept_unasked):
        yield ProblemEntry(
            Drift(new=names),
            Severity.STOP if drift.new_is_fatal else Severity.OFFER,
            "(columns)",
            f"not in the profile: {listed(names)}",
            columns=names,
            explanation=f"Columns not in the profile: {listed(names)}.",
            fix_hint="adds them to it, or leaves them out",
        )


def _table_problems(result: Result) -> Iterator[ProblemEntry]:
    for problem in result.table_problems:
        stops = problem.outcome == "stop"
        yield ProblemEntry(
            problem,
            Severity.STOP if stops else Severity.WARN,
            problem.column if problem.column else "(table)",
            problem.problem,
            columns=(problem.column,) if problem.column else (),
            explanation=f"{problem.message}. The export waits for this." if stops else f"{problem.message}.",
            fix_hint="can make this file the baseline" if problem.rule == "baseline" else "shows what can be done",
        )


def _layout_doubts(result: Result) -> Iterator[ProblemEntry]:
    for doubt in table_offers.layout_doubts(result):
        text = f"is line {doubt.line} a record?"
        yield ProblemEntry(doubt, Severity.QUESTION, "(line)", text, explanation=doubt.question, fix_hint="answers")


def _other_sheets(result: Result) -> Iterator[ProblemEntry]:
    offer = table_offers.sheets_offer(result)
    if offer:
        yield ProblemEntry(
            offer,
            Severity.OFFER,
            "(sheets)",
            f"{len(offer.names)} have these columns: read them all?",
            explanation=f"The sheets {listed(offer.names)} have the same columns, but only one is read.",
            fix_hint="reads them as one table",
        )


def _unmatched_sources(result: Result) -> Iterator[ProblemEntry]:
    offer = table_offers.matching_offer(result)
    if offer:
        yield ProblemEntry(
            offer,
            Severity.OFFER,
            "(sources)",
            "their columns differ: match them?",
            explanation="The sources call their columns by different names, so their rows do not line up.",
            fix_hint="sets them side by side, with matches proposed",
        )


def _reshapes(result: Result) -> Iterator[ProblemEntry]:
    offer = table_offers.reshape_offer(result)
    if offer:
        likeliest = offer.reshapes[0]
        explanation = f"{likeliest.title}? {likeliest.reason}."
        text = f"{likeliest.title[0].lower()}{likeliest.title[1:]}?"
        yield ProblemEntry(offer, Severity.OFFER, "(shape)", text, explanation=explanation, fix_hint="previews it")


def _balances(result: Result) -> Iterator[ProblemEntry]:
    for offer in table_offers.balance_offers(result):
        if offer.breaks_at is None:
            text = f"follows {offer.amount}: check that?"
            explanation = f"{offer.column} is a running balance of {offer.amount}. Checking it shows up a lost row."
        else:
            text = f"does not follow {offer.amount} on line {offer.breaks_at:,}: check that?"
            explanation = (
                f"{offer.column} follows {offer.amount}, but not on line {offer.breaks_at:,}. A row may be lost."
            )
        yield ProblemEntry(
            offer,
            Severity.OFFER,
            offer.column,
            text,
            columns=(offer.column, offer.amount),
            explanation=explanation,
            fix_hint="makes it a rule",
        )


def _net_balances(result: Result) -> Iterator[ProblemEntry]:
    offer = table_offers.net_balance_offer(result)
    if offer:
        terms = " and ".join(offer.terms)
        yield ProblemEntry(
            offer,
            Severity.OFFER,
            offer.column,
            f"check it against {terms}?",
            columns=(offer.column,),
            explanation=f"{offer.column} should move by {terms}. Checking it shows up a lost row.",
            fix_hint="checks it",
        )


_FINDERS: tuple[Callable[[Result], Iterator[ProblemEntry]], ...] = (
    _layout_doubts,
    _other_sheets,
    _reshapes,
    _failed_rules,
    _open_questions,
    _missing_columns,
    _new_columns,
    _table_problems,
    _balances,
    _net_balances,
)


def problem_entries(result: Result) -> tuple[ProblemEntry, ...]:
    """Every entry. Unmatched sources and what stops the export come first, since they often cause the others."""
    entries = [entry for find in _FINDERS for entry in find(result)]
    return (*_unmatched_sources(result), *sorted(entries, key=lambda entry: entry.severity is not Severity.STOP))
