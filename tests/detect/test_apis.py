"""Each convention is served on loopback. What is proposed from one answer must then read the whole list."""

import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from graphql import build_schema, graphql_sync
from graphql_relay import connection_from_array

from tests.support.programs import SCRIPTS, free_port, running
from tests.support.site import json_reply
from webscraper_node.detect.apis import Exchange, find_api, read_api
from webscraper_node.model.values import Request, Response

TEAS = [{"id": n, "name": f"Tea number {n}", "price": n + 0.5} for n in range(1, 26)]
FACETS = [{"name": f"Origin {n}", "count": n} for n in range(40)]
SCHEMA = build_schema("""
    type Tea { id: Int, name: String }
    type Edge { node: Tea, cursor: String }
    type Info { hasNextPage: Boolean, endCursor: String }
    type Teas { edges: [Edge], pageInfo: Info, totalCount: Int }
    type Query { teas(first: Int, after: String): Teas, list(limit: Int, offset: Int): [Tea] }
""")


def exchange(url, answer, body=None, headers=None, sent=()):
    request = Request(
        url, "POST" if body else "GET", tuple(sent), json.dumps(body).encode() if body else None
    )
    return Exchange(
        request, Response(url, 200, headers or {}, json.dumps(answer).encode(), datetime.now(UTC))
    )


def fetched(url, body=None):
    real = httpx.post(url, json=body) if body else httpx.get(url)
    return exchange(url, real.json(), body, dict(real.headers))


def ten(offset):
    return TEAS[int(offset) : int(offset) + 10]


def page(query, name="page", first=1):
    return ten((int(query.get(name, first)) - first) * 10)


def after(rows, value):
    """`value` of the number of rows so far, unless these are the last."""
    return value(rows[-1]["id"]) if rows and rows[-1] != TEAS[-1] else None


def django(q, body):
    rows = page(q)
    return {
        "count": 25,
        "next": after(rows, lambda n: f"/api?page={n // 10 + 1}"),
        "previous": None,
        "results": rows,
    }


def json_api(q, body):
    rows = ten(q.get("page[offset]", 0))
    links = {"self": "/api", "next": after(rows, "/api?page[offset]={}".format)}
    return {"data": rows, "included": FACETS, "links": links, "meta": {"total": 25}}


def hal(q, body):
    rows = page(q, first=0)
    links = after(rows, lambda n: {"next": {"href": f"/api?page={n // 10}"}}) or {}
    return {"_embedded": {"teas": rows}, "_links": links, "page": {"totalElements": 25, "number": 0}}


def link_list(q, body):
    rows = ten(q.get("at", 0))
    links = after(rows, lambda n: [{"rel": "next", "href": f"/api?at={n}"}]) or []
    return {"features": rows, "links": [{"rel": "self", "href": "/api"}, *links], "numberMatched": 25}


def odata(q, body):
    rows = ten(q.get("$skiptoken", 0))
    return {"@odata.count": 25, "value": rows} | (
        after(rows, lambda n: {"@odata.nextLink": f"api?$skiptoken={n}"}) or {}
    )


def stripe(q, body):
    rows = ten(q.get("starting_after", 0))
    return {"object": "list", "url": "/api", "has_more": bool(after(rows, bool)), "data": rows}


def wordpress(q, body):
    rows = page(q)
    link = after(rows, lambda n: f'</api?page={n // 10 + 1}>; rel="next"') or '</api>; rel="prev"'
    return rows, {"Link": link, "X-WP-Total": "25", "X-WP-TotalPages": "3"}


def google(q, body):
    rows = ten(q.get("pageToken", "t0")[1:])
    return {"kind": "teas", "items": rows} | (after(rows, lambda n: {"nextPageToken": f"t{n}"}) or {})


def slack(q, body):
    rows = ten(q.get("cursor", "c0")[1:])
    return {
        "ok": True,
        "members": rows,
        "response_metadata": {"next_cursor": after(rows, "c{}".format) or ""},
    }


def algolia(q, body):
    asked = dict(parse_qsl(body["requests"][1]["params"]))
    counts = {"nbHits": 25, "page": int(asked.get("page", 0)), "nbPages": 3, "hitsPerPage": 10}
    return {"results": [{"hits": [], "nbHits": 900}, {"hits": page(asked, first=0), **counts}]}


def elasticsearch(q, body):
    rows = ten(body["search_after"][0] if "search_after" in body else body.get("from", 0))
    hits = [{"_id": tea["id"], "_source": {"name": tea["name"]}, "sort": [tea["id"]]} for tea in rows]
    total = {"value": 20, "relation": "gte"} if "sort" in body else {"value": 25, "relation": "eq"}
    return {
        "_shards": {"total": 50},
        "hits": {"total": total, "hits": hits},
        "aggregations": {"buckets": FACETS},
    }


