"""Hand decisions about single records, as data and as files."""

from rowsift.profile.edits.model import Edits
from rowsift.profile.edits.storage import load_edits, save_edits

__all__ = ["Edits", "load_edits", "save_edits"]
