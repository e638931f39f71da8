"""Writing down in a profile what its sources have shown, so that a replay does not guess afresh."""

from rowsift.assist.suggest.proposal import with_on_fail_last
from rowsift.profile import Column, Profile
from rowsift.structs import replace
from rowsift.values import TYPES
from rowsift.values.evidence import FormatEvidence
from rowsift.values.learning import RELEARNED_KEYS


def with_conventions(profile: Profile, evidence: FormatEvidence) -> Profile:
    """The profile with each column's scale, century, zone, day order and form of number, as they were just read.

    `evidence` is that of a whole evaluation under this profile. The keys that the user has set stay as they are.
    """
    return replace(profile, columns=tuple(_learned(column, evidence) for column in profile.columns))


def _learned(column: Column, evidence: FormatEvidence) -> Column:
    if "derive" in column.settings:
        return column
    learned = column
    for key, value in TYPES[column.type].learn(column.name, column, evidence).items():
        if key not in column.settings or (key in RELEARNED_KEYS and not column.is_off(key)):
            learned = learned.with_setting(key, value)
    return column if learned == column else with_on_fail_last(learned)
