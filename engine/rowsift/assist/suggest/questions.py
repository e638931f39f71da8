"""What to ask when the values cannot settle how a column is read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from rowsift.profile import Column
from rowsift.profile.model import Question
from rowsift.settings import FrozenMap
from rowsift.values.currencies import commonest
from rowsift.values.evidence import Evidence, facts
from rowsift.values.spellings import full_year
from rowsift.wording import listed

Answers = dict[str, dict[str, Any]]

_YEAR_FIRST = tuple(f"%y{mark}%m{mark}%d" for mark in "-/.")
_ORDERS: Answers = {
    "Day first: 03/04/2026 is 3 April": {"day_first": True},
    "Month first: 03/04/2026 is March 4": {"day_first": False},
}
# By the rule that finds a value ambiguous: the question, its answers, and the keys that give them.
AMBIGUITIES: dict[str, tuple[str, Answers, str]] = {
    "day_first": ("Does the day or the month come first?", _ORDERS, "day_first = true or false"),
    "formats": (
        "Does the year come first or last?",
        {"Year first: 26-01-15 is 15 January 2026": {"formats": (*_YEAR_FIRST, "auto")}, **_ORDERS},
        'formats = ["%y-%m-%d"] or day_first = true',
    ),
    "decimal_mark": (
        "Does a point or a comma start the fraction?",
        {
            "A point: 1.234 is a little over one": {"decimal_mark": "."},
            "A comma: 1,234 is a little over one": {"decimal_mark": ","},
        },
        'decimal_mark = "." or ","',
    ),
}


def currency_counts(evidence: Evidence) -> Counter[str]:
    return Counter(dict(sorted(facts(evidence, "currency"))))


def currency_of(evidence: Evidence) -> str | None:
    return commonest(currency_counts(evidence))


def currency_answers(evidence: Evidence) -> Answers:
    marks = currency_counts(evidence).most_common(4)
    return {f"Keep amounts in {mark}, and reject the others": {"currency": mark} for mark, _ in marks}


def _question(column: Column, text: str, answers: Mapping[str, Mapping[str, Any]], keys: str) -> Question:
    kind = "decimal" if column.type == "integer" else column.type
    kept = {key: column.get(key) for key in ("nulls", "currency", "first_year") if column.get(key) is not None}
    settings = tuple((label, FrozenMap({"type": kind, **kept, **its})) for label, its in answers.items())
    return Question(column.name, text, settings, f'Set type = "{kind}" and {keys}.')


def open_question(column: Column, faults: Mapping[str, int], evidence: Evidence, tolerated: float) -> Question | None:
    """`faults` counts the values that failed by each rule, and `tolerated` is how many may be in other currencies."""
    if faults.get("currency", 0) > (tolerated if currency_of(evidence) else 0):
        marks = [mark for mark, _ in currency_counts(evidence).most_common()]
        text = f"Which currency is meant? It mixes {listed(marks)}."
        return _question(column, text, currency_answers(evidence), f'currency = "{marks[0]}"')
    return next((_question(column, *asked) for rule, asked in AMBIGUITIES.items() if faults.get(rule)), None)


def century_question(column: Column, first_years: Sequence[int], example: int) -> Question:
    answers: Answers = {f"{example:02} is {full_year(example, year)}": {"first_year": year} for year in first_years}
    text = f"Which century is the year {example:02} in?"
    keys = " or ".join(f"first_year = {year} (for {full_year(example, year)})" for year in first_years)
    return _question(column, text, answers, keys)


def percent_question(column: Column) -> Question:
    answers: Answers = {
        "The plain numbers are percentages too: 5 and 5% are both 5": {"replace": FrozenMap({"%": ""})},
        "The plain numbers are fractions: 0.05 and 5% are both 0.05": {},
    }
    text = "Are the plain numbers percentages? Only some values have a % sign."
    return _question(
        column, text, answers, 'either replace = { "%" = "" }, to drop the sign, or nothing, for 5% = 0.05'
    )
