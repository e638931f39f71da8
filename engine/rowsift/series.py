"""Operations on series that Polars lacks."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import polars as pl

# What Polars trims.
SPACES = " \t\n\r\x0b\x0c\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# Up to here, a comparison for each value is quicker than a hash set.
_FEW = 6
_PROBE_ROWS = 512
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,+-/:%()$"}
_WORTH_NUMPY = 1 << 17


@cache
def _one(value: bool | None, dtype: pl.DataType | type[pl.DataType]) -> pl.Series:
    """Making a series from Python costs many times more than repeating one."""
    return pl.Series([value], dtype=dtype)


def nulls(height: int, dtype: pl.DataType | type[pl.DataType] = pl.String) -> pl.Series:
    return _one(None, dtype).new_from_index(0, height)


def filled(height: int, value: bool) -> pl.Series:
    return _one(value, pl.Boolean).new_from_index(0, height)


def row_numbers(height: int) -> pl.Series:
    return pl.int_range(height, dtype=pl.UInt32, eager=True)


def mask_of(height: int, rows: pl.Series) -> pl.Series:
    return filled(height, False).scatter(rows, True)


def places_among(height: int, rows: pl.Series) -> pl.Series:
    """For each of `height` rows, its position in `rows`, or null."""
    return nulls(height, pl.UInt32).scatter(rows, row_numbers(len(rows)))


def positional(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """The columns under the names 0, 1, 2: a user's own names can be patterns to Polars."""
    return pl.DataFrame([series.alias(str(position)) for position, series in enumerate(columns)])


def any_of(height: int, masks: Iterable[pl.Series]) -> pl.Series:
    return reduce(or_, masks, filled(height, False))


def only_where(series: pl.Series, keep: pl.Series) -> pl.Series:
    """Null wherever `keep`, which has no nulls, is false."""
    return series if keep.all() else series.zip_with(keep, nulls(1, series.dtype))


def with_rows(series: pl.Series, rows: pl.Series, values: pl.Series) -> pl.Series:
    """A copy with `values` at the ascending positions `rows`."""
    if rows.is_empty():
        return series
    if len(rows) == len(series):
        return values
    if series.null_count() == len(series):
        # Gathering copies no text.
        return values[places_among(len(series), rows)]
    return series.clone().scatter(rows, values)


def matches(text: pl.Series, pattern: str) -> pl.Series:
    """Whether the whole of each text matches. A null does not."""
    found = text.str.contains(f"^(?:{pattern})$")
    return found.eq_missing(True) if found.has_nulls() else found


def blank_to_null(text: pl.Series) -> pl.Series:
    lengths = text.str.len_bytes()
    return only_where(text, text.ne_missing("")) if lengths.min() == 0 else text


def among(values: pl.Series, wanted: pl.Series) -> pl.Series:
    """Whether each value is one of `wanted`. A null is not."""
    if len(wanted) > _FEW:
        return values.is_in(wanted.implode()).fill_null(False)
    return any_of(len(values), (values.eq_missing(wanted.slice(at, 1)) for at in range(len(wanted))))


def all_bytes(text: pl.Series) -> bytes:
    """The values end to end. Looking for a rare character here costs a fifth of searching each value."""
    return bytes(text.str.join("").cast(pl.Binary)[0])


def half_width(text: pl.Series) -> pl.Series:
    """Full-width digits and signs, as East Asian keyboards type them, turned into ASCII."""
    return text.str.replace_many(_FULL_WIDTH) if b"\xef\xbc" in all_bytes(text) else text


def has_byte_below(content: bytes, code: int) -> bool:
    if len(content) < _WORTH_NUMPY:
        return bool(content.translate(None, bytes(range(code, 256))))
    import numpy as np

    return bool(np.frombuffer(content, np.uint8).min() < code)


def is_bare(text: pl.Series) -> bool:
    """Whether all is printable ASCII with no space, quote or backslash, so that none needs trimming or escaping."""

    def holds_for(content: bytes) -> bool:
        return content.isascii() and b'"' not in content and b"\\" not in content and not has_byte_below(content, 33)

    return holds_for("".join(filter(None, text.head(8).to_list())).encode()) and holds_for(all_bytes(text))


class Coded(NamedTuple):
    """A column of few different values, so that work on it can be done once for each."""

    distinct: pl.Series
    codes: pl.Series
    """Each row's position in `distinct`."""


def coded(text: pl.Series) -> Coded | None:
    """None if the column has too many different values for that to pay."""
    usual = text.head(_PROBE_ROWS).drop_nulls().unique()
    if len(usual) * 8 > min(len(text), _PROBE_ROWS) or usual.is_empty():
        return None
    codes = positions_in(usual, text)
    if codes.null_count() == text.null_count():
        return Coded(pl.concat([usual, nulls(1)], rechunk=True), codes.fill_null(len(usual)))
    rare_rows = (codes.is_null() & text.is_not_null()).arg_true()
    if len(rare_rows) * 8 > len(text):
        return None
    # The rare values need not be told apart, so each gets an entry of its own.
    distinct = pl.concat([usual, nulls(1), text[rare_rows]], rechunk=True)
    rare_codes = pl.int_range(len(usual) + 1, len(distinct), dtype=pl.UInt32, eager=True)
    return Coded(distinct, codes.fill_null(len(usual)).scatter(rare_rows, rare_codes))


def positions_in(distinct: pl.Series, text: pl.Series) -> pl.Series:
    return text.cast(pl.Enum(distinct), strict=False).to_physical().cast(pl.UInt32)


def deduplicated(text: pl.Series) -> Coded:
    """Each different text once. A null's code is null."""
    top = text.head(_PROBE_ROWS)
    if len(text) > _PROBE_ROWS and (top.tail(-1) != top.head(-1)).sum() * 8 < len(top):
        # In a sorted column, only the first of each run needs hashing.
        runs = text.rle_id()
        firsts = text[runs.search_sorted(row_numbers(runs[-1] + 1))]
        distinct = firsts.drop_nulls().unique()
        return Coded(distinct, positions_in(distinct, firsts)[runs])
    distinct = text.drop_nulls().unique()
    return Coded(distinct, positions_in(distinct, text))


def empty_rows(height: int, schema: Mapping[str, pl.DataType | type[pl.DataType]]) -> pl.DataFrame:
    return pl.DataFrame([nulls(height, dtype).alias(name) for name, dtype in schema.items()])


def per_distinct(
    text: pl.Series,
    describe: Callable[[str], tuple[object, ...] | None],
    schema: Mapping[str, pl.DataType | type[pl.DataType]],
    only: str | None = None,
) -> pl.DataFrame:
    """A row for each text, calling `describe` once per distinct one. Where it gives None, the row is null.

    So it is for text that does not match the pattern `only`, which keeps a column of other things out of Python.
    """
    distinct, positions = deduplicated(text)
    if only and not (is_wanted := matches(distinct, only)).all():
        distinct, positions = (
            distinct.filter(is_wanted),
            only_where(is_wanted.cum_sum() - 1, is_wanted)[positions],
        )
    if distinct.is_empty():
        return empty_rows(len(text), schema)
    nothing = (None,) * len(schema)
    table = pl.DataFrame([describe(value) or nothing for value in distinct.to_list()], dict(schema), orient="row")
    return pl.DataFrame(
        [one[positions] if one.count() else nulls(len(text), one.dtype).alias(one.name) for one in table]
    )
