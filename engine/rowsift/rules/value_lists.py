"""The values that a rule allows, of which a lookup file may list millions."""

import polars as pl
from msgspec import Struct, field

from rowsift.series import among
from rowsift.values.literals import exact_literals

_MOST_HASHED = 1_000


class ValueList(Struct, frozen=True, eq=False):
    """Distinct texts. A list equals only itself, so that comparing rules never means comparing their values."""

    texts: pl.Series
    _by_dtype: dict[pl.DataType, pl.Series] = field(default_factory=dict)

    def has(self, values: pl.Series) -> pl.Series:
        """Whether each value is listed. A null is not."""
        listed = self._as_type(values.dtype)
        if len(listed) > max(len(values), _MOST_HASHED):
            # Making a hash set costs far more than searching one, so it is made of the shorter series.
            listed = listed.filter(among(listed, values))
        return among(values, listed)

    def _as_type(self, dtype: pl.DataType) -> pl.Series:
        if dtype == pl.String:
            return self.texts
        if dtype not in self._by_dtype:
            self._by_dtype[dtype] = exact_literals(tuple(self.texts.to_list()), dtype)
        return self._by_dtype[dtype]
