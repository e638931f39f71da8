"""Words that mark a column or a value as being about a person."""

import re

# Both patterns are searched for in a header's lower-case words, joined by spaces.
PERSONAL_HEADER = re.compile(
    r"name|naam|navn|namn|\b(?:nom|prenom|prénom|nombre|nome|apellidos?|cognome|nazwisko|first|last|initials|who|by)\b"
    r"|mail|phone|telefon|\b(?:tel|mobile|cell|fax|handy|ip|url|website|login|handle|password|token|secret)\b"
    r"|addr|adres|street|strasse|straße|\b(?:rue|calle|direccion|indirizzo|lat|latitude|lon|lng|longitude)\b"
    r"|birth|geburt|naissance|nacimiento|\b(?:dob|born|salary|wage)\b"
    r"|id\b|passport|licen[cs]e|\b(?:ssn|sin|nino|tin|mrn|nhs|iban|account|acct|card|plate|ref|number|no|nr)\b"
    r"|\b(?:person|user|customer|client|contact|member|patient|student|pupil|employee|staff|worker|guest|tenant"
    r"|owner|manager|supervisor|agent|rep|salesperson|assignee|assigned|author|reporter|reviewer|approver|driver"
    r"|doctor|physician|nurse|teacher|parent|spouse|donor|buyer|seller|sender|recipient|beneficiary|payee|payer"
    r"|holder|applicant|candidate|passenger|player|cashier|technician|operator|kunde|mitarbeiter|cliente)s?\b"
)
# The header's last word says what a column holds: `customer_city` and `product_name` name no person.
IMPERSONAL_HEADER = re.compile(
    r"\b(?:city|town|county|state|province|region|country|zip|currency|language|category|subcategory|type|kind|class"
    r"|group|segment|tier|status|stage|priority|level|method|mode|channel|department|division|industry|product|item"
    r"|sku|brand|model|colou?r|size|unit|plan|genre|species|measure|test)(?: (?:name|code|id))?$"
)

_STREET_WORDS = """
    street st road rd avenue ave lane ln drive dr court ct place pl close way boulevard blvd terrace crescent square
    apt flat suite box strasse straße str weg platz rue calle via rua straat
"""
STREET_WORDS = frozenset(_STREET_WORDS.split())

# Common in many countries, and seldom the name of anything but a person.
_GIVEN_NAMES = """
    aaron adam ahmed aisha alan albert alejandro alex alexander ali alice amanda amy ana andrea andreas andrew
    angela ann anna anne anthony antonio ashley barbara ben benjamin betty bob brian carl carlos carmen carol
    catherine charles chen chloe chris christine christopher claire claudia daniel dave david deborah dennis diana
    diego donald donna edward elena elizabeth emily emma eric erik eva fatima francesco francisco gary george
    giuseppe hannah hans heather helen henry hiroshi hugo ian ibrahim ingrid isabel ivan jacob james jane jason
    javier jean jeff jennifer jessica jim joan joe johan john jonathan jorge jose josé joseph joshua juan julia
    julie karen karl kate katherine kelly kenneth kevin kim klaus kumar lars laura lee liam linda lisa luca lucas
    lucy luis manuel marco margaret maria maría marie mario marta martin mary matthew mei melissa michael michelle
    miguel mike mohamed mohammed muhammad nancy natalia nicholas nicole noah olga oliver olivia omar pablo patricia
    patrick paul pedro peter pierre piotr priya rachel rahul raj ravi rebecca richard robert ronald ruth ryan sam
    samuel sandra sara sarah scott sergei sharon simon sophie stefan stephanie stephen steve steven susan sven
    thomas tim timothy tom wang wei william wolfgang yuki zoe
"""
GIVEN_NAMES = frozenset(_GIVEN_NAMES.split())
