"""The one way in which an export spells nearly all the numbers of a column, such as `-1.234,50 €`.

A sample shows what stands around the digits, and how many places follow which mark. One pattern then finds the numbers
that are spelled exactly so. They can be read in only one way, so they need not be taken apart one by one.
"""

import re
import string
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from rowsift.series import all_bytes, blank_to_null, matches, only_where, with_rows
from rowsift.values.evidence import ColumnSettings
from rowsift.values.number_spellings import DIGITS_PART, GAPS, LIKE_A_NUMBER, other_mark, read_affix

_MOST_AFFIXES = 4
# With three places, a number may be ambiguous.
_PLACES = (1, 2, 4, 5, 6)
_FRACTION_AT_END = re.compile(r"9([.,])(9+)[^9]*$")
_DIGITS_PART = re.compile(DIGITS_PART)
_DIGITS_AS_NINES = dict.fromkeys(string.digits, "9")
# Twelve or fourteen digits before the mark fit every scale.
_UNGROUPED = "0|[1-9][0-9]{0,13}"
_GROUPED = "[1-9][0-9]{{0,2}}(?:{separator}[0-9]{{3}}){{1,3}}"
_MINUS_SIGN = "\N{MINUS SIGN}"
_PLAIN_AFFIXES = {"#", "-#"}


class Form(NamedTuple):
    """What the usual numbers of a column have in common."""

    currency: str
    mark: str
    places: int


class _Shape(NamedTuple):
    """How one number is spelled."""

    form: Form
    affix: str
    """With # in place of the digits, such as `($#)`."""
    separator: str
    """What stands between its groups of thousands, if anything."""


class UsualSpelling(NamedTuple):
    form: Form
    affixes: tuple[str, ...]
    separators: tuple[str, ...]

    @property
    def pattern(self) -> str:
        grouped = (_GROUPED.format(separator=pl.escape_regex(separator)) for separator in self.separators)
        digits = f"(?:{'|'.join((_UNGROUPED, *grouped))})[{self.form.mark}][0-9]{{{self.form.places}}}"
        return "|".join(digits.join(map(pl.escape_regex, affix.split("#"))) for affix in self.affixes)

    def plain_text(self, text: pl.Series) -> pl.Series:
        """The numbers that are spelled this way as JSON would write them, and null for any other text."""
        plain = only_where(text, matches(text, self.pattern))
        if self.separators or not _PLAIN_AFFIXES.issuperset(self.affixes):
            plain = self._without_decoration(plain)
        elif self.form.mark == ",":
            plain = plain.str.replace(",", ".", literal=True)
        minus_zero = "-0." + "0" * self.form.places
        return only_where(plain, plain.ne_missing(minus_zero))

    def _without_decoration(self, usual: pl.Series) -> pl.Series:
        """Keep only the digits, the mark and the sign, of all the numbers at once: `($1,200.50)` gives `-1200.50`."""
        mark = self.form.mark.encode()
        kept = string.digits.encode() + mark + b"-(\n"
        dropped = bytes(range(256)).translate(None, delete=kept)
        lines = all_bytes(usual.fill_null(""), separator="\n") + b"\n"
        if any(_MINUS_SIGN in affix for affix in self.affixes):
            lines = lines.replace(_MINUS_SIGN.encode(), b"-")
        lines = lines.translate(bytes.maketrans(mark + b"(", b".-"), delete=dropped)
        plain = blank_to_null(pl.read_lines(lines).to_series().rechunk())
        if any(re.search(f"#.*[-{_MINUS_SIGN}]", affix) for affix in self.affixes):
            rows = plain.str.ends_with("-").arg_true()
            plain = with_rows(plain, rows, "-" + plain[rows].str.strip_suffix("-"))
        return plain


def usual_spelling(sample: pl.Series, options: ColumnSettings) -> UsualSpelling | None:
    """The commonest way in which the sample spells a number with a fraction, or None if it has none."""
    numbers = sample.filter(matches(sample, LIKE_A_NUMBER))
    shapes: Counter[_Shape] = Counter()
    for nines, count in Counter(numbers.str.replace_many(_DIGITS_AS_NINES).to_list()).items():
        shape = _shape_of(nines, options.type == "money", options.get("currency"))
        if shape:
            shapes[shape] += count
    if not shapes:
        return None
    form = shapes.most_common(1)[0][0].form
    alike = [shape for shape, _ in shapes.most_common() if shape.form == form]
    affixes = list(dict.fromkeys(shape.affix for shape in alike))[:_MOST_AFFIXES]
    separators = {shape.separator for shape in alike} - {""}
    return UsualSpelling(form, tuple(sorted(affixes)), tuple(sorted(separators)))


@lru_cache(maxsize=1024)
def _shape_of(nines: str, is_money: bool, named_currency: str | None) -> _Shape | None:
    """The shape of a number whose digits are all 9, or None if dropping its decoration would not leave its value."""
    fraction = _FRACTION_AT_END.search(nines)
    template = _DIGITS_PART.sub("#", nines, count=1)
    affix = read_affix(template, is_money, named_currency)
    if fraction is None or len(fraction[2]) not in _PLACES or affix is None or affix.is_percent or affix.side:
        return None
    signs = sum(map(template.count, ("-", "(", _MINUS_SIGN)))
    if signs != affix.is_negative or re.search("[.,\r\n]", template):
        return None
    mark = fraction[1]
    separator = next((character for character in other_mark(mark) + GAPS if f"9{character}999" in nines), "")
    return _Shape(Form(affix.currency, mark, len(fraction[2])), template, separator)
