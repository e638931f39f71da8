"""Operations on series that Polars lacks."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from operator import or_

import polars as pl

# Up to here, a comparison for each value is quicker than a hash set.
_FEW = 6
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,+-/:%()$"}
_WORTH_NUMPY = 1 << 18


def nulls(height: int, dtype: pl.DataType | type[pl.DataType] = pl.String) -> pl.Series:
    return pl.Series([None], dtype=dtype).new_from_index(0, height)


def filled(height: int, value: bool) -> pl.Series:
    return pl.Series([value]).new_from_index(0, height)


def mask_of(height: int, rows: pl.Series) -> pl.Series:
    return filled(height, False).scatter(rows, True)


def any_of(height: int, masks: Iterable[pl.Series]) -> pl.Series:
    return reduce(or_, masks, filled(height, False))


def only_where(series: pl.Series, keep: pl.Series) -> pl.Series:
    """Null wherever `keep`, which has no nulls, is false."""
    return series if keep.all() else series.zip_with(keep, nulls(1, series.dtype))


def with_rows(series: pl.Series, rows: pl.Series, values: pl.Series) -> pl.Series:
    """A copy with `values` at the ascending positions `rows`."""
    if rows.is_empty():
        return series
    return values if len(rows) == len(series) else series.clone().scatter(rows, values)


def matches(text: pl.Series, pattern: str) -> pl.Series:
    """Whether the whole of each text matches. A null does not."""
    return text.str.contains(f"^(?:{pattern})$").eq_missing(True)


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
    return bytes(text.str.join("").cast(pl.Binary).item())


def narrowed(text: pl.Series) -> pl.Series:
    """Full-width digits and signs, as East Asian keyboards type them, turned into ASCII."""
    return text.str.replace_many(_FULL_WIDTH) if b"\xef\xbc" in all_bytes(text) else text


def lowest_byte(content: bytes) -> int:
    if len(content) < _WORTH_NUMPY:
        return next((code for code in range(256) if code in content), 255)
    import numpy as np

    return int(np.frombuffer(content, np.uint8).min())


def per_distinct(
    text: pl.Series,
    describe: Callable[[str], tuple[object, ...] | None],
    schema: Mapping[str, pl.DataType | type[pl.DataType]],
) -> pl.DataFrame:
    """A row for each text, calling `describe` once per distinct one. Where it gives None, the row is null."""
    distinct = text.drop_nulls().unique()
    nothing = (None,) * len(schema)
    table = pl.DataFrame([describe(value) or nothing for value in distinct.to_list()], dict(schema), orient="row")
    if table.is_empty():
        return table.clear(len(text))
    positions = text.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
    return pl.DataFrame([column.gather(positions) for column in table])
