"""The words that exports use: for missing values, truth, months, zones, currencies, units, totals and balances.

With `hints.py` and `personal_words.py`, these are the project's only word lists.
A pattern that is kept as a string means the same to `re` and to Polars.
"""

import re

# Missing values

NULL_WORDS = r"(?i:#?n/a|[(<]null[)>]|<na>)|NULL|null|NaN|\\N"
"""Words that mean "no value" in any column."""

# In a column of text, NA may be Namibia and None an answer.
_BLANK_WORDS = (
    rf"{NULL_WORDS}|None|(?i:na|n\.a\.?|nan|nat|null|\(?(?:empty|blank)\)?|missing|unknown)|[-–—?.]{{1,3}}"
    r"|(?i:not (?:available|applicable)|no data)"
)

OFFICIAL_MARKS = (
    r":(?: [a-z]{1,2})?|…|\*{1,5}|\[[cuwxz]\]|\((?:[DSX]|NA)\)"
    r"|(?i:n/d|n\.d\.|suppressed|unreliable|withheld|confidential|not disclosed)"
    r"|0000-00-00(?: 00:00:00(?:\.0+)?)?"
)
"""What statistical offices print for a figure that they lack or hold back, and MySQL's date that is none."""

TYPED_NULL_WORDS = f"{_BLANK_WORDS}|{OFFICIAL_MARKS}"
"""Words that mean "no value" among numbers or dates."""

PLACEHOLDERS = rf"{_BLANK_WORDS}|(?i:none|tb[acd]|undefined|not known|xxx+)"
"""Words that stand in for a value but may say a little more, so that only a person may take them for empty."""

SPREADSHEET_ERRORS = (
    r"#(?:N/A|NV|N/D|N/B|DIV/0!|VALUE!|WERT!|VALEUR!|REF!|BEZUG!|NAME\?|NOM\?|NUM!|ZAHL!|NOMBRE!|NULL!|SPILL!|CALC!"
    r"|FIELD!|BLOCKED!|CONNECT!|BUSY!|UNKNOWN!|ERROR!|GETTING_DATA|¡(?:DIV/0|VALOR|REF|NUM)!)|#{4,}|Err:5[0-9]{2}"
)
"""What a spreadsheet shows for a formula that failed, or for a number too wide for its column."""

FAILED_FORMULAS = f"{SPREADSHEET_ERRORS}|=.+"
"""Those errors, and a formula that was never calculated. Either is a lost value, and no sign of a column of text."""

ROUNDED_CODE = r"[1-9](?:[.,][0-9]+)?[Ee]\+[0-9]{2}"
"""A long code that a spreadsheet took for a number, and saved as 5.01235E+12."""

PENDING_WORDS = (
    "(?i:pending|processing|reserved|reserverat|reservert|reserveret|vorgemerkt|offen|en attente|pendiente|pendente)"
)
"""What banks print in place of the date or balance of a payment that is not yet booked."""

DASHES = "-–—"
"""Reports write these in a cell that does not apply."""

# True and false

TRUE_WORDS = ("true", "t", "yes", "y", "1", "on", "wahr", "ja", "vrai", "oui", "verdadero", "si", "sí", "sim")
FALSE_WORDS = ("false", "f", "no", "n", "0", "off", "falsch", "nein", "nee", "faux", "non", "falso", "não")

# Dates

