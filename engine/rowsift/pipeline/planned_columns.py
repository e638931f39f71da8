"""Which columns a plan has, where each is read from, and in what order they come, in every layout."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.names import loosely
from rowsift.pipeline.headers import (
    Drift,
    Header,
    MatchedHeaders,
    Placement,
    excluded_keys,
    first_place,
    match_headers,
    stand_ins,
)
from rowsift.pipeline.plan import ColumnPlan, resolve_name
from rowsift.profile import Column, Profile
from rowsift.profile.parsing import error_context
from rowsift.settings import FrozenMap
from rowsift.structs import replace
from rowsift.wording import quoted

# In the sources of a layout that lacks a column, these keys still give it the type that it has in the others.
_TYPE_KEYS = ("type", "scale", "timezone")


class PlannedColumns(Struct, frozen=True):
    """The columns before their rules are looked at."""

    by_layout: dict[str | None, list[ColumnPlan]]
    """The same names in the same order for each layout. With no layouts, the one key is None."""
    as_read: tuple[tuple[str, Placement], ...]
    drift: Drift

    @property
    def names(self) -> list[str]:
        return [column.name for column in next(iter(self.by_layout.values()))]


def plan_columns(profile: Profile, headers: Sequence[Header], source_layouts: tuple[str | None, ...]) -> PlannedColumns:
    """Find the profile's columns in the sources. `source_layouts` names each source's layout."""
    profiles: dict[str | None, Profile] = {None: profile}
    if profile.layouts:
        profiles = {layout.name: profile.in_layout(layout) for layout in profile.layouts}
    by_layout = {}
    matches = []
    for layout, its_profile in profiles.items():
        matched = _match_layout(its_profile, layout, headers, source_layouts)
        by_layout[layout] = _placed_columns(its_profile, matched, headers)
        matches.append(matched)
    drift = _merged_drift([matched.drift for matched in matches])
    return PlannedColumns(_aligned(by_layout, profile), _merged_as_read(matches), drift)


# The columns of one layout


def _match_layout(
    profile: Profile, layout: str | None, headers: Sequence[Header], source_layouts: Sequence[str | None]
) -> MatchedHeaders:
    """Match one layout's columns with the headers of its own sources, as if the others had none."""
    own_headers = [
        header if its_layout == layout else replace(header, names=())
        for header, its_layout in zip(headers, source_layouts, strict=True)
    ]
    return match_headers(profile, own_headers)


def _placed_columns(profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]) -> list[ColumnPlan]:
    """Return the columns in the profile's order if it names every one that is kept, and else in the source's."""
    columns = _named_columns(profile, matched, headers) + _extra_columns(profile, matched, headers)
    if matched.extra and profile.extra_columns != "drop":
        columns.sort(key=lambda column: first_place(column.headers, headers))
    columns = [column for whole in columns for column in (whole, *_split_parts(whole, profile))]
    seen = set()
    for column in columns:
        if column.name in seen:
            raise RowsiftError(
                f"two columns would be called {quoted(column.name)}",
                "Give the computed one another name, or rename the source's own with from.",
            )
        seen.add(column.name)
    return columns


def _named_columns(profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]) -> list[ColumnPlan]:
    """Return the profile's own columns. Those that lookups bring come after the last one that is read."""
    other_keys = _other_keys(profile, matched, headers)
    columns = []
    after_last_read = 0
    for column in profile.columns:
        is_kept = not column.get("exclude")
        if column.name in matched.named:
            columns.append(
                ColumnPlan(column, matched.named[column.name], other_keys.get(column.name, ()), kept=is_kept)
            )
            after_last_read = len(columns)
        elif "derive" in column.settings:
            columns.append(ColumnPlan(column, kept=is_kept and not column.is_off("derive")))
    columns[after_last_read:after_last_read] = _brought_columns(profile)
    return columns


def _brought_columns(profile: Profile) -> Iterator[ColumnPlan]:
    """Those of a lookup that is switched off are left out, but expressions still find them, empty."""
    for lookup in profile.lookups:
        for column in map(profile.column, lookup.bring):
            if lookup.off:
                yield ColumnPlan(_with_only_its_type(column), kept=False)
            else:
                yield ColumnPlan(column, kept=not column.get("exclude"))


def _with_only_its_type(column: Column) -> Column:
    settings = {key: value for key, value in column.settings.items() if key in _TYPE_KEYS}
    return Column(column.name, FrozenMap(settings))


