"""The fast way to read JSON records: those spelled just like a first one are rewritten as CSV, digit for digit."""

import json
import re
from dataclasses import dataclass

import polars as pl

from rowsift.reading.scanning import literal, read_cells

_STRING = (
    r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u(?:[0-9a-cA-CefEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}'
    r'|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})*"'
)
_FRACTION, _EXPONENT = r"\.[0-9]+", r"[eE][-+]?[0-9]+"
_NUMBER = rf"(?:-?[1-9][0-9]*|0)(?:{_FRACTION})?(?:{_EXPONENT})?|-0{_FRACTION}"
_SCALAR = f"(?:{_STRING}|{_NUMBER}|true|false|null)"
_UNICODE_ESCAPE = r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\\\"
_SHORT_ESCAPES = [f"\\{mark}" for mark in '"\\/bfnrt']

# From the end of one value to the start of the next. A key that starts with punctuation could be mistaken
# for the end of a string, so records with such keys take the slow way.
_KEY = r'"[\w@$#][^"\\]*"\s*:\s*'
_MEMBER = re.compile(rf"((?:^\s*\{{|[\s}}]*,)\s*{_KEY}(?:\{{\s*{_KEY})*){_SCALAR}(?=\s*[,}}])")
_MOST_VALUES = 300


@dataclass(frozen=True)
class Template:
    names: tuple[str, ...]
    glue: tuple[str, ...]
    """What comes before each value, and after the last."""

    @classmethod
    def of(cls, line: str, names: tuple[str, ...]) -> "Template | None":
        """`line` is a valid record, and `names` are its cells."""
        glue, position = [], 0
        while member := _MEMBER.match(line, position):
            glue.append(member[1])
            position = member.end()
        is_whole = len(glue) == len(names) and re.fullmatch(r"[\s}]+", line[position:])
        if not is_whole or len(glue) > _MOST_VALUES or any(re.search(r"#\d+$", name) for name in names):
            return None
        return cls(names, (*glue, line[position:]))

    def matches(self, lines: pl.Series) -> pl.Series:
        return lines.str.contains(f"^{_SCALAR.join(map(literal, self.glue))}$")

    def cells(self, text: pl.Series) -> pl.DataFrame:
        """`text` holds runs of matching lines, each line with its line feed."""
        escapes = list(_SHORT_ESCAPES)
        if text.str.contains("\\u", literal=True).any():
            escapes += text.str.extract_all(_UNICODE_ESCAPE).explode().drop_nulls().unique().to_list()
        rewrites = {escape: json.loads(f'"{escape}"').replace('"', '""') for escape in escapes}
        for position, glue in enumerate(self.glue[:-1]):
            rewrites[glue] = rewrites[glue + "null"] = "," if position else ""
        rewrites[self.glue[-1] + "\n"] = "\n"
        longest_first = sorted(rewrites, key=len, reverse=True)
        csv = text.str.replace_many(longest_first, [rewrites[old] for old in longest_first], leftmost=True)
        return read_cells(csv.cast(pl.Binary).to_list(), len(self.names), ",", '"')
