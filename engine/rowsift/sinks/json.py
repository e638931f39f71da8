"""JSON Lines and indented JSON. Polars' own writer would put quotes around decimals, and is slower than a template."""

import json
from dataclasses import replace

import polars as pl

from rowsift.batches import Batch, Field
from rowsift.series import all_bytes, filled, has_byte_below, mask_of
from rowsift.sinks.base import FileSink, kept_rows

_ESCAPES = {character: json.dumps(character)[1:-1] for character in ('"', "\\", *map(chr, range(0x20)))}


class JsonLinesSink(FileSink):
    def _write(self, batch: Batch) -> None:
        self._write_objects(batch, "{", ",", ":", "}\n")

    def _write_objects(self, batch: Batch, start: str, comma: str, colon: str, end: str) -> None:
        """Joining costs the same for every piece, so a column of few values takes in the punctuation around it."""
        keys = [json.dumps(field.name, ensure_ascii=False) + colon for field in self.fields]
        gaps = [start + keys[0], *(comma + key for key in keys[1:]), end]
        columns, pieces = kept_rows(batch, as_codes=True).get_columns(), []
        for at, (field, cells) in enumerate(zip(self.fields, batch.columns, strict=True)):
            quote, value = _spelled(
                field, cells.coded.distinct.alias(str(at)) if cells.coded else columns[at], cells.is_bare
            )
            gaps[at : at + 2] = gaps[at] + quote, quote + gaps[at + 1]
            pieces.append(value)
        for at, cells in enumerate(batch.columns):
            if cells.coded:
                each = cells.coded.distinct.to_frame(str(at)).select(pieces[at]).to_series()
                columns[at] = (pl.Series(str(at), [gaps[at]]) + each + gaps[at + 1])[columns[at]]
                pieces[at], gaps[at : at + 2] = pl.col(str(at)), ("", "")
        objects = pl.format("{}".join(map(_verbatim, gaps)), *pieces)
        pl.LazyFrame(columns).select(objects).sink_csv(
            self.file, include_header=False, quote_style="never", line_terminator=""
        )


class JsonArraySink(JsonLinesSink):
    _is_empty = True

    def _write(self, batch: Batch) -> None:
        if self._is_empty:
            keep = filled(batch.height, True) if batch.keep is None else batch.keep
            first = mask_of(len(keep), keep.arg_true().head(1))
            self._write_after("[", replace(batch, keep=first))
            batch, self._is_empty = replace(batch, keep=keep & ~first), False
        self._write_after(",", batch)

    def _write_after(self, mark: str, batch: Batch) -> None:
        self._write_objects(batch, mark + "\n  {\n    ", ",\n    ", ": ", "\n  }")

    def _finish(self) -> None:
        self.file.write(b"[]\n" if self._is_empty else b"\n]\n")
        super()._finish()


def _spelled(field: Field, series: pl.Series, is_bare: bool) -> tuple[str, pl.Expr]:
    """The quote that goes round every value of a column, if any, and the values, with no step that they do not need."""
    quote, value = "", pl.col(series.name).cast(pl.String)
    if not (field.is_json or field.dtype.is_numeric() or field.dtype == pl.Boolean):
        quote = '"'
        if field.dtype == pl.String and not is_bare:
            value = _escaped(value, all_bytes(series))
    if not series.has_nulls():
        return quote, value
    return "", (pl.format('"{}"', value) if quote else value).fill_null("null")


def _escaped(value: pl.Expr, content: bytes) -> pl.Expr:
    if has_byte_below(content, 0x20):
        return value.str.replace_many(_ESCAPES)
    for character in ("\\", '"'):
        if character.encode() in content:
            value = value.str.replace_all(character, _ESCAPES[character], literal=True)
    return value


def _verbatim(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
