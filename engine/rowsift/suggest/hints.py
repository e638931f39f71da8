"""What a column's name hints at. A hint only ever chooses between readings that the values allow."""

import re
from functools import lru_cache

from rowsift.names import snake_case

_NUMBERED = "(?:number|num|no|nr|nummer)"
# Each is searched for in the name's words, joined by spaces.
_HINTS = {
    "code": (
        r"(?:\w*code|zip\d?|postal|plz|cep|\w*phone|tel|telefon|mobile|cell|fax|ssn|iban|account|acct|konto|card|sku"
        rf"|isbn|issn|ean|upc|gtin|pin|fips|ip|imei|routing)(?: {_NUMBERED})?(?: \d+)?$"
    ),
    "numbered": rf"\w+ ?{_NUMBERED}$",
    "version": r"(?:\w*version|ver|release|firmware)$",
    "key": rf"(?:id|uuid|guid|key|sku|ref|reference|email|\w+ {_NUMBERED}|(?:order|user|customer|invoice|row)id)$",
    "count": r"(?:qty|quantity|count|units|age)$",
    "measure": (
        r"amount|change|delta|total|price|cost|revenue|sales|balance|salary|fee|value|sum|population|gdp|bytes|size"
        r"|count"
    ),
    "moment": r"\w*date|datum|day|dob|\w*time|timestamp|ts|epoch|at|created|updated|start|end|hour|opens?|closes?",
    "duration": r"duration|length|elapsed|pace|lap|ratio|score|runtime",
    "birth": r"\w*birth\w*|dob|born",
}


@lru_cache(maxsize=4096)
def hints(name: str) -> frozenset[str]:
    words = snake_case(name).replace("_", " ")
    return frozenset(hint for hint, pattern in _HINTS.items() if re.search(rf"\b(?:{pattern})\b", words))
