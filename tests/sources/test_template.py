import io
import json
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import json_reply, redirect
from tests.support.tables import xlsx
from webscraper_node import ConfigError, RunError, load_node, run
from webscraper_node.config.sections.template import TemplateSource
from webscraper_node.sources.request_template import RequestTemplate, Unfillable
from webscraper_node.text.secrets import Secrets


def template_of(url, **settings):
    return RequestTemplate(TemplateSource(method="template", url=url, **settings), Secrets(), Path())


@pytest.fixture
def poll(project, site):
    """Runs a template against a server that answers with what it was sent."""
    site.fallback = lambda request: json_reply({"path": request.path})

    def run_template(path, parameters, output=None, http=None, **source):
        source |= {"url": site.url(path), "parameters": parameters}
        return project.run(
            method="template", source=source, output=output or {"format": "json"}, http=http or {}
        )

    return run_template


def test_each_row_gives_a_request_and_becomes_columns(poll):
    rows = [{"symbol": "BRK/B", "path": "x"}, {"symbol": "AT&T", "path": "00730"}]
    result = poll("/stock/{symbol}/quote?s={Symbol}&b={{1}}", rows)
    assert [list(record.items())[:3] for record in result.records] == [
        [("symbol", "BRK/B"), ("param_path", "x"), ("path", "/stock/BRK%2FB/quote?s=BRK%2FB&b={1}")],
        [("symbol", "AT&T"), ("param_path", "00730"), ("path", "/stock/AT%26T/quote?s=AT%26T&b={1}")],
    ]
    assert [line["parameters"] for line in result.ledger] == rows


def test_rows_that_make_the_same_request_share_one_fetch(poll, site):
    rows = [{"s": "a", "owner": "x"}, {"s": "b", "owner": "y"}, {"s": "a", "owner": "z"}]
    result = poll("/{s}", rows, {"format": "payload"})
    assert (result.column("owner"), result.report.records) == (["x", "y", "z"], 3)
    assert (sorted(site.paths), len(result.ledger)) == (["/a", "/b"], 2)


def test_a_null_or_unsafe_value_is_a_ledger_line_and_no_request(poll, site):
    rows = [
        {"s": None, "h": "x"},
        {"s": "..", "h": "x"},
        {"s": "a", "h": "x\r\nEvil: 1"},
        {"s": "a", "h": "x", "unused": None},
    ]
    result = poll("/api/{s}/quote", rows, headers={"X-Name": "{h}"})
    assert [line["reason"] for line in result.ledger] == [
        "null_parameter",
        "unsafe_value",
        "unsafe_value",
        None,
    ]
    assert site.paths == ["/api/a/quote"]


def test_a_placeholder_without_a_column_lists_the_columns(poll, site):
    with pytest.raises(ConfigError, match=r"\{ticker\} has no column; the columns are symbol, name"):
        poll("/{ticker}", [{"symbol": "a", "name": "b"}])
    assert site.requests == []


def test_a_typed_body_has_json_types_and_secrets(project, site, monkeypatch):
    monkeypatch.setenv("KEY", 'se"cr{e}t')
    site["/api"] = "{}"
    (path := project.folder / "node.yaml").write_text(f"""
name: pages
source:
  method: template
  url: {site.url("/api")}
  http_method: POST
  parameters: [{{s: 'a"{{KEY}}'}}]
  body: {{limit: 10, on: true, zip: 00730, text: "10", key: "${{KEY}}", q: ["{{s}}", "query {{ a }}"]}}
output: {{format: payload}}""")
    run(load_node(path))
    assert json.loads(site.requests[-1].body) == {
        **{"limit": 10, "on": True, "zip": "00730", "text": "10", "key": 'se"cr{e}t'},
        "q": ['a"{KEY}', "query { a }"],
    }
    assert site.requests[-1].headers["Content-Type"] == "application/json"


def test_rows_typed_in_yaml_keep_their_spelling(project, site):
    site.fallback = "{}"
    rows = "[{s: ON, zip: 00730, n: 1.50, b: true}]"
    (path := project.folder / "node.yaml").write_text(
        f"name: pages\nsource: {{method: template, url: '{site.origin}/{{s}}/{{zip}}/{{n}}/{{b}}', parameters: {rows}}}"
    )
    run(load_node(path))
    assert site.paths == ["/ON/00730/1.50/true"]


def parquet(rows):
    pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(data := io.BytesIO())
    return data.getvalue()


ROWS = [["Stock Symbol", "zip"], ["ON", "00730"], ["${HOME}", "1.50"]]


