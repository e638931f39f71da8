"""Telling what a file is, unpacking it, and what can go wrong."""

import bz2
import gc
import gzip
import io
import lzma
import random
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

from rowsift.errors import RowsiftError
from rowsift.sources import check_unchanged, limits, open_sources, sources_from_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CSV = b"id,k\n1,a\n2,b\n"
ROWS = [["1", "a"], ["2", "b"]]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def written(method):
    getattr(pl.read_csv(CSV), method)(file := io.BytesIO())
    return file.getvalue()


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress, lambda data: zipped({"a": data})]


@pytest.mark.parametrize("pack", [bytes, *PACKERS])
@pytest.mark.parametrize("method", ["write_csv", "write_json", "write_ndjson", "write_parquet", "write_excel"])
def test_the_content_tells_the_format(read, pack, method):
    assert read(pack(written(method)), "export").rows == ROWS


@pytest.mark.parametrize("pack", PACKERS)
def test_a_packed_file_that_is_cut_short_is_refused(read, pack):
    with pytest.raises(RowsiftError, match="damaged or cut short"):
        read(pack(b"id\n" + b"".join(b"%d\n" % number for number in range(5000)))[:-30])


@pytest.mark.parametrize("file", [io.BytesIO(gzip.compress("k\nZoë\n".encode())), io.StringIO("k\nZoë\n")])
def test_a_file_object_is_read_as_data(read_source, file):
    (source,) = sources_from_file(file, {"encoding": "cp1251"})
    assert read_source(source).rows == [["Zoë"]]
    assert not file.closed


def test_a_file_object_keeps_its_name_and_is_never_overwritten():
    Path("in.csv").write_bytes("k\nZoë\n".encode("cp1252"))
    with Path("in.csv").open("rb") as file:
        (source,) = sources_from_file(file, {})
    assert (source.info.path, source.files) == ("in.csv", (str(Path("in.csv").absolute()),))
    with pytest.raises(RowsiftError, match="open for reading"):
        sources_from_file(file, {})
    with Path("in.csv").open(encoding="utf-8") as text, pytest.raises(RowsiftError, match="is not utf-8 text"):
        sources_from_file(text, {})


