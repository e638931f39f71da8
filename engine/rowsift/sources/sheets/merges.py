"""Gives the value of a cell that is merged downwards to each record that it stands beside."""

from collections.abc import Collection, Iterable, Iterator

import polars as pl

from rowsift.sources.sheets.book import CELLS, Merge, Run, Sheet, in_reading_order

_MERGES = pl.Schema(dict.fromkeys(Merge._fields, pl.Int64))


def with_merged_cells(runs: Iterable[Run], sheet: Sheet, header_texts: Collection[str]) -> Iterator[Run]:
    """The runs, with the covered cells of their rows filled in.

    A blank row stays blank, and a header that comes again stays as it was, so that both are still skipped.
    """
    filler = None
    row_above = CELLS.to_frame()
    for run in runs:
        # Finding the merges may take a pass over the sheet, which a table with no empty cell can do without.
        if filler is None and _has_empty_cells(row_above.vstack(run.cells)):
            filler = _Filler(sheet, header_texts)
            filler.fill(row_above)
        if filler is not None:
            yield Run(filler.fill(run.cells), run.fraction_read)
            continue
        if run.cells.height:
            row_above = run.cells.filter(run.cells["line"] == run.cells["line"][-1])
        yield run


def _has_empty_cells(cells: pl.DataFrame) -> bool:
    return cells.height != cells["line"].n_unique() * cells["column"].n_unique()


class _Filler:
    def __init__(self, sheet: Sheet, header_texts: Collection[str]) -> None:
        self._merges = pl.DataFrame(sheet.merges(), _MERGES, orient="row")
        self._header_texts = pl.Series(list(header_texts), dtype=pl.String).implode()
        self._unfinished = self._merged_among(CELLS.to_frame())

    def fill(self, cells: pl.DataFrame) -> pl.DataFrame:
        """The runs must come in order, since a merge may go on into the next."""
        if self._merges.is_empty() or cells.is_empty():
            return cells
        merged = self._unfinished.vstack(self._merged_among(cells))
        lines = cells["line"].unique(maintain_order=True)
        self._unfinished = merged.filter(pl.col("last_line") > lines[-1])
        covered_rows = pl.int_ranges(
            lines.search_sorted(merged["line"], side="right"),
            lines.search_sorted(merged["last_line"], side="right"),
        )
        copies = merged.with_columns(row=covered_rows).explode("row", empty_as_null=False)
        copies = copies.with_columns(line=lines[copies["row"]]).select(CELLS.names())
        # A covered cell that has a value of its own keeps it.
        return in_reading_order(copies.vstack(cells))

    def _merged_among(self, cells: pl.DataFrame) -> pl.DataFrame:
        """Those of the cells that are merged downwards, each with its `last_line`."""
        merged = cells.join(self._merges, on=["line", "column"])
        return merged.filter(~pl.col("text").is_in(self._header_texts))
