"""Whatever is done to a file, it is read into proper blocks or refused with a message. Nothing else is raised."""

import io
import random
import zipfile

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from tests.formats import samples, test_dbase, test_markup
from tests.formats.writers import dbf, workbook_of, zipped
from tests.support import FUZZ

TRIES = 12 * FUZZ
NOISE = [b"", b"\0", b"\xff", b"<", b">", b"/", b'"', b"&", b"-1", b"9999999999", b"[", b"}", b",", b"\n", b"\xff" * 4]


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {
            name: archive.read(name) for name in archive.namelist() if name.startswith("xl/") and "theme" not in name
        }


def parquet():
    file = io.BytesIO()
    pl.DataFrame({"n": [1, 2], "text": ["a", "é"], "list": [[1.5], []]}).write_parquet(file, compression="uncompressed")
    return file.getvalue()


# A zip file is given as its parts, so that the damage gets past its checksums.
FILES = {
    "xlsx": parts_of(workbook_of({"Sales": [samples.NAMES, *samples.ROWS, ["a", 1, "=1+1", True]]})),
    "xlsb": samples.XLSB_PARTS,
    "ods": samples.ODS_PARTS,
    "xls": samples.XLS,
    "spreadsheetml": samples.SPREADSHEETML,
    "html": samples.HTML,
    "mhtml": test_markup.MHTML,
    "xml": test_markup.ORDERS,
    "dbf": dbf(test_dbase.FIELDS, test_dbase.RECORDS),
    "parquet": parquet(),
    "pages": '{"data":[{"a":1},{"a":{"b":2}}],"next":1}\n{"error":"x"}\n{"data":[{"a":3}],"next":null}\n',
    "rows": '{"columns":["a","b"],"data":[[1,2],[3,4]]}\n{"data":[[5,6]],"columns":["b","a"]}\n',
}


def damaged(content, rng):
    if isinstance(content, dict):
        name = rng.choice(sorted(content))
        return zipped(content | {name: damaged(content[name], rng)})
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data))
        noise = rng.choice([*NOISE, rng.randbytes(1), rng.randbytes(2)])
        replaced = rng.choice([len(noise), len(noise), rng.randint(0, 3)])
        data[start : start + replaced] = noise
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.1 else data)


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_is_read_or_refused(read, kind):
    rng = random.Random(kind)
    for _ in range(TRIES):
        try:
            table = read(damaged(FILES[kind], rng), "in.dat")
        except RowsiftError as error:
            assert error.remedy
            assert str(error).isprintable()
        else:
            assert table.lines == sorted(table.lines)
