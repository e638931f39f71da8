"""Starting the workbench."""

import gc
import os
from collections.abc import Mapping, Sequence
from typing import Any

from rowsift_tui.state.workbench import Start, Workbench
from rowsift_tui.terminal import has_piped_input, leave_on_hangup, piped_input_set_aside


def launch(
    sources: Sequence[str], profile: str | None, as_text: bool, edits: str | None, read: Mapping[str, Any]
) -> None:
    start = Start.of(profile, as_text, edits, read)
    sources = sources or (["-"] if has_piped_input() else [])
    with piped_input_set_aside(is_wanted="-" in sources):
        # As in main, for the screen's own imports.
        gc.disable()
        # The source opens on the worker thread while Textual is imported.
        bench = Workbench(sources, start)
        # Only changes are painted, so more frames cost nothing and shorten the wait for the next.
        os.environ.setdefault("TEXTUAL_FPS", "120")
        from rowsift_tui.shell import RowsiftApp

        app = RowsiftApp(bench)
        leave_on_hangup(lambda: app.desk.bench.close())
        gc.freeze()
        gc.enable()
        try:
            app.run()
        finally:
            app.desk.bench.close()
    if app.crash:
        raise app.crash
    if app.return_code:
        raise SystemExit(app.return_code)
