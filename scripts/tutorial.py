"""The tutorial as steps, which its test and its pictures both follow."""

import re
from dataclasses import dataclass

from scripts.reference import DOCS

PAGE = DOCS / "tutorial.md"
_ROW = re.compile(r"\|(?P<keys>[^|]*)\|[^|]*\| `(?P<says>.*)` \|")
_PICTURE = re.compile(r"!\[.*\]\((.*)\)")
_KEY_OR_TEXT = re.compile(r"<kbd>(.*?)</kbd>|`(.*?)`")
_NAMES = {" ": "space", "esc": "escape"}


@dataclass
class Step:
    keys: list[str]
    says: str
    picture: str | None = None
    """Where the page keeps a picture of the screen after this step."""


def steps():
    found = []
    for line in PAGE.read_text("utf-8").splitlines():
        if row := _ROW.fullmatch(line):
            keys = (one for key, text in _KEY_OR_TEXT.findall(row["keys"]) for one in ([key] if key else text))
            found.append(Step([_NAMES.get(key, key) for key in keys], row["says"]))
        elif picture := _PICTURE.fullmatch(line):
            found[-1].picture = picture[1]
    return found
