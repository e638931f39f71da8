"""How rows that are no records of the table are named and explained among the rejects."""

from rowsift.layout.model import Role

_A_TOTAL = "looks like a row of totals"
_A_NOTE = "looks like a note below the table"
_IN_ANOTHER_TABLE = "is in another table"
_MAY_BE_A_RECORD = "is in or above the header"
_READ_IT = "set keep_footer to read it as a record"

NOT_A_RECORD = (_A_TOTAL, _A_NOTE, _IN_ANOTHER_TABLE, _MAY_BE_A_RECORD)
"""How these reasons start. Such a reject is not parsed as a record when it is loaded again."""

KINDS = {Role.TOTAL: "total", Role.NOTE: "footnote", Role.OTHER_TABLE: "second table", Role.DOUBTFUL: "doubtful line"}

REASONS = {
    Role.TOTAL: f"{_A_TOTAL}; {_READ_IT}",
    Role.NOTE: f"{_A_NOTE}; {_READ_IT}",
    Role.OTHER_TABLE: f"{_IN_ANOTHER_TABLE}, above the one that is read; set table_number to read that one",
    Role.DOUBTFUL: f"{_MAY_BE_A_RECORD}, but may be a record; set header_line and header_rows to say which",
}


def in_table_below(header_line: int) -> str:
    """The reason for a row of the further table whose header is on this line, or which has none."""
    if not header_line:
        return f"{_IN_ANOTHER_TABLE} with no header, below the first; {_READ_IT}"
    return f"{_IN_ANOTHER_TABLE}, below the first; set header_line to {header_line} to read that one"
