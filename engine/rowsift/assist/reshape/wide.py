"""Whether a table is wide: whether some of its headers are values, as months and countries are."""

from collections import Counter
from itertools import pairwise
from statistics import median
from string import ascii_lowercase
from typing import Any

from rowsift.assist.reshape.proposal import Reshape, Scales
from rowsift.assist.reshape.sample import Form, SampleColumn, TableTop, is_made_up, share, share_of_commonest
from rowsift.assist.reshape.spreads import Spread, adds_up, find_spreads
from rowsift.names import distinct_names, loosely
from rowsift.steps.unpivot import VALUE_PART
from rowsift.structs import replace
from rowsift.values.header_words import (
    BAND,
    LEDGER_HEADER,
    category_of,
    names_a_contact_detail,
    names_a_field,
    names_a_measure,
)
from rowsift.wording import listed

_SCALES = Scales[Spread]()
evidence = _SCALES.evidence

# Usual figures that are within this many powers of ten of each other are of one size.
_CLOSE_SIZES = 0.6
_SIMILAR_SIZES = 1.0
_UNLIKE_SIZES = 2.0


def propose_unpivots(sample: TableTop) -> list[Reshape]:
    best = _SCALES.best(find_spreads(sample))
    if best is None:
        return []
    spread = best.candidate
    reshape = best.as_reshape("unpivot", _settings(spread))
    reason = f"{reshape.reason}: {listed([column.name for column in spread.columns], 4)}"
    if spread.totals:
        reason += f". This leaves out {listed([column.name for column in spread.totals], 4)}"
    return [replace(reshape, reason=reason)]


# Headers that are periods or numbers


@evidence(6, "the headers are dates or periods")
def has_periods(it: Spread) -> bool:
    return it.period is not None and not it.is_questions


@evidence(6, "the headers are numbered questions")
def has_questions(it: Spread) -> bool:
    return it.is_questions and len(it.labels) > 2


@evidence(6, "the headers are numbers or ranges")
def has_numbers(it: Spread) -> bool:
    is_bare = not it.cut and share(it.labels, lambda label: label[0].isalpha()) < 0.5
    is_ranges = all(map(BAND.fullmatch, it.labels))
    return it.is_numbered and (is_ranges or (is_bare and len(it.labels) > 2))


@evidence(6, "the same columns come again, with the next number")
def has_numbered_names(it: Spread) -> bool:
    if not it.cut or not it.numbers or it.period is not None:
        return False
    steps = [later - earlier for earlier, later in pairwise(it.numbers)]
    is_regular = share_of_commonest(steps) > 0.6 and (len(steps) > 1 or steps == [1])
    # Day 0, Day 3 and Day 14 are a series, but p50, p90 and p99 are statistics.
    is_rising = len(steps) > 1 and min(steps) > 0 and all(len(stem) > 2 for stem in it.by_stem)
    return (is_regular or is_rising) and len(it.members) > 2


@evidence(2, "they form a series")
def has_a_series(it: Spread) -> bool:
    return not it.is_categories and len(it.members) > 2


@evidence(-8, "address books number their lines and phones")
def has_contact_details(it: Spread) -> bool:
    return it.is_numbered and share(it.by_stem, names_a_contact_detail) > 0.5 and len(it.labels) < 4


@evidence(-8, "they are further fields of free text, as Note 1 and Note 2 are")
def has_numbered_remarks(it: Spread) -> bool:
    is_one_field = it.is_numbered and bool(it.cut) and len(it.by_stem) == 1 and all(map(names_a_field, it.by_stem))
    is_prose = share(it.values, lambda value: " " in value and not value.istitle()) > 0.5
    return is_one_field and is_prose and not it.has_figures


@evidence(-4, "they are a few of many variables, or the inputs of a model")
def is_among_variables(it: Spread) -> bool:
    if not it.is_numbered or not it.cut:
        return False
    is_model_input = [stem.lower() for stem in it.by_stem] == ["x"]
    other_measures = sum(map(_is_a_measure, it.kept))
    return is_model_input or (other_measures > 2 and len(it.kept) >= len(it.members))


