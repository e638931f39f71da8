"""Patterns, and the words for values that do not match them."""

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

_NAMED = {
    BARE_NUMBER: "not a bare number",
    WHOLE_NUMBER: "not a whole number",
    WORDS: "not plain words",
    UNGARBLED: "garbled by decoding",
    UNROUNDED: "a code whose digits a spreadsheet lost",
}
_DIGITS, _CAPITALS = "1234567890" * 2, "ABCDEFGHIJKLMNOPQRST"
_CLASSES = {
    **dict.fromkeys((r"\d", "[0-9]"), _DIGITS),
    **dict.fromkeys((r"\p{Lu}", "[A-Z]"), _CAPITALS),
    r"\p{Ll}": _CAPITALS.lower(),
    r"\p{L}": _CAPITALS.title(),
}
_PIECE = re.compile(
    rf"(?P<kind>{'|'.join(map(re.escape, _CLASSES))})(?:\{{(?P<count>1?[0-9])\}}|(?P<many>\+))?"
    r"|\(\?:(?P<word>\w+)[\w|]*\)|\\(?P<escaped>[^\w<>])|(?P<plain>[^\\.+*?()\[\]{}^$])"
)


def _example(piece: re.Match[str]) -> str:
    if piece["kind"]:
        return _CLASSES[piece["kind"]][: int(piece["count"] or (3 if piece["many"] else 1))]
    return " or " if piece["plain"] == "|" else piece["word"] or piece["escaped"] or piece["plain"]


def mismatch(pattern: str) -> tuple[str, str]:
    """A rule's problem and reason. A simple pattern is shown by an example, and any other is quoted in the reason."""
    if pattern in _NAMED:
        return _NAMED[pattern], ""
    if pattern and not _PIECE.sub("", pattern):
        return f"not shaped like {_PIECE.sub(_example, pattern)}", ""
    return "off its pattern", f"does not match the pattern {pattern}"


def redecoded(text: pl.Series) -> pl.Series:
    """What each text was, if it is UTF-8 that was read as Windows-1252."""

    def original(value: str) -> tuple[str] | None:
        try:
            return (value.encode("cp1252").decode(),)
        except UnicodeError:
            return None

    return per_distinct(text, original, {"": pl.String}, ".*[ÂÃâ].*").to_series()
