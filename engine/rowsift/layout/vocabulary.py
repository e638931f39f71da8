"""Words that tell what a row is where its shape cannot: the usual names of columns, units, totals and balances.

The patterns for totals suit both `re` and Polars.
"""

import re

from rowsift.values.currency_codes import CODES

_COLUMN = (
    "(?:first|last|sur|user|file)?name|id|code|no|number|ref|reference|key|value|label|title|description|text|type|kind"
    "|category|class|group|status|date|time|day|month|year|period|amount|price|cost|quantity|qty|unit|currency|address"
    "|street|city|town|county|state|region|country|postcode|zip|location|e-?mail|phone|url|website|company|supplier"
    "|organi[sz]ation|customer|product|item|department|team|role|grade|owner|author|purpose|notes?|comments?|from|to"
    "|vorname|nachname|datum|betrag|ort|stadt|land|bezeichnung|beschreibung|nummer|nom|prénom|ville|pays|libellé"
    "|montant|adresse|nombre|fecha|importe|ciudad|país|descripción|nome|data|naam|plaats|omschrijving|bedrag"
)
COLUMN_NAME = re.compile(rf"(?i)\W*(?:[^\W_]+[ _.-])?(?:{_COLUMN})(?: of .+)?[\W\d_]*")
# What survey tools write under a question that has no choices to list.
ANSWER_HEADING = re.compile(r"(?i)(?:open-ended )?response|other \(please specify\)")

CURRENCY_CODE = "|".join(sorted(CODES))
_UNIT = (
    "[kmcµnMG]?(?:g|m|l|L|s|W|Wh|V|A|Hz|Pa|J|N|B)[23]?|[CFKht]|hPa|m?bar|psi|pp[mb]|dB|rpm|mph|lbs?|oz|ft|in|mi|ha|min"
    r"|(?i:(?:unit|number|count|no|pc|qty|sec|second|minute|hour|hr|day|week|month|year|deg|degree|tonne|ton"
    r"|met(?:re|er)|lit(?:re|er)|mile|person|people|dollar|euro|pound|thousand|million|billion|percent|index|rate)s?"
    r"|deg ?[CF]|per .+)"
)
UNIT = re.compile(rf"(?:{_UNIT}|{CURRENCY_CODE})\.?|[^#]*[%‰°$€£¥²³].*|[(\[].*[)\]]|(?!(?i:n/[ad])$)\w+/\w+|['’]?000s?")

# After another word, as in `Lump sum`, "sum" is no total.
_TOTAL = (
    "(?:totals?|totale[ns]?|totaal|totalt|^sum|summe|summa|suma|somme|gesamt\\w*|insgesamt|razem|celkem|итого|всего"
    "|合計|合计)"
)
_SUBTOTAL = r"(?:(?:sub|sous)[ -]?tota(?:ls?|al|le)|zwischensumme|delsumma|小計|小计)"
SUBTOTAL = rf"(?i)\b{_SUBTOTAL}\b|^\s*total for\b"
TOTAL = rf"(?i)^\W*(?:\w+[ -])?(?:{_TOTAL}|{_SUBTOTAL})\b|\s(?:{_TOTAL}|{_SUBTOTAL})\W*$"
TOTAL_WORD = f"(?i){_TOTAL}|{_SUBTOTAL}".replace(r"\w*", "")
BARE_TOTAL = rf"(?i)^\W*{_TOTAL}\W*$"
# `Total for North` and `North total` can only be totals. `Total North` is worded just as `Total Energies` is.
PLAIN_TOTAL = rf"(?i)\b{_TOTAL}(?:\W*$|\s*:| (?:for|of|all|général|general)\b)|\b{_SUBTOTAL}\b"
LISTED_TOTAL = re.compile(rf"(?i)\s*{_TOTAL}\s*:")

BALANCE = re.compile(r"(?i)\W*(?:\w+ ?)?(?:balance|saldo|solde|kontostand)\b")
