"""Combining sources whose columns differ."""

import os
from collections.abc import Iterable, Sequence

from textual import events
from textual.widget import Widget

from rowsift.assist.layouts import (
    Combination,
    Feed,
    SourceColumn,
    SourceGroup,
    Term,
    combined_profile,
    propose_combination,
    with_room_for,
)
from rowsift.assist.table_offers import MatchingOffer
from rowsift.errors import RowsiftError
from rowsift.files import same_file
from rowsift.profile import Profile
from rowsift.rules import RULES
from rowsift.structs import replace
from rowsift.wording import counted, listed, quoted
from rowsift_tui.actions.fixes import resolve
from rowsift_tui.actions.opening import folder_of
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import MovingDialog, Position, key
from rowsift_tui.dialogs.column_fields import one_column
from rowsift_tui.dialogs.files import FilePicker
from rowsift_tui.dialogs.forms import Field, FormDialog, Values, prompt
from rowsift_tui.dialogs.lists import Choice, choose
from rowsift_tui.state.workbench import Workbench
from rowsift_widgets.lines import Lines
from rowsift_widgets.menus import Menu
from rowsift_widgets.moves import Move
from rowsift_widgets.text import Line, Span, fit

_NAME_WIDTH = 16
_NARROWEST_SOURCE = 18
_WIDEST_SOURCE = 40
_MARGINS = 7
_READING_KEYS = {"date": "day_first", "number": "decimal_mark"}
"""The one thing to choose about how a source spells a kind of value."""
_READING_WORDS = {
    "day_first": {"true": "day first", "false": "month first"},
    "decimal_mark": {".": "decimal point", ",": "decimal comma"},
}


@command(
    "Add a file to those that are open",
    help="Its rows go below these, and its columns can be matched with these",
    also="append, append queries, combine files, stack, union, concatenate files, consolidate, add source",
    group=Group.FILES,
)
async def add_source(controller: Controller) -> None:
    workbench = controller.workbench
    if "-" in workbench.sources:
        raise RowsiftError("Standard input cannot be read a second time", "Save it to a file, and open that.")
    chosen = await FilePicker(controller, "Add which file?", folder=folder_of(workbench.sources[-1])).ask()
    if chosen is None:
        return
    target = os.path.expanduser(chosen.target)  # noqa: PTH111
    if any(same_file(target, file) for file in workbench.source_files):
        raise RowsiftError(f"{quoted(target)} is open already", "Its rows would count twice.")

    if workbench.has_suggested_profile:
        profile = Profile(read=workbench.profile.read)
    else:
        profile = await controller.work(lambda: with_room_for(workbench.profile, target))
    start = replace(
        workbench.start,
        document=replace(workbench.document, profile=profile),
        suggest=workbench.has_suggested_profile,
        profile_on_disk=workbench.profile_on_disk,
        edits_path=workbench.edits_path,
        has_earlier_work=not workbench.is_untouched,
    )
    combined = Workbench([*workbench.sources, target], start)
    combined.edits_on_disk = workbench.edits_on_disk
    # The work goes on, and is autosaved with the new list of sources.
    workbench.discard_work()
    controller.switch_to(combined)


@command(
    "Match the sources' columns",
    help="Side by side, each with its own day order, decimal mark and signs",
    also="combine columns of files, layouts, map columns, align columns, one ledger, debit and credit",
    group=Group.FILES,
)
async def match_columns(controller: Controller) -> bool:
    result = controller.panes.result
    combination = await controller.work(lambda: propose_combination(result))
    if not combination.names:
        raise RowsiftError("There are no columns to match", "o opens another file.")
    chosen = await MatchingDialog(controller, combination).ask()
    if chosen is None:
        await controller.update_view()
        return False
    label = f"Matched the columns of {counted(len(result.inputs.sources), 'source')}"
    return await controller.change(label, lambda _: combined_profile(chosen, result.plan))


@resolve.register
async def _offer_matching(offer: MatchingOffer, controller: Controller) -> bool:
    return bool(await match_columns.function(controller))


