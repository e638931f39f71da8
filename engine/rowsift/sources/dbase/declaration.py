"""The dBase format."""

import re

from rowsift.blocks import Source
from rowsift.sources.declaration import SourceFile, SourceFormat

# There is no signature. A version, a year, month and day, the sizes, and then the name and type of the first field.
_START = re.compile(
    rb"[\x02-\x05\x30-\x32\x43\x63\x83\x8b\x8e\xb3\xcb\xe5\xf5\xfb].[\x00-\x0c][\x00-\x1f].{8}\x00\x00.{18}"
    rb"[^\x00-\x1f].{10}[A-Z0@+]",
    re.DOTALL,
)


def _open(file: SourceFile) -> list[Source]:
    from rowsift.sources.dbase.source import DbaseSource

    return [DbaseSource(file.seekable, file.options)]


DBASE = SourceFormat(
    name="dbf",
    title="a dBase table",
    suffixes=(".dbf",),
    recognises=lambda file: _START.match(file.head) is not None,
    open=_open,
    options=("encoding",),
)
