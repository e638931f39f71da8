"""SQL for exact division, casts and seconds. In it, _0 and _1 stand for the operands."""

from rowsift.expressions.casts import TYPE_NAMES, iso_shape
from rowsift.expressions.exact import MAX_DIGITS, QUOTIENT_PLACES
from rowsift.expressions.value import MOMENTS, Kind
from rowsift.queries.plans import INTEGERS, Type

_MOMENTS = {name.upper(): kind for name, kind in TYPE_NAMES.items() if kind in MOMENTS}
_BOOLEANS = ("BOOLEAN", "BOOL")
_DECIMALS = ("DECIMAL", "NUMERIC")
CHECKED_CASTS = (*INTEGERS, "INT", *_DECIMALS, *_MOMENTS, *_BOOLEANS)


def quotient(top_scale: int, bottom_scale: int, places: int) -> str:
    """Divides as integers, to one place more than is kept: that digit alone decides the rounding."""
    digits = max(places + 1, top_scale - bottom_scale)
    shift = f"CAST({10 ** (digits + bottom_scale - top_scale)} AS HUGEINT)"
    cut = f"({_unscaled('_0', top_scale)} * {shift}) // {_unscaled('_1', bottom_scale)}"
    return f"round(CAST({cut} AS DECIMAL({MAX_DIGITS}, 0)) * .{'1'.zfill(digits)}, {places})"


def _unscaled(operand: str, scale: int) -> str:
    if not scale:
        return f"CAST({operand} AS HUGEINT)"
    return f"TRY_CAST(CAST({operand} AS DECIMAL({MAX_DIGITS}, {scale})) * {10**scale} AS HUGEINT)"


def rounded_float(places: int) -> str:
    """Rounds the digits that the user sees, as row expressions do."""
    digits = f"round(TRY_CAST(CAST(_0 AS VARCHAR) AS DECIMAL({MAX_DIGITS}, 20)), {places})"
    return f"coalesce(CAST(CAST({digits} AS VARCHAR) AS DOUBLE), _0)"


def epoch(source: Type) -> str:
    """The engine's own gives a float, in which the microseconds between two datetimes are lost."""
    if source.name == "DATE":
        return "CAST(epoch(_0) AS BIGINT)"
    ticks, places = ("epoch_ns", 9) if source.name == "TIME_NS" else ("epoch_us", 6)
    return f"CAST({ticks}(_0) AS DECIMAL({MAX_DIGITS}, 0)) * .{'1'.zfill(places)}"


def checked_cast(source: Type, target: str, sizes: list[str], *, null_on_failure: bool) -> str:
    """Uses TRY_CAST with a check of our own, which also tells it from the engine's casts in the plan."""
    converted = f"TRY_CAST(_0 AS {target})"
    if kind := _MOMENTS.get(target):
        if source.name != "VARCHAR":
            return "_0" if (source.name, target) == ("TIME_NS", "TIME") else f"CAST(_0 AS {target})"
        # The engine would read 03/04/26 as a day of the year 3, and cut what is finer than a microsecond.
        fits = rf"regexp_matches(_0, '^\s*{iso_shape(Kind.DATETIME if kind is Kind.DATE else kind)}\s*$')"
    elif target in _BOOLEANS:
        is_text = source.name == "VARCHAR"
        fits = "lower(trim(_0)) IN ('true', 'false', '1', '0')" if is_text else "CAST(_0 AS DOUBLE) IN (0, 1)"
    else:
        scale = QUOTIENT_PLACES if source.scale is None else source.scale
        target = f"DECIMAL({', '.join(sizes) or f'{MAX_DIGITS}, {scale}'})" if target in _DECIMALS else "BIGINT"
        converted = f"TRY_CAST({'CAST(_0 AS VARCHAR)' if source.name == 'DOUBLE' else '_0'} AS {target})"
        same_float = f"CAST(CAST({converted} AS VARCHAR) AS DOUBLE) = TRY_CAST(_0 AS DOUBLE)"
        fits = same_float if source.scale is None else f"{converted} = _0"
        fits += " AND NOT contains(_0, '_')" if source.name == "VARCHAR" else ""
    refusal = f"error('CAST cannot turn \"' || CAST(_0 AS VARCHAR) || '\" into {target} exactly')"
    otherwise = "" if null_on_failure else f"WHEN _0 IS NOT NULL THEN {refusal}"
    return f"CASE WHEN {fits} AND {converted} IS NOT NULL THEN {converted} {otherwise} END"
