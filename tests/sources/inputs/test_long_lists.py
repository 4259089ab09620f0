"""Long lists are read and queued in bulk. That must give what reading each URL by itself gives."""

import json
import random
import re
from datetime import date, datetime

import pytest

from tests.support.programs import webscraper
from tests.support.site import json_reply
from webscraper_node.model.nested import map_leaves, plain, plain_value
from webscraper_node.model.values import Rows
from webscraper_node.sources import scope, source, template
from webscraper_node.sources.inputs import listing, url_list
from webscraper_node.sources.request_template import RequestTemplate
from webscraper_node.text.urls import PLAIN_URL, normalize

STARTS = ["http://", "https://"] * 6 + ["", "", "", "HTTP://", "www.", "- ", " "]
HOSTS = ["a.test", "www.b-c.test", "10.0.0.1", "a", "a.test:8080", "shop.example.com"] * 3 + [
    *(
        "xn--a.test",
        "a.xn--",
        "a.0x1f",
        "a.1",
        "1.2.3",
        "01.2.3.4",
        "256.1.1.1",
        "A.test",
        "a..test",
        "a.test.",
        "-.a-",
    ),
    *(
        "a.test:80",
        "a.test:443",
        "a.test:080",
        "a.test:65536",
        "a.test:",
        "u:p@a.test",
        "é.test",
        "urls.txt",
        "a_b.test",
    ),
]
PIECES = [
    *"///////abcXY019",
    *"._~%+=&@:!$*-?#,;'()|^ \t\\é",
    "..",
    "%2e",
    "%2E",
    "%20",
    ".html",
    "www.",
    "http://",
]


def urls(count):
    chance = random.Random(0)
    for _ in range(count):
        rest = "".join(chance.choices(PIECES, k=chance.randrange(6)))
        yield chance.choice(STARTS) + chance.choice(HOSTS) + chance.choice(["/", "/", "/", ""]) + rest


def test_a_plain_url_is_in_its_normal_form():
    found = list(filter(PLAIN_URL.fullmatch, urls(60_000)))
    assert len(found) > 5000
    assert list(map(normalize, found)) == found


@pytest.mark.parametrize("name", ["urls.txt", "urls.csv"])
def test_plain_lines_are_read_as_any_other(monkeypatch, name):
    chance = random.Random(1)
    ends = ["\n"] * 9 + ["\r\n", "\r\r\n", "\r", "\n\n", "\u2028"]
    data = "".join(url + chance.choice(ends) for url in urls(20_000)).encode()
    entries = list(url_list.read_list(data, name))
    monkeypatch.setattr(url_list, "_PLAIN_LINES", re.compile("(?!)"))
    monkeypatch.setattr(url_list, "_ADDRESS_LINES", re.compile("(?!)"))
    monkeypatch.setattr(url_list, "_ONE_ADDRESS", re.compile("(?!)"))
    assert entries == list(url_list.read_list(data, name))


def test_plain_cells_are_read_as_any_other(monkeypatch):
    cells = [*filter(PLAIN_URL.fullmatch, urls(5000)), None, ["a.test/b", 1], *urls(300)]

    def entries():
        return list(listing.column_entries(Rows(["url"], ({"url": cell} for cell in cells)), "db"))

    in_bulk = entries()
    monkeypatch.setattr(listing, "PLAIN_URL", re.compile("(?!)"))
    assert in_bulk == entries()
    assert in_bulk[-1].place == f"db:{len(cells)}"


@pytest.mark.parametrize(
    "path", ["/{a}", "/100%/%2{a}?b={b}&c=1,2", "/{b}{a}/#/{a}", "/{a:%Y}/{b}", "/é/{a}"]
)
def test_rows_fill_a_template_in_bulk_as_they_do_one_by_one(project, site, monkeypatch, path):
    monkeypatch.setattr(template, "_ROWS_AT_ONCE", 4)
    chance = random.Random(3)
    values = [1, 2, 3, "x", "e", "2026-01-02"] * 3 + [
        "y" * 9000,
        None,
        "",
        ".",
        "..",
        "a b/é",
        "%2e",
        0.5,
        True,
    ]
    rows = [{"a": chance.choice(values), "b": chance.choice(values[:3]), "n": n} for n in range(80)]
    site.fallback = lambda request: json_reply({"asked": request.path})

    def outcome():
        site.requests.clear()
        settings = {"url": site.url(path), "parameters": rows}
        result = project.run(
            method="template", source=settings, output={"format": "json"}, expect={"max_failed": 1}
        )
        return result.ledger, result.column("asked"), result.column("n"), sorted(site.paths)

    in_bulk = outcome()
    assert len(in_bulk[1]) > len(in_bulk[3]) == len(set(in_bulk[3])) > 1
    monkeypatch.setattr(RequestTemplate, "is_only_a_url", False)
    assert in_bulk == outcome()


def test_rows_that_are_plain_already_are_saved_as_any_other():
    chance = random.Random(2)
    values = [None, 1, 0.5, True, "a", date(2026, 1, 2)] * 4 + [
        datetime(2026, 1, 2, 3),
        b"a",
        (1,),
        [b"a"],
        {1: 2},
    ]
    for _ in range(500):
        rows = [{chance.choice("abcdefg" if n else ["a", 1]): chance.choice(values)} for n in range(3)]
        assert repr(plain(rows)) == repr(map_leaves(rows, plain_value, str))


@pytest.mark.parametrize("method", ["urls", "recursive"])
def test_each_line_keeps_its_place_and_its_reason(project, site, monkeypatch, method):
    for module in (scope, source):
        monkeypatch.setattr(module, "LISTED_AT_ONCE", 3)
    site.fallback = lambda request: f"page {request.path}"
    paths = ["/a", "/b", "/a", "/no", None, "/c#top", "/" + "x" * 9000, "/d", "/c", "/e", "/f", "/no/2"]
    (project.folder / "urls.txt").write_text(
        "\n".join(site.url(path) if path else "and these" for path in paths)
    )
    result = project.run({"file": "urls.txt"}, method, source={"exclude_urls": ["*/no*"], "max_urls": 4})
    assert result.paths == ["/a", "/b", "/c", "/d"]
    reasons = {int(line["found_on"].removeprefix("urls.txt:")): line["reason"] for line in result.ledger}
    assert list(reasons.items()) == [
        *{1: None, 2: None, 4: "exclude_urls", 5: "not_a_url", 6: None, 7: "invalid_url", 8: None}.items(),
        *{10: "max_urls", 11: "max_urls", 12: "exclude_urls"}.items(),
    ]


def test_the_command_line_reads_a_long_list(project, site):
    site["/0"] = "page"
    lines = [*(site.url(f"/{number % 30_000}") for number in range(40_000)), "the end"]
    (project.folder / "urls.txt").write_text("\n".join(lines))
    webscraper("run", project.write({"file": "urls.txt"}, source={"max_urls": 1}))
    assert json.loads((project.output / "run.json").read_text())["counts"] == {
        "scraped": 1,
        "skipped": 30_000,
        "failed": 0,
    }
