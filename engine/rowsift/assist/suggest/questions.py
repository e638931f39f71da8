"""What to ask when the values cannot settle how a column is read. Each answer is the settings that it gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl

from rowsift.assist.suggest.trial import attempt
from rowsift.profile import Column
from rowsift.profile.model import Question
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from rowsift.values.currencies import commonest
from rowsift.values.date_spellings import full_year
from rowsift.values.evidence import Evidence, FileEvidence
from rowsift.values.vocabulary import LEDGER_SIDES
from rowsift.wording import listed

Answers = dict[str, dict[str, Any]]
"""The settings that each answer gives, by its label."""

_MOST_CURRENCIES = 4
_VALUES_TRIED = 200
_KEYS_THAT_AN_ANSWER_KEEPS = ("nulls", "currency", "first_year")


class Ambiguity(NamedTuple):
    text: str
    answers: Answers
    keys: str
    """How to answer in a profile."""


def century_choices() -> tuple[int, int]:
    """The values of `first_year` for dates that all lie in the past, and for those that may lie far ahead."""
    this_year = date.today().year
    return this_year - 99, this_year - 35


_ORDERS: Answers = {
    "Day first": {"day_first": True},
    "Month first": {"day_first": False},
}
_YEAR_FIRST_FORMATS = ("%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "auto")

AMBIGUITIES = {
    "day_first": Ambiguity("Does the day or the month come first?", _ORDERS, "day_first = true or false"),
    "formats": Ambiguity(
        "Does the year come first or last?",
        {"Year first": {"formats": _YEAR_FIRST_FORMATS}, **_ORDERS},
        'formats = ["%y-%m-%d"] or day_first = true',
    ),
    "first_year": Ambiguity(
        "Which century are the two-digit years in?",
        {f"From {year} to {year + 99}": {"first_year": year} for year in century_choices()},
        "first_year, the earliest year that two digits can mean",
    ),
    "clock": Ambiguity(
        "Are these times on a 24-hour clock? None is after 12:59, so they may have lost their am and pm.",
        {"The times are right as written": {"clock": "as written"}},
        'clock = "as written", or export them again with am and pm',
    ),
    "decimal_mark": Ambiguity(
        "Does a point or a comma start the fraction?",
        {
            "A point": {"decimal_mark": "."},
            "A comma": {"decimal_mark": ","},
        },
        'decimal_mark = "." or ","',
    ),
    "negative": Ambiguity(
        "Which amounts are negative, those marked CR or DR?",
        {f"{side} is negative": {"negative": side} for side in LEDGER_SIDES},
        'negative = "CR" or "DR"',
    ),
    "percent": Ambiguity(
        "Are the plain numbers percentages? Only some values have a % sign.",
        {
            "All are percentages: drop the sign": {
                "replace": FrozenMap({"%": ""}),
                "percent": "never",
            },
            "The plain numbers are fractions": {"percent": "optional"},
        },
        'either replace = { "%" = "" }, to drop the sign, or percent = "optional", for 5% = 0.05',
    ),
}
"""By the rule that finds a value ambiguous."""


def currency_counts(evidence: Evidence) -> Counter[str]:
    """How many amounts have each sign or code. Ties are in alphabetical order."""
    return Counter(dict(sorted(evidence.numbers.currencies.items())))


def currency_of(evidence: Evidence) -> str | None:
    return commonest(currency_counts(evidence))


def currency_answers(evidence: Evidence) -> Answers:
    marks = currency_counts(evidence).most_common(_MOST_CURRENCIES)
    return {f"Keep amounts in {mark}, and reject the others": {"currency": mark} for mark, _ in marks}


def sign_ambiguity(evidence: Evidence) -> Ambiguity:
    """The question about CR and DR. Where only one of them is written, the unmarked amounts are the other."""
    sides = evidence.numbers.sides
    if len(sides) != 1:
        return AMBIGUITIES["negative"]
    [side] = sides
    answers: Answers = {
        f"{side} is negative": {"negative": side},
        f"{side} is positive, and the others are negative": {"negative": f"not {side}"},
    }
    return Ambiguity(f"Are the amounts marked {side} negative?", answers, f'negative = "{side}" or "not {side}"')


def question_about(column: Column, ambiguity: Ambiguity) -> Question:
    """The question for a column that has been tried as a type, which each answer gives it."""
    kind = "decimal" if column.type == "integer" else column.type
    kept = {key: column.get(key) for key in _KEYS_THAT_AN_ANSWER_KEEPS if column.get(key) is not None}
    answers = tuple((label, FrozenMap({"type": kind, **kept, **own})) for label, own in ambiguity.answers.items())
    return Question(column.name, ambiguity.text, answers, f'Set type = "{kind}" and {ambiguity.keys}.')


def open_question(column: Column, faults: Mapping[str, int], evidence: Evidence, tolerated: float) -> Question | None:
    """What the faults, counted by rule, leave to ask. Up to `tolerated` amounts may be in other currencies."""
    marks = [mark for mark, _ in currency_counts(evidence).most_common()] if faults.get("currency") else []
    if len(marks) > 1 and faults["currency"] > (tolerated if currency_of(evidence) else 0):
        text = f"Which currency is meant? It mixes {listed(marks)}."
        return question_about(column, Ambiguity(text, currency_answers(evidence), f'currency = "{marks[0]}"'))
    if faults.get("negative"):
        return question_about(column, sign_ambiguity(evidence))
    for rule, ambiguity in AMBIGUITIES.items():
        # A few numbers without the % sign are mistakes, and raise no question.
        if faults.get(rule) and rule != "percent":
            return question_about(column, ambiguity)
    return None


def century_question(column: Column, first_years: Sequence[int], example: int) -> Question:
    answers: Answers = {f"{example:02} is {full_year(example, year)}": {"first_year": year} for year in first_years}
    keys = " or ".join(f"first_year = {year} (for {full_year(example, year)})" for year in first_years)
    return question_about(column, Ambiguity(f"Which century is the year {example:02} in?", answers, keys))


def day_number_question(column: Column) -> Question:
    """For numbers such as 46023, under a name that speaks of a date."""
    kind = "date" if column.type == "integer" else "datetime"
    nulls = {"nulls": column.get("nulls")} if column.get("nulls") else {}
    answers: Answers = {
        "Excel dates": {"type": kind, "formats": ("auto", "excel")},
        "Excel dates from 1904, as on old Macs": {"type": kind, "formats": ("auto", "excel1904")},
        "Plain numbers": {"type": column.type},
    }
    return Question(
        column.name,
        "Are these Excel's day numbers?",
        tuple((label, FrozenMap({**settings, **nulls})) for label, settings in answers.items()),
        f'Set type = "{kind}" and formats = ["auto", "excel"], or type = "{column.type}".',
    )


def list_question(name: str) -> Question:
    """For values such as 1,3 in a file that does not show its decimal mark."""
    answers = (
        ("Lists of choices", FrozenMap[Any]({"type": "text"})),
        ("Numbers", FrozenMap[Any]({"type": "decimal", "decimal_mark": ","})),
    )
    remedy = 'Set type = "text", or type = "decimal" and decimal_mark = ",".'
    return Question(name, "Are these lists of choices, or numbers with a decimal comma?", answers, remedy)


def illustrated(question: Question, text: pl.Series, files: Sequence[FileEvidence]) -> Question:
    """The question with a few of these values on which its answers differ, and what each answer makes of them."""
    values = text.drop_nulls().unique(maintain_order=True).head(_VALUES_TRIED).sort()
    readings = [
        attempt(Column(question.column, settings), [values], files[:1]).values.to_list()
        for _, settings in question.answers
    ]
    rows = range(len(values))
    telling = [row for row in rows if len({_in_words(reading[row]) for reading in readings}) > 1]
    choices = telling if telling else list(rows)
    shown = sorted({choices[0], choices[len(choices) // 2], choices[-1]}) if choices else []
    outcomes = ("; ".join(_in_words(reading[row]) for row in shown) for reading in readings)
    return replace(question, examples=tuple(values[row] for row in shown), outcomes=tuple(outcomes))


def _in_words(value: object) -> str:
    """A value in a spelling that has only one reading."""
    if value is None:
        return "rejected"
    if isinstance(value, datetime):
        return f"{value.day} {value:%b %Y %H:%M}"
    if isinstance(value, date):
        return f"{value.day} {value:%b %Y}"
    if isinstance(value, Decimal):
        plain = format(value, "f")
        return plain.rstrip("0").rstrip(".") if "." in plain else plain
    return str(value)
