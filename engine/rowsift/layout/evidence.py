"""What speaks for and against each role of a row.

Being a record scores 0 unless something speaks against it, so each weight says how much likelier a role is than that.
What it costs to go from one role to the next is in `grammar`.
"""

import re

from rowsift.layout.cells import VALUE_KINDS, CellShape, broad_kind, is_value, is_year
from rowsift.layout.features import NEIGHBOURS, RowFeatures
from rowsift.layout.headers import is_no_units, is_tags
from rowsift.layout.model import Model, Role
from rowsift.layout.rows import JUDGED_COLUMNS, Row
from rowsift.names import loosely
from rowsift.values.vocabulary import ANSWER_HEADING, COLUMN_NAME, CURRENCY_CODES, TIME_COLUMN_NAME, UNIT

ROLES = Model[RowFeatures]()
evidence = ROLES.evidence

_ACCOUNT_NUMBER = re.compile(r"(?:[A-Z]{2})?(?:[\d*][ -]?){7,}")
_ACCOUNT_CODE = re.compile(r"[A-Z*]{2,}\d[\d *]+")
# It takes so many full records to show that a table has no sparse ones.
_TELLING_RECORDS = 8

_FIVE_WORDS = re.compile(r"(?:\S+ +){4}")


# Titles


@evidence(Role.TITLE, weight=1, because="it has a single cell, above a wider table")
@evidence(Role.HEADER, weight=-7, because="it has a single cell, above a wider table")
def has_one_cell(it: RowFeatures) -> bool:
    return it.is_lone_cell


@evidence(Role.TITLE, weight=-2, because="it is a lone cell, but below a row that could be the header")
def is_one_cell_below_several(it: RowFeatures) -> bool:
    first = it.passage.features[it.passage.first_of_several]
    return it.row.size == 1 and it.index > first.index and first.row.is_labels and not first.is_in_key_list


@evidence(Role.TITLE, weight=-1, because="it has several cells")
def has_several_cells(it: RowFeatures) -> bool:
    return it.row.size > 1


@evidence(Role.TITLE, weight=3, because="it is a comment, or starts with a key and a colon")
@evidence(Role.HEADER, weight=-7, because="it is a comment, or starts with a key and a colon")
def is_remark(it: RowFeatures) -> bool:
    return it.row.is_remark


@evidence(Role.TITLE, weight=2, because="it is in a list of keys and values")
@evidence(Role.HEADER, weight=-12, because="it is in a list of keys and values")
def is_in_a_key_list(it: RowFeatures) -> bool:
    return it.is_in_key_list


@evidence(Role.TITLE, weight=9, because="it has a caption at the far left and a unit at the far right")
def is_caption_and_unit(it: RowFeatures) -> bool:
    if (
        it.next is None
        or it.row.size != 2
        or it.row.start
        or not it.next.start
        or it.index > it.passage.first_of_several
    ):
        return False
    return it.row.reach == it.next.reach > 2 and it.next.is_labels and it.next.size == it.next.reach - it.next.start > 1


@evidence(Role.TITLE, weight=-5, because="it has words for every column of the rows directly below")
def could_name_the_table(it: RowFeatures) -> bool:
    row = it.row
    if it.next is None or it.next.after_blank or not row.is_labels or row.is_remark or it.is_in_key_list:
        return False
    return row.width == it.next.width and row.size >= it.next.size and not it.is_lone_cell


@evidence(Role.TITLE, weight=-7, because="it has single words, and the row below is no likelier to be the header")
def could_be_some_names(it: RowFeatures) -> bool:
    following = it.next_features
    if following is None or not it.may_head_a_table or it.is_lone_cell or it.row.size >= following.row.size:
        return False
    is_metadata = it.row.is_remark or it.is_in_key_list
    is_single_words = it.row.is_labels and not is_metadata and not any(" " in text for text in it.row.texts)
    is_likelier = following.to_below.is_heading or COLUMN_NAME.fullmatch(following.row.at(0))
    return is_single_words and it.row.width == following.row.width and not is_likelier


@evidence(Role.TITLE, weight=-5, because="it is like the records below")
def is_like_the_next_row(it: RowFeatures) -> bool:
    if it.next is None or it.row.is_labels or it.row.is_remark or it.row.width != it.next.width:
        return False
    if it.is_in_key_list:
        return False
    if it.row.size == 1:
        return it.row.kinds[0] in VALUE_KINDS and it.row.kinds[0] is it.next.kinds[0]
    return it.row.size >= it.passage.usual_size and it.row.kinds == it.next.kinds


