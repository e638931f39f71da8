"""From a file's evidence to the conventions by which a column of numbers is read."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from rowsift.names import loosely
from rowsift.structs import replace
from rowsift.values.currencies import accepts, commonest
from rowsift.values.digits import MAX_SCALE
from rowsift.values.evidence import (
    Conventions,
    FileEvidence,
    FormatEvidence,
    NumberEvidence,
    ParseContext,
    ThousandthsSearch,
)
from rowsift.values.number_spellings import other_mark
from rowsift.values.vocabulary import CURRENCIES_WITH_THOUSANDTHS

# "1.234" takes the column's mark only if this share of the values that show one agree.
_AGREEMENT = 0.95
# With this share of percentages, the plain numbers are the odd ones out.
_MOSTLY_PERCENTS = 0.9
# It takes so many values to show that a column has lost its fractions: if the profile says that it had some, or not.
_FEWEST_WITH_SAVED_SCALE = 3
_FEWEST_WITHOUT = 10
_MOST_TYPOS = 2

_NOTHING_TO_SETTLE = Conventions()


class MarkChoice(NamedTuple):
    mark: str | None
    is_sure: bool
    """Sure enough to read `1.234` by."""


def is_under_saved_header(context: ParseContext) -> bool:
    """Whether the column has the header that its `..._by_default` keys were learned under."""
    learned_under = context.options.get("learned_under", context.name)
    return context.header is None or loosely(context.header) == loosely(learned_under)


def settle_numbers(context: ParseContext, evidence: FormatEvidence) -> Conventions:
    """The currency, scale, use of % and decimal mark by which a block is read."""
    file = evidence.file_of(context)
    here = context.here.numbers
    if context.options.type == "integer" and not here.marks and not here.ambiguous:
        return _NOTHING_TO_SETTLE

    currency = currency_in(context, evidence)
    is_foreign = context.options.type == "money" and not accepts(currency, file.currencies.get(context.header, ""))
    conventions = Conventions(
        currency=currency if here.currencies or is_foreign else None,
        unmarked_are_foreign=is_foreign,
        scale=scale_in(context, evidence, currency),
        percent=_percent(context, file),
    )
    if not here.ambiguous and not here.marks:
        return conventions
    choice = decimal_mark_in(context, file, currency)
    stores_numbers = file.numbers == "typed" or file.from_rejects.stores_numbers
    return replace(
        conventions,
        mark=choice.mark,
        mark_is_sure=choice.is_sure and bool(here.ambiguous),
        point_is_native=stores_numbers and choice.mark != ".",
    )


def currency_in(context: ParseContext, evidence: FormatEvidence) -> str | None:
    """The column's one currency: the profile's, else that of a workbook's format, else the commonest."""
    if context.options.type != "money":
        return None
    chosen: str | None = context.options.get("currency")
    if chosen:
        return chosen
    file = evidence.file(context.source)
    if (context.name, "currency") in file.from_rejects.by_column:
        return file.from_rejects.by_column[context.name, "currency"]
    # The first source speaks for all, so that two workbooks in different currencies are not merged.
    first_file = next(iter(evidence.files.values()))
    formatted = first_file.currencies.get(first_file.headers.get(context.name))
    if formatted:
        return formatted
    marked = evidence.columns[context.name].numbers.currencies
    return commonest(marked) if marked else file.currencies.get(context.header)


def _percent(context: ParseContext, file: FileEvidence) -> str:
    """Whether a number must have a % sign. Where only some have, 5% may as well be meant as 5 as 0.05."""
    chosen: str | None = context.options.get("percent")
    if chosen:
        return chosen
    if "%" in context.options.get("pattern", ""):
        return "optional"
    if file.from_rejects.doubts(context, "percent"):
        return file.from_rejects.by_column.get((context.name, "percent")) or "unsettled"
    own = file.columns[context.name].numbers
    if not own.percents or not own.non_percents:
        return "optional"
    if own.percents >= _MOSTLY_PERCENTS * (own.percents + own.non_percents):
        return "always"
    return "never" if context.here.numbers.percents else "optional"


# The decimal mark


