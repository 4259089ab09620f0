import json

import pytest

from tests.support.site import redirect
from tests.support.wire import header
from webscraper_node import ConfigError
from webscraper_node.fetch.http.proxies import Proxies


@pytest.fixture
def sites(site, secure_site, proxy):
    """A plain site and a secure one, which the proxy can reach."""
    both = [site, secure_site()]
    proxy.serve(*both)
    for each in both:
        each["/"] = "page"
    return both


@pytest.fixture
def scrape(project, sites, ca_bundle):
    return lambda **http: project.run([site.url() for site in sites], http={"ca_bundle": ca_bundle} | http)


def relayed(proxy):
    return {request.method for request in proxy.server.requests}


def test_the_proxy_gets_its_own_login_and_the_site_gets_its_own(scrape, sites, proxy, monkeypatch):
    proxy.login = "me:p@ss/wörd"
    monkeypatch.setenv("PASSWORD", "p@ss/wörd")
    result = scrape(
        proxy=f"http://me:${{PASSWORD}}@{proxy.server.host}",
        headers={"X-Key": "key"},
        trusted_hosts=[site.host for site in sites],
    )
    assert (result.column("content"), relayed(proxy)) == (["page", "page"], {"GET", "CONNECT"})
    for site in sites:
        assert (header(site, "X-Key"), header(site, "Proxy-Authorization")) == ({"/": "key"}, {"/": None})
    assert header(proxy.server, "X-Key")[sites[1].host] is None


def test_a_refused_login_is_named_without_the_password(scrape, proxy):
    proxy.login = "me:right"
    result = scrape(proxy=f"me:mistyped@{proxy.server.host}")
    assert [(line["reason"], line["attempts"]) for line in result.ledger] == [("proxy", 1)] * 2
    assert all("407" in line["detail"] for line in result.ledger)
    assert "mistyped" not in json.dumps([result.ledger, result.report.node])


def test_a_proxy_that_is_down_is_named_and_not_bypassed(scrape, sites, deaf_host):
    result = scrape(proxy=deaf_host)
    assert [(line["reason"], line["attempts"]) for line in result.ledger] == [("proxy", 4)] * 2
    assert [site.requests for site in sites] == [[], []]


@pytest.mark.parametrize(
    ("variable", "no_proxy", "methods"),
    [
        ("HTTP_PROXY", "", {"GET"}),
        ("https_proxy", "", {"CONNECT"}),
        ("ALL_PROXY", "other.test", {"GET", "CONNECT"}),
        ("ALL_PROXY", "other.test, 127.0.0.1", set()),
        ("ALL_PROXY", "127.0.0.0/8", set()),
    ],
)
def test_the_environment_chooses_a_proxy(scrape, proxy, monkeypatch, variable, no_proxy, methods):
    monkeypatch.setenv(variable, proxy.server.origin)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert (len(scrape().records), relayed(proxy)) == (2, methods)


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("a.test", "http://www.a.test:81/", "http://aa.test/"),
        ("*.a.test", "http://www.a.test/", "http://aa.test/"),
        ("a.test:443", "https://a.test/", "http://a.test/"),
        ("a.test,::1", "http://[::1]:81/", "http://[::2]/"),
        ("a.test 192.0.2.0/25", "http://192.0.2.7/", "http://192.0.2.200/"),
    ],
)
def test_no_proxy_is_read_as_other_programs_read_it(monkeypatch, deaf_host, no_proxy, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", deaf_host)
    monkeypatch.setenv("NO_PROXY", no_proxy)
    proxies = Proxies(None)
    assert (proxies.choose(direct), proxies.choose(proxied)) == (None, f"http://{deaf_host}/")


def test_the_nodes_proxy_wins_over_the_environment(scrape, proxy, deaf_host, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", deaf_host)
    monkeypatch.setenv("NO_PROXY", "*")
    assert (len(scrape(proxy=proxy.server.origin).records), relayed(proxy)) == (2, {"GET", "CONNECT"})


def test_a_socks_proxy_in_the_environment_is_a_configuration_error(scrape, deaf_host, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{deaf_host}")
    with pytest.raises(ConfigError, match="name no HTTP proxy"):
        scrape()


def test_a_certificate_is_verified_through_the_tunnel(scrape, proxy):
    result = scrape(proxy=proxy.server.origin, ca_bundle=None)
    assert [line["reason"] for line in result.ledger] == [None, "tls"]


def test_a_private_address_is_refused_behind_a_proxy_too(project, site, new_site, proxy):
    inner = new_site()
    proxy.serve(site, inner)
    by_name = inner.url().replace("127.0.0.1", "localhost")
    urls = site.serve({"/address": redirect(inner.url()), "/name": redirect(by_name)})
    result = project.run(urls, http={"proxy": proxy.server.origin})
    assert [line["reason"] for line in result.ledger] == ["private_host"] * 2
    assert set(proxy.server.paths) == {site.url("/robots.txt"), *urls}


def test_a_host_name_that_only_browsers_accept_is_requested(project, site):
    urls = ["http://xn--ls8h.localhost/", "http://under_score.localhost/"]
    site.serve(dict.fromkeys(urls, "page"))  # the site plays a proxy that answers by itself
    assert project.run(urls, http={"proxy": site.origin}).column("url") == urls
