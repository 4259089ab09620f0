import re

import pytest

from tests.support.growth import processor_seconds
from webscraper_node import ConfigError, RunError
from webscraper_node.extract.rows.fields import Field, FieldsExtractor
from webscraper_node.model.values import Request, Response, Task

SHOP = """<base href="/shop/"><meta property="og:image" content="cover.png"><h1>Teas</h1>
<script type="application/ld+json">{"@graph": [{"@type": "Organization", "name": "Harbour"},
  {"@type": ["Product"], "name": "Sencha", "offers": {"price": "9.80"}}]}</script>
<div class=product data-id=007><h2>Green <b>tea</b><span hidden>!</span></h2><a href="green">more</a>
  <s class=price hidden>1</s><span class=price>Now £6.50</span><i>mild</i><i>fresh</i></div>
<div class=product data-id=008><a href="/black">more</a><input type=hidden value=5></div>
<div class=product style="display:none"><h2>{{ template }}</h2></div>"""


def rows(project, site, fields, rows=None):
    result = project.run(site.serve({"/": SHOP}), output={"format": "fields", "rows": rows, "fields": fields})
    return [[record[name] for name in fields] for record in result.records]


@pytest.mark.parametrize("selector", ["div.product", "//div[@class='product']"])
def test_each_match_of_rows_is_a_row_of_its_own_values(project, site, selector):
    fields = {
        "name": "h2",
        "name_by_xpath": "//h2",
        "link": {"css": "a", "attribute": "href"},
        "link_by_xpath": "./a/@href",
        "id": {"attribute": "data-id"},
        "price": {"css": ".price", "regex": r"£([\d.]+)"},
        "words": {"css": "i", "all": True},
        "stock": {"css": "input", "attribute": "value"},
        "heading": "/html/body/h1",
    }
    green, black = site.urls("/shop/green", "/black")
    assert rows(project, site, fields, selector) == [
        ["Green tea", "Green tea", green, green, "007", 6.5, ["mild", "fresh"], None, "Teas"],
        [None, None, black, black, "008", None, [], 5, "Teas"],
    ]


def test_without_rows_a_page_is_one_row_and_json_ld_can_fill_it(project, site):
    fields = {
        "first": {"json_ld": "name"},
        "product": {"json_ld": "Product.name"},
        "price": {"json_ld": "offers.price"},
        "cover": 'meta[property="og:image"]',
        "links": {"xpath": "count(//a)"},
    }
    assert rows(project, site, fields) == [["Harbour", "Sencha", 9.8, site.url("/shop/cover.png"), 2]]


def test_a_page_without_rows_says_so_in_the_ledger(project, site):
    result = project.run(
        site.serve({"/": SHOP}), output={"format": "fields", "rows": "li", "fields": {"a": "a"}}
    )
    assert (result.records, result.reason(site.url())) == ([], "no_rows")


@pytest.mark.parametrize(
    "field", ["a[", "//a[", {"css": "a", "xpath": "//a"}, {"regex": "("}, {"json_ld": "$.a"}]
)
def test_a_bad_field_is_a_configuration_error(project, field):
    with pytest.raises(ConfigError, match=r"output\.fields\.x"):
        project.node(["http://127.0.0.1/"], output={"format": "fields", "fields": {"x": field}})


def test_a_field_gives_what_a_reader_sees_and_a_lazy_image_its_address(project, site):
    card = """<li><p class=price><del>120</del> <ins>100</ins></p><b>$459<sup>.99</sup></b>{}</li>"""
    images = [
        '<img src="data:image/gif;base64,R0lG" data-src="/a.jpg">',
        '<img src="/blank.gif" data-srcset="/small.jpg 200w, /b.jpg 800w">',
        '<img src="/c.jpg" srcset="/large.jpg 2x">',
    ]
    fields = {"now": ".price", "was": "del", "cents": "b"}
    url = site.serve({"/": "".join(map(card.format, images))})
    for image in ({"css": "img", "attribute": "src"}, "img", ".//img/@src"):
        output = {"format": "fields", "rows": "li", "fields": fields | {"image": image}}
        records = project.run(url, output=output).records
        assert [record["image"] for record in records] == site.urls("/a.jpg", "/b.jpg", "/c.jpg")
    assert [records[0][name] for name in ("now", "was", "cents")] == [100, 120, "$459.99"]