def decimal_mark_in(context: ParseContext, file: FileEvidence, currency: str | None) -> MarkChoice:
    """The column's decimal mark in one source.

    The profile's `decimal_mark` is final. Then come the column's own values, its saved mark, the other columns,
    and last the habit of the format.
    """
    chosen = context.options.get("decimal_mark") or file.from_rejects.shown(context, "decimal_mark")
    if chosen:
        return MarkChoice(chosen, is_sure=True)

    own = file.columns[context.name].numbers
    own_marks = _shown_marks(own, currency)
    saved = context.options.get("decimal_mark_by_default") if is_under_saved_header(context) else None
    if own_marks:
        choice = _by_majority(own_marks, own, _expected_mark(file, own, saved))
    elif saved:
        choice = _by_saved_mark(context, file, saved)
    else:
        choice = _by_other_columns(file, own)

    # In a rejects file, the values that show a mark may be there for having the wrong one.
    is_doubted = file.from_rejects.doubts(context, "decimal_mark")
    if is_doubted or (not own_marks and _is_out_of_character(context, file, choice.mark)):
        return MarkChoice(choice.mark, is_sure=False)
    return choice


def _habit(file: FileEvidence) -> str | None:
    return None if file.numbers == "unknown" else "."


def _expected_mark(file: FileEvidence, own: NumberEvidence, saved: str | None) -> str | None:
    """The mark to expect of a column: the saved one, unless the other columns have given theirs up."""
    if saved is None:
        return _habit(file)
    everywhere = file.typed.numbers
    others_against = everywhere.marks_against_saved - own.marks_against_saved
    others_as_saved = everywhere.marks_as_saved - own.marks_as_saved
    return other_mark(saved) if others_against > max(others_as_saved, _MOST_TYPOS) else saved


def _shown_marks(evidence: NumberEvidence, currency: str | None = None) -> Counter[str]:
    marks: Counter[str] = Counter()
    for shown, count in evidence.marks.items():
        if currency is None or accepts(currency, shown.currency):
            marks[shown.mark] += count
    return marks


def _ambiguous_marks(evidence: NumberEvidence) -> set[str]:
    return {marked.mark for marked in evidence.ambiguous}


def _by_majority(marks: Counter[str], own: NumberEvidence, expected: str | None) -> MarkChoice:
    if marks["."] == marks[","]:
        return MarkChoice(expected, is_sure=False)
    mark, count = marks.most_common(1)[0]
    # Against what is expected, a typo such as $45,00 is no proof. A few fractions among many like 1,234 are.
    as_thousands = sum(times for marked, times in own.ambiguous.items() if marked.mark != mark)
    is_outnumbered = 2 * count <= (as_thousands if count > _MOST_TYPOS else own.ambiguous.total())
    if expected and mark != expected and is_outnumbered:
        return MarkChoice(mark, is_sure=False)
    return MarkChoice(mark, is_sure=count >= _AGREEMENT * marks.total())


def _saved_scale(context: ParseContext) -> int | None:
    if context.options.type == "integer":
        return 0
    scale: int | None = context.options.get("scale", context.options.get("min_scale"))
    return scale


def _by_saved_mark(context: ParseContext, file: FileEvidence, saved: str) -> MarkChoice:
    """The mark of a column that has only values like `1.234`. Its saved scale says whether they are fractions."""
    everywhere = file.typed.numbers
    others_have_changed = everywhere.marks_against_saved > everywhere.marks_as_saved
    written = _ambiguous_marks(file.columns[context.name].numbers)
    scale = _saved_scale(context)
    if len(written) != 1 or scale is None:
        return MarkChoice(saved, is_sure=not others_have_changed)

    mark = written.pop()
    fitting = mark if scale >= 3 else other_mark(mark)
    if fitting == saved or others_have_changed:
        return MarkChoice(fitting, is_sure=True)
    return MarkChoice(saved, is_sure=False)


