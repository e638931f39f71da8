"""A step as a line of the rule list, and as a form. It all follows from the step's declaration."""

from collections.abc import Sequence
from typing import Any

from rowsift.assist.reshape import propose_reshapes
from rowsift.errors import RowsiftError
from rowsift.profile import Profile
from rowsift.profile.parsing import parse_step
from rowsift.session import Result, Session
from rowsift.settings import FLAG, VALUES, Setting
from rowsift.steps import STEP_KINDS, Step, StepKind
from rowsift.structs import replace
from rowsift.wording import counted
from rowsift_tui.actions.rule_forms import RuleForm, RuleState
from rowsift_tui.dialogs.column_fields import one_column, several_columns
from rowsift_tui.dialogs.forms import Field, Values
from rowsift_tui.words import step_setting_title


class StepForm(RuleForm):
    def __init__(
        self, session: Session, result: Result, kind: StepKind, position: int | None = None, column: str = ""
    ) -> None:
        """With no position, it adds a step at the end, which starts out as one for `column` if it names a column."""
        self._session = session
        self._result = result
        self._kind = kind
        self._column = column
        self._steps = result.document.profile.steps
        self.position = len(self._steps) if position is None else position
        self._step = None if position is None else self._steps[position]
        self.title = kind.title
        self.toml_key = kind.name
        self.help = kind.help
        if self._step:
            words = f"{self.position + 1}. {kind.describe(self._step.settings)}"
            self.state = RuleState(words, "off" if self._step.off else "")
            self.can_be_switched = True

    def _columns_before(self) -> list[str]:
        earlier = tuple(step for step in self._steps[: self.position] if not step.off)
        headers = self._result.inputs.headers_after(earlier)
        return list(dict.fromkeys(name for header in headers for name in header.names))

    def _first_settings(self, columns: Sequence[str]) -> dict[str, Any]:
        """The step's own settings, or those that the table calls for, or else a plain start."""
        if self._step:
            return dict(self._step.settings)
        for reshape in propose_reshapes(self._result.blocks[0].block):
            if reshape.steps[0].do == self._kind.name:
                return dict(reshape.steps[0].settings)
        plain_starts: dict[str, dict[str, Any]] = {
            "unpivot": {"keep": tuple(columns[:1]), "names_to": ("name",), "values_to": "value"},
            "split_rows": {"column": self._column if self._column in columns else None, "on": ","},
            "sections": {"into": "section"},
        }
        return plain_starts.get(self._kind.name, {})

    def fields(self) -> list[Field]:
        columns = self._columns_before()
        settings = self._first_settings(columns)
        # Each of these is another way to say what a field beside it says.
        alternatives = {"keep" if "columns" in settings else "columns", "names_pattern"}
        return [
            self._field(setting, settings.get(setting.key), columns)
            for setting in self._kind.settings
            if setting.key in settings or setting.key not in alternatives
        ]

    def _field(self, setting: Setting, value: object, columns: Sequence[str]) -> Field:
        is_required = setting.key in self._kind.required
        field = Field.for_setting(setting, value, unset_label="not set" if setting.kind is FLAG else "")
        field = replace(field, label=step_setting_title(setting.key))
        if setting.key not in self._kind.column_keys:
            return field
        if setting.kind is VALUES:
            return several_columns(field, columns)
        return one_column(field, columns, unset_label="" if is_required else "the first")

    def with_values(self, values: Values) -> Profile:
        settings = {setting.key: setting for setting in self._kind.settings}
        for key in self._kind.required:
            if not values[key]:
                raise RowsiftError(f"{step_setting_title(key)} is empty", f"For example: {settings[key].example}")
        parsed = {key: settings[key].parse(text) for key, text in values.items() if text}
        return self._with_in_its_place(parse_step({"do": self._kind.name, **parsed}))

    def _with_in_its_place(self, *steps: Step) -> Profile:
        before = self._steps[: self.position]
        return self._session.profile_with_steps([*before, *steps, *self._steps[self.position + 1 :]])

    def outcome(self, before: Result, after: Result) -> str:
        sizes = [
            f"{counted(len(result.columns), 'column')} × {result.counts.read:,} rows" for result in (before, after)
        ]
        return f"{sizes[0]} → {sizes[1]}, of which {after.counts.rejected:,} rejected"

    def step_label(self, first_value: str) -> str:
        return self.title

    def without(self) -> Profile:
        return self._with_in_its_place()

    def switched(self) -> Profile:
        step = self._steps[self.position]
        return self._with_in_its_place(replace(step, off=not step.off))

    def can_move(self, by: int) -> bool:
        return self._step is not None and 0 <= self.position + by < len(self._steps)

    def moved(self, by: int) -> Profile:
        """The profile with this step so many places later."""
        steps = list(self._steps)
        steps.insert(self.position + by, steps.pop(self.position))
        return self._session.profile_with_steps(steps)


def step_forms(session: Session, result: Result, column: str) -> list[RuleForm]:
    """The profile's steps in their order, and then those that could be added."""
    steps = result.document.profile.steps
    return [
        *(StepForm(session, result, STEP_KINDS[step.do], position) for position, step in enumerate(steps)),
        *(StepForm(session, result, kind, column=column) for kind in STEP_KINDS.values()),
    ]
