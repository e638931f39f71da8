"""Codes that a spreadsheet took for numbers, and saved as 5.01235E+12."""

import re

import polars as pl

from rowsift.assist.suggest.hints import LABELS, hints
from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.words import found_in
from rowsift.rules.shapes import UNROUNDED
from rowsift.wording import quoted

ROUNDED = r"[1-9](?:[.,][0-9]+)?[Ee]\+[0-9]{2}"
# A spreadsheet does this from twelve digits up, and few codes have more than twenty-two.
_CODE_SIZED = re.compile(r".*E\+(?:1[1-9]|2[01])")
_FRACTION_OR_POWER = r"[-+]?[0-9]*[.,][0-9]+|[-+0-9.,]+[Ee][-+]?[0-9]+"


def rounded_codes(name: str, text: pl.Series) -> list[str]:
    """Where the name says nothing, they are measures if any other value is one."""
    found, hinted = found_in(text, ROUNDED), hints(name)
    if not found or hinted & LABELS:
        return found
    are_measures = hinted & {"measure", "money"} or not all(
        map(_CODE_SIZED.fullmatch, found_in(text, _FRACTION_OR_POWER))
    )
    return [] if are_measures else found


def with_lost_digits(proposal: Proposal, text: pl.Series) -> Proposal:
    """This needs no usual shape to stand out from, so it holds for any number of rows."""
    if proposal.column.get("pattern") or not (codes := rounded_codes(proposal.column.name, text)):
        return proposal
    note = f"a spreadsheet rounded codes such as {quoted(codes[0])}. Their digits are lost: export them again as text."
    return proposal.warning("pattern", UNROUNDED, note)
