"""Small pieces of the sentences shown to users."""

from collections.abc import Iterable, Sequence

_CONTROL_PICTURES = {code: chr(0x2400 + code) for code in range(0x20)}
_FAMILIAR_PICTURES = {ord("\n"): "↵", ord("\t"): "→", 0x7F: "␡"}
# C1 controls start escape sequences, and direction overrides make text read as something else.
_C1_CONTROLS = range(0x80, 0xA0)
_SEPARATORS_AND_OVERRIDES = (*range(0x2028, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = _CONTROL_PICTURES | _FAMILIAR_PICTURES | dict.fromkeys([*_C1_CONTROLS, *_SEPARATORS_AND_OVERRIDES], "�")


def printable(text: str) -> str:
    """The text on one line, with nothing left in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_VISIBLE)


def quoted(text: str, limit: int = 60) -> str:
    """The text in double quotes, printable, and cut to `limit` characters."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    return f'"{printable(text)}"'


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 row" or "1,200 rows"."""
    plural = "" if count == 1 else "s"
    return f"{count:,} {noun}{plural}"


def listed(items: Sequence[object], limit: int = 8) -> str:
    """The first `limit` items, such as "a, b and 3 more"."""
    shown = ", ".join(str(item) for item in items[:limit])
    if len(items) > limit:
        return f"{shown} and {len(items) - limit:,} more"
    return shown


def nearest(text: str, choices: Iterable[str], at_least: float = 0) -> str | None:
    """The choice most like `text`, if its similarity is `at_least` out of 100."""
    from rapidfuzz import fuzz, process, utils

    best = process.extractOne(
        text, list(choices), scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=at_least
    )
    return best[0] if best else None
