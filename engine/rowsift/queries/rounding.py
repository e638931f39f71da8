"""The places where DuckDB would round a number without saying so.

A sum claims all 38 digits, so where two sums meet in a CASE or a UNION, DuckDB keeps the fewer decimal places. A
median keeps its column's places. Neither loses anything if the columns are lent with places to spare.
"""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.queries.tokens import Token
from rowsift.wording import quoted

_SPARE_PLACES = 4
_MIDPOINTS = {"median", "mad", "quantile_cont", "percentile_cont"}
_MEETINGS = {"case", "coalesce", "ifnull", "if", "greatest", "least", "union", "intersect", "except"}
_COMPARISONS = {"=", "==", "<>", "!=", "<", "<=", ">", ">=", "between", "in"}
_WITHIN_A_COMPARISON = _COMPARISONS | {"not", "and", "(", ","}
_QUOTED_FRACTION = re.compile(r"'\s*[-+]?[0-9]*\.([0-9]*[1-9])0*\s*'")


def _scale_of(dtype: pl.DataType) -> int:
    return dtype.scale if isinstance(dtype, pl.Decimal) else 0


def roomy_scale(tokens: Sequence[Token], frames: Iterable[pl.DataFrame]) -> int | None:
    """A scale for every decimal column with which this query rounds nothing, or None if it cannot round anyway."""
    scales = [dtype.scale for frame in frames for dtype in frame.dtypes if isinstance(dtype, pl.Decimal)]
    words = {token.key for token in tokens}
    sums_may_meet = "sum" in words and bool(words & _MEETINGS)
    if not scales or not (sums_may_meet or words & _MIDPOINTS):
        return None
    # A product has the places of both its sides.
    return 2 * max(scales) + _SPARE_PLACES


def unrounded(answer: pl.DataFrame, roomy: pl.DataFrame) -> pl.DataFrame:
    """The answer as it is if it lost nothing, and else the one from the roomy scale, without its spare zeros."""
    pairs = list(zip(answer, roomy, strict=False))
    if [column.dtype.base_type() for column in answer] != [column.dtype.base_type() for column in roomy]:
        return answer
    trimmed = [_trimmed(theirs, _scale_of(ours.dtype)) for ours, theirs in pairs]
    if answer.height != roomy.height:
        return pl.DataFrame(trimmed)
    # Text and floats differ by the spare zeros alone.
    is_same = all(
        ours.dtype == theirs.dtype and ours.equals(theirs)
        for ours, theirs in zip(answer, trimmed, strict=True)
        if ours.dtype.is_decimal() or ours.dtype.is_integer() or ours.dtype == pl.Boolean
    )
    return answer if is_same else pl.DataFrame(trimmed)


def _trimmed(column: pl.Series, fewest_places: int) -> pl.Series:
    """A column of decimals with as few places as hold it, but no fewer than these."""
    if not isinstance(column.dtype, pl.Decimal):
        return column
    digits = column.to_physical()
    for places in range(fewest_places, column.dtype.scale):
        unit = pl.Series([10 ** (column.dtype.scale - places)], dtype=pl.Int128)
        if (digits % unit == 0).all():
            return column.cast(pl.Decimal(column.dtype.precision, places))
    return column


def refuse_quoted_fractions(tokens: Sequence[Token], frames: Iterable[pl.DataFrame]) -> None:
    """Raise for `n > '2.5'`, where DuckDB would round the text to the column's own places."""
    columns = [column for frame in frames for column in frame]
    scales = {
        loosely(column.name): _scale_of(column.dtype)
        for column in columns
        if column.dtype.is_integer() or column.dtype.is_decimal()
    }
    for index, token in enumerate(tokens):
        fraction = _QUOTED_FRACTION.fullmatch(token.text)
        if fraction is None:
            continue
        for other_side in (_compared_with(reversed(tokens[:index])), _compared_with(tokens[index + 1 :])):
            if other_side and len(fraction[1]) > scales.get(loosely(other_side), len(fraction[1])):
                cause = f"The query compares {quoted(other_side)} with the text {token.text}, which would be rounded"
                raise RowsiftError(cause, "Write the number without quotes.")


def _compared_with(neighbours: Iterable[Token]) -> str | None:
    """The name at the other end of a comparison, given the tokens that lead away from a value."""
    is_comparison = False
    for token in neighbours:
        is_value = token.text.startswith("'") or token.text[:1].isdigit()
        if token.key in _COMPARISONS:
            is_comparison = True
        elif not is_value and token.key not in _WITHIN_A_COMPARISON:
            return token.name if is_comparison else None
    return None
