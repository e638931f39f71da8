"""The rule list, and the form for one rule. The panes stay in sight, and follow each keystroke."""

from collections.abc import Callable, Sequence

from rowsift.errors import RowsiftError
from rowsift.profile import Profile
from rowsift.rules import RULES
from rowsift.session import Result, Session
from rowsift.structs import replace
from rowsift_tui.actions.history import undo
from rowsift_tui.actions.lookup_forms import LookupForm
from rowsift_tui.actions.rule_forms import (
    ColumnRuleForm,
    DuplicatesForm,
    NewColumnForm,
    RowCheckForm,
    RuleForm,
    RuleState,
    TableCheckForm,
    rule_forms,
)
from rowsift_tui.actions.step_forms import StepForm, step_forms
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.forms import Field, FormDialog, Values
from rowsift_tui.dialogs.lists import Item, PickDialog
from rowsift_tui.dialogs.previewed import Change, offer_changes
from rowsift_tui.words import choice_title
from rowsift_widgets.lines import set_titles
from rowsift_widgets.text import Line, Span, aligned, clipped

_NAME_WIDTH = 40
_ROOM_BESIDE_VALUES = _NAME_WIDTH + 30


@command(
    "Rules",
    keys="r",
    help="Add, change, switch off and delete, with hit counts",
    also="data validation, trim, change case, upper case, fill down, replace text, required, allowed values, limits",
    hint="rules",
    group=Group.RULES,
)
async def open_rules(controller: Controller) -> None:
    await RulesDialog(controller).ask()


@command(
    "Split this column",
    keys="|",
    help="Into new columns, at a separator",
    also="text to columns, split by delimiter, separate",
    group=Group.RULES,
)
async def split_column(controller: Controller) -> None:
    panes = controller.panes
    await edit_rule(controller, ColumnRuleForm(panes.result, panes.column.name, RULES["split_into"]))


@command(
    "Add a column from a formula",
    keys="=",
    help="Computed by a SQL expression",
    also="custom column, calculated column, derived column, conditional column, concatenate, merge columns",
    group=Group.RULES,
)
async def add_column(controller: Controller) -> None:
    await edit_rule(controller, NewColumnForm(controller.panes.result))


@command(
    "Add a row check",
    help="A SQL condition on the whole row",
    also="custom validation, constraint, keep rows",
    group=Group.RULES,
)
async def add_row_check(controller: Controller) -> None:
    await edit_rule(controller, RowCheckForm(controller.panes.result))


@command(
    "Add a check on the whole table",
    help="Such as a sum that must lie between two figures",
    also="control total, reconcile, row count, sanity check",
    group=Group.RULES,
)
async def add_table_check(controller: Controller) -> None:
    await edit_rule(controller, TableCheckForm(controller.panes.result))


@command(
    "Remove duplicates",
    help="Rows that are the same in the columns that you tick",
    also="dedupe, deduplicate, distinct rows, unique key, composite key, repeats",
    group=Group.RULES,
)
async def remove_duplicates(controller: Controller) -> None:
    await edit_rule(controller, DuplicatesForm(controller.panes.result, column=controller.panes.column.name))


async def edit_rule(controller: Controller, form: RuleForm) -> None:
    """Show a rule's form, with its effect previewed in the panes, and apply it unless the user backs out."""
    panes = controller.panes
    before = panes.result
    column = panes.column.name
    fields = [_with_completion(field, before) for field in await controller.work(form.fields)]
    if not fields:
        await offer_changes(
            controller, form.heading, f"{form.help}.", [Change(form.title, lambda _: form.with_values({}))]
        )
        return
    first_values = {field.key: field.text for field in fields}

    def reveal_changed_column() -> None:
        new_columns = [name for name in panes.result.plan.positions if name not in before.plan.positions]
        panes.reveal([*new_columns, column])

    async def preview(values: Values) -> Sequence[Line]:
        is_blank = values == first_values and not first_values[fields[0].key] and not fields[0].choices
        if is_blank:
            await controller.update_view()
            return ()
        after = await controller.preview(await controller.work(lambda: form.with_values(values)))
        reveal_changed_column()
        return [[(await controller.work(lambda: form.outcome(before, after)), "strong")]]

    async def submit(values: Values) -> bool:
        await controller.change(form.step_label(values[fields[0].key]), lambda _: form.with_values(values))
        return True

    # Narrowed to one problem, the panes would hide the rows that the rule moves.
    was_narrowed = controller.options.only_problem_rows
    controller.options = replace(controller.options, only_problem_rows=False)
    await FormDialog(controller, form.heading, fields, submit, preview=preview).ask()
    await controller.update_view(only_problem_rows=was_narrowed)
    reveal_changed_column()


def _with_completion(field: Field, result: Result) -> Field:
    is_formula = field.key in ("derive", "transform", "expr")
    return replace(field, formula_columns=list(result.plan.positions)) if is_formula else field


