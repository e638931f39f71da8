"""Every rule of a profile as something that can be listed and edited. It all follows from the engine's declarations."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.profile import Check, Key, Profile
from rowsift.profile.keys import CHECK_KEYS, KEY_KEYS, LIMIT_KEYS, TABLE_CHECK_KEYS, TOP_KEYS
from rowsift.profile.parsing import check_report
from rowsift.rules import OUTCOMES, RULES, SUB_RULES, Rule
from rowsift.session import Result, editing
from rowsift.session.stats import cells_changed
from rowsift.settings import FLAG, TEXT, Setting
from rowsift.structs import replace
from rowsift.wording import listed, quoted
from rowsift_tui.dialogs.column_fields import one_column, several_columns
from rowsift_tui.dialogs.forms import Field, Values
from rowsift_tui.screens.captions import effect
from rowsift_tui.words import choice_title, setting_title

_ON_FAIL = Setting("on_fail", OUTCOMES, "What happens to a row that fails this rule")
_REPORT_SQL = Setting(
    "sql", TEXT, "A SELECT over clean and rejected, written by --reports", "SELECT count(*) FROM clean"
)
_TABLE_RULES = ("matches_total", "running_total_of")
_TABLE_OUTCOMES = {"reject": "stop the export", "warn": "warn"}
_STAGE_ORDER = {"parse": 0, "check": 1, "shape": 3}
_OTHER_STAGES = 2
# rowsift writes these itself, so they are the last that anyone would look for.
_LEARNED_RULES = ("min_scale", "decimal_mark_by_default", "day_first_by_default", "learned_under", "contested")


class RuleState(Struct, frozen=True):
    """What the list shows of a rule that is set."""

    value: str
    outcome: str = ""
    failing: int | None = None
    changed: int | None = None

    @property
    def is_off(self) -> bool:
        return self.outcome == "off"


class RuleForm:
    """A line of the rule list: a rule that is set, or one that could be added.

    The methods that give fields or a profile may be slow, and are called on the session's thread.
    """

    title: str
    toml_key: str
    help: str
    state: RuleState | None = None
    """None for a rule that could be added."""
    can_be_switched = False

    @property
    def heading(self) -> str:
        """Its name in the title of its form, and in messages."""
        return self.title

    def fields(self) -> list[Field]:
        raise NotImplementedError

    def with_values(self, values: Values) -> Profile:
        """The profile with the form's values in it. Raises if they make no sense."""
        raise NotImplementedError

    def outcome(self, before: Result, after: Result) -> str:
        """What to say of a preview."""
        return effect(before, after)

    def step_label(self, first_value: str) -> str:
        """What the history calls the change."""
        return f"{self.heading} = {choice_title(first_value)}" if first_value else f"Deleted {self.heading}"

    def switch_label(self) -> str:
        """What the history calls switching it."""
        is_off = self.state is not None and self.state.is_off
        return f"Switched {'on' if is_off else 'off'} {self.heading}"

    def without(self) -> Profile:
        """The profile without this rule, which is set."""
        raise NotImplementedError

    def switched(self) -> Profile:
        """The profile with this rule switched off, or on again, if it `can_be_switched`."""
        raise NotImplementedError