@pytest.mark.parametrize(
    "data",
    [
        "My portfolio\r\n\r\nStock Symbol;zip\r\nON;00730\r\n;\r\n${HOME};1.50\r\n".encode("utf-16"),
        xlsx(one=ROWS),
        parquet(ROWS),
    ],
    ids=["csv", "xlsx", "parquet"],
)
def test_a_parameter_file_gives_its_values_as_typed(project, bucket, poll, data):
    (project.folder / "rows").write_bytes(data)
    bucket.put("rows", data)
    for place in ({"file": "rows"}, {"connection": "lake", "bucket": bucket.name, "path": "rows"}):
        result = poll("/{stock_symbol}/{zip}", place)
        assert (result.column("path"), result.column("zip")) == (
            ["/ON/00730", "/%24%7BHOME%7D/1.50"],
            ["00730", "1.50"],
        )


def test_one_nodes_output_feeds_another(project, site, poll):
    site.serve(
        {
            "/list": '<a href="/item/1">one</a><a href="/item/2">two</a><a>none</a>',
            "/item/1": "1",
            "/item/2": "2",
        }
    )
    details = {"node": "products", "column": "link"}
    fields = {"format": "fields", "rows": "a", "fields": {"link": {"attribute": "href"}, "label": "."}}
    products = project.node([site.url("/list")], name="products", output=fields)
    with pytest.raises(RunError, match="run products first"):
        project.run(details)
    run(products)
    result = project.run(details)
    assert result.column("content") == ["1", "2"]
    assert {line["reason"] for line in result.ledger} == {None, "not_a_url"}
    assert poll("/find/{label}", {"node": "products"}).column("path") == [
        "/find/one",
        "/find/two",
        "/find/none",
    ]


def test_a_templates_headers_and_body_stay_with_its_site(poll, site, new_site):
    other = new_site()
    other.fallback = "{}"
    site.serve({"/302": redirect(other.url("/302")), "/307": redirect(other.url("/307"), 307)})
    settings = {"headers": {"X-Key": "private"}, "http_method": "POST", "form": {"key": "private"}}
    result = poll(
        "/{status}", [{"status": "302"}, {"status": "307"}], http={"allow_private_hosts": True}, **settings
    )
    assert (other.paths, result.reason(site.url("/307"))) == (["/302"], "bad_redirect")
    assert "private" not in str(other.requests[-1].headers)


def test_a_placeholder_in_the_host_needs_trusted_hosts_for_credentials(project, site):
    source = {"url": "http://{host}/", "parameters": [{"host": site.host}], "headers": {"X-Key": "k"}}
    with pytest.raises(ConfigError, match="trusted_hosts"):
        project.run(method="template", source=source)


@given(st.text(min_size=1) | st.text("./%2e?#&={}$\\\r\n ", min_size=1))
def test_a_value_never_changes_the_shape_of_a_request(value):
    template = template_of("https://api.test/a/{v}/b?q={v}&z=1", http_method="post", body={"k": "<{v}>"})
    try:
        request = template.fill({"v": value})
    except Unfillable:
        assert value in (".", "..")
        return
    parts = urlsplit(request.url)
    assert (parts.netloc, list(map(unquote, parts.path.split("/")))) == ("api.test", ["", "a", value, "b"])
    assert (parse_qs(parts.query), json.loads(request.body)) == (
        {"q": [value], "z": ["1"]},
        {"k": f"<{value}>"},
    )


@pytest.mark.parametrize("value", ["evil.test/", "evil.test#", "a@b", "a:1"])
def test_a_value_cannot_leave_its_part_of_the_host(value):
    with pytest.raises(Unfillable):
        template_of("https://{shop}.shops.test/").fill({"shop": value})


@pytest.mark.parametrize(
    "url", ["file:saved/{id}.json", "file:{folder}/{id}.json", "file:x/../saved/{id}.json"]
)
def test_a_relative_file_url_starts_at_the_nodes_folder(project, url):
    (project.folder / "saved").mkdir()
    (project.folder / "saved" / "a b.json").write_text('{"n": 1}')
    source = {"url": url, "parameters": [{"id": "a b", "folder": "saved"}]}
    assert project.run(method="template", source=source, output={"format": "json"}).column("n") == [1]


def test_a_parameter_keeps_the_decimal_type_of_the_node_that_it_comes_from(project, site):
    site.serve({"/list": json_reply([{"price": 6.5}, {"price": 7}]), "/": json_reply({"price": 1})})
    project.run([site.url("/list")], name="list", output={"format": "json"}, columns={"price": "decimal"})
    source = {"url": site.url("/?p={price}"), "parameters": {"node": "list"}}
    result = project.run(method="template", source=source, output={"format": "json"})
    assert result.report.columns["param_price"] == "decimal"
    assert result.column("_url") == [site.url("/?p=6.5"), site.url("/?p=7")]
