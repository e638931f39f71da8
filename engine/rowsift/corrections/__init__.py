"""A rejects file that someone has corrected, turned into hand edits of the original rows.

returned = read_returned(path)
candidates = [row for block in blocks for row in candidates_in(plan, block, returned)]
corrected = apply_corrections(returned, candidates, inputs, edits)
"""

from rowsift.corrections.applying import Corrected, apply_corrections
from rowsift.corrections.matching import Candidate, candidates_in
from rowsift.corrections.returned import ReturnedFile, read_returned

__all__ = ["Candidate", "Corrected", "ReturnedFile", "apply_corrections", "candidates_in", "read_returned"]
