import hashlib
import json
from urllib.parse import quote, quote_plus

import pytest

from tests.support.site import Reply, json_reply, links, redirect
from webscraper_node import ConfigError, Node
from webscraper_node.text.secrets import Secrets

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


def everything_stored(project):
    return b"".join(
        path.read_bytes() for path in project.output.rglob("*") if path.suffix in (".json", ".jsonl")
    )


def test_values_that_occur_by_chance_are_masked_only_where_we_put_them(project, site, monkeypatch):
    monkeypatch.setenv("USER", "analytics")
    monkeypatch.setenv("ACCOUNT", "104233")
    rows = [
        {"title": "Google analytics report", "order": "99104233017", "link": "/blog/analytics", "n": 104233}
    ]
    site["/accounts/104233"] = json_reply(rows)
    http = {"auth": {"username": "${USER}", "password": "report"}}
    result = project.run(
        [site.url("/accounts/${ACCOUNT}?sort_key=Google")], output={"format": "json"}, http=http
    )
    assert result.records[0].items() >= rows[0].items()
    assert (result.column("_url"), result.report.warnings()) == (
        site.urls("/accounts/${ACCOUNT}?sort_key=Google"),
        [],
    )


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_password_in_a_url_is_masked_everywhere(project, site, is_listed):
    site.serve({"/": links("/a", "/gone"), "/a": "a"})
    url = f"http://me:sunshine@{site.host}/"
    (project.folder / "list.txt").write_text(url)
    urls = {"file": "list.txt"} if is_listed else [url]
    for _ in range(2):
        result = project.run(urls, "recursive", destination={"format": "jsonl"}, incremental=True)
    assert result.column("url") == [f"http://me:***@{site.host}/{path}" for path in ("", "a")]
    assert b"sunshine" not in everything_stored(project)


def test_typed_keys_are_hidden_by_one_rule_and_keep_their_fingerprint(project, site):
    site["/"] = json_reply({"v": 1})
    source = {
        "url": site.url("/?api_key=typed"),
        "http_method": "post",
        "body": {"login": {"password": "nested"}, "author": "Ada"},
    }
    report = project.run(
        method="template", source=source, output={"format": "json"}, destination={"format": "jsonl"}
    ).report
    assert report.node["source"]["body"] == {"login": {"password": "***"}, "author": "Ada"}
    assert b"=typed" not in everything_stored(project)
    node = Node.model_validate(
        {"name": "n", "source": source | {"method": "template", "url": "https://a.test/?api_key=typed"}}
    )
    assert node.fingerprint() == "a87ca1bc228eeb71"  # as release 0.2.0 gave it


def test_keys_that_say_what_is_asked_for_are_no_secrets(project, site):
    site["/"] = lambda request: json_reply({"v": request.path})
    urls = site.urls("/?token=0x1f9840a85d5a", "/?token=0x7d1afa7b718f")
    assert project.run(urls, output={"format": "json"}).column("_url") == urls


def test_an_echoed_key_is_masked_before_cutting_and_hashing_and_the_run_says_so(project, site, monkeypatch):
    monkeypatch.setenv("KEY", key := "483920175648392017")
    http = {"auth": {"method": "api_key", "key": "${KEY}"}}
    site["/"] = Reply(f"Report {'x' * 60} for {key}\n\nname,count\ntea,1\nmate,2\n", content_type="text/csv")
    assert (
        "for ${KEY}" in project.run([site.url()], output={"format": "table"}, http=http).ledger[0]["detail"]
    )
    site["/"] = json_reply({"key": int(key), "v": 1})
    result = project.run([site.url()], output={"format": "json"}, http=http)
    assert (result.column("key"), result.report.warnings()) == (
        ["${KEY}"],
        ["a secret was masked in the data of 1 answer"],
    )
    site["/"] = f"Your key is {key}."
    (record,) = project.run([site.url()], http=http).records
    assert record["content_hash"] == hashlib.sha256(b"Your key is ${KEY}.").hexdigest()


def test_a_secret_in_nested_redirects_is_masked_and_its_link_can_be_restored():
    secrets, spelled = Secrets(), SECRET
    secrets.hide(SECRET, "${KEY}")
    for _ in range(3):
        spelled = quote(spelled, safe="")
        url = f"/login?back={spelled}"
        assert (secrets.mask(url), secrets.unseal(secrets.seal(url))) == ("/login?back=${KEY}", url)


@pytest.mark.parametrize(
    ("name", "header"),
    [("Cookie", "tz=Europe/Amsterdam; sid=a1B2c3D4e5; b=1"), ("Authorization", "Bearer a1B2c3D4e5")],
)
@pytest.mark.parametrize("is_typed", [True, False])
def test_the_token_inside_a_whole_header_is_masked(project, site, monkeypatch, name, header, is_typed):
    monkeypatch.setenv("HEADER", header)
    urls = site.serve({"/": json_reply({"seen": "a1B2c3D4e5 in Europe/Amsterdam"})})
    http = {"headers": {name: header if is_typed else "${HEADER}"}}
    assert project.run(urls, output={"format": "json"}, http=http).column("seen") == [
        "*** in Europe/Amsterdam"
    ]
