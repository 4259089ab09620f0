"""What class names say about an amount. Match them with `has_class_words`."""

import re

FINAL_CLASS = re.compile(r"\b(?:to pay|(?:final|current) price|price (?:final|current))\b")
BUNDLE_CLASS = re.compile(r"\b(?:bundle|subscri\w+|member\w*|loyalty|club)\b")
PRICE_CLASS = re.compile(r"price|preis|prix|precio|prezzo|preco|prijs|\bpris|cena|\bpret|fiyat|money")
CURRENT_CLASS = re.compile(r"\b(?:sales?|special|final|current|now|actual|offer|promo\w*|new|our|main|pay)\b")
FORMER_CLASS = re.compile(r"\b(?:old|was|rrp|msrp|compare|original|before|retail|previous|barre|uvp|basis)\b")
REGULAR_CLASS = re.compile(r"\b(?:regular|normal|standard|list|base|full)\b")
ASIDE_CLASS = re.compile(
    r"\b(?:shipping|delivery|instal+ments?|financ\w+|monthly|klarna|afterpay|affirm|sav(?:e|ings?)|coupon|"
    r"warranty|protection|tiers?|unit price|price (?:per )?unit|per unit|ppu|ecotax)\b"
)
TAXED_CLASS = re.compile(
    r"\b(?:inc(?:l\w*)? (?:vat|tax)|(?:vat|tax) incl\w*|with (?:vat|tax)|gross|brutto)\b"
)
UNTAXED_CLASS = re.compile(
    r"\b(?:ex(?:cl\w*)? (?:vat|tax)|(?:vat|tax) excl\w*|without (?:vat|tax)|net|netto)\b"
)
