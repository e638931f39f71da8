"""Text. Positions count characters, from 1."""

import polars as pl

from rowsift.errors import RowsiftError
from rowsift.expressions.casts import coerced
from rowsift.expressions.functions.declaration import function, operator, written_number
from rowsift.expressions.literals import text_literal
from rowsift.expressions.value import SqlType, Value, compute, lift
from rowsift.series import title_case

_MAX_BYTES = 1_000_000
_SPACE = text_literal(" ")


def short_enough(text: Value, growth: pl.Expr) -> Value:
    """The text, failed in the rows that `growth` more bytes would make too long. Nested replacements multiply."""
    too_long = lift(compute((growth > 0) & (_bytes(text) + growth > _MAX_BYTES)))
    # Polars also replaces in the text that lies under a null, so that is emptied first.
    emptied = Value.of(SqlType.TEXT, pl.when(too_long).then(pl.lit("")).otherwise(text.expr))
    return emptied.inheriting([text]).failing(too_long, "the text is too long")


def _bytes(text: Value) -> pl.Expr:
    return text.expr.str.len_bytes().cast(pl.Int64)


def _characters(text: Value) -> pl.Expr:
    return text.expr.str.len_chars().cast(pl.Int64)


def _bounded(count: Value) -> pl.Expr:
    """The count, limited so that adding a length to it cannot overflow."""
    return count.expr.clip(-(2**31), 2**31)


def _slice(text: Value, start: pl.Expr, end: pl.Expr) -> Value:
    start = start.clip(0)
    length = (end - start).clip(0)
    # Polars reads a null length as "to the end".
    return Value.of(SqlType.TEXT, pl.when(length.is_not_null()).then(_per_row(text, length).str.slice(start, length)))


def _per_row(text: Value, like: pl.Expr) -> pl.Expr:
    """The text, repeated for each row of `like`, which some of Polars' string functions do not do themselves."""
    return pl.when(like.is_not_null()).then(text.expr)


@operator("||(value, other)")
def joined(left: Value, right: Value) -> Value:
    left = coerced(left, SqlType.TEXT)
    right = coerced(right, SqlType.TEXT)
    return Value.of(SqlType.TEXT, left.expr + right.expr).inheriting([left, right])


@function("concat(value, …)", "The values joined as text, skipping nulls. With ||, a null makes the result null.")
def concat(*values: Value) -> Value:
    return concat_ws(text_literal(""), *values)


@function("concat_ws(fill, value, …)", "The values joined as text with the fill between them, skipping nulls.")
def concat_ws(fill: Value, *values: Value) -> Value:
    texts = [coerced(value, SqlType.TEXT) for value in values]
    whole = pl.concat_str([text.expr for text in texts], separator=str(fill.literal), ignore_nulls=True)
    return Value.of(SqlType.TEXT, whole).inheriting(texts)


@function("lower(text)", "In lower case.")
def lower(text: Value) -> Value:
    return Value.of(SqlType.TEXT, text.expr.str.to_lowercase())


@function("upper(text)", "In upper case.")
def upper(text: Value) -> Value:
    return Value.of(SqlType.TEXT, text.expr.str.to_uppercase())


@function("initcap(text)", "With a capital at the start of each word, and the rest in lower case.")
def initcap(text: Value) -> Value:
    return Value(SqlType.TEXT, title_case(text.series))


@function("strip_accents(text)", "Without accents: é becomes e. Letters such as ø and ß stay.")
def strip_accents(text: Value) -> Value:
    # The marks of scripts such as Hindi and Japanese are no accents, and lie outside this range.
    bare = text.expr.str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "")
    return Value.of(SqlType.TEXT, bare.str.normalize("NFC"))


@function("length(text)", "The number of characters.", "len", "char_length")
def length(text: Value) -> Value:
    return Value.of(SqlType.INTEGER, _characters(text))


@function("trim(text[, characters])", "Without white space, or those characters, at either end.")
def trim(text: Value, *characters: Value) -> Value:
    return rtrim(ltrim(text, *characters), *characters)


@function("ltrim(text[, characters])", "Without white space, or those characters, at the start.")
def ltrim(text: Value, characters: Value | None = None) -> Value:
    if characters is None:
        return Value.of(SqlType.TEXT, text.expr.str.strip_chars_start())
    return Value.of(SqlType.TEXT, _per_row(text, characters.expr).str.strip_chars_start(characters.expr))


@function("rtrim(text[, characters])", "Without white space, or those characters, at the end.")
def rtrim(text: Value, characters: Value | None = None) -> Value:
    if characters is None:
        return Value.of(SqlType.TEXT, text.expr.str.strip_chars_end())
    return Value.of(SqlType.TEXT, _per_row(text, characters.expr).str.strip_chars_end(characters.expr))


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

    growth_each_time = _bytes(new) - _bytes(old)
    if old.literal and new.literal is not None:
        occurrences = text.expr.str.count_matches(old.literal, literal=True)
        text = short_enough(text, occurrences * growth_each_time)
        changed = text.expr.str.replace_all(old.literal, new.literal, literal=True)
    else:
        # Polars replaces only by a constant, so the text is split at old and joined with new.
        occurrences = pieces(text).list.len().cast(pl.Int64) - 1
        text = short_enough(text, occurrences * growth_each_time)
        changed = pl.when(old.expr == "").then(_per_row(text, new.expr)).otherwise(pieces(text).list.join(new.expr))
    return Value.of(SqlType.TEXT, changed).inheriting([text])


