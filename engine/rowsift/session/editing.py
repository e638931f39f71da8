"""What a person does to rows and columns by hand. Each gives the next document, for `Session.change`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions import columns_used
from rowsift.expressions.tokens import tokenize
from rowsift.names import loosely, sql_name
from rowsift.profile import Column, Profile
from rowsift.profile.edits import Edits
from rowsift.rules import RULES
from rowsift.series import any_of
from rowsift.session.history import Document
from rowsift.session.result import Result
from rowsift.session.session import Session
from rowsift.session.table import by_part
from rowsift.settings import FrozenMap
from rowsift.wording import quoted

Rows = Sequence[int] | pl.Series


def _with(session: Session, edits: Edits) -> Document:
    return replace(session.document, edits=edits)


def set_cells(session: Session, rows: Rows, column: str, values: str | pl.Series | None) -> Document:
    """One value for all the rows, or one each. A value is text as a source would hold it: the rules still apply."""
    result, edits = session.evaluate(), session.document.edits
    bound = result.plan.bound(column)
    if not bound.is_read:
        raise RowsiftError(f"{quoted(column)} is computed", "Edit the cells it comes from, or its rule.")
    changes = pl.DataFrame({"row": pl.Series(rows, dtype=pl.UInt32)}).with_columns(value=pl.lit(values).cast(pl.String))
    headers = []
    for at, local in by_part(result.starts, changes["row"].sort()):
        part = result.parts[at].part
        if part.edited.block.is_broken[local].any():
            raise RowsiftError("A line that did not parse has no cells", "Repair the line first.")
        if (header := bound.headers[part.source]) is None:
            raise RowsiftError(f"This row's source has no column {quoted(column)}", "Give the column a default.")
        headers.append(pl.DataFrame({"row": local + part.start}).with_columns(column=pl.lit(header)))
    if not headers:
        return session.document
    named = session.identify(rows).join(changes, on="row").join(pl.concat(headers), on="row")
    # What was accepted was the old value, and whatever was computed from it.
    edits = edits.unaccepting(named, result.plan.following(column))
    for stand_in in dict.fromkeys(chain.from_iterable(bound.stand_ins)):
        edits = edits.adding(named.filter(pl.col("value").fill_null("") == ""), "set", stand_in)
    for (header,), records in named.partition_by("column", as_dict=True).items():
        edits = edits.adding(records, "set", header, records["value"])
    return _with(session, edits)


def repair(session: Session, row: int, text: str) -> Document:
    """Raises, saying what is still wrong, unless the text is a whole record."""
    parse_repair(session.evaluate(), row, text)
    record = session.identify([row])
    return _with(session, session.document.edits.removing(record, "accept").adding(record, "repair", value=text))


def parse_repair(result: Result, row: int, text: str) -> dict[str, str | None]:
    return result.inputs.sources[result.locate(row)[0].part.source].parse_record(text)


def drop(session: Session, rows: Rows) -> Document:
    return _with(session, session.document.edits.adding(session.identify(rows), "drop"))


def restore(session: Session, rows: Rows) -> Document:
    """Undo a drop or an accept. A row that a rule drops stays dropped."""
    return _with(session, session.document.edits.removing(session.identify(rows), "drop", "accept"))


def accept(session: Session, rows: Rows) -> tuple[Document, int]:
    """Let rows through despite the rules that they now fail. Also gives how many could not be, for want of a value."""
    result, edits = session.evaluate(), session.document.edits
    excused: dict[tuple[str, str], list[pl.Series]] = {}
    refused = 0
    for at, local in by_part(result.starts, pl.Series(rows, dtype=pl.UInt32).unique().sort()):
        sifted = result.parts[at]
        blocking = (one.mask for one in sifted.findings if not one.can_be_accepted and one.cause.outcome == "reject")
        hopeless = any_of(sifted.part.height, blocking)[local]
        refused += int(hopeless.sum())
        local = local.filter(~hopeless)
        for finding in sifted.findings:
            if finding.can_be_accepted and finding.cause.outcome != "null":
                hit = local.filter(finding.mask[local])
                excused.setdefault(finding.cause.waiver, []).append(hit + sifted.part.start)
    for (column, rule), ids in excused.items():
        edits = edits.adding(session.identify(pl.concat(ids)), "accept", column, rule)
    return _with(session, edits), refused


def remap(result: Result, column: str, values: Sequence[str | None], new: str) -> Profile:
    """Make every cell that is now one of `values`, as tidied, into `new`, here and in later files."""
    profile = result.document.profile
    ours = profile.column(column).switched("map", on=True)
    if None in values:
        ours = ours.with_setting("default", new or None)
    # A value that an earlier pair produced follows along, since pairs are not chained.
    pairs = {old: new if mapped in values else mapped for old, mapped in ours.get("map", {}).items()}
    pairs |= {value: new for value in values if value is not None and value != new}
    return profile.with_column(ours.with_setting("map", FrozenMap(pairs) or None))


def retype(profile: Profile, column: str, type_name: str) -> Profile:
    """Set the type, and delete the keys that cannot go with it."""
    ours = profile.column(column).with_setting("type", type_name)
    for key in ours.settings:
        if RULES[key].types and type_name not in RULES[key].types:
            ours = ours.with_setting(key, None)
    return profile.with_column(ours)


def rename(result: Result, column: str, name: str) -> Profile:
    """Rename a column, along with every rule that names it."""
    profile, bound = result.document.profile, result.plan.bound(column)
    if not name.strip() or (name != column and name in result.plan.positions):
        raise RowsiftError(f"A column cannot be called {quoted(name)}", "Choose a name that no other has.")
    ours = replace(profile.column(column), name=name)
    if bound.is_read and loosely(name) != loosely(column):
        spellings = [one for one in (column, *ours.get("from", ())) if one != name]
        ours = ours.with_setting("from", spellings)

    def following(other: Column) -> Column:
        if other.name == column:
            other = ours
        if other.name in result.plan.positions and (its := result.plan.bound(other.name)):
            other = other.with_setting("decided_by", name) if its.decider == column else other
            if its.expression and column in its.expression.columns:
                other = other.with_setting("derive", rename_in(other.get("derive"), column, name))
        if column in (parts := other.get("split_into", ())):
            other = other.with_setting("split_into", [name if part == column else part for part in parts])
        return other

    named = profile.with_column(profile.column(column))
    return replace(
        named,
        columns=tuple(map(following, named.columns)),
        checks=tuple(replace(check, expr=rename_in(check.expr, column, name)) for check in profile.checks),
        keys=tuple(
            replace(key, columns=tuple(name if one == column else one for one in key.columns)) for key in profile.keys
        ),
    )


def rename_in(sql: str, column: str, name: str) -> str:
    tokens = tokenize(sql)
    for token, following in reversed(list(pairwise(tokens))):
        if token.is_name and loosely(token.text) == loosely(column) and following.key != "(":
            sql = sql[: token.start] + sql_name(name) + sql[token.end :]
    return sql


def reports_broken(before: Result, after: Result) -> dict[str, list[str]]:
    """Each report that names columns which the clean rows had before and have no longer, with those columns."""
    if not (reports := after.document.profile.reports):
        return {}
    left = set(map(loosely, after.plan.titles.values()))
    lost = [title for title in before.plan.titles.values() if loosely(title) not in left]
    return {name: named for name, sql in reports.items() if lost and (named := _named_in(sql, lost))}


def _named_in(sql: str, titles: Iterable[str]) -> list[str]:
    """Unlike `columns_used`, it leaves out the columns that only a * takes in."""
    tokens = tokenize(sql)
    names = {loosely(token.text) for token in tokens if token.is_name}
    # A nested name such as user.city may be written as several tokens.
    spelt = loosely("".join(token.text for token in tokens))
    named = (title for title in titles if loosely(title) in (spelt if "." in title else names))
    return [title for title in named if columns_used(sql, "clean", [title])]


def read_from(profile: Profile, column: str, header: str) -> Profile:
    """Map a column that a source has renamed."""
    return profile.with_setting(column, "from", [*profile.column(column).get("from", ()), header])