def _other_keys(
    profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]
) -> dict[str, tuple[tuple[str, ...], ...]]:
    """Return, for each column that is read, the keys of each source that stand in for its header."""
    # Each column looks through these, and JSON can have thousands of other keys.
    spellings = {loosely(spelling) for column in profile.columns for spelling in column.spellings}
    lookalikes = [placement for name, placement in matched.extra.items() if loosely(name) in spellings]
    if not lookalikes:
        return {}
    free_names = [list(filter(None, names)) for names in zip(*lookalikes, strict=True)]
    return {
        column.name: tuple(stand_ins(column, header, free) for header, free in zip(headers, free_names, strict=True))
        for column in profile.source_columns
    }


def _extra_columns(profile: Profile, matched: MatchedHeaders, headers: Sequence[Header]) -> list[ColumnPlan]:
    keeps_extra = profile.extra_columns != "drop"
    hidden = excluded_keys(profile, matched.extra) if any(header.is_keyed for header in headers) else set()
    return [
        ColumnPlan(Column(name), placement, kept=keeps_extra and name not in hidden, is_named=False)
        for name, placement in matched.extra.items()
    ]


def _split_parts(whole: ColumnPlan, profile: Profile) -> Iterator[ColumnPlan]:
    for number, name in enumerate(whole.column.get("split_into", ())):
        if not whole.headers:
            raise RowsiftError(
                f"columns.{whole.name}: a derived column cannot be split", "Derive the parts with split_part."
            )
        part = profile.column(name)
        yield ColumnPlan(part, whole.headers, whole.stand_ins, (whole.column, number), kept=not part.get("exclude"))


# Joining the layouts


def _aligned(by_layout: dict[str | None, list[ColumnPlan]], profile: Profile) -> dict[str | None, list[ColumnPlan]]:
    """Give every layout the same columns in the same order. A column is empty in the layouts that lack it."""
    variants: dict[str, list[ColumnPlan]] = {}
    for columns in by_layout.values():
        for column in columns:
            variants.setdefault(column.name, []).append(column)
    with error_context("order"):
        first_names = [resolve_name(name, list(variants)) for name in profile.order]
    names = list(dict.fromkeys([*first_names, *variants]))
    if len(by_layout) == 1:
        return {layout: [variants[name][0] for name in names] for layout in by_layout}

    aligned: dict[str | None, list[ColumnPlan]] = {layout: [] for layout in by_layout}
    own_columns = {layout: {column.name: column for column in columns} for layout, columns in by_layout.items()}
    for name in names:
        is_kept = all(variant.kept for variant in variants[name])
        model = variants[name][0]
        stand_in = ColumnPlan(_with_only_its_type(model.column), is_named=model.is_named)
        for layout, columns in aligned.items():
            columns.append(replace(own_columns[layout].get(name, stand_in), kept=is_kept))
        _check_one_type([columns[-1].column for columns in aligned.values()])
    return aligned


def _check_one_type(variants: list[Column]) -> None:
    """Raise unless a column comes out in the same type from every layout."""
    types = {column.get("type") or column.get("derive") or "text" for column in variants}
    scales = {column.get("scale") for column in variants}
    if len(types) > 1 or len(scales) > 1:
        raise RowsiftError(
            f"the layouts do not give {quoted(variants[0].name)} one type",
            "Set its type, and any scale, under [columns], where they hold for every layout.",
        )


def _merged_placement(placements: Iterable[Placement]) -> Placement:
    """Join placements of which each covers other sources."""
    present = [placement for placement in placements if placement]
    return tuple(next((name for name in names if name is not None), None) for names in zip(*present, strict=True))


def merged_columns(by_layout: list[tuple[ColumnPlan, ...]]) -> tuple[ColumnPlan, ...]:
    """Return one plan that stands for each column: that of a layout which reads it, if there is one."""
    if len(by_layout) == 1:
        return by_layout[0]
    merged = []
    for variants in zip(*by_layout, strict=True):
        model = max(variants, key=lambda variant: (variant.is_read, variant.is_computed))
        merged.append(replace(model, headers=_merged_placement(variant.headers for variant in variants)))
    return tuple(merged)


def _merged_as_read(matches: list[MatchedHeaders]) -> tuple[tuple[str, Placement], ...]:
    placements: dict[str, list[Placement]] = {}
    for match in matches:
        for name, placement in match.as_read:
            placements.setdefault(name, []).append(placement)
    return tuple(
        (name, group[0] if len(group) == 1 else _merged_placement(group)) for name, group in placements.items()
    )


def _merged_drift(drifts: list[Drift]) -> Drift:
    missing = tuple(missing for drift in drifts for missing in drift.missing)
    new = tuple(dict.fromkeys(name for drift in drifts for name in drift.new))
    return Drift(missing, new, drifts[0].new_is_fatal)
