import json
from urllib.parse import quote, quote_plus

import pytest

from tests.site import links, redirect
from webscraper_node import ConfigError
from webscraper_node.secrets import Secrets

SECRET = "s3_cr*t /&é"


def test_a_secret_is_sent_encoded_and_stored_nowhere(project, site, monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    echo = links(
        f"/next?key={quote_plus(SECRET)}", f"/gone?key={quote(SECRET, safe='')}", text="Key: s3_cr*t /&amp;é"
    )
    site.serve({"/": echo, "/next": redirect(f"/end?key={quote(SECRET, safe='')}"), "/end": "end"})
    settings = ([site.url("/?key=${KEY}")], "recursive")
    result = project.run(*settings, destination={"format": "jsonl"})
    assert site.paths[0] == "/?key=s3_cr%2At%20%2F%26%C3%A9"
    assert result.column("url") == site.urls("/?key=${KEY}", "/next?key=${KEY}")
    stored = [path.read_bytes() for path in project.folder.rglob("*") if path.is_file()]
    assert not any(b"s3_cr" in data or b"s3\\\\_cr" in data for data in stored)
    assert "s3_cr" not in project.preview(*settings).to_json()


def test_a_placeholder_in_a_page_or_a_list_is_not_filled(project, site, monkeypatch):
    monkeypatch.setenv("KEY", "very-secret")
    site["/"] = links("/a?k=${KEY}")
    (project.folder / "list.txt").write_text(site.url("/?k=${KEY}"))
    project.run({"file": "list.txt"}, "recursive")
    assert site.paths == ["/?k=${KEY}", "/a?k=${KEY}"]


def test_a_missing_variable_stops_the_run_before_any_request(project, site):
    with pytest.raises(ConfigError, match=r"http\.headers\.X-Key: the environment variable NOT_SET"):
        project.run([site.url()], http={"headers": {"X-Key": "${NOT_SET}"}})
    assert site.requests == []


def test_passwords_typed_into_the_node_are_not_in_run_json(project, site):
    http = {"auth": {"username": "me", "password": "typed-password"}, "headers": {"X-Api-Key": "typed-key"}}
    report = project.run(site.serve({"/": "page"}), http=http).report
    assert "typed-" not in json.dumps(report.node)


@pytest.mark.parametrize(
    ("url", "filled"),
    [
        ("${V}/page", "a/b@c/page"),
        ("https://${V}/page", "https://a/b@c/page"),
        ("https://me:${V}@host/${V}?q=${V}", "https://me:a%2Fb%40c@host/a%2Fb%40c?q=a%2Fb%40c"),
    ],
)
def test_a_value_is_encoded_for_its_place_in_a_url(monkeypatch, url, filled):
    monkeypatch.setenv("V", "a/b@c")
    assert Secrets().fill_url(url, "url") == filled


def test_a_short_secret_does_not_garble_ordinary_text():
    secrets = Secrets()
    secrets.hide("on", "${PIN}", before="pin=")
    assert secrets.mask("Once upon a time, on /a?pin=on&b=one") == "Once upon a time, on /a?pin=${PIN}&b=one"


def test_a_link_that_holds_one_of_several_typed_passwords_comes_back_as_it_was():
    secrets = Secrets()
    for password in ("manual-of-tea", "another-password", "guides-to-tea"):
        secrets.hide(password, "***")
    sealed = secrets.seal(urls := ["/manual-of-tea/", "/guides-to-tea/"])
    assert ("manual" in sealed[0], secrets.unseal(sealed)) == (False, urls)


@pytest.mark.parametrize("echo", ["p&amp;ssw&#x27;rdé", r"p\u0026ssw\u0027rd\u00e9", r"p&ssw'rd\u00E9"])
def test_a_secret_is_masked_where_html_or_json_escapes_it(project, site, monkeypatch, echo):
    monkeypatch.setenv("KEY", "p&ssw'rdé")
    site["/"] = f"for {echo}."
    result = project.run([site.url("/?k=${KEY}")], output={"format": "payload"})
    assert result.column("payload") == ["for ${KEY}."]
