"""JSON Lines and indented JSON. Polars' own writer would put quotes around decimals, and is slower than a template."""

import json

import polars as pl

from rowsift.batches import Batch, Field
from rowsift.series import all_bytes, lowest_byte
from rowsift.sinks.base import FileSink, kept_rows

_ESCAPES = {character: json.dumps(character)[1:-1] for character in ('"', "\\", *map(chr, range(0x20)))}


class JsonLinesSink(FileSink):
    def _write(self, batch: Batch) -> None:
        self._write_objects(kept_rows(batch), "{", ",", ":", "}\n")

    def _write_objects(self, frame: pl.DataFrame, start: str, comma: str, colon: str, end: str) -> None:
        members, values = [], []
        for field, series in zip(self.fields, frame, strict=True):
            slot, value = _slot(field, series)
            members.append(_verbatim(json.dumps(field.name, ensure_ascii=False)) + colon + slot)
            values.append(value)
        objects = pl.format(_verbatim(start) + comma.join(members) + _verbatim(end), *values)
        frame.select(objects).write_csv(self.file, include_header=False, quote_style="never", line_terminator="")


class JsonArraySink(JsonLinesSink):
    _is_empty = True

    def _write(self, batch: Batch) -> None:
        frame = kept_rows(batch)
        if self._is_empty:
            self._write_after("[", frame[:1])
            frame, self._is_empty = frame[1:], False
        self._write_after(",", frame)

    def _write_after(self, mark: str, frame: pl.DataFrame) -> None:
        self._write_objects(frame, mark + "\n  {\n    ", ",\n    ", ": ", "\n  }")

    def _finish(self) -> None:
        self.file.write(b"[]\n" if self._is_empty else b"\n]\n")
        super()._finish()


def _slot(field: Field, series: pl.Series) -> tuple[str, pl.Expr]:
    """A column's place in the template and what fills it, with no step that these values do not need."""
    slot, value = "{}", pl.col(series.name).cast(pl.String)
    if not (field.is_json or field.dtype.is_numeric() or field.dtype == pl.Boolean):
        slot = '"{}"'
        if field.dtype == pl.String:
            value = _escaped(value, all_bytes(series))
    if not series.has_nulls():
        return slot, value
    return "{}", (value if slot == "{}" else pl.format(slot, value)).fill_null("null")


def _escaped(value: pl.Expr, content: bytes) -> pl.Expr:
    if lowest_byte(content) < 0x20:
        return value.str.replace_many(_ESCAPES)
    for character in ("\\", '"'):
        if character.encode() in content:
            value = value.str.replace_all(character, _ESCAPES[character], literal=True)
    return value


def _verbatim(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
