from tests.support import run
from tests.values.column import NO, check


def test_booleans():
    check('type = "boolean"', {"TRUE": True, "no": False, "1": True, "N": False, "Ja": True, "maybe": NO, "2": NO})


def test_emails():
    good = ["a@example.com", "o'neil+x@mail.example.co.uk", "zoë@bücher.example", "a@xn--bcher-kva.xn--p1ai"]
    bad = ["a at example.com", "a@@example.com", "a@example", "a..b@example.com", "a b@example.com", "a@example.c"]
    bad += ["a@example.com, b@example.com", "a@-example.com", "a@example..com", "@example.com", "Al <a@example.com>"]
    check('type = "email"', {address: address for address in good} | dict.fromkeys(bad, NO))


def test_json_stays_nested():
    clean, rejected = run('k,v\na,"[1,\n ""x""]"\nb,[1\n', 'columns.v.type = "json"')
    assert clean == [{"k": "a", "v": [1, "x"]}]
    assert "not JSON" in rejected[4]
