"""Whether a header names a variable, as `Price` does, or is itself a value, as `2025` and `France` are."""

import re
from functools import lru_cache

from rowsift.names import snake_case
from rowsift.values.cells import CellKind, kind_of
from rowsift.values.date_spellings import month_named
from rowsift.values.vocabulary import COLUMN_NAME, CURRENCY_CODES, UNIT, WEEKDAYS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MEASURES = _words(
    "amount amt price cost revenue sale profit margin income earning ebit ebitda eps tax vat discount fee balance "
    "debit credit deposit withdrawal payment paid due gross net subtotal total sum value worth turnover expense "
    "expenditure spend spent budget actual forecast target variance asset liability equity debt cash dividend "
    "interest principal salary wage pay bonus commission deduction overtime tip fare freight shipping premium "
    "qty quantity count number num unit stock sold ordered shipped received returned volume capacity size "
    "length width height depth weight mass area radius diameter perimeter thickness distance elevation altitude "
    "latitude longitude lat lon lng speed velocity acceleration power torque horsepower displacement cylinder mpg "
    "temperature temp humidity pressure wind rain rainfall precipitation voltage current energy frequency density "
    "concentration ph age duration hour minute second population gdp inflation unemployment growth change rate "
    "ratio percent percentage pct share index score rating rank ranking position point pts level grade gpa "
    "open high low close min max minimum maximum mean median average avg std sd error lower upper accuracy precision "
    "recall loss played won drawn lost win draw tie goal assist shot rebound steal block foul game match run "
    "hit wicket appearance attendance vote view click impression visit visitor session user conversion like "
    "follower download order customer employee headcount case death birth recovered confirmed calorie protein fat "
    "carb carbohydrate sugar fibre fiber sodium cholesterol glucose pulse systolic diastolic bmi dose "
    "bedroom bathroom bed bath room floor seat door memory ram storage battery cpu core latency resolution "
    "attack defense defence hp import export yield production output usage consumption estimate "
    "iron zinc calcium vitamin gravity tempo literacy allowance delay lead moisture "
    "opening closing receipt issued inflow outflow haemoglobin hemoglobin hb wbc rbc platelet creatinine "
    "soll haben saldo betrag solde débit crédit montant importe debe haber bedrag "
    "preis menge anzahl umsatz kosten gewicht prix quantité poids precio cantidad ventas peso"
)
_FIELDS = _words(
    "id name surname code type category status date time day week month quarter year gender sex email phone mobile "
    "fax address city state country region zip postcode title description note comment colour color model brand "
    "manufacturer founded born released capital currency language nationality occupation job manager director "
    "owner author reporter assignee reviewer approver sender recipient home away winner loser origin destination"
)
_NUMBERED_FIELDS = _words(
    "id no nr code date time day week month quarter year zip postcode phone founded born released"
)
# Loudness and acidity, but not business or electricity.
_QUALITY = re.compile(r"(?!business|fitness|wellness|electricity|security|university|charity)\w{4,}(?:ness|ity)")
_CONTACT_DETAILS = _words("address addr street line phone telephone tel mobile fax email mail name surname")

_CATEGORIES = {
    "region": "north south east west central northeast northwest southeast southwest midwest northern southern eastern "
    "western europe asia africa america americas oceania emea apac latam urban rural domestic international",
    "country": "us usa uk canada mexico brazil argentina chile colombia peru france germany italy spain portugal "
    "ireland netherlands belgium austria switzerland sweden norway denmark finland poland greece turkey russia ukraine "
    "china japan korea india pakistan indonesia vietnam thailand singapore australia zealand egypt nigeria kenya",
    "subject": "math maths mathematics science english history geography physics chemistry biology art music french "
    "german spanish hindi economics reading writing literature algebra",
    "sex": "male female men women boy girl",
    "colour": "red green blue yellow black white orange purple pink grey gray brown",
    "size": "xs s m l xl xxl small medium large",
    "medal": "gold silver bronze",
    "season": "spring summer autumn fall winter",
    "answer": "agree disagree neutral satisfied dissatisfied yes undecided never rarely sometimes often always",
    "group": "control placebo treatment treated before after pre post",
}
_CATEGORY_OF_WORD = {word: category for category, words in _CATEGORIES.items() for word in words.split()}

_YEAR = r"(?:1[89]|20)[0-9]{2}"
_SHORT_OR_FULL_YEAR = rf"(?:{_YEAR}|[0-9]{{2}})"
_PERIODS = {
    "year": rf"(?:fy|cy|yr?|x)?[ _]?{_YEAR}(?:\.0|[aefp]|[-–/]{_SHORT_OR_FULL_YEAR})?"
    rf"|[fc]y ?'?[0-9]{{2}}(?:[-–/][0-9]{{2}})?",
    "quarter": rf"(?:(?:fy)?{_SHORT_OR_FULL_YEAR}[-_/ ]?)?(?:(?:q|qtr|quarter)[ _]?[1-4]|[1-4]q)"
    rf"(?:[-_/ ']*(?:fy)?{_SHORT_OR_FULL_YEAR})?",
    "half": rf"(?:{_YEAR}[-_ ]?)?h[12](?:[-_ ]{_SHORT_OR_FULL_YEAR})?",
    "month": rf"{_YEAR}[-_/.m]?(?:0[1-9]|1[0-2])|[01]?[0-9][-_/.]{_YEAR}",
    "week": rf"(?:{_YEAR}[-_ ]?)?(?:w|wk|week|kw|cw)[ _.]?[0-9]{{1,2}}",
    "weekday": "|".join(f"{day}|{day[:3]}|{day[:4]}|{day[:5]}" for day in WEEKDAYS),
}
_PERIOD_PATTERNS = {period: re.compile(pattern) for period, pattern in _PERIODS.items()}
_PERIOD_OF_KIND = {CellKind.DATE: "date", CellKind.DATETIME: "date", CellKind.TIME: "time", CellKind.PERIOD: "period"}
_MONTH_AND_YEAR = re.compile(rf"(?:{_YEAR}[-_ ]?)?([^\W\d_]{{3,}})\.?(?:[-_/ ']*{_SHORT_OR_FULL_YEAR})?")
# 2019[1], 2019*, 2019 (est.), 2019 [YR2019]
_FOOTNOTE = re.compile(r"\s*(?:\[[^\]]*\]|\([a-z. ]{1,5}\)|[*†]+)$")
_BRACKETS_AT_END = re.compile(r"[(\[]([^()\[\]]+)[)\]]$")

