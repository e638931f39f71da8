"""Redraw the pictures in docs/images from the real workbench: python -m scripts.screenshots"""

import asyncio
import os
import re
import shutil
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from rowsift.run_options import RunOptions
from rowsift_tui.app import RowsiftApp
from rowsift_tui.state.workbench import Start, Workbench
from scripts.tutorial import PAGE, Step, steps

_DOCS = PAGE.parent
_SAMPLES = _DOCS.parent / "sample_data"
_WIDTH = 120
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas"


@dataclass(frozen=True)
class Scene:
    """Files of a sample, and the steps to take with them."""

    sample: str
    sources: list[str]
    profile: str | None
    route: list[Step]
    height: int = 35


def picture(name, *keys):
    return [Step(list(keys), "", f"images/{name}.svg")]


def scenes():
    pivot_keys = ["2", "c", *"quantity", "enter", "p", "c", *"product", "enter"]
    return [
        Scene("weekly", ["week1.csv"], "weekly.toml", picture("workbench", "f")),
        Scene("weekly", ["week1.csv"], None, steps()),
        Scene("banks", ["london.csv", "boston.csv", "berlin.csv"], "ledger.toml", picture("ledger"), height=33),
        Scene("shop", ["orders.csv"], "shop.toml", picture("pivot", *pivot_keys), height=18),
    ]


def self_contained(svg):
    """A screenshot that uses the reader's own fonts, and has no names that change from run to run."""
    svg = re.sub(r"(?s)\s*@font-face \{.*?\}", "", svg)
    svg = svg.replace("Fira Code", _FONTS)
    svg = re.sub(r"terminal-\d+", "screen", svg)
    svg = re.sub(r"\s*<!--.*?-->", "", svg)
    # At this size those fonts fill Rich's cells exactly, even in a viewer that ignores textLength.
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


async def take_pictures(scene):
    """Follow a scene's steps in a workbench, and save the picture of each that has one."""
    app = RowsiftApp(Workbench(scene.sources, Start.from_options(RunOptions(scene.profile))))
    async with app.run_test(size=(_WIDTH, scene.height)) as pilot:

        async def wait_until_drawn():
            """Column widths and scrolling depend on what was drawn before, so no frame may be skipped."""
            for _ in range(2):
                await app.wait_until_idle()
                await pilot.pause()

        await wait_until_drawn()
        for step in scene.route:
            for key in step.keys:
                app.press(key)
                await wait_until_drawn()
            if step.picture:
                svg = self_contained(app.export_screenshot(simplify=True))
                (_DOCS / step.picture).write_text(svg, "utf-8", newline="\n")


def take_pictures_in_empty_home(scene):
    """The user's own theme, profiles and autosaves stay out of the pictures, and untouched."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = home
        with chdir(shutil.copytree(_SAMPLES / scene.sample, Path(home, scene.sample))):
            asyncio.run(take_pictures(scene))


def main():
    os.environ.pop("NO_COLOR", None)
    for scene in scenes():
        take_pictures_in_empty_home(scene)


if __name__ == "__main__":
    main()
