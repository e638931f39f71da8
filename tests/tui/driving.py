"""Driving the workbench as a user does, without ever sleeping."""

import shutil
from contextlib import asynccontextmanager
from xml.etree import ElementTree

from rich.cells import cell_len

from rowsift.run_options import RunOptions
from rowsift_tui.app import RowsiftApp, key_event
from rowsift_tui.dialogs.base import Dialog
from rowsift_tui.state.workbench import Start, Workbench
from rowsift_widgets.text import text_of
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
SMALL = (80, 24)
WIDE = (120, 35)

_SVG_CELL_WIDTH = 12.2


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot
        self.controller = app.controller
        self.panes = app.controller.panes
        self.keys_pressed = 0

    async def press(self, keys="", text="", then=""):
        """Press keys by name, type text, and press more keys: all at once, as when typing ahead."""
        for key in [*keys.split(), *text, *then.split()]:
            self.keys_pressed += 1
            self.app.post_message(key_event(key))
        await self.settle()

    async def settle(self):
        # Once for the events to reach the application, and once for what they set off.
        for _ in range(2):
            await self.pilot.pause(0)
            await self.app.wait_until_idle()

    async def command(self, name):
        """Run a command from the menu."""
        await self.press(":", name, "enter")

    async def click(self, widget, x, y, times=1):
        await self.pilot.pause()
        await self.pilot.click(widget, offset=(x, y), times=times)
        await self.settle()

    @property
    def counts(self):
        """How many rows are clean, rejected and dropped."""
        counts = self.panes.result.counts
        return counts.clean, counts.rejected, counts.dropped

    @property
    def workbench(self):
        return self.controller.workbench

    @property
    def profile(self):
        return self.controller.profile

    @property
    def message(self):
        return "".join(map(text_of, self.controller.screen.message.lines))

    @property
    def dialog(self):
        """The title of the dialog on top, if there is one."""
        screen = self.app.screen
        return screen.frame.border_title if isinstance(screen, Dialog) else None

    @property
    def line(self):
        """The source line of the row under the cursor."""
        return self.panes.result.details(self.panes.row).line

    async def screen(self):
        """The text that the terminal shows."""
        for _ in range(2):
            await self.pilot.pause()
            await self.app.wait_until_idle()
        return _text_in(self.app.export_screenshot(simplify=True), self.app.size.height)


def _text_in(screenshot, height):
    """The text of an SVG screenshot, in which each piece has its position and its line."""
    lines = [""] * height
    for piece in ElementTree.fromstring(screenshot).iterfind(".//{*}text[@clip-path]"):
        y = int(piece.get("clip-path").removesuffix(")").rpartition("-")[2])
        x = round(float(piece.get("x")) / _SVG_CELL_WIDTH)
        if piece.text != "\n":
            lines[y] += " " * (x - cell_len(lines[y])) + piece.text.replace("\xa0", " ")
    return "".join(f"{line.rstrip()}\n" for line in lines)


@asynccontextmanager
async def workbench(*sources, size=WIDE, wait=True, **options):
    """A user with these sources open. The options are those of `RunOptions`."""
    sources = [str(source) for source in sources]
    app = RowsiftApp(Workbench(sources, Start.from_options(RunOptions(**options), sources)))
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