@evidence(-3, "two periods are a small part of the table")
def is_a_pair_among_many(it: Spread) -> bool:
    return len(it.members) == 2 and len(it.kept) > 4


# Headers that are categories


@evidence(4, "the headers are members of one category")
def has_known_categories(it: Spread) -> bool:
    return it.is_categories and _category(it) is not None


@evidence(3, "another column adds them up")
def has_a_total(it: Spread) -> bool:
    return it.is_categories and any(adds_up(total, it.columns) for total in it.totals)


@evidence(4, "the headers are the same as the rows' labels")
def is_a_matrix(it: Spread) -> bool:
    row_labels = set(it.sample.columns[0].filled)
    leaves_some_out = any(column.name in row_labels for column in it.kept)
    return share(it.labels, row_labels.__contains__) > 0.6 and not leaves_some_out


@evidence(2, "the corner above the rows' labels is blank")
def has_a_blank_corner(it: Spread) -> bool:
    corner = it.sample.columns[0]
    return it.is_categories and is_made_up(corner.name) and not corner.form.is_figure and len(it.kept) == 1


@evidence(2, "they hold one kind of figure, under headers that name no measure")
def has_figures_under_names(it: Spread) -> bool:
    is_a_run = it.is_categories and it.has_figures and not it.cut and len(it.labels) > 2
    if not is_a_run or share(it.labels, names_a_measure) > 0.2:
        return False
    # Headers in small letters are more often the names of variables, so there the figures must be very alike.
    return has_proper_names(it) or (_range_of_sizes(it) <= _CLOSE_SIZES and has_only_labels_beside(it))


@evidence(4, "the headers differ only in their last letter")
def has_lettered_names(it: Spread) -> bool:
    letters = "".join(label[-1] for label in it.labels).lower()
    return it.is_categories and len({label[:-1] for label in it.labels}) == 1 and ascii_lowercase.startswith(letters)


@evidence(2, "they hold figures of one size")
def has_similar_figures(it: Spread) -> bool:
    return it.is_categories and it.has_figures and _range_of_sizes(it) <= _SIMILAR_SIZES


@evidence(4, "they hold the same few answers")
def has_shared_answers(it: Spread) -> bool:
    if not it.is_categories or it.has_figures or len(it.by_stem) > 1:
        return False
    columns_by_answer = Counter(answer for column in it.columns for answer in set(column.values))
    is_repetitive = len(columns_by_answer) * 2 <= len(it.values)
    shared = [share(column.values, lambda answer: columns_by_answer[answer] > 1) for column in it.columns]
    return is_repetitive and share(shared, lambda part: part >= 0.5) > 0.85


@evidence(2, "they hold ratings on one scale")
def has_ratings(it: Spread) -> bool:
    is_on_scale = set(it.values) <= set("12345") and "5" in it.values
    return it.is_categories and is_on_scale and len(it.labels) > 3


@evidence(2, "the headers are questions")
def has_sentences(it: Spread) -> bool:
    return share(it.labels, lambda label: label.endswith("?") or label.count(" ") > 3) > 0.6 and not _is_measured(it)


@evidence(2, "the headers repeat a word")
def has_a_stem(it: Spread) -> bool:
    return it.is_categories and bool(it.cut) and len(it.labels) > 2


@evidence(2, "the same measures come again for each")
def has_measures_for_each(it: Spread) -> bool:
    return it.is_categories and len(it.by_stem) > 1 and all(map(names_a_measure, it.by_stem))


@evidence(1, "the headers are written as names are")
def has_proper_names(it: Spread) -> bool:
    return it.is_categories and all(label[0].isupper() and "_" not in label for label in it.labels)


@evidence(1, "the other columns only label the rows")
def has_only_labels_beside(it: Spread) -> bool:
    return it.is_categories and 0 < len(it.kept) <= 3 and not any(map(_is_a_measure, it.kept))


