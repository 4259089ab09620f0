"""What shops write beside a price, a code or a button, in the common languages. Match lower-case text."""

import re

from webscraper_node.extract.rows.product.money import SIGNS_IN_LETTERS


def _any_of(*stems: str) -> re.Pattern[str]:
    """A stem starts a word, but in scripts that have no spaces."""
    return re.compile(rf"(?<![a-zà-žа-я])(?:{'|'.join(stems)})")


FORMER_PRICE = _any_of(
    r"was\b|rrp|msrp|srp|suggested|orig\b|original|previous|compare|old price|typical|(?:reduced|down) from",
    r"uvp|statt|vorher|bisher|ursprünglich|au lieu|avant|conseillé|ancien|barré|antes|anterior|pvpr\b",
    r"anziché|consigliato|precedente|adviesprijs|ord\.|førpris|před|původní|běžná|vechi|prp\b|старая",
    "定価|通常価格|参考価格|原价|原價|정가",
)
# Many shops call the only price "regular", so this tells something only beside a lower one.
REGULAR_PRICE = _any_of(
    r"reg\b|regul|régul|normal|habitu|standard|list|retail|value\b|m\.?r\.?p\b|pvp\b|(?:de|van):?\s*$"
)
CURRENT_PRICE = _any_of(r"(?:now|sale|(?:sale|our|your|special|discount|current|deal) price(?: is)?)\W*$")
FREE = _any_of(
    "free(?: of charge)?|gr[aá]tis|gratuit[eoa]?|kostenlos|za darmo|zdarma|ücretsiz|бесплатно|無料|免费|免費|무료"
)
ADD_ONS = _any_of(
    r"add.?ons?\b|(?:optional )?extras\b|upgrades\b|in.app purchases|downloadable content|dlcs?\b|(?:paid )?extensions$",
    "zubehör|erweiterungen|suppléments|complementos|accessories|accessoires",
)
NOT_THE_PRICE = _any_of(
    r"sav(?:e|ings?)\b|discount|coupon|voucher|reward|earn|spend|over\b|above|under\b|orders?\b|deposit|credit",
    r"shipping|delivery|postage|p&p|fee\b|payments?\b|instal+ments?|financ|as low as|warranty|protection|gift|member",
    r"subtotal|approx|trade.in|lowest|unit price|spar(?:e|en)\b|ersparnis|rabat|versand|lieferung|grundpreis|pfand",
    r"raten?\b|niedrigste|économi|economi|remise|réduction|livraison|frais|dont\b|[ée]co.?part|soit\b|fois\b",
    r"ahorr|descuento|desconto|envío|envio|frete|cuotas|parcelas|meses|risparmi|sconto|spedizion|consegna|circa",
    r"korting|bespaar|verzend|bezorg|frakt|fragt|dostaw|oszczędz|najniższa|rat[ay]\b|doprav|ušetří|sleva|livrare",
    r"kargo|taksit|indirim|доставк|скидк|эконом|кредит|рассрочк|\d+ ?[x×](?: de| of)?\s*$",
    r"(?:plus|zzgl|zuzüglich|más|mais|più|плюс)\.?\s*$",
    "送料|ポイント|运费|運費|배송|적립",
)
_TAX = "vat|gst|tax|btw|moms|mva|mwst|ust|iva|tva|dph|ddv|pdv|kdv|ндс"
WITH_TAX = _any_of(
    rf"(?:in[ck]l?(?:uding|usive|usief)?(?: of)?|with|mit|con|com|avec|met|med|cu|vč(?:etně)?|[szс])\.? ?(?:[\d.,]+ ?% )?(?:{_TAX})",
    rf"(?:{_TAX}) (?:in[ck]l?|compres|dahil)|ttc\b|brutto|税込|含税",
)
WITHOUT_TAX = _any_of(
    r"(?:ex(?:cl?)?(?:uding)?|zzgl|e[kx][ks]l|ohne|hors|sin|sem|senza|br?ez|f[aă]r[aă]|u[td][ae]n|без|\+)\.? ?(?:\d+ ?% )?"
    rf"(?:{_TAX})|ht\b|netto|iva escl|税抜|税別",
)
_MEASURE = r"(?:k?g|m?l|cl|lit\w+|kilo\w*|(?:fl\.? ?)?oz|lb|m[²³23]?)"
# These come just before the amount. `250 g: 3,49 €` may be the price of a pack.
RATE_LABEL = re.compile(
    rf"(?:(?<![\d.,])10{{0,3}} ?{_MEASURE}\.? ?=|(?:^|\(|(?:price|preis|prix|precio|prezzo|prijs|cena) ?)"
    rf"(?:per|pro|je|au|al|por|za|/) ?(?:10* ?)?{_MEASURE}\b)\W*$"
)
# These follow the amount at once.
RATE_OR_SAVING = re.compile(
    r"[\s*)]*(?:(?:/|per\b|pro\b|par\b|por\b|al\b|a\b|au\b|le\b|za\b|je\b)\s*(?:\d+\s*)?"
    r"(?:k?g|m?l|cl|lit\w+|kilo\w*|(?:fl\.? ?)?oz|ounce|lb|count|serving|meal|mo|mth|month|monat|mois|mes[e]?|mês|"
    r"maand|mies\w*|мес|кг|week|wk|day)\b|"
    r"(?:off|monthly|mtl|rabatt|sparen|korting|savings?|discount|cash ?back|gift|credit|coupon|or more|shipping(?! c)|"
    r"delivery|postage|d.achats?|offerts?|de (?:remise|réduction|descuento|desconto)|di (?:sconto|spedizione)|"
    r"de (?:frais|port|livraison|gastos|env[ií]o|frete|portes)|za (?:dostaw|doprav)\w+|за доставку)\b|"
    # Words after these, as in "Versand kostenlos", start a sentence of their own.
    r"(?:versand(?:kosten)?|lieferung|porto|pfand|verzendkosten|bezorgkosten|fra[kg]t|livraison|env[ií]o|frete|"
    r"spedizione|dostawa|doprava|kargo|p&p)\s*(?:[.,;)]|$))"
)
BUY = _any_of(
    r"add(?: \w+)? to (?:my |shopping )?(?:cart|bag|basket|trolley)|buy(?: it)? now|buy$|pre.?order|place bid",
    r"in den (?:warenkorb|einkaufswagen)|(?:jetzt )?kaufen|ajouter au panier|j.achète|acheter|comprar\b|acquista\b",
    r"(?:añadir|agregar|adicionar) (?:a la|al|ao|à) (?:car|cest|bols|sacol)|aggiungi al carrello|in (?:de |mijn )?winkel(?:wagen|mand)|do koszyka",
    r"kup teraz|do košík|koupit|kosárba|adaug[aă] [iî]n co|l[äæe]gg? i (?:varu|kund|handle|indkøbs)?(?:korg|kurv|vagn)",
    r"köp\b|kjøp\b|lisää (?:ostos)?koriin|sepete ekle|v košarico|u košaricu|στο καλάθι|в корзину|купить|купити|купи\b",
    "カートに|かごに|購入|加入购物车|加入購物車|立即购买|구매하기|장바구니 담기|thêm vào giỏ|mua ngay|beli sekarang|أضف إلى|הוסף לסל",
)
OUT_OF_STOCK = _any_of(
    r"out of stock|sold out|(?:currently |temporarily )unavailable|no longer available|not in stock|discontinued",
    r"ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig)|épuisé|rupture de stock|indisponib",
    r"agotado|sin stock|no disponible|esgotado|indisponível|esaurito|non disponibile|uitverkocht|niet op voorraad",
    r"niedostępny|brak w magazynie|vyprodáno|není skladem|stoc epuizat|slut i lager|utsolgt|udsolgt|tükendi",
    r"stokta yok|нет в наличии|немає в наявності|売り切れ|在庫切れ|在庫なし|缺货|售罄|품절|hết hàng",
)
IN_STOCK = _any_of(
    r"in stock|auf lager|vorrätig|sofort (?:lieferbar|verfügbar)|en stock|em estoque|disponibilità immediata",
    r"op voorraad|w magazynie|skladem|[iî]n stoc|i lager|på lager|stokta|в наличии|в наявності|在庫あり|有货|còn hàng",
)
PREORDER = _any_of(
    r"pre.?order|vorbestell|précommand|preventa|pré.venda|preordin|przedsprzeda|предзаказ|予約注文"
)