@function(
    "translate(text, letters, substitutes)",
    "With each of the letters replaced by the substitute in the same place, or removed if there is none.",
)
def translate(text: Value, letters: Value, substitutes: Value) -> Value:
    pairs: dict[str, str] = {}
    for place, letter in enumerate(str(letters.literal)):
        pairs.setdefault(letter, str(substitutes.literal)[place : place + 1])
    return Value.of(SqlType.TEXT, text.expr.str.replace_many(pairs) if pairs else text.expr)


@function("split_part(text, separator, count)", "That piece of the text, or ''. A negative count starts at the end.")
def split_part(text: Value, separator: Value, count: Value) -> Value:
    pieces = _per_row(text, separator.expr.is_null() | count.expr.is_null()).str.split(separator.expr)
    index = pl.when(count.expr > 0).then(_bounded(count) - 1).otherwise(_bounded(count))
    present = pl.all_horizontal(value.expr.is_not_null() for value in (text, separator, count))
    piece = pl.when(present).then(pieces.list.get(index, null_on_oob=True).fill_null(""))
    return Value.of(SqlType.TEXT, piece).failing(count.expr == 0, "pieces count from 1")


@function("lpad(text, width[, fill])", "Filled on the left to that width. Longer text stays whole.")
def lpad(text: Value, width: Value, fill: Value = _SPACE) -> Value:
    return Value.of(SqlType.TEXT, text.expr.str.pad_start(*_padding(width, fill)))


@function("rpad(text, width[, fill])", "Filled on the right to that width. Longer text stays whole.")
def rpad(text: Value, width: Value, fill: Value = _SPACE) -> Value:
    return Value.of(SqlType.TEXT, text.expr.str.pad_end(*_padding(width, fill)))


def _padding(width: Value, fill: Value) -> tuple[int, str]:
    if len(str(fill.literal)) != 1:
        raise RowsiftError("The fill is not one character", "Write one, such as '0'.")
    return written_number(width, 0, 1_000), str(fill.literal)


@function("starts_with(text, part)", "Whether the text starts with the part.")
def starts_with(text: Value, part: Value) -> Value:
    return Value.of(SqlType.BOOLEAN, _per_row(text, part.expr).str.starts_with(part.expr))


@function("ends_with(text, part)", "Whether the text ends with the part.")
def ends_with(text: Value, part: Value) -> Value:
    return Value.of(SqlType.BOOLEAN, _per_row(text, part.expr).str.ends_with(part.expr))


@function("contains(text, part)", "Whether the part occurs in the text.")
def contains(text: Value, part: Value) -> Value:
    return Value.of(SqlType.BOOLEAN, _per_row(text, part.expr).str.contains(part.expr, literal=True))


@function("strpos(text, part)", "Where the part first occurs, or 0. Also position(part IN text).", "instr")
def strpos(text: Value, part: Value) -> Value:
    before = _per_row(text, part.expr).str.split(part.expr).list.first().str.len_chars()
    position = pl.when(part.expr == "").then(1).otherwise(before + 1)
    return Value.of(SqlType.INTEGER, position * contains(text, part).expr.cast(pl.Int64))


@operator("position(part, text)")
def position_in(part: Value, text: Value) -> Value:
    return strpos(text, part)


@function("levenshtein(text, other_text)", "How many characters must be added, removed or changed to get the other.")
def levenshtein(text: Value, other: Value) -> Value:
    from rapidfuzz.distance import Levenshtein

    pairs = pl.select(text=text.expr, other=other.expr).iter_rows()
    distances = [None if None in pair else Levenshtein.distance(*pair) for pair in pairs]
    return Value(SqlType.INTEGER, pl.Series(distances, dtype=pl.Int64))


@function(
    "phone_in(phone, country)", "A phone number of that country, written as +442079460958. Others stay as they are."
)
def phone_in(phone: Value, country: Value) -> Value:
    from rowsift.values.contacts import phones_in_bulk, read_country, read_phone

    pairs = pl.select(phone=phone.expr, country=country.expr).with_row_index("row")
    regions = {name: read_country(name) for name in pairs["country"].drop_nulls().unique()}
    pairs = pairs.with_columns(region=pl.Series(map(regions.get, pairs["country"]), dtype=pl.String))
    numbers = pairs["phone"].cast(pl.String)
    for (region,), group in pairs.drop_nulls("phone").partition_by("region", as_dict=True).items():
        read = []
        for text, number in zip(group["phone"], phones_in_bulk(group["phone"], region), strict=True):
            # The library would read letters as the keys that bear them.
            if number is None and not any(map(str.isalpha, text)):
                number = read_phone(text, region)
            read.append(text if number is None else number)
        numbers.scatter(group["row"], pl.Series(read, dtype=pl.String))
    return Value(SqlType.TEXT, numbers)


@function("md5(text)", "The MD5 hash of the text in UTF-8, in hexadecimal.")
def md5(text: Value) -> Value:
    return _hashed(text, "md5")


@function("sha256(text)", "The SHA-256 hash of the text in UTF-8, in hexadecimal.")
def sha256(text: Value) -> Value:
    return _hashed(text, "sha256")


def _hashed(text: Value, algorithm: str) -> Value:
    import hashlib

    hash_of = getattr(hashlib, algorithm)
    contents = text.series.cast(pl.Binary).to_list()
    hashes = [None if content is None else hash_of(content, usedforsecurity=False).hexdigest() for content in contents]
    return Value(SqlType.TEXT, pl.Series(hashes, dtype=pl.String))
