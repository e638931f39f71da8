"""The errors that users see."""


class RowsiftError(Exception):
    """Something the user can put right. The message is one line: what happened, where, and what to do."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        self.cause, self.remedy = cause.rstrip("."), remedy
        super().__init__(f"{self.cause}. {remedy}".rstrip())


class UsageError(RowsiftError):
    """Options that contradict each other or make no sense."""


class TableExistsError(RowsiftError):
    """A load that may neither replace a table nor add to it has found one."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""
