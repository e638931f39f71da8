"""Dialogs to type in."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct, field
from textual import on
from textual.containers import HorizontalGroup
from textual.widget import Widget
from textual.widgets import Input, TextArea

from rowsift.expressions import Completions, complete, signature_help
from rowsift.settings import Setting
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Dialog, Position, key
from rowsift_tui.words import choice_title, setting_title
from rowsift_widgets.inputs import ChoiceInput, FormInput, LineInput, TextBox
from rowsift_widgets.lines import Lines
from rowsift_widgets.text import Line, clipped, width_of

T = TypeVar("T")
Values = dict[str, str]
"""The text of each field, by its key."""

_LONGEST_SELECTED_VALUE = 24
_NARROWEST_HELP = 40


class Field(Struct, frozen=True):
    key: str
    label: str
    text: str = ""
    help: str = ""
    placeholder: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The words for each value that can be chosen. With none, the field is typed in."""
    toml_key: str = ""
    """The profile's key for it, which is shown dimmed beside the label."""
    is_multiline: bool = False
    is_selected: bool = True
    """Whether its text starts selected, so that typing replaces it."""
    is_required: bool = False
    """While it is empty, the form is unfinished, and is not previewed."""
    formula_columns: Sequence[str] = ()
    """For a formula or a condition, the columns that it may name. Those, and functions, are then completed."""
    mask: Callable[[str], str] = str
    """Hides any secret in the text, and keeps its length."""
    applies: Callable[[Values], bool] | None = None
    """If it is given, the field is shown only while this is true of the form's values."""

    @classmethod
    def for_setting(cls, setting: Setting, value: object = None, *, unset_label: str = "") -> "Field":
        """The field for a key of the profile. With `unset_label`, it may be left unset, and then shows those words."""
        choices = {choice: choice_title(choice) for choice in setting.kind.choices}
        if choices and unset_label:
            choices = {"": unset_label, **choices}
        text = next(iter(choices), "") if value is None else setting.show(value)
        return cls(
            setting.key,
            setting_title(setting.key),
            text,
            help=setting.help,
            placeholder=unset_label if unset_label else f"such as {setting.example}",
            choices=choices,
            toml_key=setting.key,
            is_multiline="\n" in text,
            is_selected=len(text) <= _LONGEST_SELECTED_VALUE,
        )

    def new_input(self) -> FormInput:
        if self.choices:
            return ChoiceInput(self.choices, self.text)
        if self.is_multiline and TextBox.can_hold(self.text):
            return TextBox(self.text, self.placeholder)
        return LineInput(self.text, self.placeholder, self.mask)

    def label_line(self, *, is_current: bool) -> Line:
        line = [(self.label, "strong accent" if is_current else "")]
        if self.toml_key and self.toml_key != self.label.lower():
            line.append((f" {self.toml_key}", "muted"))
        return line


