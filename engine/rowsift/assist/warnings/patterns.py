r"""Warnings about values that are off their column's usual shape.

A value is a row of pieces: runs of digits, runs of letters, and single signs. Its shape has a 9 for each run of digits
and an a for each run of letters, so AB-1234 has the shape a-9. A column of such values gets a pattern such as
`\p{Lu}{2}-\d{4}`.
"""

import re
from collections import Counter, defaultdict

import polars as pl

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.words import WITH_UNIT
from rowsift.assist.warnings.notes import cells_note, with_unsaved_warning
from rowsift.assist.warnings.observed import ObservedColumn
from rowsift.rules.shapes import BARE_NUMBER, UNGARBLED, WHOLE_NUMBER, WORDS
from rowsift.series import all_bytes, matches
from rowsift.values.hints import hints
from rowsift.values.vocabulary import unit_named

_NEARLY_ALL = 0.9
_FEW = 1 - _NEARLY_ALL
_FEW_FRACTIONS = 0.03
_USUAL_SHARE = 0.05
_MOST_SHAPES = 3
_LONGEST_CODE = 40
_LONGEST_LETTER_CODE = 5
_MANY_CODES = 8

_PIECE = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_DIGIT = re.compile("[0-9]")
_DIGIT_OR_SIGN = re.compile(r"[^\w\s.,;:'’\"&/()!?+–-]|[\d_]")
_SIGN_IN_WORD = re.compile(r"[a-z]{2}[\d#$%*^~]|[A-Za-z][\d#$%*^~][a-z]|(?<!\d)[\d#$%*^~](?!st|nd|rd|th)[a-z]{2}")
_SPELLED_WORD = re.compile(r"[^\W\d_]{3}")
_LETTER_CASES = {r"\p{Lu}": str.isupper, r"\p{Ll}": str.islower}


def with_pattern(proposal: Proposal, column: ObservedColumn, flagged: set[str], confirmed: set[str]) -> Proposal:
    """Add a `pattern` warning. `flagged` values have a warning already, and `confirmed` ones are known to be right."""
    if proposal.column.get("pattern"):
        return proposal
    if column.type == "decimal" and "count" in hints(column.name):
        cells = _cells_to_warn_about(column.counts, WHOLE_NUMBER, set(), _FEW_FRACTIONS)
        return _warning(proposal, WHOLE_NUMBER, cells, "with a fraction")
    if column.type != "text":
        return proposal

    counts = column.counts_without_placeholders
    may_be_codes = not proposal.question and not column.is_short_list
    usual_pattern = _usual_pattern(column.studied, confirmed) if may_be_codes else None
    if usual_pattern:
        return _with_usual_pattern(proposal, column, usual_pattern, flagged)
    if _has_signs_inside_words(column.studied, confirmed):
        return _warning(proposal, WORDS, _cells_to_warn_about(counts, WORDS, flagged, _FEW), "with a digit or sign")
    return with_garbled_text(proposal, column, flagged)


def with_garbled_text(proposal: Proposal, column: ObservedColumn, flagged: set[str]) -> Proposal:
    """Add a warning about text like `MÃ¼ller`, which is wrong however few rows there are to compare it with."""
    if column.type != "text" or proposal.column.get("pattern"):
        return proposal
    counts = column.counts_without_placeholders
    if all_bytes(counts["value"]).isascii():
        return proposal
    return _warning(proposal, UNGARBLED, _cells_to_warn_about(counts, UNGARBLED, flagged), "with garbled text")


def with_units(proposal: Proposal, column: ObservedColumn) -> Proposal:
    """Add a `pattern` warning to a text column of numbers with stray units."""
    if column.type != "text" or proposal.column.get("pattern") or not _has_stray_units(column.studied):
        return proposal
    cells = _cells_to_warn_about(column.counts, BARE_NUMBER, set())
    return _warning(proposal, BARE_NUMBER, cells, "with a unit stuck to a number")


def _with_usual_pattern(proposal: Proposal, column: ObservedColumn, usual_pattern: str, flagged: set[str]) -> Proposal:
    placeholders = [_escaped(word) for word in column.placeholders if word not in flagged]
    pattern = "|".join([usual_pattern, *placeholders])
    cells = _cells_to_warn_about(column.counts_without_placeholders, pattern, flagged, _FEW)
    if cells and _SPELLED_WORD.search(usual_pattern) and column.would_reveal([usual_pattern]):
        return with_unsaved_warning(proposal, "pattern", pattern, cells, "in an unusual format")
    return _warning(proposal, pattern, cells, "in an unusual format")


