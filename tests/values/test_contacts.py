import pytest

from rowsift import RowsiftError
from tests.support import profile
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
