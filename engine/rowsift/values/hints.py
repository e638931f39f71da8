"""What a column's name hints at. A hint only ever chooses between readings that the values allow."""

import re
from functools import cache, lru_cache

from rowsift.names import snake_case

_NUMBERED = "(?:number|num|no|nr|nummer)"
# Words that only end like a date or a time.
_NO_MOMENT = r"(?:\w*(?:candi|vali|soli|liqui|man|commo)date|(?:life|over|down|up|run)time)\b"
_DATE = r"\w*date|\w*datum|fecha|dob"

# Each is searched for in the name's words, joined by spaces.
_WORDS_BY_HINT = {
    "code": (
        r"(?:\w*code|\w*コード|zip\d?|postal|plz|cep|\w*phone|tel|telefon|mobile|cell|fax|ssn|iban|account|acct|card|sku"
        r"|isbn|issn|ean|upc|gtin|pin|fips|ip|imei|routing|(?!skonto)\w*konto|\w*leitzahl|blz|bsb|\w*účet"
        rf"|(?:tegen)?rekening)(?: {_NUMBERED})?(?: \d+)?$"
    ),
    "numbered": rf"\w+ ?{_NUMBERED}$",
    "version": rf"(?:(?!(?:con|di|in)version)\w*versions?|ver|release|firmware)(?: s| {_NUMBERED})?(?: \d+)?$",
    "key": rf"(?:id|uuid|guid|key|sku|ref|reference|email|\w+ {_NUMBERED}|(?:order|user|customer|invoice|row)id)$",
    "count": r"(?:qty|quantity|count|units|age)$",
    "measure": (
        r"amount|change|delta|total|price|cost|revenue|sales|balance|salary|fee|value|sum|population|gdp|bytes|size"
        r"|count"
    ),
    "money": (
        r"\w*(?:amount|price|betrag|preis)|amt|total|subtotal|costs?|revenue|sales|balance|salary|fees?|value|sum|pay"
        r"|paid|payment|charge|budget|income|rent|tax|debit|credit|fare|wage|spend|profit|refund|summe|saldo|prix"
        r"|montant|precio|importe|prezzo|importo|valor|bedrag|prijs|harga"
    ),
    "list": r"(?:tags|ids|codes|refs|choices|options|answers|selections?|selected|categories|labels|list)$",
    "moment": (
        rf"(?!{_NO_MOMENT})(?:{_DATE}|day|\w*time|timestamp|ts|epoch|at|created|updated|start|end|hour|opens?|closes?)"
    ),
    "date": rf"(?<!to )(?!{_NO_MOMENT})(?:{_DATE}|birthday|born|hired|joined|created|updated|timestamp|deadline)",
    "duration": r"duration|length|elapsed|pace|lap|ratio|score|runtime",
    "calendar": r"day|week|month|hour|minute|second|period|quarter|year",
    "temperature": r"temp|temperature?|celsius|fahrenheit|dew ?point",
    "swinging": r"change|delta|diff|difference|growth|variance|deviation|anomaly|returns?|pnl|gain",
    "planned": r"budget\w*|forecast|plan|planned|target|estimated?|expected|previous|prior|last|open|opening",
    "period": r"(?:19|20)\d\d(?:[qm]\d+)?",
    "birth": r"\w*birth\w*|dob|born|geburts\w*|naissance|nacimiento",
    "behind": r"hired?|joined|founded|established|built|created|issued|died|death",
    "ahead": r"matur\w+|expir\w+|exp|due|deadline|renewal|until",
    "phone": rf"(?:\w*phone|tel|tele[fp]\w+|mobile?|cell|fax|handy)(?: {_NUMBERED})?(?: \d+)?$",
    "address": r"(?:url|link|website|homepage|e ?mail|mail)$",
    "country": r"(?:country|land|pays|país|pais|paese)(?: name| code)?$",
}

LABELS = frozenset({"key", "code", "numbered"})
"""The hints of a column whose values name things, even if they are digits."""

_MOMENTS = frozenset({"moment", "date"})
_UNLIKE_MOMENTS = LABELS | {"version", "count", "measure"}


@lru_cache(maxsize=8192)
def hints(name: str) -> frozenset[str]:
    """What the name speaks of: `Hire Date` gives behind, date and moment."""
    words = snake_case(name).replace("_", " ")
    found = _hints_in(words)
    if not found & _MOMENTS:
        return found
    # The last word says what a column holds: update_count is a count, and value_date a date.
    last_word = words.rpartition(" ")[2]
    if "numbered" in found or _hints_in(last_word) & _UNLIKE_MOMENTS:
        return found - _MOMENTS
    return found


def _hints_in(words: str) -> frozenset[str]:
    return frozenset(hint for hint, pattern in _patterns().items() if pattern.search(words))


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {hint: re.compile(rf"\b(?:{words})\b") for hint, words in _WORDS_BY_HINT.items()}
