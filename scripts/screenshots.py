"""Redraw the pictures in docs/images from the real workbench: python -m scripts.screenshots"""

import asyncio
import os
import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from rowsift.run_options import RunOptions
from rowsift_tui.app import RowsiftApp
from rowsift_tui.state.workbench import Start, Workbench
from scripts.tutorial import PAGE, Step, steps

_DOCS = PAGE.parent
_SAMPLES = _DOCS.parent / "sample_data"
_SIZE = (120, 35)
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas"
_README_PICTURE = Step(["f"], "Fixes for category", "images/workbench.svg")
_PIVOT_PICTURE = Step(["2", "c", *"quantity", "enter", "p", "c", *"product", "enter"], "Total", "images/pivot.svg")


def self_contained(svg):
    """A screenshot that uses the reader's own fonts, and has no names that change from run to run."""
    svg = re.sub(r"(?s)\s*@font-face \{.*?\}", "", svg)
    svg = svg.replace("Fira Code", _FONTS)
    svg = re.sub(r"terminal-\d+", "screen", svg)
    svg = re.sub(r"\s*<!--.*?-->", "", svg)
    # At this size those fonts fill Rich's cells exactly, even in a viewer that ignores textLength.
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


async def take_pictures(route, source, profile):
    """Follow the steps in a workbench on the source, and save the picture of each that has one."""
    app = RowsiftApp(Workbench([source], Start.from_options(RunOptions(profile))))
    async with app.run_test(size=_SIZE) as pilot:

        async def wait_until_drawn():
            """Column widths and scrolling depend on what was drawn before, so no frame may be skipped."""
            for _ in range(2):
                await app.wait_until_idle()
                await pilot.pause()

        await wait_until_drawn()
        for step in route:
            for key in step.keys:
                app.press(key)
                await wait_until_drawn()
            if step.picture:
                svg = self_contained(app.export_screenshot(simplify=True))
                (_DOCS / step.picture).write_text(svg, "utf-8", newline="\n")


def take_pictures_in_empty_home(route, sample, source, profile=None):
    """The user's own theme, profiles and autosaves stay out of the pictures, and untouched."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = home
        with chdir(shutil.copytree(_SAMPLES / sample, Path(home, sample))):
            asyncio.run(take_pictures(route, source, profile))


def main():
    os.environ.pop("NO_COLOR", None)
    take_pictures_in_empty_home([_README_PICTURE], "weekly", "week1.csv", "weekly.toml")
    take_pictures_in_empty_home([_PIVOT_PICTURE], "shop", "orders.csv", "shop.toml")
    take_pictures_in_empty_home(steps(), "weekly", "week1.csv")


if __name__ == "__main__":
    main()
