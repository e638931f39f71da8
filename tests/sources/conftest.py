from dataclasses import dataclass, field

import pytest

from rowsift.sources import limits, open_sources


@dataclass
class Table:
    """Everything that a source gave."""

    source: object = field(compare=False)
    names: list = field(default_factory=list)
    records: dict = field(default_factory=dict)
    """By position: the line and the filled cells."""
    broken: dict = field(default_factory=dict)
    raws: list = field(default_factory=list)
    skipped: int = 0
    info: object = field(default=None, compare=False)

    @property
    def rows(self):
        return [[cells.get(name) for name in self.names] for _, cells in self.records.values()]

    @property
    def lines(self):
        return [line for line, _ in self.records.values()]


def drain(source, wanted=None):
    """Reads a whole source, and checks what every block promises."""
    table = Table(source)
    position = 0
    for block in source.blocks(wanted):
        assert list(block.names[: len(table.names)]) == table.names
        assert len(set(block.names)) == len(block.names) == len(block.cells)
        assert all(len(column) == block.height for column in block.cells)
        assert block.broken["row"].is_sorted()
        table.names = list(block.names)
        table.info = block.source
        table.skipped += block.skipped_lines
        broken = {row: rest for row, *rest in block.broken.rows()}
        for row, (line, *cells) in enumerate(zip(block.lines, *block.cells, strict=True)):
            assert "" not in cells
            filled = {name: cell for name, cell in zip(block.names, cells, strict=True) if cell is not None}
            if row in broken:
                assert not filled
                table.broken[line] = broken[row][0]
                table.raws.append(broken[row][2])
            else:
                table.records[position] = (line, filled)
            position += 1
    assert table.info is not None
    return table


@pytest.fixture
def read_source():
    return drain


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.csv", wanted=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (source,) = open_sources([str(path)], options)
        return drain(source, wanted)

    return read


@pytest.fixture
def block_bytes(monkeypatch):
    """Sets the block size, and lets even the smallest block take the ways meant for large ones."""

    def set_size(size):
        monkeypatch.setattr(limits, "BLOCK_BYTES", size)
        monkeypatch.setattr(limits, "CHUNK_BYTES", size / 2)
        monkeypatch.setattr(limits, "BULK_BYTES", 0)

    return set_size
