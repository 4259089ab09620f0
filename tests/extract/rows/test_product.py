import json
import pickle
from datetime import UTC, datetime
from decimal import Decimal

import pytest
import turbohtml

from tests.support.growth import processor_seconds
from webscraper_node.extract.rows.product.extractor import ProductExtractor
from webscraper_node.extract.rows.product.page import product_confidence
from webscraper_node.model.values import Request, Response, Task

URL = "https://shop.test/tea/copper-kettle"
BUY = "<button>Add to cart</button>"


def page(body="", head="", lang="en"):
    return (
        f"<html lang={lang}><title>Copper Kettle | Tea Shop</title>{head}"
        "<header><a href=/>Tea Shop</a><p>Free shipping over $50</p></header>"
        f"<main><h1>Copper Kettle</h1>{body}</main>"
    )


def json_ld(*things, **properties):
    things = things or [{"@type": "Product", "name": "Copper Kettle"} | properties]
    return "".join(f"<script type=application/ld+json>{json.dumps(each)}</script>" for each in things)


def offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "USD"} | more


def cards(count=3, inside=""):
    return "".join(
        f"<div><a href=/tea/pot-{n}><img src=/{n}.jpg></a><a href=/tea/pot-{n}>Clay Pot {n}</a>"
        f"<span class=price>${n + 5}.00</span>{inside}</div>"
        for n in range(count)
    )


def extract(html, url=URL, content_type="text/html; charset=utf-8"):
    response = Response(url, 200, {"content-type": content_type}, html.encode(), datetime.now(UTC))
    return ProductExtractor().extract(Task(Request(url)), response)


def row(html, url=URL):
    (record,) = extract(html, url).records
    return record


def test_json_ld_fills_every_declared_column():
    former = {"priceType": "https://schema.org/StrikethroughPrice", "price": 60}
    head = json_ld(
        sku="0042",
        gtin13="4006381333931",
        brand={"@id": "#maker"},
        image=[{"url": "/kettle.jpg"}],
        description="<p>Holds <b>two</b> litres &amp; whistles.</p>",
        aggregateRating={"ratingValue": "9", "bestRating": 10},
        offers=[offer("49.90", availability="https://schema.org/PreOrder", priceSpecification=former)],
    ) + json_ld({"@type": "Brand", "@id": "#maker", "name": "Hearth"})
    found = row(page(head=head))
    assert {*found, "_row"} == set(pickle.loads(pickle.dumps(ProductExtractor())).columns)
    assert {name: value for name, value in found.items() if name[0] != "_"} == {
        "name": "Copper Kettle",
        "price": Decimal("49.90"),
        "old_price": 60,
        "currency": "USD",
        "availability": "preorder",
        "sku": "0042",
        "gtin": "4006381333931",
        "brand": "Hearth",
        "image": "https://shop.test/kettle.jpg",
        "description": "Holds two litres & whistles.",
        "rating": 4.5,
    }


def test_what_the_page_does_not_state_is_null():
    found = row(page(f"<p class=price>$20</p>{BUY}"))
    assert {name for name, value in found.items() if value is not None and name[0] != "_"} == {
        "name",
        "price",
        "availability",
    }


@pytest.mark.parametrize(
    "markup",
    [
        "<div itemscope itemtype=https://schema.org/Product><meta itemprop=name content='Copper Kettle'>"
        "<div itemprop=isRelatedTo itemscope itemtype=https://schema.org/Product><meta itemprop=sku content=X9></div>"
        "<meta itemprop=sku content=K1><div itemprop=offers itemscope><meta itemprop=price content='1.249,50'>"
        "<meta itemprop=priceCurrency content=EUR></div></div>",
        "<div vocab=https://schema.org/ typeof=Product><meta property=name content='Copper Kettle'>"
        "<meta property=sku content=K1><div property=offers typeof=Offer><meta property=price content=1249.5>"
        "<meta property=priceCurrency content=EUR></div></div>",
        "<meta property=og:type content=product><meta property=product:price:amount content=1249.50>"
        "<meta property=product:price:currency content=EUR><meta property=product:retailer_item_id content=K1>",
    ],
    ids=["microdata", "rdfa", "open graph"],
)
def test_other_structured_data(markup):
    found = row(page(markup))
    assert (found["price"], found["currency"], found["sku"]) == (Decimal("1249.5"), "EUR", "K1")


