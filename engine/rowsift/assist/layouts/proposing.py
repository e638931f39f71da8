"""A first guess at which columns of several sources belong together."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product
from pathlib import PurePath

import polars as pl
from msgspec import Struct

from rowsift.assist.layouts.model import READING_KEYS, Combination, Feed, SourceColumn, SourceGroup, Term, free_name
from rowsift.assist.suggest import Suggestion
from rowsift.assist.suggest.sample import gathered
from rowsift.blocks import Block
from rowsift.names import loosely, snake_case
from rowsift.pipeline.inputs import top_of
from rowsift.pipeline.plan import ColumnPlan, Plan
from rowsift.profile import Profile
from rowsift.session import Result
from rowsift.structs import replace
from rowsift.values.ledger_words import MONEY_IN, MONEY_OUT
from rowsift.wording import nearest

_SAMPLE_ROWS = 20_000
_VALUES_COMPARED = 500
_ALIKE_NAMES = 80
_ENOUGH_SHARED_VALUES = 0.3
_ONLY_A_ZERO = r"^[^1-9]*$"


class _Candidate(Struct, frozen=True):
    """A feed that has yet to be given its combined column."""

    name: str
    feed: Feed
    column: SourceColumn
    """The one that stands for it."""


def propose_combination(result: Result) -> Combination:
    """Match the sources' columns. What the profile has matched already stays so."""
    plan = result.plan
    sources_by_headers: dict[frozenset[str], list[int]] = {}
    for source, header in enumerate(plan.headers):
        if header.names:
            sources_by_headers.setdefault(frozenset(map(loosely, header.names)), []).append(source)

    combination = Combination((), ())
    for sources in sources_by_headers.values():
        name = free_name(_group_name(result, sources[0]), [group.name for group in combination.groups])
        group = SourceGroup(name, _source_columns(result, sources))
        combination = _with_group_matched(combination, group, _candidates(group, plan, sources[0]))
    left_out = [name for name in combination.names if plan.profile.column(name).get("exclude")]
    return replace(combination, left_out=frozenset(left_out))


def _group_name(result: Result, source: int) -> str:
    layout = result.plan.source_layouts[source]
    if layout:
        return layout
    info = result.inputs.sources[source].info
    is_one_workbook = len({other.info.path for other in result.inputs.sources}) == 1
    name = info.sheet if info.sheet and is_one_workbook else PurePath(info.path).name.partition(".")[0]
    return snake_case(name) if name else "source"


def _source_columns(result: Result, sources: Sequence[int]) -> dict[str, SourceColumn]:
    """Return the columns of one group, typed by the values of that group alone."""
    blocks: list[tuple[int, Block]] = []
    for number, source in enumerate(sources):
        its_blocks = (block.block for block in result.blocks if block.source == source)
        blocks += ((number, block) for block in top_of(its_blocks, _SAMPLE_ROWS))
    suggested = Suggestion(Profile(), blocks, warnings=False).profile
    questions = {question.column: question for question in suggested.questions}
    columns = {}
    for sampled in gathered(blocks).columns:
        column = SourceColumn(suggested.column(sampled.name), sampled.text, questions.get(sampled.name))
        columns[sampled.name] = _as_the_profile_reads_it(column, result.plan, sources)
    return columns


def _reader_of(header: str, plan: Plan, source: int) -> ColumnPlan | None:
    readers = (column for column in plan.columns_in(source) if column.is_read and column.header_in(source) == header)
    return next(readers, None)


def _as_the_profile_reads_it(column: SourceColumn, plan: Plan, sources: Sequence[int]) -> SourceColumn:
    """Keep an answer that was given for these sources. One shared with others may have been meant for those."""
    reader = _reader_of(column.header, plan, sources[0])
    if reader is None or replace(column, rules=reader.column, question=None).kind != column.kind:
        return column
    readers = {source for source, header in enumerate(reader.headers) if header is not None}
    settings = {key: reader.column.get(key) for key in READING_KEYS if reader.column.get(key) is not None}
    if not settings or not readers <= set(sources):
        return column
    is_answer = column.question is None or any(
        answer.keys() - {"type"} <= settings.keys() for _, answer in column.question.answers
    )
    return column.with_reading(settings) if is_answer else column


def _candidates(group: SourceGroup, plan: Plan, source: int) -> list[_Candidate]:
    """Return a group's feeds in the order of its columns, under the names that the profile has for them."""
    computed = [*_computed_by_the_profile(group, plan, source), *_debits_and_credits(group)]
    candidates: list[_Candidate] = []
    for header, column in group.columns.items():
        holder = next((other for other in computed if header in (term.header for term in other.feed.terms)), None)
        if holder is None:
            reader = _reader_of(header, plan, source)
            is_helper = reader is not None and reader.name == f"{group.name} {header}"
            name = reader.name if reader and not is_helper else header
            candidates.append(_Candidate(name, Feed((Term(header),)), column))
        elif holder not in candidates:
            candidates.append(holder)
    return candidates


