"""What every sink does, and what all the file formats share."""

import shutil
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl

from rowsift.batches import Batch, Cells, OutputSchema
from rowsift.blocks import OnProgress, Progress
from rowsift.errors import RowsiftError
from rowsift.files import AtomicFile, discard, explaining_write_errors
from rowsift.series import positional
from rowsift.sinks.destination import Destination
from rowsift.wording import counted, printable, quoted

_COPY_BYTES = 1 << 20


class Sink(ABC):
    """Writes rows to one destination, where they appear all at once.

    Call `write` for each batch, `finish`, then `commit`: from any thread, but from one at a time.
    """

    existed = False
    """The file or table was there before this run."""
    replaces_everything = False
    """After the commit, the file or database will hold nothing that an earlier run wrote."""
    is_stream = False
    """It is standard output, a pipe or a device, and so the commit itself may fail half way."""

    def __init__(
        self, destination: Destination, output_schema: OutputSchema, on_progress: OnProgress | None = None
    ) -> None:
        if not output_schema.fields:
            raise RowsiftError(f"There are no columns to write to {destination.shown}", "Keep at least one column.")
        self.destination = destination
        self.output_schema = output_schema
        self.fields = output_schema.fields
        self.rows_written = 0
        self.notes: list[str] = []
        """Sentences for the summary, complete after `finish`."""
        self._on_progress = on_progress
        self._resources = ExitStack()
        self._busy = threading.RLock()
        self._is_finished = False
        self._is_incomplete = False

    def open(self) -> None:
        with self._explaining_errors():
            self._open()

    def write(self, batch: Batch) -> None:
        if batch.height:
            with self._step():
                self._write(batch)
            self.rows_written += batch.height

    def report_progress(self, rows_of_next_batch: int = 0) -> None:
        """Say how many rows are written, which also lets the user cancel."""
        if self._on_progress:
            rows = self.rows_written + rows_of_next_batch
            self._on_progress(Progress(f"Writing {counted(rows, 'row')}", 0, None))

    def finish(self) -> None:
        """Do everything that can still fail, short of making the rows visible."""
        if not self._is_finished:
            with self._step():
                self._finish()
            self._is_finished = True

    def commit(self) -> None:
        self.finish()
        with self._step():
            self._commit()

    def close(self) -> None:
        # On Ctrl-C this comes while the writing thread may still be using the file or connection.
        with self._busy:
            self._is_incomplete = True
            self._resources.close()

    @contextmanager
    def _step(self) -> Iterator[None]:
        """Run a step unless an earlier one failed, so that one thread never commits after another's failure."""
        with self._busy, self._explaining_errors():
            if self._is_incomplete:
                raise RowsiftError(f"Not every row reached {self.destination.shown}, so it is unchanged", "Run again.")
            self._is_incomplete = True
            yield
            self._is_incomplete = False

    def _explaining_errors(self) -> AbstractContextManager[None]:
        return explaining_write_errors(self.destination.shown)

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _write(self, batch: Batch) -> None: ...

    @abstractmethod
    def _finish(self) -> None: ...

    @abstractmethod
    def _commit(self) -> None: ...


class FileSink(Sink):
    """Writes to `file`, which becomes the destination on commit."""

    replaces_everything = True
    file: BinaryIO
    _output: AtomicFile | None = None

    @property
    def temporary(self) -> Path | None:
        """Where the bytes are until the commit, unless they go to a stream."""
        return self._output.temporary if self._output else None

    def _open(self) -> None:
        path = self.destination.path
        if path is None:
            self.is_stream = True
            self.file = self._spool()
            return
        if self.destination.if_exists == "fail" and path.is_file():
            remedy = "Use --if-exists replace, or another name."
            raise RowsiftError(f"There already is a file {self.destination.shown}", remedy)
        self._output = self._resources.enter_context(AtomicFile(path, at_most=self.destination.access))
        self.existed = path.is_file() and path.stat().st_size > 0
        self.is_stream = self.temporary is None
        self.file = self._output.file

    def write(self, batch: Batch) -> None:
        super().write(batch)
        if self._output:
            self._output.write_behind()

    def _spool(self) -> BinaryIO:
        """A private file that vanishes even if the run is killed."""
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._resources.callback(discard, spool)
        return spool

    def _finish(self) -> None:
        self.file.flush()
        if self._output:
            self._output.finish()

    def _commit(self) -> None:
        if self._output:
            self._output.commit(overwrite=self.destination.if_exists != "fail")
        else:
            self.file.seek(0)
            sys.stdout.flush()
            shutil.copyfileobj(self.file, sys.stdout.buffer, _COPY_BYTES)
            sys.stdout.buffer.flush()


def refuse_values(
    output_schema: OutputSchema, batch: Batch, column: int, is_unfit: pl.Series, why: str, remedy: str
) -> None:
    """Raise for the first row, if any, whose value the destination cannot hold."""
    if not is_unfit.any():
        return
    row = is_unfit.arg_true()[0]
    text = batch.text(column)[row]
    value = "an empty value" if text is None else quoted(text)
    name = quoted(output_schema.fields[column].name)
    raise RowsiftError(f"Cannot write {value} from column {name} of {place_of(batch, row)}: {why}", remedy)


def place_of(batch: Batch, row: int) -> str:
    """Where a row came from, such as "orders.csv line 7"."""
    lines = batch.lines()
    if lines is None:
        return "a row"
    return f"{printable(batch.path_of(row))} line {lines[row]}".lstrip()


def as_written(cells: Cells) -> pl.Series:
    """The cells as text, but for the numbers that Polars spells the same way, and faster, as it writes them."""
    if cells.spelled is None and cells.stored.dtype in (pl.Int64, pl.Decimal):
        return cells.values
    return cells.text


def kept_rows(batch: Batch) -> pl.DataFrame:
    """The kept rows, as they are written."""
    frame = positional(map(as_written, batch.columns))
    return frame if batch.keep is None else frame.filter(batch.keep)
