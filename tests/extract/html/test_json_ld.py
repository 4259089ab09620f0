from decimal import Decimal

import pytest
import turbohtml

from webscraper_node.extract.html.json_ld import things_of, values_at

TEA = '{"@type": "Product", "name": "Tea", "offers": {"price": "9.80"}}'


def found(path, *scripts):
    page = "".join(f'<script type="application/LD+JSON; charset=utf-8">{text}</script>' for text in scripts)
    return values_at(path, things_of(turbohtml.parse(page)))


@pytest.mark.parametrize(
    "script",
    [
        f"//<![CDATA[\n{TEA}\n//]]>",
        f"/* <![CDATA[ */ {TEA} /* ]]> */",
        f"<!-- {TEA} -->",
        f"{TEA};",
        f"{TEA}}}",
        f'{{"@type": "WebSite"}},{TEA}',
        f'[{{"@graph": [{TEA},]}}]',
        f'{{"@type": "WebPage", "mainEntity": {TEA}}}',
        TEA.replace('"', "&quot;"),
        TEA.replace('"', "'"),
        TEA.replace("Tea", "Green\ntea"),
        TEA.replace("Tea", '8" pot'),
        TEA.replace("Tea", r"Tom\'s"),
        TEA.replace('"Tea",', '"Tea", // the name\n'),
        TEA.replace('"Tea",', '"Tea"'),
        TEA.replace("}}", ",},}"),
        TEA.replace("Product", "product"),
        TEA.replace("offers", "Offers"),
        TEA.replace("Product", "https://schema.org/Product"),
    ],
)
def test_a_slightly_broken_script_gives_its_value(script):
    assert found("Product.offers.price", script) == ["9.80"]


@pytest.mark.parametrize("script", ["", "null", "{{ product }}", "[" * 100_000, '{"offers": {"price": 1'])
def test_a_hopeless_script_costs_only_itself(script):
    assert found("offers.price", script, TEA) == ["9.80"]


@pytest.mark.parametrize(
    ("rest", "prices"),
    [
        ('"offers": {"price": 5}', [5]),
        ('"offers": [{"price": 5}, {"price": 6}]', [5, 6]),
        ('"offers": {"@id": "#offer"}', [7]),
        ('"offers": {"lowPrice": 4, "offers": [{"price": 5}]}', [5]),
        ('"offers": {"lowPrice": 4, "highPrice": 9}', [4]),
        ('"offers": {"priceSpecification": [{"price": 9, "priceType": "ListPrice"}, {"price": 5}]}', [5]),
        ('"offers": {"price": 0.12345678901234567891}', [Decimal("0.12345678901234567891")]),
        ('"offers": []', []),
    ],
)
def test_one_path_reads_every_shape_of_offers(rest, prices):
    scripts = f'{{"@type": "Product", {rest}}}', '{"@id": "#offer", "price": 7}'
    assert found("Product.offers.price", *scripts) == prices
    assert found("Product.offers[0].price", *scripts) == prices[:1]


def test_a_product_group_is_a_product_and_so_are_its_variants():
    group = f'{{"@type": "ProductGroup", "name": "Tea &amp; cake", "brand": "Acme", "hasVariant": [{TEA}]}}'
    assert found("Product.name", group) == ["Tea & cake", "Tea"]
    assert found("Product.offers.price", group) == ["9.80"]
    assert found("Product.brand.name", group) == ["Acme"]
    assert found("length(ProductGroup.hasVariant || `[]`)", group) == [1, 0]
