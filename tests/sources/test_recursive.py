import random
from collections import deque

import pytest

from tests.support.site import Reply, links, redirect


def crawl(project, *urls, http=None, **source):
    return project.run(list(urls), "recursive", source, http=http or {})


@pytest.mark.parametrize("limit", [5, 1])
def test_max_urls_is_exact_and_says_how_many_it_left_out(project, site, limit):
    pages = {f"/{number}": f"page {number}" for number in range(30)}
    site.serve({"/": links(*pages)} | pages)
    result = crawl(project, site.url(), max_urls=limit)
    assert result.paths == ["/", *pages][:limit]
    assert sorted(site.paths) == sorted(result.paths)
    assert result.report.cut_off == {"max_urls": 31 - limit}


def test_the_scope_is_the_site_and_not_the_start_folder(project, site, new_site):
    other = new_site()
    site.serve({"/guide/start.html": links("setup.html", "/blog/", other.url())})
    site.serve({"/guide/setup.html": "setup", "/blog/": "blog"})
    result = crawl(project, site.url("/guide/start.html"))
    assert result.paths == ["/guide/start.html", "/guide/setup.html", "/blog/"]
    assert result.line(other.url())["found_on"] == site.url("/guide/start.html")
    assert (result.reason(other.url()), other.requests) == ("other_domain", [])


def test_depth_is_the_fewest_clicks_whatever_answers_first(project, site):
    site.serve({"/": links("/slow", "/a"), "/slow": Reply(links("/x"), delay=0.4), "/a": links("/b")})
    site.serve({"/b": links("/x"), "/x": links("/leaf"), "/leaf": links("/deeper")})
    result = crawl(project, site.url(), depth=3)
    assert dict(zip(result.paths, result.column("depth"), strict=True)) == {
        **{"/": 0, "/slow": 1, "/a": 1, "/x": 2, "/b": 2, "/leaf": 3}
    }
    assert result.report.cut_off == {"depth": 1}


def test_links_are_requested_as_spelled_and_once(project, site):
    site["/"] = links(
        "/Shop/42/", "/p#one", "/p#two", "mailto:a@b.test", "javascript:go()", "/q?b=2&amp;a=%7e"
    )
    site.fallback = "page"
    site["/robots.txt"] = ""
    crawl(project, site.url())
    assert sorted(site.paths) == ["/", "/Shop/42/", "/p", "/q?b=2&a=%7e"]


def test_a_malformed_link_costs_only_itself(project, site):
    site.serve({"/": links("/a", "https://[x/", "ftp://files.test/x", "file:///etc/hostname", "/b")})
    site.serve({"/a": "a", "/b": "b"})
    result = crawl(project, site.url())
    assert result.paths == ["/", "/a", "/b"]
    assert [line["reason"] for line in result.ledger[2:5]] == ["invalid_url", "scheme", "scheme"]


def test_a_start_page_that_redirects_names_the_site(project, site, new_site):
    moved = new_site()
    site["/"] = redirect(moved.url("/home"))
    moved.serve({"/home": links("/more"), "/more": "more"})
    result = crawl(project, site.url(), http={"allow_private_hosts": True})
    assert result.column("final_url") == moved.urls("/home", "/more")


def test_a_link_that_redirects_off_the_site_is_not_followed(project, site, new_site):
    other = new_site()
    site.serve({"/": links("/out"), "/out": redirect(other.url())})
    result = crawl(project, site.url(), http={"allow_private_hosts": True})
    assert (result.reason(site.url("/out")), other.requests) == ("other_domain", [])


@pytest.mark.parametrize("order", [("/go", "/also", "/v2/docs/"), ("/v2/docs/", "/go", "/also")])
def test_urls_that_end_at_one_page_give_one_record(project, site, order):
    site.serve({"/": links(*order), "/go": redirect("/v2/docs/"), "/also": redirect("/v2/docs/")})
    site.serve({"/v2/docs/": links("faq"), "/v2/docs/faq": "faq"})
    result = crawl(project, site.url())
    assert result.paths == ["/", order[0], "/v2/docs/faq"]
    assert [result.reason(url) for url in site.urls(*order[1:])] == ["duplicate", "duplicate"]


def test_a_folder_and_its_index_are_one_page_only_if_they_are_the_same(project, site):
    home = links("/index.html", "/a/", "/a/index.html")
    site.serve({"/": home, "/index.html": home, "/a/": "listing", "/a/index.html": "something else"})
    assert crawl(project, site.url()).paths == ["/", "/a/", "/a/index.html"]


def test_include_and_exclude_globs_decide_what_is_requested(project, site):
    site["/"] = links("/docs/a", "/docs/old/b", "/blog/c", "/docs/d?print=1", "/docs/é")
    site.fallback = "page"
    result = crawl(project, site.url(), include_urls=["*/docs/*"], exclude_urls=["*/old/*", "*?*", "*/é"])
    assert sorted(site.paths) == result.paths == ["/", "/docs/a"]
    assert result.reason(site.url("/blog/c")) == "include_urls"


def test_keep_urls_follows_every_page_but_stores_only_some(project, site):
    site.serve({"/": links("/list"), "/list": links("/item/1", "/item/2"), "/item/1": "1", "/item/2": "2"})
    result = crawl(project, site.url(), keep_urls=["*/item/*"])
    assert result.paths == ["/item/1", "/item/2"]
    assert result.reason(site.url("/list")) == "keep_urls"


def test_tag_filters_do_not_change_which_links_are_followed(project, site):
    site.serve(
        {"/": f"<nav hidden>{links('/a')}</nav><iframe src=/b></iframe><main>home</main>", "/a": "", "/b": ""}
    )
    result = project.run([site.url()], "recursive", output={"include_tags": "main", "exclude_tags": "nav"})
    assert result.paths == ["/", "/a", "/b"]


def test_other_sites_are_crawled_when_asked(project, site, new_site):
    other = new_site()
    site["/"], other["/"] = links(other.url()), "elsewhere"
    result = crawl(project, site.url(), same_domain=False, http={"trusted_hosts": [other.host]})
    assert result.column("url") == [site.url(), other.url()]


@pytest.mark.parametrize("seed", range(4))
def test_a_random_site_gives_what_a_plain_breadth_first_search_does(project, site, seed):
    chance = random.Random(seed)
    graph = {f"/{page}": [f"/{chance.randrange(60)}" for _ in range(3)] for page in range(60)}
    site.serve({path: Reply(links(*out), delay=chance.random() / 30) for path, out in graph.items()})
    depths, queue = {"/0": 0}, deque(["/0"])
    while queue:
        page = queue.popleft()
        for target in graph[page]:
            if target not in depths and depths[page] < 4 and len(depths) < 35:
                depths[target] = depths[page] + 1
                queue.append(target)
    result = crawl(project, site.url("/0"), depth=4, max_urls=35)
    assert list(zip(result.paths, result.column("depth"), strict=True)) == list(depths.items())


def test_a_site_that_a_later_start_page_brings_in_is_crawled_whole(project, site, new_site):
    old, moved = new_site(), new_site()
    site["/"], old["/"] = links(moved.url("/a"), "https://other.test/"), redirect(moved.url())
    moved.serve({"/": links("/a"), "/a": "a"})
    result = crawl(project, site.url(), old.url(), http={"allow_private_hosts": True})
    assert result.column("final_url") == [site.url(), *moved.urls("/", "/a")]
    assert result.reason("https://other.test/") == "other_domain"
