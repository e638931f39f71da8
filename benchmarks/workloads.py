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


@dataclass(frozen=True)
class Shape:
    title: str
    text_keys: bool = False
    european: bool = False
    moment: str = "%Y-%m-%dT%H:%M:%S"
    multi_line: bool = False
    more_columns: int = 0
    faulty: float = 0.04
    broken: float = 0
    extension: str = "csv"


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


def orders(name: str, rows: int, seed: int = 1) -> tuple[Path, Path, dict[str, int]]:
    """The file, its profile, and its true counts. Each faulty row breaks one rule."""
    shape = SHAPES[name]
    path = WORK / f"{name}-{rows}-{seed}.{shape.extension}"
    profile, counts = path.with_suffix(".toml"), path.with_suffix(".counts")
    if not counts.exists():
        WORK.mkdir(exist_ok=True)
        rng, rejected = np.random.default_rng(seed), 0
        with path.open("wb") as file:
            for start in range(0, rows, _ROWS_AT_ONCE):
                rejected += _write_orders(file, shape, start, min(_ROWS_AT_ONCE, rows - start), rows, rng)
        rules = PROFILE.read_text()
        profile.write_text(rules.replace('type = "integer"\n', "", 1) if shape.text_keys else rules)
        counts.write_text(json.dumps({"clean": rows - rejected, "rejected": rejected}))
    return path, profile, json.loads(counts.read_text())


def _write_orders(file, shape, start, rows, total, rng):
    def pick(*values):
        return pl.Series(values).gather(rng.integers(0, len(values), rows))

    def number(low, high):
        return pl.Series(rng.integers(low, high, rows))

    def key(ids):
        return "K" + ids.hash(7).cast(pl.String) if shape.text_keys else ids.cast(pl.String)

    mark, year = "," if shape.european else ".", 365 * 86_400
    seconds = 1_735_689_600 + np.sort(rng.integers(year * start // total, year * (start + rows) // total, rows))
    cents = number(99, 50_000)
    door = "leave at door,\nring twice" if shape.multi_line else "leave at door, ring twice"
    frame = pl.select(
        order_id=key(pl.int_range(start, start + rows, eager=True) + 100_000),
        event_time=pl.from_epoch(pl.lit(pl.Series(seconds))).dt.strftime(shape.moment),
        email=pick("ana", "ben", "chloe", "dev", "eli", "fatima")
        + number(0, max(total // 20, 2)).cast(pl.String)
        + pick("@example.com", "@example.org", "@Example.net "),
        category=pick("books", "Books", "toys", " toys", "electronics", "garden", "GROCERY"),
        quantity=number(1, 12).cast(pl.String),
        unit_price=(cents // 100).cast(pl.String) + mark + (cents % 100).cast(pl.String).str.zfill(2),
        status=pick("paid", "paid", "paid", "refunded", "pending"),
        zip=number(501, 99_950).cast(pl.String).str.zfill(5),
        note=pick("", "", "", "gift wrap", door, 'says "urgent"', "café order"),
        **{f"field_{at}": number(0, 10 ** (at % 6 + 1)).cast(pl.String) for at in range(shape.more_columns)},
    )
    february_30 = shape.moment.replace("%Y", "2025").replace("%m", "02").replace("%d", "30")
    faults = [
        ("order_id", ""),
        ("order_id", key(pl.Series([100_000]))[0]),
        ("event_time", february_30.replace("%H:%M:%S", "10:00:00")),
        ("email", "not-an-address"),
        ("category", "boks"),
        ("quantity", "0"),
        ("quantity", "two"),
        ("unit_price", f"-5{mark}00"),
        ("unit_price", f"$1{mark}20"),
        ("status", "payed"),
    ]
    fault, broken = rng.integers(0, round(len(faults) / shape.faulty), rows), rng.random(rows) < shape.broken
    if not start:
        # The first row is the one that the duplicates repeat.
        fault[0], broken[0] = len(faults), False
    for index, (column, text) in enumerate(faults):
        frame = frame.with_columns(
            pl.when(pl.Series(fault == index)).then(pl.lit(text)).otherwise(column).alias(column)
        )
    frame = frame.with_columns(pl.all().replace("", None))
    if shape.extension == "jsonl":
        frame.write_ndjson(file)
    elif shape.broken:
        lines = pl.Series(frame.write_csv(include_header=False).splitlines())
        damaged = (lines + ",extra").zip_with(pick(True, False), lines.str.head(30))
        lines = damaged.zip_with(pl.Series(broken), lines).to_frame(",".join(frame.columns))
        lines.write_csv(file, include_header=not start, quote_style="never")
    else:
        frame.write_csv(file, include_header=not start, separator=";" if shape.european else ",")
    return int(((fault < len(faults)) | broken).sum())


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
