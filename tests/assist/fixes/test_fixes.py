from decimal import Decimal

import pytest

import rowsift
from rowsift.assist.fixes import enforce, fixes_for, preview, with_fixes
from rowsift.profile.writing import profile_text
from rowsift.rules.shapes import UNGARBLED, WHOLE_NUMBER
from rowsift.run_options import RunOptions
from tests.assist import tables
from tests.assist.support import apply, clean, offered, session_of
from tests.support import DATA, SAMPLES, open_session, read_csv, read_jsonl, write, write_csv

WEEKLY = SAMPLES / "weekly"
# Where a case has several problems, the rule of the one that its fix is for.
RULE_OF_FIX = {"Empty": "type", "A point": "decimal_mark"}


@pytest.mark.parametrize(
    ("rules", "values", "expected"),
    [
        ('type = "decimal"', "1.50|$2.00|($3.00)", ["1.50", "2.00", "-3.00"]),
        ('type = "decimal"', "1.50|$2.00|$4.00|€3.00", ["1.50"]),
        ('type = "money", currency = "$"', "$1|€3|1.3k", ["1"]),
        ('type = "integer"', "1|two|Twenty-One|N/A|2.5|several", ["1", "2", "21", None]),
        ('type = "decimal"', "2 kg|3kg|4 Kilos", ["2", "3", "4"]),
        ('type = "decimal"', "2|500 g", ["2"]),
        ('type = "decimal"', "2 kg|500 g", []),
        ('type = "decimal"', "2m|3m", []),
        ('type = "date"', "2026-01-31|46023|TBD", ["2026-01-31", None]),
        ('type = "date"', "03/04/2026", []),
        ('allowed = ["Toys", "Office Supplies"]', "Toy|TOYS|Supplies, Office", ["Toys", "Toys", "Office Supplies"]),
        ('allowed = ["Furniture", "Electronics"]', "Furnature|Eletronics", ["Furniture", "Electronics"]),
        ('allowed = ["US"]', "US|NA", ["US"]),
    ],
)
def test_ticked_fixes_give_only_right_values(rules, values, expected):
    session = session_of(values.split("|"), rules)
    apply(session)
    assert clean(session) == expected


@pytest.mark.parametrize(
    ("value", "allowed"),
    [
        ("Austria", "Australia"),
        ("Australian", "Australia"),
        ("Columbia", "Colombia"),
        ("Gambia", "Zambia"),
        ("male", "female"),
        ("unpaid", "paid"),
        ("employer", "employee"),
        ("Type 2", "Type 1"),
        ("Plan B", "Plan A"),
        ("A-", "A+"),
        ("A", "A-"),
        ("C#", "C"),
        ("-5", "5"),
        ("1 2", "12"),
        ("iPhone Xs", "iPhone X"),
        ("Pixel 7a", "Pixel 7"),
        ("Paris London", "London Paris"),
    ],
)
def test_another_real_value_is_never_ticked(value, allowed):
    session = session_of([*[allowed] * 20, value], f'allowed = ["{allowed}"]')
    assert not any(fix.safe for fix in offered(session).fixes)