class RulesDialog(PickDialog[RuleForm]):
    keys_heading = "In the rule list"

    def __init__(self, controller: Controller) -> None:
        title = f"Rules for {controller.panes.column.name}"
        super().__init__(controller, title, verb="edit", search="Type to find a rule", position=Position.BAND)
        if len(controller.profile.steps) < 2:
            self.hint_words["move_up"] = ""

    async def start(self) -> None:
        await self._list_rules()

    async def _list_rules(self, cursor_on: RuleForm | None = None) -> None:
        panes = self.controller.panes
        if panes.shown is None:
            # Undo has led back to where the table does not open.
            self.answer.give(None)
            return
        result = panes.result
        position = panes.column_position
        forms = await self.controller.work(lambda: _all_forms(self.controller.session, result, position))
        lines = _lines(forms, self.controller.app.size.width)
        items = [Item(form, line, form.toml_key) for form, line in zip(forms, lines, strict=True)]
        self.set_search("")
        self.show_items(items, self._position_of(cursor_on, forms))
        if self.status.display:
            self.status.display = False
        set_titles(self.frame, f"Rules for {panes.column.name}", f"← column {position + 1} of {len(result.columns)} →")

    def _position_of(self, wanted: RuleForm | None, forms: Sequence[RuleForm]) -> int:
        """Several row checks share a title, so the cursor stays where it is if it can."""
        namesakes = [position for position, form in enumerate(forms) if wanted and form.title == wanted.title]
        if self.menu.cursor in namesakes:
            return self.menu.cursor
        return namesakes[0] if namesakes else 0

    async def _change(self, label: str, make: Callable[[], Profile]) -> None:
        column = self.controller.panes.column.name
        await self.controller.change(label, lambda _: make())
        self.controller.panes.reveal([column])

    async def action_accept(self) -> None:
        form = self.current
        if form:
            await edit_rule(self.controller, form)
            await self._list_rules(cursor_on=form)

    @key("space", "Switch off or on", "The rule is kept", hint="off/on")
    async def action_switch(self) -> None:
        form = self.current
        if form and form.state and form.can_be_switched:
            await self._change(form.switch_label(), form.switched)
            await self._list_rules(cursor_on=form)
        elif self.search.text:
            self.search.insert_text_at_cursor(" ")

    @key("delete ctrl+d", "Delete this rule", "u brings it back", hint="delete")
    async def action_delete(self) -> None:
        form = self.current
        if form is None or form.state is None:
            raise RowsiftError("That rule is not set", "enter adds it.")
        await self._change(f"Deleted {form.heading}", form.without)
        await self._list_rules()

    @key("shift+up", "Move this step up", "Steps act in their order", hint="step up")
    async def action_move_up(self) -> None:
        await self._move_step(-1)

    @key("shift+down", "Move this step down", "Steps act in their order")
    async def action_move_down(self) -> None:
        await self._move_step(1)

    async def _move_step(self, by: int) -> None:
        form = self.current
        if not isinstance(form, StepForm) or form.state is None:
            raise RowsiftError("Only steps have an order", "Choose one that is numbered.")
        if form.can_move(by):
            await self._change(f"Moved {form.heading}", lambda: form.moved(by))
            await self._list_rules()
            self.menu.highlighted = form.position + by

    @key("left", "Previous column", "Its rules")
    async def action_previous_column(self) -> None:
        await self._go_round_columns(-1)

    @key("right", "Next column", "Its rules", hint="next column")
    async def action_next_column(self) -> None:
        await self._go_round_columns(1)

    async def _go_round_columns(self, by: int) -> None:
        panes = self.controller.panes
        panes.go_to_column((panes.column_position + by) % len(panes.result.columns))
        await self._list_rules()

    @key("ctrl+z", "Undo", "Without leaving the list", hint="undo")
    async def action_undo(self) -> None:
        await undo(self.controller)
        await self._list_rules(cursor_on=self.current)


def _all_forms(session: Session, result: Result, column_position: int) -> list[RuleForm]:
    """What is set, with the steps first since they act first, and then what could be added."""
    steps = step_forms(session, result, result.columns[column_position].name)
    lookups = [LookupForm(result, lookup) for lookup in result.document.profile.lookups]
    forms = [*steps, *rule_forms(result, column_position), *lookups]
    are_set = [form for form in forms if form.state]
    return are_set + sorted((form for form in forms if not form.state), key=lambda form: isinstance(form, StepForm))


def _lines(forms: Sequence[RuleForm], width: int) -> list[Line]:
    """The list's lines, given that the rules that are set come first."""
    states = [form.state for form in forms if form.state]
    details = aligned(map(_state_spans, states), widest=max(width - _ROOM_BESIDE_VALUES, 14))
    details += [[(form.help, "muted")] for form in forms[len(states) :]]
    return [[*_name_spans(form), ("  ", ""), *detail] for form, detail in zip(forms, details, strict=True)]


def _name_spans(form: RuleForm) -> list[Span]:
    if form.state is None:
        title = (f"+ {form.title}", "accent")
    elif form.state.is_off:
        title = (f"○ {form.title}", "muted")
    else:
        title = (f"● {form.title}", "strong")
    is_key_obvious = form.toml_key == form.title.lower()
    return clipped([title, ("" if is_key_obvious else f" {form.toml_key}", "muted")], _NAME_WIDTH)


def _state_spans(state: RuleState) -> Line:
    if state.failing is not None:
        hits = (f"{state.failing:,} fail", "bad" if state.failing else "muted")
    elif state.changed is not None:
        hits = (f"{state.changed:,} changed", "changed" if state.changed else "muted")
    else:
        hits = ("", "")
    return [(choice_title(state.value), "struck" if state.is_off else ""), (choice_title(state.outcome), "muted"), hits]
