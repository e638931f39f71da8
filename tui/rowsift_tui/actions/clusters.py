"""Giving each value one spelling: merging variants, reading phone numbers and countries, repairing garbled text."""

from collections.abc import Sequence

from rich.cells import cell_len

from rowsift.assist.fixes import Cluster, find_clusters, merge_clusters
from rowsift.errors import RowsiftError
from rowsift.profile import Profile
from rowsift.rules import RULES
from rowsift.session import Result, standardising
from rowsift.structs import replace
from rowsift.wording import counted, listed
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.forms import Field, FormDialog, Values
from rowsift_tui.dialogs.lists import Choice, TickDialog, choose
from rowsift_tui.dialogs.previewed import Change, offer_changes
from rowsift_tui.screens.captions import effect
from rowsift_widgets.text import HANGING, Line, fit, revealed

_WIDEST_ALIGNED_SPELLING = 24


@command(
    "Merge spelling variants",
    keys="C",
    help="Approve each merge in this column",
    also="cluster and edit, fuzzy match, typos, similar values, standardise, standardize",
    group=Group.RULES,
)
async def merge_variants(controller: Controller) -> None:
    result = controller.panes.result
    name = controller.panes.column.name
    clusters = await controller.work(lambda: find_clusters(result, name))
    if not clusters:
        controller.say(f"No values of {name} look like variants of each other. F lists them all.")
        return
    dialog = ClustersDialog(controller, name, clusters)
    positions = await dialog.ask()
    if positions is not None:
        merges = [dialog.clusters[position] for position in positions]
        label = f"Made {counted(len(merges), 'merge')} in {name}"
        await controller.change(label, lambda session: merge_clusters(session.document.profile, name, merges))


class ClustersDialog(TickDialog):
    keys_heading = "Among spelling variants"

    def __init__(self, controller: Controller, column: str, clusters: list[Cluster]) -> None:
        self.clusters = clusters
        longest = max(cell_len(revealed(cluster.into)) for cluster in clusters)
        self._spelling_width = min(longest, _WIDEST_ALIGNED_SPELLING)
        title = f"Variants in {column}: tick each merge that is right"
        lines = [self._line(cluster) for cluster in clusters]
        super().__init__(controller, title, lines, self._effect_of, position=Position.FULL)

    def _line(self, cluster: Cluster) -> Line:
        """Nothing is cut, since a merge is approved by what it shows."""
        kept = revealed(cluster.into)
        padded = fit(kept, max(self._spelling_width, cell_len(kept)))
        others = ", ".join(f"{revealed(value)} ×{count:,}" for value, count in cluster.others)
        return [(padded, "strong"), ("  ← ", ""), (f"{others}  ({cluster.method})", HANGING)]

    async def _effect_of(self, positions: list[int]) -> str:
        cells = sum(self.clusters[position].cells for position in positions)
        return f"{counted(len(positions), 'merge')}, changing {counted(cells, 'cell')}"

    @property
    def _current(self) -> Cluster:
        return self.clusters[self.menu.cursor]

    def _replace_current(self, cluster: Cluster) -> None:
        self.clusters[self.menu.cursor] = cluster
        self.menu.set_line(self.menu.cursor, self._line(cluster))
        self.update_effect()

    async def _choose_spelling(self, title: str, question: str) -> str | None:
        choices = [Choice(value, revealed(value), counted(count, "cell")) for value, count in self._current.variants]
        return await choose(self.controller, title, question, choices)

    @key("e", "Keep another spelling", "The others become that one", hint="keep another")
    async def action_keep_another(self) -> None:
        spelling = await self._choose_spelling("Spelling to keep", "Which one should the others become?")
        if spelling is not None:
            self._replace_current(self._current.merging_into(spelling))

    @key("delete ctrl+d", "Take a spelling out", "It is left as it is", hint="take one out")
    async def action_take_out(self) -> None:
        if len(self._current.variants) <= 2:
            raise RowsiftError("There would be nothing left to merge", "Leave this line unticked.")
        spelling = await self._choose_spelling("Spelling to take out", "Which one is not the same thing?")
        if spelling is not None:
            self._replace_current(self._current.without(spelling))


@command(
    "Read as phone numbers",
    help="Check this column, and write each like +442079460958",
    also="telephone, mobile, format phone numbers, E.164, international format",
    group=Group.RULES,
)
async def read_as_phones(controller: Controller) -> None:
    before = controller.panes.result
    name = controller.panes.column.name

    def retyped(values: Values) -> Profile:
        country_column = values.get("column")
        # A number that is not valid in its own country may be so in another, by chance.
        region = "" if country_column else values["region"].strip()
        profile = before.document.profile
        if country_column:
            profile = standardising.with_dialling_codes(before, name, country_column)
        settings = {"type": "phone", "region": RULES["region"].parse(region) if region else None}
        return standardising.with_type(profile, name, settings)

    async def preview(values: Values) -> Sequence[Line]:
        after = await controller.preview(await controller.work(lambda: retyped(values)))
        return [[(effect(before, after), "strong")]]

    async def submit(values: Values) -> bool:
        await controller.change(f"Read {name} as phone numbers", lambda _: retyped(values))
        return True

    fields = _country_fields(before, name)
    await FormDialog(controller, f"Read {name} as phone numbers", fields, submit, preview=preview).ask()
    await controller.update_view()


def _country_fields(result: Result, phone_column: str) -> list[Field]:
    """Where a number with no dialling code is from. It is never guessed: most are valid in several countries."""
    region = replace(
        Field.for_setting(RULES["region"], result.document.profile.column(phone_column).get("region")),
        label="Country",
        help="Of numbers with no dialling code, such as +44. With none, they are rejected",
        placeholder="type its name or code, such as UK",
    )
    columns = standardising.country_columns(result)
    if not columns:
        return [region]
    choices = {**{name: name for name in columns}, "": "no column"}
    for_all_rows = replace(region, applies=lambda values: not values["column"])
    help = "A number with no dialling code gets that of the country in its row"
    return [Field("column", "Country is in", columns[0], help, choices=choices), for_all_rows]


@command(
    "Read as countries",
    help="Check this column, and write each as a two-letter code",
    also="country codes, country names, ISO 3166",
    group=Group.RULES,
)
async def read_as_countries(controller: Controller) -> None:
    name = controller.panes.column.name
    profile = standardising.with_type(controller.profile, name, {"type": "country"})
    reason = "Germany, Deutschland and DEU all become DE. What is no country is rejected."
    await offer_changes(controller, "Countries", reason, [Change(f"Read {name} as countries", lambda _: profile)])


@command(
    "Repair garbled text",
    help="Such as MÃ¼ller for Müller",
    also="mojibake, strange characters, broken accents, umlauts",
    group=Group.RULES,
)
async def repair_garbled_text(controller: Controller) -> None:
    result = controller.panes.result
    garbled = await controller.work(lambda: standardising.garbled_columns(result))
    current = [controller.panes.column.name]

    def repairing(names: list[str]) -> Change:
        profile = standardising.with_text_repaired(controller.profile, names)
        return Change(f"Repair the text of {listed(names)}", lambda _: profile)

    changes = [repairing(current)]
    if garbled and garbled != current:
        changes.insert(0, repairing(garbled))
    reason = "Text that was once read in the wrong encoding is put right. Other text stays as it is."
    await offer_changes(controller, "Garbled text", reason, changes)
