"""Starting the workbench."""

import gc
import os
import sys
from collections.abc import Sequence

from rowsift.run_options import RunOptions
from rowsift_tui.garbage import put_off_full_collections
from rowsift_tui.state.workbench import Start, Workbench
from rowsift_tui.terminal import has_piped_input, leave_with_terminal, piped_input_set_aside

_SWITCH_SECONDS = 0.0001


def launch(sources: Sequence[str], options: RunOptions) -> None:
    start = Start.from_options(options, sources)
    if not sources and has_piped_input():
        sources = ["-"]
    with piped_input_set_aside(is_source="-" in sources):
        # As in main: the screen's imports make no garbage.
        gc.disable()
        # The source opens on the worker thread while Textual is imported.
        workbench = Workbench(sources, start)
        # Only changes are painted, so more frames cost nothing and shorten the wait for the next.
        os.environ.setdefault("TEXTUAL_FPS", "120")
        from rowsift_tui.app import RowsiftApp

        app = RowsiftApp(workbench)
        leave_with_terminal(lambda: app.controller.workbench.close())
        # The screen and the threads that work for it wait for one another often, and by default for 5 ms each time.
        sys.setswitchinterval(_SWITCH_SECONDS)
        put_off_full_collections()
        gc.freeze()
        gc.enable()
        try:
            app.run()
        finally:
            app.controller.workbench.close()
    if app.crash:
        raise app.crash
    if app.return_code:
        raise SystemExit(app.return_code)
