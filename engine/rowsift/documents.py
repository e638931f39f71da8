"""Reading the small text files that rowsift itself writes: profiles, edits and autosaves."""

from pathlib import Path

from rowsift.errors import RowsiftError
from rowsift.wording import printable


def read_text(path: Path) -> str:
    shown = printable(str(path))
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise RowsiftError(f"Cannot read {shown}: {error.strerror}", "Check the path.") from None
    except UnicodeDecodeError:
        raise RowsiftError(f"{shown} is not UTF-8 text", "Check the path, or save it as UTF-8.") from None
