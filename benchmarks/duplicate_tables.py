"""Made-up tables of people, companies and publications, in which it is known which rows are the same thing.

Each kind also has lookalikes that are different things: members of a household, branches of a chain, and papers by the
same authors.
"""

import random
import string
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate

import polars as pl

Record = dict[str, str]

_SYLLABLES = [start + vowel + end for start in "bcdfghjklmnprstvwz" for vowel in "aeiou" for end in ("", "n", "r", "l")]
_STREETS = {"Street": "St", "Road": "Rd", "Lane": "Ln", "Avenue": "Ave", "Drive": "Dr"}
_LEGAL_FORMS = {"Limited": "Ltd", "Incorporated": "Inc", "Corporation": "Corp", "Company": "Co"}
_ABBREVIATIONS = _STREETS | _LEGAL_FORMS | {"Proceedings": "Proc.", "International": "Int.", "Journal": "J."}
_TRADES = ("Trading", "Logistics", "Foods", "Systems", "Dental", "Motors", "Consulting", "Holdings", "Print", "Bakery")
_MAIL_HOSTS = ("example.com", "example.org", "example.net", "mail.example", "post.example")
_LOOKALIKE_SHARE = 0.08


class Vocabulary:
    """Invented words, of which a few are common and most are rare, as real names are."""

    def __init__(self, rng: random.Random, size: int) -> None:
        self._rng = rng
        self._words = ["".join(rng.choices(_SYLLABLES, k=rng.choice([2, 2, 3]))).title() for _ in range(size)]
        self._weights = list(accumulate(1 / (rank + 8) for rank in range(size)))

    def draw(self, count: int = 1) -> str:
        return " ".join(self._rng.choices(self._words, cum_weights=self._weights, k=count))


class World:
    """Makes things of each kind. `like` is an earlier thing, to which the new one is related."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.first_names = Vocabulary(rng, 1_500)
        self.surnames = Vocabulary(rng, 20_000)
        self.towns = Vocabulary(rng, 400)
        self.terms = Vocabulary(rng, 8_000)
        self.venues = Vocabulary(rng, 30)

    def _address(self) -> Record:
        town = self.towns.draw()
        return {
            "street": f"{self.rng.randrange(1, 300)} {self.surnames.draw()} {self.rng.choice(list(_STREETS))}",
            "city": town,
            "zip": f"{100 + sum(map(ord, town)) * 37 % 900}{self.rng.randrange(20):02}",
            "phone": f"0{self.rng.randrange(100, 999)} {self.rng.randrange(100, 999)} {self.rng.randrange(10_000):04}",
        }

    def person(self, like: Record | None) -> Record:
        first_name = self.first_names.draw()
        surname = like["surname"] if like else self.surnames.draw()
        address = {key: like[key] for key in ("street", "city", "zip", "phone")} if like else self._address()
        return {
            "first_name": first_name,
            "surname": surname,
            "born": str(date(1940, 1, 1) + timedelta(self.rng.randrange(24_000))),
            "email": f"{first_name}.{surname}{self.rng.randrange(99)}@{self.rng.choice(_MAIL_HOSTS)}".lower(),
            **address,
        }

    def company(self, like: Record | None) -> Record:
        if like:
            return like | self._address()
        stem = self.surnames.draw(self.rng.choice([1, 1, 2]))
        return {
            "name": f"{stem} {self.rng.choice(_TRADES)} {self.rng.choice(list(_LEGAL_FORMS))}",
            **self._address(),
            "sector": self.rng.choice(_TRADES).lower(),
        }

    def publication(self, like: Record | None) -> Record:
        authors = [f"{self.first_names.draw()} {self.surnames.draw()}" for _ in range(self.rng.randrange(1, 5))]
        topic = like["title"].partition(" for ")[0] if like else self.terms.draw(self.rng.randrange(1, 4))
        series = self.rng.choice(["International Journal of", "Proceedings of"])
        return {
            "title": f"{topic} for {self.terms.draw(self.rng.randrange(2, 6))}",
            "authors": like["authors"] if like else ", ".join(authors),
            "venue": f"{series} {self.venues.draw()}",
            "year": str(self.rng.randrange(1995, 2025)),
        }


KINDS: dict[str, Callable[[World, Record | None], Record]] = {
    "people": World.person,
    "companies": World.company,
    "publications": World.publication,
}


def mistyped(rng: random.Random, text: str) -> str:
    position = rng.randrange(len(text))
    alphabet = string.digits if text[position].isdigit() else string.ascii_lowercase
    two_letters = text[position : position + 2]
    typed = rng.choice([two_letters[1:], two_letters[::-1], rng.choice(alphabet) + two_letters[1:]])
    return text[:position] + typed + text[position + 2 :]


def abbreviated(rng: random.Random, text: str) -> str:
    return " ".join(_ABBREVIATIONS.get(word, word) for word in text.split())


def reordered(rng: random.Random, text: str) -> str:
    first, *others = text.split()
    return text if first.isdigit() else " ".join([*others, first])


def shortened(rng: random.Random, text: str) -> str:
    words = text.split()
    return " ".join(words[:-1]) if len(words) > 2 else text.upper()


def emptied(rng: random.Random, text: str) -> str:
    return ""


_FAULTS = (mistyped, mistyped, abbreviated, reordered, shortened, emptied, emptied)


def retyped(rng: random.Random, record: Record, other: Record, noise: float) -> Record:
    """The record as someone else entered it. A few cells are plain wrong, and come from `other`."""
    copy = {}
    for key, text in record.items():
        if rng.random() < noise / 10:
            text = other[key]
        while text and rng.random() < noise:
            text = rng.choice(_FAULTS)(rng, text)
        copy[key] = text
    return copy


@dataclass(frozen=True)
class LabelledTable:
    cells: pl.DataFrame
    labels: list[int]
    """Rows with the same label are the same thing."""


def make_table(kind: str, rows: int, duplicated: float = 0.3, noise: float = 0.35, seed: int = 1) -> LabelledTable:
    """`duplicated` is the chance of each further copy of a thing, and `noise` that of each fault in a copy's cell."""
    rng = random.Random(seed)
    world = World(rng)
    labelled = []
    previous = KINDS[kind](world, None)
    while len(labelled) < rows:
        record = KINDS[kind](world, previous if rng.random() < _LOOKALIKE_SHARE else None)
        label = len(labelled)
        labelled.append((label, record))
        while rng.random() < duplicated:
            labelled.append((label, retyped(rng, record, previous, noise)))
        previous = record
    del labelled[rows:]
    rng.shuffle(labelled)
    cells = pl.DataFrame([record for _, record in labelled]).select(pl.all().replace("", None))
    return LabelledTable(cells, [label for label, _ in labelled])


@dataclass(frozen=True)
class Quality:
    precision: float
    recall: float
    f1: float


def pairwise_quality(labels: Sequence[Hashable], members: Iterable[tuple[int, Hashable]]) -> Quality:
    """Score groups, given as each member's row and group, by the pairs of rows that they imply."""

    def pairs(keys: Iterable[Hashable]) -> int:
        return sum(count * (count - 1) // 2 for count in Counter(keys).values())

    group_by_row = dict(members)
    right = pairs((group, labels[row]) for row, group in group_by_row.items())
    found = pairs(group_by_row.values())
    true = pairs(labels)
    return Quality(right / max(found, 1), right / max(true, 1), 2 * right / max(found + true, 1))
