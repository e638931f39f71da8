"""Changing a column in place."""

from collections.abc import Sequence

from rowsift.errors import RowsiftError
from rowsift.names import sql_name
from rowsift.profile import Profile
from rowsift.session import Session, transforms
from rowsift.session.filters import Condition, Filter, ValueFilter, describe
from rowsift.session.stats import spellings_of_text
from rowsift.session.transforms import CHANGES, Blank, Change
from rowsift.structs import replace
from rowsift.wording import counted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.forms import Field, FormDialog, Values
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.screens.captions import effect, shown_value
from rowsift_widgets.text import Line, aligned

_FORMULA = Change("By a formula", "round(price * 1.19, 2)", "{0}", (Blank("Formula", str),))
_EXAMPLES = 3


@command(
    "Change this column",
    keys="t",
    help="In place, in all rows or some: replace, multiply, round, upper case, or a formula",
    also="transform, edit cells, update, substitute, multiply, divide, round, upper case, lower case, proper case, "
    "add prefix, add suffix, extract text, left, right, conditional, paste special",
    group=Group.RULES,
)
async def change_column(controller: Controller) -> None:
    column = controller.panes.column
    changes = [change for change in CHANGES if column.is_numeric or not change.is_arithmetic] + [_FORMULA]
    lines = aligned(([(change.title, "strong"), (change.example, "muted")] for change in changes), widest=40)
    items = [Item(change, line, change.title) for change, line in zip(changes, lines, strict=True)]
    change = await PickDialog(controller, f"Change {column.title}", items, search="Type what you want to do").ask()
    if change:
        await TransformDialog(controller, column.name, change).ask()
        await controller.update_view()


class TransformDialog(FormDialog[bool]):
    def __init__(self, controller: Controller, column: str, change: Change) -> None:
        self._before = controller.panes.result
        self._filters = controller.panes.model.filters
        self._column = column
        self._change = change
        fields = [self._field_for(position, blank) for position, blank in enumerate(change.blanks)]
        fields += self._fields_for_rows()
        super().__init__(controller, f"Change {column}: {change.title}", fields, self._apply, preview=self._show_effect)
        self.add_class("examples")

    def _field_for(self, position: int, blank: Blank) -> Field:
        names = list(self._before.plan.positions)
        if self._change is _FORMULA:
            text = sql_name(self._column)
            return Field("0", blank.label, text, is_selected=False, is_required=True, formula_columns=names)
        others = [name for name in names if name != self._column]
        if blank.is_column and others:
            return Field(str(position), blank.label, others[0], choices={name: name for name in others})
        placeholder = "nothing" if blank.may_be_empty else ""
        return Field(str(position), blank.label, placeholder=placeholder)

    def _fields_for_rows(self) -> list[Field]:
        if self._filters:
            choices = {"filtered": f"where {describe(self._filters)}", "all": "all of them"}
            return [Field("rows", "In the rows", "filtered", choices=choices)]
        names = list(self._before.plan.positions)
        columns = {str(position): f"{name} is…" for position, name in enumerate(names)}
        choices = {"all": "every row", **columns, "condition": "a formula is true"}
        return [
            Field("rows", "Only where", "all", choices=choices),
            Field("value", "This value", placeholder="empty", applies=lambda values: values["rows"] in columns),
            Field(
                "condition", "Condition", formula_columns=names, applies=lambda values: values["rows"] == "condition"
            ),
        ]

    def _only(self, values: Values) -> Sequence[Filter]:
        rows = values["rows"]
        if rows == "all":
            return []
        if rows == "filtered":
            return self._filters
        if rows == "condition":
            if not values["condition"].strip():
                raise RowsiftError("The condition is empty", "Type one such as price > 100.")
            return [Condition(values["condition"])]
        position = int(rows)
        spellings = spellings_of_text(self._before, position, values["value"].strip())
        return [ValueFilter(self._before.plan.columns[position].name, spellings)]

    def _unfilled(self, values: Values) -> Blank | None:
        # A space is an answer, as in keeping what is before one.
        for position, blank in enumerate(self._change.blanks):
            if not values[str(position)] and not blank.may_be_empty:
                return blank
        return None

    def _formula(self, values: Values) -> str:
        answers = [values[str(position)] for position in range(len(self._change.blanks))]
        return self._change.sql(self._column, answers)

    def _calculates(self, values: Values) -> bool:
        """Whether the change is about the cells' values, and not their text."""
        if self._change is _FORMULA:
            return transforms.is_about_values(self._before, self._formula(values))
        return self._change.is_arithmetic

    def _changed_profile(self, values: Values) -> Profile:
        on_text = not self._calculates(values)
        return transforms.with_change(
            self._before, self._column, self._formula(values), self._only(values), on_text=on_text
        )

    async def _show_effect(self, values: Values) -> Sequence[Line]:
        controller = self.controller
        if self._unfilled(values):
            await controller.update_view()
            return [[(f"For example, {self._change.example}. It is kept as a rule, for later files too.", "muted")]]
        after = await controller.preview(await controller.work(lambda: self._changed_profile(values)))
        changed = await controller.work(lambda: transforms.changed_cells(self._before, after, self._column, _EXAMPLES))
        rows = [
            [(shown_value(old, 34), "muted"), ("→", "muted"), (shown_value(new, 34), "changed")]
            for old, new in changed.examples
        ]
        summary = f"Changes {counted(changed.count, 'cell')}. {effect(self._before, after)}"
        new_names = after.plan.positions.keys() - self._before.plan.positions.keys()
        notes = [
            [(f'"{name}" keeps the old values and the rules, and is not exported.', "muted")] for name in new_names
        ]
        return [*aligned(rows[: _EXAMPLES - len(notes)], widest=36), *notes, [(summary, "strong")]]

    async def _apply(self, values: Values) -> bool | None:
        if self._unfilled(values):
            return None

        def checked(session: Session) -> Profile:
            profile = self._changed_profile(values)
            if self._calculates(values):
                transforms.check_read_back(session.evaluate(replace(session.document, profile=profile)), self._column)
            return profile

        await self.controller.change(f"Changed {self._column} ({self._change.title})", checked)
        return True
