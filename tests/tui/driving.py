"""Driving the workbench as a user does, without ever sleeping."""

import shutil
from contextlib import asynccontextmanager

from textual import events
from textual.geometry import Region

from rowsift_tui.shell import RowsiftApp
from rowsift_tui.state.workbench import Start, Workbench
from tests.support import SAMPLES, write

ORDERS = """id,item,qty,price
1,pen,2,1.50
2,ink,-1,4.00
3,Pen,5,1.50
4,pad,two,2.25
5,pad,1
6,ink,3,4.00
"""
RULES = """version = 1
[columns]
id = { type = "integer", unique = true }
item = {}
qty = { type = "integer", min = 1 }
price = { type = "decimal" }
"""


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.desk, self.keys_pressed = app, pilot, app.desk, 0

    async def press(self, keys="", text="", then=""):
        """Keys by name, then text, then more keys: all at once, as when typing ahead."""
        names = [*keys.split(), *("space" if character == " " else character for character in text), *then.split()]
        self.keys_pressed += len(names)
        for name in names:
            self.app.post_message(events.Key(name, name if len(name) == 1 else None))
        await self.settle()

    async def settle(self):
        # Once for the events to reach the application, and once for what they set off.
        for _ in range(2):
            await self.pilot.pause(0)
            await self.app.idle()

    async def command(self, title):
        await self.press(":", title, "enter")

    async def click(self, widget, x, y, times=1):
        await self.pilot.pause()
        await self.pilot.click(widget, offset=(x, y), times=times)
        await self.settle()

    @property
    def counts(self):
        counts = self.desk.panes.result.counts
        return counts.clean, counts.rejected, counts.dropped

    @property
    def profile(self):
        return self.desk.bench.profile

    @property
    def message(self):
        return "".join(text for line in self.desk.board.message.lines for text, _ in line)

    @property
    def dialog(self):
        return self.desk.dialogs[-1].border_title if self.desk.dialogs else None

    @property
    def line(self):
        panes = self.desk.panes
        return panes.result.details(panes.row).line

    async def screen(self):
        await self.pilot.pause()
        await self.app.idle()
        await self.pilot.pause()
        width, height = self.app.size
        rows = [[" "] * width for _ in range(height)]
        shown = [one for one in self.app.screen.walk_children() if one.region.area and one.is_on_screen]
        for widget in sorted(shown, key=lambda one: one.layer == "dialogs" or one.parent.layer == "dialogs"):
            region = widget.region
            for y, strip in enumerate(widget.render_lines(Region(0, 0, *region.size)), region.y):
                cells = [strip.crop(x, x + 1).text for x in range(region.width)] if _is_wide(strip) else strip.text
                if 0 <= y < height:
                    rows[y][region.x : region.right] = cells
        return "\n".join("".join(row).rstrip() for row in rows) + "\n"

    async def painted(self):
        """What Textual has put together for the terminal. Unlike `screen`, it shows what was not repainted."""
        await self.pilot.pause()
        await self.app.idle()
        await self.pilot.pause()
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())


def _is_wide(strip):
    return len(strip.text) != strip.cell_length


@asynccontextmanager
async def workbench(*sources, size=(120, 35), wait=True, **start):
    app = RowsiftApp(Workbench([str(source) for source in sources], Start.of(**start)))
    async with app.run_test(size=size) as pilot:
        user = User(app, pilot)
        if wait:
            await user.settle()
        yield user
    if app.crash:
        raise app.crash


def orders(**options):
    """Three clean rows, and rejects on lines 3, 5 and 6."""
    return workbench(write("orders.csv", ORDERS), profile=write("rules.toml", RULES), **options)


def weekly(name="week1.csv", **options):
    shutil.copytree(SAMPLES / "weekly", ".", dirs_exist_ok=True)
    return workbench(name, **options)
