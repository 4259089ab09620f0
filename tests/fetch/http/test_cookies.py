import pytest

from tests.support.wire import header, raw
from webscraper_node.fetch.http import cookies
from webscraper_node.fetch.http.cookies import CookieJar

SHOP = "http://www.shop.test/a/b"
PAST, FUTURE = "Thu, 01-Jan-70 00:00:00 GMT", "Fri, 31 Dec 9999 23:59:59 GMT"


def jar_with(url, *lines):
    jar = CookieJar()
    for line in lines:
        jar.store(url, line.encode("latin-1"))
    return jar


@pytest.mark.parametrize(
    ("setter", "domain", "asker", "is_sent"),
    [
        ("www.shop.test", "Shop.Test", "api.shop.test:81", True),
        ("www.shop.test", ".SHOP.test", "shop.test", True),
        ("shop.test", "shop.test", "myshop.test", False),
        ("shop.test", "", "www.shop.test", False),
        ("shop.test", "", "shop.test:81", True),
        ("shop.test", "www.shop.test", "www.shop.test", False),
        ("shop.test", "other.test", "other.test", False),
        ("shop.test", "test", "other.test", False),
        ("shop.co.uk", "co.uk", "other.co.uk", False),
        ("shop.co.uk", "co.uk", "shop.co.uk", False),
        ("www.shop.co.uk", "shop.co.uk", "api.shop.co.uk", True),
        ("a.github.io", "github.io", "b.github.io", False),
        ("a.xn--55qx5d.cn", "xn--55qx5d.cn", "b.xn--55qx5d.cn", False),
        ("github.io", "github.io", "github.io", True),
        ("github.io", "github.io", "b.github.io", False),
        ("localhost", "localhost", "localhost", True),
        ("127.0.0.1", "127.0.0.1", "127.0.0.1", True),
        ("127.0.0.1", "0.0.1", "127.0.0.1", False),
        ("[::1]:81", "", "[::1]", True),
    ],
)
def test_a_cookie_goes_only_to_its_domain(setter, domain, asker, is_sent):
    jar = jar_with(f"http://{setter}/", f"a=1; Domain={domain}")
    assert jar.header(f"http://{asker}/", "") == ("a=1" if is_sent else "")


@pytest.mark.parametrize(
    ("lines", "path", "sent"),
    [
        (["id=1; Path=/", "id=2; Path=/a/", "id=3; Path=/a"], "/a/b", "id=2; id=3; id=1"),
        (["id=1; Path=/", "id=2; Path=/a/", "id=3; Path=/a"], "/a?x=/", "id=3; id=1"),
        (["id=1; Path=/", "id=3; Path=/a", "default=1", "relative=1; Path=ab"], "/ab", "id=1"),
        (["z=1", "a=2; Domain=shop.test", "m=3", "z=4"], "/a", "z=4; a=2; m=3"),
        (["id=1; Path=/", "id=2", "id=; Max-Age=0"], "/a", "id=1"),
        (["a=1", f"a=; Expires={PAST}", "b=1; Max-Age=-1", f"c=1; Max-Age=0; Expires={FUTURE}"], "/a", ""),
        ([f"a=1; max-age=9; expires={PAST}", "b=1; Expires=soon", "c=1; Max-Age=x"], "/a", "a=1; b=1; c=1"),
        ([f"a=1; Max-Age=x; Expires={PAST}", f"b=1; Max-Age={'9' * 400}"], "/a", "b=1"),
        ([" a = b c ; Comment=\xe9; Version=1", "path=", "nameless", "=1", "c=\x01"], "/a", "a=b c; path="),
    ],
)
def test_paths_order_and_expiry(lines, path, sent):
    assert jar_with(SHOP, *lines).header(f"http://www.shop.test{path}", "") == sent


def test_a_cookie_expires_during_the_run(monkeypatch):
    jar, later = jar_with(SHOP, "a=1; Max-Age=5", "b=1"), cookies.time() + 6
    assert jar.header(SHOP, "") == "a=1; b=1"
    monkeypatch.setattr(cookies, "time", lambda: later)
    assert jar.header(SHOP, "") == "b=1"


def test_secure_needs_https_and_http_only_is_hidden_from_scripts():
    secure = SHOP.replace("http:", "https:")
    jar = jar_with(secure, "a=1; SECURE", "b=1; HttpOnly", "b=2; Path=/")
    assert (jar.header(SHOP, ""), jar.header(secure, "")) == ("b=1; b=2", "a=1; b=1; b=2")
    assert jar.for_scripts(secure) == {"a": "1", "b": "2"}


def test_another_site_cannot_delete_a_cookie():
    jar = jar_with(SHOP, "a=1; Domain=shop.test; Path=/")
    jar.store("http://other.test/", b"a=; Domain=shop.test; Path=/; Max-Age=0")
    assert jar.header(SHOP, "") == "a=1"


def test_a_flood_of_cookies_is_bounded_and_keeps_the_login(monkeypatch):
    monkeypatch.setattr(cookies, "_MAX_IN_ALL", 200)
    jar = jar_with(SHOP, "login=1; HttpOnly", *(f"c{number}={'x' * 100}" for number in range(300)))
    for number in range(50):
        jar.store(f"http://{number}.test/", b"a=1")
        sent = jar.header(SHOP, "")
    assert sent.startswith("login=1; c121=") and len(sent) < 8190
    assert (jar.header("http://0.test/", ""), jar.header("http://49.test/", "")) == ("", "a=1")


def test_a_run_sends_both_cookies_of_one_name_even_if_an_error_set_them(project, site):
    lines = b"Set-Cookie: id=1; Path=/", "set-cookie: id=é; Path=/a".encode()
    site.serve({"/robots.txt": raw(*lines, status=b"404 Not Found")})
    project.run(site.serve({"/a/b": "one", "/c": "two"}))
    assert header(site, "Cookie") == {"/a/b": "id=é; id=1".encode().decode("latin-1"), "/c": "id=1"}
