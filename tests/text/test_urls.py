import pytest
from hypothesis import given
from hypothesis import strategies as st

from webscraper_node.text.urls import (
    host_of,
    hostname_of,
    normalize,
    origin_of,
    read_typed,
    resolve,
    shortened,
    site_of,
)


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("HTTP://Example.TEST:80", "http://example.test/"),
        ("https://a.test/x/../Shop/%7e?b=2&a=1#part", "https://a.test/Shop/%7e?b=2&a=1"),
        ("https://bücher.test/é", "https://xn--bcher-kva.test/%C3%A9"),
        ("https://[x/", None),
        ("https://a.test:99999/", None),
        ("https://a.test/\ud800", None),
        ("/relative", None),
    ],
)
def test_a_url_has_one_normal_form(url, normal):
    assert normalize(url) == normal


@given(st.text(st.sampled_from("a1./\\:@?#%[] \té\0")))
def test_normalizing_twice_changes_nothing(rest):
    url = normalize(f"https://a.test{rest}")
    assert url is None or normalize(url) == url


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("faq#top", "https://a.test/docs/faq#top"),
        (" ../up\n", "https://a.test/up"),
        ("//b.test", "https://b.test/"),
        ("?page=2", "https://a.test/docs/start?page=2"),
        ("https://[x/", None),
    ],
)
def test_a_link_is_resolved_as_in_a_browser(reference, url):
    assert resolve("https://a.test/docs/start", reference) == url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" www.example.test/page ", "https://www.example.test/page"),
        ("localhost:8000", "https://localhost:8000/"),
        ("wiki:8080/a", "https://wiki:8080/a"),
        ("10.0.0.5?q=1", "https://10.0.0.5/?q=1"),
        ("[::1]:8080/a", "https://[::1]:8080/a"),
        ("пример.рф", "https://xn--e1afmkfd.xn--p1ai/"),
        ("xn--e1afmkfd.xn--p1ai", "https://xn--e1afmkfd.xn--p1ai/"),
        ("file:///tmp/a.html", "file:///tmp/a.html"),
        *[(text, None) for text in ["", "URLs", "My list. Enjoy", "1.5", "me@a.test", "ftp://a.test/"]],
    ],
)
def test_typed_text_is_read_as_it_was_meant(typed, url):
    assert read_typed(typed) == url


@pytest.mark.parametrize(
    ("url", "hostname", "site", "origin"),
    [
        ("https://www.a.test/x@y", "www.a.test", "a.test", "https://www.a.test"),
        ("http://me:pw@a.test:81/", "a.test", "a.test:81", "http://a.test:81"),
        ("http://[::1]/", "[::1]", "[::1]", "http://[::1]"),
        ("http://[::1]:81/", "[::1]", "[::1]:81", "http://[::1]:81"),
    ],
)
def test_the_parts_of_a_url(url, hostname, site, origin):
    assert (hostname_of(host_of(url)), site_of(url), origin_of(url)) == (hostname, site, origin)


def test_only_an_inlined_image_is_shortened():
    long = "x" * 200
    assert len(shortened(f"data:image/png;base64,{long}")) == 81
    assert shortened(f"https://a.test/{long}").endswith(long)
