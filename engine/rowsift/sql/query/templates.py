"""SQL for exact division and exact casts. In it, _0 and _1 stand for the operands."""

from rowsift.sql.exact import MAX_DIGITS, QUOTIENT_PLACES
from rowsift.sql.query.plans import INTEGERS, Type

_DATES = ("DATE", "TIMESTAMP", "DATETIME")
_DECIMALS = ("DECIMAL", "NUMERIC")
CHECKED_CASTS = (*INTEGERS, "INT", *_DECIMALS, *_DATES)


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


def checked_cast(source: Type, target: str, sizes: list[str], *, null_on_failure: bool) -> str:
    """Uses TRY_CAST with a check of our own, which also tells it from the engine's casts in the plan."""
    if target in _DATES:
        if source.name != "VARCHAR":
            return f"CAST(_0 AS {target})"
        # The engine would read 03/04/26 as a day of the year 3.
        converted, fits = f"TRY_CAST(_0 AS {target})", r"regexp_matches(_0, '^\s*\d{4}-\d\d-\d\d([T ][0-9:.]+)?\s*$')"
    else:
        scale = QUOTIENT_PLACES if source.scale is None else source.scale
        target = f"DECIMAL({', '.join(sizes) or f'{MAX_DIGITS}, {scale}'})" if target in _DECIMALS else "BIGINT"
        converted = f"TRY_CAST({'CAST(_0 AS VARCHAR)' if source.name == 'DOUBLE' else '_0'} AS {target})"
        same_float = f"CAST(CAST({converted} AS VARCHAR) AS DOUBLE) = TRY_CAST(_0 AS DOUBLE)"
        fits = same_float if source.scale is None else f"{converted} = _0"
    refusal = f"error('CAST cannot turn \"' || CAST(_0 AS VARCHAR) || '\" into {target} exactly')"
    otherwise = "" if null_on_failure else f"WHEN _0 IS NOT NULL THEN {refusal}"
    return f"CASE WHEN {fits} AND {converted} IS NOT NULL THEN {converted} {otherwise} END"
