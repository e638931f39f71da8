"""Rules that change a cell's text before it is parsed, in the order in which they run."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from rowsift.batches import Cells
from rowsift.rules.declaration import Rule
from rowsift.series import (
    SPACES,
    blank_to_null,
    filled,
    matches,
    only_where,
    per_distinct,
    title_case,
    with_rows,
)
from rowsift.settings import COUNT, FLAG, PAIRS, PATTERN_PAIRS, VALUE, VALUES, at_most, one_of
from rowsift.text_survey import INVISIBLE, survey_of
from rowsift.values.evidence import ColumnSettings

# Mackenzie and MacKenzie are both names, so here only the writer's own capital counts.
_NAME_WITH_INNER_CAPITAL = r"\b(?:Mac|Fitz|D[aeiu]|L[aeo]|Van)[A-Z][a-z]+\b"
_MISCASED_IN_TITLE = r"\bMc[a-z]{3}| (?:Ii|Iii|Iv)\b"

# UTF-8 that was read in a one-byte encoding has two or more characters beyond ASCII in a row.
_MAY_BE_GARBLED = r"(?s).*(?:[^\x00-\x7f]{2}|[ÂÃ] ).*"
_OWN_FRACTION = re.compile(r"(-?[0-9]+)\.([0-9]+)")
_RULES_WITH_OWN_VALUES = ("default", "map", "loose")


def trimmed(text: pl.Series) -> pl.Series:
    """The text without white space or invisible characters at its ends. A cell with nothing left is null."""
    # Polars is quickest with its own white space.
    stripped = text.str.strip_chars(SPACES + INVISIBLE if survey_of(text).may_have_rare_space else None)
    # Handing back the same series saves the workbench a copy of every tidy column.
    is_unchanged = stripped.str.len_bytes().equals(text.str.len_bytes())
    return blank_to_null(text if is_unchanged else stripped)


def folded(text: pl.Series) -> pl.Series:
    """The text without its case and spacing."""
    return text.str.to_lowercase().str.replace_many(list(SPACES + INVISIBLE), [""])


def _repair_text(text: pl.Series, is_on: bool, column: ColumnSettings) -> pl.Series:
    def repaired(value: str) -> tuple[str]:
        import ftfy

        return (ftfy.fix_encoding(value),)

    rows = matches(text, _MAY_BE_GARBLED).arg_true()
    return with_rows(text, rows, per_distinct(text[rows], repaired, {"": pl.String}).to_series())


def _collapse_spaces(text: pl.Series, is_on: bool, column: ColumnSettings) -> pl.Series:
    return text.str.replace_all(r"\s\s+|[\s&&[^ ]]", " ")


def _change_case(text: pl.Series, case: str | None, column: ColumnSettings) -> pl.Series:
    if case == "lower":
        return text.str.to_lowercase()
    if case == "upper":
        return text.str.to_uppercase()
    return _in_title_case(text) if case == "title" else text


def _in_title_case(text: pl.Series) -> pl.Series:
    titled = title_case(text)
    rows = (titled.str.contains(_MISCASED_IN_TITLE) | text.str.contains(_NAME_WITH_INNER_CAPITAL)).arg_true()
    names = [_with_inner_capitals(new, old) for new, old in zip(titled[rows], text[rows], strict=True)]
    return with_rows(titled, rows, pl.Series(names, dtype=pl.String))


def _with_inner_capitals(titled: str, original: str) -> str:
    """`Mcdonald Iii` as `McDonald III`, and `Dewitt` as `DeWitt` if that is how it was written."""
    for name in re.findall(_NAME_WITH_INNER_CAPITAL, original):
        titled = re.sub(rf"\b{name.title()}\b", name, titled)
    return re.sub(_MISCASED_IN_TITLE, lambda found: _recapitalised(found[0]), titled)


def _recapitalised(piece: str) -> str:
    return "Mc" + piece[2:].title() if piece.startswith("Mc") else piece.upper()


def _replace(text: pl.Series, pairs: Mapping[str, str], column: ColumnSettings) -> pl.Series:
    for old, new in pairs.items():
        if old:
            text = text.str.replace_all(old, new, literal=True)
    return blank_to_null(text)


def _replace_pattern(text: pl.Series, pairs: Mapping[str, str], column: ColumnSettings) -> pl.Series:
    for old, new in pairs.items():
        text = text.str.replace_all(old, new)
    return blank_to_null(text)


def _pad(text: pl.Series, width: int, column: ColumnSettings) -> pl.Series:
    return text.str.pad_start(width, "0").zip_with(matches(text, "[0-9]+"), text)


class Filled(NamedTuple):
    """A block of a column after `fill_down`."""

    cells: Cells
    given: pl.Series
    """The rows that got a value from above."""
    unknown: pl.Series
    """The empty rows below a broken line, which may have held their value."""
    last: str | None
    """What to carry over to the next block."""


def fill_down(text: pl.Series, unknown: pl.Series | None, above: str | None) -> Filled:
    """Fill each empty cell from above. `unknown` marks the broken lines, and `above` is the last block's `last`."""
    # No cell is ever the empty string, so it can stand for a broken line's unknown value.
    carried = text if unknown is None else pl.Series([""]).zip_with(unknown, text)
    carried = carried.forward_fill()
    if above is not None:
        carried = carried.fill_null(above)
    known = blank_to_null(carried)
    return Filled(
        Cells(known),
        given=text.is_null() & known.is_not_null(),
        unknown=carried.eq_missing(""),
        last=carried[-1] if len(carried) else above,
    )


