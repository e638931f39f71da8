"""What is proposed for one column, and why. A note becomes a comment in the profile, so it quotes no cell."""

from collections.abc import Sequence
from textwrap import wrap

from msgspec import Struct

from rowsift.profile import Column, Profile
from rowsift.profile.model import LEFT_AS_TEXT, Question
from rowsift.settings import FrozenMap
from rowsift.structs import replace

_NOTE_WIDTH = 110


class Proposal(Struct, frozen=True):
    """A column's suggested rules. Each method gives a changed copy."""

    column: Column
    notes: tuple[str, ...] = ()
    """One about a single rule starts with its key and a colon."""
    question: Question | None = None
    deliberate: frozenset[str] = frozenset()
    """In a column that stays text for their sake, the values that are meant although they are odd."""

    def setting(self, note: str = "", **settings: object) -> "Proposal":
        """With these keys set, or removed where the value is None."""
        column = self.column
        for key, value in settings.items():
            if value is not None or key in column.settings:
                column = column.with_setting(key, value)
        notes = (*self.notes, note) if note else self.notes
        return replace(self, column=column, notes=notes)

    def warning(self, rule: str, value: object, note: str) -> "Proposal":
        """With a rule that only warns."""
        warned = self.setting(f"{rule}: {note}", **{rule: value})
        return replace(warned, column=with_on_fail_last(warned.column.with_outcome(rule, "warn")))

    def without(self, rule: str) -> "Proposal":
        """Without a rule and its note."""
        notes = tuple(note for note in self.notes if not note.startswith(f"{rule}: "))
        return replace(self, column=self.column.with_setting(rule, None), notes=notes)

    def with_warnings_of(self, other: "Proposal") -> "Proposal":
        rules = tuple(other.column.get("on_fail", ()))
        settings = {key: other.column.get(key) for key in ("decided_by", "contested", *rules, "on_fail")}
        notes = [note for note in other.notes if note.partition(": ")[0] in rules]
        column = replace(self.setting(**settings).column, unsaved=other.column.unsaved)
        return replace(self, column=column, notes=(*self.notes, *notes))

    def as_text(self, why: str) -> "Proposal":
        """With no type or rules, and a note that says why."""
        plain = Proposal(Column(self.column.name), (f"{LEFT_AS_TEXT}: {why}",))
        return plain.setting(may_be_absent=self.column.get("may_be_absent"))

    def asking(self, question: Question) -> "Proposal":
        """As text, until the question is answered."""
        unsettled = self.as_text(f"the values do not say how to read them. {question.text}")
        return replace(unsettled.setting(question.remedy), question=question)


def with_on_fail_last(column: Column) -> Column:
    """The column with `on_fail` after the rules that it names, where it reads best."""
    on_fail = column.settings.get("on_fail")
    if on_fail is None:
        return column
    return column.with_setting("on_fail", None).with_setting("on_fail", on_fail)


def profile_of(base: Profile, proposals: Sequence[Proposal]) -> Profile:
    """The base profile with these columns, notes and questions."""
    return replace(
        base,
        columns=tuple(proposal.column for proposal in proposals),
        notes=FrozenMap({proposal.column.name: _comment(proposal.notes) for proposal in proposals if proposal.notes}),
        questions=tuple(proposal.question for proposal in proposals if proposal.question),
    )


def _comment(notes: Sequence[str]) -> str:
    lines = (line for note in notes for line in wrap(note, _NOTE_WIDTH, subsequent_indent="  ", break_on_hyphens=False))
    return "\n".join(lines)
