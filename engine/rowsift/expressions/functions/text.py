"""Text. Positions count characters, from 1."""

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import coerced
from rowsift.expressions.functions.declaration import function, operator, written_number
from rowsift.expressions.literals import text_literal
from rowsift.expressions.value import Kind, Value, compute, lift

_MAX_BYTES = 1_000_000
_SPACE = text_literal(" ")


def short_enough(text: Value, growth: pl.Expr) -> Value:
    """Fails the rows that a replacement would blow up, before it does: nested ones grow exponentially."""
    too_long = lift(compute((growth > 0) & (_bytes(text) + growth > _MAX_BYTES)))
    # Polars also replaces in the text that lies under a null, so that is emptied first.
    emptied = Value.of(Kind.TEXT, pl.when(too_long).then(pl.lit("")).otherwise(text.expr))
    return emptied.inheriting([text]).failing(too_long, "the text is too long")


def _bytes(text: Value) -> pl.Expr:
    return text.expr.str.len_bytes().cast(pl.Int64)


def _characters(text: Value) -> pl.Expr:
    return text.expr.str.len_chars().cast(pl.Int64)


def _bounded(count: Value) -> pl.Expr:
    """A count that sums cannot wrap."""
    return count.expr.clip(-(2**31), 2**31)


def _slice(text: Value, start: pl.Expr, end: pl.Expr) -> Value:
    start = start.clip(0)
    length = (end - start).clip(0)
    # Polars reads a null length as "to the end".
    return Value.of(Kind.TEXT, pl.when(length.is_not_null()).then(_per_row(text, length).str.slice(start, length)))


def _per_row(text: Value, like: pl.Expr) -> pl.Expr:
    """Some of Polars' string functions do not spread one text over a column of arguments."""
    return pl.when(like.is_not_null()).then(text.expr)


@operator("||(value, other)")
def joined(left: Value, right: Value) -> Value:
    left, right = coerced(left, Kind.TEXT), coerced(right, Kind.TEXT)
    return Value.of(Kind.TEXT, left.expr + right.expr).inheriting([left, right])


@function("concat(value, …)", "The values joined as text, skipping nulls. With ||, a null makes the result null.")
def concat(*values: Value) -> Value:
    return concat_ws(text_literal(""), *values)


@function("concat_ws(fill, value, …)", "The values joined as text with the fill between them, skipping nulls.")
def concat_ws(fill: Value, *values: Value) -> Value:
    texts = [coerced(value, Kind.TEXT) for value in values]
    whole = pl.concat_str([text.expr for text in texts], separator=str(fill.literal), ignore_nulls=True)
    return Value.of(Kind.TEXT, whole).inheriting(texts)


@function("lower(text)", "In lower case.")
def lower(text: Value) -> Value:
    return Value.of(Kind.TEXT, text.expr.str.to_lowercase())


@function("upper(text)", "In upper case.")
def upper(text: Value) -> Value:
    return Value.of(Kind.TEXT, text.expr.str.to_uppercase())


@function("length(text)", "The number of characters.", "len", "char_length")
def length(text: Value) -> Value:
    return Value.of(Kind.INTEGER, _characters(text))


@function("trim(text[, characters])", "Without white space, or those characters, at either end.")
def trim(text: Value, *characters: Value) -> Value:
    return rtrim(ltrim(text, *characters), *characters)


@function("ltrim(text[, characters])", "Without white space, or those characters, at the start.")
def ltrim(text: Value, characters: Value | None = None) -> Value:
    if characters is None:
        return Value.of(Kind.TEXT, text.expr.str.strip_chars_start())
    return Value.of(Kind.TEXT, _per_row(text, characters.expr).str.strip_chars_start(characters.expr))


@function("rtrim(text[, characters])", "Without white space, or those characters, at the end.")
def rtrim(text: Value, characters: Value | None = None) -> Value:
    if characters is None:
        return Value.of(Kind.TEXT, text.expr.str.strip_chars_end())
    return Value.of(Kind.TEXT, _per_row(text, characters.expr).str.strip_chars_end(characters.expr))


@function(
    "substr(text, start[, count])", "The characters from start on. A negative start counts from the end.", "substring"
)
def substr(text: Value, start: Value, count: Value | None = None) -> Value:
    first = pl.when(start.expr < 0).then(_characters(text) + _bounded(start)).otherwise(_bounded(start) - 1)
    if count is None:
        return _slice(text, first, _characters(text))
    return _slice(text, first, first + _bounded(count)).failing(count.expr < 0, "the count is negative")


