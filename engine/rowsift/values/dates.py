"""The scan of a column of dates, times or datetimes.

Plain ISO 8601 is parsed at once and keeps its text. Every other spelling is *odd*, and is taken apart into PARTS.
"""

from typing import NamedTuple

import polars as pl
from msgspec import Struct

from rowsift.batches import Cells
from rowsift.series import code_counts, deduplicated, mask_of, matches, nulls, only_where, per_distinct, with_rows
from rowsift.structs import replace
from rowsift.values.date_parts import plain_seconds, reads_iso, take_apart
from rowsift.values.date_spellings import ISO_DAY, UNKNOWN_ZONE, spell_offset
from rowsift.values.evidence import ColumnSettings, Conventions, Evidence, Parsed, ParseFailure, Scan
from rowsift.values.formats import SECOND
from rowsift.values.rejects_conventions import NO_AM_OR_PM, NO_CENTURY, NO_DAY_ORDER, NO_TIME
from rowsift.values.vocabulary import FAILED_FORMULAS

_PROBE_ROWS = 200
_ROWS_TO_JUDGE_REPEATS = 2000
_REPEATS_THAT_PAY = 2
_MICROSECONDS_A_MINUTE = 60 * 10**6
_MICROSECONDS_A_DAY = 24 * 60 * _MICROSECONDS_A_MINUTE

_YEAR_MAY_LEAD = "is ambiguous: its year may come first, so set formats (as in %y-%m-%d) or day_first"
_SHORT_YEAR = "has a two-digit year, but the column's dates need all four"
_NO_ONE_INSTANT = "is ambiguous: give it a UTC offset, or set a timezone in which this time happens exactly once"
_UNEXPECTED_OFFSET = "has a zone, but the column holds local times, so set their timezone"
_TOO_FINE = "is finer than a microsecond, which rules cannot compare"


class _IsoValues(NamedTuple):
    values: pl.Series
    text: pl.Series
    """Null where the text does not have the ISO form. `2026-02-30` has the form, but no value."""


def scan_dates(text: pl.Series, options: ColumnSettings) -> Scan:
    """Scan a block of dates, times or datetimes. Where they repeat, as days do, each is read only once."""
    if options.type != "date" and not _repeats_often(text):
        return DateScan(text, options)
    distinct, codes = deduplicated(text)
    return _RepeatedScan(DateScan(distinct, options, counts=code_counts(codes, len(distinct))), codes)


def _repeats_often(text: pl.Series) -> bool:
    top = text.head(_ROWS_TO_JUDGE_REPEATS)
    return top.n_unique() * _REPEATS_THAT_PAY <= len(top)


class _RepeatedScan(Struct, frozen=True, eq=False):
    """The scan of a block's distinct values, and the position of each row's value among them."""

    distinct: Scan
    codes: pl.Series

    @property
    def evidence(self) -> Evidence:
        return self.distinct.evidence

    def finish(self, conventions: Conventions) -> Parsed:
        parsed = self.distinct.finish(conventions)
        faults = {
            rule: replace(fault, mask=fault.mask[self.codes].fill_null(False)) for rule, fault in parsed.faults.items()
        }
        return Parsed(parsed.cells.take(self.codes), faults)