@pytest.mark.parametrize(
    ("markup", "price", "old_price", "currency"),
    [
        ("<del>£30.00</del> <ins>£24.50</ins>", "24.50", "30", "GBP"),
        ("Was £30.00 Now £24.50", "24.50", "30", "GBP"),
        ("<b>Regular price</b> <i>£30</i> <b>Sale price</b> <i>£24</i>", "24", "30", "GBP"),
        ("<b>Regular price</b> <i>£30</i>", "30", None, "GBP"),
        ("<style>.x1{text-decoration:line-through}</style><b class=x1>£30</b><b>£24</b>", "24", "30", "GBP"),
        ("<b>£30.00</b> <b>£24.00</b> <b>-20%</b>", "24", "30", "GBP"),
        ("Save 20% £24", "24", None, "GBP"),
        ("<b>Save £6</b> <b>£24</b>", "24", None, "GBP"),
        ("£459<sup>99</sup>", "459.99", None, "GBP"),
        ("<b>£</b><b>1,459<i>.</i></b><b>99</b>", "1459.99", None, "GBP"),
        ("<b>£24</b> <b>12 reviews</b>", "24", None, "GBP"),
        ("12€99", "12.99", None, "EUR"),
        ("<b>12</b><sup>€99</sup>", "12.99", None, "EUR"),
        ("<b>R$</b><b>1</b><b>.</b><b>299</b><b>,</b><b>90</b>", "1299.90", None, "BRL"),
        ("<span class=n>1</span> <span class=n>299</span> <span>zł</span>", "1299", None, "PLN"),
        ("1\xa0299,- Kč", "1299", None, "CZK"),
        ("CHF 1'299.–", "1299", None, "CHF"),
        ("1.299 €", "1299", None, "EUR"),
        ("₹1,29,999", "129999", None, "INR"),
        ("KWD 12.500", "12.5", None, "KWD"),
        ("٢٥٠٫٥٠ ر.س", "250.50", None, "SAR"),
        ("1,980円(税込)", "1980", None, "JPY"),
        ("$20 CAD", "20", None, "CAD"),
        ("10,00 – 15,00 €", "10", None, "EUR"),
        ("<p>9,98 € / kg</p><p>4,99 €</p>", "4.99", None, "EUR"),
        ("<p>4 payments of £6.00</p><p>£24.00</p>", "24", None, "GBP"),
        ("<p>12x de R$ 10,00</p><p>R$ 110,00</p>", "110", None, "BRL"),
        ("<p>£20.00 ex VAT</p><p>£24.00 inc VAT</p>", "24", None, "GBP"),
        ("<p>£20.00 ex VAT</p>", "20", None, "GBP"),
        ("<p hidden>£1.00</p><template><p>£2.00</p></template><p>£24.00</p>", "24", None, "GBP"),
    ],
)
def test_the_price_that_the_page_shows(markup, price, old_price, currency):
    found = row(page(f"<div class=price>{markup}</div>{BUY}{cards()}"))
    assert (found["price"], found["old_price"], found["currency"]) == (
        Decimal(price),
        old_price and Decimal(old_price),
        currency,
    )


@pytest.mark.parametrize(
    "markup",
    [
        "<s class=price>$30.00</s>",
        "<p class=price>$12.00/month</p>",
        "<p>Free delivery on orders over $35</p>",
        "<p class=price>$0.00</p>",
        "<section class=related-products><p class=price>$9.00</p></section>",
        cards(),
    ],
)
def test_no_price_rather_than_a_wrong_one(markup):
    assert row(page(markup + BUY, json_ld(sku="K1", offers=offer(0))))["price"] is None


@pytest.mark.parametrize(
    ("stated", "markup", "price"),
    [
        (30, "<del>$30.00</del> <ins>$24.00</ins>", 24),
        (20, "$24.00", 24),
        (2400, "$24.00", 24),
        (30, "<b>$30.00</b> <b>or get it for $24.00 (20% off) with a plan</b>", 30),
        (30, "", 30),
        (19.990000000000002, "", Decimal("19.99")),
    ],
)
def test_the_page_corrects_structured_data_only_with_good_evidence(stated, markup, price):
    assert row(page(f"<div class=price>{markup}</div>{BUY}", json_ld(offers=offer(stated))))["price"] == price


