"""Small pieces of the sentences shown to users."""

from collections.abc import Iterable, Sequence

_VISIBLE = {code: chr(0x2400 + code) for code in range(0x20)} | {0x7F: "␡", 0x0A: "↵", 0x09: "→"}
# C1 controls start escape sequences, and direction overrides make text read as something else.
_VISIBLE |= dict.fromkeys([*range(0x80, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "�")


def printable(text: str) -> str:
    """The text on one line, with nothing left in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_VISIBLE)


def quoted(text: str, limit: int = 60) -> str:
    return f'"{printable(text if len(text) <= limit else text[: limit - 1] + "…")}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], limit: int = 8) -> str:
    shown = ", ".join(str(item) for item in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def nearest(text: str, choices: Iterable[str], at_least: float = 0) -> str | None:
    """The choice most like `text`, if it scores `at_least` out of 100."""
    from rapidfuzz import fuzz, process, utils

    found = process.extractOne(
        text, list(choices), scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=at_least
    )
    return found[0] if found else None
