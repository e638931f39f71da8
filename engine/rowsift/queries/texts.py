"""Gives the engine's text functions the meaning that they have in row expressions."""

import re

from rowsift.queries.engine import Engine, Node, text_literal
from rowsift.queries.trees import arguments_of, called, with_arguments, written_text
from rowsift.series import SPACES

_WHITE_SPACE = text_literal(SPACES)
_FINAL_SIGMA = r"CASE WHEN contains(_0, 'Σ') THEN regexp_replace(_0, '(\pL)Σ(\PL|$)', '\1ς\2', 'g') ELSE _0 END"
# Trimming a list of characters takes ten times as long, and plain ASCII has no white space but the space.
_TRIM = "CASE WHEN regexp_matches(_0, '[^ -~]') THEN {0}(_0, {1}) ELSE {0}(_0) END"
_SUBSTRING = "CASE WHEN _2 < 0 THEN error('the count is negative') ELSE substr(_0, _1, _2) END"
_TEMPLATES = {
    ("upper", 1): "upper(replace(_0, 'ß', 'SS'))",
    ("lower", 1): f"lower(replace({_FINAL_SIGMA}, 'İ', 'i\N{COMBINING DOT ABOVE}'))",
    **{(name, 1): _TRIM.format(name, _WHITE_SPACE) for name in ("trim", "ltrim", "rtrim")},
    **{(name, 3): _SUBSTRING for name in ("substr", "substring")},
    ("split_part", 3): "CASE WHEN _2 = 0 THEN error('pieces count from 1') ELSE split_part(_0, _1, _2) END",
}
# The engine's own classes hold only ASCII. Each of these goes between brackets.
_CLASSES = {
    r"\w": r"\pL\pM\p{Nd}\p{Nl}\p{Pc}",
    r"\W": r"\p{No}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\pS\pZ\pC",
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": r"\t-\r\x85\pZ",
    r"\S": r"\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\pL\pM\pN\pP\pS\p{Cf}\p{Co}",
}
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_ESCAPE_OR_BRACKETS = re.compile(r"\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^]\\])*\]", re.DOTALL)


def agreeing(call: Node, engine: Engine) -> Node:
    """The call, whose arguments are rewritten already."""
    name, arguments = called(call), arguments_of(call)
    if template := _TEMPLATES.get((name, len(arguments))):
        return engine.fill(template, *arguments)
    if name.startswith("regexp_") and len(arguments) > 1 and (pattern := written_text(arguments[1])):
        return with_arguments(call, arguments[0], engine.fill(text_literal(_in_unicode(pattern))), *arguments[2:])
    return call


def _in_unicode(pattern: str) -> str:
    def widened(found: re.Match[str]) -> str:
        if found[0] in _CLASSES:
            return f"[{'^' if found[0].isupper() else ''}{_CLASSES[found[0].lower()]}]"
        return _ESCAPE.sub(lambda escape: _CLASSES.get(escape[0], escape[0]), found[0])

    return _ESCAPE_OR_BRACKETS.sub(widened, pattern)