@pytest.mark.parametrize(
    ("rules", "values", "label", "expected"),
    [
        ('type = "date"', "Jan 2, 2026|46023", "Excel", ["2026-01-02", "2026-01-01"]),
        ('type = "date"', "03/04/2026", "Month first", ["2026-03-04"]),
        ('type = "date"', "2026-01-02 08:00", "datetime", ["2026-01-02T08:00:00"]),
        ('type = "decimal"', "1.5|2,5|1.234", "A point", ["1.5", "1.234"]),
        ('type = "decimal", scale = 2', "1.234567", "6 decimal", ["1.234567"]),
        ('type = "integer"', "1|2.5", "fractions", ["1", "2.5"]),
        ('type = "integer"', "1|x", "as text", ["1", "x"]),
        ('type = "money"', "$1|$2|€3|x", "Empty", ["1", "2", None]),
        ('type = "money"', "5|1.3k|0.3k|-2K|0.25 k|1.2345k", "thousands", ["5", "1300", "300", "-2000", "250"]),
        ('type = "email"', "a at b.org|c@@d.org", "@", ["a@b.org", "c@d.org"]),
        ('type = "money"', "5.00 CR|7.00 DR", "DR is negative", ["5.00", "-7.00"]),
        ('type = "money"', "5.00|7.00 CR", "the others are negative", ["-5.00", "7.00"]),
        ('type = "date", full_years = true', "31/01/98", "two-digit years", ["1998-01-31"]),
        ('type = "phone"', "+44 113 496 0142|0113 496 0143", "in GB", ["+441134960142", "+441134960143"]),
        ('allowed = ["Spain"], on_fail = "warn"', "Spain|spain|France", "as countries", ["ES", "ES", "FR"]),
        ("required = true", "a|a||b", "default", ["a", "a", "a", "b"]),
        ("required = true", "a|b||c", "above", ["a", "b", "b", "c"]),
        ("pattern = '\\d{5}'", "02134|2134", "zeros", ["02134", "02134"]),
        ('allowed = ["a"]', "a|b", "Allow b", ["a", "b"]),
        ('allowed = ["paid"]', "payed", "→", ["paid"]),
        ('allowed = ["a"]', "a|b", "Warn", ["a", "b"]),
        ('allowed = ["a"]', "a|b", "Drop", ["a"]),
        ('allowed = ["a"], on_fail = "warn"', "a|b", "Make it a rule", ["a"]),
        ('misspelt = { Bostn = "Boston" }', "Bostn|Boston", "→", ["Boston", "Boston"]),
        ("unique = true", "a|b|a", "first", ["a", "b"]),
        ("unique = true", "a|b|a", "last", ["b", "a"]),
        ('decided_by = "k", expected = { r0 = "Oslo" }', "Rome|Rome", "with the same k", ["Oslo", "Rome"]),
        ('required = true, decided_by = "k", expected = { r0 = "Oslo" }', "|Rome", "with the same k", ["Oslo", "Rome"]),
    ],
)
def test_a_chosen_fix(rules, values, label, expected):
    session = session_of(values.split("|"), rules)
    apply(session, label, RULE_OF_FIX.get(label))
    assert clean(session) == expected


@pytest.mark.parametrize(("values", "is_offered"), [("$1|$2|€3", False), ("$1|€2|€3", True)])
def test_another_currency_is_offered_only_if_it_is_the_commoner(values, is_offered):
    fixes = offered(session_of(values.split("|"), 'type = "money", currency = "$"')).fixes
    assert any("€" in fix.label for fix in fixes) == is_offered


def test_only_a_line_with_one_likely_reading_gets_its_quotes():
    tidy = '1,"Lee, Ann",Oslo\n2,Bo,"Ann, MI"\n' + "3,Cy,Rome\n" * 9
    source = write("in.csv", f"id,name,city\n{tidy}4,Lee, Ann,Rome\n5,Lee, Ann, MI\n6,Wu, Li,Rome\n7,Bo,Lee, Ann\n")
    session = open_session(source, rules="read.header_line = 1")
    assert str(apply(session, '"Lee, Ann" as one cell')) == "clean 11 → 12 (+1); 3 still fail this"
    assert clean(session)[-1] == "Lee, Ann"


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        (r"\d{5}", "not shaped like 12345"),
        (r"[A-Z]{2}-\d+|\d+\.\d (?:kg|kgs)", "not shaped like AB-123 or 123.1 kg"),
        (WHOLE_NUMBER, "not a whole number"),
        (r"a.*b", "not in the expected format"),
    ],
)
def test_a_pattern_is_put_in_words(pattern, problem):
    assert offered(session_of(["x"], f"pattern = '{pattern}'")).cause.problem == problem


