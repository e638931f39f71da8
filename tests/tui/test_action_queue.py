"""The order in which actions run."""

import asyncio

from rowsift_tui.state.action_queue import ActionQueue, Answer


async def test_an_answered_action_goes_on_before_later_ones():
    done = []
    queue = ActionQueue(done.append)
    answer = Answer(queue)

    async def asking():
        done.append(await answer.wait())
        await asyncio.sleep(0)
        done.append("applied")

    async def answering():
        answer.give("yes")

    async def later():
        done.append("later")

    for action in (asking, answering, later):
        queue.submit(action)
    await queue.wait_until_idle()
    assert done == ["yes", "applied", "later"]


async def test_superseded_previews_never_run():
    done = []
    go_on = asyncio.Event()
    queue = ActionQueue(done.append)

    async def preview(number):
        await go_on.wait()
        done.append(number)

    for number in range(5):
        queue.in_background("preview", lambda number=number: preview(number))
        await asyncio.sleep(0)
    go_on.set()
    await queue.wait_until_idle()
    assert done == [0, 4]