# Headers


@evidence(Role.HEADER, weight=3, because="words stand above a column of numbers or dates")
@evidence(Role.UNITS, weight=2, because="words stand above a column of numbers or dates")
def labels_a_typed_column(it: RowFeatures) -> bool:
    return it.to_below.is_heading


@evidence(Role.HEADER, weight=4, because="it labels several such columns")
@evidence(Role.UNITS, weight=1, because="it labels several such columns")
def labels_several_typed_columns(it: RowFeatures) -> bool:
    return it.to_below.is_heading and it.to_below.unlike > 1


@evidence(Role.HEADER, weight=2, because="it has a different name for every column")
def names_every_column(it: RowFeatures) -> bool:
    return it.names_every_column


@evidence(Role.HEADER, Role.UNITS, weight=2, because="its words are usual names of columns")
def has_usual_names(it: RowFeatures) -> bool:
    return it.row.is_names


@evidence(Role.RECORD, weight=-3, because="usual names of columns stand above numbers or dates")
def has_usual_names_above_values(it: RowFeatures) -> bool:
    return it.may_head_a_table and it.row.size > 1 and it.row.is_names and it.to_below.is_heading


@evidence(Role.HEADER, weight=12, because="it has the names that the profile expects")
def has_expected_names(it: RowFeatures) -> bool:
    # One word can also be a value, so a single name counts only at the top.
    is_telling = len(it.passage.expected_columns) > 1 or it.index == it.passage.first_of_several
    return it.expected_share > 0.5 and is_telling


@evidence(Role.HEADER, weight=-7, because="the profile was made for a table with no header")
def is_expected_to_have_no_header(it: RowFeatures) -> bool:
    expected = it.passage.expected_columns
    return bool(expected) and all(headers[0].startswith("column_") for headers in expected) and not it.expected_share


@evidence(Role.HEADER, weight=-10, because="its cells are like those of the records below")
def is_like_the_records(it: RowFeatures) -> bool:
    if it.below:
        return it.to_below.is_record
    return not it.row.is_labels and 2 * sum(map(is_value, it.row.texts)) >= it.row.size


@evidence(Role.HEADER, weight=-6, because="several of its words come again in their columns")
def has_recurring_words(it: RowFeatures) -> bool:
    return it.to_below.recurring > 1 and not it.to_below.unlike


@evidence(Role.HEADER, weight=-4, because="the row directly above has as many words")
def follows_a_row_of_words(it: RowFeatures) -> bool:
    previous = it.previous
    if previous is None or it.row.after_blank or previous.width != it.row.width or it.shares_names:
        return False
    return previous.is_labels and not previous.is_remark and previous.size >= it.row.size > 1


@evidence(Role.HEADER, weight=-16, because="it holds the figures of a record, though not in their columns")
def is_a_shifted_record(it: RowFeatures) -> bool:
    row = it.row
    if row.is_labels or row.step or not it.below or COLUMN_NAME.fullmatch(row.texts[0]):
        return False
    is_other_width = row.width != it.below.width
    kinds = {broad_kind(text) for text in row.texts[:JUDGED_COLUMNS] if not is_year(text)}
    is_dated_like_records = CellShape.DATE in kinds and bool(it.below.positions_of(CellShape.DATE))
    has_values = CellShape.NUMBER in kinds or is_dated_like_records
    return (is_other_width and has_values) or kinds.issuperset(VALUE_KINDS)


@evidence(Role.HEADER, weight=-16, because="it holds the words and codes of a record, though not in their columns")
def is_a_shifted_record_of_words(it: RowFeatures) -> bool:
    is_other_width = it.row.size > 1 and it.row.width != it.below.width
    return is_other_width and not it.row.is_names and it.below.has_most_cells_of(it.row)


@evidence(Role.TITLE, weight=3, because="it is not as wide as the records below, and starts as none of them does")
def is_figures_of_another_width(it: RowFeatures) -> bool:
    if it.index > it.passage.first_of_several or it.row.is_labels or not it.below:
        return False
    starts_otherwise = it.row.kinds[0] is CellShape.TEXT and it.below.kind_at(0) in VALUE_KINDS
    return starts_otherwise and it.row.width != it.below.width