@evidence(1, "the first column names each row")
def has_one_label(it: Spread) -> bool:
    return it.is_categories and 0 < len(it.kept) <= 2 and it.kept[0].distinct_share > 0.9


@evidence(1, "there are many such columns")
def has_many_categories(it: Spread) -> bool:
    return it.is_categories and len(it.labels) > 5


@evidence(-3, "two columns are too few to show a pattern")
def has_two_categories(it: Spread) -> bool:
    return it.is_categories and len(it.labels) == 2


@evidence(-7, "the headers name different things")
def names_variables(it: Spread) -> bool:
    if not it.is_categories or has_sentences(it) or has_lettered_names(it) or is_a_matrix(it):
        return False
    limit = 0.6 if has_ratings(it) or has_shared_answers(it) else 0.3
    return share(it.labels, lambda label: names_a_measure(label) or names_a_field(label)) > limit


@evidence(-3, "the headers are abbreviations, as those of statistics are")
def has_abbreviations(it: Spread) -> bool:
    is_short = share(it.labels, lambda label: len(label) <= 2 or (len(label) == 3 and label.isupper())) > 0.6
    # The codes of states and currencies are all of one length.
    is_codes = {len(label) for label in it.labels} in ({2}, {3}) and all(map(str.isupper, it.labels))
    return it.is_categories and is_short and not is_codes and not has_lettered_names(it) and _category(it) is None


@evidence(-2, "the columns are flags")
def has_flags(it: Spread) -> bool:
    is_true_or_false = share(it.columns, lambda column: column.form is Form.YES_OR_NO) > 0.5
    return it.is_categories and (is_true_or_false or set(it.values) <= {"0", "1"})


@evidence(-3, "some columns are flags and others are figures")
def has_flags_among_figures(it: Spread) -> bool:
    flags = share(it.columns, lambda column: len(column.values) > 9 and set(column.values) == {"0", "1"})
    return it.is_categories and 0 < flags < 1


@evidence(-2, "the figures differ widely in size")
def has_unlike_sizes(it: Spread) -> bool:
    # Some crops, countries and products are simply far larger than others.
    is_plain_names = has_proper_names(it) and not any(map(names_a_measure, it.labels)) and not has_unlike_decimals(it)
    return _may_be_variables(it) and _range_of_sizes(it) > _UNLIKE_SIZES and not is_plain_names


@evidence(-2, "some columns have decimals and others have none")
def has_unlike_decimals(it: Spread) -> bool:
    for columns in it.by_stem.values() if _may_be_variables(it) else ():
        with_decimals = [share(column.fractions, bool) for column in columns]
        if share(with_decimals, lambda part: part == 0) > 0.2 and share(with_decimals, lambda part: part > 0.7) > 0.2:
            return True
    return False


@evidence(-2, "the first or last of them is a measure of its own")
def ends_in_a_measure(it: Spread) -> bool:
    return it.is_categories and (names_a_measure(it.labels[0]) or names_a_measure(it.labels[-1]))


@evidence(-3, "other columns hold the same kind of figures")
def leaves_out_its_like(it: Spread) -> bool:
    if not it.is_numbered or not it.cut or not it.has_figures:
        return False
    usual_size = median(column.size or 0 for column in it.columns)
    unnamed = [column for column in it.kept if _is_a_measure(column) and not names_a_measure(column.name)]
    alike = [column for column in unnamed if abs((column.size or 0) - usual_size) < 0.3]
    return len(alike) > 1


@evidence(-1, "most of the table is other columns")
def is_a_minority(it: Spread) -> bool:
    return it.is_categories and len(it.kept) > len(it.members)


# What the new column of values would be like


@evidence(-6, "the columns hold different kinds of values")
def has_unlike_columns(it: Spread) -> bool:
    for columns in it.by_stem.values():
        kinds = [(column.form.is_figure, column.form is Form.MOMENT) for column in columns]
        if share_of_commonest(kinds) < 0.75:
            return True
    return False