@function("left(text, count)", "The first characters. A negative count leaves that many off the end.")
def left(text: Value, count: Value) -> Value:
    end = pl.when(count.expr < 0).then(_characters(text) + _bounded(count)).otherwise(_bounded(count))
    return _slice(text, pl.lit(0, pl.Int64), end)


@function("right(text, count)", "The last characters. A negative count leaves that many off the start.")
def right(text: Value, count: Value) -> Value:
    start = pl.when(count.expr < 0).then(-_bounded(count)).otherwise(_characters(text) - _bounded(count))
    return _slice(text, start, _characters(text))


@function("replace(text, old, new)", "With every occurrence of old replaced by new.")
def replace(text: Value, old: Value, new: Value) -> Value:
    def pieces(whole: Value) -> pl.Expr:
        return _per_row(whole, old.expr + new.expr).str.split(old.expr)

    if old.literal and new.literal is not None:
        found = text.expr.str.count_matches(old.literal, literal=True)
        text = short_enough(text, found * (_bytes(new) - _bytes(old)))
        changed = text.expr.str.replace_all(old.literal, new.literal, literal=True)
    else:
        text = short_enough(text, (pieces(text).list.len().cast(pl.Int64) - 1) * (_bytes(new) - _bytes(old)))
        changed = pl.when(old.expr == "").then(_per_row(text, new.expr)).otherwise(pieces(text).list.join(new.expr))
    return Value.of(Kind.TEXT, changed).inheriting([text])


@function("split_part(text, separator, count)", "That piece of the text, or ''. A negative count starts at the end.")
def split_part(text: Value, separator: Value, count: Value) -> Value:
    pieces = _per_row(text, separator.expr.is_null() | count.expr.is_null()).str.split(separator.expr)
    index = pl.when(count.expr > 0).then(_bounded(count) - 1).otherwise(_bounded(count))
    present = pl.all_horizontal(value.expr.is_not_null() for value in (text, separator, count))
    piece = pl.when(present).then(pieces.list.get(index, null_on_oob=True).fill_null(""))
    return Value.of(Kind.TEXT, piece).failing(count.expr == 0, "pieces count from 1")


@function("lpad(text, width[, fill])", "Filled on the left to that width. Longer text stays whole.")
def lpad(text: Value, width: Value, fill: Value = _SPACE) -> Value:
    return Value.of(Kind.TEXT, text.expr.str.pad_start(*_padding(width, fill)))


@function("rpad(text, width[, fill])", "Filled on the right to that width. Longer text stays whole.")
def rpad(text: Value, width: Value, fill: Value = _SPACE) -> Value:
    return Value.of(Kind.TEXT, text.expr.str.pad_end(*_padding(width, fill)))


def _padding(width: Value, fill: Value) -> tuple[int, str]:
    if len(str(fill.literal)) != 1:
        raise RowsiftError("The fill is not one character", "Write one, such as '0'.")
    return written_number(width, 0, 1_000), str(fill.literal)


@function("starts_with(text, part)", "Whether the text starts with the part.")
def starts_with(text: Value, part: Value) -> Value:
    return Value.of(Kind.BOOLEAN, _per_row(text, part.expr).str.starts_with(part.expr))


@function("ends_with(text, part)", "Whether the text ends with the part.")
def ends_with(text: Value, part: Value) -> Value:
    return Value.of(Kind.BOOLEAN, _per_row(text, part.expr).str.ends_with(part.expr))


@function("contains(text, part)", "Whether the part occurs in the text.")
def contains(text: Value, part: Value) -> Value:
    return Value.of(Kind.BOOLEAN, _per_row(text, part.expr).str.contains(part.expr, literal=True))


@function("strpos(text, part)", "Where the part first occurs, or 0. Also position(part IN text).", "instr")
def strpos(text: Value, part: Value) -> Value:
    before = _per_row(text, part.expr).str.split(part.expr).list.first().str.len_chars()
    position = pl.when(part.expr == "").then(1).otherwise(before + 1)
    return Value.of(Kind.INTEGER, position * contains(text, part).expr.cast(pl.Int64))


@operator("position(part, text)")
def position_in(part: Value, text: Value) -> Value:
    return strpos(text, part)
