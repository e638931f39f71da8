"""LIKE and regular expressions."""

import re
from functools import partial

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.functions.declaration import function, operator, written_choice, written_number
from rowsift.expressions.functions.text import short_enough
from rowsift.expressions.literals import number_literal, text_literal
from rowsift.expressions.value import SqlType, Value
from rowsift.wording import quoted

_NOTHING = text_literal("")
_WHOLE_MATCH = number_literal("0")
_WILDCARDS = {"%": ".*", "_": "."}
# In a replacement, a backslash comes before a group's number or another backslash.
_ESCAPE = re.compile(r"\\([0-9\\])")


def _like(mode: str, text: Value, pattern: Value, escape: Value = _NOTHING) -> Value:
    """LIKE, as a regular expression with the flags `mode`."""
    mark = str(escape.literal)
    if len(mark) > 1:
        raise RowsiftError(f"ESCAPE {quoted(mark)} is more than one character", "Write one, such as '!'.")
    # A piece is one character, with the escape mark if it has one.
    pieces = re.findall(f"{re.escape(mark)}.|." if mark else ".", str(pattern.literal), re.DOTALL)
    regex = "".join(_WILDCARDS.get(piece, pl.escape_regex(piece[-1])) for piece in pieces)
    return Value.of(SqlType.BOOLEAN, text.expr.str.contains(f"(?{mode})^{regex}$"))


operator("like(text, pattern[, fill])")(partial(_like, "s"))
operator("ilike(text, pattern[, fill])")(partial(_like, "si"))


def _regex(pattern: Value, flags: str = "") -> str:
    regex = ("(?i)" if "i" in flags else "") + str(pattern.literal)
    try:
        # Polars compiles a pattern only once it meets a value.
        pl.Series([""]).str.contains(regex)
    except pl.exceptions.PolarsError as error:
        reason = re.search("error: (.+)", str(error).split("regex parse error")[-1])
        cause = f"{quoted(str(pattern.literal))} is not a regular expression"
        if reason:
            cause += f": {reason[1]}"
        raise RowsiftError(cause, "Put a backslash before signs that stand for themselves.") from None
    return regex


def _flags(flags: Value, choices: list[str]) -> str:
    return written_choice(flags, choices) if flags.literal else ""


def _check_group(regex: str, group: int) -> None:
    dtype = pl.Series([""]).str.extract_groups(regex).dtype
    group_count = len(dtype.fields) if isinstance(dtype, pl.Struct) else 0
    if group > group_count:
        raise RowsiftError(f"{quoted(regex)} has no group {group}", "Put the part you want in parentheses.")


@function(
    "regexp_matches(text, pattern[, flags])",
    "Whether the pattern occurs in the text; flag 'i' ignores case. Also written with ~.",
    "regexp_like",
)
def regexp_matches(text: Value, pattern: Value, flags: Value = _NOTHING) -> Value:
    return Value.of(SqlType.BOOLEAN, text.expr.str.contains(_regex(pattern, _flags(flags, ["i"]))))


@function("regexp_full_match(text, pattern[, flags])", "Whether the pattern matches the whole text.")
def regexp_full_match(text: Value, pattern: Value, flags: Value = _NOTHING) -> Value:
    regex = _regex(pattern, _flags(flags, ["i"]))
    return Value.of(SqlType.BOOLEAN, text.expr.str.contains(f"^(?:{regex})$"))


@function("regexp_extract(text, pattern[, group])", "The first match, or that group of it. Null if there is none.")
def regexp_extract(text: Value, pattern: Value, group: Value = _WHOLE_MATCH) -> Value:
    regex = _regex(pattern)
    index = written_number(group, 0, 99)
    _check_group(regex, index)
    return Value.of(SqlType.TEXT, text.expr.str.extract(regex, index))


@function(
    "regexp_replace(text, pattern, replacement[, flags])",
    r"Replaces the first match, or all with flag 'g'. \1 in the replacement is the first group.",
)
def regexp_replace(text: Value, pattern: Value, replacement: Value, flags: Value = _NOTHING) -> Value:
    chosen = _flags(flags, ["g", "i", "gi", "ig"])
    # Polars takes a pattern without special signs as plain text, and then leaves $ in the replacement alone.
    regex = f"(?:{_regex(pattern, chosen)})"
    written = str(replacement.literal)
    groups = [int(escaped) for escaped in _ESCAPE.findall(written) if escaped.isdigit()]
    _check_group(regex, max(groups, default=0))

    matches = text.expr.str.count_matches(regex).cast(pl.Int64)
    replacements = matches if "g" in chosen else matches.sign()
    most_copied = text.expr.str.len_bytes().cast(pl.Int64) * len(groups)
    text = short_enough(text, replacements * len(written.encode()) + most_copied)

    template = _ESCAPE.sub(_in_polars_spelling, written.replace("$", "$$"))
    replace = text.expr.str.replace_all if "g" in chosen else text.expr.str.replace
    return Value.of(SqlType.TEXT, replace(regex, template)).inheriting([text])


def _in_polars_spelling(escape: re.Match[str]) -> str:
    escaped = escape[1]
    return "${" + escaped + "}" if escaped.isdigit() else escaped
