"""The tutorial as steps, which its test and its pictures both follow."""

import re
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "tutorial.md"
_ROW = re.compile(r"\|(?P<keys>[^|]*)\|[^|]*\| `(?P<says>.*)` \|")
_PICTURE = re.compile(r"!\[.*\]\((?P<path>.*)\)")
_KEY_OR_TEXT = re.compile(r"<kbd>(.*?)</kbd>|`(.*?)`")


@dataclass
class Step:
    keys: list[str]
    says: str
    picture: str | None = None
    """Where the page keeps a picture of the screen after this step."""


def _keys_in(cell):
    """The keys that a table's cell names, and one for each character that it has the reader type."""
    keys = []
    for key, text in _KEY_OR_TEXT.findall(cell):
        if key:
            keys.append("escape" if key == "esc" else key)
        keys += ["space" if character == " " else character for character in text]
    return keys


def steps():
    found = []
    for line in PAGE.read_text("utf-8").splitlines():
        row = _ROW.fullmatch(line)
        picture = _PICTURE.fullmatch(line)
        if row:
            found.append(Step(_keys_in(row["keys"]), row["says"]))
        elif picture:
            found[-1].picture = picture["path"]
    return found
