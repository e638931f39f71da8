"""The order in which roles can come, and the best sequence of roles for a passage.

A source is some titles and then one or more tables, each with a header, records and perhaps notes. Every sequence that
the grammar allows scores the evidence for each row's role plus the cost of each step. The best one is found with the
Viterbi algorithm. Running it from both ends also gives, for each row, the best sequence in which that row has another
role: its runner-up.
"""

import math
from collections.abc import Iterable, Sequence

from rowsift.layout.evidence import ROLES
from rowsift.layout.features import Passage, RowFeatures
from rowsift.layout.model import Role, Score, Verdict

Points = dict[Role, float]

# What it costs for a row to have a role, by the role of the row before. A step that is not listed cannot be taken.
_STEPS: dict[Role, Points] = {
    Role.TITLE: {Role.TITLE: 0, Role.GROUPS: -6, Role.HEADER: 0, Role.RECORD: -3},
    Role.GROUPS: {Role.GROUPS: -6, Role.HEADER: 0},
    Role.HEADER: {Role.UNITS: -5, Role.ATTRIBUTE: -5, Role.RECORD: 0},
    Role.UNITS: {Role.UNITS: -5, Role.RECORD: 0},
    Role.ATTRIBUTE: {Role.ATTRIBUTE: 0, Role.RECORD: 0},
    Role.RECORD: {Role.RECORD: 0, Role.NOTE: -2, Role.GROUPS: -14, Role.HEADER: -8},
    Role.NOTE: {Role.NOTE: 0, Role.GROUPS: -10, Role.HEADER: -4},
}
_ENDINGS: Points = {Role.RECORD: 0, Role.NOTE: 0, Role.HEADER: 0}
_HEAD_ROLES = (Role.GROUPS, Role.HEADER, Role.UNITS)
_NEVER = -math.inf


def best_roles(passage: Passage) -> list[Verdict]:
    """The role of each row in the best sequence."""
    scores = [_scores(features) for features in passage.features]
    role = Role.TITLE if passage.table is None else Role.RECORD
    up_to = _best_up_to(scores, role)
    after = _best_after(scores)

    verdicts = []
    for own, before, rest in zip(scores, up_to, after, strict=True):
        # Following the steps from the row before keeps the sequence whole where two of them tie.
        steps = _STEPS[role]
        onwards = {option: steps[option] + own[option].points + rest[option] for option in steps if option in own}
        # A tie goes to the record, except under the header, where it makes the line a doubtful one.
        role = max(onwards, key=lambda option: (onwards[option], option is Role.UNITS, option is Role.RECORD))
        totals = {option: before[option] + rest[option] for option in own}
        verdicts.append(_verdict(role, own[role], totals))
    return verdicts


def _scores(features: RowFeatures) -> dict[Role, Score]:
    """The score of each role that the row could have."""
    roles = [Role.RECORD]
    if features.passage.table is None:
        roles.append(Role.TITLE)
        if features.series_start is not None:
            roles.append(Role.ATTRIBUTE)
    if features.may_head_a_table:
        roles += _HEAD_ROLES
    if features.row.size < features.passage.usual_size or features.may_head_a_table or features.passage.table:
        roles.append(Role.NOTE)
    scores = {role: ROLES.score(role, features) for role in roles}
    # Or else any row would do as a header, just so that records could follow lines that look like notes.
    if Role.HEADER in scores and not scores[Role.HEADER].reasons and len(features.above) > 1:
        del scores[Role.HEADER]
    return scores


def _best_up_to(scores: Sequence[dict[Role, Score]], start: Role) -> list[Points]:
    """For each row and role, the most points that the rows up to and including it can have."""
    best: list[Points] = []
    previous: Points = {start: 0}
    for own in scores:
        previous = {
            role: score.points + _most(points + _STEPS[before].get(role, _NEVER) for before, points in previous.items())
            for role, score in own.items()
        }
        best.append(previous)
    return best


def _best_after(scores: Sequence[dict[Role, Score]]) -> list[Points]:
    """For each row and role, the most points that the rows after it can add."""
    best: list[Points] = [{role: _ENDINGS.get(role, _NEVER) for role in scores[-1]}]
    for index in reversed(range(len(scores) - 1)):
        onwards = {role: score.points + best[-1][role] for role, score in scores[index + 1].items()}
        best.append(
            {
                role: _most(cost + onwards.get(following, _NEVER) for following, cost in _STEPS[role].items())
                for role in scores[index]
            }
        )
    return best[::-1]


def _most(points: Iterable[float]) -> float:
    return max(points, default=_NEVER)


def _verdict(role: Role, score: Score, totals: Points) -> Verdict:
    """What matters most is whether a row is a record, so that is the runner-up of every other role."""
    rivals = [option for option in totals if option is not role] if role is Role.RECORD else [Role.RECORD]
    runner_up = max(rivals, key=lambda option: totals[option], default=None)
    if runner_up is None or totals[runner_up] == _NEVER:
        return Verdict(role, score.reasons)
    return Verdict(role, score.reasons, runner_up, totals[role] - totals[runner_up])
