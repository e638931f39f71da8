"""The signs and codes of currencies."""

_DOLLARS = "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP"
_CROWNS = "SEK NOK DKK ISK"
# The codes that each sign can stand for, the likeliest first.
SIGNS = {
    sign: tuple(codes.split())
    for sign, codes in {
        **{"$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
        **{"S$": "SGD", "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "R$": "BRL", "€": "EUR", "£": "GBP"},
        **{"¥": "JPY CNY", "￥": "JPY CNY", "円": "JPY", "元": "CNY", "₹": "INR", "Rs": "INR PKR LKR NPR"},
        **{"₩": "KRW", "₽": "RUB", "руб": "RUB", "₺": "TRY", "TL": "TRY", "₪": "ILS", "₴": "UAH", "₫": "VND"},
        **{"₱": "PHP", "฿": "THB", "₦": "NGN", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "Fr": "CHF"},
        **{"kr": _CROWNS, "Kr": _CROWNS, "R": "ZAR", "RM": "MYR", "Rp": "IDR", "₿": "BTC", "SFr": "CHF"},
    }.items()
}
_OTHER_CODES = "AED BDT BGN BHD EGP GHS JOD KES KWD KZT MAD OMR PEN QAR RSD SAR TND TZS UGX UYU XAF XOF"
CODES = frozenset(_OTHER_CODES.split()).union(*SIGNS.values())