@evidence(Role.TITLE, weight=3, because="it gives an account's number, and does not span the records below")
@evidence(Role.HEADER, weight=-12, because="it gives an account's number, and does not span the records below")
def names_an_account(it: RowFeatures) -> bool:
    texts = it.row.texts
    if (
        not it.may_head_a_table
        or not it.below
        or it.row.reach == it.below.rows[0].reach
        or COLUMN_NAME.fullmatch(texts[0])
    ):
        return False
    numbers = [text for text in texts if _ACCOUNT_NUMBER.fullmatch(text) and broad_kind(text) is not CellShape.DATE]
    is_code_and_currency = texts[-1] in CURRENCY_CODES and any(map(_ACCOUNT_CODE.fullmatch, texts))
    return len(numbers) == 1 or is_code_and_currency


# The header of a further table


@evidence(Role.HEADER, weight=2, because="a blank row comes before it")
def follows_a_blank(it: RowFeatures) -> bool:
    return it.is_apart


@evidence(Role.HEADER, weight=5, because="the rows below it have other columns than those above")
def parts_unlike_rows(it: RowFeatures) -> bool:
    above = it.above
    below = it.below
    if not above or not below or not (it.row.is_labels or it.to_below.is_heading):
        return False
    if above.rows[0].is_labels and len(above) == 1 and above.width == below.width:
        return False
    if above.width != below.width:
        return it.row.width != above.width
    fullest = max(len(it.passage.names), *(row.size for row in [*above.rows, *it.before(NEIGHBOURS)]))
    is_fuller = min(it.row.size, below.size) > fullest
    is_telling = it.row.after_blank or min(len(above), len(below)) > 1
    return is_fuller or (is_telling and above.has_other_kinds_than(below))


@evidence(Role.HEADER, weight=3, because="it has words where the rows above have numbers or dates")
def ends_typed_columns(it: RowFeatures) -> bool:
    is_over_words = not it.to_below.unlike and len(it.below) > 0
    return is_over_words and it.row.is_labels and it.to_above.is_heading and it.to_above.unlike > 1


@evidence(Role.HEADER, weight=8, because="it has the names of the header above")
def repeats_names(it: RowFeatures) -> bool:
    return it.shares_names


@evidence(Role.HEADER, weight=-4, because="it has words that the records around it have")
def shares_words_with_records(it: RowFeatures) -> bool:
    is_like_above = not it.row.after_blank and it.row.width == it.above.width and it.to_above.recurring > 0
    return (it.to_below.recurring > 0 or is_like_above) and bool(it.above) and not it.shares_names


@evidence(Role.HEADER, weight=-2, because="only some of its words have capitals, as in `Bob,absent,ill`")
def mixes_capitals(it: RowFeatures) -> bool:
    has_both = any(map(str.istitle, it.row.texts)) and any(map(str.islower, it.row.texts))
    return has_both and len(it.above) > 1


@evidence(Role.HEADER, weight=-4, because="it holds numbers or dates, as the row directly above does")
def goes_on_with_values(it: RowFeatures) -> bool:
    previous = it.previous
    if previous is None or it.row.after_blank or previous.width != it.row.width:
        return False
    has_values = not it.row.is_labels or len(it.row.numbers) == 1
    return has_values and not previous.is_labels and previous.size >= it.row.size


@evidence(Role.HEADER, weight=-12, because="it is in a list of notes")
def is_in_a_list_of_notes(it: RowFeatures) -> bool:
    return len(it.above) > 1 and not it.row.after_blank and it.is_under_notes_heading


@evidence(Role.HEADER, weight=-3, because="the records have stray words among their numbers too")
def is_among_dirty_records(it: RowFeatures) -> bool:
    return not it.is_apart and it.above.has_stray_words


# Rows that belong to the header


@evidence(Role.GROUPS, weight=7, because="it names groups of the columns in the row below")
def spans_the_names_below(it: RowFeatures) -> bool:
    row = it.row
    names = it.next_features
    if names is None or row.is_remark or (CellShape.NUMBER in row.kinds and not row.is_labels):
        return False
    if not (names.to_below.is_heading or names.row.is_names or names.row.has_repeats):
        return False
    return _has_blank_corner_above(row, names.row) or (
        _is_over_repeats(row, names.row) and not names.to_below.recurring
    )


