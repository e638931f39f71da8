"""A few rows with a column of every type."""

from datetime import date, datetime, time
from decimal import Decimal

import polars as pl

MOMENTS = pl.Series([datetime(2026, 3, 28, 2, 30), datetime(2026, 12, 31, 23, 59, 59, 500_000), None])
ROWS = pl.DataFrame(
    {
        "price": pl.Series([Decimal("9.00"), Decimal("0.05"), None], dtype=pl.Decimal(38, 2)),
        "n": [3, 0, 7],
        "big": [2**63 - 1, -(2**63), None],
        "f": [2.675, 1e300, None],
        "s": ["é-b-c", "1.50", None],
        "ok": [True, False, None],
        "d": [date(2026, 1, 31), date(9999, 12, 31), None],
        "t": MOMENTS,
        "z": MOMENTS.dt.replace_time_zone("Europe/Paris"),
        "clock": [time(8, 5), time(23, 59, 59), None],
    }
)


def is_supported(dtype):
    if isinstance(dtype, pl.Decimal):
        return dtype.precision == 38
    if isinstance(dtype, pl.Datetime):
        return dtype.time_unit == "us"
    return dtype in (pl.String, pl.Int64, pl.Float64, pl.Boolean, pl.Date, pl.Time)