def test_standard_input_is_read_many_times_and_leaves_nothing(read_source, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(zipped({"a.csv": CSV}))))
    (source,) = open_sources(["-"], {})
    gc.collect()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda same: read_source(same).rows, [source] * 4)) == [ROWS] * 4
    del source
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (b"", {}, "is empty"),
        (b"\xef\xbb\xbf\n ,\n", {}, "is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "damaged"),
        (b"%PDF-1.7\n", {}, "PDF"),
        (b"<!DOCTYPE html><html>", {}, "web page"),
        (random.Random(0).randbytes(4000), {}, "not text"),
        (zipped({"mimetype": "", "content.xml": ""}), {}, "not a spreadsheet"),
        (CSV, {"format": "xlsx"}, "not an xlsx"),
        (CSV, {"format": "parquet"}, "not a Parquet"),
        (CSV, {"header_line": 9}, "no header on line 9"),
        (CSV, {"encoding": "hex"}, "name of an encoding"),
        (CSV, {"delimiter": '"'}, "must differ"),
        (CSV, {"delimeter": ","}, "delimiter"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(read, content, options, words):
    with pytest.raises(RowsiftError, match=words):
        read(content, **options)


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("RECORD_BYTES", 1000, b"a,b\n1," + b"x" * 900_000),
        ("RECORD_BYTES", 1000, b'[{"a":"' + b"x" * 900_000),
        ("COLUMNS", 5, b"a,b,c,d,e,f\n"),
        ("COLUMNS", 5, b"".join(b'{"k%d":1}\n' % number for number in range(9))),
        ("JSON_DEPTH", 100, b'{"a":1}\n' + b'{"a":' * 200 + b"1" + b"}" * 200),
        ("JSON_DEPTH", 100, b"[" * 100_000 + b"]" * 100_000),
        ("UNPACKED_BYTES", 1000, bz2.compress(b"a,b\n" * 100_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(read, monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(RowsiftError, match="the limit of"):
        read(content)


@pytest.mark.parametrize("method", ["write_csv", "write_json", "write_parquet", "write_excel"])
def test_a_source_that_changes_between_reads(read, read_source, tmp_path, method):
    source = read(written(method)).source
    check_unchanged([source])
    (tmp_path / "in.csv").write_bytes(written(method)[:-3])
    with pytest.raises(RowsiftError, match="changed after it was opened"):
        check_unchanged([source])
    with pytest.raises(RowsiftError, match="changed after it was opened"):
        read_source(source)


def test_a_source_that_is_truncated_while_read(read, tmp_path, block_bytes):
    block_bytes(1000)
    blocks = read(CSV + b"3,c\n" * 1000).source.blocks()
    next(blocks)
    (tmp_path / "in.csv").write_bytes(CSV)
    with pytest.raises(RowsiftError, match="changed after it was opened"):
        list(blocks)


def test_a_corrected_rejects_file_loads_again(read):
    table = read(
        "_source,_line,_reasons,_raw,id,k,n\n"
        "a.csv,2,bad,,1,'=1+1,'tis\n"
        'a.csv,3,long,"2;Lee, Ann, Jr;1,5",,,\n'
        'a.csv,4,long,"3,x,y,z",,,\n'
        'a.json,5,bad,"{""id"": 4, ""new"": 0.10}",,,\n'
        'a.csv,6,short,"5,x",5,x,fixed\n'
    )
    assert table.names == ["id", "k", "n", "new"]
    assert table.rows == [
        ["1", "=1+1", "'tis", None],
        ["2", "Lee, Ann, Jr", "1,5", None],
        ["4", None, None, "0.10"],
        ["5", "x", "fixed", None],
    ]
    assert (table.raws, table.info.numbers) == (["3,x,y,z"], "unknown")


def test_rejects_as_json_lines(read):
    line = '{"_source":"a","_line":2,"_reasons":"r","_raw":%s,"id":%s,"k":null}\n'
    assert read(line % ("null", '"1"') + line % ('"2,b"', "null")).rows == [["1", None], ["2", "b"]]


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 3, 10])):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 1, 1, 8])] = bytes(
            rng.choices(b"\"',;\t \n\r\\{}[]:#0a<>\0\xff\xc3", k=rng.randint(0, 3))
        )
    return bytes(data)


def fuzzed(seed):
    rng = random.Random(seed)
    if seed % 5 == 0:
        with zipfile.ZipFile(io.BytesIO(written("write_excel"))) as book:
            members = {name: book.read(name) for name in book.namelist()}
        name = rng.choice([name for name in members if name.startswith("xl/")])
        return zipped(members | {name: mutated(rng, members[name])})
    samples = [
        b'Title\n\nid,k,n\n1,"a,b",2\n2,"c\nd",3\n\nTotal,,5\n\nx,y\n1,2\n',
        b'{"a":1,"b":{"c":"x"}}\n' * 6,
        b'{"n":1,"data":[\n{"a":1.0},\n{"a":"\\u00e9"},\n{"a":[2]}]}',
        CSV.decode().encode("utf-16"),
        gzip.compress(CSV, mtime=0),
        b"",
    ]
    return mutated(rng, rng.choice(samples))


@pytest.mark.parametrize("start", range(0, 300, 50))
def test_damaged_input_is_read_or_refused_in_one_line(read, block_bytes, start):
    block_bytes(1 << 20)
    for seed in range(start, start + 50):
        try:
            read(fuzzed(seed), f"in{seed}.json" if seed % 3 else f"in{seed}.csv")
        except RowsiftError as error:
            assert str(error).isprintable()


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, zstd.compress])
def test_every_packed_stream_is_read_or_the_file_is_refused(read, pack):
    first = pack(b"id,k\n1,a\n")
    second = pack(b"2,b\n")
    assert read(first + bytes(4) + second + bytes(8)).rows == [["1", "a"], ["2", "b"]]
    for damaged in (b"?" + second[1:], second[:-3]):
        with pytest.raises(RowsiftError, match="damaged or cut short"):
            read(first + damaged)
