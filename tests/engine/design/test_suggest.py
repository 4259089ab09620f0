import json
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.browser import app
from tests.support.listings import MENU, PRICES, TEAS, card, listing, serve_shop
from tests.support.programs import webscraper
from tests.support.site import Reply, json_reply
from tests.support.tables import xlsx
from webscraper_node import ConfigError, RunError, load_node, open_dataset, repair, run, suggest

NAMES = [f"{name} tea" for name in TEAS]
ITEMS = [{"title": f"{name} tea", "cost": PRICES[name]} for name in TEAS]
PROSE = "".join(
    f"<p>Part {n}. {'Tea leaves are picked by hand, then dried in the shade. ' * 6}</p>" for n in range(9)
)
CARDS = "items.map(i => `<div class=card><h3><a href='/t/${i.title}'>${i.title}</a></h3><p class=price>$${i.cost}</p></div>`).join('')"


@pytest.fixture
def suggested(tmp_path):
    def call(urls, examples=None, **overrides):
        quick = {"http.min_interval_ms": 0, "http.retries": 0}
        return suggest(urls, examples, overrides=quick | overrides, folder=tmp_path)

    return call


def column(node, name):
    return run(node).dataset.to_arrow()[name].to_pylist()


def houses(language, prices):
    cards = "".join(
        f"<li class=card><h3><a href=/{n}>House on Long Road {n}</a></h3><p class=price>{price}</p></li>"
        for n, price in enumerate(prices)
    )
    return f"<html lang={language}><h1>Houses</h1><ul>{cards}</ul>"


def paged_api(site, path="/api/teas"):
    for page, query in [(1, ""), *((n, f"?page={n}") for n in (1, 2, 3))]:
        site[path + query] = json_reply({"total": len(ITEMS), "items": ITEMS[6 * page - 6 : 6 * page]})


