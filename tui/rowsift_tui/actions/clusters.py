"""Merging the spellings of one value."""

from rich.cells import cell_len

from rowsift.assist.fixes import Cluster, find_clusters, merge_clusters
from rowsift.errors import RowsiftError
from rowsift.wording import counted
from rowsift_tui.commands import Group, command
from rowsift_tui.controller import Controller
from rowsift_tui.dialogs.base import Position, key
from rowsift_tui.dialogs.lists import Choice, TickDialog, choose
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