def _computed_by_the_profile(group: SourceGroup, plan: Plan, source: int) -> Iterator[_Candidate]:
    """Return the feeds that an earlier combination wrote as formulas."""
    columns = {column.name: column for column in plan.columns_in(source)}
    for column in columns.values():
        names = {str(columns[name].header_in(source)): name for name in column.inputs if name in columns}
        if not 1 <= len(names) <= 2 or not names.keys() <= group.columns.keys():
            continue
        for headers, signs in product(permutations(names), product((False, True), repeat=len(names))):
            feed = Feed(tuple(map(Term, headers, signs)))
            if feed.formula(names) == column.column.get("derive"):
                yield _Candidate(column.name, feed, _fullest([group.columns[header] for header in headers]))


def _fullest(columns: Sequence[SourceColumn]) -> SourceColumn:
    return max(columns, key=lambda column: column.text.count())


def _debits_and_credits(group: SourceGroup) -> Iterator[_Candidate]:
    """Return money in less money out, where the headers say which is which and no row has both."""
    numbers = [column for column in group.columns.values() if column.kind == "number" or column.example is None]
    debits = [column for column in numbers if MONEY_OUT.search(column.header)]
    credits = [column for column in numbers if MONEY_IN.search(column.header) and column not in debits]
    if len(debits) != 1 or len(credits) != 1:
        return
    [debit] = debits
    [credit] = credits
    if (_has_amount(debit) & _has_amount(credit)).any():
        return
    amounts = debit.text.filter(_has_amount(debit))
    has_own_signs = 2 * int(amounts.str.contains("[-−(]").sum()) > len(amounts)
    feed = Feed((Term(credit.header), Term(debit.header, is_negated=not has_own_signs)))
    yield _Candidate("Amount", feed, _fullest([debit, credit]))


def _has_amount(column: SourceColumn) -> pl.Series:
    return ~column.text.str.contains(_ONLY_A_ZERO).fill_null(True)


def _with_group_matched(combination: Combination, group: SourceGroup, candidates: list[_Candidate]) -> Combination:
    """Add a group. Its feeds join the columns so far by name or values, else by kind, and else get their own."""
    matches = _matches_by_likeness(combination, candidates)
    unmatched = [candidate for candidate in candidates if candidate not in matches.values()]
    guesses = _matches_by_kind(combination, [name for name in combination.names if name not in matches], unmatched)

    feeds = {name: candidate.feed for name, candidate in matches.items()}
    feeds |= {name: replace(candidate.feed, is_guess=True) for name, candidate in guesses.items()}
    names = list(combination.names)
    for candidate in unmatched:
        if candidate not in guesses.values():
            names.append(free_name(candidate.name, names))
            feeds[names[-1]] = candidate.feed
    return Combination(tuple(names), (*combination.groups, replace(group, feeds=feeds)))


def _matches_by_likeness(combination: Combination, candidates: Sequence[_Candidate]) -> dict[str, _Candidate]:
    """Pair columns with candidates, the most alike first."""
    pairs = product(combination.names, candidates)
    scored = [(_likeness(combination, name, candidate), name, candidate) for name, candidate in pairs]
    matches: dict[str, _Candidate] = {}
    for likeness, name, candidate in sorted(scored, key=lambda entry: -entry[0]):
        if likeness and name not in matches and candidate not in matches.values():
            matches[name] = candidate
    return matches


def _matches_by_kind(
    combination: Combination, names: Sequence[str], candidates: Sequence[_Candidate]
) -> dict[str, _Candidate]:
    """Pair the dates, the numbers and so on in their order, where both sides have as many left."""
    matches: dict[str, _Candidate] = {}
    for kind in dict.fromkeys(candidate.column.kind for candidate in candidates):
        its_names = [name for name in names if _kind_of(combination, name) == kind]
        its_candidates = [candidate for candidate in candidates if candidate.column.kind == kind]
        if len(its_names) == len(its_candidates):
            matches.update(zip(its_names, its_candidates, strict=True))
    return matches


def _kind_of(combination: Combination, name: str) -> str:
    return _fullest(list(combination.columns_of(name))).kind


def _likeness(combination: Combination, name: str, candidate: _Candidate) -> float:
    """Return 3 for the same name, up to 2 for a like name and shared values, and 0 where nothing speaks for a match."""
    members = list(combination.columns_of(name))
    known_names = [loosely(known) for known in (name, *(member.header for member in members))]
    its_name = loosely(candidate.name)
    if its_name == known_names[0]:
        return 3
    if _kind_of(combination, name) != candidate.column.kind:
        return 0
    is_part = any(its_name in known or known in its_name for known in known_names if min(len(known), len(its_name)) > 3)
    is_named_alike = is_part or nearest(its_name, known_names, _ALIKE_NAMES) is not None
    shared = max(_share_of_values_in_both(member, candidate.column) for member in members)
    # Small numbers and recent dates are alike everywhere.
    shares_values = shared >= _ENOUGH_SHARED_VALUES and candidate.column.kind not in ("number", "date")
    return is_named_alike + shared if is_named_alike or shares_values else 0


def _share_of_values_in_both(first: SourceColumn, second: SourceColumn) -> float:
    ours = _first_values(first)
    theirs = _first_values(second)
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def _first_values(column: SourceColumn) -> set[str]:
    return set(column.text.head(_VALUES_COMPARED).drop_nulls().str.to_lowercase())
