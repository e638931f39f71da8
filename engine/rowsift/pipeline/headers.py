"""Matching a profile's columns with the headers of the sources, and saying where they have drifted apart."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rowsift.errors import RowsiftError
from rowsift.names import distinct_names, is_nested, loosely
from rowsift.profile import Column, Profile
from rowsift.wording import counted, listed, nearest, printable, quoted

Placement = tuple[str | None, ...]
# Below this score, a new column is not taken for a renamed one unless it is the only candidate.
_LOOKS_RENAMED = 60


@dataclass(frozen=True)
class Header:
    source: str
    names: tuple[str, ...]
    is_keyed: bool = False
    """Each record spells its own keys."""


@dataclass(frozen=True)
class Missing:
    column: str
    source: str
    renamed_to: str | None
    """A header that no column claims, and that is probably this one's."""
    nearest: str | None

    def __str__(self) -> str:
        lacking = f"{printable(self.source)} has no column {quoted(self.column)}"
        if self.renamed_to:
            return f"{lacking} (renamed to {quoted(self.renamed_to)}?)"
        return f"{lacking} (the nearest is {quoted(self.nearest)})" if self.nearest else lacking


@dataclass(frozen=True)
class Drift:
    missing: tuple[Missing, ...] = ()
    new: tuple[str, ...] = ()
    """Headers that the profile does not name."""
    new_is_fatal: bool = False

    def check(self) -> None:
        """Raise unless a run may go ahead."""
        if self.missing:
            first = self.missing[0]
            others = [quoted(name) for name in self.new if all(name != one.renamed_to for one in self.missing)]
            cause = "; ".join(map(str, self.missing[:5])) + (
                f"; not in the profile: {listed(others)}" if others else ""
            )
            header = quoted(first.renamed_to or "its header")
            raise RowsiftError(cause, f"Add from = [{header}] to {quoted(first.column)}, or may_be_absent = true.")
        if self.new and self.new_is_fatal:
            raise RowsiftError(
                f"The source has {counted(len(self.new), 'new column')}: {listed(list(map(quoted, self.new)))}",
                'Name each in the profile, or set extra_columns to "keep" or "drop".',
            )


@dataclass(frozen=True)
class Matched:
    named: dict[str, Placement]
    extra: dict[str, Placement]
    as_read: tuple[tuple[str, Placement], ...]
    drift: Drift


def match_headers(profile: Profile, headers: Sequence[Header]) -> Matched:
    columns = profile.source_columns
    found = [_claims(columns, header) for header in headers]
    named = {column.name: tuple(claims.get(column.name) for claims in found) for column in columns}
    extra = _unclaimed(headers, found)
    missing = [
        _missing(column, header, claims, columns)
        for header, claims in zip(headers, found, strict=True)
        for column in columns
        if header.names and column.name not in claims and not column.get("may_be_absent")
    ]
    order = {(source, name): at for source, header in enumerate(headers) for at, name in enumerate(header.names)}
    first_seen = {
        where: next((source, order[source, name], name) for source, name in enumerate(where) if name is not None)
        for where in (*named.values(), *extra.values())
        if any(name is not None for name in where)
    }
    placements = sorted(first_seen, key=first_seen.__getitem__)
    as_read = tuple(zip(distinct_names(first_seen[where][2] for where in placements), placements, strict=True))
    drift = Drift(tuple(missing), tuple(extra), profile.extra_columns == "fail")
    if profile.extra_columns == "drop":
        # A dropped column gives way to a derived one of its name.
        taken = [column.name for column in profile.columns]
        extra = dict(zip(distinct_names([*taken, *extra])[len(taken) :], extra.values(), strict=True))
    return Matched(named, extra, as_read, drift)


def _claims(columns: Sequence[Column], header: Header) -> dict[str, str]:
    """Each column's header. An exact spelling wins over a loose one."""
    exact, alike = set(header.names), defaultdict(list)
    claims = {
        column.name: spelling
        for column in columns
        if (spelling := next((one for one in column.spellings if one in exact), None)) is not None
    }
    for name in header.names:
        alike[loosely(name)].append(name)
    taken, twins = set(claims.values()), Counter(loosely(column.name) for column in columns)
    for column in columns:
        candidates = next((alike[key] for key in map(loosely, column.spellings) if key in alike), [])
        # Two columns may be read from one header, but id and _id are never both.
        has_twin = twins[loosely(column.name)] > 1
        candidates = [name for name in candidates if name not in taken] or ([] if has_twin else candidates)
        if column.name in claims or not candidates:
            continue
        candidates = list(stand_ins(column, header, candidates)[:1]) or candidates
        if len(candidates) > 1:
            raise RowsiftError(
                f"{quoted(column.name)} could be {' or '.join(map(quoted, candidates))} in {printable(header.source)}",
                "Give the exact header in from.",
            )
        claims[column.name] = candidates[0]
        taken.update(candidates if has_twin else ())
    return claims


def stand_ins(column: Column, header: Header, free: Collection[str]) -> tuple[str, ...]:
    """The column's other spellings among the `free` keys: each JSON record spells its own. But `_id` is not `id`."""
    if not header.is_keyed:
        return ()
    spellings = {(loosely(one), one.startswith("_")) for one in column.spellings}
    alike = (name for name in free if (loosely(name), name.startswith("_")) in spellings)
    # A query could not skip any nested key if it might be one of these.
    return tuple(name for name in alike if name in column.spellings or not is_nested(name))


def _unclaimed(headers: Sequence[Header], found: list[dict[str, str]]) -> dict[str, Placement]:
    """The other columns, those of different sources joined where their names are alike."""
    extra: dict[str, list[str | None]] = {}
    alike: dict[str, str] = {}
    for source, (header, claims) in enumerate(zip(headers, found, strict=True)):
        claimed = set(claims.values())
        for name in sorted((name for name in header.names if name not in claimed), key=lambda name: name not in extra):
            column = name if name in extra else alike.setdefault(loosely(name), name)
            if column in extra and extra[column][source] is not None:
                column = name
            extra.setdefault(column, [None] * len(headers))[source] = name
    return {name: tuple(where) for name, where in extra.items()}


def _missing(column: Column, header: Header, claims: dict[str, str], columns: Sequence[Column]) -> Missing:
    free = [name for name in header.names if name not in claims.values()]
    renamed = nearest(column.name, free, _LOOKS_RENAMED)
    if not renamed and len(free) == 1 == len(columns) - len(claims):
        renamed = free[0]
    return Missing(column.name, header.source, renamed, nearest(column.name, free or header.names))
