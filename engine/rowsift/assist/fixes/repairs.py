"""Fixes for lines that did not parse: guessing where quotes are missing, and dropping them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl
from msgspec import Struct

from rowsift.assist.fixes.problem import Failures, Fix, profile_change, shown
from rowsift.blocks import Source
from rowsift.errors import RowsiftError
from rowsift.pipeline.control_totals import TOTAL
from rowsift.profile import Profile
from rowsift.profile.keys import DROPPABLE_LINES
from rowsift.session import Document, Result
from rowsift.session.hand_edits import current_edits, drop
from rowsift.structs import replace

_MOST_LINES = 2_000
_MOST_PIECES = 4


class Repair(Struct, frozen=True):
    row: int
    text: str
    """The whole line, repaired."""
    value: str
    """The cell that lacked its quotes."""


def likely_repairs(result: Result, rows: Sequence[int]) -> Iterator[Repair]:
    """A repair for each line that parses with just one choice of quotes, around a value that its column knows."""
    columns_by_delimiter: dict[str, dict[str, list[str]]] = {}
    for row in rows:
        block, local_row = result.locate(row)
        source = result.inputs.sources[block.source]
        line = block.block.raw_texts(pl.Series([local_row], dtype=pl.UInt32))[0]
        delimiter = source.info.delimiter
        if not line or not delimiter or not source.info.quote:
            continue
        if delimiter not in columns_by_delimiter:
            columns_by_delimiter[delimiter] = _columns_of_values_with(delimiter, result)

        repairs = []
        for value, text in _ways_to_quote(line, delimiter, source.info.quote):
            names = columns_by_delimiter[delimiter].get(value.strip(), [])
            headers = {result.plan.column(name).headers[block.source] for name in names}
            if headers and _lands_under(headers, value, text, source):
                repairs.append(Repair(row, text, value.strip()))
        if len(repairs) == 1:
            yield repairs[0]


def _columns_of_values_with(delimiter: str, result: Result) -> dict[str, list[str]]:
    """Each value that has the delimiter in it, with the names of the columns that hold it."""
    names_by_value = defaultdict(list)
    for column in result.plan.columns:
        if column.is_read:
            text = result.tidied_text(column.name)
            for value in text.filter(text.str.contains(delimiter, literal=True)).unique():
                names_by_value[value].append(column.name)
    return names_by_value


def _ways_to_quote(line: str, delimiter: str, quote: str) -> Iterator[tuple[str, str]]:
    """Each short run of cells as one value, and the line with that value in quotes."""
    pieces = line.split(delimiter)
    for start in range(len(pieces)):
        last_stop = min(start + _MOST_PIECES, len(pieces))
        for stop in range(start + 2, last_stop + 1):
            value = delimiter.join(pieces[start:stop])
            if quote not in value:
                yield value, delimiter.join([*pieces[:start], quote + value + quote, *pieces[stop:]])


def _lands_under(headers: set[str | None], value: str, line: str, source: Source) -> bool:
    """Whether the line parses, with the value under one of these headers."""
    try:
        record = source.parse_record(line)
    except RowsiftError:
        return False
    return any(cell == value and header in headers for header, cell in record.items())


def quoting_fixes(failures: Failures) -> Iterator[Fix]:
    if failures.cause.rule != "too long":
        return
    repairs = list(likely_repairs(failures.result, failures.rows.head(_MOST_LINES).to_list()))
    if not repairs:
        return

    def apply(document: Document) -> Document:
        rows = pl.Series([repair.row for repair in repairs], dtype=pl.UInt32)
        texts = pl.DataFrame({"row": rows, "text": [repair.text for repair in repairs]})
        records = failures.session.identify(rows).join(texts, on="row")
        edits = current_edits(failures.session).adding(records, "repair", value=records["text"])
        return replace(document, edits=edits)

    values = dict.fromkeys(f'"{repair.value}"' for repair in repairs)
    yield Fix(f"Read {shown(values, limit=2)} as one cell", len(repairs), exclusive=True, apply=apply)


def _total_checking_fixes(failures: Failures) -> Iterator[Fix]:
    """Make it a rule that the columns which add up to the row of totals must do so. That drops the row."""
    current = failures.result.document.profile
    matching = [column.name for column in failures.result.learned_profile().columns if column.get("matches_total")]
    names = [name for name in matching if "matches_total" not in current.column(name).settings]

    def check_totals(profile: Profile) -> Profile:
        for name in names:
            profile = profile.with_setting(name, "matches_total", True)
        return profile

    if names:
        label = f"Check that the total of {shown(names)} adds up, and drop it, in later files too"
        yield Fix(label, failures.cells, safe=True, exclusive=True, apply=profile_change(check_totals))


def dropping_fixes(failures: Failures) -> Iterator[Fix]:
    """Drop the lines by hand or, if they are known to be no records, by a rule."""
    kind = failures.cause.rule

    def drop_by_rule(profile: Profile) -> Profile:
        return replace(profile, drop_lines=(*profile.drop_lines, kind))

    def drop_by_hand(document: Document) -> Document:
        return replace(document, edits=drop(failures.session, failures.rows).edits)

    checks = list(_total_checking_fixes(failures)) if kind == TOTAL else []
    yield from checks
    if kind in DROPPABLE_LINES and kind not in failures.result.document.profile.drop_lines:
        label = f"Drop {kind} lines, in later files too"
        yield Fix(label, failures.cells, safe=not checks, exclusive=True, apply=profile_change(drop_by_rule))
    label = "Drop this line" if failures.cells == 1 else "Drop these lines"
    yield Fix(label, failures.cells, exclusive=True, apply=drop_by_hand)