def test_two_commands_give_a_listing_with_its_product_pages(site, tmp_path):
    done = webscraper("suggest", serve_shop(site), "--take", "pages", "--write", "teas.yaml", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert not run(load_node(tmp_path / "teas.yaml")).drift
    run(second := load_node(tmp_path / "teas_pages.yaml"))
    rows = open_dataset(second).to_arrow().to_pylist()
    assert [(row["param_name"], row["price"], row["sku"]) for row in rows] == [
        (f"{name} tea", Decimal(PRICES[name]), f"T-10{at}") for at, name in enumerate(TEAS)
    ]
    (tmp_path / "teas.yaml").write_text("name: mine")
    again = webscraper("suggest", site.url("/teas"), "--write", "teas.yaml", cwd=tmp_path)
    assert (again.returncode, (tmp_path / "teas.yaml").read_text()) == (2, "name: mine")


@pytest.mark.parametrize(
    ("language", "shown", "paid"),
    [
        ("en", ["£900"] * 11 + ["£1.2m"], [900] * 11 + [1_200_000]),
        ("en", ["£300-350k", "£1.5 M", "£2m"] * 4, [300_000, 1_500_000, 2_000_000] * 4),
        ("pt-BR", ["R$ 450 mil", "R$ 1,2 mi"] * 6, [450_000, 1_200_000] * 6),
        ("de", ["450.000 €"] * 11 + ["1,2 Mio. €"], [450_000] * 11 + [1_200_000]),
    ],
)
def test_a_suggested_price_keeps_its_thousands_and_millions(site, suggested, language, shown, paid):
    site["/houses"] = houses(language, shown)
    assert column(suggested(site.url("/houses")).node, "price") == paid


def test_a_suggested_price_keeps_its_values_under_another_name(site, suggested, tmp_path):
    site["/houses"] = houses("en", ["£900"] * 10 + ["£1.2m", "Was £990 Now £950"])
    paid = [900] * 10 + [1_200_000, 950]
    assert column(suggested(site.url("/houses"), {"asking": "£900"}).node, "asking") == paid
    written = suggested(site.url("/houses")).yaml
    (tmp_path / "houses.yaml").write_text(written.replace(" price:", " asking:"))
    assert column(load_node(tmp_path / "houses.yaml"), "asking") == paid


@pytest.mark.parametrize(("example", "first"), [("£990", 990), ("990", 990), ("£900", 900)])
def test_an_example_chooses_between_two_prices_of_one_text(site, suggested, example, first):
    site["/houses"] = houses("en", [f"Was £{990 + n} Now £{900 + n}" for n in range(9)])
    node = suggested(site.url("/houses"), {"figure": example}).node
    assert column(node, "figure") == list(range(first, first + 9))


@pytest.mark.parametrize(
    "examples", [None, {"name": "House on Long Road 0", "price": "10", "old_price": "99"}]
)
def test_prices_in_words_hold_when_the_page_changes(site, suggested, examples):
    site["/houses"] = houses("en", [f"Was ${99 + n} Now ${10 + n}" for n in range(8)])
    node = suggested(site.url("/houses"), examples).node
    later = {
        "$25 for 2": (25, None),
        "$14 per 100ml": (14, None),
        "$30 (was $45)": (30, 45),
        "Was $70 Now $60 (3 left)": (60, 70),
    }
    site["/houses"] = houses("en", later)
    rows = run(node).dataset.to_arrow().to_pylist()
    assert [(row["price"], row["old_price"]) for row in rows] == list(later.values())


@pytest.mark.parametrize("sale", ["<del>{}</del> <ins>{}</ins>", "Was {} Now {}", "Reduced from {} to {}"])
def test_old_prices_in_millions_are_found_and_repaired(site, suggested, sale):
    shown = [sale.format("£1.5m", "£1.2m"), "£450,000", sale.format("£1.1m", "£875k"), "£2.5m"]
    wanted = [(1_200_000, 1_500_000), (450_000, None), (875_000, 1_100_000), (2_500_000, None)]
    site["/houses"] = houses("en", shown)
    node = suggested(site.url("/houses")).node
    for _ in ("as suggested", "as repaired"):
        rows = run(node).dataset.to_arrow().to_pylist()
        assert [(row["price"], row["old_price"]) for row in rows] == wanted
        site["/houses"] = houses("en", shown).replace("class=price", "class=x1")
        node = repair(node).node


def test_a_written_node_never_shares_a_name_with_another(site, tmp_path):
    def write(file, *options):
        return webscraper(
            "suggest", serve_shop(site), "--take", "pages", "--write", file, *options, cwd=tmp_path
        )

    (tmp_path / "mine.yaml").write_text(f"name: new\nsource: {{urls: [{site.url()}]}}")
    assert [write("new.yaml").returncode for _ in range(2)] == [0, 0]
    assert load_node(tmp_path / "new.yaml").name == "new_2"
    assert "node: new_2" in (tmp_path / "new_pages.yaml").read_text()
    refused = write("third.yaml", "--set", "name=new")
    assert "new is also the name of" in refused.stderr
    assert not (tmp_path / "third.yaml").exists()


def test_taking_the_pages_says_why_there_are_none_and_writes_nothing(site, tmp_path):
    site["/teas"] = listing(TEAS)
    site["/story"] = f"<h1>Tea</h1>{PROSE}"
    for path, take, code, said in [
        ("/teas", "pages", 1, "http_404"),
        ("/story", "pages", 1, "No list was found"),
        ("/teas", "9", 2, "use 0"),
    ]:
        done = webscraper("suggest", site.url(path), "--take", take, "--write", "teas.yaml", cwd=tmp_path)
        assert (done.returncode, said in done.stderr) == (code, True), done.stderr
    assert not list(tmp_path.glob("*.yaml"))


def test_rows_with_prices_whose_pages_are_no_products_give_a_note(site, suggested):
    url = serve_shop(site)
    assert not suggested(url).row_pages.notes
    for name in TEAS:
        site[f"/tea/{name}"] = f"<h1>{name}</h1>{PROSE}"
    assert "not recognized as products" in suggested(url).row_pages.notes[0]


def test_json_gives_a_node_that_runs_and_the_other_readings(site, tmp_path):
    found = json.loads(webscraper("suggest", serve_shop(site), "--json", cwd=tmp_path).stdout)
    (tmp_path / "node.yaml").write_text(json.dumps(found["node"]))
    assert column(load_node(tmp_path / "node.yaml"), "name") == NAMES
    assert {"label", "node"} == set(found["others"][0])


def test_init_starts_from_the_suggestion(site, tmp_path):
    webscraper("init", tmp_path, "--url", serve_shop(site))
    assert column(load_node(tmp_path / "pages.yaml"), "name") == NAMES


def test_examples_name_the_columns_and_one_that_is_not_there_is_an_error(site, suggested):
    url = serve_shop(site)
    node = suggested(url, {"tea": "Sencha tea", "cost": 11.5}).node
    assert list(node.output.fields) == ["tea", "cost"]
    assert column(node, "cost") == [Decimal(price) for price in PRICES.values()]
    with pytest.raises(RunError, match="do not show tea='Coffee'"):
        suggested(url, {"tea": "Coffee"})


def test_several_pages_of_one_layout_give_the_fields_that_vary(site, suggested):
    def page(name, *lines):
        return f"<h1>{name}</h1><dl>" + "".join(f"<dt>{a}</dt><dd>{b}</dd>" for a, b in lines) + "</dl>"

    urls = site.serve(
        {
            "/a": page("Assam", ("Garden", "Mokalbari"), ("Country", "India")),
            "/b": page("Sencha", ("Country", "Japan")),
            "/c": page("Keemun", ("Garden", "Qimen"), ("Country", "China")),
        }
    )
    records = suggested(urls).sample.records
    assert [(each["garden"], each["country"]) for each in records] == [
        ("Mokalbari", "India"),
        (None, "Japan"),
        ("Qimen", "China"),
    ]


@pytest.mark.parametrize(
    ("reply", "output"),
    [
        (
            f"{MENU}<article><h1>How tea is made</h1>{PROSE}</article>",
            {"format": "markdown", "main_only": True},
        ),
        ("<h1>Sencha</h1><p class=price>€9.80</p><button>Add to cart</button>", {"format": "product"}),
        (
            "<h1>Teas</h1><table><tr><th>Tea<th>Tins<tr><td>Assam<td>4<tr><td>Sencha<td>7<tr><td>Oolong<td>2</table>",
            {"format": "table", "criteria": "columnname=Tea"},
        ),
        (json_reply({"data": {"teas": ITEMS}}), {"format": "json", "rows": "data.teas"}),
        (
            Reply("<rss><channel><item><title>A</title></item></channel></rss>", content_type="text/xml"),
            {"format": "xml"},
        ),
        (Reply("tea;tins\nAssam;4\nSencha;7\n", content_type="text/plain"), {"format": "table"}),
        (
            Reply(xlsx(Teas=[["tea", "tins"], ["Assam", 4]]), content_type="application/octet-stream"),
            {"format": "table"},
        ),
        (
            Reply(
                "We ship on the day that you order.\nTins come back by post for free.\n",
                content_type="text/plain",
            ),
            {"format": "markdown"},
        ),
        (Reply(b"\x00\x01\x02" * 99, content_type="application/x-tar"), {"format": "files"}),
    ],
    ids=["article", "product", "table", "api", "feed", "csv", "workbook", "text", "other"],
)
def test_each_kind_of_address_gets_its_output(site, suggested, reply, output):
    assert suggested(site.serve({"/x": reply})).settings["output"] == output


def test_a_manual_is_crawled_inside_its_folder(site, suggested):
    contents = (
        "<nav>"
        + "".join(f"<a href=/docs/{n}.html>Chapter {n}</a>" for n in range(7))
        + "</nav><a href=/shop>Shop</a>"
    )
    urls = site.serve(
        {f"/docs/{n}.html": f"{contents}<h1>Chapter {n}</h1><p>About {n}.</p>{PROSE}" for n in range(7)}
    )
    assert column(suggested(urls[0]).node, "url") == urls
    assert "/shop" not in site.paths


def test_a_guessed_page_parameter_is_kept_only_if_it_works(site, suggested):
    paged_api(site)
    assert column(suggested(site.url("/api/teas")).node, "title") == NAMES
    first_page = json_reply({"has_more": True, "items": ITEMS[:6]})
    url, *_ = site.serve({f"/deaf{query}": first_page for query in ("", "?page=1", "?page=2", "?page=3")})
    found = suggested(url)
    assert (found.settings["source"], "Only this page" in found.notes[0]) == ({"urls": [url]}, True)


def test_a_second_page_that_is_down_does_not_cost_the_paging(site, suggested):
    url = serve_shop(site)
    site["/teas?page=2"] = Reply("down", 503)
    found = suggested(url)
    assert (found.settings["source"]["paging"], "second page" in found.notes[0]) == (
        {"method": "next_link"},
        True,
    )


@pytest.mark.parametrize("reply", [Reply("gone", 404), "<title>Error</title><h1>Internal Server Error</h1>"])
def test_no_node_is_made_from_an_error(site, suggested, reply):
    with pytest.raises(RunError, match="Not every URL could be read"):
        suggested(site.serve({"/": reply}))


def test_text_that_is_no_address_is_refused(suggested):
    with pytest.raises(ConfigError, match="not a web address"):
        suggested("green tea")


def test_a_secret_in_the_address_stays_a_variable(site, suggested, monkeypatch):
    monkeypatch.setenv("TEA_KEY", "k3y-0f-the-sh0p")
    site["/api?key=k3y-0f-the-sh0p"] = json_reply(ITEMS)
    found = suggested(site.url("/api?key=${TEA_KEY}"))
    assert (column(found.node, "title"), "k3y" in found.yaml) == (NAMES, False)


def test_the_api_behind_a_page_is_read_without_a_browser(site, suggested, chromium):
    def answer(seen):
        page = int(parse_qs(urlsplit(seen.path).query)["page"][0])
        is_allowed = seen.headers["x-api-key"] == "f0r-every-visit0r"
        return json_reply({"items": ITEMS[6 * page - 6 : 6 * page]}) if is_allowed else Reply("no", 403)

    site.serve({f"/api?page={n}": answer for n in (1, 2, 3)})
    call = "fetch('/api?page=1', {headers: {'x-api-key': 'f0r-every-visit0r'}})"
    found = suggested(site.serve({"/": app(f"const {{items}} = await (await {call}).json(); show({CARDS})")}))
    assert "browser" not in found.settings
    assert column(found.node, "title") == NAMES


def test_json_inside_a_page_is_read_without_a_browser(site, suggested, chromium):
    state = f'<script id=state type="application/json">{json.dumps({"items": ITEMS})}</script>'
    found = suggested(
        site.serve({"/": app(f"const {{items}} = JSON.parse(state.text); show({CARDS})", state)})
    )
    assert found.settings["output"] == {"format": "json", "embedded": "script#state", "rows": "items"}


def test_rows_that_only_a_browser_can_get_are_all_loaded(site, suggested, chromium):
    site["/more"] = "".join(card(name, PRICES[name]) for name in TEAS[6:])
    script = "async function more(b) {b.previousSibling.innerHTML += await (await fetch('/more')).text(); b.remove()}"
    page = listing(
        TEAS[:6], after=f"<button class=more onclick=more(this)>Load more</button><script>{script}</script>"
    )
    found = suggested(site.serve({"/": page}))
    assert found.settings["browser"] == {"render": "always", "click": ".more"}
    assert column(found.node, "name") == NAMES


def serve_pages(site, pager, more=lambda n: ""):
    for page in (1, 2, 3):
        rows = "".join(
            f"<div class=card><h3><a href=/t/{n}>Tea number {n}</a></h3><p class=price>${n + 10}.50</p>{more(n)}</div>"
            for n in range(6 * page - 6, 6 * page)
        )
        site[f"/teas?page={page}"] = (
            f"<h1>Teas</h1><div>{rows}</div><nav class=pagination>{pager(page)}</nav>"
        )


def numbers(page):
    return " ".join(f"<b>{n}</b>" if n == page else f"<a href='?page={n}'>{n}</a>" for n in (1, 2, 3))


def arrows(page):
    links = {page - 1: "Previous", page + 1: "Next"}
    return " ".join(f"<a href='?page={n}'>{label}</a>" for n, label in links.items() if 0 < n < 4)


@pytest.mark.parametrize("pager", [numbers, arrows])
def test_a_later_page_gives_the_whole_list(site, suggested, pager):
    serve_pages(site, pager)
    assert column(suggested(site.url("/teas?page=3")).node, "name") == [f"Tea number {n}" for n in range(18)]


def test_earlier_pages_that_cannot_be_read_are_named(site, suggested):
    serve_pages(site, numbers)
    site["/teas?page=1"] = "<h1>Welcome</h1><p>Our teas have moved."
    suggestion = suggested(site.url("/teas?page=2"))
    assert suggestion.settings["source"]["urls"] == [site.url("/teas?page=2")]
    assert "earlier pages" in suggestion.notes[0]


def test_columns_that_only_the_second_page_has_are_added(site, suggested):
    serve_pages(site, numbers, lambda n: f"<del>$40.00</del><p><b>Origin:</b> Hill {n}</p>" * (n in (7, 8)))
    rows = run(suggested(site.url("/teas?page=1")).node).dataset.to_arrow().to_pylist()
    assert [(row["old_price"], row["origin"]) for row in rows[6:8]] == [(None, None), (40, "Hill 7")]


def test_an_api_that_refuses_a_guessed_parameter_is_read_without_it(site, suggested):
    site["/api?limit=10"] = json_reply([{"id": n, "title": f"Tea {n}"} for n in range(10)])
    suggestion = suggested(site.url("/api?limit=10"))
    assert (len(suggestion.sample.records), "paging" in suggestion.settings["source"]) == (10, False)


@pytest.mark.parametrize("is_paged", [True, False])
def test_a_bare_array_of_a_round_length_is_tried_for_a_second_page(site, suggested, is_paged):
    items = [{"id": n, "title": f"Tea {n}"} for n in range(14 if is_paged else 10)]
    site["/api"] = json_reply(items[:10])
    for page in (1, 2, 3):
        site[f"/api?page={page}"] = json_reply(items[10 * page - 10 : 10 * page] if is_paged else items)
    assert column(suggested(site.url("/api")).node, "id") == list(range(len(items)))
