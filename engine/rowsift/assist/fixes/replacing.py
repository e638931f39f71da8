"""Fixes that put one value in place of another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import polars as pl

from rowsift.assist.columns import with_mapped_values
from rowsift.assist.fixes.problem import Failures, Fix, shown
from rowsift.errors import RowsiftError
from rowsift.rules.shapes import redecoded
from rowsift.rules.similarity import Difference, Match, is_certain, near_misses, prepared
from rowsift.session import Document

_MOST_LISTED = 8
_MOST_TO_ALLOW = 50
# A hand edit is kept with the whole record, so many thousands of them would slow every later step.
_MOST_EDITS = 20_000
# A variant that is nearly as common as its match may be a thing of its own.
_RARER_BY = 3


def mapping_fix(failures: Failures, label: str, pairs: Mapping[str, str], *, safe: bool) -> Fix:
    """A fix that replaces whole values: by pairs in `map` or, if they are personal, by hand edits."""
    if not failures.lists_personal_values:
        change = failures.changing_column(lambda column: with_mapped_values(column, pairs))
        return Fix(label, failures.count(pairs), safe=safe, apply=change)
    new_values = failures.text[failures.rows].replace_strict(dict(pairs), default=None, return_dtype=pl.String)
    edits = pl.DataFrame({"row": failures.rows, "value": new_values}).drop_nulls().head(_MOST_EDITS)
    return Fix(f"{label}, in these rows only", len(edits), safe=safe, hand_edits=edits)


def _pair_fixes(failures: Failures, pairs: Mapping[str, str], *, safe: bool) -> Iterator[Fix]:
    """A fix for each value meant, and one for all the rest if there are many. Doubtful pairs are ticked one by one."""
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for value, meant in pairs.items():
        groups[meant if safe else value][value] = meant
    ranked = list(groups.values())
    for group in ranked[:_MOST_LISTED]:
        meant = next(iter(group.values()))
        yield mapping_fix(failures, f"{shown(group)} → {shown([meant])}", group, safe=safe)

    rest = {value: meant for group in ranked[_MOST_LISTED:] for value, meant in group.items()}
    if rest:
        value, meant = next(iter(rest.items()))
        label = f"Replace {len(rest):,} more, such as {shown([value])} → {shown([meant])}"
        yield mapping_fix(failures, label, rest, safe=safe)


def _near_miss_fixes(failures: Failures, matches: Mapping[str, Match], *, trusts_typos: bool) -> Iterator[Fix]:
    """Ticked fixes for the near misses that are certain, and unticked ones for the others."""
    if not matches:
        return
    meant_counts = failures.counts_in_column({match.meant for match in matches.values()})
    certain = {}
    doubtful = {}
    for value, count in failures.commonest.items():
        match = matches.get(value)
        if match is None:
            continue
        is_rare = count == 1 or count * _RARER_BY <= meant_counts.get(match.meant, 0)
        is_trusted = not match.edits or (trusts_typos and is_rare)
        if is_trusted and is_certain(value, match):
            certain[value] = match.meant
        else:
            doubtful[value] = match.meant
    yield from _pair_fixes(failures, certain, safe=True)
    yield from _pair_fixes(failures, doubtful, safe=False)


def lookup_fixes(failures: Failures) -> Iterator[Fix]:
    if failures.column.type == "text":
        choices = prepared(failures.result.plan.column(failures.cause.column).listed)
        yield from _near_miss_fixes(failures, choices.near_misses(list(failures.commonest)), trusts_typos=True)


def unmatched_key_fixes(failures: Failures) -> Iterator[Fix]:
    """Replace keys that another table lacks with those that they nearly spell."""
    pairs = _always_meant(failures)
    yield from _near_miss_fixes(failures, _near_misses_among(pairs), trusts_typos=False)


def allowed_fixes(failures: Failures) -> Iterator[Fix]:
    if failures.column.type == "text":
        matches = near_misses(list(failures.commonest), failures.column.get("allowed"))
        recased = {value for value, match in matches.items() if match.difference is Difference.CASE}
        recased -= {value for value in recased if matches[value].has_rival}
        # `loose` works from the list of allowed values, so it needs that list to be saved.
        if recased and not failures.lists_personal_values:
            change = failures.adding({"loose": True})
            yield Fix("Ignore case and spacing", failures.count(recased), safe=True, apply=change)
            matches = {value: match for value, match in matches.items() if value not in recased}
        yield from _near_miss_fixes(failures, matches, trusts_typos=True)
    if len(failures.values) <= _MOST_TO_ALLOW:
        yield _allowing_fix(failures)


def _allowing_fix(failures: Failures) -> Fix:
    def allow_what_other_fixes_leave(document: Document) -> Document:
        values = [value for left in failures.left_in(document) for value in left.commonest]
        return failures.adding({"allowed": tuple(values)})(document)

    return Fix(f"Allow {shown(failures.commonest)}", failures.cells, exclusive=True, apply=allow_what_other_fixes_leave)


def misspelling_fixes(failures: Failures) -> Iterator[Fix]:
    misspelt = failures.column.get("misspelt")
    pairs = {value: misspelt[value] for value in failures.commonest}
    matches = {value: Match(meant, Difference.SPELLING, has_rival=True) for value, meant in pairs.items()}
    # Among many names, William and Williams are both real.
    yield from _near_miss_fixes(failures, matches | _near_misses_among(pairs), trusts_typos=False)


def _near_misses_among(pairs: Mapping[str, str]) -> dict[str, Match]:
    """The matches of those values that nearly spell the value they are paired with."""
    matches = near_misses(list(pairs), list(dict.fromkeys(pairs.values())))
    return {value: match for value, match in matches.items() if match.meant == pairs[value]}


def likely_value_fixes(failures: Failures) -> Iterator[Fix]:
    """Give cells their likely values: as pairs where a value is always wrong in the same way, and else by hand."""
    cells = failures.with_likely_values
    if cells.is_empty():
        return
    pairs = _always_meant(failures)
    if failures.cause.rule == "expected":
        # Another real value that only happens to be rare here must not be rewritten in every later file.
        respellings = _near_misses_among(pairs)
        pairs = {value: meant for value, meant in pairs.items() if value in respellings}
    yield from _pair_fixes(failures, pairs, safe=False)

    decider = failures.column.get("decided_by")
    is_paired = pl.col("value").is_in(list(pairs)).fill_null(False)
    edits = cells.filter(~is_paired).head(_MOST_EDITS).select("row", value="likely")
    can_be_edited = failures.result.plan.column(failures.cause.column).is_read
    if len(edits) and decider and failures.cause.rule != "pattern" and can_be_edited:
        yield Fix(f"Use the value of the other rows with the same {shown([decider])}", len(edits), hand_edits=edits)


def _always_meant(failures: Failures) -> dict[str, str]:
    """The commonest values that fail wherever they occur, always with the same likely value, each with that value."""
    cells = failures.with_likely_values.drop_nulls("value")
    counts = cells.group_by("value", "likely").len("count").sort("count", "value", descending=[True, False])
    counts = counts.head(len(failures.commonest))
    in_column = failures.counts_in_column(counts["value"])
    return {value: likely for value, likely, count in counts.iter_rows() if count == in_column[value]}


def format_fixes(failures: Failures) -> Iterator[Fix]:
    """Rules that give values back their encoding, their leading zeros or their letter case."""
    cells = failures.with_likely_values
    garbled = cells.filter(pl.col("likely") == redecoded(cells["value"]))
    if len(garbled):
        label = f"Repair garbled text: {shown([garbled['value'][0]])} → {shown([garbled['likely'][0]])}"
        yield Fix(label, len(garbled), apply=failures.adding({"repair_text": True}))

    padded = cells.filter(pl.col("likely").str.strip_chars_start("0") == pl.col("value"))
    widths = padded["likely"].str.len_chars()
    if widths.n_unique() == 1:
        label = f"Restore leading zeros, up to {widths[0]} digits"
        yield Fix(label, len(padded), apply=failures.adding({"pad": widths[0]}))

    recasings = {"upper": cells["value"].str.to_uppercase(), "lower": cells["value"].str.to_lowercase()}
    for case, recased in recasings.items():
        mended = int((recased == cells["likely"]).sum())
        if mended:
            yield Fix(f"Put the column in {case} case", mended, apply=failures.adding({"case": case}))


def rounding_fixes(failures: Failures) -> Iterator[Fix]:
    """Round a derived column, if that lets more rows be computed, as it does where a quotient does not end."""
    for places in (2, 4):
        change = failures.adding({"derive": f"round({failures.column.get('derive')}, {places})"})
        try:
            left = failures.left_in(change(failures.result.document))
        except RowsiftError:
            # The column holds no numbers.
            return
        mended = failures.cells - sum(still_failing.cells for still_failing in left)
        if mended <= 0:
            return
        yield Fix(f"Round to {places} decimal places", mended, exclusive=True, apply=change)
