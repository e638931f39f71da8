"""Seeded inputs: a messy orders export in several shapes, and nested events."""

import gzip
import json
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

WORK = Path(__file__).parent / "work"
PROFILE = Path(__file__).with_name("orders.toml")
_ROWS_AT_ONCE = 1_000_000
_FIRST_ID = 100_000
_YEAR_START = 1_735_689_600
_YEAR_SECONDS = 365 * 86_400


@dataclass(frozen=True)
class Shape:
    title: str
    text_keys: bool = False
    european: bool = False
    moment: str = "%Y-%m-%dT%H:%M:%S"
    multi_line: bool = False
    more_columns: int = 0
    faulty: float = 0.04
    """The share of rows that break a rule."""
    broken: float = 0
    """The share of lines that do not parse."""
    extension: str = "csv"

    @property
    def decimal_mark(self) -> str:
        return "," if self.european else "."


SHAPES = {
    "orders": Shape("orders"),
    "keys": Shape("random text keys", text_keys=True),
    "european": Shape("semicolons and decimal commas", european=True),
    "dates": Shape("non-ISO dates", moment="%d/%m/%Y %H:%M:%S"),
    "multiline": Shape("multi-line cells", multi_line=True),
    "wide": Shape("200 columns", more_columns=191),
    "half": Shape("half the rows rejected", faulty=0.5),
    "broken": Shape("5% broken lines", broken=0.05),
    "jsonl": Shape("JSONL in", extension="jsonl"),
}


@dataclass(frozen=True)
class Workload:
    source: Path
    profile: Path
    counts: dict[str, int]
    """How many rows are truly clean and rejected."""


def orders(shape_name: str, rows: int, seed: int = 1) -> Workload:
    """Return an orders export, writing it on first use. Each faulty row breaks one rule."""
    shape = SHAPES[shape_name]
    source = WORK / f"{shape_name}-{rows}-{seed}.{shape.extension}"
    profile = source.with_suffix(".toml")
    counts = source.with_suffix(".counts")
    if not counts.exists():
        WORK.mkdir(exist_ok=True)
        chance = np.random.default_rng(seed)
        rejected = 0
        with source.open("wb") as file:
            for start in range(0, rows, _ROWS_AT_ONCE):
                frame = _sound_orders(shape, start, min(_ROWS_AT_ONCE, rows - start), rows, chance)
                rejected += _write_with_faults(file, frame, shape, chance, is_first=start == 0)
        rules = PROFILE.read_text()
        profile.write_text(rules.replace('type = "integer"\n', "", 1) if shape.text_keys else rules)
        counts.write_text(json.dumps({"clean": rows - rejected, "rejected": rejected}))
    return Workload(source, profile, json.loads(counts.read_text()))


def _keys(shape, ids):
    if shape.text_keys:
        return "K" + ids.hash(7).cast(pl.String)
    return ids.cast(pl.String)