def test_a_field_passes_over_an_old_price_beside_the_current_one(project, site):
    prices = {
        "<del><b class=p>120</b></del><ins><b class=p>100</b></ins>": 100,
        "<div class=old-price><b class=p>120</b></div><div><b class=p>100</b></div>": 100,
        "<b class='p rrp'>130</b><b class='p was'>120</b><b class=p>100</b>": 100,
        "<div class=has-old-price><div><s class=p>120</s></div><b class=p>100</b></div>": 100,
        "<div class=has-old-price><b class=p>100</b><b class=p>5</b></div>": 100,
        "<b class='p compare-price'>100</b><b class=p>120</b>": 100,
        "<b class=price-old>120</b><b class=price-new>100</b>": 100,
        "<b class=price-old>120</b><b class=price-tax>100</b>": 120,
        "<s class=p>120</s><s class=p>110</s>": 120,
        "<div><div><s class=p>120</s></div></div><aside><b class=p>7</b></aside>": 120,
    }
    urls = site.serve({"/": "".join(f"<section>{markup}</section>" for markup in prices)})
    fields = {"price": ".p, b", "each": {"css": ".p", "all": True}}
    result = project.run(urls, output={"format": "fields", "rows": "section", "fields": fields})
    assert result.column("price") == list(prices.values())
    assert result.column("each")[0] == [120, 100]


def test_of_several_selectors_the_first_with_a_shown_value_is_used(project, site):
    page = """<li><p class=price><del>9</del> <ins>7</ins></li><li><p class=price>8</li>
        <li><p class=price>6<ins hidden>1</ins></li><li><p class=price>5<ins></ins></li><li><b>sold</b></li>"""
    fields = {"price": {"css": [".price ins", ".price"]}, "short": ["//ins", "//b"]}
    result = project.run(site.serve({"/": page}), output={"format": "fields", "rows": "li", "fields": fields})
    assert [record["price"] for record in result.records] == [7, 8, 6, 5, None]
    assert result.records[-1]["short"] == "sold"


def test_a_constant_is_text_in_its_place_among_the_columns(project, site):
    fields = {"name": "h2", "shop": {"value": 7}, "id": {"attribute": "data-id"}}
    output = {"format": "fields", "rows": ".product", "fields": fields}
    records = project.run(site.serve({"/": SHOP}), output=output).records
    assert [list(record.items())[:3] for record in records] == [
        [("name", "Green tea"), ("shop", "7"), ("id", "007")],
        [("name", None), ("shop", "7"), ("id", "008")],
    ]


def test_a_constant_does_not_make_an_empty_row_count(project, site):
    output = {"format": "fields", "fields": {"name": ".gone", "shop": {"value": "north"}}}
    with pytest.raises(RunError, match="empty"):
        project.run(site.serve({"/": SHOP}), output=output, expect={})


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"value": "a", "css": "b"}, "takes no other"),
        ({"value": "a"}, "only constant"),
        ({"css": []}, "is empty"),
    ],
)
def test_a_field_that_can_read_nothing_is_refused(project, field, message):
    with pytest.raises(ConfigError, match=message):
        project.node(["https://example.com/"], output={"format": "fields", "fields": {"a": field}})


PAID = {
    "<p class=price>$10</p>": 10,
    "<p class=price>Was $99 Now $10</p>": 10,
    "<p class=price>Now $10 (was $99)</p>": 10,
    "<p class=price>RRP: $99, was $50, only $10. Save $40</p>": 10,
    "<p class=price>Regular price $1,099.00 Sale price $10.00</p>": 10,
    "<p class=price>$99 now $10</p>": 10,
    "<p class=price><b>$99</b> <b>$10</b></p>": 10,
    "<p class=price>Save $5! $10</p>": 10,
    "<p class=price>$5 off: $10</p>": 10,
    "<p><b class=price>Was $99</b> <b class=price>Now $10</b></p>": 10,
    "<p>Was <b class=price>$99</b> Now <b class=price>$10</b></p>": 10,
    "<p>Was <b class=price>$99</b> <b class=reduced>$10</b></p>": 10,
    "<p><b class=price>$12</b> Was $20. Shipping $5</p>": 12,
    "<p>Original Blend <b class=price>$12</b> <i>$3</i></p>": 12,
    "<p>Regular price <b class=price>$12</b> <i>$3/kg</i></p>": 12,
}
UNCHANGED = ["$12 $10 ex VAT", "$12 - $20", "$12 $3/kg", "$12 or 4 payments of $3", "Was $12"]