@pytest.mark.parametrize(
    ("query", "body", "expected"),
    [
        ("?variant=202", "<p class=price>$20.00</p>", (35, "K-L")),
        ("", "<form><input name=id value=202></form>", (35, "K-L")),
        ("", "<p class=price>$35.00</p>", (35, "K-L")),
        ("", "", (None, None)),
    ],
    ids=["address", "form", "shown price", "nothing"],
)
@pytest.mark.parametrize("as_group", [False, True])
def test_the_selected_variant(query, body, expected, as_group):
    offers = [offer(20, sku="K-S", url=f"{URL}?variant=201"), offer(35, sku="K-L", url=f"{URL}?variant=202")]
    variants = [{"@type": "Product", "sku": each["sku"], "offers": each | {"sku": None}} for each in offers]
    group = {"@type": "ProductGroup", "name": "Copper Kettle", "hasVariant": variants}
    found = row(page(body + BUY, json_ld(group) if as_group else json_ld(offers=offers)), URL + query)
    assert (found["price"], found["sku"]) == expected


@pytest.mark.parametrize("name", ["Clay Pot", "Copper Kettle Lid"])
def test_a_related_products_data_is_not_taken(name):
    other = {"@type": "Product", "name": name, "sku": "P9", "offers": offer(9, url="/tea/other")}
    found = row(page(f"<p class=price>$20</p>{BUY}", json_ld(other)))
    assert (found["name"], found["price"], found["sku"]) == ("Copper Kettle", 20, None)


@pytest.mark.parametrize(
    ("markup", "column", "value"),
    [
        ("<p>SKU: <b>CK-200</b></p>", "sku", "CK-200"),
        ("<dl><dt>Artikelnummer<dd>00123</dl>", "sku", "00123"),
        ("<p>Артикул: 55-120</p>", "sku", "55-120"),
        ("<p>Discount code: TEA20</p>", "sku", None),
        ("<p>Use code TEA20</p>", "sku", None),
        (cards(inside="<p>SKU: P-100</p>"), "sku", None),
        ("<p>EAN: 4006381333931</p>", "gtin", "4006381333931"),
        ("<p>EAN: 4006381333932</p>", "gtin", None),
        ("<table><tr><th>Marque<td>Hearth</table>", "brand", "Hearth"),
        ("<p>4.6 out of 5 stars</p>", "rating", 4.6),
        ("<img src=/k.jpg alt='Copper Kettle'>", "image", "https://shop.test/k.jpg"),
    ],
)
def test_values_that_the_page_prints(markup, column, value):
    assert row(page(f"<p class=price>$20</p>{BUY}{markup}"))[column] == value


def test_the_number_in_the_address_is_the_sku_if_the_page_has_it_too():
    url, body = "https://shop.test/kettle/4455667", f"<p class=price>$20</p>{BUY}"
    assert row(page(body), url)["sku"] is None
    assert row(page(f"{body}<input type=hidden value=4455667>"), url)["sku"] == "4455667"


def test_a_disabled_button_is_no_sign_of_stock():
    body = "<p class=price>$20</p><p>Sold out</p><button disabled>Add to cart</button>"
    assert row(page(body))["availability"] == "out_of_stock"


@pytest.mark.parametrize(
    ("url", "lang", "head", "currency"),
    [
        (URL, "en", "", None),
        (URL, "en-CA", "", "CAD"),
        ("https://shop.example.au/kettle", "en-US", "", "AUD"),
        (URL, "en-US", '<script>shop = {"currencyCode": "NZD"}</script>', "NZD"),
    ],
)
def test_whose_dollar(url, lang, head, currency):
    assert row(page(f"<p class=price>$20</p>{BUY}", head, lang), url)["currency"] == currency


@pytest.mark.parametrize(
    "html",
    [
        "",
        page(cards(12, BUY)),
        page(
            "<div class=item><img src=a.jpg><p>Pot</p><p class=price>$5</p><button>Add to cart</button></div>"
            * 4
        ),
        page(
            cards(), json_ld(*({"@type": "Product", "name": f"Pot {n}", "offers": offer(n)} for n in (1, 2)))
        ),
        page(f"<p>In stock</p>{'<p><a href=/tea/pot>Pot</a> <b class=price>$5</b></p>' * 3}"),
        page("<p>We paid $40 for it.</p>", json_ld({"@type": "BlogPosting"})),
    ],
    ids=["empty", "list", "list without links", "list with data", "list without pictures", "article"],
)
def test_other_pages_give_no_row(html):
    result = extract(html)
    assert not result.records
    assert result.problem.reason == "no_rows"


