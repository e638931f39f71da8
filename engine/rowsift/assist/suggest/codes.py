"""Codes made of digits, and what spreadsheets do to them."""

import re

import polars as pl

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.words import found_in, share
from rowsift.rules.checking import is_damaged_code
from rowsift.rules.shapes import UNROUNDED
from rowsift.series import matches
from rowsift.values.hints import LABELS, hints
from rowsift.values.vocabulary import ROUNDED_CODE

# A spreadsheet rounds from twelve digits up, and few codes have more than twenty-two.
_FEWEST_ROUNDED_DIGITS = 12
_CODE_SIZED = re.compile(r".*E\+(?:1[1-9]|2[01])")
_FRACTION_OR_POWER = r"[-+]?[0-9]*[.,][0-9]+|[-+0-9.,]+[Ee][-+]?[0-9]+"

# ="00123" and '02134
_GUARDS = ('^="([^"]*)"$', "^'([0-9]{4,})$")
_PROBE_ROWS = 200
_MANY_CODES = 30


def rounded_codes(name: str, text: pl.Series) -> list[str]:
    """The codes that became 5.01235E+12. Where the name says nothing, they are measures if any other value is."""
    found = found_in(text, ROUNDED_CODE)
    hinted = hints(name)
    if not found or hinted & LABELS:
        return found
    if hinted & {"measure", "money"}:
        return []
    are_all_code_sized = all(map(_CODE_SIZED.fullmatch, found_in(text, _FRACTION_OR_POWER)))
    return found if are_all_code_sized else []


def with_lost_digits(proposal: Proposal, text: pl.Series) -> Proposal:
    """Warn of rounded codes. They need no usual shape to stand out from, so this holds for any number of rows."""
    if proposal.column.get("pattern") or not rounded_codes(proposal.column.name, text):
        return proposal
    note = "a spreadsheet rounded some codes to the likes of 1.2E+12. Their digits are lost: export them again as text."
    return proposal.warning("pattern", UNROUNDED, note)


def _top(text: pl.Series) -> list[str]:
    return text.head(_PROBE_ROWS).drop_nulls().to_list()


def without_guards(proposal: Proposal, text: pl.Series) -> Proposal:
    """Unwrap `="00123"` and `'02134`, if most of the top values have one of these forms."""
    top = _top(text)
    guards = {guard: "${1}" for guard in _GUARDS if top and share(top, guard) > 0.5}
    if not guards:
        return proposal
    note = "Takes off what kept a spreadsheet from reading these codes as numbers."
    return proposal.setting(note, replace_pattern=guards)


def with_code_digits(proposal: Proposal, text: pl.Series) -> Proposal:
    """Guard a column of sound codes against a later file in which they have lost their zeros or been rounded."""
    top = _top(text)
    if not top or share(top, "[0-9]+") < 0.5:
        return proposal
    codes = text.filter(matches(text, "[0-9]+"))
    widths = codes.str.len_bytes().unique().to_list()
    is_named_code = "code" in hints(proposal.column.name) and codes.n_unique() >= _MANY_CODES
    has_fixed_width = len(widths) == 1 and len(codes) > 1 and (is_named_code or codes.str.starts_with("0").any())
    if not has_fixed_width and max(widths) < _FEWEST_ROUNDED_DIGITS:
        return proposal
    digits = min(widths[0], 100) if has_fixed_width else 1
    if is_damaged_code(text, digits).any():
        return proposal
    return proposal.setting("code_digits: rejects a code that a spreadsheet has shortened.", code_digits=digits)
