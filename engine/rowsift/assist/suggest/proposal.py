"""What is proposed for one column, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import wrap

from rowsift.profile import Column, Profile
from rowsift.profile.model import LEFT_AS_TEXT, Question
from rowsift.settings import FrozenMap

_NOTE_WIDTH = 110
_CONTINUED = "  "


@dataclass(frozen=True)
class Proposal:
    column: Column
    notes: tuple[str, ...] = ()
    question: Question | None = None
    deliberate: frozenset[str] = frozenset()
    """In a column that stays text for their sake, the values that are meant although they are odd."""

    def setting(self, note: str = "", **settings: object) -> "Proposal":
        column = self.column
        for key, value in settings.items():
            column = column.with_setting(key, value)
        return replace(self, column=column, notes=(*self.notes, note) if note else self.notes)

    def warning(self, rule: str, value: object, note: str) -> "Proposal":
        warned = self.setting(f"{rule}: {note}", **{rule: value})
        column = warned.column.with_outcome(rule, "warn")
        # on_fail reads best after the rules that it names.
        on_fail = column.get("on_fail")
        return replace(warned, column=column.with_setting("on_fail", None).with_setting("on_fail", on_fail))

    def without(self, rule: str) -> "Proposal":
        notes = tuple(note for note in self.notes if not note.startswith(f"{rule}: "))
        return replace(self, column=self.column.with_setting(rule, None), notes=notes)

    def with_warnings_of(self, other: "Proposal") -> "Proposal":
        rules = tuple(other.column.get("on_fail", ()))
        kept = {key: other.column.get(key) for key in ("decided_by", "contested", *rules, "on_fail")}
        notes = [note for note in other.notes if note.partition(": ")[0] in rules]
        return replace(self.setting(**kept), notes=(*self.notes, *notes))

    def as_text(self, why: str) -> "Proposal":
        plain = Column(self.column.name).with_setting("may_be_absent", self.column.get("may_be_absent"))
        return Proposal(plain, (f"{LEFT_AS_TEXT}: {why}",))

    def asking(self, question: Question) -> "Proposal":
        unsettled = self.as_text(f"the values do not say how to read them. {question.text}")
        return replace(unsettled.setting(question.remedy), question=question)


def profile_of(base: Profile, proposals: Sequence[Proposal]) -> Profile:
    def lines(note: str) -> list[str]:
        return wrap(note, _NOTE_WIDTH, subsequent_indent=_CONTINUED, break_on_hyphens=False)

    notes = {one.column.name: "\n".join(line for note in one.notes for line in lines(note)) for one in proposals}
    return replace(
        base,
        columns=tuple(one.column for one in proposals),
        notes=FrozenMap({name: note for name, note in notes.items() if note}),
        questions=tuple(one.question for one in proposals if one.question),
    )
