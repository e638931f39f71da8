"""Proposing a lookup: which columns to match, and how, by the values that the two tables share."""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path

import polars as pl
from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.files import explaining_write_errors, write_atomically
from rowsift.names import distinct_names, loosely, snake_case
from rowsift.pipeline.lookup_files import read_lookup_table
from rowsift.profile import Lookup, Profile
from rowsift.profile.store import lookup_path
from rowsift.rules.tidying import folded
from rowsift.session import Result
from rowsift.settings import FrozenMap
from rowsift.sources import open_sources
from rowsift.sources.together import first_names
from rowsift.wording import printable

_SAMPLE_ROWS = 2_000
_MOST_COLUMNS = 60
_MOST_BROUGHT = 8
_MOST_KEYWORDS = 5_000
# A plainer kind of match wins unless a looser one finds clearly more.
_WEIGHTS = {"exact": 1.0, "loose": 0.99, "contains": 0.6}
_KEYWORD = r"\p{L}{3}"


class _Values(Struct, frozen=True, eq=False, dict=True):
    """The filled cells of a column."""

    name: str
    text: pl.Series

    @cached_property
    def folded(self) -> pl.Series:
        return folded(self.text)

    @cached_property
    def distinct(self) -> int:
        return self.text.n_unique()

    @cached_property
    def keywords(self) -> list[str]:
        """Its values in lower case, if it could be a list of words to look for."""
        if len(self.text) > _MOST_KEYWORDS or not _share(self.text.str.contains(_KEYWORD)) > 0.5:
            return []
        return self.text.str.to_lowercase().to_list()


class _Pairing(Struct, frozen=True):
    """One of our columns, one of theirs, and the values of ours that a kind of match finds there."""

    ours: _Values
    theirs: _Values
    match: str
    found: pl.Series

    @property
    def score(self) -> float:
        """A key finds most rows, and is unique in their table. Quantities of 1 to 5 are found among any ids, so it
        also counts how much of their table is used, and whether the names agree."""
        share_found = len(self.found) / len(self.ours.text)
        uniqueness = self.theirs.distinct / len(self.theirs.text)
        share_used = min(self.found.n_unique() / self.theirs.distinct, 1)
        support = 1 + share_used + _are_named_alike(self.ours.name, self.theirs.name)
        return _WEIGHTS[self.match] * share_found * uniqueness * support


def _share(mask: pl.Series) -> float:
    return int(mask.sum()) / max(len(mask), 1)


def _are_named_alike(ours: str, theirs: str) -> bool:
    return loosely(ours) in loosely(theirs) or loosely(theirs) in loosely(ours)


def their_headers(profile: Profile, file: str) -> tuple[str, ...]:
    """Return the column names of a lookup file."""
    return first_names(open_sources([str(lookup_path(profile, file).resolve())], {})[0])


def propose_lookup(result: Result, file: str) -> Lookup:
    """Return the likeliest lookup in a file that lies in or below the profile's folder."""
    profile = result.document.profile
    headers = their_headers(profile, file)[:_MOST_COLUMNS]
    if not headers or not result.columns:
        raise RowsiftError(f"There are no columns to match with {printable(file)}", "Choose another file.")
    name = distinct_names([*(lookup.name for lookup in profile.lookups), snake_case(Path(file).stem)])[-1]
    every_column = FrozenMap({header: header for header in headers})
    table = read_lookup_table(profile, Lookup(name, file, every_column), None)

    theirs = [_Values(header, cells.drop_nulls()) for header, cells in table.columns.items() if cells.count()]
    best = max(_pairings(_our_values(result), theirs), key=lambda pairing: pairing.score, default=None)
    our_key = best.ours.name if best else result.columns[0].name
    their_key = best.theirs.name if best else headers[0]
    match = best.match if best else "exact"

    others = [header for header in headers if header != their_key][:_MOST_BROUGHT]
    bring = names_for_brought(name, others, result.plan.positions)
    return Lookup(name, file, FrozenMap({our_key: their_key}), FrozenMap(bring), match, usual_outcome(match))


