"""Adding a warning with its note, in such a way that no personal value reaches the saved profile."""

from rowsift.assist.personal import is_personal_value
from rowsift.assist.suggest.proposal import Proposal
from rowsift.structs import replace
from rowsift.wording import counted, quoted

_LONGEST_EXAMPLE = 30


def cells_note(cells: int, what: str) -> str:
    return f"{counted(cells, 'cell')} {what}."


def note_with_example(cells: int, what: str, example: str, likely: str) -> str:
    """A note such as: 3 cells with a rare spelling, such as "Bostn" (probably "Boston")."""
    if is_personal_value(example) or is_personal_value(likely):
        return cells_note(cells, what)
    shown = f"such as {quoted(example, _LONGEST_EXAMPLE)} (probably {quoted(likely, _LONGEST_EXAMPLE)})"
    return cells_note(cells, f"{what}, {shown}")


def with_unsaved_warning(proposal: Proposal, rule: str, setting: object, cells: int, what: str) -> Proposal:
    """Add a warning whose setting lists personal values. It works as any other does, but is never written down."""
    note = f"{cells_note(cells, what)} This warning is not saved, since it may list personal values."
    warned = proposal.warning(rule, setting, note)
    column = replace(warned.column, unsaved=warned.column.unsaved | {rule})
    return replace(warned, column=column)
