"""Mistakes that show before parsing, above all a spreadsheet's habits, each with what to write instead."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import TYPE_NAMES
from rowsift.expressions.functions import FUNCTIONS, find_function
from rowsift.expressions.names import KEYWORDS, suggestion
from rowsift.expressions.tokens import Token, error_at, tokenize
from rowsift.wording import quoted

_MAX_LENGTH = 20_000
_ROW_WISE = "An expression sees one row at a time: ask questions about many rows in a query."
_NO_CELLS = "Name the column, as in quantity * unit_price. Each row uses its own cells."
# Words that may stand before a parenthesis without being functions.
_SYNTAX = {*KEYWORDS, *TYPE_NAMES, "cast", "try_cast", "extract", "position", "select", "where", "exists", "over"}

_INSTEAD_OF_SIGNS = {
    "&": "Join text with ||, as in first || ' ' || last, or with concat(). Join conditions with AND.",
    "^": "Write power(x, 2).",
    "[]": 'Put a column\'s name in double quotes, as in "Unit Price".',
    "{}": "Write a list in parentheses, as in status IN ('paid', 'sent').",
    ";": "Put commas between arguments, and a point in numbers, as in round(x * 1.19, 2).",
    "$@": f"{_NO_CELLS} Write amounts in plain digits.",
    "!": "Write NOT, or <> for not equal. To use another sheet or file, add a lookup.",
    "|": "Join conditions with OR, and text with ||.",
    "‘’“”„": "Use straight quotes: 'single' for text, and \"double\" for a column's name.",
    "≥≤≠": "Write >=, <= or <>.",
    "×÷": "Write * or /.",
}
_INSTEAD_OF_FUNCTIONS = {
    "today now getdate": "Write current_date, the day of the run.",
    "iferror ifna iserror iserr isna": (
        "Write coalesce(x, 0) for an empty x, a / nullif(b, 0) for a zero divisor, or TRY_CAST(x AS DECIMAL) for text."
    ),
    "vlookup hlookup xlookup lookup index match": "Add a lookup, which brings in columns from another file by a key.",
    "ifs switch choose": "Write CASE WHEN x > 9 THEN 'high' WHEN x > 5 THEN 'middle' ELSE 'low' END.",
    "isblank isnull": "Write x IS NULL, or coalesce(x, 0) to fill it in.",
    "isnumber istext": "Write TRY_CAST(x AS DECIMAL) IS NOT NULL for text that is a number.",
    "mid": "Write substr(text, start, count).",
    "proper": "Write initcap(text).",
    "concatenate": "Write concat(a, b).",
    "textjoin": "Write concat_ws(', ', a, b).",
    "substitute": "Write replace(text, old, new).",
    "find search": "Write strpos(text, part), or text ILIKE '%part%' to test for it in any case.",
    "textbefore textafter textsplit": "Write split_part(text, ',', 1).",
    "exact": "Write a = b, which minds case.",
    "text": "Write strftime(date, '%Y-%m') for a date, or CAST(x AS TEXT).",
    "value numbervalue": "Give the column a type, or write CAST(x AS DECIMAL).",
    "datevalue": "Give the column the type date, or write strptime(text, '%d/%m/%Y').",
    "datedif": "Write date_sub('year', start, end) for whole years, months or days.",
    "days": "Subtract the dates, as in shipped - ordered.",
    "eomonth": "Write last_day(date), or last_day(date + INTERVAL '1 month').",
    "edate dateadd": "Write date + INTERVAL '3 months'.",
    "weekday": "Write isodow(date), from 1 for Monday, or dayname(date).",
    "weeknum isoweeknum": "Write week(date), which is the ISO week.",
    "int": "Write floor(x), or CAST(x AS INTEGER) for text.",
    "rounddown": "Write trunc(x, 2).",
    "roundup": "Write ceil(x), or ceil(x * 100) / 100 for two places.",
    "log": "Write log10(x), or ln(x) for the natural logarithm.",
    "max min": f"Write greatest(a, b) or least(a, b). {_ROW_WISE}",
    "sum average avg": f"Write a + b, with coalesce(b, 0) if b may be empty. {_ROW_WISE}",
    "count counta countif countifs sumif sumifs averageif sumproduct median": _ROW_WISE,
    "row": "Write _line, the row's line in its source.",
}
_BY_SIGN = {sign: remedy for signs, remedy in _INSTEAD_OF_SIGNS.items() for sign in signs}
_BY_FUNCTION = {name: remedy for names, remedy in _INSTEAD_OF_FUNCTIONS.items() for name in names.split()}


class _Mistake(Struct, frozen=True):
    token: Token
    cause: str
    remedy: str


def refuse_plain_mistakes(source: str) -> None:
    """Raise for the first mistake of this kind, which says more than the broken syntax around it would."""
    if len(source) > _MAX_LENGTH:
        raise RowsiftError(f"The SQL is longer than {_MAX_LENGTH:,} characters", "Split it into smaller steps.")
    broken = re.search("[\ud800-\udfff]", source)
    if broken:
        raise RowsiftError(f"Character {broken.start() + 1} of the SQL is not valid Unicode", "Type it again.")
    for mistake in _mistakes(tokenize(source)):
        raise error_at(source, mistake.token.start, mistake.cause, mistake.remedy)


def for_unknown_column(token: Token, name: str, names: Sequence[str]) -> str:
    if token.kind == "word" and re.fullmatch(r"[A-Z]{1,2}[0-9]{1,7}", name):
        return _NO_CELLS
    if token.key in ("today", "now", "current_timestamp"):
        return _BY_FUNCTION["today"]
    remedy = suggestion(name, names, "Check its spelling.")
    if token.kind == "name":
        remedy += " Text goes in 'single quotes'."
    return remedy


def for_type_as_function(name: str) -> str:
    return _BY_FUNCTION.get(name, "To change a type, use CAST(… AS …).")


def _mistakes(tokens: Sequence[Token]) -> Iterator[_Mistake]:
    if tokens[0].key == "=":
        yield _Mistake(tokens[0], 'Unexpected "="', "Leave it out: an expression does not start with =.")
    pairs = list(pairwise(tokens))
    for token, following in pairs:
        if token.is_name and following.key == "(" and token.key not in _SYNTAX and not find_function(token.key):
            yield _unknown_function(token)
    for token, following in pairs:
        yield from _wrong_signs(token, following)


def _unknown_function(token: Token) -> _Mistake:
    remedy = _BY_FUNCTION.get(token.key)
    if remedy is None:
        remedy = suggestion(token.text, FUNCTIONS, f"{_ROW_WISE} It reads no file.", at_least=80)
    return _Mistake(token, f"The function {quoted(token.text)} is not available", remedy)


def _wrong_signs(token: Token, following: Token) -> Iterator[_Mistake]:
    if token.kind == "unclosed":
        yield _unclosed(token)
    if token.kind == "bad_number":
        remedy = "Write it in plain digits, or put a column's name in double quotes."
        yield _Mistake(token, f"Malformed number {quoted(token.text)}", remedy)
    if token.kind == "other":
        is_final_semicolon = token.text == ";" and following.kind == "end"
        remedy = _BY_SIGN.get(token.text, "Remove it, or put the name in double quotes.")
        yield _Mistake(token, f"Unexpected {quoted(token.text)}", "Remove it." if is_final_semicolon else remedy)
    if token.key == "%" and (following.kind == "end" or following.key in (")", ",", "*", "/")):
        yield _Mistake(token, 'Unexpected "%"', "Write 5% as 0.05. In SQL, % gives a remainder.")
    if (token.key, following.key) in (("(", "select"), (")", "over")):
        yield _Mistake(following, f"{following.key.upper()} is not available", _ROW_WISE)


def _unclosed(token: Token) -> _Mistake:
    if token.text.startswith("/*"):
        return _Mistake(token, "Unclosed comment", "End it with */ before starting another.")
    if token.text.startswith('""'):
        return _Mistake(token, "Empty name", "Test for an empty cell with x IS NULL, and give one with NULL.")
    return _Mistake(token, "Unclosed quote", "Put text in 'single' and names in \"double\" quotes.")