def _cells_to_warn_about(counts: pl.DataFrame, pattern: str, flagged: set[str], most_share: float = 1) -> int:
    """How many cells fail the pattern, or 0 if they are too many to be mistakes, or all have a warning already."""
    odd = counts.filter(~matches(counts["value"], pattern))
    cells = int(odd["count"].sum())
    if cells > most_share * int(counts["count"].sum()) or odd["value"].is_in(list(flagged)).all():
        return 0
    return cells


def _warning(proposal: Proposal, pattern: str, cells: int, what: str) -> Proposal:
    # The note quotes no cell, since a value that does not belong in its column may be anything.
    return proposal.warning("pattern", pattern, cells_note(cells, what)) if cells else proposal


def _has_stray_units(values: Counter[str]) -> bool:
    """Whether these are numbers with units on only some, or spelled in several ways. One way throughout is a shape."""
    bare_number = re.compile(BARE_NUMBER)
    with_unit = re.compile(WITH_UNIT)
    bare_cells = 0
    spellings: Counter[str] = Counter()
    for value, count in values.items():
        if bare_number.fullmatch(value):
            bare_cells += count
            continue
        found = with_unit.match(value)
        # One capital letter after a number is more often a code: 12A, 5G.
        if found and unit_named(found[2]) and not re.fullmatch("[A-Z]", found[2]):
            spellings[found[2].removesuffix("s")] += count
    total = values.total()
    if not spellings or spellings.total() < _USUAL_SHARE * total:
        return False
    are_numbers = bare_cells + spellings.total() >= _NEARLY_ALL * total
    return are_numbers and max(spellings.values()) < _NEARLY_ALL * total


def _has_signs_inside_words(values: Counter[str], confirmed: set[str]) -> bool:
    """Whether these are words, and the few digits and signs are inside them. Those in "Route 66" are meant."""
    odd = Counter({value: count for value, count in values.items() if _DIGIT_OR_SIGN.search(value)})
    if odd.total() > _FEW * values.total():
        return False
    stray_cells = 0
    meant_cells = 0
    for value, count in odd.items():
        if value not in confirmed and _SIGN_IN_WORD.search(value):
            stray_cells += count
        elif any(map(str.isalpha, value)):
            # A number that stands alone says nothing either way: it may be a title, or belong in the next column.
            meant_cells += count
    return stray_cells > max(2 * meant_cells, 1)


def _pieces_of(value: str) -> list[str]:
    return _PIECE.findall(value[: 2 * _LONGEST_CODE])


def _kind_of(piece: str) -> str:
    if "0" <= piece[0] <= "9":
        return "9"
    return "a" if piece[0].isalnum() else piece


def _usual_pattern(values: Counter[str], confirmed: set[str]) -> str | None:
    """The pattern of the usual shapes, for codes and measures. Names, prose and paths vary by nature, and have none."""
    if not values:
        return None
    coded_cells = sum(count for value, count in values.items() if len(value) <= _LONGEST_CODE and _DIGIT.search(value))
    if coded_cells < _NEARLY_ALL * values.total():
        return _pattern_of_letter_codes(values, confirmed)

    values_by_shape: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for value, count in values.items():
        shape = "".join(map(_kind_of, _pieces_of(value)))
        values_by_shape[shape][value] = count
    shapes = _usual_shapes(values_by_shape, confirmed)
    if not shapes:
        return None
    return "|".join(_pattern_of_shape(shape, values_by_shape[shape], confirmed) for shape in shapes)


def _usual_shapes(values_by_shape: dict[str, Counter[str]], confirmed: set[str]) -> list[str]:
    """The few shapes that nearly all cells have, the commonest first. There may be none."""
    cells = Counter({shape: values.total() for shape, values in values_by_shape.items()})
    total = cells.total()
    usual = []
    for shape, count in cells.most_common():
        if count >= _USUAL_SHARE * total or not confirmed.isdisjoint(values_by_shape[shape]):
            usual.append(shape)
    has_prose_or_paths = any("a a" in shape or shape.startswith("/") for shape in usual)
    if not 0 < len(usual) <= _MOST_SHAPES or has_prose_or_paths:
        return []
    # Where there are several usual shapes, a rare one is likelier to be one more.
    odd_cells = total - sum(cells[shape] for shape in usual)
    return usual if odd_cells <= _FEW * total / len(usual) ** 3 else []


def _pattern_of_letter_codes(values: Counter[str], confirmed: set[str]) -> str | None:
    """The pattern of codes such as states and currencies, which are many, and all of one length and case."""
    commonest = next(iter(values))
    if not 1 < len(commonest) <= _LONGEST_LETTER_CODE or not commonest.isalpha():
        return None
    pattern = _pattern_of_letters(values, confirmed)
    has_one_case = pattern.startswith(tuple(_LETTER_CASES))
    has_one_length = pattern.endswith("}")
    return pattern if has_one_case and has_one_length else None