@pytest.mark.parametrize("regex", [r"\$\s*([\d.,]*\d)", r"([\d.,]*\d)\D*$", None])
def test_a_price_is_what_the_buyer_pays_where_only_words_mark_the_old_one(project, site, regex):
    others = [] if regex != r"\$\s*([\d.,]*\d)" else [f"<p class=price>{text}</p>" for text in UNCHANGED]
    result = project.run(
        site.serve({"/": "".join(f"<li>{card}</li>" for card in [*PAID, *others])}),
        output={"format": "fields", "rows": "li", "fields": {"price": {"css": ".price", "regex": regex}}},
        columns={"price": "decimal"},
    )
    assert result.column("price") == [*PAID.values(), *[12] * len(others)]


@pytest.mark.parametrize("regex", [r"\$([\d.]+)", None])
@pytest.mark.parametrize(
    "shown",
    [
        {"$25": 25, "Was $99 Now $10": 10, "$26": 26},
        {"Was $99 Now $10": 10, "Was $50 Now $25": 25},
        {"<s>$60</s> $50": 50, "<i>Was $99</i> <i>Now $10</i>": 10},
        {"$99": 99, "Sale $10 was $20": 10},
    ],
)
def test_a_row_never_takes_its_neighbours_price(project, site, shown, regex):
    urls = site.serve({"/": "".join(f"<li><p class=price>{each}</p></li>" for each in shown)})
    output = {"format": "fields", "rows": "li", "fields": {"price": {"css": ".price", "regex": regex}}}
    assert project.run(urls, output=output, columns={"price": "decimal"}).column("price") == list(
        shown.values()
    )


@pytest.mark.parametrize("other", ["$10", "Was $99 Now $10"])
@pytest.mark.parametrize("about", ["", "Picked by hand, and dried in the shade. " * 5])
def test_a_page_never_takes_the_price_of_a_related_product(project, site, other, about):
    page = (
        f"<div><h1>Tea</h1><p class=price>$25</p>{about}</div><div><h2>Jam</h2><p class=price>{other}</div>"
    )
    output = {"format": "fields", "fields": {"price": ".price"}}
    assert project.run(site.serve({"/": page}), output=output, columns={"price": "decimal"}).column(
        "price"
    ) == [25]


def price_of(markup, language="en", regex=None, name="price", read_as=None):
    body = f"<div class=price lang={language}>{markup}</div>".encode()
    response = Response("http://shop.test/", 200, {"content-type": "text/html; charset=utf-8"}, body, None)
    (record,) = (
        FieldsExtractor(None, {name: Field(".price", regex=regex, read_as=read_as)})
        .extract(Task(Request("")), response)
        .records
    )
    return record[name]


@pytest.mark.parametrize(
    ("markup", "paid"),
    [
        ("<span>$12.00</span> <span class=unit-price>$1.20</span>", "$12.00"),
        ("<span>$12.00</span> <span class=shipping-cost>$4.00</span>", "$12.00"),
        ("<span class=savings>$4</span> <span>$12</span>", "$12"),
        ("<style>.price .h{display:none}</style>$90 <span class=h>$5</span>", "$90"),
        ("$10 (was $99)", "$10"),
        ("$10 RRP $15, you save $5", "$10"),
        ("$10 $15 RRP", "$10"),
        ("Sale price $15.00 Regular price $20.00", "$15.00"),
        ("Regular price $15.00 Sale price $15.00", "$15.00"),
        ("Regular price $12 $3/kg", "$12"),
        ("19,99 € statt 29,99 €", "19,99 €"),
        ("8,49 € (1 l = 1,70 €)", "8,49 €"),
        ("$12 + $3 shipping", "$12"),
        ("$12 Delivery $3", "$12"),
        ("$12 or 4 payments of $3", "$12"),
        ("$30 -$5", "$30"),
        ("Was $99 Hot deal $10", "$10"),
        ("Was $99 Now $10 - $20", "$10 - $20"),
        ("Was $30/mo Now $20/mo", "$20"),
        ("Was £1.1m Now £950K", "£950K"),
        ("Was $99 Now $10 Prime $8", "$10"),
        ("$99 $10 20% off", "$10"),
        ("<b class=css-1a>$99</b> <b class=css-2b>$10</b>", "$10"),
        ("<b class=tag>$99</b> <b class='tag tag--sale'>$10</b>", "$10"),
        ("<b class=regular>$99</b> <b class=hot>$10</b>", "$10"),
    ],
)
def test_a_price_is_the_one_amount_that_its_labels_leave(markup, paid):
    assert price_of(markup) == paid


