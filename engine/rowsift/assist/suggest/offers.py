"""The types that are offered and never imposed, because they rewrite a column's text: `phone` and `country`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from rowsift.assist.suggest.proposal import Proposal
from rowsift.assist.suggest.words import share, spread
from rowsift.values.contacts import read_country, read_phone
from rowsift.values.hints import hints

_VALUES_TRIED = 60
_MOST = 0.6
_MOST_REGIONS = 3
_LIKE_A_PHONE = r"[(+]*[0-9][0-9\s()./-]{6,}.{0,12}"
_WITH_PREFIX = r"\(?\+[1-9][0-9\s()./-]{7,}"
# Tried in this order, after those that the column's own prefixes name.
_USUAL_REGIONS = ("US", "GB", "DE", "FR", "ES", "IT", "NL", "AU", "IN", "BR")

_PHONE_NOTE = 'To check these and write them in one form, set type = "phone", and region for those with no prefix.'
_COUNTRY_NOTE = 'To check these and write them as two-letter codes, set type = "country".'


class Offer(NamedTuple):
    label: str
    settings: dict[str, Any]


def _seem_phones(name: str, values: Sequence[str]) -> bool:
    return share(values, _LIKE_A_PHONE if "phone" in hints(name) else _WITH_PREFIX) >= _MOST


def with_offer_note(proposal: Proposal, text: pl.Series) -> Proposal:
    """Mention a type that may suit a column of text. This only glances, so that no library need be loaded."""
    name = proposal.column.name
    values = spread(text.drop_nulls(), _VALUES_TRIED)
    if not values:
        return proposal
    if _seem_phones(name, values):
        return proposal.setting(_PHONE_NOTE)
    if "country" in hints(name) and share(values, r"\D+") >= _MOST:
        return proposal.setting(_COUNTRY_NOTE)
    return proposal


def offers_for(name: str, text: pl.Series) -> Iterator[Offer]:
    """The ways of reading a column of trimmed text that suit most of its values, the likeliest first."""
    values = spread(text.drop_nulls(), _VALUES_TRIED)
    if not values:
        return
    if _seem_phones(name, values):
        yield from _phone_offers(values)
        return
    # Without a name that says so, CA and DE may as well be states.
    names = values if "country" in hints(name) else [value for value in values if len(value) > 3]
    if sum(read_country(value) is not None for value in names) >= _MOST * len(values):
        yield Offer("Read as countries, written as two-letter codes", {"type": "country"})


def _phone_offers(values: Sequence[str]) -> Iterator[Offer]:
    local = [value for value in values if read_phone(value, None) is None]
    valid_by_region: Counter[str] = Counter()
    for region in (*_regions_of_prefixes(values), *_USUAL_REGIONS):
        valid_by_region[region] = sum(read_phone(value, region) is not None for value in local)

    for region, count in valid_by_region.most_common(_MOST_REGIONS):
        if count and count >= _MOST * len(local):
            label = f"Read as phone numbers, in {region} if they have no prefix"
            yield Offer(label, {"type": "phone", "region": region})
    if len(local) < len(values):
        yield Offer("Read as phone numbers, and reject those with no prefix", {"type": "phone"})


def _regions_of_prefixes(values: Sequence[str]) -> list[str]:
    """The countries of the numbers that have a prefix, the commonest first."""
    import phonenumbers

    international = filter(None, (read_phone(value, None) for value in values))
    regions = Counter(phonenumbers.region_code_for_number(phonenumbers.parse(number)) for number in international)
    return [region for region, _ in regions.most_common() if region and read_country(region)]
