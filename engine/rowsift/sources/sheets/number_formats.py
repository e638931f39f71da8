"""What a cell's number format says of the meaning of its number: a date, a code with leading zeros, or money.

A format has up to four sections, parted by `;`. In `[=0]"-";dd/mm/yyyy`, the first shows a dash for zero and the
second shows any other number as a date.
"""

import re
from functools import lru_cache

from msgspec import Struct

from rowsift.values.vocabulary import CURRENCY_CODES, CURRENCY_SIGNS, CURRENCY_SYMBOL

# The formats that a workbook uses by number, without spelling them out.
BUILT_IN_FORMATS = {
    **dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), *range(32, 36), 45, 47, 55, 56], "hh:mm:ss"),
    **dict.fromkeys([*range(5, 9), 42, 44], "$#"),
    22: "yyyy-mm-dd hh:mm",
    46: "[h]:mm:ss",
}

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[(?P<bracketed>[^]]*)\]|(?P<spacing>[_*].)|(?P<code>.)', re.DOTALL
)
_ELAPSED_TIME = re.compile("[hms]+", re.IGNORECASE)
_SECOND_FRACTION = re.compile(r"(?<=s)[.,]0+")
# In a section's shape, which has its codes and a quote mark for each character of literal text.
_CODE_SHAPE = re.compile(r'(?P<prefix>["( ]*)#*(?P<digits>0[-0#" ()/]*[0#])[" ]*')
# Stands for a digit in a mask. No literal text can hold it.
MASK_DIGIT = "\0"

_NAMED_CURRENCY = re.compile(r"\$(?P<sign>[^-]+)(?:-(?P<locale>.*))?")
_CURRENCY_WORDS = "|".join(sorted(filter(str.isalpha, (*CURRENCY_CODES, *CURRENCY_SIGNS))))
_SHOWN_CURRENCY = re.compile(rf"[A-Z]{{0,2}}{CURRENCY_SYMBOL}|(?<![^\W\d])(?:{_CURRENCY_WORDS})(?![^\W\d])")
# Where several currencies share a sign, the format's locale tells which is meant, by Windows number or by country.
_LOCALES_BY_CURRENCY = {
    ("$", "CAD"): ("1009", "C0C", "CA"),
    ("$", "AUD"): ("C09", "AU"),
    ("$", "NZD"): ("1409", "NZ"),
    ("$", "SGD"): ("1004", "4809", "SG"),
    ("$", "MXN"): ("80A", "MX"),
    ("$", "ARS"): ("2C0A", "AR"),
    ("$", "CLP"): ("340A", "CL"),
    ("$", "COP"): ("240A", "CO"),
    ("$", "HKD"): ("3C09", "HK"),
    ("kr", "SEK"): ("41D", "SE"),
    ("kr", "NOK"): ("414", "814", "NO"),
    ("kr", "DKK"): ("406", "DK"),
    ("kr", "ISK"): ("40F",),
    ("¥", "CNY"): ("804", "CN"),
}


class NumberFormat(Struct, frozen=True):
    """The default says nothing, as General does."""

    has_date: bool = False
    has_time: bool = False
    is_duration: bool = False
    hides_zero: bool = False
    """Whether a date format shows zero as no date, as is usual where a formula found none."""
    masks: tuple[str, ...] = ()
    """How a code is padded, with MASK_DIGIT for each digit. The first mask that a number fits is used."""
    currency: str | None = None


GENERAL = NumberFormat()


class _Section:
    """One section of a format, taken apart."""

    def __init__(self) -> None:
        self.shown = ""
        """The codes and the literal text, without quotes, brackets or spacing."""
        self.shape = ""
        """The same, with a quote mark for each character of literal text."""
        self.brackets: list[str] = []

    @property
    def codes(self) -> str:
        return self.shape.lower().replace('"', "")

    @property
    def has_condition(self) -> bool:
        return any(bracket.startswith(("<", "=", ">")) for bracket in self.brackets)

    @property
    def is_duration(self) -> bool:
        return any(_ELAPSED_TIME.fullmatch(bracket) for bracket in self.brackets)

    @property
    def shows_digits(self) -> bool:
        """Whether it shows a plain number. Its letters are then a unit, as in `0.00 USD`, and not date codes."""
        return re.search("[0#?]|general", _SECOND_FRACTION.sub("", self.codes)) is not None

    @property
    def shows_value(self) -> bool:
        return self.is_duration or self.shows_digits or re.fullmatch("[^@]*[dmyhs][^@]*", self.codes) is not None


@lru_cache(maxsize=1024)
def parse_number_format(spelled: str) -> NumberFormat:
    """Reads a format as Excel spells it, such as `#,##0.00 "€"`."""
    sections = _sections(spelled)
    main = next((section for section in sections if section.shows_value), None)
    if main is None:
        return GENERAL
    if main.is_duration:
        return NumberFormat(is_duration=True)
    if main.shows_digits:
        currency = _currency(main)
        return NumberFormat(currency=currency) if currency else NumberFormat(masks=_masks(main, sections))
    has_time = "h" in main.codes or "s" in main.codes
    # Beside hours or seconds, `m` stands for minutes.
    has_date = "d" in main.codes or "y" in main.codes or not has_time
    return NumberFormat(has_date, has_time, hides_zero=has_date and _hides_zero(sections))


def _sections(spelled: str) -> list[_Section]:
    sections = [_Section()]
    for token in _TOKEN.finditer(spelled):
        section = sections[-1]
        text = token[token.lastgroup or 0]
        if token[0] == ";":
            sections.append(_Section())
        elif token.lastgroup == "bracketed":
            section.brackets.append(text)
        elif token.lastgroup != "spacing":
            section.shown += text
            section.shape += text if token.lastgroup == "code" else '"' * len(text)
    return sections


def _hides_zero(sections: list[_Section]) -> bool:
    """Whether the section for zero shows no value. That is the third, unless a condition sets another first."""
    if sections[0].has_condition:
        return not sections[0].shows_value
    return len(sections) > 2 and not sections[2].shows_value


def _masks(main: _Section, sections: list[_Section]) -> tuple[str, ...]:
    """Conditions choose among masks by length, as in `[<=99999]00000;00000-0000`."""
    candidates = sections if main.has_condition else [main]
    masks = [_mask(section) for section in candidates]
    return tuple(sorted((mask for mask in masks if mask), key=lambda mask: mask.count(MASK_DIGIT)))


def _mask(section: _Section) -> str | None:
    """The mask of a section that pads a whole number with zeros, such as `00000` or `"INV-"000`. A unit is left off."""
    code = _CODE_SHAPE.fullmatch(section.shape)
    if code is None:
        return None
    start, stop = code.span("digits")
    pairs = zip(section.shape[start:stop], section.shown[start:stop], strict=True)
    digits = "".join(MASK_DIGIT if shape in "0#" else shown for shape, shown in pairs)
    return section.shown[: code.end("prefix")].lstrip() + digits


def _currency(section: _Section) -> str | None:
    for bracket in section.brackets:
        named = _NAMED_CURRENCY.fullmatch(bracket)
        if named:
            return _currency_in_locale(named["sign"].strip(" ."), named["locale"] or "")
    shown = _SHOWN_CURRENCY.search(section.shown)
    return shown[0] if shown else None


def _currency_in_locale(sign: str, locale: str) -> str:
    place = locale.rpartition("-")[2].lstrip("0").upper()
    for (shared_sign, code), places in _LOCALES_BY_CURRENCY.items():
        if sign == shared_sign and place in places:
            return code
    return sign