def test_only_html_is_read():
    assert extract("$20", content_type="text/plain").problem.reason == "content_type"


@pytest.mark.parametrize(
    "odd", [None, [], [[{}]], {"@id": []}, True, "NaN", "-5", "1e999", "9" * 5000, "http://["]
)
def test_odd_structured_values_give_no_price(odd):
    names = (
        "url",
        "sku",
        "image",
        "brand",
        "aggregateRating",
        "hasVariant",
        "priceSpecification",
        "availability",
    )
    oddities = dict.fromkeys(names, odd)
    head = json_ld(offers=[offer(odd, **oddities)] * 2, mpn="K1", **oddities)
    assert row(page(BUY, head))["price"] is None


def test_confidence_leaves_the_page_as_it_was():
    document = turbohtml.parse(page(f"<p class=price>$4<sup>99</sup></p><p hidden>x</p>{BUY}"))
    before = document.html
    assert product_confidence(document, URL) > 0.5 > product_confidence(turbohtml.parse(page(cards(9))), URL)
    assert document.html == before


def test_time_grows_no_faster_than_the_page():
    def seconds(count):
        html = page(f"<p class=price>$20</p>{BUY}" + cards(count, "<b itemprop=price>1</b>"))
        assert row(html)["price"] == 20
        return processor_seconds(lambda: row(html))

    assert seconds(2000) < 24 * seconds(250)


def test_a_crawl_of_a_shop_gives_a_typed_row_for_each_product(project, site):
    def product(name, price):
        return f"<main><h1>{name}</h1><p class=price>€{price}</p><button>Add to cart</button></main>"

    home = '<h1>About us</h1><p>We sell tea.</p><a href="/a">Sencha</a> <a href="/b">Assam</a>'
    start, *_ = site.serve({"/": home, "/a": product("Sencha", "9.80"), "/b": product("Assam", "4.05")})
    records = project.run([start], "recursive", output={"format": "product"}, expect={}).records
    assert [(r["name"], str(r["price"].normalize()), r["currency"]) for r in records] == [
        ("Sencha", "9.8", "EUR"),
        ("Assam", "4.05", "EUR"),
    ]


EXTRA = "<div><b>Recipe pack</b> <span class=price>$9.00</span></div>"


@pytest.mark.parametrize(
    ("markup", "offers", "price"),
    [
        (f"<p class=price>Free</p>{BUY}{EXTRA}", [], 0),
        (f"<p>Kostenlos</p>{BUY}{EXTRA}", [offer(0)], 0),
        (f"<p>By Hearth</p><p>For two</p><p>Price: free</p>{BUY}{EXTRA}", [offer("0.00"), offer(9)], 0),
        (f"<p class=price><del>$5.00</del> <ins>Free!</ins></p>{BUY}{EXTRA}", [], 0),
        (f"<p class=price>$0.00</p>{BUY}{EXTRA}", [offer(0)], None),
        (f"{BUY}<h2>Add-ons</h2><div>{EXTRA}</div>", [offer(0)], None),
        (f"<label><input type=checkbox> Gift box <b class=price>$9.00</b></label>{BUY}", [], None),
        (f"<p class=price>$20</p>{BUY}<p>Lid</p><p class=price>Free</p>", [], 20),
        (f"<p>Delivery</p><p class=price>Free</p><p class=price>$20</p>{BUY}", [], 20),
        (f"<p><b>Free</b> shipping</p><p class=price>$20</p>{BUY}", [], 20),
        (f"<p><b>Free</b> lid with this kettle</p><p class=price>$20</p>{BUY}", [], 20),
        (f"<p class=price>$0.00</p><p class=price>$20</p>{BUY}", [offer(20)], 20),
        (f"<p class=price>$20</p>{BUY}", [offer(0)], 20),
    ],
)
def test_a_free_product_does_not_get_the_price_of_an_add_on(markup, offers, price):
    assert row(page(markup, json_ld(sku="K1", offers=offers)))["price"] == price


@pytest.mark.parametrize(
    "shipping",
    [
        "inkl. MwSt., zzgl. 4,95 € Versand",
        "zzgl. 4,95 € für das Paket",
        "Dazu kommen 4,95 € Versandkosten.",
        "Comptez 4,95 € de frais de port",
        "Con 4,95 € de envío",
        "En € 4,95 verzendkosten",
    ],
)
def test_a_shipping_cost_named_after_its_amount_is_not_a_lower_price(shipping):
    found = row(page(f"<span class=price-normal>12,50 €</span><p>{shipping}</p>{BUY}"))
    assert (found["price"], found["old_price"]) == (Decimal("12.50"), None)


