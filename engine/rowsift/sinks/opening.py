"""From a destination to its sink, and writing a table in one call."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pkgutil import resolve_name

import polars as pl

from rowsift.batches import Batch, OutputSchema, batch_of, schema_of
from rowsift.blocks import OnProgress
from rowsift.sinks.base import Sink
from rowsift.sinks.destination import Destination

_BATCH_ROWS = 200_000


@contextmanager
def open_sink(
    destination: Destination, output_schema: OutputSchema, on_progress: OnProgress | None = None
) -> Iterator[Sink]:
    """Open the destination, failing at once if it cannot take the layout. Leaving without `commit` changes nothing."""
    sink_class: type[Sink] = resolve_name(f"rowsift.sinks.{destination.format.sink}")
    with closing(sink_class(destination, output_schema, on_progress)) as sink:
        sink.open()
        yield sink


def write_batches(
    output_schema: OutputSchema,
    batches: Iterable[Batch],
    destination: Destination,
    on_progress: OnProgress | None = None,
) -> list[str]:
    """Write all of the batches or none, and return the destination's notes."""
    with open_sink(destination, output_schema, on_progress) as sink:
        for batch in batches:
            sink.write(batch)
            sink.report_progress()
        sink.commit()
        return sink.notes


def write_frame(frame: pl.DataFrame, destination: Destination, on_progress: OnProgress | None = None) -> list[str]:
    """Write a frame, such as a summary or a query's answer, and return the destination's notes."""
    batches = map(batch_of, frame.iter_slices(_BATCH_ROWS))
    return write_batches(schema_of(frame), batches, destination, on_progress)
