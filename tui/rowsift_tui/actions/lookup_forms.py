"""A lookup as a line of the rule list, and as a form."""

from rowsift.assist.lookups import count_matched, names_for_brought, their_headers
from rowsift.errors import RowsiftError
from rowsift.profile import Lookup, Profile
from rowsift.profile.keys import LOOKUP_KEYS
from rowsift.profile.parsing import parse_lookup
from rowsift.session import Result
from rowsift.settings import VALUES
from rowsift.structs import replace
from rowsift.wording import counted, listed
from rowsift_tui.actions.rule_forms import RuleForm, RuleState
from rowsift_tui.dialogs.column_fields import one_column, several_columns
from rowsift_tui.dialogs.forms import Field, Values

_MATCHES = {"exact": "exactly", "loose": "ignoring case and spacing", "contains": "by a word that it contains"}
_OUTCOMES = {"reject": "reject the row", "warn": "warn", "drop": "drop the row", "off": "leave the cells empty"}


def _state_of(lookup: Lookup, result: Result) -> RuleState:
    words = f"{listed(list(lookup.on))} → {listed(list(lookup.bring))}"
    if lookup.off:
        return RuleState(words, "off")
    if lookup.on_fail == "off":
        return RuleState(words, "pass")
    problems = [problem for problem in result.problems if problem.cause.rule == f"lookups.{lookup.name}"]
    return RuleState(words, lookup.on_fail, sum(problem.count for problem in problems))


class LookupForm(RuleForm):
    toml_key = "lookups"
    help = "Bring columns from another table"

    def __init__(self, result: Result, lookup: Lookup) -> None:
        """The lookup is one of the profile's, or one that is proposed."""
        self._profile = result.document.profile
        self._lookup = lookup
        self._our_columns = [name for name in result.plan.positions if name not in lookup.bring]
        self.title = f"Look up in {lookup.name}"
        if lookup in self._profile.lookups:
            self.state = _state_of(lookup, result)
            self.can_be_switched = True

    def fields(self) -> list[Field]:
        lookup = self._lookup
        theirs = their_headers(self._profile, lookup.file)
        bring = Field("bring", "Bring", VALUES.shown(lookup.bring.values()), LOOKUP_KEYS["bring"].help)
        match = Field.for_setting(LOOKUP_KEYS["match"], lookup.match)
        on_fail = Field.for_setting(LOOKUP_KEYS["on_fail"], lookup.on_fail)
        return [
            several_columns(bring, theirs, start_at=next(iter(lookup.bring.values()), "")),
            *self._key_fields(theirs),
            replace(match, choices=_MATCHES),
            replace(on_fail, label="With no match", choices=_OUTCOMES),
        ]

    def _key_fields(self, their_columns: tuple[str, ...]) -> list[Field]:
        """Two fields for each pair of key columns. A second pair can be added to the first."""
        pairs = list(self._lookup.on.items())
        if len(pairs) == 1:
            pairs.append(("", ""))
        fields = []
        for number, (our_name, their_name) in enumerate(pairs):
            unset_label = "none" if number else ""
            help = "A further column that must match too" if number else "The column whose values are looked up"
            ours = Field(f"ours {number}", "And our column" if number else "Our column", our_name, help)
            theirs = Field(f"theirs {number}", "  is their", their_name, f"Where {self._lookup.file} has those values")
            fields.append(one_column(ours, self._our_columns, unset_label=unset_label))
            fields.append(one_column(theirs, their_columns, unset_label=unset_label))
        return fields

    def with_values(self, values: Values) -> Profile:
        lookup = self._lookup
        on = {}
        for number in range(max(len(lookup.on), 2)):
            ours = values[f"ours {number}"]
            theirs = values[f"theirs {number}"]
            if bool(ours) != bool(theirs) or ours in on:
                raise RowsiftError("A further key needs another column of each table", "Choose both, or neither.")
            if ours:
                on[ours] = theirs
        headers = VALUES.typed(values["bring"])
        # A column that has been renamed keeps its name.
        known_names = {header: name for name, header in lookup.bring.items()}
        new_names = names_for_brought(lookup.name, headers, self._our_columns)
        bring = {known_names.get(header, name): header for name, header in new_names.items()}
        table = {"file": lookup.file, "on": on, "bring": bring, "match": values["match"], "on_fail": values["on_fail"]}
        return self._with_in_its_place(parse_lookup(lookup.name, table))

    def _with_in_its_place(self, changed: Lookup | None) -> Profile:
        lookups = {lookup.name: lookup for lookup in self._profile.lookups} | {self._lookup.name: changed}
        profile = replace(self._profile, lookups=tuple(filter(None, lookups.values())))
        for name in self._lookup.bring:
            if changed is None or name not in changed.bring:
                profile = profile.without_column(name)
        return profile

    def outcome(self, before: Result, after: Result) -> str:
        name = self._lookup.name
        lookup = next(lookup for lookup in after.document.profile.lookups if lookup.name == name)
        if lookup.on_fail == "off":
            return "Rows with no match pass, and are not counted"
        matched = count_matched(after, name)
        # A row of totals or a broken line has nothing to look up.
        rows = sum(int((~block.block.is_broken).sum()) for block in after.blocks)
        share = f"{matched:,} of {counted(rows, 'row')} match ({100 * matched // max(rows, 1)}%)"
        return f"{share}. {super().outcome(before, after)}"

    def step_label(self, first_value: str) -> str:
        return f"Brought {first_value} from {self._lookup.file}" if first_value else self.title

    def without(self) -> Profile:
        return self._with_in_its_place(None)

    def switched(self) -> Profile:
        return self._with_in_its_place(replace(self._lookup, off=not self._lookup.off))