class ColumnRuleForm(RuleForm):
    def __init__(self, result: Result, column_name: str, rule: Rule, changed: int = 0) -> None:
        self._profile = result.document.profile
        self._column = self._profile.column(column_name)
        self._rule = rule
        self._result = result
        self._has_outcome = rule.can_fail or rule.key in SUB_RULES
        self.title = setting_title(rule.key)
        self.toml_key = rule.key
        self.help = self._day_order_help() if rule.key == "day_first" else rule.help
        if rule.key in self._column.settings:
            self.state = self._state(result, changed)
            self.can_be_switched = True

    def _day_order_help(self) -> str:
        """The question, about one of the column's own dates."""
        position = self._result.plan.positions[self._column.name]
        example = self._result.blocks[0].columns[position].text.drop_nulls().first()
        question = self._rule.help
        return question if example is None else f"{question} in {quoted(str(example), 30)}"

    def _state(self, result: Result, changed: int) -> RuleState:
        rule = self._rule
        value = rule.show(self._column.settings[rule.key])
        if self._column.is_off(rule.key):
            return RuleState(value, "off")
        outcome = self._column.outcome(rule.key) if self._has_outcome else ""
        failing = 0
        for problem in result.problems:
            is_this_rule = rule.key in (problem.cause.rule, SUB_RULES.get(problem.cause.rule))
            if is_this_rule and problem.cause.column == self._column.name:
                failing += problem.count
        if rule.can_fail or failing:
            return RuleState(value, outcome, failing=failing)
        return RuleState(value, outcome, changed=changed if rule.change else None)

    @property
    def heading(self) -> str:
        return f"{self._column.name}: {self.title}"

    @property
    def _companions(self) -> list[Rule]:
        """The rules that mean nothing without this one, and so share its form."""
        if self._rule.key == "split_into":
            return [RULES["split_on"]]
        return [RULES[key] for key in self._rule.uses] if self._rule.stage == "check" else []

    def _first_value(self) -> object:
        rule = self._rule
        if rule.key in self._column.settings:
            return self._column.settings[rule.key]
        if rule.kind is FLAG:
            return rule.parse(rule.example)
        return self._column.type if rule.key == "type" else None

    def fields(self) -> list[Field]:
        first = replace(Field.for_setting(self._rule, self._first_value()), help=self.help)
        fields = [self._with_own_columns(first)]
        fields += [Field.for_setting(rule, self._column.settings.get(rule.key)) for rule in self._companions]
        if self._has_outcome:
            fields.append(self._outcome_field())
        return fields

    def _outcome_field(self) -> Field:
        outcome = self._column.outcome(self._rule.key)
        field = Field.for_setting(_ON_FAIL, outcome)
        if self._rule.key not in _TABLE_RULES:
            return field
        # No row is at fault, so none can be rejected, dropped or emptied.
        text = "warn" if outcome == "warn" else "reject"
        return replace(field, label="If it fails", text=text, choices=_TABLE_OUTCOMES, help="")

    def _with_own_columns(self, field: Field) -> Field:
        """A rule that names another column offers the table's own."""
        others = [column for column in self._result.columns if column.name != self._column.name]
        if field.key == "running_total_of":
            amounts = [column.name for column in others if column.is_numeric]
            # The whole key would take the room of the columns.
            field = replace(field, toml_key="", help="The amount by which the balance moves in each row")
            return one_column(field, amounts, unset_label="" if amounts else "no other column holds numbers")
        if field.key == "decided_by":
            return one_column(field, [column.name for column in others], unset_label="none")
        return field

    def with_values(self, values: Values) -> Profile:
        key = self._rule.key
        if not values[key]:
            return self.without()
        column = self._column
        if key == "type":
            column = editing.retype(self._profile, column.name, values[key]).column(column.name)
        for rule in (*self._companions, self._rule):
            column = column.with_setting(rule.key, _parsed(rule, values))
        column = column.switched(key, on=True)
        if self._has_outcome and values["on_fail"] != column.outcome(key):
            column = column.with_outcome(key, values["on_fail"])
        return self._profile.with_column(column)

    def without(self) -> Profile:
        key = self._rule.key
        name = self._column.name
        profile = self._profile
        if key not in self._column.settings:
            return profile
        if key == "derive":
            return profile.without_column(name)
        if key == "type" and "derive" not in self._column.settings:
            # The rules that only the old type has go with it.
            profile = editing.retype(profile, name, "text")
        return profile.with_setting(name, key, None)

    def switched(self) -> Profile:
        key = self._rule.key
        return self._profile.with_column(self._column.switched(key, on=self._column.is_off(key)))


class NewColumnForm(RuleForm):
    title = "New column from a formula"
    toml_key = "derive"
    help = "Computed from the row's other cells"

    def __init__(self, result: Result) -> None:
        self._result = result

    def fields(self) -> list[Field]:
        columns = listed(list(self._result.plan.positions), 12)
        return [
            Field("name", "Name", help="The new column's name", placeholder="such as total", is_required=True),
            replace(Field.for_setting(RULES["derive"]), help=f"SQL over {columns}", is_required=True),
        ]

    def with_values(self, values: Values) -> Profile:
        name = values["name"].strip()
        if not name or name in self._result.plan.positions:
            raise RowsiftError(f"The new column cannot be called {quoted(name)}", "Give it a name that no other has.")
        if not values["derive"].strip():
            raise RowsiftError("It needs a formula", f"Type one such as {RULES['derive'].example}.")
        return self._result.document.profile.with_setting(name, "derive", values["derive"])

    def step_label(self, first_value: str) -> str:
        return f"Added the column {first_value}"


