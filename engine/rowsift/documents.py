"""Reading the small text files that rowsift itself writes."""

from pathlib import Path

from rowsift.errors import RowsiftError
from rowsift.wording import printable


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise RowsiftError(f"Cannot read {printable(str(path))}: {error.strerror}", "Check the path.") from None
    except UnicodeDecodeError:
        raise RowsiftError(
            f"{printable(str(path))} is not UTF-8 text", "Check the path, or save it as UTF-8."
        ) from None
