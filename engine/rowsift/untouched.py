"""Giving a Python caller back the columns of a frame that no rule touched, as they were.

The pipeline works on text, which would turn an Int32 into text, and lose a datetime's zone.
"""

from collections.abc import Sequence

import polars as pl

from rowsift.pipeline.log import as_read
from rowsift.session import Result
from rowsift.sources.frames import FrameSource


def with_untouched_columns(clean: pl.DataFrame, result: Result, *, is_suggested: bool) -> pl.DataFrame:
    """The clean rows, with the frames' own values and dtypes in each column that the rules left as it was.

    A suggested type only describes what a typed column already is, so it does not count as touching it.
    """
    frames = [source for source in result.inputs.sources if isinstance(source, FrameSource)]
    if len(frames) < len(result.inputs.sources) or result.plan.profile.steps_in_force:
        return clean
    columns = clean.to_dict()
    for position, column in enumerate(result.plan.columns):
        has_chosen_type = column.column.get("type") is not None and not is_suggested
        if has_chosen_type or not _is_unchanged(result, position):
            continue
        title = result.plan.titles[column.name]
        stored = _stored_clean_rows(result, frames, column.headers)
        if stored is not None and not _is_reinterpreted(stored.dtype, columns[title].dtype):
            columns[title] = stored.alias(title)
    return pl.DataFrame(columns)


def _is_unchanged(result: Result, position: int) -> bool:
    """Whether a column goes from source to output with the text that was read, and a value wherever it has text."""
    plan = result.plan.columns[position]
    if not (plan.kept and plan.is_read):
        return False
    for block in result.blocks:
        column = block.columns[position]
        before = as_read(block, column).text
        is_changed = before.ne_missing(column.text) | (before.is_null() != column.cells.values.is_null())
        if (is_changed & block.clean).any():
            return False
    return True


def _stored_clean_rows(
    result: Result, frames: Sequence[FrameSource], headers: Sequence[str | None]
) -> pl.Series | None:
    """The frames' own values in the clean rows, or None unless all of the frames have the column with one dtype."""
    stored = []
    for frame, header in zip(frames, headers, strict=True):
        column = None if header is None else frame.stored_column(header)
        if column is None:
            return None
        stored.append(column.alias(""))
    if any(column.dtype != stored[0].dtype for column in stored):
        return None
    # A frame's lines are its row numbers, from 1.
    return pl.concat([stored[block.source][block.block.lines.filter(block.clean) - 1] for block in result.blocks])


def _is_reinterpreted(stored: pl.DataType, cleaned: pl.DataType) -> bool:
    """Whether a suggested type reads the column as something else, such as text as amounts, or 20260131 as a date."""
    if cleaned == pl.String or (stored.is_numeric() and cleaned.is_numeric()):
        return False
    return stored.base_type() != cleaned.base_type()
