"""Hand decisions about single records."""

from rowsift.edits.applying import Edited, apply_edits
from rowsift.edits.model import Edits
from rowsift.edits.records import RecordFinder
from rowsift.edits.storage import load_edits, save_edits

__all__ = ["Edited", "Edits", "RecordFinder", "apply_edits", "load_edits", "save_edits"]
