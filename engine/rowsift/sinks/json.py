"""JSON Lines and indented JSON. Polars' own writer would put quotes around decimals."""

import json

import polars as pl

from rowsift.batches import Batch
from rowsift.sinks.base import FileSink, positional


class JsonLinesSink(FileSink):
    def _write(self, batch: Batch) -> None:
        self._objects(batch, "{", ",", ":", "}").write_csv(self.file, include_header=False, quote_style="never")

    def _objects(self, batch: Batch, start: str, comma: str, colon: str, end: str) -> pl.DataFrame:
        parts = []
        for position, field in enumerate(self.fields):
            value = pl.nth(position)
            if not (field.is_json or field.dtype.is_numeric() or field.dtype == pl.Boolean):
                value = pl.struct(value.alias("v")).struct.json_encode().str.slice(5).str.strip_suffix("}")
            key = json.dumps(field.name, ensure_ascii=False)
            parts += [pl.lit((comma if position else start) + key + colon), value.fill_null("null")]
        return positional(map(batch.text, range(len(self.fields)))).select(pl.concat_str(*parts, pl.lit(end)))


class JsonArraySink(JsonLinesSink):
    _is_empty = True

    def _write(self, batch: Batch) -> None:
        self.file.write(b"[" if self._is_empty else b",")
        self._is_empty = False
        self.file.write(
            self._objects(batch, "\n  {\n    ", ",\n    ", ": ", "\n  }").to_series().str.join(",")[0].encode()
        )

    def _finish(self) -> None:
        self.file.write(b"[]\n" if self._is_empty else b"\n]\n")
        super()._finish()
