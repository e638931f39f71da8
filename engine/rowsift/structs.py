"""Copying a frozen object with changes.

Most classes of plain data are msgspec's structs: a dataclass takes twenty times as long to define, which every start
would pay for. Dataclasses remain where fields are listed or inherited, or where equality is not that of all the fields.
"""

import dataclasses
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    # To mypy a struct is a dataclass, so with this it checks the names and types of the changes.
    from dataclasses import replace as replace
else:

    def replace(original, /, **changes):
        """Return a copy of a struct or a dataclass, with some fields changed."""
        if isinstance(original, msgspec.Struct):
            return msgspec.structs.replace(original, **changes)
        return dataclasses.replace(original, **changes)
