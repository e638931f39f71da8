"""Fields that are filled in by choosing from a table's own columns."""

from collections.abc import Sequence

from rowsift.structs import replace
from rowsift_tui.dialogs.forms import Field
from rowsift_widgets.inputs import FormInput
from rowsift_widgets.ticks import TickInput


class _TickField(Field, frozen=True):
    needs_one: bool = False
    start_at: str = ""

    def new_input(self) -> FormInput:
        return TickInput(list(self.choices), self.text, needs_one=self.needs_one, start_at=self.start_at)


def one_column(field: Field, names: Sequence[str], *, unset_label: str = "") -> Field:
    """The field as a choice of one column. With `unset_label`, it may be left unset, and then shows those words."""
    choices = {name: name for name in names}
    if unset_label:
        choices = {"": unset_label, **choices}
    return replace(field, choices=choices, text=field.text if field.text else next(iter(choices), ""))


def several_columns(field: Field, names: Sequence[str], *, needs_one: bool = False, start_at: str = "") -> Field:
    """The field as columns to tick. With `needs_one`, the column under the cursor counts while none is ticked."""
    if not names:
        return field
    return _TickField(
        field.key,
        field.label,
        field.text,
        help=f"{field.help}. Space ticks; ← → or typing finds one",
        choices={name: name for name in names},
        toml_key=field.toml_key,
        needs_one=needs_one,
        start_at=start_at,
    )
