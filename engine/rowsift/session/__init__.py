"""A table held in memory, the rules and edits being tried on it, and views of the result."""

from rowsift.session.history import Document, History
from rowsift.session.result import Result
from rowsift.session.selection import Selection
from rowsift.session.session import Session
from rowsift.session.view import View

__all__ = ["Document", "History", "Result", "Selection", "Session", "View"]
