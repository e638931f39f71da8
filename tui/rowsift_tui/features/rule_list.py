"""Every rule of a profile as something that can be listed and edited. It all follows from the declarations."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypeVar

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.profile import Check, Column, Key, Profile
from rowsift.profile.keys import CHECK_KEYS, KEY_KEYS, LIMIT_KEYS, TOP_KEYS
from rowsift.profile.parsing import check_report
from rowsift.rules import OUTCOMES, RULES, SUB_RULES, Rule
from rowsift.session import Result, editing
from rowsift.session.stats import cells_changed
from rowsift.settings import FLAG, TEXT, Setting
from rowsift.wording import listed, quoted
from rowsift_widgets.fields import Field

Values = Mapping[str, str]
Entry = TypeVar("Entry", Check, Key)
_FIRST_STAGES = {"parse": 0, "check": 1, "shape": 3}
_ON_FAIL = Setting("on_fail", OUTCOMES, "What happens to a row that fails. null empties the cell and keeps the row")


@dataclass(frozen=True)
class Editable:
    name: str
    title: str
    help: str
    fields: Callable[[], list[Field]]
    written: Callable[[Values], Profile]
    """The profile with the form's values in it. Raises if they make no sense."""
    value: str | None = None
    """None for a rule that could be added."""
    outcome: str = ""
    hits: str = ""
    removed: Callable[[], Profile] | None = None
    switched: Callable[[], Profile] | None = None

    @property
    def is_new(self) -> bool:
        """Whether it adds a column, a check or a key, rather than setting something."""
        return self.title == f"New {self.name}"


def editables(result: Result, position: int) -> list[Editable]:
    """Those that are set come first, and a column's before the table's."""
    profile = result.document.profile
    found = [
        *column_rules(result, position),
        *(_check(result, at) for at in range(len(profile.checks))),
        *(_key(result, at) for at in range(len(profile.keys))),
        new_derived(result),
        new_check(result),
        new_key(result),
        *_table_settings(profile),
        *(_report(profile, name) for name in profile.reports),
    ]
    return sorted(found, key=lambda one: one.value is None)


def _failing(count: int) -> str:
    return f"{count:,} fail"


def column_rules(result: Result, position: int) -> Iterator[Editable]:
    info = result.columns[position]
    column, changed = result.document.profile.column(info.name), cells_changed(result, position)
    is_derived = "derive" in column.settings
    for key, rule in sorted(RULES.items(), key=lambda item: _FIRST_STAGES.get(item[1].stage, 2)):
        applies = not rule.types or column.type in rule.types or (is_derived and rule.can_fail)
        if rule.stage == "handling" or not (key in column.settings or (applies and key != "derive")):
            continue
        causes = (one for one in result.problems if one.cause.column == info.name)
        failing = sum(one.count for one in causes if key in (one.cause.rule, SUB_RULES.get(one.cause.rule)))
        hits = _failing(failing) if rule.can_fail or failing else f"{changed[key]:,} changed" if rule.change else ""
        yield _column_rule(result.document.profile, column, rule, hits)


def _column_rule(profile: Profile, column: Column, rule: Rule, hits: str) -> Editable:
    key, name = rule.key, column.name
    has_outcome = rule.can_fail or key in SUB_RULES
    companions = [RULES[other] for other in _companions(rule)]

    def form() -> list[Field]:
        value = column.settings.get(
            key, rule.parse(rule.example) if rule.kind is FLAG else column.type if key == "type" else None
        )
        others = [Field.of(one, column.settings.get(one.key)) for one in companions]
        return [Field.of(rule, value), *others, *([Field.of(_ON_FAIL, column.outcome(key))] if has_outcome else [])]

    def written(values: Values) -> Profile:
        if not values[key]:
            return removed()
        ours = editing.retype(profile, name, values[key]).column(name) if key == "type" else column
        for one in (*companions, rule):
            ours = ours.with_setting(one.key, one.parse(values[one.key]) if values[one.key] else None)
        outcome = values.get("on_fail", "")
        ours = ours.switched(key, on=True)
        return profile.with_column(
            ours.with_outcome(key, outcome) if outcome and outcome != ours.outcome(key) else ours
        )

    def removed() -> Profile:
        if key not in column.settings:
            return profile
        if key == "derive":
            return profile.without_column(name)
        untyped = (
            editing.retype(profile, name, "text") if key == "type" and "derive" not in column.settings else profile
        )
        return untyped.with_setting(name, key, None)

    editable = Editable(key, f"{name}: {key}", rule.help, form, written)
    if key not in column.settings:
        return editable
    is_off = column.is_off(key)
    return replace(
        editable,
        value=rule.show(column.settings[key]),
        outcome="off" if is_off else column.outcome(key) if has_outcome else "",
        hits="" if is_off else hits,
        removed=removed,
        switched=lambda: profile.with_column(column.switched(key, on=is_off)),
    )


def _companions(rule: Rule) -> list[str]:
    """Keys that mean nothing without this one, and so share its form."""
    is_split = rule.key == "split_into"
    return ["split_on"] if is_split else [key for key in rule.uses if rule.stage == "check"]