def usual_outcome(match: str) -> str:
    """Return what happens to an unmatched row until the user says. No list of keywords covers every row."""
    return "warn" if match == "contains" else "reject"


def names_for_brought(lookup_name: str, headers: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """Return our name = theirs. A name that we have already gets the lookup's name before it."""
    loose_taken = set(map(loosely, taken))
    names = [f"{lookup_name} {header}" if loosely(header) in loose_taken else header for header in headers]
    return dict(zip(distinct_names([*taken, *names])[len(taken) :], headers, strict=True))


def _our_values(result: Result) -> list[_Values]:
    columns = []
    for position, column in enumerate(result.columns[:_MOST_COLUMNS]):
        text = pl.concat([block.columns[position].text.alias("") for block in result.blocks])
        sample = text.gather_every(max(len(text) // _SAMPLE_ROWS, 1)).drop_nulls()
        if len(sample):
            columns.append(_Values(column.name, sample))
    return columns


def _pairings(our_columns: Sequence[_Values], their_columns: Sequence[_Values]) -> Iterator[_Pairing]:
    """Return every pairing that finds something."""
    if not our_columns:
        return
    all_of_ours = pl.concat([column.folded for column in our_columns]).unique().implode()
    for theirs in their_columns:
        # Their table may be long, so it is gone through once for all of our columns.
        shared = theirs.text.filter(theirs.folded.is_in(all_of_ours)).unique()
        for ours in our_columns:
            masks = {}
            if len(shared):
                masks["exact"] = ours.text.is_in(shared.implode())
                masks["loose"] = ours.folded.is_in(folded(shared).implode())
            if theirs.keywords:
                masks["contains"] = ours.text.str.to_lowercase().str.contains_any(theirs.keywords)
            for match, mask in masks.items():
                if mask.any():
                    yield _Pairing(ours, theirs, match, ours.text.filter(mask))


def count_matched(result: Result, lookup_name: str) -> int:
    """Return how many rows found their match in a lookup whose failures are reported."""
    our_columns = next(plan.our_columns for plan in result.plan.lookups if plan.lookup.name == lookup_name)
    positions = [result.plan.positions[name] for name in our_columns]
    matched = 0
    for block in result.blocks:
        is_matched = ~block.block.is_broken
        for position in positions:
            is_matched &= block.columns[position].cells.values.is_not_null()
        for finding in block.findings:
            if finding.cause.rule == f"lookups.{lookup_name}":
                is_matched &= ~finding.mask
        matched += int(is_matched.sum())
    return matched


def profile_folder_of(profile: Profile) -> Path:
    """Return the folder in which a profile's lookup files are found. For an unsaved one, that is the current folder."""
    return (profile.path.parent if profile.path else Path()).resolve()


def name_in_profile(profile: Profile, path: Path) -> str | None:
    """Return how the profile would name a file, or None if a profile may not open it where it is."""
    try:
        name = path.resolve().relative_to(profile_folder_of(profile)).as_posix()
        lookup_path(profile, name)
    except (ValueError, RowsiftError):
        return None
    return name


def place_for_copy(profile: Profile, original: Path) -> Path:
    """Return a path beside the profile that is free, or that holds the same bytes already."""
    name = original.name.lstrip(".")
    stem, dot, suffixes = name.partition(".")
    numbered = (f"{stem}_{number}{dot}{suffixes}" for number in count(2))
    place = profile_folder_of(profile) / name
    with explaining_write_errors(place):
        while os.path.lexists(place) and not _is_copy_of(original, place):
            place = place.with_name(next(numbered))
    return place


def _is_copy_of(original: Path, path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.read_bytes() == original.read_bytes()


def copy_lookup_file(original: Path, place: Path) -> None:
    """Copy a file. One that others may not read stays so."""
    with explaining_write_errors(place):
        is_private = not original.stat().st_mode & stat.S_IROTH
        write_atomically(place, original.read_bytes(), private=is_private)
