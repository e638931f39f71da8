import random

import phonenumbers
import polars as pl
import pytest

from rowsift import RowsiftError
from rowsift.values import usual_phones
from rowsift.values.contacts import read_phone
from tests.support import FUZZ, profile
from tests.values.column import NO, Rejected, all_as, check


def test_phones_in_a_region():
    check(
        'type = "phone", region = "US"',
        all_as("+12025550143", "(202) 555-0143", "202.555.0143", "1-202-555-0143", "+1 202 555 0143")
        | all_as("+442079460958", "+44 (0)20 7946 0958", "011 44 20 7946 0958")
        | all_as(NO, "555-01", "1-800-FLOWERS", "call 202 555 0143", "202 555 0143 / 202 555 0178", "2.02556E+09")
        | {"202 555 0143 x12": Rejected("extension"), "": None},
    )


def test_a_phone_with_no_prefix_needs_a_region():
    check(
        'type = "phone"',
        all_as("+442079460958", "+44 20 7946 0958", "0044 20 7946 0958")
        | {"020 7946 0958": Rejected("ambiguous"), "+44 20 79": Rejected("not a valid phone")},
    )


def test_a_region_is_a_country():
    assert profile('columns.v = { type = "phone", region = "uk" }').column("v").get("region") == "GB"
    with pytest.raises(RowsiftError, match="region must be a country"):
        profile('columns.v = { type = "phone", region = "Europe" }')


def test_countries():
    check(
        'type = "country"',
        all_as("US", "USA", "U.S.A.", "us", "United States of America", "840")
        | all_as("DE", "DEU", "germany", "Deutschland", "Allemagne")
        | {"UK": "GB", "Côte d'Ivoire": "CI", "Cote d’Ivoire": "CI", "The Netherlands": "NL", "St. Lucia": "LC"}
        | {"South Korea": "KR", "Niger": "NE", "Trinidad & Tobago": "TT", "NA": "NA", "ST": "ST"}
        | all_as(NO, "Atlantis", "Korea", "Nigera", "N/A", "-", "EU"),
    )


def spellings_near_the_examples(region, chance):
    """Each kind of the region's example numbers, with other digits, lengths and prefixes."""
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    code = plan.country_code
    trunk = plan.national_prefix or "0"
    prefixes = ["", trunk, trunk * 2, f"+{code} ", f"+{code} ({trunk}) ", f"{code}-", f"00{code}.", f"({trunk}15) "]
    for kind in phonenumbers.supported_types_for_region(region):
        example = phonenumbers.national_significant_number(phonenumbers.example_number_for_type(region, kind))
        for _ in range(10 * FUZZ):
            kept = chance.randrange(len(example))
            length = len(example) - kept + chance.choice([-1, 0, 0, 0, 1])
            yield chance.choice(prefixes) + example[:kept] + "".join(chance.choices("0123456789", k=length))


def test_numbers_that_are_read_in_bulk_are_as_phonenumbers_reads_them(monkeypatch):
    monkeypatch.setattr(usual_phones, "_FEWEST_OF_A_CODE", 1)
    chance = random.Random(FUZZ)
    # These share a calling code, rewrite their prefixes, or keep a leading zero.
    awkward = ["US", "CA", "AG", "GB", "JE", "AR", "BR", "IT", "KZ", "DE"]
    for region in sorted(phonenumbers.SUPPORTED_REGIONS) if FUZZ > 1 else awkward:
        text = pl.Series(spellings_near_the_examples(region, chance))
        phones = usual_phones.usual_phones(text, region)
        read = {number: phone for number, phone in zip(text, phones, strict=True) if phone}
        assert read
        assert read == {number: read_phone(number, region) for number in read}
