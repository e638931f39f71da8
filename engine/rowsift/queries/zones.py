"""Keeps a query from taking a day or an hour in the wrong time zone.

DuckDB knows only instants, and one zone in which it reads all of their clocks. That is right when the query's columns
share a zone. Otherwise the query is answered in each zone that could be meant, and stands only if the answers agree.
"""

from collections.abc import Collection, Iterable

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.wording import listed, quoted

# The earliest and the latest clocks in the world, and one whose minutes differ.
_ANY_OFFSET = ("Etc/GMT+12", "Etc/GMT-14", "Asia/Kathmandu")


class Zones(Struct, frozen=True):
    """The zones of the columns that a query uses."""

    named: dict[str, list[str]]
    """The columns that have a zone, by zone."""
    with_offsets: list[str]
    """The columns that were written with UTC offsets, and have no zone."""

    @property
    def to_try(self) -> list[str]:
        """The zones in which to answer the query."""
        zones = sorted(self.named)
        if self.with_offsets:
            return [*zones, *_ANY_OFFSET]
        return zones if zones else ["UTC"]

    @property
    def of_answer(self) -> str:
        """The zone in which the answer shows its zoned times."""
        return self.to_try[0] if len(self.to_try) == 1 else "UTC"

    def disagreement(self) -> RowsiftError:
        """The error for a query whose answer depends on the zone."""
        how = "as in timezone('Europe/Paris', …). 'UTC' is a zone too."
        if self.with_offsets:
            return RowsiftError(
                f"{quoted(self.with_offsets[0])} has UTC offsets but no time zone, and the answer depends on the zone",
                f"Set timezone on the column, or wrap each zoned column {how}",
            )
        columns = listed([quoted(name) for names in self.named.values() for name in names])
        return RowsiftError(
            f"{columns} are in different time zones, and the answer depends on the zone", f"Say which is meant, {how}"
        )


def zones_of(frames: Iterable[pl.DataFrame], with_offsets: Collection[str]) -> Zones:
    """The zones of the frames' columns. Those named in `with_offsets` are held in UTC, which is not their zone."""
    zones = Zones({}, [])
    for frame in frames:
        for name, dtype in frame.schema.items():
            if not isinstance(dtype, pl.Datetime) or not dtype.time_zone:
                continue
            if name in with_offsets and dtype.time_zone == "UTC":
                zones.with_offsets.append(name)
            else:
                zones.named.setdefault(dtype.time_zone, []).append(name)
    return zones
