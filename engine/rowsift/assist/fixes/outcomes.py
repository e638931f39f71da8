"""Fixes that change no value, only what becomes of the rows that fail."""

from collections.abc import Callable, Iterator
from functools import partial

from rowsift.assist.columns import without_rule
from rowsift.assist.fixes.problem import Failures, Fix, profile_change
from rowsift.names import loosely
from rowsift.pipeline.findings import Cause
from rowsift.profile import Column, Key, Profile
from rowsift.rules import RULES, SUB_RULES
from rowsift.session.editing import retype
from rowsift.structs import replace

# Warnings that point at values which are wrong, rather than missing or merely in dispute.
_WORTH_ENFORCING = ("allowed", "lookup", "unique", "min", "max", "pattern")
_MOST_TO_REJECT = 0.25
_LOOKUP_PREFIX = "lookups."
# Failures that leave no value to let through.
_WITHOUT_VALUE = ("derive", "transform", "fill_down")
# Failures that emptying a cell does not mend.
_NOT_ABOUT_A_VALUE = ("check", "unique", "required")


def is_unreadable(cause: Cause) -> bool:
    """Whether the cells could not be read as their column's type."""
    return cause.rule == "type" or cause.rule in SUB_RULES


def is_lookup_miss(cause: Cause) -> bool:
    """Whether the rows found no match in another table."""
    return cause.rule.startswith(_LOOKUP_PREFIX)


def enforce(profile: Profile, cause: Cause) -> Profile:
    """Turn a warning into a rule that rejects."""
    return profile if cause.outcome == "reject" else with_outcome(profile, cause, "reject")


def with_outcome(profile: Profile, cause: Cause, outcome: str) -> Profile:
    """The profile with another `on_fail` for the row check, lookup, key or column rule behind a cause."""
    if cause.rule == "check":
        checks = list(profile.checks)
        for position, check in enumerate(checks):
            if check.problem == cause.problem:
                checks[position] = replace(check, on_fail=outcome)
        return replace(profile, checks=tuple(checks))
    if is_lookup_miss(cause):
        name = cause.rule.removeprefix(_LOOKUP_PREFIX)
        lookups = [replace(lookup, on_fail=outcome) if lookup.name == name else lookup for lookup in profile.lookups]
        return replace(profile, lookups=tuple(lookups))
    its_keys = _keys_behind(profile, cause)
    if its_keys:
        keys = [replace(key, on_fail=outcome) if key in its_keys else key for key in profile.keys]
        return replace(profile, keys=tuple(keys))
    return profile.with_column(_column_with_outcome(profile.column(cause.column), cause, outcome))


def _keys_behind(profile: Profile, cause: Cause) -> list[Key]:
    if cause.rule != "unique":
        return []
    names = list(map(loosely, cause.cells))
    return [key for key in profile.keys if list(map(loosely, key.columns)) == names]


def _column_with_outcome(column: Column, cause: Cause, outcome: str) -> Column:
    outcomes = dict(column.get("on_fail", {}))
    if is_unreadable(cause):
        # The other ways of failing to parse would follow the type's outcome, so they keep the one that they have.
        outcomes |= {rule: column.outcome(rule) for rule in SUB_RULES if column.type in RULES[rule].types}
    outcomes[cause.rule] = outcome
    implied = dict.fromkeys(SUB_RULES, outcomes.get("type", "reject"))
    worth_stating = {rule: value for rule, value in outcomes.items() if value != implied.get(rule, "reject")}
    return column.with_setting("on_fail", worth_stating if worth_stating else None)


def _dismissed(profile: Profile, cause: Cause) -> Profile:
    if cause.rule == "check" or is_lookup_miss(cause) or _keys_behind(profile, cause):
        return with_outcome(profile, cause, "off")
    return profile.with_column(without_rule(profile.column(cause.column), cause.rule))


def repeat_fixes(failures: Failures) -> Iterator[Fix]:
    for keep in ("first", "last"):
        change = profile_change(partial(_dropping_repeats, cause=failures.cause, keep=keep))
        yield Fix(f"Keep the {keep} of each, and drop the others", failures.cells, exclusive=True, apply=change)


def _dropping_repeats(profile: Profile, cause: Cause, keep: str) -> Profile:
    its_keys = _keys_behind(profile, cause)
    other_keys = tuple(key for key in profile.keys if key not in its_keys)
    is_column_rule = len(cause.cells) == 1 and profile.column(cause.column).get("unique")
    if is_column_rule and keep == "first":
        return with_outcome(replace(profile, keys=other_keys), cause, "drop")
    if is_column_rule:
        # Only a key can keep the last.
        profile = profile.with_setting(cause.column, "unique", None)
    key = its_keys[0] if its_keys else Key(cause.cells)
    return replace(profile, keys=(*other_keys, replace(key, keep=keep, on_fail="drop")))


def last_resorts(failures: Failures) -> Iterator[Fix]:
    """Enforce the rule, remove it, or give it another outcome."""
    cause = failures.cause

    def last_resort(label: str, change: Callable[[Profile], Profile]) -> Fix:
        return Fix(label, failures.cells, exclusive=True, apply=profile_change(change))

    if cause.outcome != "reject":
        yield _enforcing_fix(failures)
    labels_by_outcome = {}
    if not is_unreadable(cause) and cause.rule not in _WITHOUT_VALUE:
        label = "Dismiss this warning" if cause.outcome == "warn" else "Allow these: remove the rule"
        yield last_resort(label, partial(_dismissed, cause=cause))
        labels_by_outcome["warn"] = "Warn only"
    if cause.rule not in _NOT_ABOUT_A_VALUE and not is_lookup_miss(cause):
        labels_by_outcome["null"] = f"Empty these cells, in later files too{_caution(failures)}"
    if cause.rule != "unique":
        labels_by_outcome["drop"] = f"Drop these rows, in later files too{_caution(failures)}"
    for outcome, label in labels_by_outcome.items():
        if outcome != cause.outcome:
            yield last_resort(label, partial(with_outcome, cause=cause, outcome=outcome))
    if is_unreadable(cause) and not failures.is_used_in_expression:
        label = "Allow anything: read the column as text"
        yield last_resort(label, lambda profile: retype(profile, cause.column, "text"))


def _enforcing_fix(failures: Failures) -> Fix:
    cause = failures.cause
    are_few = failures.cells <= _MOST_TO_REJECT * failures.result.counts.read
    is_worth_it = cause.outcome == "warn" and cause.rule in _WORTH_ENFORCING and are_few
    return Fix(
        f"Make it a rule: reject what still fails{_caution(failures)}",
        failures.cells,
        safe=is_worth_it and not failures.lists_personal_values,
        apply=profile_change(partial(enforce, cause=cause)),
    )


def _caution(failures: Failures) -> str:
    return " (puts the column's values in the profile)" if failures.lists_personal_values else ""