class EntryForm(RuleForm):
    """An entry of one of the profile's lists, which `toml_key` names. Its first setting is the one that it needs."""

    entry_class: type
    settings: Mapping[str, Setting]

    def __init__(self, result: Result, position: int | None = None) -> None:
        """With no position, it adds an entry at the end."""
        self._profile = result.document.profile
        self._entries: tuple[Any, ...] = getattr(self._profile, self.toml_key)
        self._position = len(self._entries) if position is None else position
        self._entry = None if position is None else self._entries[position]
        self._needed = next(iter(self.settings.values()))
        if self._entry is not None:
            value = self._needed.show(getattr(self._entry, self._needed.key))
            failing = None if self._entry.on_fail == "off" else self.count_failing(result, self._entry)
            self.state = RuleState(value, self._entry.on_fail, failing)
            self.can_be_switched = True

    def count_failing(self, result: Result, entry: Any) -> int | None:
        """How many rows fail an entry, or None if that does not apply."""
        return None

    def _with_in_its_place(self, *new_entries: object) -> Profile:
        entries = (*self._entries[: self._position], *new_entries, *self._entries[self._position + 1 :])
        changes: dict[str, Any] = {self.toml_key: entries}
        return replace(self._profile, **changes)

    def fields(self) -> list[Field]:
        return [Field.for_setting(setting, self._value_of(key)) for key, setting in self.settings.items()]

    def _value_of(self, key: str) -> object:
        """A setting's value in the entry or, for a new one, its default."""
        return getattr(self.entry_class if self._entry is None else self._entry, key, None)

    def with_values(self, values: Values) -> Profile:
        parsed = {key: self.settings[key].parse(text) for key, text in values.items() if text.strip()}
        if not parsed.get(self._needed.key):
            raise RowsiftError(f"{setting_title(self._needed.key)} is empty", f"For example: {self._needed.example}")
        return self._with_in_its_place(self.entry_class(**parsed))

    def step_label(self, first_value: str) -> str:
        return f"{self.title}: {first_value}"

    def without(self) -> Profile:
        return self._with_in_its_place()

    def switched(self) -> Profile:
        entry = self._entries[self._position]
        return self._with_in_its_place(replace(entry, on_fail="reject" if entry.on_fail == "off" else "off"))


class RowCheckForm(EntryForm):
    title = "Row check"
    toml_key = "checks"
    help = "A condition that the whole row must meet"
    entry_class = Check
    settings = CHECK_KEYS

    def count_failing(self, result: Result, entry: Check) -> int:
        problems = [problem for problem in result.problems if problem.cause.rule == "check"]
        return sum(problem.count for problem in problems if problem.cause.problem == entry.problem)


class TableCheckForm(EntryForm):
    title = "Check on the whole table"
    toml_key = "table_checks"
    help = "A condition on totals or counts of the clean rows"
    entry_class = Check
    settings = TABLE_CHECK_KEYS

    def count_failing(self, result: Result, entry: Check) -> int:
        return sum(problem.problem == entry.problem for problem in result.table_problems)


class DuplicatesForm(EntryForm):
    title = "Remove duplicates"
    toml_key = "keys"
    help = "Rows that are the same in the columns that you tick"
    entry_class = Key
    settings = KEY_KEYS

    def __init__(self, result: Result, position: int | None = None, column: str = "") -> None:
        """A new one starts out with `column`."""
        super().__init__(result, position)
        self._names = list(result.plan.positions)
        self._column = column

    def fields(self) -> list[Field]:
        fields = {field.key: field for field in super().fields()}
        fields["columns"] = several_columns(fields["columns"], self._names, needs_one=True, start_at=self._column)
        fields["order_by"] = one_column(fields["order_by"], self._names, unset_label="their lines")
        return list(fields.values())

    def count_failing(self, result: Result, entry: Key) -> int:
        columns = [loosely(name) for name in entry.columns]
        problems = [problem for problem in result.problems if problem.cause.rule == "unique"]
        return sum(problem.count for problem in problems if [loosely(name) for name in problem.cause.cells] == columns)


