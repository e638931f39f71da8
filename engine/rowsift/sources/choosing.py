"""Which of a file's sheets or arrays a replay reads: the one that has the profile's columns."""

from collections.abc import Iterable, Mapping

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.sources.options import ReadOptions
from rowsift.wording import listed, quoted


def may_choose_by_columns(key: str, options: ReadOptions) -> bool:
    """Whether this is a replay, in which the user has not said for this run what the read option `key` is."""
    return bool(options.expected_columns) and key not in options.typed_keys


def has_expected_columns(names: Iterable[str], options: ReadOptions) -> bool:
    """Whether a table has at least half of the profile's columns.

    The rest may have been renamed. The run reports that, which is better than reading last week's copy beside it.
    """
    return 2 * _count_expected(names, options) >= len(options.expected_columns)


def only_fitting_table(tables: Mapping[str, Iterable[str]], options: ReadOptions, path: str, key: str) -> str | None:
    """The table that has the most of the profile's columns, or None if none has enough.

    `tables` gives each table's column names. If several fit as well, the error says to set the read option `key`.
    """
    counts = {
        table: _count_expected(names, options)
        for table, names in tables.items()
        if has_expected_columns(names, options)
    }
    best = [table for table, count in counts.items() if count == max(counts.values())]
    if len(best) > 1:
        choices = listed([quoted(table or ".") for table in best])
        raise RowsiftError(
            f"{path} has the profile's columns in several places: {choices}",
            f"Say which to read with --{key}, or with {key} under [read].",
        )
    return best[0] if best else None


def _count_expected(names: Iterable[str], options: ReadOptions) -> int:
    present = {loosely(name) for name in names}
    return sum(any(loosely(header) in present for header in headers) for headers in options.expected_columns)
