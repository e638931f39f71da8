"""Operations on series that Polars lacks, or does too slowly for every block of a large file."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import polars as pl

DataType = pl.DataType | type[pl.DataType]

# What Polars trims.
SPACES = " \t\n\r\x0b\x0c\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,+-/:%()$"}
_FULL_WIDTH_FIRST_BYTES = b"\xef\xbc"
# What Polars' title case takes for new words, by what comes before them: Ann's, 1st.
_WORD_ENDINGS = {r"\w['’]": ("s", "t", "d", "m", "ll", "re", "ve"), "[0-9]": ("st", "nd", "rd", "th")}
# Up to here, a comparison for each value is quicker than a hash set.
_FEW_VALUES = 6
# How many rows at the top are taken to show what a column is like.
_PROBE_ROWS = 512
# Working on each distinct value pays when there are this many times more rows than values.
_REPEATS_THAT_PAY = 8
_SPARSE_SHARE = 0.01


# Making series


@cache
def _single(value: bool | None, dtype: DataType) -> pl.Series:
    """A series of one value. Repeating it costs far less than making a series from Python."""
    return pl.Series([value], dtype=dtype)


def nulls(height: int, dtype: DataType = pl.String) -> pl.Series:
    return _single(None, dtype).new_from_index(0, height)


def filled(height: int, value: bool) -> pl.Series:
    """A mask that is `value` in every row."""
    return _single(value, pl.Boolean).new_from_index(0, height)


def row_numbers(height: int) -> pl.Series:
    """0, 1, 2 and so on."""
    return pl.int_range(height, dtype=pl.UInt32, eager=True)


def empty_rows(height: int, schema: Mapping[str, DataType]) -> pl.DataFrame:
    return pl.DataFrame([nulls(height, dtype).alias(name) for name, dtype in schema.items()])


def end_to_end(pieces: Iterable[pl.Series]) -> pl.Series:
    """The pieces as one series, in one stretch of memory."""
    return pl.concat([piece.alias("") for piece in pieces], rechunk=True)


def positional(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """The columns under the names 0, 1, 2, because a user's own names can be patterns to Polars."""
    return pl.DataFrame([series.alias(str(position)) for position, series in enumerate(columns)])


# Masks and positions


def mask_of(height: int, rows: pl.Series) -> pl.Series:
    """A mask that is true at the positions `rows`."""
    return filled(height, False).scatter(rows, True)


def any_of(height: int, masks: Iterable[pl.Series]) -> pl.Series:
    """A mask that is true wherever one of `masks` is."""
    return reduce(or_, masks, filled(height, False))


def places_among(height: int, rows: pl.Series) -> pl.Series:
    """For each of `height` rows, its position in `rows`, or null: [null, 0, null, 1] for 4 and [1, 3]."""
    return nulls(height, pl.UInt32).scatter(rows, row_numbers(len(rows)))


def only_where(series: pl.Series, keep: pl.Series) -> pl.Series:
    """The series with null wherever `keep`, which has no nulls, is false."""
    if keep.all():
        return series
    return series.zip_with(keep, nulls(1, series.dtype))


def with_rows(series: pl.Series, rows: pl.Series, values: pl.Series) -> pl.Series:
    """A copy with `values` at the ascending positions `rows`."""
    if rows.is_empty():
        return series
    if len(rows) == len(series):
        return values
    if series.null_count() == len(series):
        # Unlike scattering, gathering copies no text.
        return values[places_among(len(series), rows)]
    return series.clone().scatter(rows, values)


