import json
from contextlib import suppress
from decimal import Decimal

import pytest
import turbohtml

from tests.support.growth import processor_seconds
from webscraper_node.extract.rows.embedded_json import embedded_rows, json_in


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": 0.12345678901234567890}', {"a": Decimal("0.12345678901234567890")}),
        ('<!--{"a": "é"}-->', {"a": "é"}),
        ("//<![CDATA[\n[1]\n//]]>", [1]),
        ('window.__S__ = {"a": "};"}; start();', {"__S__": {"a": "};"}}),
        ("var a = a || {}; a.teas=[1]; window['b'] = [2]; a.teas = []", {"teas": [1], "b": [2]}),
        ("f = {g: function () {}}; rows = [1]", {"rows": [1]}),
        (r"""s = JSON.parse('{"a":"it\'s \\"\x41\\""}')""", {"s": {"a": 'it\'s "A"'}}),
        (
            "s = {a: 'x \"y\", ]', /* it's */ b: !0, 3: undefined, u: 'http://a', f: [-.5, 1.5e3,], // end\n}",
            {"s": {"a": 'x "y", ]', "b": True, "3": None, "u": "http://a", "f": [-0.5, 1500]}},
        ),
    ],
)
def test_data_is_read_as_scripts_write_it(text, value):
    assert json_in(text) == value


@pytest.mark.parametrize("text", ["start()", "s = {a: price}", "s = [1 + 2]", '{"a": [1, 2', "[" * 5000])
def test_nothing_is_guessed(text):
    with pytest.raises(ValueError, match=r"JSON|Expecting|nested"):
        json_in(text)


def test_the_rows_of_all_matches_are_joined():
    page = turbohtml.parse("""<script>{"a": [1]}</script><script>{"b": []}</script><script>{"a": [2]}</script>
        <p data-tea='{"id": 1}'><p data-tea='{"id": 2}'>""")
    assert [embedded_rows(page, "script", path) for path in "abc"] == [[1, 2], [], None]
    assert embedded_rows(page, "//p/@data-tea", None) == [{"id": 1}, {"id": 2}]


@pytest.mark.parametrize(
    "piece", ["a=[", "a={b:c};", "a=[/*", "a=JSON.parse('", "a", " ", 'a=["\\"', "a=[1,//"]
)
def test_time_grows_with_the_script(piece):
    def read(count):
        with suppress(ValueError):
            json_in("x;" + piece * count)

    assert processor_seconds(lambda: read(10_000)) < 30 * processor_seconds(lambda: read(1000)) + 0.02


def test_a_run_reads_embedded_rows_and_follows_the_pager(project, site):
    def page(number, pager):
        items = [{"id": f"0{number}{at}", "size": {"g": 50}} for at in range(2)]
        state = json.dumps({"props": {"items": items}})
        return f"<script id=data type=application/json>{state}</script><h1>Teas</h1><nav class=pagination>{pager}</nav>"

    first, _ = site.serve(
        {
            "/": page(1, '<b>1</b> <a href="/p2">2</a> <a href="/p2">Weiter</a>'),
            "/p2": page(2, '<a href="/">1</a> <b>2</b>'),
        }
    )
    output = {"format": "json", "embedded": "script#data", "rows": "props.items", "flatten": True}
    result = project.run([first], source={"paging": {"method": "next_link"}}, output=output, expect={})
    assert [(record["id"], record["size_g"]) for record in result.records] == [
        (id_, 50) for id_ in ("010", "011", "020", "021")
    ]


def test_a_broken_script_fails_its_page(project, site):
    urls = site.serve({"/": '<h1>Teas</h1><script id=data>{"items": [1, </script>'})
    result = project.run(urls, output={"format": "json", "embedded": "#data", "rows": "items"})
    assert [line["reason"] for line in result.ledger] == ["bad_json"]
