"""What banks call the columns of a statement: money that leaves the account, money that enters it, and what is left."""

import re


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![^\W_])(?:{words})(?![^\W_])")


MONEY_OUT = _any_word(
    "debits?|dr|withdrawals?|withdrawn|out|outflows?|spent|charges?|soll|belastung|ausgang|ausgaben?|débit|debet|af"
    "|cargos?|debe|addebit[oi]|uscite|dare|débito|uttag"
)
MONEY_IN = _any_word(
    "credits?|cr|deposits?|in|inflows?|received|receipts?|haben|gutschrift|eingang|einnahmen?|crédit|kredit|bij"
    "|abonos?|haber|accredit[oi]|entrate|avere|crédito|insättning"
)
BALANCE = _any_word("balance|bal|running total|saldo|kontostand|solde")
