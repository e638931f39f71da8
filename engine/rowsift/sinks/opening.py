"""From a destination to its sink."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pkgutil import resolve_name

from rowsift.batches import Layout
from rowsift.errors import RowsiftError
from rowsift.sinks.base import Sink
from rowsift.sinks.destination import Destination


@contextmanager
def open_sink(destination: Destination, layout: Layout) -> Iterator[Sink]:
    """Fails at once if the destination cannot take the layout. Leaving without `commit` changes nothing."""
    if not layout.fields:
        raise RowsiftError(f"There are no columns to write to {destination.shown}", "Keep at least one column.")
    sink: Sink = resolve_name(f"rowsift.sinks.{destination.format.sink}")(destination, layout)
    with closing(sink):
        sink.open()
        yield sink
