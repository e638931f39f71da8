"""A file of fixed-width text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import polars as pl

from rowsift.blocks import Block, SourceInfo
from rowsift.errors import RowsiftError
from rowsift.layout.layout import Layout, find_layout
from rowsift.layout.rows import Row
from rowsift.sources import limits
from rowsift.sources.declaration import SourceFile
from rowsift.sources.decoding import Chunk
from rowsift.sources.delimited.cuts import AlignedTable, Cuts, find_aligned_table, phrases
from rowsift.sources.delimited.dialect import NO_DELIMITER, Dialect, is_spaces
from rowsift.sources.delimited.lines import Lines
from rowsift.sources.delimited.records import cells_by_name
from rowsift.sources.delimited.sniffing import sample_rows, sniff
from rowsift.sources.delimited.source import from_header
from rowsift.sources.faults import Fault, across_cut, bad_encoding
from rowsift.sources.options import ReadOptions
from rowsift.sources.scanning import cell_schema, split_lines
from rowsift.sources.tables import Grid, table_blocks
from rowsift.structs import replace

# A comma that is neither followed by a space nor inside a number.
_DELIMITING_COMMA = re.compile(r'"|,(?! )(?!(?<=[0-9],)[0-9])')
_NEARLY_ALL = 0.9


def is_fixed_width(file: SourceFile) -> bool:
    """Whether the columns of a text line up, and no delimiter gives them as well."""
    options = file.options
    sample = from_header(Lines(file.text, file.text_head).sample(options.header_line), options)
    lines = _sample_lines(sample)
    if options.cuts is not None:
        # Cuts that a profile remembers do not hold for the same report saved as CSV.
        dialect = sniff(sample, options)
        return is_spaces(dialect.delimiter) or not _is_delimited([line for line in lines if line], dialect)
    table = find_aligned_table(lines)
    if table is None or any("\t" in line for line in table.lines):
        return False
    dialect = sniff(sample, options)
    # The lines may line up because they are all inside quoted cells.
    rows = islice(sample_rows(sample, dialect), limits.SAMPLE_ROWS)
    has_cells_of_several_lines = any("\n" in cell for row in rows if row.size > 1 for cell in row.cells)
    return not has_cells_of_several_lines and not _is_delimited(table.lines, dialect)


def _is_delimited(lines: Sequence[str], dialect: Dialect) -> bool:
    if dialect.delimiter == NO_DELIMITER or not lines:
        return False
    widths = Counter(len(dialect.split_line(line) or ()) for line in lines)
    if is_spaces(dialect.delimiter):
        # A blank cell would move the others along. R's header is one name short.
        first = len(dialect.split_line(lines[0]) or ())
        return len(widths) == 1 or (widths[first] == 1 and widths.keys() == {first, first + 1})
    if dialect.delimiter == "," and not any(map(_DELIMITING_COMMA.search, lines)):
        # They may all be in names and amounts, unless they are what the wide gaps follow.
        return not any(re.search(r"[^,\s]  +[^,\s]", line) for line in lines[:1])
    return widths[1] < (1 - _NEARLY_ALL) * len(lines) + 2


class FixedWidthSource:
    def __init__(self, file: SourceFile) -> None:
        options = file.options
        self.files = file.origin.files
        self._text = file.text
        self._lines = Lines(file.text, file.text_head)
        above_header = max(0, (options.header_line or 0) - 1)
        lines = _sample_lines(self._lines.sample(options.header_line), above_header)
        table = find_aligned_table(lines[above_header:])
        self._cuts = _chosen_cuts(table, lines[above_header:], options, file.name)
        limits.check_columns(len(self._cuts.positions) + 1, file.name)
        top = lines.index(table.lines[0]) if table and table.cuts == self._cuts.positions else 0
        self._titles = [line for line in lines[:top] if line.strip()]
        rows = [Row(number, self._sample_cells(line)) for number, line in enumerate(lines, 1)]
        layout = find_layout([*rows, Row(len(rows) + 1, [""])], options, file.name)
        self._layout = self._with_every_cut(layout, file.name)
        self.names = self._layout.names

    @property
    def info(self) -> SourceInfo:
        return SourceInfo(
            path=self._text.origin.name,
            format="fixed",
            encoding=self._text.encoding,
            cuts=self._cuts.positions,
            header_line=self._layout.header_line,
            cell_names=tuple(self._layout.spread(self.names, self.names)),
            notes=self._layout.notes + self._text.notes,
            learned=(("cuts", self._cuts.positions), *self._layout.learned, *self._text.learned),
            layout=self._layout,
        )

    def blocks(self, wanted: Collection[str] | None = None) -> Iterator[Block]:
        return table_blocks(self._grids(), self._layout, lambda: self.info, self._cuts.spell)

    def parse_record(self, raw: str) -> dict[str, str | None]:
        cut = self._cuts.crossed_by(raw)
        if cut is not None:
            raise across_cut(cut, raw, ()).as_error()
        return cells_by_name(self._cuts.split(raw), raw, self._layout)

    def raw_record(self, names: tuple[str, ...], cells: tuple[str | None, ...]) -> str:
        return self._cuts.spell(self._layout.spread(names, cells))

    def _with_every_cut(self, layout: Layout, path: str) -> Layout:
        """The layout as wide as the cuts make a line, so that a late value in an unused last column is seen."""
        width = len(self._cuts.spans)
        if layout.positions[-1] >= width:
            raise RowsiftError(
                f"{path} has a header that does not line up with its columns", "Set cuts or header_line."
            )
        return replace(layout, width=width, shortest=width, spills=False)

    def _sample_cells(self, line: str) -> list[str]:
        """A line that is no part of the table is not cut through its words."""
        if line in self._titles or self._cuts.crossed_by(line) is not None:
            return phrases(line)
        return self._cuts.split(line)

    def _grids(self) -> Iterator[Grid]:
        line = self._layout.first_line
        for chunk in self._lines.chunks_from(line):
            grid = self._grid(chunk, line)
            line += grid.frame.height
            yield self._lines.restored(grid)

    def _grid(self, chunk: Chunk, first_line: int) -> Grid:
        lines = split_lines(chunk.data.replace(b"\f", b"")).str.strip_chars_end("\r").alias("text")
        text = pl.col("text")
        faults = {}
        for row in lines.to_frame().select(self._may_not_fit(text).arg_true()).to_series():
            fault = self._fault(lines[row])
            if fault is not None:
                faults[first_line + row] = fault
        if faults:
            lines = lines.scatter([line - first_line for line in faults], None)
        cells = {
            name: text.str.slice(start, None if stop is None else stop - start).str.strip_chars().replace("", None)
            for name, (start, stop) in zip(cell_schema(self._layout.width), self._cuts.spans, strict=True)
        }
        numbers = pl.int_range(first_line, first_line + len(lines), eager=True)
        frame = lines.to_frame().select(**cells).with_columns(line=numbers)
        return Grid(frame, faults, fraction=chunk.fraction, last=chunk.last)

    def _may_not_fit(self, text: pl.Expr) -> pl.Expr:
        """Picks out the few lines that `_fault` has to look at."""
        doubts = [text.str.contains(r"[\x00\t]")]
        doubts += [text.str.slice(cut - 1, 2).str.contains(r"^[^ ][^ ]") for cut in self._cuts.in_gaps]
        doubts += [text.str.starts_with(re.split("[0-9]", title)[0]) for title in self._titles]
        return pl.any_horizontal(doubts)

    def _fault(self, line: str) -> Fault | None:
        if "\0" in line:
            return bad_encoding(self._text.encoding, line.replace("\0", "\ufffd"))
        if "\t" in line.strip():
            return Fault("not aligned", "has a tab, which leaves its columns uncertain", line, phrases(line))
        if _without_digits(line) in map(_without_digits, self._titles):
            return Fault("not aligned", "has the words of a title above the table", line, phrases(line))
        cut = self._cuts.crossed_by(line)
        return None if cut is None else across_cut(cut, line, phrases(line))


def _without_digits(line: str) -> str:
    """A title that comes again on each page differs only in its page number."""
    return re.sub("[0-9 ]+", " ", line).strip()


def _sample_lines(sample: bytes, above_header: int = 0) -> list[str]:
    lines = sample.decode(errors="replace").replace("\f", "").split("\n")[:-1]
    return [line.rstrip("\r") for line in lines[: above_header + limits.SAMPLE_ROWS]]


def _chosen_cuts(table: AlignedTable | None, lines: Sequence[str], options: ReadOptions, path: str) -> Cuts:
    if options.cuts is None:
        if table is None:
            raise RowsiftError(f"{path} has no columns that line up", "Set cuts, or leave format unset.")
        return Cuts.seen_in(table.cuts, table.lines)
    if table is None:
        return Cuts.seen_in(options.cuts, [line for line in lines if line.strip()])
    # Many programs size each column to its longest value, so the cuts of an earlier file may be a little off.
    given = Cuts.seen_in(options.cuts, table.lines)
    cuts_through_values = any(Cuts(given.positions, given.positions).crossed_by(line) for line in table.lines)
    is_remembered = "cuts" not in options.typed_keys
    if is_remembered and cuts_through_values and len(table.cuts) == len(options.cuts):
        return Cuts.seen_in(table.cuts, table.lines)
    return given
