"""Pointing at a source's sheets, tables, header and cuts."""

from tests.support import write
from tests.tui.driving import SMALL, workbench
from tests.tui.replaying import export_and_replay, problem_columns
from tests.tui.test_steps import budget


async def test_several_sheets_are_ticked_beside_their_previews():
    async with workbench(budget(), size=SMALL) as user:
        await user.press("O ctrl+t down")
        assert "Rent     101  105" in await user.screen()
        await user.press("space down space enter")
        rows = await export_and_replay(user)
    assert [row["Sheet"] for row in rows] == ["Legal"] * 3 + ["Stores"] * 3


async def test_a_further_table_is_chosen():
    text = "item,qty\nnuts,1\nbolts,2\nnails,4\n\ntown,people,area\nOslo,700,454\nRome,2800,1285\n"
    async with workbench(write("two.csv", text)) as user:
        await user.command("other table")
        await user.press("end enter")
        assert [column.name for column in user.panes.result.columns] == ["town", "people", "area"]


async def test_each_line_has_its_role_and_the_header_is_pointed_at():
    text = "Stock report\n\nleft,right\nitem,colour\nnuts,red\nbolts,blue\n"
    async with workbench(write("stock.csv", text), size=SMALL) as user:
        await user.press("O ctrl+l home")
        assert "Line 1: title" in await user.screen()
        await user.press("down enter")
        assert "A blank line cannot be the header" in await user.screen()
        await user.press("down down enter")
        rows = await export_and_replay(user)
    assert rows == [{"item": "nuts", "colour": "red"}, {"item": "bolts", "colour": "blue"}]


async def test_a_cut_is_added_to_fixed_width_text():
    text = "IDCODE   TOWN      QTY\nAB1001   Oslo        5\nCD1002   Rome       12\nEF1003   Bern        7\n"
    async with workbench(write("stock.txt", text)) as user:
        await user.command("column breaks")
        await user.press("left " * 12 + "right space")
        assert "AB│1001" in await user.screen()
        await user.press("enter")
        rows = await export_and_replay(user)
    assert rows[1] == {"ID": "CD", "CODE": "1002", "TOWN": "Rome", "QTY": "12"}


async def test_a_doubtful_line_is_a_question_with_the_files_own_lines():
    text = "2026-01-01,pins,9\nday,item,qty\n2026-01-02,nuts,1\n2026-01-03,bolts,2\n2026-01-04,nails,4\n"
    async with workbench(write("in.csv", text), size=SMALL) as user:
        await user.press("f")
        assert "? 1  2026-01-01 │ pins │ 9" in await user.screen()
        await user.press("enter")
        assert user.counts == (3, 0, 0)
        assert not problem_columns(user)
