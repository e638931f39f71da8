"""Redraw the pictures in docs/images from the real workbench: python -m scripts.screenshots"""

import asyncio
import os
import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from rowsift_tui.shell import RowsiftApp
from rowsift_tui.state.workbench import Start, Workbench
from scripts.reference import DOCS
from scripts.tutorial import Step, steps

_SAMPLE = DOCS.parent / "sample_data" / "weekly"
_SIZE = (120, 35)
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas"
_WORKBENCH = Step(["f"], "Fixes for category", "images/workbench.svg")


def self_contained(svg):
    """With the reader's own fonts, and names that do not change from run to run."""
    svg = re.sub(r"(?s)\s*@font-face \{.*?\}", "", svg).replace("Fira Code", _FONTS)
    svg = re.sub(r"\s*<!--.*?-->", "", re.sub(r"terminal-\d+", "screen", svg))
    # At this size those fonts fill Rich's cells exactly, even in a viewer that ignores textLength.
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


async def photograph(route, profile):
    app = RowsiftApp(Workbench(["week1.csv"], Start.of(profile)))
    async with app.run_test(size=_SIZE) as pilot:

        async def drawn():
            """Column widths and scrolling depend on what was drawn before, so no frame may be skipped."""
            for _ in range(2):
                await app.idle()
                await pilot.pause()

        await drawn()
        for step in route:
            for key in step.keys:
                app.press(key)
                await drawn()
            if step.picture:
                svg = self_contained(app.export_screenshot())
                (DOCS / step.picture).write_text(svg, "utf-8", newline="\n")


def main():
    (DOCS / "images").mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    for route, profile in (([_WORKBENCH], "weekly.toml"), (steps(), None)):
        with tempfile.TemporaryDirectory() as home:
            # The user's own theme, profiles and autosaves stay out of the pictures, and untouched.
            os.environ["HOME"] = home
            os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CACHE", "CONFIG", "DATA", "STATE")})
            with chdir(shutil.copytree(_SAMPLE, Path(home, "weekly"))):
                asyncio.run(photograph(route, profile))


if __name__ == "__main__":
    main()