class DateScan:
    """Some dates, times or datetimes. `counts` says how many rows each stands for, if that can be more than one."""

    def __init__(
        self, text: pl.Series, options: ColumnSettings, *, counts: pl.Series | None = None, all_odd: bool = False
    ) -> None:
        self._text = text
        self._options = options
        self._counts = counts
        self.evidence = Evidence(blocks=1)
        self._iso = self._scan_iso(nulls(len(text)) if all_odd else text)
        self.evidence.dates.naive = self._count(self._iso.values.is_not_null())

        self._odd: pl.DataFrame | None = None
        # No other spelling can make a date of 2026-02-30.
        rows = (text.is_not_null() & self._iso.text.is_null()).arg_true()
        if rows.is_empty():
            return
        odd_text = text if len(rows) == len(text) else text[rows]
        parts = take_apart(odd_text, options)
        self._odd = parts.with_columns(row=rows[parts["row"]])
        self._count_odd(self._odd)
        if len(self._odd) < len(rows):
            unread = rows.filter(~mask_of(len(rows), parts["row"]))
            self.evidence.errors = self._count(matches(text[unread], FAILED_FORMULAS), unread)

    def _count(self, mask: pl.Series, rows: pl.Series | None = None) -> int:
        """How many rows of the block the mask stands for. It is over all the text, or over these `rows` of it."""
        if self._counts is None:
            return int(mask.sum())
        counts = self._counts if rows is None else self._counts[rows]
        return int(counts.filter(mask).sum())

    def _scan_iso(self, text: pl.Series) -> _IsoValues:
        kind = self._options.type
        if kind == "time":
            return _IsoValues(nulls(len(text), pl.Time), nulls(len(text)))
        if not reads_iso(self._options) or self._options.get("timezone"):
            text = nulls(len(text))
        if kind == "date":
            return self._scan_iso_days(text, ending="")

        top = text.head(_PROBE_ROWS)
        if not matches(top, f"{ISO_DAY}[T ].{{8}}").any():
            return _IsoValues(nulls(len(text), pl.Datetime("us")), nulls(len(text)))
        if top.str.contains(f"^{ISO_DAY} ").any():
            text = text.str.replace(" ", "T", literal=True)
        days = self._scan_iso_days(text.str.head(11), ending="T")
        seconds = plain_seconds(text.str.slice(11))
        values = ((days.values.cast(pl.Int64) * 86_400 + seconds) * 10**6).cast(pl.Datetime("us"))
        if values.null_count() > seconds.null_count():
            seconds_read = only_where(seconds, values.is_not_null())
        else:
            seconds_read = seconds
        self._count_bare_clocks(seconds_read, per_second=1)
        return _IsoValues(values, only_where(text, days.text.is_not_null() & seconds.is_not_null()))

    def _scan_iso_days(self, text: pl.Series, ending: str) -> _IsoValues:
        distinct, codes = deduplicated(text)
        has_form = matches(distinct, ISO_DAY + ending)
        days = only_where(distinct, has_form).str.to_date(f"%Y-%m-%d{ending}", strict=False, cache=False)
        self.evidence.dates.long_years.update(_distinct(days.dt.year()))
        if not has_form.all():
            text = only_where(text, has_form[codes].eq_missing(True))
        return _IsoValues(days[codes], text)

    def _count_odd(self, odd: pl.DataFrame) -> None:
        evidence = self.evidence.dates
        rows = odd["row"]
        is_zoned = odd["offset"].is_not_null() | odd["zone"].is_not_null()
        evidence.zoned = self._count(is_zoned, rows)
        evidence.naive += self._count(~is_zoned, rows)
        if evidence.zoned:
            evidence.with_offset = self._count((odd["offset"] != 0) | (odd["zone"] != UNKNOWN_ZONE), rows)
        evidence.short_years.update(_distinct(odd["short_year"]))
        evidence.long_years.update(_distinct(odd["long_year"]))
        evidence.depending_on_order = self._count(odd["depends_on_order"], rows)
        if evidence.depending_on_order:
            self._count_orders(odd)
        if self._options.type != "date":
            self._count_clocks(odd)

    def _count_orders(self, odd: pl.DataFrame) -> None:
        evidence = self.evidence.dates
        evidence.with_points = self._count(odd["has_points"].is_not_null(), odd["row"])
        for day_first, other_reading in ((True, "by_month_first"), (False, "by_day_first")):
            if odd[other_reading].has_nulls():
                evidence.orders[day_first] = self._count(odd[other_reading].is_null(), odd["row"])
        saved = self._options.get("day_first_by_default")
        if saved is not None:
            evidence.orders_as_saved = evidence.orders[saved]
            evidence.orders_against_saved = evidence.orders[not saved]

        is_read_both_ways = odd["depends_on_order"] & odd["by_month_first"].is_not_null()
        days = odd["by_day_first"].filter(is_read_both_ways).drop_nulls().unique()
        evidence.first_numbers.update(_distinct(days.dt.day()))
        evidence.second_numbers.update(_distinct(days.dt.month()))
        if odd["leading"].count():
            evidence.leading.update(_distinct(odd["leading"]))
            evidence.trailing.update(_distinct(odd["short_year"].filter(odd["leading"].is_not_null())))

    def _count_clocks(self, odd: pl.DataFrame) -> None:
        evidence = self.evidence.dates
        clocks = odd["clock"]
        evidence.with_nanoseconds = self._count(clocks % 1000 != 0, odd["row"])
        evidence.with_am_or_pm = self._count(odd["has_am_or_pm"], odd["row"])
        if evidence.with_am_or_pm:
            evidence.blocks_with_times += (clocks != 0).any()
            clocks = only_where(clocks, ~odd["has_am_or_pm"].fill_null(False))
        self._count_bare_clocks(clocks, odd["row"], per_second=SECOND)

    def _count_bare_clocks(self, clocks: pl.Series, rows: pl.Series | None = None, *, per_second: int) -> None:
        evidence = self.evidence.dates
        latest = clocks.max()
        if not isinstance(latest, int):
            return
        per_hour = 3600 * per_second
        evidence.bare_clocks += self._count(clocks.is_not_null(), rows)
        evidence.blocks_with_times += latest > 0
        if latest // per_hour > 12:
            evidence.bare_hours.add(latest // per_hour)
        else:
            evidence.bare_hours.update(_distinct(clocks // per_hour))

    def finish(self, conventions: Conventions) -> Parsed:
        """The values, and the faults of those that these conventions do not read."""
        is_zoned = conventions.instants == "zoned"
        values = self._iso.values
        if values.count() and (is_zoned or conventions.lacks_am_or_pm or conventions.lacks_times):
            return DateScan(self._text, self._options, all_odd=True).finish(conventions)
        text = only_where(self._iso.text, values.is_not_null())
        if is_zoned:
            values = values.dt.replace_time_zone("UTC")

        faults: dict[str, ParseFailure] = {}
        if self._odd is not None:
            odd, faults = _OddReading(self._odd, self._options, conventions, len(self._text)).result()
            values = with_rows(values, odd["row"], odd["value"])
            text = with_rows(text, odd["row"], odd["text"])
        if conventions.instants == "text":
            return Parsed(Cells(text), faults)
        if is_zoned:
            values = values.dt.convert_time_zone(self._options.get("timezone", "UTC"))
        return Parsed(Cells(values, text), faults)


def _distinct(numbers: pl.Series) -> list[int]:
    return numbers.drop_nulls().unique().to_list() if numbers.count() else []


class _OddReading:
    """The odd values of a block, read by settled conventions. Each has one fault at the most."""

    def __init__(self, odd: pl.DataFrame, options: ColumnSettings, conventions: Conventions, height: int) -> None:
        self._odd = odd
        self._options = options
        self._conventions = conventions
        self._height = height
        self._faults: dict[str, ParseFailure] = {}

    def result(self) -> tuple[pl.DataFrame, dict[str, ParseFailure]]:
        """The `row`, `value` and ISO `text` of those that can be read, and the faults by rule."""
        read = {"date": self._dates, "time": self._times, "datetime": self._datetimes}[self._options.type]
        return read(), self._faults

    def _refuse(self, rule: str, where: pl.Expr, problem: str, reason: str) -> None:
        is_refused = self._odd.select(where.fill_null(False)).to_series()
        if is_refused.any():
            self._faults[rule] = ParseFailure(
                mask_of(self._height, self._odd["row"].filter(is_refused)), problem, reason
            )
            self._odd = self._odd.filter(~is_refused)

    def _dates(self) -> pl.DataFrame:
        self._choose_days()
        self._refuse("type", pl.col("clock") != 0, "", "has a time of day, so use the type datetime")
        return self._odd.select("row", value="day", text=_iso_text(self._odd["day"]))

    def _times(self) -> pl.DataFrame:
        self._check_and_spell_clocks()
        local = self._odd.filter(pl.col("offset").is_null() & pl.col("zone").is_null())
        return local.select("row", value=pl.col("clock").cast(pl.Time), text="clock_text")

    def _datetimes(self) -> pl.DataFrame:
        instants = self._conventions.instants
        self._choose_days()
        self._check_and_spell_clocks()
        if instants != "text":
            self._refuse("type", pl.col("clock") % 1000 != 0, "", _TOO_FINE)
        local = pl.col("day").cast(pl.Int64) * _MICROSECONDS_A_DAY + pl.col("clock") // 1000
        self._odd = self._odd.with_columns(local=local)
        self._place_in_zones()

        odd = self._odd
        offset = pl.col("offset").fill_null(0).cast(pl.Int64) * _MICROSECONDS_A_MINUTE
        value = (pl.col("local") - offset).cast(pl.Datetime("us", "UTC" if instants == "zoned" else None))
        pieces = [pl.lit(_iso_text(odd["day"])), pl.lit("T"), pl.col("clock_text")]
        if odd["offset_text"].count():
            pieces.append(pl.col("offset_text").fill_null(""))
        return odd.select("row", value=value, text=pl.concat_str(pieces))

    def _choose_days(self) -> None:
        """Keep the dates that the conventions read, each with its `day`."""
        conventions = self._conventions
        if conventions.year_may_lead:
            self._refuse("formats", pl.col("leading").is_not_null(), "year first or last?", _YEAR_MAY_LEAD)
        if conventions.day_first is None:
            has_two_readings = pl.col("by_day_first") != pl.col("by_month_first")
            self._refuse("day_first", has_two_readings, "day or month first?", NO_DAY_ORDER)
        if self._options.get("full_years"):
            self._refuse("full_years", pl.col("short_year").is_not_null(), "a two-digit year", _SHORT_YEAR)
        if conventions.doubtful_years:
            is_doubtful = pl.col("short_year").is_in(list(conventions.doubtful_years))
            self._refuse("first_year", is_doubtful, "which century?", NO_CENTURY)
        readings = {None: ["by_day_first", "by_month_first"], True: ["by_day_first"], False: ["by_month_first"]}
        self._odd = self._odd.with_columns(day=pl.coalesce(readings[conventions.day_first])).drop_nulls("day")

    def _check_and_spell_clocks(self) -> None:
        """Keep the times that can be trusted, each with its `clock_text`."""
        if self._conventions.lacks_times:
            self._refuse("clock", pl.col("clock") == 0, "no time of day", NO_TIME)
        elif self._conventions.lacks_am_or_pm:
            self._refuse("clock", ~pl.col("has_am_or_pm").fill_null(False), "am or pm?", NO_AM_OR_PM)
        rows = self._odd["clock_text"].is_null().arg_true()
        if len(rows):
            spelled = self._odd["clock"][rows].cast(pl.Time).dt.to_string("%H:%M:%S%.f")
            self._odd = self._odd.with_columns(clock_text=with_rows(self._odd["clock_text"], rows, spelled))

    def _place_in_zones(self) -> None:
        """Keep the datetimes that are of the column's kind, with the offsets of their zones."""
        instants = self._conventions.instants
        has_zone = pl.col("zone").is_not_null()
        if instants == "naive":
            if self._options.get("has_offset") is False:
                is_zoned = has_zone | pl.col("offset").is_not_null()
                self._refuse("timezone", is_zoned, "an unexpected zone", _UNEXPECTED_OFFSET)
            return
        self._odd = _with_zone_offsets(self._odd, self._options.get("timezone"))
        lacks_offset = pl.col("offset").is_null()
        if instants == "text":
            lacks_offset &= has_zone
        self._refuse("timezone", lacks_offset, "no one instant", _NO_ONE_INSTANT)


def _iso_text(days: pl.Series) -> pl.Series:
    """The days as text. They mostly lie close together, so it is quicker to spell each one in their range once."""
    numbers = days.to_physical()
    first = numbers.min()
    last = numbers.max()
    if not isinstance(first, int) or not isinstance(last, int) or last - first > len(days):
        return days.cast(pl.String)
    every_day = pl.int_range(first, last + 1, dtype=pl.Int32, eager=True).cast(pl.Date)
    return every_day.cast(pl.String)[numbers - first]


def _with_zone_offsets(odd: pl.DataFrame, timezone: str | None) -> pl.DataFrame:
    """The datetimes with the offsets that follow from a named zone. A time that the zone skips or repeats gets none."""
    odd = odd.with_columns(zone=pl.when(pl.col("offset").is_null()).then(pl.col("zone").fill_null(pl.lit(timezone))))
    for zone in set(odd["zone"].drop_nulls().unique()) - {UNKNOWN_ZONE}:
        local = pl.col("local").cast(pl.Datetime("us"))
        instant = local.dt.replace_time_zone(zone, ambiguous="null", non_existent="null").cast(pl.Int64)
        ahead = pl.col("local") - instant
        # Before zones were standard, offsets had seconds, which ISO 8601 cannot spell.
        is_usable = (pl.col("zone") == zone) & (ahead % _MICROSECONDS_A_MINUTE == 0)
        minutes = pl.when(is_usable).then(ahead // _MICROSECONDS_A_MINUTE).cast(pl.Int32)
        odd = odd.with_columns(offset=pl.coalesce("offset", minutes))
    spelled = per_distinct(odd["offset"].cast(pl.String), lambda text: (spell_offset(int(text)),), {"text": pl.String})
    return odd.with_columns(offset_text=pl.coalesce("offset_text", spelled["text"]))
