"""Which century two-digit years are in."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

import polars as pl

from rowsift.assist.suggest.hints import hints
from rowsift.assist.suggest.trial import Trial
from rowsift.values.evidence import facts
from rowsift.values.spellings import FIRST_YEAR, full_year

FULL_YEAR = "(?:19|20)[0-9]{2}"
# Years form one run if the gap around it is this many times as wide as any inside.
_PLAIN = 2
# In years: what is near a known year, and how far ahead a date may lie if its name says nothing.
_NEAR, _FAR_AHEAD = 35, 50


@dataclass(frozen=True)
class Century:
    """The values of first_year that the years allow. With two, only a person can choose."""

    first_years: tuple[int, ...]
    example: int
    """Two digits whose meaning depends on it."""

    @property
    def is_evident(self) -> bool:
        return len(self.first_years) == 1


def century_of(trial: Trial) -> Century | None:
    """None if nothing speaks against the default."""
    if trial.column.type not in ("date", "datetime") or trial.column.get("first_year"):
        return None
    is_full = trial.text.str.contains(FULL_YEAR)
    if is_full.all():
        return None
    # A date whose day order is still open has no value, but its year is known.
    unsettled = {full_year(year, FIRST_YEAR) for year, _ in facts(trial.evidence, "trailing")}
    short = {year for year in _years(trial.values.filter(~is_full)) if 0 <= year - FIRST_YEAR < 100} | unsettled
    return _placed(sorted(short), _years(trial.values.filter(is_full)), trial.column.name) if short else None


def years_of(values: pl.Series) -> pl.Series:
    """Moments that no one type can hold are ISO text."""
    return values.dt.year() if values.dtype.is_temporal() else values.str.head(4).cast(pl.Int32)


def _years(values: pl.Series) -> list[int]:
    return years_of(values).drop_nulls().unique().to_list()


def _placed(years: list[int], full_years: list[int], name: str) -> Century | None:
    """`years` ascend, as the default reads them."""
    now, is_ahead = date.today().year, "ahead" in hints(name)
    gaps = sorted((later - year, later) for year, later in pairwise([years[-1] - 100, *years]))
    (gap, start), around = gaps[-1], years[0] + 100 - years[-1]
    is_split, length = gap > around, 100 - gap
    # The run may start in either of two centuries.
    starts = [century + start % 100 for century in (1900, 2000)]
    likely = [one for one in starts if is_split and one + length <= now + _FAR_AHEAD]
    if known := median(full_years) if full_years else now if is_ahead else None:
        likely = [one for one in starts if one - _NEAR <= known <= one + length + _NEAR][:1] or likely
    elif "behind" in hints(name):
        likely = [one for one in starts if one + length <= now + 1][-1:]
    is_run = len(gaps) == 1 or gap >= _PLAIN * gaps[-2][0]
    if is_run and len(likely) == 1:
        moved = [year for year in years if full_year(year % 100, likely[0]) != year]
        # The next file's years may go further either way, so the window starts in the middle of the gap.
        return Century((likely[0] - gap // 2,), moved[0] % 100) if moved else None
    # The default is as good as any if it puts nothing in the future, or leaves a run whole.
    if (is_run and not is_split) or (years[-1] <= now + 1 and not is_ahead):
        return None
    if is_run:
        return Century(tuple(one - gap // 2 for one in starts), start % 100)
    ahead, behind = now - _NEAR, now - 99
    example = next((year for year in years if full_year(year % 100, ahead) != full_year(year % 100, behind)), None)
    return None if example is None else Century((behind, ahead), example % 100)
