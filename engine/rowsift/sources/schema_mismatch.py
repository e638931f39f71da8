"""Sources that are opened together and share no column, as when one has no header and its first record names them."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from rowsift.blocks import Source
from rowsift.names import loosely
from rowsift.wording import counted, listed, quoted


@runtime_checkable
class _Table(Protocol):
    """A source whose names may come from its first row."""

    names: tuple[str, ...]

    def add_note(self, note: str) -> None: ...


def note_strangers(sources: Sequence[Source]) -> None:
    tables = [source for source in sources if isinstance(source, _Table)]
    if len(sources) < 2 or not tables:
        return
    first, *others = [(source.info.path, names) for source in sources if (names := _names(source))]
    known = set(map(loosely, first[1]))
    if strangers := [(path, names) for path, names in others if known.isdisjoint(map(loosely, names))]:
        (path, names), *more = strangers
        tables[0].add_note(
            f"{path} shares no column with {first[0]}: it has {listed(list(map(quoted, names)))} instead of "
            f"{listed(list(map(quoted, first[1])))}. If either are the cells of a record, that record was not read: "
            "give its file a header." + (f" The same goes for {counted(len(more), 'more source')}." if more else "")
        )


def _names(source: Source) -> tuple[str, ...]:
    return source.names if isinstance(source, _Table) else next(source.blocks()).names