BAND = re.compile(
    r"(?i)(?:aged?s?[ _]?)?(?:(?:under|over|below|above|less than|more than|up to|[<>≤≥]=?) ?\W?\d[\d,.]*\D{0,8}"
    r"|\W?\d[\d,.]*[k%]? ?(?:[-–_]|to) ?\W?\d[\d,.]*\D{0,8}"
    r"|\W?\d[\d,.]*[k%]? ?(?:\+|plus|(?:and|or|&) \w+)\D{0,8})"
)
"""A range of numbers that names a group: `18-24`, `65+`, `Under $10k`."""

ODD_BAND = re.compile(r"(?i)current|not (?:yet )?due|older|none|other|unknown|not stated|don.t know.*|refused")
"""A group that stands among ranges, but is named in words."""

SUMMARY_HEADER = re.compile(r"(?i)\b(?:ytd|fy|full year|year|annual|all|overall)\b")
"""What a column of sums may be called besides Total."""

LEDGER_HEADER = re.compile(r"(?i)account|budget|expense|cost cent|ledger")
"""The name of a column whose rows are all amounts of money."""

PEOPLE_OR_THINGS = re.compile(r"(?i)(?:[a-z]{2,}[^su\W]s|\(s\)|cast|starring|crew|staff|people|children|list)$")
"""How the name ends of a column that holds several of something: `Authors`, `Genre(s)`, `Cast`."""

FREE_TEXT_HEADER = re.compile(
    r"(?i)(?<![a-z])(?:address|street|location|place|birthplace|headquarters|venue|description|details?"
    r"|notes?|comments?|remarks?|memo|narrative|summary|text|message|review|title|name|payee"
    r"|path|file|url|link|(?:time)?zone)(?![a-z])"
)
"""The name of a column whose commas and slashes are punctuation."""

NAME_SUFFIX = re.compile(r"(?i)(?:inc|ltd|llc|llp|plc|co|corp|gmbh|s\.?a|jr|sr|ii|iii|ph\.?d|m\.?d|esq|the)\.?")
"""What follows a comma within one name: `Acme, Inc.`"""

SENTENCE_WORD = re.compile(r"\b(?:is|was|are|were|be|has|have|had|will|not|but|it|we|I|you|they|so|please|very|then)\b")
"""Words that sentences have, and the items of a list do not."""


@lru_cache(maxsize=8192)
def period_of(header: str) -> str | None:
    """The kind of period that the header is, or None: `FY2025` gives year, `Jan` month, and `Tue` weekday."""
    text = _FOOTNOTE.sub("", header.strip().lower())
    for period, pattern in _PERIOD_PATTERNS.items():
        if pattern.fullmatch(text):
            return period
    month = _MONTH_AND_YEAR.fullmatch(text)
    if month and month_named(month[1]):
        return "month"
    return _PERIOD_OF_KIND.get(kind_of(text))


@lru_cache(maxsize=8192)
def _singular_words(header: str) -> frozenset[str]:
    """The header's words, each also without a plural ending."""
    words = re.findall(r"[^\W\d_]+", snake_case(header))
    singulars = [re.sub("ies$", "y", word).removesuffix("s") for word in words]
    return frozenset([*words, *singulars, *(word.removesuffix("es") for word in words)])


def names_a_measure(header: str) -> bool:
    """Whether the header names something that is counted or measured: `Unit price`, `Flow (l/s)`."""
    brackets = _BRACKETS_AT_END.search(header)
    has_unit = brackets is not None and UNIT.fullmatch(brackets[1]) is not None
    words = _singular_words(header)
    return has_unit or "%" in header or bool(words & _MEASURES) or any(map(_QUALITY.fullmatch, words))


def names_a_numbered_field(header: str) -> bool:
    """Whether the header names a field that may be written in digits, but measures nothing: `Year`, `Store no`."""
    return bool(_singular_words(header) & _NUMBERED_FIELDS)


def names_a_field(header: str) -> bool:
    """Whether the header names something that describes a record: `Customer ID`, `City`."""
    return bool(_singular_words(header) & _FIELDS) or COLUMN_NAME.fullmatch(header) is not None


def names_a_contact_detail(header: str) -> bool:
    """Whether it is a field that address books number: `Address 2`, `Phone 1`."""
    return bool(_singular_words(header) & _CONTACT_DETAILS)


def category_of(header: str) -> str | None:
    """The well-known category that the header is a member of, or None: `North` gives region."""
    if header in CURRENCY_CODES:
        return "currency"
    for word in sorted(_singular_words(header)):
        is_whole_header = len(word) > 2 or word == header.lower()
        if word in _CATEGORY_OF_WORD and is_whole_header:
            return _CATEGORY_OF_WORD[word]
    return None
