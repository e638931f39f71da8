"""Rules that change a cell's text before it is parsed, in the order in which they run."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from rowsift.batches import Cells
from rowsift.rules.declaration import Rule
from rowsift.series import SPACES, all_bytes, any_of, blank_to_null, matches, only_where, with_rows
from rowsift.settings import COUNT, FLAG, PAIRS, PATTERN_PAIRS, VALUE, VALUES, at_most, one_of
from rowsift.values.evidence import Options

INVISIBLE = "\u200b\u2060\ufeff\u200e\u200f\u202a\u202c"
_CASES = {"lower": "to_lowercase", "upper": "to_uppercase", "title": "to_titlecase"}
# What Polars' title case takes for new words, by what comes before them: Ann's, 1st.
_WORD_ENDINGS = {r"\w['’]": ("s", "t", "d", "m", "ll", "re", "ve"), "[0-9]": ("st", "nd", "rd", "th")}


def trimmed(text: pl.Series) -> pl.Series:
    content = all_bytes(text)
    # Every invisible character starts with one of these two bytes, and Polars is quickest with its own white space.
    has_invisible = b"\xe2" in content or b"\xef" in content
    stripped = text.str.strip_chars(SPACES + INVISIBLE if has_invisible else None)
    lengths = stripped.str.len_bytes()
    if lengths.min() == 0:
        return blank_to_null(stripped)
    # Handing back the same series saves the workbench a copy of every tidy column.
    return text if lengths.sum() == len(content) else stripped


def _collapse(text: pl.Series, on: bool, column: Options) -> pl.Series:
    return text.str.replace_all(r"\s\s+|[\s&&[^ ]]", " ")


def _recase(text: pl.Series, case: str | None, column: Options) -> pl.Series:
    recased: pl.Series = getattr(text.str, _CASES[case])() if case else text
    if case == "title" and recased.str.contains("['’0-9][A-Z]").any():
        for before, endings in _WORD_ENDINGS.items():
            for ending in endings:
                recased = recased.str.replace_all(rf"({before}){ending.title()}\b", "${1}" + ending)
    return recased


def _replace(text: pl.Series, pairs: Mapping[str, str], column: Options) -> pl.Series:
    for old, new in pairs.items():
        text = text.str.replace_all(old, new, literal=True) if old else text
    return blank_to_null(text)


def _replace_pattern(text: pl.Series, pairs: Mapping[str, str], column: Options) -> pl.Series:
    for old, new in pairs.items():
        text = text.str.replace_all(old, new)
    return blank_to_null(text)


def _pad(text: pl.Series, width: int, column: Options) -> pl.Series:
    return text.str.pad_start(width, "0").zip_with(matches(text, "[0-9]+"), text)


class Filled(NamedTuple):
    cells: Cells
    given: pl.Series
    """The rows that got a value from above."""
    unknown: pl.Series
    """The empty rows below a broken line, which may have held their value."""
    last: str | None


def fill_down(text: pl.Series, unknown: pl.Series | None, above: str | None) -> Filled:
    # No cell is ever the empty string, so it can stand for a broken line's unknown value.
    filled = (text if unknown is None else pl.Series([""]).zip_with(unknown, text)).forward_fill()
    filled = filled if above is None else filled.fill_null(above)
    known = blank_to_null(filled)
    return Filled(
        Cells(known), text.is_null() & known.is_not_null(), filled.eq_missing(""), filled[-1] if len(filled) else above
    )


def _in_column_case(words: Iterable[str], column: Options) -> list[str]:
    return _recase(pl.Series(list(words), dtype=pl.String), column.get("case"), column).to_list()


def _nulls(text: pl.Series, words: tuple[str, ...], column: Options) -> pl.Series:
    return only_where(text, ~text.is_in(_in_column_case(words, column)).fill_null(False))


def with_own_numbers_plain(given: Cells, steps: Sequence[tuple[str, Cells]], column: Options) -> pl.Series:
    """The tidied text, to be parsed. A profile spells its own numbers with a point, whatever the source's mark.

    So those from `default` and `map` go from 1.25 to 125e-2, which either mark reads and neither needs.
    """
    text = (steps[-1][1] if steps else given).text
    if column.type not in ("decimal", "money", "float") or column.get("decimal_mark") == ".":
        return text
    own = [column.get("default", ""), *column.get("map", {}).values(), *column.get("allowed", ())]
    fractions = {value: found for value in own if (found := re.fullmatch(r"(-?[0-9]+)\.([0-9]+)", value))}
    if not fractions:
        return text
    befores = (given, *(cells for _, cells in steps))
    changes = zip(befores, steps, strict=False)
    changed = (old.text.ne_missing(new.text) for old, (rule, new) in changes if rule in ("default", "map", "loose"))
    rows = any_of(len(text), changed).arg_true()
    respelled = {value: f"{int(found[1] + found[2])}e-{len(found[2])}" for value, found in fractions.items()}
    return with_rows(text, rows, text[rows].replace(respelled))


def _map(text: pl.Series, pairs: Mapping[str, str], column: Options) -> pl.Series:
    recased = dict(zip(_in_column_case(pairs, column), pairs.values(), strict=True))
    return text.replace({old: new or None for old, new in (recased | dict(pairs)).items()}) if pairs else text


def folded(text: pl.Series) -> pl.Series:
    """Text without its case and spacing."""
    return text.str.to_lowercase().str.replace_many(list(SPACES + INVISIBLE), [""])


def _loosen(text: pl.Series, on: bool, column: Options) -> pl.Series:
    allowed = column.get("allowed", ())
    meant = {**column.get("map", {}), **{value: value for value in allowed}}
    pairs = set(zip(folded(pl.Series(list(meant), dtype=pl.String)), meant.values(), strict=True))
    claims = Counter(key for key, _ in pairs)
    snaps = {key: value or None for key, value in pairs if claims[key] == 1}
    distinct = text.drop_nulls().unique()
    found = folded(distinct).is_in(pl.Series(list(snaps), dtype=pl.String).implode())
    alike = distinct.filter(found)
    return text.replace(alike, folded(alike).replace(snaps)) if len(alike) else text


TIDYING = (
    Rule(
        "trim",
        FLAG,
        "Remove spaces, visible or not, from both ends. On by default",
        "false",
        "tidy",
        change=lambda text, on, column: trimmed(text),
    ),
    Rule("collapse_spaces", FLAG, "Turn each run of white space into one space", "true", "tidy", change=_collapse),
    Rule("case", one_of(*_CASES), "Change the letter case", "lower", "tidy", change=_recase),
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
    Rule("nulls", VALUES, "Words that mean empty", "N/A, -", "nulls", uses=("case",), change=_nulls),
    Rule(
        "default",
        VALUE,
        "The value of an empty cell",
        "0",
        "nulls",
        change=lambda text, value, column: text.fill_null(value) if value else text,
    ),
    Rule("map", PAIRS, "Replace these whole values", "boks = books", "map", uses=("case",), change=_map),
    Rule(
        "loose",
        FLAG,
        "Ignore case and spacing when matching the allowed and mapped values, and use their spelling",
        "true",
        "map",
        uses=("allowed", "map"),
        change=_loosen,
    ),
)