def test_no_fix_takes_the_type_from_a_column_that_an_expression_needs():
    session = open_session(
        write("in.csv", "k,n\na,1\nb,x\n"), rules='columns.n.type = "integer"\ncolumns.m.derive = "n * 2"'
    )
    result, cause, fixes = offered(session)
    assert all(preview(session, result, cause, [fix]).after.read == 2 for fix in fixes)


def test_allowing_takes_only_what_the_other_fixes_leave():
    session = session_of(["Toys", "toys", "Games"], 'allowed = ["Toys"]')
    result, cause, fixes = offered(session)
    ticked = [fix for fix in fixes if fix.safe or "Games" in fix.label]
    assert with_fixes(session, result, cause, ticked).profile.column("v").get("allowed") == ("Toys", "Games")


def test_the_effect_says_what_becomes_of_the_rows():
    source = write("in.csv", "v,n\nToys,1\ntoys,2\ntoys,x\nGames,3\n")
    session = open_session(source, rules='columns.v.allowed = ["Toys"]\ncolumns.n.type = "integer"')
    assert str(apply(session)) == "clean 1 → 2 (+1); 1 fails something else; 1 still fails this"
    session = session_of(["a", "b", "c"], 'allowed = ["a"], on_fail = "warn"')
    assert str(apply(session, "Dismiss")) == "2 warnings go; clean stays 3"


@pytest.mark.parametrize(
    "rules",
    [
        'columns.a = { unique = true, on_fail = "warn" }',
        'keys = [{ columns = ["A", "b"], on_fail = "warn" }]',
        """checks = [{ expr = "c = 'x'", on_fail = "warn" }]""",
    ],
)
def test_any_warning_can_be_enforced_or_dismissed(rules):
    session = open_session(write("in.csv", "a,b,c\n1,2,x\n1,2,y\n"), rules=rules)
    cause = offered(session).cause
    assert rowsift.run("in.csv", enforce(session.document.profile, cause)).counts.rejected == 1
    apply(session, "Dismiss")
    assert not session.evaluate().problems


def test_every_fix_of_a_messy_table_applies_and_can_be_saved():
    tidy = tables.table(tables.orders, 150)
    rows, _ = tables.spoil(tidy, [tables.mistyped, tables.swapped, tables.blanked], tidy[0], rate=0.03)
    rows[0][3:5] = ["*", "^a$"]  # Names that Polars would take for patterns.
    rows[9] = rows[9][:4]
    session = open_session(write_csv("in.csv", rows))
    result = session.evaluate()
    for problem in result.problems:
        fixes = fixes_for(session, result, problem.cause)
        assert sum(fix.safe and fix.exclusive for fix in fixes) <= 1
        for fix in fixes:
            document = with_fixes(session, result, problem.cause, [fix])
            assert document != result.document, fix.label
            assert session.evaluate(document, aside=True).counts.read == result.counts.read
        assert rowsift.parse_profile(profile_text(document.profile)) == document.profile.shareable()


def test_the_ticked_fixes_of_one_week_are_right_on_the_next():
    session = open_session(WEEKLY / "week1.csv")
    for rule in ("allowed", "unique", "min", "pattern"):
        apply(session, rule=rule)
    profile = session.document.profile.with_setting("line", "derive", "_line")
    for week in ("week1", "week2"):
        rowsift.run(WEEKLY / f"{week}.csv", profile, "out.jsonl", rejects="bad.csv")
        rows = {row["line"]: row for row in read_jsonl("out.jsonl")}
        answers = {int(row["line"]): row for row in read_csv(DATA / f"{week}.answers.csv")}
        assert len({row["Order ID"] for row in rows.values()}) == len(rows)
        assert {row["Qty"] for row in rows.values()} == set(range(1, 10))
        assert len(answers.keys() - rows.keys()) < 0.01 * len(answers)
        for line in rows.keys() & answers.keys():
            amount = answers[line]["amount"]
            assert rows[line]["Order Date"] == answers[line]["order_date"]
            assert rows[line]["Amount"] == (Decimal(amount) if amount else None)
        assert {row["Category"] for row in rows.values()} == {"Electronics", "Furniture", "Office Supplies", "Toys"}
    assert any(
        '"Furnitur"' in row["_reasons"] and 'probably "Furniture"' in row["_reasons"] for row in read_csv("bad.csv")
    )


