"""How much of a source a block says has been read."""

import gzip
import io
import zipfile

import pytest

from rowsift.sources import limits, open_sources

ROWS = 50_000


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("in.csv", data)
    return file.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
@pytest.mark.parametrize("line", ["{0:06},{1:06}\n", '{{"a": "{0:06}", "b": "{1:06}"}}\n'])
def test_the_fraction_keeps_pace_with_the_rows(tmp_path, monkeypatch, block_bytes, pack, line):
    block_bytes(200_000)
    monkeypatch.setattr(limits, "BLOCK_CELLS", 6000)
    text = "".join(line.format(row, row * 7919 % 999_983) for row in range(ROWS))
    (tmp_path / "in").write_bytes(pack(text.encode()))
    (source,) = open_sources([str(tmp_path / "in")], {})
    done = 0
    for block in source.blocks():
        done += block.height
        assert block.fraction_read == pytest.approx(done / ROWS, abs=0.06)
    assert done == ROWS