@evidence(-2, "the rows hold different kinds of values")
def has_unlike_rows(it: Spread) -> bool:
    return it.has_figures and share(it.columns, lambda column: column.uniformity < 0.9) > 0.7


@evidence(-4, "no column would say whose the values are")
def keeps_nothing(it: Spread) -> bool:
    return not it.kept and it.period is None


def _may_be_variables(it: Spread) -> bool:
    """Whether the columns may be different measures, as Height and Weight or x1 and x2 are, and years are not."""
    return it.has_figures and (it.is_categories or (it.is_numbered and bool(it.cut)))


def _is_measured(it: Spread) -> bool:
    return it.has_figures and len(set(it.values)) > 11


def _is_a_measure(column: SampleColumn) -> bool:
    return column.form.is_figure and not names_a_field(column.name) and not is_made_up(column.name)


def _range_of_sizes(it: Spread) -> float:
    """By how many powers of ten the columns of one stem differ, at the most."""
    widest = 0.0
    for columns in it.by_stem.values():
        sizes = sorted(column.size for column in columns if column.size is not None)
        # Among many categories, a few are always far larger or smaller.
        outliers = len(sizes) // 5
        if sizes:
            widest = max(widest, sizes[-1 - outliers] - sizes[outliers])
    return widest


def _category(it: Spread) -> str | None:
    """The well-known category that half of the labels or more belong to."""
    categories = Counter(filter(None, map(category_of, it.labels)))
    for category, count in categories.most_common(1):
        if count > 1 and count * 2 >= len(it.labels):
            return category
    return None


# The step


def _settings(it: Spread) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if it.kept:
        settings["keep"] = tuple(column.name for column in it.kept)
    if it.totals:
        settings["drop"] = tuple(column.name for column in it.totals)

    stems = list(it.by_stem)
    is_stem_the_label = len(stems) == 1 and _names_the_labels(stems[0], it)
    if it.cut and not is_stem_the_label:
        name = _free_name(_name_of_labels(it), it)
        names_to = (name, VALUE_PART) if it.is_label_first else (VALUE_PART, name)
        return {**settings, "names_to": names_to, **it.cut}
    name = stems[0] if is_stem_the_label else _name_of_labels(it)
    return {**settings, "names_to": (_free_name(name, it),), "values_to": _free_name(_name_of_values(it), it)}


def _names_the_labels(stem: str, it: Spread) -> bool:
    """Whether the stem says what the columns are, as in "Store 1", and not what they hold, as in "Sales 1"."""
    is_taken = any(loosely(column.name) == loosely(stem) for column in it.kept)
    is_what_they_hold = names_a_measure(stem) or it.period is not None or not it.has_figures
    return bool(stem) and (is_taken or not is_what_they_hold)


def _name_of_labels(it: Spread) -> str:
    if it.is_questions or has_shared_answers(it) or has_sentences(it):
        return "question" if it.is_questions or has_sentences(it) else "item"
    if it.period is not None:
        return it.period
    if it.is_numbered:
        return "band" if any(map(BAND.fullmatch, it.labels)) else "number"
    category = _category(it)
    return "category" if category is None else category


def _name_of_values(it: Spread) -> str:
    if it.is_questions or has_sentences(it):
        return "answer"
    is_about_money = any(LEDGER_HEADER.search(column.name) for column in it.kept)
    if it.has_figures and (is_about_money or any(column.form is Form.MONEY for column in it.columns)):
        return "amount"
    return "percent" if all(column.form is Form.PERCENT for column in it.columns) else "value"


def _free_name(name: str, it: Spread) -> str:
    """The name, with a number after it if another column has it in any spelling."""
    taken = [*(column.name for column in it.kept), *(it.by_stem if len(it.by_stem) > 1 else ())]
    if loosely(name) not in map(loosely, taken):
        return name
    return distinct_names([*(other.lower() for other in taken), name.lower(), name.lower()])[-2]
