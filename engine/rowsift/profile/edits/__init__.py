"""Hand decisions about single records."""

from rowsift.profile.edits.applying import Edited, apply_edits
from rowsift.profile.edits.model import Edits
from rowsift.profile.edits.records import RecordFinder
from rowsift.profile.edits.storage import load_edits, save_edits

__all__ = ["Edited", "Edits", "RecordFinder", "apply_edits", "load_edits", "save_edits"]