def test_a_price_before_a_sentence_about_shipping_stays():
    assert row(page(f"<p class=price>12,50 € Versand kostenlos</p>{BUY}"))["price"] == Decimal("12.50")


def prices(markup, head=""):
    found = row(page(f"<div class=price>{markup}</div>{BUY}", head))
    return " ".join(f"{found[name].normalize():f}" for name in ("price", "old_price") if found[name])


@pytest.mark.parametrize("stated", [None, 100, 120])
@pytest.mark.parametrize(
    "markup",
    [
        "<span>$100.00</span> <small>$120.00 inc VAT</small>",
        "$100.00 ($120.00 inc. VAT)",
        "$100.00 / $120.00 including tax",
        "<p>$100.00</p><p>Inc VAT: $120.00</p>",
        "<b>$100.00</b> <i>Incl. VAT $120.00</i>",
        "<b>$100.00</b> <i>(<b>$120.00</b> incl. 20% VAT)</i>",
        "<b>$100.00</b> <b class=price-inc-vat>$120.00</b>",
        "<b>$120.00 inc GST</b> <b>$100.00</b>",
        "<b>$100.00</b> <b>$120.00 TTC</b>",
        "<b>$100.00</b> <b>$120.00 IVA incluido</b>",
        "<b>$120.00</b> <b>Ex Tax: $100.00</b>",
        "$120.00 ($100.00 ex VAT)",
        "$100.00 ex VAT $120.00 inc VAT",
    ],
)
def test_one_tax_label_tells_two_prices_apart(markup, stated):
    assert prices(markup, json_ld(offers=offer(stated)) if stated else "") == "120"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<span>8,49 €</span> <span>1 l = 1,70 €</span>", "8.49"),
        ("<span>3,49 €</span> <span>1 kg = 6,98 €</span>", "3.49"),
        ("<span>1 kg = 6,98 €</span> <span>3,49 €</span>", "3.49"),
        ("8,49 € (100 ml = 1,70 €)", "8.49"),
        ("<b>8,49 €</b> <i>1 Stk. =</i> <b>2,83 €</b>", "8.49"),
        ("<b>8,49 €</b> <i>(<b>2,83 €</b> je Fl.)</i>", "8.49"),
        ("<b>3,49 €</b> <b>kg: 6,98 €</b>", "3.49"),
        ("<b>Preis pro kg 6,98 €</b> <b>3,49 €</b>", "3.49"),
        ("<b>£30.00</b> <b>£10.00 pp</b>", "30"),
        ("<b>£30.00</b> <b>Lid £9.00</b>", "30"),
        ("<p>Lid £9.00</p> <p>£30.00</p>", "30"),
        ("<b>£30.00</b> <b>XL £39.00</b>", "30"),
        ("<b>£30.00</b> <b>2 for £50.00</b>", "30"),
        ("<b>£30.00</b> <b>10+ £25.00</b>", "30"),
        ("<b>£30.00</b> <b>(£25.00)</b>", "30"),
        ("<b>£30.00</b> <b class=now>Trade £25.00</b>", "30"),
        ("<style>.price .h{display:none}</style><b>£90</b> <b class=h>£50</b>", "90"),
        ("<span>£30.00</span> <span>Delivery £4.99</span>", "30"),
        ("<span>£3.00</span> <span>Delivery £4.99</span>", "3"),
        ("£30.00 delivery from £4.99", "30"),
        ("<b>£30.00</b> <i>Shipping to Wales: £4.99</i>", "30"),
        ("<b>£30.00</b> <i>Delivery in 2 days</i>", "30"),
        ("<b>£30.00</b> <i>Delivery:</i> <i>free</i>", "30"),
        ("<b>£30.00</b> <i>Gift wrap £2.00</i>", "30"),
        ("<b>£30.00</b> <i>Savings £5.00</i>", "30"),
        ("<p><b>£4.99</b> delivery under £50</p><p>£30.00</p>", "30"),
        ("<b>£30.00</b> <b>£24.00</b> <i>Ships today</i>", "24 30"),
        ("<b>£30.00</b> <b>P&P £2.95</b>", "30"),
        ("<b>£30.00 with lid</b> <b>£9.00</b>", "30"),
        ("<b>1,000円</b> <b>(税込1,100円)</b>", "1100"),
        ("<b>30 zł/szt.</b> <b>24 zł/szt.</b>", "24 30"),
        ("<b>30 €</b> <b>24 € inkl. MwSt.</b>", "24 30"),
        ("<b>3,980円(税込)</b> <b>2,980円(税込)</b>", "2980 3980"),
        ("<b>30 zł</b> <b>24 zł</b>", "24 30"),
        ("<b>£30.00</b> <b>Now £24.00</b>", "24 30"),
        ("<b>£120.00</b> <b>£100.00 inc VAT</b>", "100 120"),
        ("<b>£100.00 inc VAT</b> <b>£120.00 inc VAT</b>", "100 120"),
        ("<b>£89.00</b> <b>£99.00</b> <i>inc VAT</i>", "89 99"),
    ],
)
def test_an_amount_with_words_of_its_own_is_neither_a_new_nor_an_old_price(markup, expected):
    assert prices(markup) == expected


