"""Giving each value one spelling, from the keys and the menu alone."""

from tests.support import read_jsonl, write
from tests.tui.driving import workbench
from tests.tui.replaying import export_and_replay

PEOPLE = """name,phone,country,city
MÃ¼ller,020 7946 0958,Germany,KÃ¶ln
ANNA LEE,0113 496 0142,UK,Leeds
ANNA LEE,(0117) 4960111,USA,Leeds
Anna Lee,+44 117 496 0171,usa,Leeds
Bo Ek,0114 496 0187,usa,Lund
"""


async def test_variants_merge_into_the_best_formed_spelling_and_not_the_commonest():
    async with workbench(write("people.csv", PEOPLE)) as user:
        await user.press("2 C enter right right C enter x enter")
    rows = read_jsonl("people.clean.jsonl")
    assert [row["name"] for row in rows[1:4]] == ["Anna Lee"] * 3
    assert [row["country"] for row in rows[2:]] == ["USA"] * 3


async def test_the_menu_finds_phones_countries_and_the_repair_of_garbled_text():
    async with workbench(write("people.csv", PEOPLE)) as user:
        await user.command("garbled")
        await user.press("enter 2 right")
        await user.command("phone")
        await user.press("right tab", "UK", "enter right")
        await user.command("country")
        await user.press("enter x enter")
    first_row = read_jsonl("people.clean.jsonl")[0]
    assert first_row == {"name": "Müller", "phone": "+442079460958", "country": "DE", "city": "Köln"}


ABROAD = """name,phone,country
Ann,020 7946 0958,United Kingdom
Bo,+46 70 123 45 67,UK
Cy,(415) 555-2671,USA
Di,030 901820,germany
Ed,0113 496 0142,
"""


async def test_each_phone_number_is_read_in_the_country_of_its_row():
    async with workbench(write("people.csv", ABROAD)) as user:
        await user.press("2 end")
        await user.command("country")
        await user.press("enter left")
        await user.command("phone")
        await user.press("enter")
        assert user.counts == (4, 1, 0)
        rows = await export_and_replay(user)
    assert [row["phone"] for row in rows] == ["+442079460958", "+46701234567", "+14155552671", "+4930901820"]


async def test_the_country_of_phone_numbers_is_never_guessed():
    async with workbench(write("people.csv", ABROAD.replace("country", "note"))) as user:
        await user.press("2 right")
        await user.command("phone")
        await user.press("enter")
        assert user.counts == (1, 4, 0)