def graphql(q, body):
    def teas(info, **arguments):
        found = connection_from_array(TEAS, arguments)
        return {"edges": found.edges, "pageInfo": found.pageInfo, "totalCount": 25}

    root = {"teas": teas, "list": lambda info, limit, offset: TEAS[offset : offset + limit]}
    return graphql_sync(SCHEMA, body["query"], root, variable_values=body.get("variables")).formatted


def ckan_datastore(q, body):
    links = {"start": "/api", "next": f"/api?offset={int(q.get('offset', 0)) + 10}"}
    return {
        "help": "/h",
        "result": {"fields": FACETS, "records": ten(q.get("offset", 0)), "_links": links, "total": 25},
    }


def ckan_search(q, body):
    return {"help": "/h", "success": True, "result": {"count": 25, "results": ten(q.get("start", 0))}}


def spring(q, body):
    return {"content": page(q, first=0), "totalElements": 25, "number": 0, "numberOfElements": 10}


EDGES = "edges { cursor node { id name } }"
INFO = "totalCount pageInfo { hasNextPage endCursor }"
APIS = {
    "Django REST framework": (django, "/api", None, "count"),
    "from its second page": (django, "/api?page=2", None, "count"),
    "from its last page": (django, "/api?page=3", None, "count"),
    "JSON:API": (json_api, "/api", None, "meta.total"),
    "HAL": (hal, "/api", None, "page.totalElements"),
    "a list of links": (link_list, "/api", None, "numberMatched"),
    "OData": (odata, "/api", None, '"@odata.count"'),
    "Stripe": (stripe, "/api", None, None),
    "WordPress": (wordpress, "/api", None, "header:x-wp-total"),
    "Google": (google, "/api", None, None),
    "Slack": (slack, "/api?cursor=c10", None, None),
    "Shopify": (lambda q, body: {"products": page(q)}, "/products.json", None, None),
    "Algolia": (algolia, "/api", {"requests": [{"params": "page=0"}, {"params": "query=&page=1"}]}, "results[1].nbHits"),
    "Algolia without a page": (algolia, "/api", {"requests": [{}, {"params": "query="}]}, "results[1].nbHits"),
    "Elasticsearch": (elasticsearch, "/api", {"query": {"match_all": {}}}, "hits.total.value"),
    "Elasticsearch past its window": (elasticsearch, "/api", {"sort": ["id"], "size": 10}, None),
    "GraphQL": (
        graphql,
        "/api",
        {"query": f"query Q($c: String) {{ teas(first: 10, after: $c) {{ {EDGES} {INFO} }} }}", "variables": {"c": None}},
        "data.teas.totalCount",
    ),
    "GraphQL without a variable": (graphql, "/api", {"query": "{all:teas(first:10){edges{cursor node{id}}}}"}, None),
    "GraphQL offsets": (graphql, "/api", {"query": "{list(limit: 10, offset: 10){id}}"}, None),
    "CKAN's datastore": (ckan_datastore, "/api/3/action/datastore_search", None, "result.total"),
    "CKAN's search": (ckan_search, "/api/3/action/package_search", None, "result.count"),
    "Socrata": (lambda q, body: (ten(q.get("$offset", 0)), {"X-SODA2-Fields": "[]"}), "/r.json?$limit=10", None, None),
    "Spring": (spring, "/api", None, "totalElements"),
    "a smaller page than asked for": (lambda q, body: ten(q["offset"]), "/api?limit=500&offset=0", None, None),
    "a count of this page": (lambda q, body: {"count": len(page(q)), "teas": page(q)}, "/api?page=1", None, None),
    "a repeated skip": (lambda q, body: {"teas": ten(q.get("skip", 0)), "total": 25, "skip": 0}, "/api", None, "total"),
    "a page in the body": (lambda q, body: {"teas": page(body["paging"])}, "/api", {"paging": {"page": 2}}, None),
}  # fmt: skip


@pytest.mark.parametrize("convention", APIS)
def test_the_proposal_reads_every_row(project, site, convention):
    api, path, body, total = APIS[convention]

    def answer(seen):
        found = api(dict(parse_qsl(urlsplit(seen.path).query)), json.loads(seen.body or "null"))
        value, headers = found if isinstance(found, tuple) else (found, {})
        return json_reply(value, headers=headers)

    site.fallback, site["/robots.txt"] = answer, ""
    best = read_api(fetched(site.url(path), body))[0]
    assert best.source["paging"].get("total") == total
    assert project.run(source=best.source, output=best.output).column("id") == list(range(1, 26))


