"""Patterns that warnings use, and the words for values that do not match a pattern."""

import re

import polars as pl

from rowsift.series import per_distinct

BARE_NUMBER = r"[-+]?[0-9.,]*[0-9]"
WHOLE_NUMBER = r"[-+]?[0-9,]+(?:\.0+)?"
WORDS = r"[\p{L}\p{M}\s.,;:'’\x22&/()!?+–-]*"
# UTF-8 that was read as Windows-1252 has one of three letters followed by a sign: "é" becomes "Ã©".
UNGARBLED = r"(?:[^ÂÃâ\x{FFFD}]|[ÂÃâ]+(?:[ -~\p{L}]|$))*"
# Text with no E+ in it.
UNROUNDED = r"(?:[^Ee]|[Ee]+[^Ee+])*[Ee]*"

_PROBLEMS = {
    BARE_NUMBER: "not a plain number",
    WHOLE_NUMBER: "not a whole number",
    WORDS: "not plain words",
    UNGARBLED: "garbled text",
    UNROUNDED: "a code whose digits a spreadsheet lost",
}

_DIGITS = "12345678901234567890"
_CAPITALS = "ABCDEFGHIJKLMNOPQRST"
_EXAMPLE_CHARACTERS = {
    r"\d": _DIGITS,
    "[0-9]": _DIGITS,
    r"\p{Lu}": _CAPITALS,
    "[A-Z]": _CAPITALS,
    r"\p{Ll}": _CAPITALS.lower(),
    r"\p{L}": _CAPITALS.title(),
}
_CHARACTER_CLASS = "|".join(map(re.escape, _EXAMPLE_CHARACTERS))
# The pieces of a pattern that is simple enough to be shown by an example.
_SIMPLE_PIECE = re.compile(
    rf"(?P<characters>{_CHARACTER_CLASS})(?:\{{(?P<count>1?[0-9])\}}|(?P<many>\+))?"
    r"|\(\?:(?P<first_word>\w+)[\w|]*\)"
    r"|\\(?P<escaped>[^\w<>])"
    r"|(?P<plain>[^\\.+*?()\[\]{}^$])"
)


def mismatch(pattern: str) -> tuple[str, str]:
    r"""The problem and the reason for values that fail a pattern. The reason is empty if the problem says it all.

    A simple pattern is shown by an example: `[A-Z]{2}-\d+` gives "not shaped like AB-123".
    """
    if pattern in _PROBLEMS:
        return _PROBLEMS[pattern], ""
    is_simple = bool(pattern) and not _SIMPLE_PIECE.sub("", pattern)
    if is_simple:
        return f"not shaped like {_SIMPLE_PIECE.sub(_example_of, pattern)}", ""
    return "not in the expected format", f"does not match the pattern {pattern}"


def _example_of(piece: re.Match[str]) -> str:
    if piece["characters"]:
        characters = _EXAMPLE_CHARACTERS[piece["characters"]]
        if piece["count"]:
            return characters[: int(piece["count"])]
        return characters[:3] if piece["many"] else characters[0]
    if piece["first_word"]:
        return piece["first_word"]
    if piece["escaped"]:
        return piece["escaped"]
    return " or " if piece["plain"] == "|" else piece["plain"]


def redecoded(text: pl.Series) -> pl.Series:
    """Each garbled text as it was first written, and null for any other: "MÃ¼ller" gives "Müller"."""
    return per_distinct(text, _repaired, {"": pl.String}, only=".*[ÂÃâ].*").to_series()


def _repaired(text: str) -> tuple[str] | None:
    import ftfy

    repaired = ftfy.fix_encoding(text)
    return None if repaired == text else (repaired,)