@pytest.mark.parametrize("name", ["price", "old_price"])
@pytest.mark.parametrize(
    ("markup", "language", "number"),
    [
        ("£1.2m", "en", "1200000"),
        ("Guide £950K", "en", "950000"),
        ("£1.2<small>M</small>", "en", "1200000"),
        ("£1.5&nbsp;million", "en", "1500000"),
        ("£300-350k", "en", "300000"),
        ("£300 - £350k", "en", "300000"),
        ("£500 - 1.2m", "en", "500"),
        ("1.2M", "en", "1200000"),
        ("1,2 Mio. €", "de", "1200000"),
        ("1,2345 Tsd. €", "de", "1234,5"),
        ("R$ 450 mil", "pt-BR", "450000"),
        ("$450 mil", "en", "450 mil"),
        ("£1.5 M", "en", "1500000"),
        ("$875 K", "en", "875000"),
        ("$2.5MM", "en", "2500000"),
        ("₹45 L", "en", "4500000"),
        ("£25 L", "en", "25"),
        ("£25 M or L", "en", "25"),
        ("99p", "en", "0.99"),
        ("5¢ each", "en", "0.05"),
        ("60p camera", "en", "60"),
        ("<b>£25</b><b>M</b>", "en", "25"),
        ("£5 100m", "en", "5"),
        ("2m €5", "en", "2"),
    ],
)
def test_a_regex_does_not_cut_the_thousands_off_a_price(markup, language, number, name):
    assert price_of(markup, language, r"[\d.,]*\d", name) == number


def test_a_regex_gives_the_digits_as_shown_where_it_asks_for_the_word_or_is_not_for_a_price():
    assert price_of("£1.2m", regex=r"£([\d.]+)m") == "1.2"
    assert price_of("85p", regex=r"(\d+)p") == "85"
    assert price_of("£1.2m", regex=r"£([\d.]+)", name="sales") == "1.2"


@pytest.mark.parametrize("name", ["price", "old_price", "asking"])
@pytest.mark.parametrize(("read_as", "value"), [("price", "950000"), ("amount", "1100000"), ("text", "1.1")])
def test_read_as_counts_for_more_than_the_name(name, read_as, value):
    assert price_of("Was £1.1m Now £950K", "en", r"£([\d.]+)", name, read_as) == value


@pytest.mark.parametrize(
    ("text", "paid"),
    [
        ("Was £1.1m Now £950K", "950000"),
        ("Was £1.1 M Now £950 K", "950000"),
        ("Was £1.20 Now 85p", "0.85"),
        ("85p (was £1.20)", "0.85"),
        ("12p/100g £1.20", "1.20"),
        ("Save 30p £1.20", "1.20"),
        ("Reduced from £45 to £30", "30"),
    ],
)
def test_the_price_after_an_old_one_is_written_out_too(text, paid):
    assert price_of(text, regex=r"£([\d.]+)") == paid


def test_amounts_are_compared_by_the_scale_words_of_their_language():
    assert price_of("Antes R$ 1,2 mi R$ 950 mil", "pt-BR") == "R$ 950 mil"


@pytest.mark.parametrize(
    "markup",
    [
        "$200 Now $20 off",
        "Was $200 Now $20 off",
        "Was $200 Save $20",
        "Was $200, $20 cashback",
        "$90 <span class=h>$5</span>",
        "$12 <span class=member>$10</span>",
        "$12 $10 ex VAT",
        "$12 $10 for members",
        "$12 ($10)",
        "$12 $6 each",
        "$12 €10",
        "$12 - $20",
        "$10 $99",
        "Adults $12 Children $8",
        "Regular $20 Large $25",
        "Delivery $5, express $9",
        "Was $10 $12",
        "$5 each or 3 for $12",
    ],
)
def test_an_unclear_price_stays_whole(markup):
    assert price_of(markup) == re.sub("<.*?>", "", markup)


def test_a_field_can_still_ask_for_the_old_price(project, site):
    fields = {
        "old_price": {"css": "p", "regex": r"\$(\d+)"},
        "price": {"css": "p", "regex": r"Was \$(\d+)"},
        "cost": {"css": "p", "regex": r"\$(\d+)", "all": True},
    }
    result = project.run(
        site.serve({"/": "<p>Was $99 Now $10</p>"}), output={"format": "fields", "fields": fields}
    )
    assert [result.records[0][name] for name in fields] == [99, 99, [99, 10]]


def test_the_time_for_prices_grows_no_faster_than_the_list():
    def seconds(count):
        body = b"<ul>" + b"<li><b>$10.50</b></li>" * count
        response = Response("http://shop.test/", 200, {"content-type": "text/html"}, body, None)
        extractor = FieldsExtractor("li", {"price": Field("b")})
        return processor_seconds(lambda: extractor.extract(Task(Request("")), response))

    assert seconds(20_000) < 50 * seconds(1000)