def _has_blank_corner_above(groups: Row, names: Row) -> bool:
    """As `,Sales,,Costs,` has. A single cell above different names is more likely a centred title."""
    is_title = groups.size == 1 and names.size > 1 and not names.has_repeats
    return groups.start >= max(1, names.start) and not is_title


def _is_over_repeats(groups: Row, names: Row) -> bool:
    """As `Sales,,Costs,` is over `Q1,Q2,Q1,Q2`."""
    return groups.is_labels and 1 < groups.size < names.size and names.has_repeats


@evidence(Role.UNITS, weight=-12, because="it holds values like those of the records, or is not shaped like the header")
def cannot_continue_the_header(it: RowFeatures) -> bool:
    row = it.row
    if it.previous is None or row.after_blank or row.width != it.previous.width or row.reach < 2 or not it.below:
        return True
    return it.to_below.alike > 0 or not (row.is_labels or it.to_below.unlike)


@evidence(Role.UNITS, weight=5, because="it holds units")
def holds_units(it: RowFeatures) -> bool:
    units = sum(UNIT.fullmatch(it.row.at(position)) is not None for position in it.below.positions_of(*VALUE_KINDS))
    return it.to_below.is_heading and units > 0 and (it.to_below.unlike > 1 or 2 * units >= it.row.size)


@evidence(Role.UNITS, weight=8, because="it holds tags for programs, or only numbers the columns")
def holds_tags(it: RowFeatures) -> bool:
    row = it.row
    counts_all_columns = row.is_counting and len(row.numbers) == row.size
    is_first_of_many = it.next is not None and it.next.at(0) == "2"
    return is_tags(row) or (counts_all_columns and CellShape.TEXT is it.below.kind_at(0) and not is_first_of_many)


@evidence(Role.UNITS, weight=8, because="it has only dashes, for columns with no unit")
def holds_only_dashes(it: RowFeatures) -> bool:
    return is_no_units(it.row)


@evidence(Role.UNITS, weight=2, because="it names columns that the row above does not")
def fills_gaps_above(it: RowFeatures) -> bool:
    return it.previous is not None and (_leaves_unnamed(it.previous, it.row) or it.previous.has_repeats)


@evidence(Role.UNITS, weight=1, because="it lacks the first cell, which the records have")
def lacks_the_first_cell(it: RowFeatures) -> bool:
    return any(position < it.row.start for position in it.below.usual_positions)


@evidence(Role.UNITS, weight=1, because="it leaves the corner blank, as the header does")
def shares_the_blank_corner(it: RowFeatures) -> bool:
    return it.previous is not None and it.previous.start == it.row.start > 0 and lacks_the_first_cell(it)


@evidence(Role.UNITS, weight=1, because="the row above has blanks, such as merged cells leave")
def is_under_merged_cells(it: RowFeatures) -> bool:
    return it.previous is not None and it.previous.size < it.previous.reach


@evidence(Role.UNITS, weight=3, because="it spells out the names above, as `Area name` does under `NAME`")
def spells_out_the_names(it: RowFeatures) -> bool:
    if it.previous is None or it.to_below.unlike < 2:
        return False
    pairs = zip(map(loosely, it.previous.cells), map(loosely, it.row.cells), strict=False)
    return any(len(name) > 3 and name in longer for name, longer in pairs)


@evidence(Role.UNITS, weight=3, because="its words all differ, and none of them could be in a record")
def has_nothing_of_a_record(it: RowFeatures) -> bool:
    comparison = it.to_below
    is_all_foreign = comparison.unlike > 2 and comparison.unlike + comparison.novel >= it.row.size
    return is_all_foreign and it.row.is_labels and not it.row.has_repeats


@evidence(Role.UNITS, weight=11, because="it lists the choices under a survey's questions")
def lists_choices(it: RowFeatures) -> bool:
    if it.previous is None or not any(it.below.kind_at(position) in VALUE_KINDS for position in range(it.row.start)):
        return False
    choices = dict(zip(map(str.strip, it.row.cells), it.below.columns, strict=False))
    is_open_question = any(ANSWER_HEADING.fullmatch(text) and text not in choices[text].texts for text in choices)
    # A ticked box repeats its choice, and only the first choice has the question above it.
    boxes = [text for text in choices if set(choices[text].texts) == {text}]
    return is_open_question or (len(boxes) > 1 and _leaves_unnamed(it.previous, it.row))


