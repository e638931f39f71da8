"""Turning columns into rows, as when a table has a column for each month."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl
from msgspec import Struct

from rowsift.blocks import Block
from rowsift.errors import RowsiftError
from rowsift.names import distinct_names
from rowsift.series import any_of, end_to_end, filled, nulls, only_where, row_numbers
from rowsift.settings import FLAG, PATTERN, VALUES, Setting
from rowsift.steps.declaration import (
    SOME_TEXT,
    Carried,
    MaskOf,
    Reshaped,
    StepKind,
    block_from_rows,
    cells_under,
    find_column,
    refuse_changes_to,
    refuse_repeated_names,
)
from rowsift.steps.header_parts import header_parts, is_period_or_number
from rowsift.structs import replace
from rowsift.values.vocabulary import BARE_TOTAL
from rowsift.wording import counted, listed, printable, quoted

# In names_to, this stands for the part of a header that names a column of values.
VALUE_PART = ".value"
# Total and Grand Total, but not Total sales 2025.
_ONLY_A_TOTAL = rf"{BARE_TOTAL}|^(?:grand|row|sub)[ _-]?total$"
_DEFAULT_NAMES_TO = ("name",)
_DEFAULT_VALUES_TO = "value"


class _Groups(Struct, frozen=True):
    """The unpivoted headers, sorted into groups. Each group makes one row of each record.

    "Sales 2025", "Cost 2025" and "Sales 2026" make two groups:
    labels = {"year": ["2025", "2026"]}
    headers = {"Sales": ["Sales 2025", "Sales 2026"], "Cost": ["Cost 2025", None]}
    """

    labels: dict[str, list[str]]
    """For each new column of names, its text in each group."""
    headers: dict[str, list[str | None]]
    """For each new column of values, the header that supplies it in each group."""
    titles: list[str]
    """What each group is called."""


def _unpivot(block: Block, settings: Mapping[str, Any], carried: Carried) -> Reshaped:
    kept, unpivoted = _choose_columns(block, settings)
    groups = _group_headers(unpivoted, settings)
    refuse_repeated_names([*kept, *groups.labels, *groups.headers])

    # Every pair of a record and a group, record by record.
    pairs = row_numbers(block.height * len(groups.titles))
    from_rows = pairs // len(groups.titles)
    group_numbers = pairs % len(groups.titles)
    positions = group_numbers * block.height + from_rows
    values = {name: _end_to_end(block, headers)[positions] for name, headers in groups.headers.items()}

    makes_row = _makes_row(block, from_rows, group_numbers, values, keep_empty=settings.get("keep_empty", False))
    if not makes_row.all():
        from_rows = from_rows.filter(makes_row)
        group_numbers = group_numbers.filter(makes_row)
        values = {name: cells.filter(makes_row) for name, cells in values.items()}
    if not block.broken.is_empty():
        group_numbers = only_where(group_numbers, ~block.is_broken[from_rows])

    columns = {name: cells_under(block, name)[from_rows] for name in kept}
    for name, labels in groups.labels.items():
        columns[name] = _text([label or None for label in labels])[group_numbers]
    columns.update(values)
    return Reshaped(
        block_from_rows(block, from_rows, columns),
        from_rows,
        trace_changes=partial(_trace_changes, groups, from_rows, group_numbers),
        name_parts=lambda rows: _text(groups.titles)[group_numbers[rows]],
        moved={
            name: partial(_moved_mask, block.height, headers, from_rows, group_numbers)
            for name, headers in groups.headers.items()
        },
    )


def _moved_mask(
    height: int, headers: list[str | None], from_rows: pl.Series, group_numbers: pl.Series, mask_of: MaskOf
) -> pl.Series:
    """Return the mask for one column of values. It is true in a group that has no header for that column."""
    masks = end_to_end(filled(height, True) if header is None else mask_of(header) for header in headers)
    return masks[group_numbers.fill_null(0) * height + from_rows]


def _text(values: Sequence[str | None]) -> pl.Series:
    return pl.Series(values, dtype=pl.String)


def _choose_columns(block: Block, settings: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """Return the headers that stay as columns, and those that become rows."""
    to_keep = _find_columns(block, settings.get("keep", ()))
    to_drop = _find_columns(block, settings.get("drop", ()))
    to_unpivot = _find_columns(block, settings.get("columns", ()))
    named_twice = (to_keep & to_drop) | (to_keep & to_unpivot) | (to_drop & to_unpivot)
    if named_twice:
        raise RowsiftError(
            f"{quoted(min(named_twice))} is in two of keep, columns and drop", "Leave it in one of them."
        )
    remaining = [name for name in block.names if name not in to_drop]
    if not to_unpivot:
        to_unpivot = set(remaining) - to_keep
        _refuse_totals(block, to_unpivot)
    if not to_unpivot:
        raise RowsiftError(
            f"{printable(block.source.path)} has no column left to unpivot", "Name fewer columns in keep or drop."
        )
    kept = [name for name in remaining if name not in to_unpivot]
    return kept, [name for name in block.names if name in to_unpivot]


def _find_columns(block: Block, names: Sequence[str]) -> set[str]:
    return {find_column(block, name) for name in names}


def _refuse_totals(block: Block, headers: set[str]) -> None:
    """A column of totals that is taken with the rest, as a new month is, would double every sum."""
    for name in block.names:
        if name in headers and re.search(_ONLY_A_TOTAL, name):
            raise RowsiftError(
                f"{printable(block.source.path)} has a column {quoted(name)}, which would count each figure twice",
                "Add it to drop or keep. To unpivot it too, list what to unpivot in columns.",
            )


def _group_headers(headers: list[str], settings: Mapping[str, Any]) -> _Groups:
    names_to = _names_of_parts(headers, settings)
    label_names = [name for name in names_to if name != VALUE_PART]
    members: dict[tuple[str, ...], dict[str, str]] = {}
    for header, texts in zip(headers, _parts_of(headers, settings, len(names_to)), strict=True):
        parts = dict(zip(names_to, texts, strict=True))
        value_name = parts.pop(VALUE_PART, "") or settings.get("values_to", _DEFAULT_VALUES_TO)
        group = members.setdefault(tuple(parts.values()), {})
        if value_name in group:
            raise RowsiftError(
                f"{quoted(header)} and {quoted(group[value_name])} have the same parts", "Add one of them to drop."
            )
        group[value_name] = header

    value_names = dict.fromkeys(name for group in members.values() for name in group)
    return _Groups(
        labels={name: [labels[position] for labels in members] for position, name in enumerate(label_names)},
        headers={name: [group.get(name) for group in members.values()] for name in value_names},
        titles=distinct_names(" ".join(labels) for labels in members),
    )


def _names_of_parts(headers: list[str], settings: Mapping[str, Any]) -> tuple[str, ...]:
    """Return a name for each part of a header. A single name goes to the part that is a period or number."""
    names_to: tuple[str, ...] = settings.get("names_to") or _DEFAULT_NAMES_TO
    refuse_repeated_names(names_to)
    if "names_pattern" in settings and "names_split" in settings:
        raise RowsiftError("names_split and names_pattern are both set", "Remove one of them.")
    has_parts = "names_split" in settings or max(map(len, header_parts(headers, settings, 2))) > 1
    if len(names_to) > 1 and not has_parts and "names_pattern" not in settings:
        raise RowsiftError("names_to has several names", "Set names_split to the text between a header's parts.")
    if len(names_to) > 1 or not has_parts:
        return names_to
    if all(is_period_or_number(first) for first, _ in _parts_of(headers, settings, 2)):
        return names_to[0], VALUE_PART
    return VALUE_PART, names_to[0]


def _parts_of(headers: list[str], settings: Mapping[str, Any], count: int) -> list[list[str]]:
    all_parts = header_parts(headers, settings, count)
    key = "names_pattern" if "names_pattern" in settings else "names_split"
    for header, parts in zip(headers, all_parts, strict=True):
        if len(parts) != count:
            raise RowsiftError(
                f"{key} = {quoted(settings[key])} does not find {counted(count, 'part')} in {quoted(header)}",
                f"Add that column to keep or drop, or change {key}.",
            )
    return all_parts


def _end_to_end(block: Block, headers: list[str | None]) -> pl.Series:
    columns = [nulls(block.height) if header is None else cells_under(block, header) for header in headers]
    return pl.concat([column.alias("") for column in columns], rechunk=True)


def _makes_row(
    block: Block, from_rows: pl.Series, group_numbers: pl.Series, values: Mapping[str, pl.Series], *, keep_empty: bool
) -> pl.Series:
    """Tell which pairs of a record and a group become rows. A broken line stays one row."""
    if keep_empty:
        makes_row = from_rows.is_not_null()
    else:
        makes_row = any_of(len(from_rows), map(_is_filled, values.values()))
    if block.broken.is_empty():
        return makes_row
    return (group_numbers == 0).zip_with(block.is_broken[from_rows], makes_row)


def _is_filled(cells: pl.Series) -> pl.Series:
    # Comparing is cheaper than trimming, and shows that no cell starts with any kind of space.
    may_be_blank = (cells < "!") | (cells > "~")
    if not may_be_blank.any():
        return cells.is_not_null()
    return (cells.str.strip_chars_start() != "").fill_null(False)


def _trace_changes(
    groups: _Groups, from_rows: pl.Series, group_numbers: pl.Series, changes: pl.DataFrame
) -> pl.DataFrame:
    refuse_changes_to(changes, list(groups.labels), "the header")
    columns = changes["column"]
    for name, headers in groups.headers.items():
        source_headers = _text(headers)[group_numbers[changes["row"]]]
        columns = source_headers.zip_with(changes["column"] == name, columns)
    if columns.has_nulls():
        raise RowsiftError("The source has no column for this cell", "Give the column a default instead.")
    return changes.with_columns(row=from_rows[changes["row"]], column=columns)


def _describe(settings: Mapping[str, Any]) -> str:
    if settings.get("columns"):
        return f"Turn {listed(settings['columns'], 4)} into rows"
    if settings.get("keep"):
        return f"Turn every column but {listed(settings['keep'], 4)} into rows"
    return "Turn every column into rows"


UNPIVOT = StepKind(
    name="unpivot",
    title="Turn columns into rows",
    help="Make a row for each cell of some columns, as when there is a column for each month",
    settings=(
        Setting("keep", VALUES, "The columns that stay. The rest become rows, next month's column too", "Account"),
        Setting("columns", VALUES, "Or the columns that become rows. The rest stay", "Jan, Feb, Mar"),
        Setting("drop", VALUES, "Columns to leave out, such as a total", "Total"),
        Setting(
            "names_to",
            replace(VALUES, name="a name or a list of names"),
            "The new column for the headers, or one for each of their parts. .value is the part that names a column",
            "month",
        ),
        Setting("names_split", SOME_TEXT, 'The text between the parts of a header such as "Sales 2025"', "_"),
        Setting(
            "names_pattern",
            PATTERN,
            'Or a regular expression with a group for each part, for a header such as "Sales2025"',
            "([a-z]+)([0-9]+)",
        ),
        Setting("values_to", SOME_TEXT, "The new column for the cells", "amount"),
        Setting("keep_empty", FLAG, "Make a row for an empty cell too", "true"),
    ),
    required=(),
    reshape=_unpivot,
    describe=_describe,
    column_keys=("keep", "columns", "drop"),
)