class FormDialog(Dialog[T]):
    """Labelled fields, with a preview that follows each keystroke.

    `submit` acts on the values and returns the answer. If it raises or returns None, the form stays open.
    `preview` shows what the values would do, and returns lines for the status. An error in either is shown there.
    """

    keys_heading = "In a form"

    def __init__(
        self,
        controller: Controller,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[Values], Awaitable[T | None]],
        *,
        preview: Callable[[Values], Awaitable[Sequence[Line]]] | None = None,
        verb: str = "apply",
        position: Position = Position.BAND,
        intro: Sequence[Line] = (),
    ) -> None:
        super().__init__(controller, title, position, intro)
        self.add_class("form")
        self.hint_words = {"accept": verb, "cancel": "cancel"}
        if len(fields) == 1:
            self.hint_words["next_field"] = ""
        self.fields = fields
        self.inputs = {form_field.key: form_field.new_input() for form_field in fields}
        self._submit = submit
        self._preview = preview
        self._labels = [Lines(wrap=False) for _ in fields]
        self._rows: dict[str, Widget] = {}
        self._current = 0
        self._last_values = self.values
        self._preview_lines: Sequence[Line] = ()

    @property
    def values(self) -> Values:
        return {field_key: widget.text for field_key, widget in self.inputs.items()}

    def compose_body(self) -> Iterable[Widget]:
        label_width = max(width_of(form_field.label_line(is_current=False)) for form_field in self.fields)
        for label, (field_key, widget) in zip(self._labels, self.inputs.items(), strict=True):
            label.styles.width = label_width + 2 if label_width else 0
            self._rows[field_key] = HorizontalGroup(label, widget, classes="field")
        self._hide_fields_that_do_not_apply()
        yield from self._rows.values()

    def _applies(self, form_field: Field) -> bool:
        return form_field.applies is None or form_field.applies(self.values)

    def _hide_fields_that_do_not_apply(self) -> None:
        for form_field in self.fields:
            self._rows[form_field.key].set_class(not self._applies(form_field), "hidden")

    def _step_to_field(self, step: int) -> None:
        position = (self._current + step) % len(self.fields)
        while position != self._current and not self._applies(self.fields[position]):
            position = (position + step) % len(self.fields)
        self.go_to_field(position)

    async def start(self) -> None:
        for form_field in self.fields:
            if form_field.is_selected:
                self.inputs[form_field.key].select_all()
        self._show_current_field()
        self.update_preview()

    def typing_target(self) -> Widget:
        return self.inputs[self.fields[self._current].key]

    def go_to_field(self, position: int) -> None:
        self._current = position % len(self.fields)
        self.set_focus(self.typing_target())
        self._show_current_field()
        if not self._preview_lines:
            # An error may be what the help has just replaced.
            self.update_preview()

    def on_descendant_focus(self) -> None:
        """Follow a click on another field."""
        widgets = list(self.inputs.values())
        if self.focused in widgets and self.focused is not self.typing_target():
            self.go_to_field(next(position for position, widget in enumerate(widgets) if widget is self.focused))

    def _show_current_field(self) -> None:
        for position, label in enumerate(self._labels):
            label.show([self.fields[position].label_line(is_current=position == self._current)])
        help_lines = self._formula_help()
        help = self.fields[self._current].help
        if help and not help_lines:
            help_lines = [[(help, "muted")]]
        self.show_status(*help_lines, *self._preview_lines)

    def show_error(self, line: Line) -> None:
        # A formula is wrong for most of the time that it is being typed, which is when help is wanted.
        self.show_status(*self._formula_help(), line)

    def _formula_input(self) -> LineInput | None:
        widget = self.typing_target()
        is_formula = bool(self.fields[self._current].formula_columns)
        return widget if is_formula and isinstance(widget, LineInput) else None

    def _completions(self, widget: LineInput) -> Completions:
        return complete(widget.text, widget.cursor_position, self.fields[self._current].formula_columns)

    def _formula_help(self) -> list[Line]:
        """A line with the names that could go at the cursor, or else on the function around it, if there is either."""
        widget = self._formula_input()
        if widget is None:
            return []
        names = [completion.label for completion in self._completions(widget).items]
        signature = signature_help(widget.text, widget.cursor_position)
        if names:
            line = [("ctrl+n ", "key"), (names[0], "strong"), *((f"   {name}", "muted") for name in names[1:])]
        elif signature:
            line = [(signature, "muted")]
        else:
            return []
        return [clipped(line, max(self.status.size.width - 1, _NARROWEST_HELP))]

    @on(Input.Changed)
    @on(TextArea.Changed)
    @on(ChoiceInput.Changed)
    def _follow_typing(self) -> None:
        if self.values != self._last_values:
            self._last_values = self.values
            self._hide_fields_that_do_not_apply()
            self.update_preview()

    def update_preview(self) -> None:
        self.in_background(self._show_preview)

    async def _show_preview(self) -> None:
        self._preview_lines = ()
        if self._preview and self._first_unfilled() is None:
            self._preview_lines = await self._preview(self.values)
        self._show_current_field()

    def _first_unfilled(self) -> int | None:
        for position, form_field in enumerate(self.fields):
            if form_field.is_required and not self.inputs[form_field.key].text.strip():
                return position
        return None

    async def action_accept(self) -> None:
        unfilled = self._first_unfilled()
        if unfilled is not None and unfilled != self._current:
            self.go_to_field(unfilled)
            return
        self.controller.queue.cancel_background(self)
        answer = await self._submit(self.values)
        if answer is not None:
            self.answer.give(answer)

    @key("tab down", "Next field", "Left, right and space change a choice", hint="next field")
    async def action_next_field(self) -> None:
        self._step_to_field(1)

    @key("shift+tab up", "Previous field", "The one above")
    async def action_previous_field(self) -> None:
        self._step_to_field(-1)

    @key("ctrl+n", "Complete a name", "Of a column or a function, in a formula or a condition")
    async def action_complete(self) -> None:
        widget = self._formula_input()
        if widget is None:
            return
        completions = self._completions(widget)
        if completions.items:
            widget.replace(completions.items[0].text, completions.start, completions.end)


async def prompt(
    controller: Controller,
    title: str,
    form_field: Field,
    submit: Callable[[str], Awaitable[T | None]],
    *,
    verb: str = "apply",
    position: Position = Position.BAND,
    intro: Sequence[Line] = (),
) -> T | None:
    """Ask for one value. The dialog stays open if `submit` raises or returns None."""

    async def submit_value(values: Values) -> T | None:
        return await submit(values[form_field.key])

    dialog = FormDialog(controller, title, [form_field], submit_value, verb=verb, position=position, intro=intro)
    return await dialog.ask()