def new_derived(result: Result) -> Editable:
    profile, rule = result.document.profile, RULES["derive"]

    def written(values: Values) -> Profile:
        name = values["name"].strip()
        if not name or name in result.plan.positions:
            raise RowsiftError(f"The new column cannot be called {quoted(name)}", "Give it a name that no other has.")
        if not values["derive"].strip():
            raise RowsiftError("It needs an expression", f"Type one such as {rule.example}.")
        return profile.with_setting(name, "derive", values["derive"])

    def form() -> list[Field]:
        name = Field("name", "name", help="The new column's name", placeholder="such as total", is_needed=True)
        help = f"SQL over {listed(list(result.plan.positions), 12)}"
        return [name, replace(Field.of(rule), label="expression", help=help, is_needed=True)]

    return Editable("derived column", "New derived column", rule.help, form, written)


def _listed_entry(
    profile: Profile, section: str, kind: type[Entry], keys: Mapping[str, Setting], at: int, name: str, help: str
) -> Editable:
    """The check or key at a position, which for a new one is the end."""
    entries: tuple[Any, ...] = getattr(profile, section)
    entry, needed = entries[at] if at < len(entries) else None, fields(kind)[0].name

    def putting(*new: Entry) -> Profile:
        changes: dict[str, Any] = {section: (*entries[:at], *new, *entries[at + 1 :])}
        return replace(profile, **changes)

    def written(values: Values) -> Profile:
        parsed = {key: keys[key].parse(text) for key, text in values.items() if text.strip()}
        if not parsed.get(needed):
            raise RowsiftError(f"It needs {needed}", f"For example: {keys[needed].example}")
        return putting(kind(**parsed))

    def form() -> list[Field]:
        return [Field.of(setting, getattr(entry, key, None)) for key, setting in keys.items()]

    if entry is None:
        return Editable(name, f"New {name}", help, form, written)
    switched = partial(putting, replace(entry, on_fail="reject" if entry.on_fail == "off" else "off"))
    value = keys[needed].show(getattr(entry, needed))
    return Editable(name, name.capitalize(), help, form, written, value, entry.on_fail, "", putting, switched)


def _check(result: Result, at: int) -> Editable:
    profile = result.document.profile
    editable = _listed_entry(profile, "checks", Check, CHECK_KEYS, at, "row check", "A SQL condition on the whole row")
    check = profile.checks[at] if at < len(profile.checks) else Check("")
    causes = (one for one in result.problems if one.cause.rule == "check")
    ours = (one for one in causes if one.cause.problem == (check.message or f"fails {check.expr}"))
    return _with_hits(editable, sum(one.count for one in ours))


def _key(result: Result, at: int) -> Editable:
    profile = result.document.profile
    editable = _listed_entry(profile, "keys", Key, KEY_KEYS, at, "composite key", KEY_KEYS["columns"].help)
    names = list(map(loosely, profile.keys[at].columns)) if at < len(profile.keys) else None
    causes = (one for one in result.problems if one.cause.rule == "unique")
    return _with_hits(editable, sum(one.count for one in causes if list(map(loosely, one.cause.cells)) == names))


def _with_hits(editable: Editable, count: int) -> Editable:
    return editable if editable.outcome in ("", "off") else replace(editable, hits=_failing(count))


def new_check(result: Result) -> Editable:
    return _check(result, len(result.document.profile.checks))


def new_key(result: Result) -> Editable:
    return _key(result, len(result.document.profile.keys))


def _single(setting: Setting, title: str, value: object, is_set: bool, putting: Callable[[Any], Profile]) -> Editable:
    """`putting` takes None to delete it."""
    return Editable(
        title,
        title,
        setting.help,
        lambda: [Field.of(setting, value)],
        lambda values: putting(setting.parse(values[setting.key]) if values[setting.key] else None),
        setting.show(value) if is_set else None,
        removed=partial(putting, None) if is_set else None,
    )


def _table_settings(profile: Profile) -> Iterator[Editable]:
    def top(key: str, value: Any) -> Profile:
        return replace(profile, **{key: getattr(Profile(), key) if value is None else value})

    def limit(key: str, value: Any) -> Profile:
        return replace(profile, limits=profile.limits.with_item(key, value))

    for key, setting in TOP_KEYS.items():
        value = getattr(profile, key)
        yield _single(setting, f"table {key}", value, value != getattr(Profile(), key), partial(top, key))
    for key, setting in LIMIT_KEYS.items():
        yield _single(setting, f"limit {key}", profile.limits.get(key), key in profile.limits, partial(limit, key))


def _report(profile: Profile, name: str) -> Editable:
    def putting(sql: str | None) -> Profile:
        return replace(profile, reports=profile.reports.with_item(name, sql and check_report(name, sql)))

    setting = Setting(
        "sql", TEXT, "A SELECT over clean and rejected, written by --reports", "SELECT count(*) FROM clean"
    )
    return _single(setting, f"report {name}", profile.reports[name], True, putting)
