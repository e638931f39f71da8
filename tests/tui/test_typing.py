"""Typing in the fields of a dialog."""

from textual import events

from tests.support import write, write_csv
from tests.tui.driving import workbench


async def test_editing_keys():
    text_after = {
        "x": "x",
        "right x": "one twox",
        "home delete": "ne two",
        "end ctrl+w": "one ",
        "ctrl+left ctrl+u": "two",
        "x y ctrl+z ctrl+z": "one two",
    }
    async with workbench(write("in.csv", "name,n\none two,1\n")) as user:
        for keys, text in text_after.items():
            await user.press(f"escape 2 e {keys}")
            assert user.app.screen.values == {"value": text}


async def test_a_paste_keeps_all_its_lines():
    async with workbench(write_csv("in.csv", [["name", "n"], ["old", 1]])) as user:
        await user.press("2 e")
        user.app.post_message(events.Paste("first\r\nsecond\n"))
        await user.press("enter y")
        assert user.app.clipboard == "first\nsecond"


async def test_repairing_a_line_keeps_its_odd_line_separators():
    source = write("in.csv", "name,n\nab,1\ncd,2\ne\u2028f,3,4\ngh,5\n")
    async with workbench(source, as_text=True, read={"header_line": 1}) as user:
        await user.press("3 e backspace backspace enter ctrl+g 4 enter y")
        assert user.app.clipboard == "e\u2028f"


async def test_keys_reach_a_field_after_the_window_has_lost_the_focus():
    async with workbench(write("in.csv", "name,n\nold,1\n")) as user:
        await user.press("2 e")
        user.app.post_message(events.AppBlur())
        await user.press(text="new", then="enter y")
        assert user.app.clipboard == "new"