MONTH_NAMES = (
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz maerz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
"""In English, German, French, Spanish, Italian, Dutch and Portuguese, without accents."""

MORE_MONTH_NAMES = (
    "styczen stycznia leden ledna январь января ocak",
    "luty lutego unor unora февраль февраля subat",
    "marzec marca brezen brezna март марта mart",
    "kwiecien kwietnia duben dubna апрель апреля nisan",
    "maj maja kveten kvetna маи мая mayis",
    "czerwiec czerwca cerven cervna cvn июнь июня haziran",
    "lipiec lipca cervenec cervence cvc июль июля temmuz",
    "sierpien sierpnia srpen srpna август августа agustos",
    "wrzesien wrzesnia zari сентябрь сентября eylul",
    "pazdziernik pazdziernika rijen rijna октябрь октября ekim",
    "listopad listopada listopadu ноябрь ноября kasim",
    "grudzien grudnia prosinec prosince декабрь декабря aralik",
)
"""In Polish, Czech, Russian and Turkish, with the genitives that follow a day. `Pro` and `LED` begin two of them."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

DATE_FILLERS = frozenset({"of", "the", "de", "del", "st", "nd", "rd", "th", "er", "年", "月", "日", "년", "월", "일"})
"""Words that stand between the parts of a date."""

EXCEL_DAY_NUMBER = r"[1-7][0-9]{4}(?:\.[0-9]+)?"
"""How Excel stores the dates from 1927 to 2119."""

ZONE_ABBREVIATIONS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    0: "WET",
    1: "WEST CET MEZ",
    2: "CEST MESZ EET",
    3: "EEST MSK",
    8: "SGT HKT",
    9: "JST KST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
"""The abbreviations that have one meaning, by their hours east of UTC."""

SHARED_ZONE_ABBREVIATIONS = frozenset({"CST", "IST", "BST", "AST"})
"""Each of these names several zones: CST is in Chicago, and in China."""

# Currencies

_CODES_OF_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP",
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
    "NZ$": "NZD",
    "S$": "SGD",
    "HK$": "HKD",
    "MX$": "MXN",
    "NT$": "TWD",
    "R$": "BRL",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "円": "JPY",
    "元": "CNY",
    "₹": "INR",
    "Rs": "INR PKR LKR NPR",
    "₩": "KRW",
    "₽": "RUB",
    "руб": "RUB",
    "₺": "TRY",
    "TL": "TRY",
    "₪": "ILS",
    "₴": "UAH",
    "₫": "VND",
    "₱": "PHP",
    "฿": "THB",
    "₦": "NGN",
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
    "lei": "RON",
    "Fr": "CHF",
    "kr": "SEK NOK DKK ISK",
    "Kr": "SEK NOK DKK ISK",
    "R": "ZAR",
    "RM": "MYR",
    "Rp": "IDR",
    "₿": "BTC",
    "SFr": "CHF",
}
CURRENCY_SIGNS = {sign: tuple(codes.split()) for sign, codes in _CODES_OF_SIGNS.items()}
"""The codes that each sign can stand for, the likeliest first."""

_CODES_WITHOUT_SIGNS = "AED BDT BGN BHD EGP GHS JOD KES KWD KZT MAD OMR PEN QAR RSD SAR TND TZS UGX UYU XAF XOF"
CURRENCY_CODES = frozenset(_CODES_WITHOUT_SIGNS.split()).union(*CURRENCY_SIGNS.values())
CURRENCY_CODE = "|".join(sorted(CURRENCY_CODES))

CURRENCY_SYMBOL = "[$¢-¥֏؋৲৳૱௹฿៛₠-⃀﷼﹩＄￠￡￥￦]"
"""One character that Unicode classes as a currency symbol."""

CURRENCIES_WITH_THOUSANDTHS = frozenset({"BHD", "JOD", "KWD", "OMR", "TND", "BTC", "₿"})
CURRENCIES_WITHOUT_CENTS = frozenset({"JPY", "円", "KRW", "₩", "VND", "₫", "CLP", "ISK", "UGX", "XAF", "XOF"})

LEDGER_SIDES = ("CR", "DR")
"""Credit and debit. A bank's credit is the customer's debit, so the letters do not tell the sign."""

# Countries

COUNTRY_ALIASES = {
    "AE": "UAE",
    "BN": "Brunei",
    "CD": "DR Congo, DRC, Democratic Republic of the Congo, Congo-Kinshasa",
    "CG": "Congo-Brazzaville",
    "CI": "Ivory Coast",
    "CV": "Cape Verde",
    "FK": "Falkland Islands",
    "FM": "Micronesia",
    "GB": "UK, Great Britain, Britain, England, Scotland, Wales, Northern Ireland",
    "IE": "Republic of Ireland",
    "KR": "Republic of Korea",
    "MK": "Macedonia",
    "MM": "Burma",
    "MO": "Macau",
    "NL": "Holland",
    "PS": "Palestine",
    "RU": "Russia",
    "SZ": "Swaziland",
    "TL": "East Timor",
    "TR": "Turkey",
    "VA": "Vatican, Vatican City, Holy See",
    "XK": "XK, Kosovo",
}
"""Everyday names that ISO 3166 lacks."""

# Numbers in words

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def number_named(words: str) -> int | None:
    """The number from 0 to 99 that these English words name: `Twenty-one` gives 21."""
    small = _BELOW_TWENTY.split()
    tens = _TENS.split()
    first, _, second = words.lower().replace("-", " ").partition(" ")
    if first in small and not second:
        return small.index(first)
    if first not in tens or second not in ("", *small[1:10]):
        return None
    ones = small.index(second) if second else 0
    return 20 + 10 * tens.index(first) + ones


# Units

_UNIT_GROUPS = (
    "kg kilo kilogram, g gr gram, mg, lb pound, oz ounce, t ton tonne, l liter litre, ml, cl, gal gallon, "
    "km kilometer kilometre, m meter metre, cm, mm, mi mile, ft foot feet, in inch inches, yd yard, "
    "h hr hour, min minute, s sec second, ms, d day, wk week, mo month, y yr year, "
    "pc piece ea each unit item, kb, mb, gb, tb, w watt, kw, kwh, v volt, mph, kph, kcal, °c, °f, % percent pct"
)
_USUAL_UNIT_SPELLINGS = {spelling: group.split()[0] for group in _UNIT_GROUPS.split(", ") for spelling in group.split()}


def unit_named(suffix: str) -> str | None:
    """The unit of measure that the text after a number starts with, in its usual spelling: `Kilos net` gives `kg`."""
    word = re.split(r"[\s.]", suffix.lower())[0]
    if word not in _USUAL_UNIT_SPELLINGS:
        word = word.removesuffix("s")
    return _USUAL_UNIT_SPELLINGS.get(word)


MULTIPLIERS = frozenset(
    {"k", "m", "mm", "mn", "b", "bn", "mio", "mrd", "thousand", "million", "billion", "lakh", "crore", "dozen"}
)
"""Words after a number that change its size, so that they must never be stripped like a unit."""

_UNIT_IN_A_HEADER = (
    "[kmcµnMG]?(?:g|m|l|L|s|W|Wh|V|A|Hz|Pa|J|N|B)[23]?|[CFKht]|hPa|m?bar|psi|pp[mb]|dB|rpm|mph|lbs?|oz|ft|in|mi|ha|min"
    r"|(?i:(?:unit|number|count|no|pc|qty|sec|second|minute|hour|hr|day|week|month|year|deg|degree|tonne|ton"
    r"|met(?:re|er)|lit(?:re|er)|mile|person|people|dollar|euro|pound|thousand|million|billion|percent|index|rate)s?"
    r"|deg ?[CF]|per .+)"
)
UNIT = re.compile(
    rf"(?:{_UNIT_IN_A_HEADER}|{CURRENCY_CODE})\.?"
    rf"|[^#]*(?:[%‰°²³]|{CURRENCY_SYMBOL}).*"
    r"|[(\[].*[)\]]"
    r"|(?!(?i:n/[ad])$)\w+/\w+"
    r"|['’]?000s?"
    r"|[0-9]{4} ?= ?100"
)
"""A cell in a row of units under a header: `kg`, `EUR`, `°C`, `(net)`, `km/h`, `'000`, `2015=100`."""

# Headers

_USUAL_COLUMN_WORDS = (
    "(?:first|last|sur|user|file)?name|id|code|no|number|ref|reference|key|value|label|title|description|text|type|kind"
    "|category|class|group|status|date|time|day|month|year|period|amount|price|cost|quantity|qty|unit|currency|address"
    "|street|city|town|county|state|region|country|postcode|zip|location|e-?mail|phone|url|website|company|supplier"
    "|organi[sz]ation|customer|product|item|department|team|role|grade|owner|author|purpose|notes?|comments?|from|to"
    "|vorname|nachname|datum|betrag|ort|stadt|land|bezeichnung|beschreibung|nummer|nom|prénom|ville|pays|libellé"
    "|montant|adresse|nombre|fecha|importe|ciudad|país|descripción|nome|data|naam|plaats|omschrijving|bedrag"
)
COLUMN_NAME = re.compile(rf"(?i)\W*(?:[^\W_]+[ _.-])?(?:{_USUAL_COLUMN_WORDS})(?: of .+)?[\W\d_]*")
"""A usual name for a column: `Name`, `order_id`, `Date of birth`."""

ROW_NUMBER_NAME = re.compile(r"(?i)(?:id|no|nr|number|index|row|rank|#)\.?$")
"""How the name ends of a column that may count 1, 2, 3."""

TIME_COLUMN_NAME = re.compile(
    r"(?i)\W*(?:\w+[ _])?(?:date|day|time(?:stamp)?|datetime|year|month|period|datum|fecha)\W*"
)
"""A usual name for a column of dates."""

ANSWER_HEADING = re.compile(r"(?i)(?:open-ended )?response|other \(please specify\)")
"""What survey tools write under a question that has no choices to list."""

# Totals and balances

# After another word, as in `Lump sum`, "sum" is no total.
_TOTAL = (
    r"(?:totals?|totale[ns]?|totaal|totalt|^sum|summe|summa|suma|somme|gesamt\w*|insgesamt|razem|celkem|итого|всего"
    "|totaux|totais|totali|totalsumma|yhteensä|toplam|összesen|ogółem|ukupno|i alt|σύνολο"
    '|合計|合计|総計|总计|總計|합계|סה"כ|المجموع)'
)
_SUBTOTAL = r"(?:(?:sub|sous)[ -]?tota(?:ls?|al|le)|zwischensumme|delsumma|小計|小计)"

TOTAL = rf"(?i)^\W*(?:\w+[ -])?(?:{_TOTAL}|{_SUBTOTAL})\b|\s(?:{_TOTAL}|{_SUBTOTAL})\W*$"
"""A label that may be that of a total or a subtotal. `Total North` is worded just as `Total Energies` is."""

PLAIN_TOTAL = rf"(?i)\b{_TOTAL}(?:\W*$|\s*:| (?:for|of|all|général|general)\b)|\b{_SUBTOTAL}\b"
"""A label that can only be a total's: `Total for North`, `North total`."""

BARE_TOTAL = rf"(?i)^\W*{_TOTAL}\W*$"
"""The word for a total, and nothing else."""

SUBTOTAL = rf"(?i)\b{_SUBTOTAL}\b|^\s*total for\b"

TOTAL_WORD = f"(?i){_TOTAL}|{_SUBTOTAL}".replace(r"\w*", "")
"""Any of the words, anywhere. It is quick to search a whole block for."""

BALANCE = re.compile(
    r"(?i)\W*(?:\w+ ?)?"
    r"(?:balance|saldo|solde|kontostand|(?:carried|brought) forward|übertrag|à reporter|suma y sigue)\b"
)

STATISTIC = re.compile(
    r"(?i)\W*(?:mean|average|avg|median|min(?:imum)?|max(?:imum)?|count|std\.? ?dev\.?|st\.?dev|standard deviation|sd"
    r"|rsd|cv|mittelwert|durchschnitt|moyenne|promedio|media)\W*"
)
"""The label of a row of statistics below a table."""

# Notes

NOTE_OPENING = re.compile(
    r"(?i)\W*(?:sources?|(?:foot)?notes?|quelle|fuente|fonte|bron|end of|generated|printed|exported|downloaded"
    r"|copyright|disclaimer)\b"
)
"""How a note below a table starts."""

NOTES_HEADING = re.compile(r"(?i)(?:(?:foot)?notes?|key|legend|symbols?|signs)\W*")
"""What stands above a list of notes."""

PAGE_NUMBER = r"(?i)\b(?:page|seite|pagina|página)\W*\d+"