class MatchingDialog(MovingDialog[Combination]):
    """A line for each combined column, and across it what each group of sources puts there."""

    keys_heading = "Matching the sources' columns"

    def __init__(self, controller: Controller, combination: Combination) -> None:
        super().__init__(controller, "Match the sources' columns", Position.BAND)
        self.add_class("list")
        self.hint_words = {"accept": "apply", "cancel": "cancel"}
        self.status.styles.height = 2
        self._plan = controller.panes.result.plan
        self._combination = combination
        self._group_position = 0
        self._heading = Lines(wrap=False)
        self._effect = ""
        self.menu = Menu()

    def compose_body(self) -> Iterable[Widget]:
        yield self._heading
        yield self.menu

    @property
    def _name_at_cursor(self) -> str:
        return self._combination.names[self.menu.cursor]

    @property
    def _group(self) -> SourceGroup:
        return self._combination.groups[self._group_position]

    # Drawing

    @property
    def _source_width(self) -> int:
        room = self.app.size.width - _MARGINS - _NAME_WIDTH
        return min(max(room // len(self._combination.groups), _NARROWEST_SOURCE), _WIDEST_SOURCE)

    @property
    def _groups_in_sight(self) -> range:
        most = max((self.app.size.width - _MARGINS - _NAME_WIDTH) // self._source_width, 1)
        first = max(self._group_position - most + 1, 0)
        return range(first, min(first + most, len(self._combination.groups)))

    def _draw(self) -> None:
        combination = self._combination
        cursor = min(self.menu.cursor, len(combination.names) - 1)
        titles = [fit(combination.groups[position].name, self._source_width) for position in self._groups_in_sight]
        self._heading.show([[(fit("  goes into", _NAME_WIDTH + 2), "muted"), ("".join(titles), "accent")]])
        lines = [self._line(name, has_cursor=row == cursor) for row, name in enumerate(combination.names)]
        self.menu.show(lines, cursor)
        self.show_status([(_about(self._group, self._name_at_cursor), "muted")], [(self._effect, "strong")])

    def _line(self, name: str, *, has_cursor: bool) -> Line:
        is_left_out = name in self._combination.left_out
        title = f"✗ {name}" if is_left_out else name
        line = [(fit(title, _NAME_WIDTH - 1) + " ", "struck" if is_left_out else "strong")]
        for position in self._groups_in_sight:
            text, tone = _cell(self._combination.groups[position], name)
            if has_cursor and position == self._group_position:
                tone = "cursor"
            line += [(fit(text, self._source_width - 1), tone), (" ", "")]
        return line

    async def _preview(self, combination: Combination) -> str:
        readable = combination.with_questions_left_as_text()
        profile = await self.controller.work(lambda: combined_profile(readable, self._plan))
        counts = (await self.controller.preview(profile)).counts
        effect = f"{counts.clean:,} clean + {counts.rejected:,} rejected"
        for name in combination.names:
            currencies = {column.rules.get("currency") for column in combination.columns_of(name)} - {None}
            if len(currencies) > 1:
                effect += f". {name} mixes {listed(sorted(currencies))}"
        questions = len(combination.open_questions())
        return f"{effect}. Enter asks how to read the {counted(questions, 'column')} marked ?" if questions else effect

    async def _show_effect(self) -> None:
        self._effect = await self._preview(self._combination)
        self._draw()

    async def start(self) -> None:
        self._take(self._combination)

    def _take(self, combination: Combination | None) -> None:
        if combination:
            self._combination = combination
        self._draw()
        self.in_background(self._show_effect)

    # Moving

    def move(self, move: Move) -> None:
        self.menu.move(move)
        self._draw()

    def _go_to_group(self, position: int) -> None:
        self._group_position = position % len(self._combination.groups)
        self._draw()

    @key("left h", "Previous source", "To its column")
    async def action_left(self) -> None:
        self._go_to_group(self._group_position - 1)

    @key("right l", "Next source", "To its column")
    async def action_right(self) -> None:
        self._go_to_group(self._group_position + 1)

    def on_click(self, click: events.Click) -> None:
        if click.widget is not self.menu:
            return
        across = (click.screen_x - self.menu.region.x - 2 - _NAME_WIDTH) // self._source_width
        in_sight = self._groups_in_sight
        self._go_to_group(in_sight[min(max(across, 0), len(in_sight) - 1)])
        if click.chain == 2:
            self.in_turn(self.action_change)

    # Changing

    @key("space e", "Change this match", "The source's column, its sign, day order or decimal mark", hint="change")
    async def action_change(self) -> None:
        name = self._name_at_cursor
        group = self._group

        async def changed(values: Values) -> Combination:
            return _with_values(self._combination, name, group, values)

        async def preview(values: Values) -> Sequence[Line]:
            return [[(await self._preview(await changed(values)), "strong")]]

        title = f"{name} from {group.name}"
        self.controller.queue.cancel_background(self)
        self._take(await FormDialog(self.controller, title, _fields(group, name), changed, preview=preview).ask())

    @key("n", "Rename this column", "In the combined table", hint="rename")
    async def action_rename(self) -> None:
        old = self._name_at_cursor

        async def renamed(new: str) -> Combination:
            return self._combination.renamed(old, new.strip())

        self._take(await prompt(self.controller, f"Rename {old}", Field("name", "Name", old), renamed))

    @key("- delete", "Leave this column out", "Or bring it back", hint="leave out")
    async def action_leave_out(self) -> None:
        self._take(replace(self._combination, left_out=self._combination.left_out ^ {self._name_at_cursor}))

    @key("s", "Name each row's source", "Add or remove the column that does", hint="source column")
    async def action_name_sources(self) -> None:
        self._take(replace(self._combination, names_sources=not self._combination.names_sources))

    async def action_accept(self) -> None:
        self.controller.queue.cancel_background(self)
        while self._combination.open_questions():
            group, column = self._combination.open_questions()[0]
            answered = await _ask_how_to_read(self.controller, group, column)
            if answered is None:
                self._take(None)
                return
            self._combination = self._combination.with_group(group.with_column(answered))
        # Rules that cannot go with the combination keep the dialog open.
        await self._preview(self._combination)
        self.answer.give(self._combination)


async def _ask_how_to_read(controller: Controller, group: SourceGroup, column: SourceColumn) -> SourceColumn | None:
    question = column.question
    assert question
    outcomes = question.outcomes if question.outcomes else [""] * len(question.answers)
    choices = [
        Choice(column.with_reading(settings), label, outcome)
        for (label, settings), outcome in zip(question.answers, outcomes, strict=True)
    ]
    examples = question.examples if question.examples else (str(column.example),)
    text = f"{question.text} {group.name} has {' … '.join(examples)}."
    return await choose(controller, f"{column.header} in {group.name}", text, choices)


def _formula_in_words(feed: Feed) -> str:
    return " ".join(f"{'−' if term.is_negated else '+'} {term.header}" for term in feed.terms).removeprefix("+ ")


def _cell(group: SourceGroup, name: str) -> Span:
    """A feed with a mark, if it is a guess or has a question, and one of its values."""
    feed = group.feeds.get(name)
    if feed is None:
        return ("·", "muted")
    columns = [group.columns[term.header] for term in feed.terms]
    marks = "≈" if feed.is_guess else ""
    if any(column.question for column in columns):
        marks += "?"
    example = columns[0].example if feed.is_plain else None
    text = f"{marks} {_formula_in_words(feed)}".strip()
    return (f"{text}: {example}" if example else text, "warn" if marks else "")


def _about(group: SourceGroup, name: str) -> str:
    feed = group.feeds.get(name)
    if feed is None:
        return f"{group.name} has nothing for {name}. Space chooses one of its columns."
    column = group.columns[feed.terms[0].header]
    facts = [f"{_formula_in_words(feed)}: {column.type}"]
    for setting, words in _READING_WORDS.items():
        if column.rules.get(setting) is not None:
            facts.append(words[RULES[setting].show(column.rules.get(setting))])
    if column.rules.get("currency"):
        facts.append(f"in {column.rules.get('currency')}")
    if column.example:
        facts.append(f"such as {quoted(column.example, 24)}")
    if feed.is_guess:
        facts.append("≈ matched only by its kind")
    return ", ".join(facts)


def _fields(group: SourceGroup, name: str) -> list[Field]:
    feed = group.feeds.get(name)
    first = feed.terms[0] if feed else Term("")
    second = feed.terms[1] if feed and len(feed.terms) > 1 else Term("", is_negated=True)
    headers = list(group.columns)
    signs = {"plus": "as written", "minus": "reversed"}
    fields = [
        one_column(Field("first", "Column", first.header, f"The column of {group.name}"), headers, unset_label="none"),
        Field("first sign", "Sign", _sign_of(first), "Reverse it where spending is written as positive", choices=signs),
        one_column(Field("second", "Second column", second.header, "As with Debit"), headers, unset_label="none"),
        Field("second sign", "  which is", _sign_of(second), choices={"minus": "subtracted", "plus": "added"}),
    ]
    for setting, words in _READING_WORDS.items():
        current = group.columns[first.header].rules.get(setting) if first.header else None
        field = Field.for_setting(RULES[setting], current, unset_label="detect")
        fields.append(replace(field, choices={"": "detect", **words}, help=f"How {group.name} writes it"))
    return fields


def _sign_of(term: Term) -> str:
    return "minus" if term.is_negated else "plus"


def _with_values(combination: Combination, name: str, group: SourceGroup, values: Values) -> Combination:
    terms = [Term(values[place], values[f"{place} sign"] == "minus") for place in ("first", "second") if values[place]]
    if values["first"] and values["first"] == values["second"]:
        raise RowsiftError("Both columns are the same", "Choose another, or none, as the second.")
    feed = Feed(tuple(terms)) if terms else None
    for term in terms:
        column = group.columns[term.header]
        if feed and not feed.is_plain and column.kind != "number" and column.example:
            raise RowsiftError(f"{quoted(term.header)} does not hold numbers", "Only numbers have signs and sums.")
        group = group.with_column(_read_as_chosen(column, values))
    return combination.with_feed(name, group, feed)


def _read_as_chosen(column: SourceColumn, values: Values) -> SourceColumn:
    setting = _READING_KEYS.get(column.kind)
    if setting is None:
        return column
    if values[setting]:
        return column.with_reading({setting: RULES[setting].parse(values[setting])})
    return column if column.question else column.with_reading({setting: None})
