"""Fixes that put one value in place of another."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import polars as pl

from rowsift.assist.fixes.model import Fix, Trouble, named
from rowsift.assist.suggest.words import PLACEHOLDERS, found_in
from rowsift.expressions.exact import WRAP_IN_ROUND
from rowsift.profile import Column
from rowsift.rules.similarity import CASE, Match, is_certain, near_misses
from rowsift.session import Document
from rowsift.settings import FrozenMap
from rowsift.values import NUMBER_TYPES

_MOST_LISTED = 8
_MOST_TO_ALLOW = 50
# A hand edit is kept with the whole record, so many thousands of them would slow every later step.
_MOST_EDITS = 20_000
# A variant that is nearly as common as its match may be a thing of its own.
_RARER_BY = 3


def placeholder_fixes(trouble: Trouble) -> Iterator[Fix]:
    is_listed = trouble.cause.rule == "placeholders"
    words = list(trouble.commonest) if is_listed else found_in(trouble.bad["value"], PLACEHOLDERS)
    if words:
        # In text, NA may be Namibia and None an answer.
        safe = trouble.column.type != "text" or (is_listed and not {"na", "none"} & set(map(str.lower, words)))
        label = f"Treat {named(words)} as empty"
        yield Fix(label, trouble.count(words), safe, False, trouble.setting({"nulls": tuple(words)}))


def _pair_fixes(trouble: Trouble, pairs: Mapping[str, str], *, safe: bool) -> Iterator[Fix]:
    """A fix for each value meant, and one for all the rest if there are many. Doubtful pairs are ticked one by one."""
    groups: dict[str, dict[str, str]] = {}
    for value, meant in pairs.items():
        groups.setdefault(meant if safe else value, {})[value] = meant
    ranked = list(groups.values())
    for group in ranked[:_MOST_LISTED]:
        label = f"{named(group)} → {named([next(iter(group.values()))])}"
        yield Fix(label, trouble.count(group), safe, False, trouble.mapping(group))
    if rest := {value: meant for group in ranked[_MOST_LISTED:] for value, meant in group.items()}:
        label = f"Map {len(rest):,} more, such as {named(f'{old} → {new}' for old, new in list(rest.items())[:1])}"
        yield Fix(label, trouble.count(rest), safe, False, trouble.mapping(rest))


def _near_miss_fixes(trouble: Trouble, found: Mapping[str, Match], is_safe: Callable[[Match], bool]) -> Iterator[Fix]:
    meant = pl.Series(list({match.meant for match in found.values()}), dtype=pl.String)
    counts = dict(trouble.text.filter(trouble.text.is_in(meant.implode())).value_counts().iter_rows()) if found else {}
    certain: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    for value, count in trouble.commonest.items():
        if match := found.get(value):
            is_rare = not match.edits or count * _RARER_BY <= max(counts.get(match.meant, 0), _RARER_BY)
            (certain if is_rare and is_safe(match) and is_certain(value, match) else doubtful)[value] = match.meant
    yield from _pair_fixes(trouble, certain, safe=True)
    yield from _pair_fixes(trouble, doubtful, safe=False)


def allowed_fixes(trouble: Trouble) -> Iterator[Fix]:
    column, is_lookup = trouble.column, trouble.cause.rule == "lookup"
    if column.type == "text":
        choices = trouble.result.plan.bound(column.name).listed if is_lookup else column.get("allowed")
        found = near_misses(list(trouble.commonest), choices)
        alike = {value for value, match in found.items() if match.method == CASE and not match.has_rival}
        if alike and not is_lookup:
            yield Fix("Ignore case and spacing", trouble.count(alike), True, False, trouble.setting({"loose": True}))
            found = {value: match for value, match in found.items() if value not in alike}
        yield from _near_miss_fixes(trouble, found, lambda match: True)
    if not is_lookup and len(trouble.bad) <= _MOST_TO_ALLOW:
        yield Fix(f"Allow {named(trouble.commonest)}", trouble.cells, False, True, _allowing(trouble))


def _allowing(trouble: Trouble) -> Callable[[Document], Document]:
    def apply(document: Document) -> Document:
        """Only what the other ticked fixes have left."""
        after = trouble.session.evaluate(document, aside=True)
        causes = (one.cause for one in after.problems if one.cause.waiver == trouble.cause.waiver)
        left = (value for cause in causes for value in replace(trouble, result=after, cause=cause).commonest)
        return trouble.setting({"allowed": tuple(left)})(document)

    return apply


def misspelling_fixes(trouble: Trouble) -> Iterator[Fix]:
    pairs = {value: trouble.column.get("misspelt")[value] for value in trouble.commonest}
    judged = near_misses(list(pairs), list(dict.fromkeys(pairs.values())))
    found = {
        value: match if (match := judged.get(value)) and match.meant == meant else Match(meant, "", has_rival=True)
        for value, meant in pairs.items()
    }
    # Among many names, William and Williams are both real.
    for fix in _near_miss_fixes(trouble, found, lambda match: not match.edits):
        tidy = trouble.changing(_without_mapped)
        yield replace(fix, apply=_then(fix.apply, tidy))


def _then(*steps: Callable[[Document], Document]) -> Callable[[Document], Document]:
    def apply(document: Document) -> Document:
        for step in steps:
            document = step(document)
        return document

    return apply


def _without_mapped(column: Column) -> Column:
    left = {old: new for old, new in column.get("misspelt", {}).items() if old not in column.get("map", {})}
    return column.with_setting("misspelt", FrozenMap(left) or None)


def likely_value_fixes(trouble: Trouble) -> Iterator[Fix]:
    """A value that is wrong wherever it occurs, always for the same one, becomes a pair. The others are hand edits."""
    cells = trouble.suggested
    if cells.is_empty():
        return
    everywhere = trouble.text.filter(trouble.text.is_in(cells["value"].drop_nulls().unique().implode()))
    groups = (
        cells.group_by("value", "likely")
        .len("count")
        .join(everywhere.value_counts(name="count"), on=("value", "count"))
    )
    pairs = dict(
        groups.sort("count", "value", descending=[True, False]).head(len(trouble.commonest))[:, :2].iter_rows()
    )
    if trouble.cause.rule == "expected":
        # Another real value that only happens to be rare here must not be rewritten in every later file.
        found = near_misses(list(pairs), list(dict.fromkeys(pairs.values())))
        pairs = {value: meant for value, meant in pairs.items() if value in found and found[value].meant == meant}
    yield from _pair_fixes(trouble, pairs, safe=False)
    rest = cells.filter(~pl.col("value").is_in(list(pairs)).fill_null(False)).head(_MOST_EDITS)
    if len(rest) and trouble.cause.rule != "pattern" and trouble.result.plan.bound(trouble.cause.column).is_read:
        label = f"Set each to the value that its {named([trouble.column.get('decided_by', 'row')])} goes with"
        yield Fix(label, len(rest), False, False, trouble.editing(rest))


def shape_fixes(trouble: Trouble) -> Iterator[Fix]:
    """Rules that give a value the form that it lacks."""
    value, likely = pl.col("value"), pl.col("likely")
    cells = trouble.suggested
    widths = cells.filter(likely.str.strip_chars_start("0") == value)["likely"].str.len_chars()
    if widths.n_unique() == 1:
        label = f"Restore leading zeros, up to {widths[0]} digits"
        yield Fix(label, len(widths), False, False, trouble.setting({"pad": widths[0]}))
    for case, recased in (("upper", value.str.to_uppercase()), ("lower", value.str.to_lowercase())):
        if count := len(cells.filter(recased == likely)):
            yield Fix(f"Put the column in {case} case", count, False, False, trouble.setting({"case": case}))


def blank_fixes(trouble: Trouble) -> Iterator[Fix]:
    counts = trouble.text.drop_nulls().value_counts(name="count").top_k(1, by=["count", "value"])
    usual = [value for value, count in counts.iter_rows() if count * 4 >= trouble.text.count() and count > 1]
    for default in dict.fromkeys([*usual, *(["0"] if trouble.column.type in NUMBER_TYPES else [])]):
        label = f"Set a default of {named([default])}"
        yield Fix(label, trouble.cells, False, True, trouble.setting({"default": default}))
    if not trouble.column.get("fill_down"):
        yield Fix("Fill each from the row above", trouble.cells, False, True, trouble.setting({"fill_down": True}))


def rounding_fixes(trouble: Trouble) -> Iterator[Fix]:
    """For a derived quotient that does not end."""
    reasons = (one.reasons(one.mask.arg_true()) for _, one in trouble.findings)
    if cells := sum(int(one.str.ends_with(WRAP_IN_ROUND).sum()) for one in reasons):
        for places in (2, 4):
            rounded = {"derive": f"round({trouble.column.get('derive')}, {places})"}
            yield Fix(f"Round to {places} decimal places", cells, False, True, trouble.setting(rounded))