def _by_other_columns(file: FileEvidence, own: NumberEvidence) -> MarkChoice:
    habit = _habit(file)
    typed_marks = _shown_marks(file.typed.numbers)
    marks = typed_marks if typed_marks else _shown_marks(file.untyped().numbers)
    if not marks:
        return MarkChoice(habit, is_sure=habit is not None and not _points_may_group(own, file))

    choice = _by_majority(marks, own, habit)
    has_doubted_column = any(key == "decimal_mark" for _, key in file.from_rejects.by_column)
    # Survey answers such as "1,3" are no decimal commas.
    may_be_lists = not typed_marks and all(most.places < 2 for most in file.untyped().numbers.most_places)
    if has_doubted_column or (may_be_lists and habit is not None and choice.mark != habit):
        return MarkChoice(choice.mark, is_sure=False)
    return choice


def _points_may_group(own: NumberEvidence, file: FileEvidence) -> bool:
    """Whether something suggests that `1.200` is over a thousand, against the habit of the format."""
    currencies = {marked.currency for marked in own.ambiguous if marked.mark == "."}
    if currencies - {""} - CURRENCIES_WITH_THOUSANDTHS:
        return True
    if currencies != {""} or file.numbers == "typed":
        return False
    # Whoever writes three places for every number does not write -15, and thousands are often round.
    are_round = own.ambiguous_ending_in_zero == own.ambiguous.total() and _ambiguous_marks(own) == {"."}
    has_european_dates = file.typed.dates.with_points > 0 or file.untyped().dates.with_points > 0
    return own.bare_wholes > 0 or are_round or has_european_dates


def _is_out_of_character(context: ParseContext, file: FileEvidence, mark: str | None) -> bool:
    """Whether the mark would turn a column of fractions into thousands, or one of thousands into small numbers."""
    own = file.columns[context.name].numbers
    ambiguous = own.ambiguous.total()
    written = _ambiguous_marks(own)
    if context.options.type == "integer":
        return mark in written and file.numbers != "typed" and own.bare_wholes > 0
    if context.options.type == "money" or mark in written or ambiguous < own.count - own.zeros:
        return False
    if _saved_scale(context):
        return ambiguous >= _FEWEST_WITH_SAVED_SCALE
    return ambiguous >= _FEWEST_WITHOUT and own.ambiguous_ending_in_zero * 2 < ambiguous


# The scale


def scale_in(context: ParseContext, evidence: FormatEvidence, currency: str | None) -> int:
    """The number of decimal places of the column's type: the profile's, or as many as the values need."""
    if context.options.type in ("integer", "float"):
        return 0
    chosen: int | None = context.options.get("scale")
    if chosen is not None:
        return chosen

    is_for_whole_column = context.one_dtype or context.compared or context.here.numbers.wide
    numbers = evidence.columns[context.name].numbers if is_for_whole_column else context.here.numbers
    needed = [most.places for most in numbers.most_places if accepts(currency, most.currency)]
    scale: int = max([context.options.get("min_scale", 0), *needed])
    if scale >= 3 or not numbers.ambiguous:
        return min(scale, MAX_SCALE)
    if is_for_whole_column:
        has_thousandths = _any_file_has_thousandths(context, evidence, currency)
    else:
        has_thousandths = _has_thousandths(context, evidence.file(context.source), numbers, currency)
    return 3 if has_thousandths else scale


def _has_thousandths(context: ParseContext, file: FileEvidence, numbers: NumberEvidence, currency: str | None) -> bool:
    """Whether one of these numbers like `1.234` is a fraction in this file."""
    written = _ambiguous_marks(numbers)
    in_this_file = replace(context, header=file.headers.get(context.name))
    return bool(written) and decimal_mark_in(in_this_file, file, currency).mark in written


def _any_file_has_thousandths(context: ParseContext, evidence: FormatEvidence, currency: str | None) -> bool:
    """Every block asks this. Files are read in order, so of those searched only the latest can have changed."""

    def has_them(file: FileEvidence) -> bool:
        return _has_thousandths(context, file, file.columns[context.name].numbers, currency)

    key = (context.name, currency, context.options.get("decimal_mark"))
    search = evidence.thousandths.get(key, ThousandthsSearch())
    latest, *finished = islice(reversed(evidence.files.values()), len(evidence.files) - search.files_finished)
    found = search.found or any(map(has_them, finished))
    evidence.thousandths[key] = ThousandthsSearch(len(evidence.files) - 1, found)
    return found or has_them(latest)
