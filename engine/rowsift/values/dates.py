"""Dates, times and datetimes."""

from collections import Counter

import polars as pl

from rowsift.batches import Cells
from rowsift.series import (
    deduplicated,
    mask_of,
    matches,
    nulls,
    only_where,
    per_distinct,
    places_among,
    with_rows,
)
from rowsift.values.clocks import plain_seconds
from rowsift.values.evidence import Conventions, Evidence, Fault, Options, Parsed
from rowsift.values.moments import ISO_DAY, reads_iso, take_apart
from rowsift.values.rulings import NO_DAY_ORDER
from rowsift.values.spellings import spell_offset

_PROBE_ROWS = 200
_CLOCK_TEXT = "%H:%M:%S%.f"
_MINUTE = 60 * 10**6


class DateScan:
    """Plain ISO 8601 is parsed at once and keeps its text. Every other spelling is taken apart."""

    def __init__(self, text: pl.Series, options: Options, *, all_odd: bool = False) -> None:
        self.text, self.options = text, options
        self.iso, in_iso_form = self._scan_iso(nulls(len(text)) if all_odd else text)
        self.iso_text = only_where(in_iso_form, self.iso.is_not_null())
        # No other spelling can make a date of 2026-02-30.
        rows = (text.is_not_null() & in_iso_form.is_null()).arg_true()
        self.evidence: Evidence = Counter({("naive",): self.iso.count()})
        self.odd: pl.DataFrame | None = None
        if len(rows):
            self.odd = self._take_apart(rows)
            self._count(self.odd)

    def _scan_iso(self, text: pl.Series) -> tuple[pl.Series, pl.Series]:
        kind = self.options.type
        if kind == "time":
            return nulls(len(text), pl.Time), nulls(len(text))
        if not reads_iso(self.options) or (kind == "datetime" and self.options.get("timezone")):
            text = nulls(len(text))
        if kind == "date":
            return _iso_days(text, "")
        top = text.head(_PROBE_ROWS)
        if not matches(top, f"{ISO_DAY}[T ].{{8}}").any():
            return nulls(len(text), pl.Datetime("us")), nulls(len(text))
        if top.str.contains(f"^{ISO_DAY} ").any():
            text = text.str.replace(" ", "T", literal=True)
        (days, in_iso_form), seconds = _iso_days(text.str.head(11), "T"), plain_seconds(text.str.slice(11))
        values = ((days.cast(pl.Int64) * 86_400 + seconds) * 10**6).cast(pl.Datetime("us"))
        return values, only_where(text, in_iso_form.is_not_null() & seconds.is_not_null())

    def _take_apart(self, rows: pl.Series) -> pl.DataFrame:
        text = self.text if len(rows) == len(self.text) else self.text[rows]
        top = text.head(2000)
        if top.n_unique() > 0.9 * len(top):
            parts = take_apart(text, self.options)
            return parts.with_columns(row=rows[parts["row"]])
        distinct, codes = deduplicated(text)
        parts = take_apart(distinct, self.options)
        its_part = places_among(len(distinct), parts["row"])
        at = its_part[codes]
        return parts[at.drop_nulls()].with_columns(row=rows.filter(at.is_not_null()))

    def _count(self, odd: pl.DataFrame) -> None:
        zoned = int((odd["offset"].is_not_null() | odd["zone"].is_not_null()).sum())
        self.evidence["zoned",] += zoned
        self.evidence["naive",] += len(odd) - zoned
        if zoned:
            self.evidence["offset",] += int(((odd["offset"] != 0) | (odd["zone"] != "?")).sum())
        self.evidence["nanoseconds",] += int((odd["clock"] % 1000 != 0).sum())
        self.evidence["ordered",] += int(odd["ordered"].sum())
        if self.evidence["ordered",]:
            self.evidence["day_first", True] = odd["by_month_first"].null_count()
            self.evidence["day_first", False] = odd["by_day_first"].null_count()
            two_readings = odd["by_day_first"].filter(odd["by_day_first"] != odd["by_month_first"]).unique().to_list()
            for day in two_readings:
                self.evidence["month", True, day.month] = self.evidence["month", False, day.day] = 1
            for end in ("leading", "trailing"):
                self.evidence.update((end, number) for number in odd[end].drop_nulls().unique())

    def finish(self, conventions: Conventions) -> Parsed:
        if self.options.type == "datetime" and conventions.instants == "zoned" and self.iso.count():
            return DateScan(self.text, self.options, all_odd=True).finish(conventions)
        values, text = self.iso, self.iso_text
        if conventions.instants == "zoned":
            values = values.dt.replace_time_zone("UTC")
        faults: dict[str, Fault] = {}
        if self.odd is not None:
            odd = self._finish_odd(self.odd, conventions, faults)
            values, text = with_rows(values, odd["row"], odd["value"]), with_rows(text, odd["row"], odd["text"])
        if conventions.instants == "text":
            return Parsed(Cells(text), faults)
        if conventions.instants == "zoned":
            values = values.dt.convert_time_zone(self.options.get("timezone", "UTC"))
        return Parsed(Cells(values, text), faults)

    def _finish_odd(self, odd: pl.DataFrame, conventions: Conventions, faults: dict[str, Fault]) -> pl.DataFrame:
        """The rows that can be read, each with its value and its ISO text."""

        def refuse(frame: pl.DataFrame, where: pl.Expr, rule: str, problem: str, reason: str) -> pl.DataFrame:
            mask = frame.select(where.fill_null(False)).to_series()
            if not mask.any():
                return frame
            faults[rule] = Fault(mask_of(len(self.text), frame["row"].filter(mask)), problem, reason)
            return frame.filter(~mask)

        clock, day, offset = pl.col("clock"), pl.col("day"), pl.col("offset")
        clock_text = pl.col("clock_text")
        if self.options.type != "date" and len(rows := odd["clock_text"].is_null().arg_true()):
            spelled = odd["clock"][rows].cast(pl.Time).dt.to_string(_CLOCK_TEXT)
            odd = odd.with_columns(clock_text=with_rows(odd["clock_text"], rows, spelled))
        if self.options.type == "time":
            odd = odd.filter(offset.is_null() & pl.col("zone").is_null())
            return odd.select("row", value=clock.cast(pl.Time), text=clock_text)
        if conventions.year_may_lead:
            reason = "is ambiguous: its year may come first, so set formats (as in %y-%m-%d) or day_first"
            odd = refuse(odd, pl.col("leading").is_not_null(), "formats", "year first or last?", reason)
        if conventions.day_first is None:
            two_readings = pl.col("by_day_first") != pl.col("by_month_first")
            odd = refuse(odd, two_readings, "day_first", "day or month first?", NO_DAY_ORDER)
        order = {None: ["by_day_first", "by_month_first"], True: ["by_day_first"], False: ["by_month_first"]}
        odd = odd.with_columns(day=pl.coalesce(order[conventions.day_first])).drop_nulls("day")
        if self.options.type == "date":
            odd = refuse(odd, clock != 0, "type", "", "has a time of day, so use the type datetime")
            return odd.select("row", value=day, text=_spelled(odd["day"]))

        if conventions.instants != "text":
            odd = refuse(odd, clock % 1000 != 0, "type", "", "is finer than a microsecond, which rules cannot compare")
        odd = odd.with_columns(local=day.cast(pl.Int64) * (24 * 60 * _MINUTE) + clock // 1000)
        if conventions.instants != "naive":
            odd = _with_zone_offsets(odd, self.options.get("timezone"))
            needs_one = pl.lit(conventions.instants == "zoned") | pl.col("zone").is_not_null()
            reason = "is ambiguous: give it a UTC offset, or set a timezone in which this time happens exactly once"
            odd = refuse(odd, offset.is_null() & needs_one, "timezone", "no one instant", reason)
        dtype = pl.Datetime("us", "UTC" if conventions.instants == "zoned" else None)
        value = (pl.col("local") - offset.fill_null(0).cast(pl.Int64) * _MINUTE).cast(dtype)
        zone = [pl.col("spelled").fill_null("")] if odd["spelled"].count() else []
        text = pl.format("{}T{}" + "{}" * len(zone), pl.lit(_spelled(odd["day"])), clock_text, *zone)
        return odd.select("row", value=value, text=text)


def _iso_days(text: pl.Series, ending: str) -> tuple[pl.Series, pl.Series]:
    """The dates, and the texts that have their form."""
    distinct, codes = deduplicated(text)
    has_form = matches(distinct, ISO_DAY + ending)
    days = only_where(distinct, has_form).str.to_date(f"%Y-%m-%d{ending}", strict=False, cache=False)
    return days[codes], text if has_form.all() else only_where(text, has_form[codes].eq_missing(True))


def _spelled(days: pl.Series) -> pl.Series:
    """ISO text. Days mostly lie close together, so it is quicker to spell each one in their range once."""
    numbers = days.to_physical()
    first, last = numbers.min(), numbers.max()
    if not isinstance(first, int) or not isinstance(last, int) or last - first > len(days):
        return days.cast(pl.String)
    return pl.int_range(first, last + 1, dtype=pl.Int32, eager=True).cast(pl.Date).cast(pl.String)[numbers - first]


def _with_zone_offsets(odd: pl.DataFrame, timezone: str | None) -> pl.DataFrame:
    """Fill in the offsets that follow from a named zone. A time that the zone skips or repeats gets none."""
    odd = odd.with_columns(zone=pl.when(pl.col("offset").is_null()).then(pl.col("zone").fill_null(pl.lit(timezone))))
    for zone in odd["zone"].drop_nulls().unique():
        if zone == "?":
            continue
        local = pl.col("local").cast(pl.Datetime("us"))
        instant = local.dt.replace_time_zone(zone, ambiguous="null", non_existent="null").cast(pl.Int64)
        ahead = pl.col("local") - instant
        minutes = pl.when((pl.col("zone") == zone) & (ahead % _MINUTE == 0)).then(ahead // _MINUTE).cast(pl.Int32)
        odd = odd.with_columns(offset=pl.coalesce("offset", minutes))
    spelled = per_distinct(odd["offset"].cast(pl.String), lambda text: (spell_offset(int(text)),), {"as": pl.String})
    return odd.with_columns(spelled=pl.coalesce("spelled", spelled["as"]))
