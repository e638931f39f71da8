"""JSON Lines and indented JSON. Polars' own writer would put quotes around decimals, and is slower than a template."""

import json
from collections.abc import Sequence

import polars as pl
from msgspec import Struct

from rowsift.batches import Batch, Cells, Field
from rowsift.series import filled, mask_of
from rowsift.sinks.base import FileSink, as_written
from rowsift.structs import replace
from rowsift.text_survey import JSON_ESCAPES, TextSurvey


class _Punctuation(Struct, frozen=True):
    """What stands around the keys and values of an object."""

    start: str
    comma: str
    colon: str
    end: str


_ON_ONE_LINE = _Punctuation("{", ",", ":", "}\n")
_FIRST_IN_ARRAY = _Punctuation("[\n  {\n    ", ",\n    ", ": ", "\n  }")
_LATER_IN_ARRAY = replace(_FIRST_IN_ARRAY, start=",\n  {\n    ")


class JsonLinesSink(FileSink):
    def _write(self, batch: Batch) -> None:
        self._write_objects(batch, _ON_ONE_LINE)

    def _write_objects(self, batch: Batch, punctuation: _Punctuation) -> None:
        """Write each row as its values with fixed text in the gaps between them.

        For {"a":1,"b":"x"}, the values are 1 and x, and the gaps are `{"a":`, `,"b":"` and `"}`.
        """
        keys = [json.dumps(field.name, ensure_ascii=False) + punctuation.colon for field in self.fields]
        gaps = [punctuation.start + keys[0], *(punctuation.comma + key for key in keys[1:]), punctuation.end]
        columns = []
        values = []
        for position, (field, cells) in enumerate(zip(self.fields, batch.columns, strict=True)):
            series = (cells.coded.distinct if cells.coded else as_written(cells)).alias(str(position))
            has_nulls = series.has_nulls() if cells.coded else _has_kept_nulls(series, batch.keep)
            quote, value = _spelled(field, pl.col(series.name), cells, has_nulls)
            gaps[position] += quote
            gaps[position + 1] = quote + gaps[position + 1]
            columns.append(series)
            values.append(value)
        for position, cells in enumerate(batch.columns):
            if cells.coded:
                # Joining costs the same for every piece, so a column of few values takes in the gaps on both sides.
                distinct = columns[position]
                with_gaps = pl.format(_template(gaps[position : position + 2]), values[position]).alias(distinct.name)
                columns[position] = distinct.to_frame().select(with_gaps).to_series()[cells.coded.codes]
                values[position] = pl.col(distinct.name)
                gaps[position] = ""
                gaps[position + 1] = ""
        if batch.keep is None:
            rows = pl.LazyFrame(columns)
        else:
            rows = pl.LazyFrame([*columns, batch.keep.alias("keep")]).filter("keep")
        objects = rows.select(pl.format(_template(gaps), *values))
        objects.sink_csv(self.file, include_header=False, quote_style="never", line_terminator="")


class JsonArraySink(JsonLinesSink):
    def _write(self, batch: Batch) -> None:
        if not self.rows_written:
            keep = filled(batch.height, True) if batch.keep is None else batch.keep
            is_first = mask_of(len(keep), keep.arg_true().head(1))
            self._write_objects(replace(batch, keep=is_first), _FIRST_IN_ARRAY)
            batch = replace(batch, keep=keep & ~is_first)
        self._write_objects(batch, _LATER_IN_ARRAY)

    def _finish(self) -> None:
        self.file.write(b"\n]\n" if self.rows_written else b"[]\n")
        super()._finish()


def _template(gaps: Sequence[str]) -> str:
    return "{}".join(gap.replace("{", "{{").replace("}", "}}") for gap in gaps)


def _has_kept_nulls(series: pl.Series, keep: pl.Series | None) -> bool:
    if keep is None or not series.has_nulls():
        return series.has_nulls()
    return (series.is_null() & keep).any()


def _spelled(field: Field, column: pl.Expr, cells: Cells, has_nulls: bool) -> tuple[str, pl.Expr]:
    """The quote that goes round every value of a column, if any, and the values, with no step that they do not need."""
    value = column.cast(pl.String)
    if field.is_json or field.dtype.is_numeric() or field.dtype == pl.Boolean:
        return "", value.fill_null("null") if has_nulls else value
    if field.dtype == pl.String:
        value = _escaped(value, cells.survey)
    if has_nulls:
        return "", pl.format('"{}"', value).fill_null("null")
    return '"', value


def _escaped(value: pl.Expr, survey: TextSurvey) -> pl.Expr:
    """The text with those of JSON's escapes that it needs."""
    if survey.has_control:
        return value.str.replace_many(JSON_ESCAPES)
    if survey.has_backslash:
        value = value.str.replace_all("\\", JSON_ESCAPES["\\"], literal=True)
    if survey.has_quote:
        value = value.str.replace_all('"', JSON_ESCAPES['"'], literal=True)
    return value
