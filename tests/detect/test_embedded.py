import html
import json

import pytest
import turbohtml

from webscraper_node.detect.embedded import find_embedded

TEAS = [{"id": n, "name": f"Tea number {n}", "price": n + 0.5} for n in range(6)]
COUNTRIES = [{"id": n, "name": f"Country {n}", "code": n, "zone": 1} for n in range(200)]
SHOWN = " ".join(tea["name"] for tea in TEAS)
CRUMBS = {"@type": "BreadcrumbList", "itemListElement": [{"name": tea["name"]} for tea in TEAS]}
LIST = {
    "@type": "ItemList",
    "itemListElement": [{"@type": "ListItem", "position": 1, "item": tea} for tea in TEAS],
}
LD = 'type="application/ld+json"'
CACHE = {f"Tea:{tea['id']}": tea | {"__typename": "Tea"} for tea in TEAS} | {"ROOT": {"__typename": "Query"}}


def script(value, attributes):
    return f"<script {attributes}>{json.dumps(value)}</script>"


def attribute(value):
    return html.escape(json.dumps(value))


PAGES = {
    "Next.js": (
        script({"props": {"countries": COUNTRIES, "pageProps": {"teas": TEAS}}}, 'id="__NEXT_DATA__"'),
        "script#__NEXT_DATA__",
        "props.pageProps.teas",
    ),
    "a generated id": (
        script(TEAS, 'id="j48213" type="application/json"'),
        'script[type="application/json"]',
        None,
    ),
    "JSON-LD": (
        script(CRUMBS, LD) + script(LIST, LD),
        """//script[@type='application/ld+json'][contains(., '"ItemList"')]""",
        "itemListElement[].item",
    ),
    "a graph": (
        script({"@graph": [CRUMBS, LIST]}, LD),
        'script[type="application/ld+json"]',
        """"@graph"[?"@type"=='ItemList'] | [0].itemListElement[].item""",
    ),
    "an assignment": (
        f"<script>window.__STATE__ = {json.dumps({'teas': TEAS})};</script><script>show(__STATE__)</script>",
        "//script[contains(., '__STATE__ =')]",
        "__STATE__.teas",
    ),
    "a client's cache": (
        script({"cache": CACHE}, "id=state"),
        "script#state",
        "values(cache)[?__typename=='Tea']",
    ),
    "in groups": (
        script({"shelves": [{"teas": TEAS[:3]}, {"teas": TEAS[3:]}]}, "id=state"),
        "script#state",
        "shelves[].teas[]",
    ),
    "an attribute": (f'<div data-page="{attribute({"teas": TEAS})}"></div>', "//div/@data-page", "teas"),
    "one in each row": ("".join(f'<li data-tea="{attribute(tea)}">' for tea in TEAS), "//li/@data-tea", None),
}


@pytest.mark.parametrize("case", PAGES)
def test_the_json_that_holds_the_shown_rows_is_proposed(case):
    page, selector, path = PAGES[case]
    best = find_embedded(turbohtml.parse(f"<script>start()</script>{page}"), SHOWN)[0]
    assert (best.output["embedded"], best.output.get("rows"), best.is_shown) == (selector, path, True)
    assert [row["name"] for row in best.rows] == [tea["name"] for tea in TEAS]


def test_without_shown_text_the_shape_decides():
    page = turbohtml.parse(script({"menu": COUNTRIES, "products": TEAS}, "id=state"))
    assert [(each.output["rows"], each.is_shown) for each in find_embedded(page)] == [
        ("products", False),
        ("menu", False),
    ]


def test_breadcrumbs_and_code_are_no_rows():
    assert (
        find_embedded(
            turbohtml.parse(
                script({"@graph": [CRUMBS, {"@type": "WebPage"}]}, LD) + "<script>a = [b, c]</script>"
            ),
            SHOWN,
        )
        == []
    )