def _pattern_of_shape(shape: str, values: Counter[str], confirmed: set[str]) -> str:
    """A pattern for values of one shape, as strict in each piece as nearly all of them allow."""
    pieces_by_position: list[Counter[str]] = [Counter() for _ in shape]
    confirmed_by_position: list[set[str]] = [set() for _ in shape]
    for value, count in values.items():
        for position, piece in enumerate(_pieces_of(value)):
            pieces_by_position[position][piece] += count
            if value in confirmed:
                confirmed_by_position[position].add(piece)

    pattern = ""
    for position, kind in enumerate(shape):
        pieces = pieces_by_position[position]
        if kind == "9":
            is_measure = shape.startswith((" a", "%", "."), position + 1)
            pattern += _pattern_of_digits(pieces, confirmed_by_position[position], is_measure)
        elif kind == "a":
            pattern += _pattern_of_letters(pieces, confirmed_by_position[position])
        else:
            pattern += _escaped(kind)
    return pattern


def _usual_length(pieces: Counter[str], confirmed: set[str]) -> int | None:
    """The length that nearly all the pieces have, and all the confirmed ones."""
    lengths: Counter[int] = Counter()
    for piece, count in pieces.items():
        lengths[len(piece)] += count
    length, count = lengths.most_common(1)[0]
    if count >= _NEARLY_ALL * pieces.total() and all(len(piece) == length for piece in confirmed):
        return length
    return None


def _pattern_of_digits(numbers: Counter[str], confirmed: set[str], is_measure: bool) -> str:
    """A fixed number of digits for codes, and any number for quantities."""
    length = _usual_length(numbers, confirmed)
    if length is None:
        return r"\d+"
    padded_cells = sum(count for number, count in numbers.items() if number.startswith("0"))
    is_padded = length > 1 and padded_cells >= _USUAL_SHARE * numbers.total()
    # Numbers that count up from 1 have shorter ones of every length.
    counts_up = set(map(len, numbers)) >= set(range(1, length))
    grows = _gain_a_digit(numbers, length) or _gain_a_digit(numbers, length - 1)
    is_quantity = length < 3 or is_measure or counts_up or grows
    return r"\d+" if is_quantity and not is_padded else rf"\d{{{length}}}"


def _gain_a_digit(numbers: Counter[str], length: int) -> bool:
    """Whether the numbers go on from this many digits to one more, as amounts do from 980 to 1020."""
    shorter_starts: Counter[str] = Counter()
    longer_starts: Counter[str] = Counter()
    for number, count in numbers.items():
        if len(number) == length:
            shorter_starts[number[0]] += count
        elif len(number) == length + 1:
            longer_starts[number[0]] += count
    high_share = 0.04 if shorter_starts.total() > longer_starts.total() else 0.3
    shorter_end_high = shorter_starts["8"] + shorter_starts["9"] > max(high_share * shorter_starts.total(), 1)
    longer_start_low = longer_starts["1"] > max(0.7 * longer_starts.total(), 1)
    return shorter_end_high and longer_start_low


def _pattern_of_letters(words: Counter[str], confirmed: set[str]) -> str:
    """The word itself if nearly all cells have it, and otherwise letters of the usual case and length."""
    commonest, count = words.most_common(1)[0]
    if count >= _NEARLY_ALL * words.total() and len(commonest) > 1:
        return _pattern_of_word(commonest, words, confirmed)
    length = _usual_length(words, confirmed) if len(words) >= _MANY_CODES else None
    repeat = f"{{{length}}}" if length else "+"
    for letter, is_in_case in _LETTER_CASES.items():
        cells_in_case = sum(count for word, count in words.items() if is_in_case(word))
        if cells_in_case >= _NEARLY_ALL * words.total() and all(map(is_in_case, confirmed)):
            return letter + repeat
    return r"\p{L}" + repeat


def _pattern_of_word(commonest: str, words: Counter[str], confirmed: set[str]) -> str:
    """The word, with its singular or plural, and any other that is usual or confirmed."""
    forms = set(confirmed)
    for word, count in words.items():
        if word.removesuffix("s") == commonest.removesuffix("s") or count >= _USUAL_SHARE * words.total():
            forms.add(word)
    return commonest if len(forms) == 1 else f"(?:{'|'.join(sorted(forms))})"


def _escaped(text: str) -> str:
    """The text as a pattern. Unlike `re.escape`, this leaves hyphens and spaces readable."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
