"""The parts that every pattern for numbers and prices shares."""

import re

CURRENCY_SIGNS = "$€£¥₹₩₽₺₪₫₴₦₱฿"
# Not any three capitals: SKU-870163 is not a debt.
CURRENCY_CODES = (
    "AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|MAD|MXN|"
    "MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|QAR|RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
CURRENCY = rf"[{CURRENCY_SIGNS}]|\b(?:{CURRENCY_CODES}|kr|zł|Kč|[Ll]ei|Ft)\b"  # in running text
PRICE = re.compile(rf"(?:{CURRENCY}) ?\d|\d ?(?:{CURRENCY})")

is_plain_number = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?").fullmatch