class SettingForm(RuleForm):
    """A single value of the profile. An empty field deletes it."""

    def __init__(self, profile: Profile, setting: Setting, value: object, *, is_set: bool) -> None:
        self._profile = profile
        self._setting = setting
        self._value = value
        self.title = setting_title(setting.key)
        self.toml_key = setting.key
        self.help = setting.help
        if is_set:
            self.state = RuleState(setting.show(value))

    def with_value(self, value: Any) -> Profile:
        """The profile with this value or, given None, without it."""
        raise NotImplementedError

    def fields(self) -> list[Field]:
        return [Field.for_setting(self._setting, self._value)]

    def with_values(self, values: Values) -> Profile:
        return self.with_value(_parsed(self._setting, values))

    def without(self) -> Profile:
        return self.with_value(None)


class TableSettingForm(SettingForm):
    def __init__(self, profile: Profile, setting: Setting) -> None:
        self._default = getattr(Profile(), setting.key)
        value = getattr(profile, setting.key)
        super().__init__(profile, setting, value, is_set=value != self._default)
        if setting.key in RULES:
            self.title += " everywhere"

    def with_value(self, value: Any) -> Profile:
        return replace(self._profile, **{self._setting.key: self._default if value is None else value})


class LimitForm(SettingForm):
    def __init__(self, profile: Profile, setting: Setting) -> None:
        super().__init__(profile, setting, profile.limits.get(setting.key), is_set=setting.key in profile.limits)

    def with_value(self, value: Any) -> Profile:
        return replace(self._profile, limits=self._profile.limits.with_item(self._setting.key, value))


class ReportForm(SettingForm):
    def __init__(self, profile: Profile, name: str) -> None:
        super().__init__(profile, _REPORT_SQL, profile.reports[name], is_set=True)
        self._name = name
        self.title = f"Report {name}"
        self.toml_key = "reports"

    def with_value(self, value: Any) -> Profile:
        sql = None if value is None else check_report(self._name, value)
        return replace(self._profile, reports=self._profile.reports.with_item(self._name, sql))


def _parsed(setting: Setting, values: Values) -> Any:
    text = values[setting.key]
    return setting.parse(text) if text else None


def rule_forms(result: Result, column_position: int) -> list[RuleForm]:
    """The rule list for a column. Rules that are set come first, and the column's before the table's."""
    profile = result.document.profile
    forms = [
        *_column_rule_forms(result, column_position),
        *(RowCheckForm(result, position) for position in range(len(profile.checks))),
        *(DuplicatesForm(result, position) for position in range(len(profile.keys))),
        *(TableCheckForm(result, position) for position in range(len(profile.table_checks))),
        NewColumnForm(result),
        RowCheckForm(result),
        DuplicatesForm(result, column=result.columns[column_position].name),
        TableCheckForm(result),
        *(TableSettingForm(profile, setting) for setting in TOP_KEYS.values()),
        *(LimitForm(profile, setting) for setting in LIMIT_KEYS.values()),
        *(ReportForm(profile, name) for name in profile.reports),
    ]
    return sorted(forms, key=lambda form: form.state is None)


def _place_in_list(rule: Rule) -> tuple[bool, int]:
    return rule.key in _LEARNED_RULES, _STAGE_ORDER.get(rule.stage, _OTHER_STAGES)


def _column_rule_forms(result: Result, column_position: int) -> Iterator[RuleForm]:
    name = result.columns[column_position].name
    column = result.document.profile.column(name)
    changed = cells_changed(result, column_position)
    is_derived = "derive" in column.settings
    for rule in sorted(RULES.values(), key=_place_in_list):
        suits_type = not rule.types or column.type in rule.types or (is_derived and rule.can_fail)
        can_be_added = suits_type and rule.key != "derive"
        if rule.stage != "handling" and (can_be_added or rule.key in column.settings):
            yield ColumnRuleForm(result, name, rule, changed[rule.key])