def test_a_recurring_word_can_be_treated_as_empty_but_is_not_ticked():
    session = session_of(["1", *["k.A.", "two", "1x1", "N/A"] * 3, "once"], 'type = "integer"')
    emptying = {fix.label: fix.safe for fix in offered(session).fixes if fix.label.startswith("Treat")}
    assert emptying == {"Treat N/A as empty": True, "Treat k.A. as empty": False}
    apply(session, "Treat k.A.")
    assert clean(session) == ["1", None, None, None]


def test_a_word_can_be_treated_as_empty_wherever_it_fails_and_nowhere_else():
    rules = "\n".join(f'columns.{name}.type = "integer"' for name in "abc")
    session = open_session(write("in.csv", "a,b,c,d\noops,1,1,oops\n2,oops,2,x\n3,3,bad,y\n"), rules=rules)
    apply(session, "Treat oops as empty in every column where it fails (2)")
    assert [session.document.profile.column(name).get("nulls") for name in "abcd"] == [("oops",), ("oops",), None, None]
    assert clean(session, 3) == ["oops", "x"]


def test_a_quotient_that_does_not_end_can_be_rounded():
    rules = 'columns.a.type = "integer"\ncolumns.share.derive = "10 / a"'
    session = open_session(write("in.csv", "k,a\nx,3\ny,4\nz,0\n"), rules=rules)
    apply(session, "Round to 2")
    assert clean(session, 2) == ["3.33", "2.50"]


def test_a_contested_value_is_not_offered_for_a_blank():
    rules = 'required = true, decided_by = "k", expected = { r0 = "Oslo" }, contested = true'
    fixes = offered(session_of(["", "Rome"], rules)).fixes
    assert fixes
    assert all(fix.hand_edits is None for fix in fixes)


def test_rounding_is_not_offered_where_it_does_not_help():
    rules = 'columns.a.type = "integer"\ncolumns.share.derive = "10 / a"'
    fixes = offered(open_session(write("in.csv", "k,a\nx,0\ny,4\n"), rules=rules)).fixes
    assert not any("Round" in fix.label for fix in fixes)


def test_garbled_text_can_be_repaired():
    session = session_of(["MÃ¼ller", "Zoë", "itâ€™s"], f"pattern = '{UNGARBLED}'")
    apply(session, "Repair garbled text")
    assert clean(session) == ["Müller", "Zoë", "it’s"]


def test_dropping_a_total_is_saved_as_a_rule():
    session = open_session(write("in.csv", "item,qty\nnuts,1\nbolts,2\nnails,4\nTotal,9\n"), rules="")
    apply(session)
    next_week = write("next.csv", "item,qty\nnuts,5\nbolts,6\nnails,7\nTotal,18\n")
    counts = rowsift.run(next_week, rowsift.parse_profile(profile_text(session.document.profile))).counts
    assert (counts.clean, counts.rejected, counts.dropped) == (3, 0, 1)


@pytest.mark.parametrize(("label", "expected"), [("→", ["Oslo", "Bergen"]), ("Warn only", ["Oslo", "Bergn", "Rome"])])
def test_keys_that_another_table_lacks(label, expected):
    write("towns.csv", "town,county\nOslo,Oslo\nBergen,Vestland\n")
    rules = write("p.toml", 'version = 1\n[lookups.towns]\nfile = "towns.csv"\non = { v = "town" }\n')
    session = RunOptions(profile=rules).session([write("in.csv", "k,v\n1,Oslo\n2,Bergn\n3,Rome\n")])
    session.load()
    apply(session, label)
    assert clean(session) == expected