@evidence(Role.UNITS, weight=-8, because="it names every column by itself, and the row above does not")
def is_a_header_by_itself(it: RowFeatures) -> bool:
    return it.previous is not None and it.previous.size < it.row.size and it.names_every_column and not it.row.start


@evidence(Role.UNITS, weight=-5, because="it has words that the records have")
def has_the_records_words(it: RowFeatures) -> bool:
    return it.to_below.recurring > 0


@evidence(Role.ATTRIBUTE, weight=3, because="it describes the columns of the time series below")
def describes_a_series(it: RowFeatures) -> bool:
    has_no_data = it.row.reach == 1 or (it.to_below.unlike > 1 and not it.to_below.alike)
    return has_no_data and is_between_names_and_series(it)


@evidence(Role.HEADER, weight=-11, because="it stands between a row as full and a time series")
def is_between_names_and_series(it: RowFeatures) -> bool:
    if it.series_start is None or _names_the_dates(it):
        return False
    if it.row.after_blank and it.series_start - it.index <= 2:
        return False
    above = it.before(NEIGHBOURS)
    return any(row.width == it.row.width and row.reach >= it.row.reach and row.size >= it.row.size - 1 for row in above)


def _names_the_dates(it: RowFeatures) -> bool:
    """Whether a name such as `Date` stands directly above the series."""
    is_directly_above = it.series_start == it.index + 1
    return is_directly_above and it.names_every_column and TIME_COLUMN_NAME.fullmatch(it.row.at(0)) is not None


def _leaves_unnamed(names: Row, other: Row) -> bool:
    """Whether `other` has a cell in a column for which `names` has none."""
    return any(cell.strip() and not names.at(position) for position, cell in enumerate(other.cells))


# Notes


@evidence(Role.NOTE, weight=-8, because="it is filled like a record")
def is_filled_like_a_record(it: RowFeatures) -> bool:
    starts_as_records_do = is_value(it.row.texts[0]) and it.to_above.alike > 0
    lacks_values = it.row.size <= 2 and not it.to_above.alike and bool(it.above.positions_of(*VALUE_KINDS))
    return (starts_as_records_do or not (it.is_sparse or lacks_values)) and not it.is_under_notes_heading


@evidence(Role.NOTE, weight=-4, because="many records are as sparse")
def is_like_sparse_records(it: RowFeatures) -> bool:
    records = it.above.before_footer
    as_sparse = sum(row.size == it.row.size for row in records.rows)
    return it.is_sparse and as_sparse >= max(2, len(records) / 5)


@evidence(Role.NOTE, weight=3, because="no record is as sparse, and it has none of their values or codes")
def is_unlike_every_record(it: RowFeatures) -> bool:
    records = it.above.before_footer
    # A line of another width may be a broken record. It is a reject anyway, and must stay one that can be repaired.
    if it.row.width != records.width:
        return False
    is_short = it.is_sparse or (it.row.size < records.size and records.is_foreign(it.row))
    is_below_a_blank = any(row.after_blank for row in [*it.before(3), it.row])
    if it.passage.table is None or not is_short or is_below_a_blank or any(map(records.is_sparse, records.rows)):
        return False
    comparison = records.compare(it.row)
    signs = [comparison.unlike > 0, records.size > 2, len(records) >= _TELLING_RECORDS]
    return sum(signs) > 1 and not comparison.alike and not comparison.recurring


@evidence(Role.NOTE, weight=4, because="a blank row or a total parts it from the records")
def is_below_a_break(it: RowFeatures) -> bool:
    return it.follows_rare_blank


@evidence(Role.NOTE, weight=4, because="it is worded as a note")
def is_worded_as_a_note(it: RowFeatures) -> bool:
    return it.row.is_worded_as_note


@evidence(Role.NOTE, weight=4, because="it is a sentence, or the start of one, below a table of figures")
def is_a_sentence(it: RowFeatures) -> bool:
    rows = [it.row] if it.next is None or it.next.after_blank or it.next.is_worded_as_note else [it.row, it.next]
    is_prose = any(row.size == 1 and _FIVE_WORDS.match(row.texts[0]) for row in rows)
    return is_prose and bool(it.above.positions_of(*VALUE_KINDS))
