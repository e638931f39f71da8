"""Handing a key to Textual's bindings and widgets, and waiting until it has had its whole effect.

Left to itself, Textual gives each key to whatever has the focus as the key arrives, and widgets handle their messages
side by side. A key typed ahead would then miss the dialog that the key before it is about to open.
"""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.widget import Widget
from textual.worker import WorkerCancelled


async def deliver(app: App[Any], event: events.Key | events.Paste) -> None:
    """Run the binding that a key has now or, if it has none, let the focused widget type it."""
    active = app.screen.active_bindings.get(event.key) if isinstance(event, events.Key) else None
    if active:
        await app.run_action(active.binding.action, active.node)
    elif app.focused:
        # It may not bubble back up to the app, which would queue it again.
        app.focused.post_message(event.stop())
        await _own_messages_handled(app.focused)

    if app.focused:
        await messages_handled(app.focused)
    # The command palette searches in a worker, and cancels it when the search changes.
    with suppress(WorkerCancelled):
        await app.workers.wait_for_complete()


async def messages_handled(widget: Widget) -> None:
    """Wait until the messages that a widget has posted have bubbled up to its screen, and been handled there."""
    for node in widget.ancestors_with_self:
        if isinstance(node, Widget):
            await _own_messages_handled(node)


async def _own_messages_handled(widget: Widget) -> None:
    handled = asyncio.Event()
    is_running = widget.call_later(handled.set)
    if is_running:
        await handled.wait()