def spread_sample(series: pl.Series, size: int) -> pl.Series:
    """About `size` values, evenly spaced."""
    return series.gather_every(max(1, len(series) // size))


def is_sparse(series: pl.Series) -> bool:
    """Whether so few of its cells are filled that it pays to work on those alone."""
    return series.count() < _SPARSE_SHARE * len(series)


def filled_texts(text: pl.Series) -> list[str]:
    """The texts that are not null, in order of the alphabet. For a few, sorting is the quickest way to them."""
    return text.sort(nulls_last=True).head(text.count()).to_list()


def among(values: pl.Series, wanted: pl.Series) -> pl.Series:
    """Whether each value is one of `wanted`. A null is not."""
    if len(wanted) > _FEW_VALUES:
        return values.is_in(wanted.implode()).fill_null(False)
    equalities = (values.eq_missing(wanted.slice(position, 1)) for position in range(len(wanted)))
    return any_of(len(values), equalities)


# Text


def matches(text: pl.Series, pattern: str) -> pl.Series:
    """Whether the whole of each text matches. A null does not."""
    found = text.str.contains(f"^(?:{pattern})$")
    return found.eq_missing(True) if found.has_nulls() else found


def blank_to_null(text: pl.Series) -> pl.Series:
    has_blanks = text.str.len_bytes().min() == 0
    return only_where(text, text.ne_missing("")) if has_blanks else text


def all_bytes(text: pl.Series, separator: str = "") -> bytes:
    """The values end to end. Looking for a rare character here costs a fifth of searching each value."""
    return bytes(text.str.join(separator).cast(pl.Binary)[0])


def half_width(text: pl.Series) -> pl.Series:
    """The text with full-width digits and signs, as East Asian keyboards type them, turned into ASCII."""
    if _FULL_WIDTH_FIRST_BYTES in all_bytes(text):
        return text.str.replace_many(_FULL_WIDTH)
    return text


def title_case(text: pl.Series) -> pl.Series:
    """Each word with a capital first: Ann's 1st Café."""
    titled = text.str.to_titlecase()
    if titled.str.contains("['’0-9][A-Z]").any():
        for before, endings in _WORD_ENDINGS.items():
            for ending in endings:
                titled = titled.str.replace_all(rf"({before}){ending.title()}\b", "${1}" + ending)
    return titled


def byte_values(content: pl.Series) -> pl.Series:
    """The bytes of some text or binary values, end to end, as numbers."""
    filled_values = content.drop_nulls() if content.has_nulls() else content
    return filled_values.cast(pl.Binary).cast(pl.List(pl.UInt8)).explode(empty_as_null=False)


# Working once on each distinct value


class Coded(NamedTuple):
    """A column as its distinct values and a code for each row: b, a, b is [b, a] and [0, 1, 0]."""

    distinct: pl.Series
    codes: pl.Series
    """Each row's position in `distinct`."""


def coded(text: pl.Series) -> Coded | None:
    """The column coded by the values at its top, or None if it has too many different values for that to pay.

    Null is among the distinct values, so no code is null.
    """
    if is_sparse(text):
        return None
    usual = text.head(_PROBE_ROWS).drop_nulls().unique()
    if usual.is_empty() or len(usual) * _REPEATS_THAT_PAY > min(len(text), _PROBE_ROWS):
        return None
    null_code = len(usual)
    codes = positions_in(usual, text)
    if codes.null_count() == text.null_count():
        return Coded(pl.concat([usual, nulls(1)], rechunk=True), codes.fill_null(null_code))

    rare_rows = (codes.is_null() & text.is_not_null()).arg_true()
    if len(rare_rows) * _REPEATS_THAT_PAY > len(text):
        return None
    # Each rare row gets an entry of its own, which is quicker than finding those that are equal.
    distinct = pl.concat([usual, nulls(1), text[rare_rows]], rechunk=True)
    rare_codes = pl.int_range(null_code + 1, len(distinct), dtype=pl.UInt32, eager=True)
    return Coded(distinct, codes.fill_null(null_code).scatter(rare_rows, rare_codes))


def positions_in(distinct: pl.Series, text: pl.Series) -> pl.Series:
    """The position of each text in `distinct`, or null."""
    return text.cast(pl.Enum(distinct), strict=False).to_physical().cast(pl.UInt32)


def deduplicated(text: pl.Series) -> Coded:
    """The column coded with each different text exactly once. A null's code is null."""
    if not _has_long_runs(text):
        distinct = text.drop_nulls().unique()
        return Coded(distinct, positions_in(distinct, text))
    # Only the first of each run needs hashing.
    run_numbers = text.rle_id()
    run_starts = run_numbers.search_sorted(row_numbers(run_numbers[-1] + 1))
    run_values = text[run_starts]
    distinct = run_values.drop_nulls().unique()
    return Coded(distinct, positions_in(distinct, run_values)[run_numbers])


def code_counts(codes: pl.Series, distinct_count: int) -> pl.Series:
    """How often each code occurs: [1, 0, 2] for the codes [2, 0, 2]."""
    found = codes.drop_nulls().alias("code").value_counts()
    return pl.zeros(distinct_count, pl.UInt32, eager=True).scatter(found["code"], found["count"])


def _has_long_runs(text: pl.Series) -> bool:
    """Whether most values repeat the one above, as in a sorted column."""
    if len(text) <= _PROBE_ROWS:
        return False
    top = text.head(_PROBE_ROWS)
    changes = (top.tail(-1) != top.head(-1)).sum()
    return changes * _REPEATS_THAT_PAY < len(top)


def per_distinct(
    text: pl.Series,
    describe: Callable[[str], tuple[object, ...] | None],
    schema: Mapping[str, DataType],
    only: str | None = None,
) -> pl.DataFrame:
    """A row of `schema` for each text, calling `describe` once for each distinct one. Where it gives None, nulls.

    Text that does not match the pattern `only` gets nulls too, which keeps a column of other things out of Python.
    """
    distinct, codes = deduplicated(text)
    if only:
        is_wanted = matches(distinct, only)
        if not is_wanted.all():
            distinct = distinct.filter(is_wanted)
            new_codes = only_where(is_wanted.cum_sum() - 1, is_wanted)
            codes = new_codes[codes]
    if distinct.is_empty():
        return empty_rows(len(text), schema)

    null_row = (None,) * len(schema)
    rows = [null_row if row is None else row for row in map(describe, distinct.to_list())]
    table = pl.DataFrame(rows, dict(schema), orient="row")
    return pl.DataFrame([_gathered(column, codes) for column in table])


def _gathered(column: pl.Series, codes: pl.Series) -> pl.Series:
    if column.count():
        return column[codes]
    return nulls(len(codes), column.dtype).alias(column.name)
