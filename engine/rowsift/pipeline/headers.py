"""Matching a profile's columns with the headers of the sources, and saying where they have drifted apart."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.names import distinct_names, is_nested, loosely
from rowsift.profile import Column, Profile, SourceLayout
from rowsift.structs import replace
from rowsift.wording import counted, listed, nearest, printable, quoted

# A column's header in each source, or None where the source lacks it.
Placement = tuple[str | None, ...]
# Below this score out of 100, a new column is not taken for a renamed one unless it is the only candidate.
_LOOKS_RENAMED = 60
_MOST_MISSING_SHOWN = 5


class Header(Struct, frozen=True, dict=True):
    """The names of one source's columns."""

    source: str
    names: tuple[str, ...]
    is_keyed: bool = False
    """Each record spells its own keys."""

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}


def widened(headers: tuple[Header, ...], source: int, names: tuple[str, ...]) -> tuple[Header, ...]:
    """Return the headers with any of these names that one source lacked. If it lacked none, the same object."""
    header = headers[source]
    if names == header.names:
        return headers
    all_names = tuple(dict.fromkeys(header.names + names))
    if len(all_names) == len(header.names):
        return headers
    return (*headers[:source], replace(header, names=all_names), *headers[source + 1 :])


class Missing(Struct, frozen=True):
    """A column of the profile that a source lacks."""

    column: str
    source: str
    renamed_to: str | None
    """A header that no column claims, and that is probably this one's."""
    nearest: str | None

    def __str__(self) -> str:
        lacking = f"{printable(self.source)} has no column {quoted(self.column)}"
        if self.renamed_to:
            return f"{lacking} (renamed to {quoted(self.renamed_to)}?)"
        if self.nearest:
            return f"{lacking} (the nearest is {quoted(self.nearest)})"
        return lacking


class Drift(Struct, frozen=True):
    """How the sources' columns differ from the profile's."""

    missing: tuple[Missing, ...] = ()
    new: tuple[str, ...] = ()
    """Headers that the profile does not name."""
    new_is_fatal: bool = False

    def check(self) -> None:
        """Raise unless a run may go ahead."""
        if self.missing:
            raise self._missing_error()
        if self.new and self.new_is_fatal:
            raise RowsiftError(
                f"The source has {counted(len(self.new), 'new column')}: {_quoted_list(self.new)}",
                'Name each in the profile, or set extra_columns to "keep" or "drop".',
            )

    def _missing_error(self) -> RowsiftError:
        cause = "; ".join(str(missing) for missing in self.missing[:_MOST_MISSING_SHOWN])
        renamed = {missing.renamed_to for missing in self.missing}
        unexplained = [name for name in self.new if name not in renamed]
        if unexplained:
            cause += f"; not in the profile: {_quoted_list(unexplained)}"
        first = self.missing[0]
        header = quoted(first.renamed_to or "its header")
        return RowsiftError(cause, f"Add from = [{header}] to {quoted(first.column)}, or may_be_absent = true.")


def _quoted_list(names: Iterable[str]) -> str:
    return listed([quoted(name) for name in names])


class MatchedHeaders(Struct, frozen=True):
    named: dict[str, Placement]
    """The profile's columns that are read from the sources."""
    extra: dict[str, Placement]
    """The sources' other columns."""
    as_read: tuple[tuple[str, Placement], ...]
    """Every column of the sources, in their order and under its first header."""
    drift: Drift


def match_headers(profile: Profile, headers: Sequence[Header]) -> MatchedHeaders:
    """Find each of the profile's columns in each source."""
    columns = profile.source_columns
    # A folder may hold thousands of files with the same header.
    distinct_headers = {(header.names, header.is_keyed): header for header in reversed(headers)}
    claims_by_names = {names: _claim_headers(columns, header) for names, header in distinct_headers.items()}
    all_claims = [claims_by_names[header.names, header.is_keyed] for header in headers]

    named = {column.name: tuple(claims.get(column.name) for claims in all_claims) for column in columns}
    extra = _unclaimed_columns(headers, all_claims)
    missing = []
    for header, claims in zip(headers, all_claims, strict=True):
        missing += _missing_columns(columns, header, claims)
    as_read = _in_source_order([*named.values(), *extra.values()], headers)
    drift = Drift(tuple(missing), tuple(extra), profile.extra_columns == "fail")
    if profile.extra_columns == "drop":
        # A dropped column gives way to a computed one of its name.
        taken = [column.name for column in profile.columns]
        taken += [name for lookup in profile.lookups for name in lookup.bring]
        extra = dict(zip(distinct_names([*taken, *extra])[len(taken) :], extra.values(), strict=True))
    return MatchedHeaders(named, extra, as_read, drift)


def first_place(placement: Placement, headers: Sequence[Header]) -> tuple[int, int]:
    """Return the first source that has a column, and its position there. A column that none has comes last."""
    for source, name in enumerate(placement):
        if name is not None:
            return source, headers[source].positions[name]
    return len(headers), 0


def _in_source_order(placements: list[Placement], headers: Sequence[Header]) -> tuple[tuple[str, Placement], ...]:
    present = [placement for placement in dict.fromkeys(placements) if any(name is not None for name in placement)]
    present.sort(key=lambda placement: first_place(placement, headers))
    first_headers = [next(name for name in placement if name is not None) for placement in present]
    return tuple(zip(distinct_names(first_headers), present, strict=True))


