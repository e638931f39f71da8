"""Steps that change the shape of the table. They act in order on text cells, before the column rules."""

from rowsift.steps.declaration import Carried, Reshaped, Step, StepKind
from rowsift.steps.pieces import in_pieces
from rowsift.steps.sections import SECTIONS
from rowsift.steps.split_rows import SPLIT_ROWS
from rowsift.steps.transpose import TRANSPOSE
from rowsift.steps.unpivot import UNPIVOT

STEP_KINDS: dict[str, StepKind] = {kind.name: kind for kind in (UNPIVOT, SPLIT_ROWS, SECTIONS, TRANSPOSE)}

__all__ = ["STEP_KINDS", "Carried", "Reshaped", "Step", "StepKind", "in_pieces"]
