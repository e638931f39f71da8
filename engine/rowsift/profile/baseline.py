"""A profile's [baseline]: a few rounded figures that say what the file is like. It holds no cell."""

from dataclasses import dataclass
from decimal import Decimal

from msgspec import Struct, field

from rowsift.settings import FrozenMap


@dataclass(frozen=True)
class ColumnFigures:
    """What one column is like. A figure is None where it does not apply, or where the file was too small to tell."""

    empty: Decimal | None = None
    size: Decimal | None = None
    high: Decimal | None = None
    negative: Decimal | None = None
    zero: Decimal | None = None
    fractions: Decimal | None = None
    days: int | None = None
    first_year: int | None = None
    last_year: int | None = None
    length: Decimal | None = None
    words: Decimal | None = None
    digits: Decimal | None = None
    padded: Decimal | None = None
    rounded: Decimal | None = None
    garbled: Decimal | None = None
    above: str | None = None


class Baseline(Struct, frozen=True):
    rows: int = 0
    sources: int = 1
    columns: FrozenMap[ColumnFigures] = field(default_factory=FrozenMap)
    repeats: Decimal | None = None