def _claim_headers(columns: Sequence[Column], header: Header) -> dict[str, str]:
    """Return each column's header in one source. An exact spelling wins over a loose one."""
    claims = _exact_claims(columns, set(header.names))
    taken = set(claims.values())
    names_by_loose_form = defaultdict(list)
    for name in header.names:
        names_by_loose_form[loosely(name)].append(name)
    loose_column_names = Counter(loosely(column.name) for column in columns)

    for column in columns:
        forms = [form for form in map(loosely, column.spellings) if form in names_by_loose_form]
        if column.name in claims or not forms:
            continue
        alike = names_by_loose_form[forms[0]]
        free = [name for name in alike if name not in taken]
        # Two columns may be read from one header, but id and _id are never both.
        has_twin = loose_column_names[loosely(column.name)] > 1
        if not has_twin:
            claims[column.name] = _only_candidate(column, header, free or alike)
        elif free:
            claims[column.name] = _only_candidate(column, header, free)
            taken.add(claims[column.name])
    return claims


def _exact_claims(columns: Sequence[Column], names: set[str]) -> dict[str, str]:
    claims = {}
    for column in columns:
        exact_spellings = [spelling for spelling in column.spellings if spelling in names]
        if exact_spellings:
            claims[column.name] = exact_spellings[0]
    return claims


def _only_candidate(column: Column, header: Header, candidates: list[str]) -> str:
    spellings_of_one_key = stand_ins(column, header, candidates)
    if spellings_of_one_key:
        return spellings_of_one_key[0]
    if len(candidates) > 1:
        raise RowsiftError(
            f"{quoted(column.name)} could be {' or '.join(map(quoted, candidates))} in {printable(header.source)}",
            "Give the exact header in from.",
        )
    return candidates[0]


def _key_form(name: str) -> tuple[str, bool]:
    """Return what the spellings of one JSON key have in common. `_id` is another key than `id`."""
    return loosely(name), name.startswith("_")


def stand_ins(column: Column, header: Header, free_names: Collection[str]) -> tuple[str, ...]:
    """Return the column's other spellings among some keys, since each JSON record spells its own."""
    if not header.is_keyed:
        return ()
    forms = {_key_form(spelling) for spelling in column.spellings}
    alike = [name for name in free_names if _key_form(name) in forms]
    # A query could not skip any nested key if it might be one of these.
    return tuple(name for name in alike if name in column.spellings or not is_nested(name))


def excluded_keys(profile: Profile, names: Iterable[str]) -> set[str]:
    """Return those JSON keys that spell an excluded column in another way, repeat it (`ssn#2`) or lie inside it."""
    excluded = [column for column in profile.source_columns if column.get("exclude")]
    forms = {_key_form(spelling) for column in excluded for spelling in column.spellings}
    if not forms:
        return set()
    found = set()
    for name in names:
        ends = [position for position, character in enumerate(name) if character in ".#"]
        if any(_key_form(name[:end]) in forms for end in [*ends, len(name)]):
            found.add(name)
    return found


def _unclaimed_columns(headers: Sequence[Header], all_claims: list[dict[str, str]]) -> dict[str, Placement]:
    """Return the columns that the profile does not name. Those of several sources are joined if named alike."""
    extra: dict[str, list[str | None]] = {}
    first_spellings: dict[str, str] = {}
    for source, (header, claims) in enumerate(zip(headers, all_claims, strict=True)):
        claimed = set(claims.values())
        unclaimed = [name for name in header.names if name not in claimed]
        # An exact namesake goes first, so that a loose one cannot take its place.
        for name in sorted(unclaimed, key=lambda name: name not in extra):
            column = name if name in extra else first_spellings.setdefault(loosely(name), name)
            is_taken = column in extra and extra[column][source] is not None
            if is_taken:
                column = name
            if column not in extra:
                extra[column] = [None] * len(headers)
            extra[column][source] = name
    return {name: tuple(placement) for name, placement in extra.items()}


def _missing_columns(columns: Sequence[Column], header: Header, claims: dict[str, str]) -> list[Missing]:
    unfound = [column for column in columns if column.name not in claims]
    if not header.names or not unfound:
        return []
    claimed = set(claims.values())
    free_names = [name for name in header.names if name not in claimed]
    missing = []
    for column in unfound:
        if column.get("may_be_absent"):
            continue
        renamed_to = nearest(column.name, free_names, _LOOKS_RENAMED)
        if not renamed_to and len(free_names) == len(unfound) == 1:
            renamed_to = free_names[0]
        missing.append(
            Missing(column.name, header.source, renamed_to, nearest(column.name, free_names or header.names))
        )
    return missing


def layout_of(header: Header, layouts: Sequence[SourceLayout]) -> SourceLayout:
    """Return the one layout that fits a source's headers. Raises if there is none, or several."""
    misfits = {layout.name: _misfit(layout, header) for layout in layouts}
    fitting = [layout for layout in layouts if misfits[layout.name] is None]
    if len(fitting) == 1:
        return fitting[0]
    source = printable(header.source)
    if fitting:
        raise RowsiftError(
            f"{source} fits several layouts: {_quoted_list(layout.name for layout in fitting)}",
            "Tell them apart by a header in has or in lacks.",
        )
    reasons = "; ".join(f"{printable(name)} {misfit}" for name, misfit in misfits.items())
    raise RowsiftError(
        f"{source} fits no layout ({reasons}). Its headers are {_quoted_list(header.names)}",
        "Add a layout for it, or correct has.",
    )


def _misfit(layout: SourceLayout, header: Header) -> str | None:
    """Say why a layout does not fit a source, or return None if it does."""
    present = {loosely(name) for name in header.names}
    missing = [name for name in layout.has if loosely(name) not in present]
    if missing:
        return f"needs {_quoted_list(missing)}"
    unwanted = [name for name in layout.lacks if loosely(name) in present]
    if unwanted:
        return f"has no {_quoted_list(unwanted)}"
    return None
