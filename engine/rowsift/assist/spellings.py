"""Choosing the best-formed of several spellings of one value. Warnings and clusters both choose by this."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec import Struct

# A spelling this common, and this many times commoner than another, is the file's habit, however it looks.
_HABIT_COUNT = 10
_HABIT_RATIO = 4
_LONGEST_CODE = 3
# Two letters, or consonants alone: AG, LLC, U.S.
_ABBREVIATION = re.compile(r"(?:\w\W*){1,2}|[^AEIOUY]+")
_NOT_A_LETTER = re.compile(r"[\W_]+")


class SpellingJudge(Struct, frozen=True):
    """Picks a spelling in the light of how the rest of its column is written."""

    usual_case: Callable[[str], str] | None
    """`str.lower` or `str.upper`, if most of the column is in that case."""

    @classmethod
    def for_column(cls, values: Iterable[str]) -> "SpellingJudge":
        """Learn from some of a column's distinct values. One that comes in several cases has no say."""
        with_letters = [value for value in values if value.lower() != value.upper()]
        versions = Counter(value.lower() for value in with_letters)
        undisputed = [value for value in with_letters if versions[value.lower()] == 1]
        for case in (str.lower, str.upper):
            if 2 * sum(case(value) == value for value in undisputed) > len(undisputed):
                return cls(case)
        return cls(None)

    def best(self, counts: Mapping[str, int]) -> str:
        """The one to keep of these spellings, which differ only in case, spacing, punctuation, accents or order."""
        most = max(counts.values())
        contenders = [value for value, count in counts.items() if most < _HABIT_COUNT or count * _HABIT_RATIO > most]

        def flaws(value: str) -> tuple[int, ...]:
            is_unevenly_spaced = value != " ".join(value.split())
            lacks_accents = _NOT_A_LETTER.sub("", value).isascii()
            return self._case_flaws(value), is_unevenly_spaced, _is_inverted(value, counts), lacks_accents

        return min(contenders, key=lambda value: (flaws(value), -counts[value]))

    def _case_flaws(self, value: str) -> int:
        """How many words are in a poor case. Unless the column has another habit, that is "anna" or "ANNA"."""
        words = value.split()
        if self.usual_case:
            return sum(self.usual_case(word) != word for word in words)
        if len(_NOT_A_LETTER.sub("", value)) <= _LONGEST_CODE:
            return int(value.islower())
        if value.isupper() or value.islower():
            return len(words)
        shouted = [word for word in words if word.isupper() and not _ABBREVIATION.fullmatch(word)]
        # Small words inside a name, such as "of" and "van", are rightly in lower case.
        uncapitalised = [word for word in (words[0], words[-1]) if word.islower()]
        return len(shouted) + len(uncapitalised)


def _is_inverted(value: str, spellings: Collection[str]) -> bool:
    """Whether it is another spelling turned round at a comma, as "Lee, Anna" is."""
    before, comma, after = value.partition(",")
    if not comma:
        return False
    turned = _NOT_A_LETTER.sub("", after + before).lower()
    return any(_NOT_A_LETTER.sub("", other).lower() == turned for other in spellings if "," not in other)
