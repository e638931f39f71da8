"""Which century two-digit years are in.

The years are laid on a circle of a hundred. If they form one run, only its start is in doubt, and the column's full
years, its name or the present day may settle that.
"""

from datetime import date
from itertools import pairwise
from statistics import median

from msgspec import Struct

from rowsift.assist.suggest.questions import century_choices
from rowsift.assist.suggest.trial import Trial
from rowsift.values.date_spellings import FIRST_YEAR, full_year
from rowsift.values.hints import hints

# Years form one run if the gap around it is this many times as wide as any inside.
_CLEAR_GAP = 2
# In years: what is near a known year, and how far ahead a date may lie if its name says nothing.
_NEAR = 35
_FAR_AHEAD = 50


class Century(Struct, frozen=True):
    """The values of `first_year` that the years allow. With two, only a person can choose."""

    first_years: tuple[int, ...]
    example: int
    """Two digits whose meaning depends on it."""

    @property
    def is_evident(self) -> bool:
        return len(self.first_years) == 1


class _Run(Struct, frozen=True):
    """The years on the circle, starting after their widest gap."""

    start: int
    """Two digits."""
    gap: int
    is_clear: bool
    """No other gap is nearly as wide."""
    is_split: bool
    """The default century cuts it in two, as it does 48 and 60."""

    @property
    def length(self) -> int:
        return 100 - self.gap

    @property
    def possible_starts(self) -> list[int]:
        return [1900 + self.start, 2000 + self.start]

    def first_year(self, start: int) -> int:
        """The next file's years may go further either way, so the window starts in the middle of the gap."""
        return start - self.gap // 2


def century_of(trial: Trial) -> Century | None:
    """What the trial's two-digit years allow, or None if nothing speaks against the default."""
    dates = trial.evidence.dates
    if not dates.short_years or trial.column.get("first_year"):
        return None
    years = sorted(full_year(year, FIRST_YEAR) for year in dates.short_years)
    doubtful = frozenset[int]().union(*(conventions.doubtful_years for conventions in trial.conventions))
    hinted = hints(trial.column.name)
    run = _run_of(years)

    starts = _likely_starts(run, dates.long_years, hinted)
    if run.is_clear and len(starts) == 1:
        return _evident(run, starts[0], years, doubtful)
    if not doubtful and _default_will_do(run, years, hinted):
        return None
    if run.is_clear and run.is_split:
        return Century(tuple(map(run.first_year, run.possible_starts)), run.start)
    return _past_or_ahead([*sorted(doubtful), *(year % 100 for year in years)])


def _evident(run: _Run, start: int, years: list[int], doubtful: frozenset[int]) -> Century | None:
    """The century of a run with this start, unless the default reads it just the same."""
    moved = [year % 100 for year in years if full_year(year % 100, start) != year]
    examples = [*moved, *sorted(doubtful)]
    return Century((run.first_year(start),), examples[0]) if examples else None


def _default_will_do(run: _Run, years: list[int], hinted: frozenset[str]) -> bool:
    """The default is as good as any if it leaves a run whole, or puts nothing in the future."""
    is_all_past = years[-1] <= date.today().year + 1 and "ahead" not in hinted
    return is_all_past or (run.is_clear and not run.is_split)


def _run_of(years: list[int]) -> _Run:
    """`years` ascend, as the default reads them."""
    gaps = sorted((later - earlier, later) for earlier, later in pairwise([years[-1] - 100, *years]))
    widest, start = gaps[-1]
    gap_of_default = years[0] + 100 - years[-1]
    is_clear = len(gaps) == 1 or widest >= _CLEAR_GAP * gaps[-2][0]
    return _Run(start % 100, widest, is_clear, is_split=widest > gap_of_default)


def _likely_starts(run: _Run, full_years: set[int], hinted: frozenset[str]) -> list[int]:
    this_year = date.today().year
    starts = run.possible_starts
    if full_years or "ahead" in hinted:
        known = median(full_years) if full_years else this_year
        near = [start for start in starts if start - _NEAR <= known <= start + run.length + _NEAR]
        if near:
            return near[:1]
    elif "behind" in hinted:
        return [start for start in starts if start + run.length <= this_year + 1][-1:]
    if not run.is_split:
        return []
    return [start for start in starts if start + run.length <= this_year + _FAR_AHEAD]


def _past_or_ahead(short_years: list[int]) -> Century | None:
    past, ahead = century_choices()
    for year in short_years:
        if full_year(year, past) != full_year(year, ahead):
            return Century((past, ahead), year)
    return None
