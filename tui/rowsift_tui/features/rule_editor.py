"""The rule list and the form for one rule. The panes stay in sight, and follow each keystroke."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rowsift.errors import RowsiftError
from rowsift.profile import Profile
from rowsift_tui.captions import rule_effect
from rowsift_tui.desk import Desk
from rowsift_tui.dialogs.forms import FormDialog, Values
from rowsift_tui.dialogs.lists import Item, ListDialog
from rowsift_tui.features import history, rule_list
from rowsift_tui.features.rule_list import Editable
from rowsift_widgets.canvas import set_titles
from rowsift_widgets.text import Line, aligned, fit


async def edit_rule(desk: Desk, rule: Editable) -> None:
    before, column = desk.panes.result, desk.panes.column.name
    # Narrowed to one problem, the panes would hide the rows that the rule moves.
    was_narrowed = desk.outlook.is_narrowed
    desk.outlook = replace(desk.outlook, is_narrowed=False)
    fields = rule.fields()
    untouched = {field.key: field.text for field in fields}

    def reveal() -> None:
        new = [name for name in desk.panes.result.plan.positions if name not in before.plan.positions]
        desk.panes.reveal([*new, column])

    async def preview(values: Values) -> Sequence[Line]:
        if values == untouched and not fields[0].text:
            await desk.look()
            return ()
        scene = await desk.preview(rule.written(values))
        reveal()
        return [[(rule_effect(before, scene.result), "strong")]]

    async def submit(values: Values) -> bool:
        profile, first = rule.written(values), values[fields[0].key]
        label = f"Added the {rule.name} {first}" if rule.is_new else f"{rule.title} = {first}"
        await desk.change(label if first else f"Deleted {rule.title}", lambda _: profile)
        return True

    await desk.ask(FormDialog(desk, rule.title, fields, submit, preview=preview))
    await desk.look(is_narrowed=was_narrowed)
    reveal()


def _lines(rules: Sequence[Editable], width: int) -> list[Line]:
    name_width = min(max(len(rule.name) for rule in rules), 20) + 2
    active = [rule for rule in rules if rule.value is not None]
    rows = (
        [
            (
                fit(("○ " if rule.outcome == "off" else "● ") + rule.name, name_width),
                "muted" if rule.outcome == "off" else "strong",
            ),
            (rule.value or "", "struck" if rule.outcome == "off" else ""),
            (rule.outcome, "muted"),
            (rule.hits, "muted" if rule.hits.startswith("0") else "bad" if "fail" in rule.hits else "changed"),
        ]
        for rule in active
    )
    addable = (
        [(fit(f"+ {rule.name}", name_width) + "  ", "accent"), (rule.help, "muted")] for rule in rules[len(active) :]
    )
    return [*aligned(rows, widest=max(width - name_width - 34, name_width)), *addable]


class RulesDialog(ListDialog[Editable]):
    places = ("rules", "list", "dialog")

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Rules", verb="edit", search="Type to find a rule", position="band")

    async def start(self, keep: Editable | None = None) -> None:
        panes = self.desk.panes
        if panes.shown is None:
            await self.do_cancel()
            return
        result, column, position = panes.result, panes.column, panes.column_position
        rules = await self.desk.work(lambda: rule_list.editables(result, position))
        lines = _lines(rules, self.desk.app.size.width)
        self.clear_search()
        same = [at for at, rule in enumerate(rules) if keep and rule.name == keep.name]
        cursor = self.menu.cursor if self.menu.cursor in same else next(iter(same), 0)
        self.show([Item(rule, line, rule.name) for rule, line in zip(rules, lines, strict=True)], cursor)
        self.status.display = False
        set_titles(self, f"Rules for {column.name}", f"← column {position + 1} of {len(result.columns)} →")

    async def do_accept(self) -> None:
        if rule := self.current:
            await edit_rule(self.desk, rule)
            await self.start(rule)

    async def _change(self, label: str, rule: Editable, make: Callable[[], Profile]) -> None:
        name = self.desk.panes.column.name
        await self.desk.change(f"{label} {rule.title}", lambda _: make())
        self.desk.panes.reveal([name])

    async def do_switch(self) -> None:
        rule = self.current
        if self.typed and not (rule and rule.switched):
            await self.paste(" ")
        elif rule and rule.switched:
            await self._change("Switched on" if rule.outcome == "off" else "Switched off", rule, rule.switched)
            await self.start(rule)

    async def do_remove(self) -> None:
        if not (rule := self.current) or not rule.removed:
            raise RowsiftError("That rule is not set", "enter adds it.")
        await self._change("Deleted", rule, rule.removed)
        await self.start()

    async def do_column(self, by: str) -> None:
        panes = self.desk.panes
        panes.go_to_column((panes.column_position + int(by)) % len(panes.result.columns))
        await self.start()

    async def do_undo(self) -> None:
        await history.undo(self.desk)
        await self.start(self.current)


async def open_rules(desk: Desk) -> None:
    _ = desk.panes.column
    await desk.ask(RulesDialog(desk))


async def split_column(desk: Desk) -> None:
    result, position = desk.panes.result, desk.panes.result.plan.positions[desk.panes.column.name]
    rules = await desk.work(lambda: list(rule_list.column_rules(result, position)))
    await edit_rule(desk, next(rule for rule in rules if rule.name == "split_into"))


async def derive_column(desk: Desk) -> None:
    await edit_rule(desk, rule_list.new_derived(desk.panes.result))


async def add_check(desk: Desk) -> None:
    await edit_rule(desk, rule_list.new_check(desk.panes.result))


async def add_key(desk: Desk) -> None:
    await edit_rule(desk, rule_list.new_key(desk.panes.result))
