import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rowsift.packing import Packed, packed, stored_like, unpacked
from rowsift.session import View, hand_edits, memory
from rowsift.sources import limits
from tests.support import open_session, write

CELLS = st.none() | st.sampled_from(["", "a", "é", "longer than twelve bytes"])
RULES = """
columns.id = { type = "integer", unique = true }
columns.day.type = "date"
columns.name = { case = "lower", max_length = 20 }
columns.kind = { case = "upper", allowed = ["A", "B"] }
columns.price.type = "money"
columns.double.derive = "price * 2"
"""


@given(st.lists(st.tuples(CELLS, CELLS, st.booleans()), max_size=8), st.sampled_from([1, 50]))
def test_packed_text_answers_as_its_series_does(changes, copies):
    changes = changes * copies
    before = pl.Series([old for old, _, _ in changes], dtype=pl.String)
    after = pl.Series([new if is_changed else old for old, new, is_changed in changes], dtype=pl.String)
    rows = pl.Series(range(len(changes)), dtype=pl.UInt32).reverse().gather_every(2)
    origin = packed(before)
    for stored, text in ((stored_like(after, origin), after), (origin, before)):
        assert unpacked(stored).equals(text)
        assert stored[rows].equals(text[rows])
        assert (len(stored), stored.null_count()) == (len(text), text.null_count())


def everything_shown(session):
    result = session.evaluate()
    kept = View.of(result, "kept")
    columns = range(len(result.columns))
    pages = [kept.sorted(2).page(0, len(kept), columns, raw=raw) for raw in (False, True)]
    return result.counts, result.columns, pages, result.log().rows(), result.details(300), kept.find("ber 29", (0, 0))


@pytest.mark.parametrize("rules", [RULES, None])
def test_a_packed_table_shows_what_any_other_does(monkeypatch, rules):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 8000)
    lines = [f"{n % 390},01/02/2026,{' ' * (n % 5 == 0)}Customer Number {n},{'abc'[n % 3]},{n}.5\n" for n in range(400)]
    # The last line settles the day order, so the earlier blocks are parsed again.
    source = write("in.csv", "".join(["id,day,name,kind,price\n", *lines, "short\nx,13/02/2026,,,$1\n"]))
    plain = open_session(source, rules=rules)
    monkeypatch.setattr(memory, "_MOST_BYTES_UNPACKED", 0)
    compact = open_session(source, rules=rules)
    assert isinstance(compact.evaluate().blocks[-1].columns[2].cells.stored, Packed)
    assert everything_shown(compact) == everything_shown(plain)

    for session in (plain, compact):
        session.change(hand_edits.set_cells(session, [300], "kind", "b"), "Edited")
        session.change(hand_edits.drop(session, [301]), "Dropped")
    assert everything_shown(compact) == everything_shown(plain)
