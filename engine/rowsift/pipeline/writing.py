"""Writing all of an export's outputs, so that they appear together or not at all."""

import filecmp
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Self

import polars as pl
from msgspec import Struct

from rowsift.batches import Batch, OutputSchema, batch_of, schema_of
from rowsift.blocks import OnProgress
from rowsift.files import explaining_write_errors, set_aside
from rowsift.pipeline.export import Targets
from rowsift.sinks import Destination, Sink, open_sink
from rowsift.sinks.base import FileSink
from rowsift.sources import remember_export
from rowsift.threads import uninterrupted
from rowsift.wording import counted, printable

if TYPE_CHECKING:
    from rowsift.sinks.workbook import WorkbookSink


class Receipt(Struct, frozen=True):
    """What a commit wrote."""

    written: tuple[tuple[str, str], ...]
    """What was written, such as "300 clean rows", and where."""
    notes: tuple[str, ...]


class ExportWriter:
    """Call `open`, write batches, then call one of the two commits. Leaving without a commit changes nothing.

    The clean rows, the rejects and the log may each be written from a thread of their own.
    """

    def __init__(self, targets: Targets, on_progress: OnProgress | None = None) -> None:
        self.targets = targets
        self.is_open = False
        self._on_progress = on_progress
        self._resources = ExitStack()
        self._output: Sink | None = None
        self._rejects: Sink | None = None
        self._log: Sink | None = None
        self._workbook: WorkbookSink | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def takes_clean_rows(self) -> bool:
        return bool(self.targets.output or self.targets.workbook)

    @property
    def takes_rejects(self) -> bool:
        return bool(self.targets.rejects or self.targets.workbook)

    @property
    def needs_one_dtype(self) -> bool:
        """Whether a column's type matters to an output, and not only its text."""
        output = self.targets.output
        is_typed = output is not None and not output.format.is_text
        return is_typed or bool(self.targets.workbook or self.targets.reports)

    @property
    def existing_destination(self) -> Destination | None:
        """Where the clean rows go, if an earlier run's are already there."""
        for sink in (self._output, self._workbook):
            if sink and sink.existed:
                return sink.destination
        return None

    def open(self, clean: OutputSchema, rejects: OutputSchema, log: OutputSchema) -> None:
        """Open every destination, so that one that cannot be written stops the run early."""
        self.is_open = True
        if self.targets.output:
            self._output = self._open_sink(self.targets.output, clean, self._on_progress)
        if self.targets.rejects:
            self._rejects = self._open_sink(self.targets.rejects, rejects)
        if self.targets.log:
            self._log = self._open_sink(self.targets.log, log)
        if self.targets.workbook:
            from rowsift.sinks.workbook import WorkbookSink

            workbook = WorkbookSink(self.targets.workbook, clean, self._on_progress)
            self._workbook = self._resources.enter_context(closing(workbook))
            workbook.open()
            workbook.start_rejects(rejects)

    def write_clean(self, batch: Batch) -> None:
        if self._output:
            self._output.write(batch)
        if self._workbook:
            self._workbook.write(batch)

    def write_rejects(self, batch: Batch) -> None:
        if self._rejects:
            self._rejects.write(batch)
        if self._workbook:
            self._workbook.write_rejects(batch)

    def write_log(self, batch: Batch) -> None:
        if self._log:
            self._log.write(batch)

    def commit_all(self, reports: Mapping[str, pl.DataFrame], summary: Iterable[pl.DataFrame]) -> Receipt:
        """Make every output appear. `reports` are the answers by name, and `summary` the workbook's first sheet."""
        # The output is the likeliest to be refused, so it commits first.
        nouns = {self._output: "clean row", self._rejects: "reject", self._log: "log line"}
        contents = {sink: counted(sink.rows_written, noun) for sink, noun in nouns.items() if sink}
        if self._workbook:
            self._workbook.write_summary(summary)
            contents[self._workbook] = "a workbook"
        for name, answer in reports.items():
            contents[self._write_report(self.targets.reports[name], answer)] = counted(answer.height, "report row")
        replaces_everything = self._output is not None and self._output.replaces_everything
        return self._commit(contents, keeps_earlier_rejects=not replaces_everything)

    def commit_rejects(self) -> Receipt:
        """Make only the rejects appear, for a run that is held."""
        if self._rejects is None:
            return Receipt((), ())
        contents = {self._rejects: counted(self._rejects.rows_written, "reject")}
        return self._commit(contents, keeps_earlier_rejects=True)

    def _open_sink(
        self, destination: Destination, output_schema: OutputSchema, on_progress: OnProgress | None = None
    ) -> Sink:
        return self._resources.enter_context(open_sink(destination, output_schema, on_progress))

    def _write_report(self, destination: Destination, answer: pl.DataFrame) -> Sink:
        folder = Path(destination.target).parent
        with explaining_write_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
        sink = self._open_sink(destination, schema_of(answer))
        sink.write(batch_of(answer))
        return sink

    def _commit(self, contents: Mapping[Sink, str], *, keeps_earlier_rejects: bool) -> Receipt:
        for sink in contents:
            sink.finish()
        notes = [note for sink in contents for note in sink.notes]
        # A stream may fail half way, which must happen while every file and table is still as it was.
        streams_first = sorted(contents, key=lambda sink: not sink.is_stream)
        with uninterrupted():
            for sink in streams_first:
                if sink is self._rejects and keeps_earlier_rejects and self.targets.rejects_are_default:
                    notes += _keep_earlier_rejects(sink)
                sink.commit()
                if sink.destination.path:
                    remember_export(sink.destination.path, self.targets.inputs)
        written = tuple((what, sink.destination.described) for sink, what in contents.items())
        return Receipt(written, tuple(notes))


def _keep_earlier_rejects(rejects: Sink) -> list[str]:
    """Rename the file that these rejects would replace, if anything in it would be lost. Returns a note if so."""
    assert isinstance(rejects, FileSink)
    path = rejects.destination.path
    if path is None or rejects.temporary is None or not path.is_file():
        return []
    with explaining_write_errors(path):
        if not _has_rows(path) or filecmp.cmp(path, rejects.temporary, shallow=False):
            return []
    return [f"The rejects of an earlier run are kept as {printable(str(set_aside(path)))}."]


def _has_rows(csv_path: Path) -> bool:
    with csv_path.open("rb") as file:
        file.readline()
        return bool(file.read(1))
