"""Fixes that change no value, only what becomes of the rows that fail."""

from collections.abc import Iterator
from dataclasses import replace

from rowsift.assist.fixes.model import Fix, Trouble, on_profile
from rowsift.names import loosely
from rowsift.pipeline.findings import Cause
from rowsift.profile import Key, Profile
from rowsift.rules import RULES, SUB_RULES
from rowsift.session import Document
from rowsift.session.editing import drop, retype

# Warnings that point at values which are wrong, rather than missing or merely in dispute.
_WORTH_ENFORCING = ("allowed", "lookup", "unique", "min", "max", "pattern")
_MOST_TO_REJECT = 0.25
_NOT_RECORDS = ("total", "footnote")


def is_unreadable(cause: Cause) -> bool:
    return cause.rule == "type" or cause.rule in SUB_RULES


def _is_its_key(key: Key, cause: Cause) -> bool:
    return cause.rule == "unique" and list(map(loosely, key.columns)) == list(map(loosely, cause.cells))


def with_outcome(profile: Profile, cause: Cause, outcome: str) -> Profile:
    if cause.rule == "check":
        checks = (
            replace(check, on_fail=outcome) if cause.problem == (check.message or f"fails {check.expr}") else check
            for check in profile.checks
        )
        return replace(profile, checks=tuple(checks))
    if any(_is_its_key(key, cause) for key in profile.keys):
        keys = (replace(key, on_fail=outcome) if _is_its_key(key, cause) else key for key in profile.keys)
        return replace(profile, keys=tuple(keys))
    column = profile.column(cause.column)
    # The other ways of failing to parse would follow the type's outcome, so they keep the one that they have.
    ways = [way for way in SUB_RULES if is_unreadable(cause) and column.type in RULES[way].types]
    outcomes = {**column.get("on_fail", {}), **{way: column.outcome(way) for way in ways}, cause.rule: outcome}
    implied = dict.fromkeys(SUB_RULES, outcomes.get("type", "reject"))
    stated = {rule: one for rule, one in outcomes.items() if one != implied.get(rule, "reject")}
    return profile.with_column(column.with_setting("on_fail", stated or None))


def enforce(profile: Profile, cause: Cause) -> Profile:
    """Turn a warning into a rule that rejects."""
    return profile if cause.outcome == "reject" else with_outcome(profile, cause, "reject")


def _without_rule(profile: Profile, cause: Cause) -> Profile:
    if cause.rule == "check" or any(_is_its_key(key, cause) for key in profile.keys):
        return with_outcome(profile, cause, "off")
    column = profile.column(cause.column).with_setting(cause.rule, None)
    for key in RULES[cause.rule].uses:
        column = column.with_setting(key, None)
    return profile.with_column(column)


def broken_line_fixes(trouble: Trouble) -> Iterator[Fix]:
    def apply(document: Document) -> Document:
        return replace(document, edits=drop(trouble.session, trouble.rows).edits)

    yield Fix(
        "Drop this line" if trouble.cells == 1 else "Drop these lines",
        trouble.cells,
        trouble.cause.rule in _NOT_RECORDS,
        True,
        apply,
    )


def repeat_fixes(trouble: Trouble) -> Iterator[Fix]:
    cause = trouble.cause

    def keeping(keep: str) -> Fix:
        def change(profile: Profile) -> Profile:
            others = tuple(key for key in profile.keys if not _is_its_key(key, cause))
            if len(cause.cells) == 1 and profile.column(cause.column).get("unique"):
                if keep == "first":
                    return with_outcome(replace(profile, keys=others), cause, "drop")
                profile = profile.with_setting(cause.column, "unique", None)
            return replace(profile, keys=(*others, Key(cause.cells, keep, "drop")))

        return Fix(f"Keep the {keep} of each, and drop the others", trouble.cells, False, True, on_profile(change))

    yield from map(keeping, ("first", "last"))


def last_resorts(trouble: Trouble) -> Iterator[Fix]:
    cause, cells = trouble.cause, trouble.cells

    def outcome(label: str, name: str) -> Iterator[Fix]:
        if name != cause.outcome:
            yield Fix(label, cells, False, True, on_profile(lambda profile: with_outcome(profile, cause, name)))

    if cause.outcome != "reject":
        is_few = cells <= _MOST_TO_REJECT * trouble.result.counts.read
        ticked = cause.outcome == "warn" and cause.rule in _WORTH_ENFORCING and is_few
        enforcing = on_profile(lambda profile: enforce(profile, cause))
        yield Fix("Make it a rule: reject what still fails", cells, ticked, False, enforcing)
    if not is_unreadable(cause) and cause.rule not in ("derive", "fill_down"):
        label = "Dismiss this warning" if cause.outcome == "warn" else "Allow these: remove the rule"
        yield Fix(label, cells, False, True, on_profile(lambda profile: _without_rule(profile, cause)))
        yield from outcome("Warn only", "warn")
    if cause.rule not in ("check", "unique", "required"):
        yield from outcome("Empty these cells: a rule, for later files too", "null")
    if cause.rule != "unique":
        yield from outcome("Drop these rows: a rule, for later files too", "drop")
    if is_unreadable(cause) and not trouble.is_computed_with:
        as_text = on_profile(lambda profile: retype(profile, cause.column, "text"))
        yield Fix("Allow anything: read the column as text", cells, False, True, as_text)