def _sound_orders(shape, start, rows, total_rows, chance):
    """Return some of the orders, from the row `start` on. They are in time order over one year."""

    def pick(*values):
        return pl.Series(values).gather(chance.integers(0, len(values), rows))

    def numbers(low, high):
        return pl.Series(chance.integers(low, high, rows))

    first_second = _YEAR_START + _YEAR_SECONDS * start // total_rows
    last_second = _YEAR_START + _YEAR_SECONDS * (start + rows) // total_rows
    seconds = numbers(first_second, last_second).sort()
    cents = numbers(99, 50_000)
    names = pick("ana", "ben", "chloe", "dev", "eli", "fatima") + numbers(0, max(total_rows // 20, 2)).cast(pl.String)
    long_note = "leave at door,\nring twice" if shape.multi_line else "leave at door, ring twice"
    return pl.select(
        order_id=_keys(shape, pl.int_range(start, start + rows, eager=True) + _FIRST_ID),
        event_time=pl.from_epoch(pl.lit(seconds)).dt.strftime(shape.moment),
        email=names + pick("@example.com", "@example.org", "@Example.net "),
        category=pick("books", "Books", "toys", " toys", "electronics", "garden", "GROCERY"),
        quantity=numbers(1, 12).cast(pl.String),
        unit_price=(cents // 100).cast(pl.String) + shape.decimal_mark + (cents % 100).cast(pl.String).str.zfill(2),
        status=pick("paid", "paid", "paid", "refunded", "pending"),
        zip=numbers(501, 99_950).cast(pl.String).str.zfill(5),
        note=pick("", "", "", "gift wrap", long_note, 'says "urgent"', "café order"),
        **{
            f"field_{number}": numbers(0, 10 ** (number % 6 + 1)).cast(pl.String)
            for number in range(shape.more_columns)
        },
    )


def _faults(shape):
    """Return each fault, as a column and the text that it gets."""
    february_30 = shape.moment.replace("%Y", "2025").replace("%m", "02").replace("%d", "30")
    return [
        ("order_id", ""),
        ("order_id", _keys(shape, pl.Series([_FIRST_ID]))[0]),
        ("event_time", february_30.replace("%H:%M:%S", "10:00:00")),
        ("email", "not-an-address"),
        ("category", "boks"),
        ("quantity", "0"),
        ("quantity", "two"),
        ("unit_price", f"-5{shape.decimal_mark}00"),
        ("unit_price", f"$1{shape.decimal_mark}20"),
        ("status", "payed"),
    ]


def _write_with_faults(file, frame, shape, chance, *, is_first):
    """Damage some of the rows, write them all, and return how many were damaged."""
    faults = _faults(shape)
    fault_numbers = chance.integers(0, round(len(faults) / shape.faulty), len(frame))
    is_broken = chance.random(len(frame)) < shape.broken
    if is_first:
        # The first row is the one that the duplicates repeat, so it stays sound.
        fault_numbers[0] = len(faults)
        is_broken[0] = False
    for number, (name, text) in enumerate(faults):
        has_fault = pl.Series(fault_numbers == number)
        frame = frame.with_columns(pl.when(has_fault).then(pl.lit(text)).otherwise(name).alias(name))
    frame = frame.with_columns(pl.all().replace("", None))

    if shape.extension == "jsonl":
        frame.write_ndjson(file)
    elif shape.broken:
        lines = pl.Series(frame.write_csv(include_header=False).splitlines())
        is_too_long = pl.Series(chance.random(len(frame)) < 0.5)
        damaged = (lines + ",extra").zip_with(is_too_long, lines.str.head(30))
        lines = damaged.zip_with(pl.Series(is_broken), lines)
        lines.to_frame(",".join(frame.columns)).write_csv(file, include_header=is_first, quote_style="never")
    else:
        frame.write_csv(file, include_header=is_first, separator=";" if shape.european else ",")
    return int(((fault_numbers < len(faults)) | is_broken).sum())


def events(megabytes: int) -> Path:
    """Gzipped JSON lines in the manner of GH Archive: a common envelope and a deep payload for each type."""
    path = WORK / f"events-{megabytes}.json.gz"
    if path.exists():
        return path
    WORK.mkdir(exist_ok=True)
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghijklmnop", k=rng.randrange(3, 10))) for _ in range(5000)]

    def text(count):
        return " ".join(rng.choices(words, k=count))

    def entity(links):
        name = rng.choice(words)
        urls = {f"{link}_url": f"https://api.example.com/{name}/{link}" for link in words[:links]}
        return {"id": rng.randrange(10**8), "login": name, "admin": False, **urls}

    def thread():
        return {
            "number": rng.randrange(9999),
            "title": text(6),
            "body": text(60),
            "user": entity(12),
            "closed_at": None,
        }

    def branch():
        return {"sha": f"{rng.getrandbits(160):040x}", "user": entity(12), "repo": entity(40) | {"owner": entity(12)}}

    payloads = {
        "PushEvent": lambda: {
            "ref": text(1),
            "commits": [{"sha": f"{rng.getrandbits(160):040x}", "message": text(12)}],
        },
        "CreateEvent": lambda: {"ref": text(1), "description": text(10)},
        "WatchEvent": lambda: {"action": "started"},
        "IssueCommentEvent": lambda: {"issue": thread(), "comment": thread()},
        "PullRequestEvent": lambda: {"pull_request": thread() | {"head": branch(), "base": branch()}},
    }
    partial = path.with_suffix(".part")
    with gzip.open(partial, "wb", compresslevel=6) as file:
        while file.tell() < megabytes * 10**6:
            [kind] = rng.choices(list(payloads), [65, 12, 8, 7, 8])
            envelope = {"id": str(file.tell()), "type": kind, "actor": entity(2), "repo": entity(1) | {"name": text(1)}}
            event = envelope | {"payload": payloads[kind](), "public": True, "created_at": "2024-01-01T15:00:00Z"}
            file.write(json.dumps(event, separators=(",", ":")).encode() + b"\n")
    return partial.rename(path)
