"""The errors that users see."""


class RowsiftError(Exception):
    """Something the user can put right. The message is one line: what happened, where, and what to do."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        self.cause = cause.rstrip(".")
        self.remedy = remedy
        super().__init__(f"{self.cause}. {remedy}".rstrip())


class UsageError(RowsiftError):
    """Options that contradict each other or make no sense."""


class TableExistsError(RowsiftError):
    """The database table exists, and the load may neither replace it nor add to it."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""