_ITEM = "product|item|article|art|catalog(?:ue)?|cat|stock|style|ad|listing|web|internet|order"
SKU_LABEL = _any_of(
    rf"sku(?: ?(?:code|id|number|no))?|asin|(?:{_ITEM})\.? ?(?:code|number|num|no|nr|id|ref|#)|item|style",
    r"r[ée]f(?:[ée]rence|erencia|erência|erentie)?(?: (?:produit|article))?|rif(?:erimento)?|code (?:produit|article)",
    r"(?:art(?:ikel)?|bestell|produkt|vare|tuote)[.\- ]*(?:n(?:umme)?r|numero|code)|c[oó]d(?:igo|ice|e)?",
    r"c[oó]d(?:igo|ice)?\.? (?:d[eo]l? )?(?:produ\w+|prodotto|art[ií]c\w+)|num[eé]ro (?:d.article|de l.objet|oggetto)",
    r"k[oó]d(?: (?:produktu|zboží|towaru))?|(?:nr|numer) (?:kat|art|prod|ref)\w*|indeks|symbol|cikkszám|[šs]ifra",
    r"(?:ürün|stok) kodu|артикул|арт|код(?: товар[ау])?|κωδικός(?: προϊόντος)?|mã sản phẩm|מק.ט",
    "商品番号|商品コード|品番|商品编号|商品編號|货号|상품번호|상품코드",
)
GTIN_LABEL = _any_of(r"(?:gtin|ean|upc|isbn|jan)(?:[- ]?(?:8|1[0234]|code))?|barcode|штрих.?код")
BRAND_LABEL = _any_of(
    "brand(?: name)?|manufacturer|marke|hersteller|marque|fabricant|marca|fabricante|merk|marka|producent|značka",
    "výrobce|proizvajalec|varumärke|бренд|производитель|ブランド|メーカー|品牌|브랜드",
)

_PLAIN_WORD = re.compile(
    r"pri[cj]?[es]s?|preis|prix|precio|prezzo|pre[cç]o|cena|цена|now|only|just|from|sale|special|deal|offer|our|your|you|pay"
    r"|today|new|current|off|save|is|for|jetzt|nur|ab|angebot|maintenant|promo|dès|ahora|solo|sólo|desde|oferta"
    r"|ora|por|apenas|nu|voor|vanaf|teraz|od|от|to|bis|à"
)
_KNOWN_PHRASE = re.compile(
    "|".join(rf"(?:{each.pattern})\w*" for each in (WITH_TAX, FORMER_PRICE, REGULAR_PRICE, IN_STOCK))
)


def unknown_words(text: str) -> set[str]:
    """Those beside an amount that say more than that this is the price.

    A quantity, an equals sign and a pair of brackets around the amount count as words.
    """
    words = re.findall(r"[^\W\d_]+|=|\(\s*\)|\d(?![\d.,]* ?%)", _KNOWN_PHRASE.sub(".", text))
    return {word for word in words if not (word in SIGNS_IN_LETTERS or _PLAIN_WORD.fullmatch(word))}
