from base64 import b64encode

import pytest

from tests.support.site import Reply, links, picture, redirect
from tests.support.wire import header, raw
from webscraper_node import ConfigError
from webscraper_node.fetch.policy.trust import Trust

CREDENTIALS = {"headers": {"X-Key": "key"}, "auth": {"username": "me", "password": "pä:ss"}}


def basic(login):
    return f"Basic {b64encode(login.encode()).decode()}"


def credentials_seen(site):
    return {(request.headers["X-Key"], request.headers["Authorization"]) for request in site.requests}


ALL, NONE = {("key", basic("me:pä:ss"))}, {(None, None)}


def test_headers_are_sent_and_replace_the_defaults(project, site):
    headers = {"Accept": "text/markdown", "X-Name": "Zoë"}
    project.run(site.serve({"/": "page"}), http={"headers": headers, "user_agent": "teabot/2"})
    sent = site.requests[-1].headers
    assert (sent.get_all("Accept"), sent["User-Agent"]) == (["text/markdown"], "teabot/2")
    assert (sent["X-Name"].encode("latin-1").decode(), sent["Host"]) == ("Zoë", site.host)


@pytest.mark.parametrize("is_listed", [False, True])
def test_another_origin_gets_credentials_only_if_listed(project, site, new_site, is_listed):
    other = new_site()
    other.serve({"/": "other", "/i.png": picture(), "/j.png": picture(), "/back": redirect(site.url("/end"))})
    site.serve({"/own.png": picture(), "/moved.png": redirect(other.url("/j.png")), "/end": "end"})
    images = "".join(f'<img src="{url}">' for url in ["/own.png", "/moved.png", other.url("/i.png")])
    urls = site.serve({"/": images, "/away": redirect(other.url()), "/round": redirect(other.url("/back"))})
    http = {"allow_private_hosts": True, "trusted_hosts": [site.host, other.host] if is_listed else []}
    result = project.run(urls, http=CREDENTIALS | http, images={"include": True})
    assert [line["outcome"] for line in result.ledger] == ["scraped"] * 6
    assert (credentials_seen(site), credentials_seen(other)) == (ALL, ALL if is_listed else NONE)


def test_credentials_never_go_from_https_down_to_http(project, secure_site, site, ca_bundle):
    secure = secure_site()
    secure["/"] = links("/down", site.url("/linked")) + f'<img src="{site.url("/i.png")}">'
    secure["/down"] = redirect(site.url("/moved"))
    site.serve({"/moved": "moved", "/linked": "linked", "/i.png": picture()})
    http = CREDENTIALS | {"ca_bundle": ca_bundle, "trusted_hosts": ["127.0.0.1"]}
    project.run([secure.url()], "recursive", {"same_domain": False}, http=http, images={"include": True})
    assert sorted(site.paths) == ["/i.png", "/linked", "/moved"]
    assert (credentials_seen(secure), credentials_seen(site)) == (ALL, NONE)


def test_a_redirect_down_to_http_drops_them_even_for_a_site_named_so(project, secure_site, site, ca_bundle):
    site.serve({"/moved": redirect("/further"), "/further": "further"})
    urls = secure_site().serve({"/": redirect(site.url("/moved"))}) + site.serve({"/named": "named"})
    project.run(urls, http=CREDENTIALS | {"ca_bundle": ca_bundle, "trusted_hosts": ["127.0.0.1"]})
    assert header(site, "X-Key") == {"/named": "key", "/moved": None, "/further": None}


def test_with_several_sites_the_trusted_ones_must_be_listed(project, site, new_site):
    other = new_site()
    urls = site.serve({"/": "page"}) + other.serve({"/": Reply(status=401)})
    with pytest.raises(ConfigError, match=r"http\.trusted_hosts: the source can lead to several sites"):
        project.run(urls, http=CREDENTIALS)
    result = project.run(urls, http=CREDENTIALS | {"trusted_hosts": [site.host]})
    assert (credentials_seen(site), credentials_seen(other)) == (ALL, NONE)
    assert "no credentials were sent" in result.line(other.url())["detail"]


