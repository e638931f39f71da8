import asyncio

from rowsift_tui.state.turns import Answer, Turns


async def test_an_answered_action_goes_on_before_later_ones():
    done = []
    turns = Turns(done.append)
    answer = Answer(turns)

    async def asking():
        done.append(await answer.wait())
        await asyncio.sleep(0)
        done.append("applied")

    async def answering():
        answer.give("yes")

    async def later():
        done.append("later")

    for action in (asking, answering, later):
        turns.submit(action)
    await turns.idle()
    assert done == ["yes", "applied", "later"]


async def test_superseded_previews_never_run():
    done, go_on = [], asyncio.Event()
    turns = Turns(done.append)

    async def preview(number):
        await go_on.wait()
        done.append(number)

    for number in range(5):
        turns.follow("preview", lambda number=number: preview(number))
        await asyncio.sleep(0)
    go_on.set()
    await turns.idle()
    assert done == [0, 4]
