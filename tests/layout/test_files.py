"""Small exports, read with nothing configured.

Each folder under `files` has an `expected.toml` with an entry for each of its files. The files are invented, and the
entries are model-labelled. An entry has some of these keys:

- `table`: the names and the records, with `|` between cells
- `names`: only the names
- `records`: the lines of the records
- `rejected`: the lines of the rejects, by kind. No other line may be rejected.
"""

import tomllib
from pathlib import Path

import pytest

from rowsift.sources import open_sources

FILES = Path(__file__).parent / "files"
EXPECTED = {
    f"{listing.parent.name}/{name}": entry
    for listing in sorted(FILES.glob("*/expected.toml"))
    for name, entry in tomllib.loads(listing.read_text(encoding="utf-8")).items()
}


def spelled(table):
    return "".join("|".join(cell or "" for cell in row) + "\n" for row in [table.names, *table.rows])


def check(table, expected):
    rejected = {line: kind for kind, lines in expected.get("rejected", {}).items() for line in lines}
    found = {"table": spelled(table), "names": "|".join(table.names), "records": table.lines}
    assert table.broken == rejected
    for key in found.keys() & expected.keys():
        assert found[key] == expected[key]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_is_read_as_expected_in_blocks_of_any_size(read_source, block_bytes, name):
    (source,) = open_sources([str(FILES / name)], {})
    table = read_source(source)
    check(table, EXPECTED[name])
    block_bytes(60)
    assert read_source(source) == table


def test_every_file_has_its_expected_result():
    assert {f"{path.parent.name}/{path.name}" for path in FILES.glob("*/*.csv")} == set(EXPECTED)
