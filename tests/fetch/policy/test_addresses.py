import pytest

from tests.support.site import Reply, links, picture, redirect
from webscraper_node.fetch.policy.trust import is_public


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "169.254.1.1"],
        *["198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1"],
        *["ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1", "2002:a00:1::", "64:ff9b::a00:1", "64:ff9b:1::1"],
    ],
)
def test_these_addresses_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["11.0.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"]
)
def test_these_addresses_are_public(address):
    assert is_public(address)


@pytest.fixture
def inner(new_site):
    """A server that no node names."""
    site = new_site()
    site.serve({"/": "inner", "/i.png": picture()})
    return site


def test_a_page_cannot_lead_to_a_private_address_however_spelled(project, site, inner):
    hosts = ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", f"{site.host}@127.0.0.1"]
    targets = [inner.url(f"/{number}").replace("127.0.0.1", host) for number, host in enumerate(hosts)]
    site["/"] = links(*targets, "/go") + f'<img src="{inner.url("/i.png")}"><img src="/go.png">'
    site.serve({"/go": redirect(inner.url()), "/go.png": redirect(inner.url("/i.png"))})
    result = project.run([site.url()], "recursive", {"same_domain": False}, images={"include": True})
    assert [line["reason"] for line in result.ledger] == [None] + ["private_host"] * 9
    assert inner.requests == []


def test_nor_can_a_sitemap_or_robots_txt(project, site, new_site, inner):
    moved = new_site()
    moved["/robots.txt"] = redirect(inner.url())
    site["/robots.txt"] = f"Sitemap: {inner.url('/map')}\nSitemap: {site.url('/map')}"
    site["/map"] = Reply(inner.url(), content_type="text/plain")
    result = project.run([site.url(), moved.url("/map")], "sitemap")
    assert {result.reason(url) for url in [*inner.urls("/", "/map"), moved.url("/map")]} == {"private_host"}
    assert inner.requests == []


@pytest.mark.parametrize("way", ["allow_private_hosts", "trusted_hosts", "list"])
def test_the_user_can_allow_a_private_host(project, site, inner, way):
    urls = site.serve({"/": redirect(inner.url())}) + [inner.url("/listed")] * (way == "list")
    (project.folder / "list.txt").write_text("\n".join(urls))
    http = {"allow_private_hosts": {way: True}, "trusted_hosts": {way: [inner.host]}, "list": {}}[way]
    assert project.run({"file": "list.txt"}, http=http).column("content") == ["inner"]


@pytest.fixture
def local(project):
    path = project.folder / "a page é.html"
    path.write_text("<h1>Local</h1>")
    return path


def test_a_typed_file_url_is_read(project, local):
    (project.folder / "big.html").write_text("x" * 2000)
    urls = [local.as_uri(), "file:missing.html", "file:.", "file:big.html"]
    result = project.run(urls, http={"max_response_mb": 0.001})
    assert result.column("content") == ["# Local"]
    assert [line["reason"] for line in result.ledger] == [None, "unreadable", "unreadable", "too_large"]


def test_a_file_url_from_anywhere_else_is_not_read(project, site, local):
    image = project.folder / "i.png"
    image.write_bytes(picture())
    leads = links(local.as_uri()) + f'<img src="{image.as_uri()}">'
    (project.folder / "typed.html").write_text(leads)
    urls = site.serve({"/": leads, "/go": redirect(local.as_uri())})
    source, http = {"same_domain": False}, {"allow_private_hosts": True}
    crawled = project.run(
        [*urls, "file:typed.html"], "recursive", source, http=http, images={"include": True}
    )
    assert (crawled.column("depth"), crawled.column("images")) == ([0, 0], [[], []])
    assert crawled.reason(site.url("/go")) == "bad_redirect"

    (project.folder / "list.txt").write_text(f"{local.as_uri()}\n{site.url()}")
    assert project.run({"file": "list.txt"}).column("url") == [site.url()]

    site["/map"] = (
        f"<urlset><url><loc>{local.as_uri()}</loc></url><url><loc>{site.url()}</loc></url></urlset>"
    )
    assert project.run([site.url("/map")], "sitemap").column("url") == [site.url()]