@pytest.mark.parametrize("markup", ["1 kg = 6,98 €", "£4.99 delivery £30.00"])
def test_a_rate_or_a_fee_alone_is_no_price(markup):
    assert prices(markup, json_ld(sku="K1")) == ""


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("£950K", "950000"),
        ("£1,250k", "1250000"),
        ("£1.2 million", "1200000"),
        ("£1.250m", "1250000"),
        ("£1.2<small>M</small>", "1200000"),
        ("<b>£1.2</b> <b>million</b>", "1200000"),
        ("£1.2 - 1.5 million", "1200000"),
        ("<s>£1.1m</s> £950k", "950000 1100000"),
        ("1,2 Mio. €", "1200000"),
        ("2 MİLİON TL", "2000000"),
        ("950 k€", "950000"),
        ("₹45 Lakh", "4500000"),
        ("3,980万円", "39800000"),
        ("£25 M", "25"),
        ("<b>£25</b><b>M</b>", "25"),
        ("4K £299", "299"),
        ("<b>2m</b> <b>€</b><b>15</b>", "15"),
        ("£25 Cream", "25"),
        ("€ 1,2 miljoen", "1200000"),
        ("3,5 milyon TL", "3500000"),
        ("4,9 milionů Kč", "4900000"),
        ("2 mil millones €", "2000000000"),
        ("£25 Millionaire Shortbread", "25"),
        ("$25 Mil Spec", "25"),
    ],
)
def test_thousands_and_millions_in_words(markup, expected):
    assert prices(markup) == expected


@pytest.mark.parametrize(
    ("language", "markup", "price"),
    [
        ("es", "€ 5 mil", 5_000),
        ("pt-BR", "R$ 450 mil", 450_000),
        ("pt-BR", "<s>R$ 1,2 mi</s> R$ 950 mil", 950_000),
        ("pt-BR", "R$ 1,2 mi", 1_200_000),
        ("cs", "5,2 mil. Kč", 5_200_000),
        ("it", "250 mila €", 250_000),
        ("tr", "850 bin TL", 850_000),
        ("en", "$450 mil", None),
    ],
)
def test_a_scale_that_differs_by_language_is_read_by_the_pages_language_or_not_at_all(
    language, markup, price
):
    html = page(f"<p class=price>{markup}</p>{BUY}", json_ld(sku="K1"), language)
    assert row(html)["price"] == price


@pytest.mark.parametrize(
    ("markup", "price", "old_price"),
    [
        ("$20 Sale $15", 15, 20),
        ("<span>$20</span> <span>Now</span> <span>$15</span>", 15, 20),
        ("<span>£30</span> <span>Save £5</span> <span>£25</span>", 25, 30),
        ("<span>£30</span> <span>Save £5</span> <span>£25 with a subscription</span>", 30, None),
    ],
)
def test_a_word_or_a_saving_between_two_prices_says_which_is_paid(markup, price, old_price):
    found = row(page(f"<p class=price>{markup}</p>{BUY}"))
    assert (found["price"], found["old_price"]) == (price, old_price)


@pytest.mark.parametrize(
    ("text", "found"), [("A jug for milk.", "A jug for milk."), ("Description", None), ("Read more...", None)]
)
def test_a_short_description_is_kept_but_not_a_label(text, found):
    body = f"<p class=price>$20</p>{BUY}<div class=product__description>{text}</div>"
    assert row(page(body))["description"] == found