def _in_column_case(words: Iterable[str], column: ColumnSettings) -> list[str]:
    """The words as the column's `case` leaves them, since that rule has run by the time they are looked for."""
    return _change_case(pl.Series(list(words), dtype=pl.String), column.get("case"), column).to_list()


def _empty_null_words(text: pl.Series, words: tuple[str, ...], column: ColumnSettings) -> pl.Series:
    return only_where(text, ~text.is_in(_in_column_case(words, column)).fill_null(False))


def _fill_default(text: pl.Series, value: str, column: ColumnSettings) -> pl.Series:
    return text.fill_null(value) if value else text


def _replace_values(text: pl.Series, pairs: Mapping[str, str]) -> pl.Series:
    """Replace whole values. One that is replaced by nothing is empty."""
    if not pairs:
        return text
    return text.replace({old: new if new else None for old, new in pairs.items()})


def _map(text: pl.Series, pairs: Mapping[str, str], column: ColumnSettings) -> pl.Series:
    recased = dict(zip(_in_column_case(pairs, column), pairs.values(), strict=True))
    return _replace_values(text, recased | dict(pairs))


def _match_loosely(text: pl.Series, is_on: bool, column: ColumnSettings) -> pl.Series:
    meant = {**column.get("map", {}), **{value: value for value in column.get("allowed", ())}}
    pairs = set(zip(folded(pl.Series(list(meant), dtype=pl.String)), meant.values(), strict=True))
    # mW and MW fold alike, so neither may claim mw.
    claims = Counter(key for key, _ in pairs)
    meant_by_key = {key: value for key, value in pairs if claims[key] == 1}

    distinct = text.drop_nulls().unique()
    alike = distinct.filter(folded(distinct).is_in(pl.Series(list(meant_by_key), dtype=pl.String).implode()))
    if alike.is_empty():
        return text
    return text.replace(alike, _replace_values(folded(alike), meant_by_key))


def with_own_numbers_plain(given: Cells, steps: Sequence[tuple[str, Cells]], column: ColumnSettings) -> pl.Series:
    """The text to be parsed, from the `given` cells and what each tidying rule made of them.

    A profile spells its own numbers with a point, whatever the source's mark. So those that come from `default` and
    `map` go from 1.25 to 125e-2, which either mark reads and neither needs.
    """
    text = steps[-1][1].text if steps else given.text
    if column.type not in ("decimal", "money", "float") or column.get("decimal_mark") == ".":
        return text
    respelled = {}
    for value in (column.get("default", ""), *column.get("map", {}).values(), *column.get("allowed", ())):
        fraction = _OWN_FRACTION.fullmatch(value)
        if fraction:
            respelled[value] = f"{int(fraction[1] + fraction[2])}e-{len(fraction[2])}"
    if not respelled:
        return text

    is_own = filled(len(text), False)
    before = given
    for rule, after in steps:
        if rule in _RULES_WITH_OWN_VALUES:
            is_own |= before.text.ne_missing(after.text)
        before = after
    rows = is_own.arg_true()
    return with_rows(text, rows, text[rows].replace(respelled))


TIDYING = (
    # Before trimming, which would take the no-break space that ends a garbled à.
    Rule(
        "repair_text",
        FLAG,
        "Repair text that was garbled by a wrong encoding, as MÃ¼ller was",
        "true",
        "tidy",
        change=_repair_text,
    ),
    Rule(
        "trim",
        FLAG,
        "Remove spaces, visible or not, from both ends. On by default",
        "false",
        "tidy",
        change=lambda text, is_on, column: trimmed(text),
    ),
    Rule(
        "collapse_spaces", FLAG, "Turn each run of white space into one space", "true", "tidy", change=_collapse_spaces
    ),
    Rule(
        "case",
        one_of("lower", "upper", "title"),
        "Change the letter case. Title case knows McDonald and O'Neil",
        "lower",
        "tidy",
        change=_change_case,
    ),
    Rule("replace", PAIRS, "Replace these pieces of text, in order", '" kg" = ""', "tidy", change=_replace),
    Rule(
        "replace_pattern",
        PATTERN_PAIRS,
        "Replace what these regular expressions match; ${1} is the first group",
        r'"\s*oz\.?$" = ""',
        "tidy",
        change=_replace_pattern,
    ),
    Rule("pad", at_most(COUNT, 100), "Add zeros before digits, up to this length", "5", "tidy", change=_pad),
    # The one step that looks beyond its own cell, so evaluation calls `fill_down` itself.
    Rule("fill_down", FLAG, "Give an empty cell the value above it", "true", "tidy"),
    Rule("nulls", VALUES, "Words that mean empty", "N/A, -", "nulls", uses=("case",), change=_empty_null_words),
    Rule(
        "default",
        VALUE,
        "The value of an empty cell",
        "0",
        "nulls",
        change=_fill_default,
    ),
    Rule("map", PAIRS, "Replace these whole values", "boks = books", "map", uses=("case",), change=_map),
    Rule(
        "loose",
        FLAG,
        "Ignore case and spacing when matching the allowed and mapped values, and use their spelling",
        "true",
        "map",
        uses=("allowed", "map"),
        change=_match_loosely,
    ),
)
