"""What every sink does, and what all the file formats share."""

import shutil
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import BinaryIO

import polars as pl

from rowsift.batches import Batch, Cells, Layout
from rowsift.errors import RowsiftError
from rowsift.files import AtomicFile, discard, explaining_write_errors
from rowsift.series import positional
from rowsift.sinks.destination import Destination
from rowsift.wording import printable, quoted


class Sink(ABC):
    """Call `write` for each batch, `finish`, then `commit`: from any thread, but from one at a time."""

    def __init__(self, destination: Destination, layout: Layout) -> None:
        self.destination, self.layout, self.fields = destination, layout, layout.fields
        self.notes: list[str] = []
        """Sentences for the summary, complete after `finish`."""
        self._resources = ExitStack()
        self._busy = threading.RLock()
        self._is_finished = self._is_incomplete = False

    def open(self) -> None:
        with self._explaining_errors():
            self._open()

    def write(self, batch: Batch) -> None:
        if batch.height:
            with self._step():
                self._write(batch)

    def finish(self) -> None:
        """Does everything that can still fail, short of making the rows visible."""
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
        """Once a step has failed no other runs, so a failure in the writing thread is never committed by another."""
        with self._busy, self._explaining_errors():
            if self._is_incomplete:
                raise RowsiftError(f"Not every row reached {self.destination.shown}, so it is unchanged", "Run again.")
            self._is_incomplete = True
            yield
            self._is_incomplete = False

    def _explaining_errors(self) -> AbstractContextManager[None]:
        return explaining_write_errors(self.destination.shown)

    def _refuse_values(self, batch: Batch, column: int, unfit: pl.Series, why: str, remedy: str) -> None:
        """Raises for the first row, if any, whose value is `unfit` for this destination."""
        if unfit.any():
            row = unfit.arg_true()[0]
            text, name = batch.text(column)[row], quoted(self.fields[column].name)
            value = "an empty value" if text is None else quoted(text)
            raise RowsiftError(f"Cannot write {value} from column {name} of {place_of(batch, row)}: {why}", remedy)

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

    file: BinaryIO
    _output: AtomicFile | None = None

    def _open(self) -> None:
        if path := self.destination.path:
            if self.destination.if_exists == "fail" and path.is_file():
                remedy = "Use --if-exists replace, or another name."
                raise RowsiftError(f"There already is a file {self.destination.shown}", remedy)
            self._output = self._resources.enter_context(AtomicFile(path))
            self.file = self._output.file
        else:
            self.file = self._spool()

    def write(self, batch: Batch) -> None:
        super().write(batch)
        if self._output:
            self._output.write_behind()

    def _spool(self) -> BinaryIO:
        """A private file that vanishes even if the run is killed: beside the output, as /tmp may be memory."""
        folder = self._output.temporary.parent if self._output and self._output.temporary else None
        spool = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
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
            shutil.copyfileobj(self.file, sys.stdout.buffer, 1 << 20)
            sys.stdout.buffer.flush()


def place_of(batch: Batch, row: int) -> str:
    lines = batch.lines()
    if lines is None:
        return "a row"
    return f"{printable(batch.source)} line {lines[row]}".lstrip()


def kept_rows(batch: Batch, *, as_codes: bool = False) -> pl.DataFrame:
    """The kept rows as text, but for the numbers that Polars spells the same way, and faster, as it writes them."""

    def column(cells: Cells) -> pl.Series:
        if as_codes and cells.coded:
            return cells.coded.codes
        return cells.values if cells.spelled is None and cells.values.dtype in (pl.Int64, pl.Decimal) else cells.text

    frame = positional(map(column, batch.columns))
    return frame if batch.keep is None else frame.filter(batch.keep)
