"""Numbers that are written out in English words."""

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def _numbers_by_name() -> dict[str, int]:
    small = _BELOW_TWENTY.split()
    numbers = {word: number for number, word in enumerate(small)}
    for tens, tens_word in enumerate(_TENS.split(), start=2):
        numbers[tens_word] = 10 * tens
        for units in range(1, 10):
            numbers[f"{tens_word} {small[units]}"] = 10 * tens + units
    return numbers


_NUMBERS = _numbers_by_name()


def number_named(text: str) -> int | None:
    """The number from 0 to 99 that the text spells, as "Twenty-One" does, or None."""
    return _NUMBERS.get(text.lower().replace("-", " "))
