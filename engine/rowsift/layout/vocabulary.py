# TRANSITION: these move to values/vocabulary.py.
import re

NOTE_OPENING = re.compile(
    r"(?i)\W*(?:sources?|(?:foot)?notes?|quelle|fuente|fonte|bron|end of|generated|printed|exported|downloaded"
    r"|copyright|disclaimer)\b"
)
NOTES_HEADING = re.compile(r"(?i)(?:(?:foot)?notes?|key|legend|symbols?|signs)\W*")
PAGE_NUMBER = r"(?i)\b(?:page|seite|pagina|página)\W*\d+"
ROW_NUMBER_NAME = re.compile(r"(?i)(?:id|no|nr|number|index|row|rank|#)\.?$")
TIME_COLUMN_NAME = re.compile(
    r"(?i)\W*(?:\w+[ _])?(?:date|day|time(?:stamp)?|datetime|year|month|period|datum|fecha)\W*"
)
STATISTIC = re.compile(
    r"(?i)\W*(?:mean|average|avg|median|min(?:imum)?|max(?:imum)?|count|std\.? ?dev\.?|st\.?dev|standard deviation|sd"
    r"|rsd|cv|mittelwert|durchschnitt|moyenne|promedio|media)\W*"
)