def test_proposals_read_all_of_a_real_datasette(project, tmp_path):
    path, port = tmp_path / "shop.db", free_port()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute('CREATE TABLE teas (id INTEGER PRIMARY KEY, name TEXT, "unit price" REAL)')
        db.executemany("INSERT INTO teas VALUES (:id, :name, :price)", TEAS)
    with running([SCRIPTS / "datasette", "-i", path, "-p", port], port, stderr=subprocess.DEVNULL):
        for query in (
            "",
            "_size=10",
            "_size=10&_shape=objects&_facet=name",
            "_size=10&_shape=array&_next=10",
        ):
            best = read_api(fetched(f"http://127.0.0.1:{port}/shop/teas.json?{query}"))[0]
            outcome = project.run(source=best.source, output=best.output)
            assert outcome.column("unit price") == [tea["price"] for tea in TEAS], query


URL = "https://shop.test/api"
ROWS = {
    "beside longer facets": ({"facets": FACETS, "teas": TEAS[:3]}, "teas"),
    "no rows today": ({"results": [], "facets": FACETS[:5]}, "results"),
    "by date": ({"days": {f"2026-01-0{n}": {"open": n, "close": n} for n in range(1, 6)}}, "days.*"),
    "one record": ({"id": 1, "name": "Tea", "price": 2, "variants": TEAS[:4]}, None),
    "rows with lists of their own": ({"orders": [{"id": n, "lines": TEAS} for n in range(3)]}, "orders"),
    "an odd key": ({"tea list": TEAS}, '"tea list"'),
}


@pytest.mark.parametrize("case", ROWS)
def test_the_rows_are_chosen(case):
    answer, path = ROWS[case]
    best = read_api(exchange(URL, answer))[0]
    assert (best.output.get("rows"), best.source) == (path, {"method": "urls", "urls": [URL]})


def test_other_readings_follow_the_best():
    readings = read_api(exchange(URL, {"facets": FACETS, "teas": TEAS}))
    assert [reading.output.get("rows") for reading in readings] == ["teas", "facets", None]


@pytest.mark.parametrize("query", ["from=2020&to=2025", "start=1767225600", "after=2026-01-01"])
def test_a_filter_is_not_taken_for_paging(query):
    assert read_api(exchange(f"{URL}?{query}", TEAS[:10]))[0].source == {
        "method": "urls",
        "urls": [f"{URL}?{query}"],
    }


def test_a_parameter_that_the_request_did_not_show_is_a_guess():
    answer = {"teas": TEAS, "total": 90}
    assert [read_api(exchange(URL + query, answer))[0].is_guess for query in ("", "?page=1")] == [True, False]


def test_credentials_stay_out_of_the_settings():
    sent = {"Cookie": "a=b", "Authorization": "Bearer abc123def456", "X-Shop": "north", "Accept": "*/*"}
    best = read_api(exchange(URL, TEAS, sent=sent.items()))[0]
    assert best.source["headers"] == {"authorization": "${SITE_AUTHORIZATION}", "x-shop": "north"}
    assert best.secrets == {"SITE_AUTHORIZATION": "Bearer abc123def456"}


def test_a_site_cannot_name_a_variable_of_the_user():
    assert read_api(exchange(URL, TEAS, body={"q": "${HOME}"})) == []
    assert "${" not in repr([each[:2] for each in read_api(exchange(URL + "?q=${HOME}", {"${HOME}": TEAS}))])


def test_the_exchange_behind_a_page_is_found():
    menu = [{"label": name} for name in ("Home", "Green", "Black")]
    others = [{"id": n, "name": f"Teapot {n}", "stock": "In stock"} for n in range(99)]
    exchanges = [
        exchange(f"{URL}/menu", {"items": menu}),
        exchange(f"{URL}/pots", {"items": others}),
        exchange(f"{URL}/teas?page=0", {"teas": TEAS[:9]}),
        exchange(f"{URL}/teas?page=1", {"teas": TEAS[9:18]}),
    ]
    text = "Home Green Black " + " ".join(f"{tea['name'].upper()} In stock" for tea in TEAS[:18])
    found, reading = find_api(text, exchanges)
    assert found is exchanges[2]
    assert reading.source["urls"] == [URL + "/teas?page={page}"]
    assert (reading.source["paging"]["start"], reading.output["rows"]) == (0, "teas")
    assert find_api("Home, and a page about coffee. In stock", exchanges) is None