@pytest.mark.parametrize(("http", "login"), [({}, "you:€@1"), (CREDENTIALS, "me:pä:ss")])
def test_a_login_in_a_url_is_sent_unless_the_node_has_its_own(project, site, http, login):
    site["/"] = "page"
    project.run([f"http://you:€%401@{site.host}/"], http=http)
    assert header(site, "Authorization") == {"/": basic(login)}


@pytest.mark.parametrize(
    ("named", "listed", "url", "expected"),
    [
        (["http://a.test/"], [], "https://www.a.test/", True),
        (["https://www.a.test/"], [], "https://a.test/", True),
        (["https://a.test/"], [], "http://a.test/", False),
        (["https://a.test/"], [], "https://api.a.test/", False),
        (["https://a.test/"], [], "https://a.test:8443/", False),
        (["https://a.test/"], [], "https://a.test@b.test/", False),
        (["https://a.test/"], ["b.test"], "https://a.test/", False),
        (["https://a.test/"], ["B.test"], "https://b.test:8443/", True),
        (["https://a.test/"], ["b.test:443"], "https://b.test/", True),
        (["https://a.test/"], ["b.test:443"], "https://b.test:8443/", False),
        (["https://a.test/"], ["https://b.test"], "https://b.test:8443/", False),
        (["https://a.test/"], ["[::1]"], "https://[::1]:8443/", True),
        (["https://a.test/"], ["http://b.test"], "http://b.test/", True),
        (["https://a.test/"], ["http://b.test", "c.test"], "http://c.test/", False),
        (["http://a.test/"], ["b.test"], "http://b.test/", True),
        (["http://a.test/"], ["https://b.test"], "http://b.test/", False),
        (["http://a.test/", "https://b.test:8443/"], ["b.test"], "http://b.test/", False),
    ],
)
def test_which_urls_may_get_credentials(named, listed, url, expected):
    trust = Trust(listed)
    for each in named:
        trust.name(each)
    assert trust.may_get_credentials(url) is expected


def sets_cookies(*cookies):
    return raw(b"Location: /end", *(b"Set-Cookie: " + cookie for cookie in cookies), status=b"302 Found")


def cookies_at_end(site):
    return sorted(header(site, "Cookie")["/end"].split("; "))


def test_cookies_go_back_as_they_were_set(project, site):
    kept = ["base64=YQ/+b==", 'json={"a":1}', "list[0]=a,b", 'quoted="a b"']
    unsent = [b"elsewhere=1; Path=/other", b"old=1; Max-Age=0", b"secure=1; Secure", b"latin=\xe9"]
    unsent += [b"deleted=1", b"deleted=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"]
    site["/end"] = "end"
    project.run(site.serve({"/": sets_cookies(*map(str.encode, kept), *unsent)}))
    assert cookies_at_end(site) == kept


def test_a_cookie_header_is_joined_by_the_sites_cookies(project, site):
    site["/end"] = "end"
    typed = 'consent={"ads":false}; id=YQ/+b==; session=old'
    project.run(
        site.serve({"/": sets_cookies(b"session=new", b"tea=1")}), http={"headers": {"Cookie": typed}}
    )
    assert header(site, "Cookie")["/"] == typed
    assert cookies_at_end(site) == ['consent={"ads":false}', "id=YQ/+b==", "session=new", "tea=1"]


def test_cookies_stay_with_their_host_and_their_run(project, site, new_site):
    other = new_site()
    other["/"] = "other"
    site["/end"] = redirect(other.url().replace("127.0.0.1", "localhost"))
    urls = site.serve({"/": sets_cookies(b"session=1")})
    for _ in range(2):
        project.run(urls, http={"headers": {"Cookie": "typed=1"}, "allow_private_hosts": True})
    assert header(site, "Cookie") == {"/": "typed=1", "/end": "session=1; typed=1"}
    assert header(other, "Cookie") == {"/": None}
